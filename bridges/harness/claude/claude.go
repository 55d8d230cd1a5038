// Package claude drives Claude Code over its stream-json protocol.
package claude

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"troika/bridges/harness"
	"troika/credentials/environ"
	"troika/router/config"
	"troika/router/cost"
	"troika/router/run"
)

// Name is the built-in adapter's name.
const Name = "claude-native"

const (
	vendor     = "anthropic"
	ownAddress = "https://api.anthropic.com"
)

var product = harness.Product{
	Title: "Claude Code", Program: "claude",
	Install: "npm install -g @anthropic-ai/claude-code", Login: "claude auth login",
	TestedFrom: "2.1.358", TestedTo: "2.1",
}

// keyVariables each hold a way to sign in.
var keyVariables = []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"}

// clouds are the providers that Claude Code reaches with the cloud's own credentials.
var clouds = []struct{ variable, vendor, passes string }{
	{"CLAUDE_CODE_USE_BEDROCK", "aws", "AWS_*"},
	{"CLAUDE_CODE_USE_VERTEX", "google", "GOOGLE_APPLICATION_CREDENTIALS CLOUD_ML_REGION VERTEX_*"},
	{"CLAUDE_CODE_USE_FOUNDRY", "microsoft", "AZURE_*"},
}

type adapter struct {
	profile  run.Profile
	settings config.Adapter
	// user is the user's own settings file, and filed the variables that the user's files set.
	user  settingsFile
	filed environ.Env
	// inEffect are the variables as Claude Code will see them.
	inEffect environ.Env
}

// New returns the adapter for Claude Code.
func New(name string, settings config.Adapter, env environ.Env) run.Harness {
	a := &adapter{profile: product.Profile(name, settings, env), settings: settings}
	own := harness.Entries(settings.Env)
	moved := env.ExpandHome(env.With(own...).Get("CLAUDE_CONFIG_DIR"))
	home := cmp.Or(moved, filepath.Join(env.Home(), ".claude"))
	a.user = readSettings(home, "settings.json")
	accountFile := filepath.Join(cmp.Or(moved, env.Home()), ".claude.json")
	account := readAccount(accountFile)
	a.filed = slices.Concat(entries(account.Env), entries(a.user.Env))

	// The files beat the environment, which is how tools such as cc-switch work.
	// A key of Troika's own must not go to the endpoint that they chose.
	if !a.hasOwnKey() {
		env = env.With(a.filed...)
	}
	a.inEffect = env.With(own...)

	a.profile.Wire = run.AnthropicMessages
	a.profile.Abilities = run.Abilities{Approvals: true, Resume: true, Images: true, Tokens: true, Tools: true}
	a.findNeeds(home, accountFile)
	a.findModels()
	a.findEndpoint(account, env.Get("ANTHROPIC_BASE_URL"))
	return a
}

func (a *adapter) Profile() run.Profile { return a.profile }

func (a *adapter) hasOwnKey() bool {
	return a.settings.APIKey != "" || slices.ContainsFunc(keyVariables, func(name string) bool { return a.settings.Env[name] != "" })
}

func (a *adapter) findNeeds(home, accountFile string) {
	needs := &a.profile.Needs
	// Not all of CLAUDE_*: a task may be sent from a Claude Code session, whose identity must not pass on.
	needs.Env = []string{
		"ANTHROPIC_*", "API_TIMEOUT_MS", "BASH_DEFAULT_TIMEOUT_MS", "BASH_MAX_*", "DISABLE_*", "ENABLE_TOOL_SEARCH", "MAX_THINKING_TOKENS", "MCP_TIMEOUT", "MCP_TOOL_TIMEOUT",
		"CLAUDE_CONFIG_DIR", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_USE_*", "CLAUDE_CODE_SKIP_*", "CLAUDE_CODE_MAX_*", "CLAUDE_CODE_DISABLE_*",
		"CLAUDE_CODE_CLIENT_*", "CLAUDE_CODE_EFFORT_LEVEL", "CLAUDE_CODE_SUBAGENT_MODEL", "CLAUDE_CODE_GIT_BASH_PATH",
	}
	needs.State = append(needs.State, home)
	needs.Settings = harness.Under(home, "settings.json", "settings.local.json", "CLAUDE.md", "agents", "commands", "hooks", "local", "output-styles", "plugins", "rules", "skills")
	if _, err := os.Stat(accountFile); err == nil {
		// It also lists MCP servers, which the user's next session would start.
		needs.State, needs.Settings = append(needs.State, accountFile), append(needs.Settings, accountFile)
	}
}

func (a *adapter) findModels() {
	profile := &a.profile
	profile.Aliases = map[string]string{}
	for _, alias := range []string{"sonnet", "opus", "haiku", "fable"} {
		if model := a.inEffect.Get("ANTHROPIC_DEFAULT_" + strings.ToUpper(alias) + "_MODEL"); model != "" {
			profile.Aliases[alias], profile.Aliases[alias+"[1m]"] = model, model
		}
	}
	if len(profile.Models) > 0 {
		return
	}
	if chosen := a.inEffect.Get("ANTHROPIC_MODEL"); chosen != "" {
		profile.Models = []string{chosen}
		return
	}
	for _, model := range []string{a.user.Model, "sonnet", "opus"} {
		same := func(listed string) bool { return a.resolve(listed) == a.resolve(model) }
		if model != "" && model != "default" && !slices.ContainsFunc(profile.Models, same) {
			profile.Models = append(profile.Models, model)
		}
	}
}

func (a *adapter) resolve(model string) string { return cmp.Or(a.profile.Aliases[model], model) }

// findEndpoint settles where requests go. usual is where they go without Troika.
func (a *adapter) findEndpoint(account account, usual string) {
	profile := &a.profile
	for _, cloud := range clouds {
		if switchedOn(a.inEffect.Get(cloud.variable)) && profile.BaseURL == "" && !a.hasOwnKey() {
			profile.Vendor, profile.Billing = cmp.Or(profile.Vendor, cloud.vendor), cmp.Or(profile.Billing, cost.Metered)
			profile.Needs.Env = append(profile.Needs.Env, strings.Fields(cloud.passes)...)
			return
		}
	}
	profile.BaseURL = cmp.Or(profile.BaseURL, a.inEffect.Get("ANTHROPIC_BASE_URL"), ownAddress)
	profile.Vendor = cmp.Or(profile.Vendor, harness.Vendor(profile.BaseURL, a.resolve(profile.Models[0]), vendor))
	usesLogin := cmp.Or(a.settings.APIKey, a.user.APIKeyHelper, a.inEffect.Get("ANTHROPIC_API_KEY"), a.inEffect.Get("ANTHROPIC_AUTH_TOKEN")) == ""
	if chosen := cmp.Or(a.settings.BaseURL, a.settings.Env["ANTHROPIC_BASE_URL"]); usesLogin {
		harness.RefuseStrayLogin(profile, chosen, vendor)
	} else if !a.hasOwnKey() {
		harness.RefuseStrayLogin(profile, chosen, harness.Vendor(usual, "", vendor))
	}
	billing := cost.Subscription
	if !usesLogin || account.PrimaryAPIKey != "" {
		billing = harness.KeyBilling(profile.Vendor, profile.BaseURL)
	}
	profile.Billing = cmp.Or(profile.Billing, billing)
}

func (a *adapter) Probe(ctx context.Context, launcher run.Launcher) run.Health {
	command := run.Command{Path: a.profile.Program, Args: []string{"--version"}, Env: quiet}
	health := product.Version(ctx, launcher, command)
	if a.hasOwnKey() {
		// Only a request can tell whether a key is good.
		return health
	}
	command.Args = []string{"--setting-sources", "user", "auth", "status"}
	var status struct{ LoggedIn *bool }
	if output, err := harness.Capture(ctx, launcher, command); err == nil && json.Unmarshal([]byte(output.Stdout), &status) == nil {
		health.LoggedIn = status.LoggedIn
	}
	return health
}
