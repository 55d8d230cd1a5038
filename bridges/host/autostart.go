package host

import (
	"errors"
	"fmt"
	"html"
	"path/filepath"
	"strings"

	"troika/credentials/environ"
)

// Autostart reports whether Troika starts when the user logs in.
func Autostart(env environ.Env) bool { return hasLoginItem(env) }

// SetAutostart makes program start with args at login, or stops that. It starts nothing now.
func SetAutostart(env environ.Env, on bool, program string, args ...string) error {
	argv := append([]string{program}, args...)
	var err error
	switch {
	case !on:
		err = removeLoginItem(env)
	case !filepath.IsAbs(program) || strings.ContainsAny(strings.Join(argv, ""), "\r\n\x00"):
		err = errors.New("it takes the program's full path, and arguments of one line")
	default:
		err = addLoginItem(env, argv)
	}
	if err != nil {
		return fmt.Errorf("change start at login: %w", err)
	}
	return nil
}

// desktopEntry is a freedesktop.org autostart file. Exec is unescaped twice: as a string, then as words.
func desktopEntry(argv []string) string {
	escape := strings.NewReplacer(`\`, `\\\\`, `"`, `\\"`, "`", "\\\\`", `$`, `\\$`, `%`, `%%`)
	var words []string
	for _, word := range argv {
		words = append(words, `"`+escape.Replace(word)+`"`)
	}
	return "[Desktop Entry]\nType=Application\nName=Troika\nIcon=troika\nTerminal=false\nExec=" + strings.Join(words, " ") + "\n"
}

const launchAgentLabel = "app.troika.login"

// launchAgent is a launchd job that runs once at login and leaves the engine running when it ends.
func launchAgent(argv []string) string {
	var words strings.Builder
	for _, word := range argv {
		words.WriteString("<string>" + html.EscapeString(word) + "</string>")
	}
	return `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0"><dict>
<key>Label</key><string>` + launchAgentLabel + `</string>
<key>ProgramArguments</key><array>` + words.String() + `</array>
<key>RunAtLoad</key><true/>
<key>AbandonProcessGroup</key><true/>
</dict></plist>
`
}
