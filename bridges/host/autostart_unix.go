//go:build unix

package host

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"troika/credentials/environ"
)

func loginItem(env environ.Env) (path string, render func(argv []string) string) {
	if runtime.GOOS == "darwin" {
		return filepath.Join(env.Home(), "Library/LaunchAgents", launchAgentLabel+".plist"), launchAgent
	}
	return filepath.Join(configFolder(env), "autostart/troika.desktop"), desktopEntry
}

func configFolder(env environ.Env) string {
	return cmp.Or(env.Get("XDG_CONFIG_HOME"), filepath.Join(env.Home(), ".config"))
}

// hasLoginItem also sees the two ways in which a desktop's own settings switch the item off.
func hasLoginItem(env environ.Env) bool {
	path, _ := loginItem(env)
	content, err := os.ReadFile(path)
	return err == nil && !strings.Contains(string(content), "\nHidden=true") && !strings.Contains(string(content), "Autostart-enabled=false")
}

func addLoginItem(env environ.Env, argv []string) error {
	path, render := loginItem(env)
	if !filepath.IsAbs(path) {
		return errors.New("HOME is not set")
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(render(argv)), 0o644)
}

func removeLoginItem(env environ.Env) error {
	path, _ := loginItem(env)
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
