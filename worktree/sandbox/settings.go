package sandbox

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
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

func settingsFiles(env environ.Env) []settingsFile {
	home, config := env.Home(), userFolder(env, "XDG_CONFIG_HOME", ".config")
	return []settingsFile{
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
}

var (
	secretSetting = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?im)^[^=\n]*?(token|password|passwd|smtppass|secret|_auth|authident|extraheader|api_?key)"?[ \t]*[=:"].*\n?`)
	})
	secretInline = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)(https?://)[^/@\s]+@|<password>.*?</password>|<passphrase>.*?</passphrase>|(\b(?:token|password)\s*=\s*")[^"]*`)
	})
)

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
		content, err := os.ReadFile(file.path)
		if err != nil {
			continue
		}
		real, _ := resolve(file.path)
		_, ruled := job.view.rules[real]
		clean := withoutSecrets(string(content))
		if ruled || clean == string(content) || job.view.access(real) != readable {
			continue
		}
		job.view.rules[real] = hidden
		if job.policy.Temp == "" {
			continue
		}
		name := fmt.Sprintf(".settings-%d-%s", index, filepath.Base(file.path))
		if err := replaceIn(job.policy.Temp, name, clean); err != nil {
			return fmt.Errorf("copy %s without its secrets: %w", file.path, err)
		}
		job.view.copies[real] = clean
		if file.variable != "" && kind.mechanism != bubblewrap && own.Get(file.variable) == "" {
			job.env = job.env.Without(strings.ToUpper(file.variable)).With(file.variable + "=" + filepath.Join(job.policy.Temp, name))
		}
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
