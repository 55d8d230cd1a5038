package catalog

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"troika/router/config"
)

// deadCommands are command lines from a widely copied example config. None works,
// and two would have npx install a package that is not the vendor's. Each is known
// by its program and an argument that the real one has never taken.
var deadCommands = []struct{ program, argument, builtIn string }{
	{"claude", "--no-browser", "claude-native"},
	{"npx", "openai-codex", "codex-native"},
	{"npx", "@deepseek-harness/headless", "dsh-native"},
	{"kimi-cli", "--cwd", "kimi-native"},
}

// deadCommand returns the built-in that a dead command line was meant to run.
func deadCommand(settings config.Adapter) (builtIn string, ok bool) {
	program := filepath.Base(settings.Bin)
	program = strings.TrimSuffix(program, filepath.Ext(program))
	for _, dead := range deadCommands {
		if program == dead.program && slices.ContainsFunc(settings.Args, func(arg string) bool {
			return arg == dead.argument || strings.HasPrefix(arg, dead.argument+"@")
		}) {
			return dead.builtIn, true
		}
	}
	return "", false
}

// Notices says which of cfg's command lines are replaced by a built-in adapter.
func Notices(cfg *config.Config) []string {
	var notices []string
	for _, name := range slices.Sorted(maps.Keys(cfg.Adapters)) {
		if builtIn, ok := deadCommand(cfg.Adapters[name]); ok {
			notices = append(notices, fmt.Sprintf("The command line of adapters.%s does not work and is never run; the built-in %s is used. Remove its kind, bin and args.", name, builtIn))
		}
	}
	return notices
}
