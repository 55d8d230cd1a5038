// Package codex drives Codex through its app-server.
package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"troika/bridges/harness"
	"troika/credentials/environ"
	"troika/router/config"
	"troika/router/cost"
	"troika/router/run"
	"troika/worktree/sandbox"
)

// Name is the built-in adapter's name.
const Name = "codex-native"

const (
	vendor         = "openai"
	keyAddress     = "https://api.openai.com/v1"
	accountAddress = "https://chatgpt.com/backend-api/codex"
)

var product = harness.Product{
	Title: "Codex", Program: "codex",
	Install: "npm install -g @openai/codex", Login: "codex login",
	TestedFrom: "0.177.4", TestedTo: "0.177",
}

// usualModels are the tested version's default and its cheaper sibling.
var usualModels = []string{"gpt-6.3-astra", "gpt-6.2-sol"}

// configFile is what matters here of Codex's config.toml.
type configFile struct {
	Model     string
	Provider  string              `toml:"model_provider"`
	BaseURL   string              `toml:"openai_base_url"`
	Providers map[string]provider `toml:"model_providers"`
	Servers   map[string]struct {
		Token string `toml:"bearer_token_env_var"`
	} `toml:"mcp_servers"`
	Plugins map[string]any
}

type provider struct {
	BaseURL   string            `toml:"base_url"`
	EnvKey    string            `toml:"env_key"`
	Key       string            `toml:"experimental_bearer_token"`
	Headers   map[string]string `toml:"env_http_headers"`
	UsesLogin bool              `toml:"requires_openai_auth"`
}

// localProviders are built into Codex, with these addresses.
var localProviders = map[string]string{"ollama": "http://localhost:11434/v1", "lmstudio": "http://localhost:1234/v1"}

type adapter struct {
	profile  run.Profile
	settings config.Adapter
	// provider is the one that the user's config defines and chooses, if it is in effect.
	provider string
	// usesLogin says that requests are signed with what `codex login` stored.
	usesLogin bool
	// guessedModels says that nobody named a model, so the usual ones are assumed.
	guessedModels bool
	// hasPlugins says that the user's config names a plugin.
	hasPlugins bool
	rules      ownRules
}

// New returns the adapter for Codex.
func New(name string, settings config.Adapter, env environ.Env) run.Harness {
	a := &adapter{profile: product.Profile(name, settings, env), settings: settings}
	home := cmp.Or(env.ExpandHome(env.With(harness.Entries(settings.Env)...).Get("CODEX_HOME")), filepath.Join(env.Home(), ".codex"))
	user := harness.ReadSettings[configFile](filepath.Join(home, "config.toml"), toml.Unmarshal)

	profile := &a.profile
	profile.Wire = run.OpenAIResponses
	profile.Abilities = run.Abilities{Approvals: true, Resume: true, Images: true, Tokens: true, Tools: true}
	profile.Needs.State = append(profile.Needs.State, home)
	profiles, _ := fs.Glob(os.DirFS(home), "*.config.toml")
	profile.Needs.Settings = harness.Under(home, append(profiles, "config.toml", ".env", "AGENTS.md", "AGENTS.override.md", "hooks.json", "agents", "plugins", "prompts", "rules", "skills")...)
	profile.Needs.Env = []string{"CODEX_HOME", "CODEX_CA_CERTIFICATE", "CODEX_SQLITE_HOME", "OPENAI_ORGANIZATION", "OPENAI_PROJECT"}
	a.rules, a.hasPlugins = readOwnRules(home), len(user.Plugins) > 0
	profile.Needs.Withheld = a.rules.withheld
	for _, server := range user.Servers {
		a.pass(server.Token)
	}
	if settings.APIKey != "" && user.Provider != "" && user.Provider != vendor {
		// Neither Troika's key nor another vendor's model goes with the user's own provider.
		user = configFile{}
	}
	if len(profile.Models) == 0 && user.Model != "" {
		profile.Models = []string{user.Model}
	}
	a.findEndpoint(user, harness.ReadSettings[login](filepath.Join(home, "auth.json"), json.Unmarshal))
	if len(profile.Models) == 0 {
		profile.Models, a.guessedModels = usualModels, true
	}
	return a
}

// login is Codex's auth.json. It is empty where the login is in the keyring.
type login struct {
	Key    string `json:"OPENAI_API_KEY"`
	Tokens *struct{}
}

func (a *adapter) findEndpoint(user configFile, stored login) {
	profile := &a.profile
	chosen, defined := user.Providers[user.Provider]
	switch {
	case a.settings.APIKey != "":
	case defined:
		a.provider, a.usesLogin = user.Provider, chosen.UsesLogin && chosen.EnvKey == "" && chosen.Key == ""
		a.pass(append(slices.Collect(maps.Values(chosen.Headers)), chosen.EnvKey)...)
	case profile.BaseURL != "":
		a.usesLogin = (stored.Key != "" || stored.Tokens != nil) && harness.Vendor(profile.BaseURL, "", vendor) != harness.Local
	default:
		chosen.BaseURL = localProviders[user.Provider]
		a.usesLogin = chosen.BaseURL == ""
	}
	subscribed := a.usesLogin && stored.Key == ""
	own := keyAddress
	if subscribed {
		own = accountAddress
	}
	usual := cmp.Or(chosen.BaseURL, user.BaseURL, own)
	profile.BaseURL = cmp.Or(profile.BaseURL, usual)
	profile.Vendor = cmp.Or(profile.Vendor, harness.Vendor(profile.BaseURL, cmp.Or(profile.Models...), vendor))
	if subscribed {
		profile.Billing = cmp.Or(profile.Billing, cost.Subscription)
		harness.RefuseStrayLogin(profile, a.settings.BaseURL, vendor)
	} else if a.usesLogin || a.provider != "" && cmp.Or(chosen.EnvKey, chosen.Key) != "" {
		harness.RefuseStrayLogin(profile, a.settings.BaseURL, harness.Vendor(usual, "", vendor))
	}
	profile.Billing = cmp.Or(profile.Billing, harness.KeyBilling(profile.Vendor, profile.BaseURL))
}

// pass lets variables that the user's config names into the sandbox.
func (a *adapter) pass(names ...string) {
	a.profile.Needs.Env = append(a.profile.Needs.Env, slices.DeleteFunc(names, func(name string) bool { return name == "" })...)
}

func (a *adapter) Profile() run.Profile { return a.profile }

func (a *adapter) Probe(ctx context.Context, launcher run.Launcher) run.Health {
	health := product.Version(ctx, launcher, run.Command{Path: a.profile.Program, Args: []string{"--version"}})
	health.Warnings = append(health.Warnings, a.rules.warnings(sandbox.Available().Blanks())...)
	if a.usesLogin && health.Version != "" {
		output, err := harness.Capture(ctx, launcher, run.Command{Path: a.profile.Program, Args: []string{"login", "status"}})
		if _, reason, broken := strings.Cut(output.Stderr, "Error loading configuration: "); broken {
			health.Warnings = append(health.Warnings, "Codex cannot load its config: "+harness.Line(reason))
		} else if err == nil {
			health.LoggedIn = new(output.Code == 0)
		}
	}
	return health
}
