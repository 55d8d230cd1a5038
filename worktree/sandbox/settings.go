package sandbox

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"troika/credentials/environ"
)

// settingsFile is a tool's configuration, where mirrors and passwords sit side by side.
type settingsFile struct {
	path string
	// variable points the tool to another file, where it has one.
	variable string
}

// shellFiles are where people export their keys, which a harness's shell would then read back in.
var shellFiles = []string{".profile", ".bash_profile", ".bashrc", ".zshenv", ".zprofile", ".zshrc", ".config/fish/config.fish",
	".bash_aliases", ".bashrc.local", ".zshrc.local", ".exports", ".env", ".envrc"}

func settingsFiles(env environ.Env) []settingsFile {
	home, config := env.Home(), userFolder(env, "XDG_CONFIG_HOME", ".config")
	files := []settingsFile{
		{cmp.Or(env.Get("npm_config_userconfig"), userFolder(env, "NPM_CONFIG_USERCONFIG", ".npmrc")), "npm_config_userconfig"},
		{filepath.Join(home, ".pip/pip.conf"), "PIP_CONFIG_FILE"},
		{cmp.Or(env.Get("PIP_CONFIG_FILE"), filepath.Join(config, "pip/pip.conf")), "PIP_CONFIG_FILE"},
		{cmp.Or(env.Get("UV_CONFIG_FILE"), filepath.Join(config, "uv/uv.toml")), "UV_CONFIG_FILE"},
		{filepath.Join(config, "git/config"), "GIT_CONFIG_GLOBAL"},
		{userFolder(env, "GIT_CONFIG_GLOBAL", ".gitconfig"), "GIT_CONFIG_GLOBAL"},
		{filepath.Join(home, ".condarc"), "CONDARC"},
		{filepath.Join(config, "pnpm/rc"), ""},
		{filepath.Join(home, ".yarnrc"), ""},
		{filepath.Join(home, ".yarnrc.yml"), ""},
		{filepath.Join(home, ".bunfig.toml"), ""},
		{filepath.Join(home, ".m2/settings.xml"), ""},
		{filepath.Join(userFolder(env, "CARGO_HOME", ".cargo"), "config.toml"), ""},
		{filepath.Join(userFolder(env, "GRADLE_USER_HOME", ".gradle"), "gradle.properties"), ""},
	}
	for _, name := range shellFiles {
		files = append(files, settingsFile{path: filepath.Join(home, name)})
	}
	return files
}

var (
	secretSetting = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?im)^[ \t]*[^=\s\[]*(token|password|passwd|smtppass|secret|_auth|authident|extraheader|api_?key)"?[ \t]*[=:"].*\n?`)
	})
	secretInline = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)(https?://)[^/@\s]+@|<password>.*?</password>|<passphrase>.*?</passphrase>|(\b(?:token|password)\s*=\s*")[^"]*`)
	})
	assignment = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(([A-Z][A-Z0-9_]*)[= ])("[^\s"$]{12,}"|'[^\s']{12,}'|[\w.+=:-]{12,}[\w.+=:/-]*)`)
	})
)

// withoutExportedSecrets makes each secret variable keep whatever value it was passed.
func withoutExportedSecrets(script string) string {
	return assignment().ReplaceAllStringFunc(script, func(text string) string {
		parts := assignment().FindStringSubmatch(text)
		if isPath := strings.IndexAny(parts[3], "/~") == 1; isPath || !looksSecret(parts[2]) {
			return text
		}
		return parts[1] + `"$` + parts[2] + `"`
	})
}

func (f settingsFile) clean(content string) string {
	if slices.ContainsFunc(shellFiles, func(name string) bool { return strings.HasSuffix(f.path, "/"+name) }) {
		return withoutExportedSecrets(content)
	}
	return withoutSecrets(content)
}

// withoutSecrets drops the settings that hold a secret, and the logins inside URLs.
func withoutSecrets(settings string) string {
	return secretInline().ReplaceAllString(secretSetting().ReplaceAllString(settings, ""), "$1$2")
}

// offerSettings hides each settings file that holds a secret and offers a copy
// without it, so that the user's mirrors still apply.
func (job *launch) offerSettings(kind Kind, own environ.Env) error {
	for index, file := range settingsFiles(job.policy.Env) {
		if !filepath.IsAbs(file.path) {
			continue
		}
		content := fileContent(file.path)
		if content == nil {
			continue
		}
		real, _ := resolve(file.path)
		_, ruled := job.view.rules[real]
		clean := file.clean(string(content))
		if ruled || clean == string(content) || job.view.access(real) != readable {
			continue
		}
		job.view.rules[real] = hidden
		job.view.copies[real] = clean
		// Bubblewrap mounts the copy in the file's place; the others can only point to it.
		if kind.mechanism == bubblewrap || file.variable == "" || job.policy.Temp == "" || own.Get(file.variable) != "" {
			continue
		}
		name := fmt.Sprintf(".settings-%d-%s", index, filepath.Base(file.path))
		if err := replaceIn(job.policy.Temp, name, clean); err != nil {
			return fmt.Errorf("copy %s without its secrets: %w", file.path, err)
		}
		job.env = job.env.Without(strings.ToUpper(file.variable)).With(file.variable + "=" + filepath.Join(job.policy.Temp, name))
	}
	return nil
}

// replaceIn writes a file in a folder that a confined program has had, following none of its links.
func replaceIn(folder, name, content string) error {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	draft := name + rand.Text()
	if err := root.WriteFile(draft, []byte(content), 0o600); err != nil {
		return err
	}
	return root.Rename(draft, name)
}
