// Package catalog knows every kind of adapter, and makes a config's harnesses.
package catalog

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"troika/bridges/harness/acp"
	"troika/bridges/harness/bot"
	"troika/bridges/harness/claude"
	"troika/bridges/harness/codex"
	"troika/bridges/harness/command"
	"troika/bridges/harness/dsh"
	"troika/bridges/harness/window"
	"troika/bridges/harness/zcode"
	"troika/credentials/environ"
	"troika/router/config"
	"troika/router/run"
)

type constructor func(name string, settings config.Adapter, env environ.Env) run.Harness

// builtIns are the harnesses that need no kind, by name.
var builtIns = map[string]constructor{
	claude.Name:       claude.New,
	codex.Name:        codex.New,
	"dsh-native":      dsh.New,
	"zcode-native":    zcode.New,
	"kimi-native":     acp.NewKimi,
	"omp-native":      acp.NewOMP,
	"opencode-native": acp.NewOpenCode,
	"gemini-native":   acp.NewGemini,
	"qwen-native":     acp.NewQwen,
}

// kinds are the adapters that a config may ask for under any name.
var kinds = map[string]constructor{
	command.Stdin:    command.New,
	command.Headless: command.New,
	acp.Kind:         acp.New,
	bot.WebhookKind:  bot.NewWebhook,
	bot.FeishuKind:   bot.NewFeishu,
	window.Kind:      window.New,
}

// Harnesses returns the adapters that cfg names, in its order, then, unless discovery is off,
// every other built-in. Those that are not installed say so in their profile.
func Harnesses(cfg *config.Config, env environ.Env) ([]run.Harness, error) {
	var harnesses []run.Harness
	for _, name := range cfg.AdapterNames() {
		settings := cfg.Adapters[name]
		settings.App = cmp.Or(settings.App, bot.PairedApp(cfg))
		named, err := build(name, settings, env)
		if err != nil {
			return nil, err
		}
		if err := refuseUnread(name, cfg.Adapters[name]); err != nil {
			return nil, err
		}
		harnesses = append(harnesses, named)
	}
	if !cfg.Discovers() {
		return harnesses, nil
	}
	for _, name := range BuiltIn() {
		if _, named := cfg.Adapters[name]; !named {
			harnesses = append(harnesses, discovered{builtIns[name](name, config.Adapter{}, env)})
		}
	}
	return harnesses, nil
}

// BuiltIn returns the names of the harnesses that need no kind.
func BuiltIn() []string { return slices.Sorted(maps.Keys(builtIns)) }

// Logins lists where every built-in keeps its login and sessions.
func Logins(env environ.Env) []string {
	var paths []string
	for name, builtIn := range builtIns {
		paths = append(paths, builtIn(name, config.Adapter{}, env).Profile().Needs.State...)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func build(name string, settings config.Adapter, env environ.Env) (run.Harness, error) {
	if settings.Kind == "" {
		if construct, ok := builtIns[name]; ok {
			return construct(name, settings, env), nil
		}
		return nil, fmt.Errorf("adapters.%s is not a built-in (%s): give it a kind (%s)", name, names(builtIns), names(kinds))
	}
	if construct, ok := kinds[settings.Kind]; ok {
		return construct(name, settings, env), nil
	}
	// A built-in's name serves as a kind, for a second account or endpoint.
	if construct, ok := builtIns[settings.Kind]; ok {
		return construct(name, settings, env), nil
	}
	return nil, fmt.Errorf("adapters.%s has the unknown kind %q: use a built-in's name or one of %s", name, settings.Kind, names(kinds))
}

func names(constructors map[string]constructor) string {
	return strings.Join(slices.Sorted(maps.Keys(constructors)), ", ")
}

// discovered is a built-in that no config names.
type discovered struct{ run.Harness }

func (d discovered) Profile() run.Profile {
	profile := d.Harness.Profile()
	profile.Discovered = true
	return profile
}
