// Package zcode drives ZCode through the app-server inside its desktop app. It is
// written from the vendor's protocol source, and has never met the real program.
package zcode

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"troika/bridges/harness"
	"troika/credentials/environ"
	"troika/router/config"
	"troika/router/cost"
	"troika/router/run"
)

const (
	maker        = "zhipu"
	api          = "https://api.z.ai/api/paas/v4"
	defaultModel = "glm-5.3"
	// providerID names the provider that Troika defines for a key.
	providerID = "troika"
)

var product = harness.Product{Title: "ZCode", Program: "zcode"}

type object = harness.Settings

type adapter struct {
	settings config.Adapter
	profile  run.Profile
	install  install
	// own is the user's provider file.
	own object
}

// New returns the adapter for ZCode.
func New(name string, settings config.Adapter, env environ.Env) run.Harness {
	home := filepath.Join(env.Home(), ".zcode")
	a := &adapter{settings: settings, profile: product.Profile(name, settings, env), own: harness.MergeSettings(filepath.Join(home, "v2", "provider_config.json"))}
	p := &a.profile
	var found bool
	if a.install, found = find(settings.Bin, env); found {
		p.Program, p.Missing = a.install.program, ""
	} else if p.Program = ""; settings.Bin == "" {
		p.Missing = "ZCode is not installed: install its desktop app, or set adapters." + name + ".bin to its folder"
	}
	p.Untested, p.Wire = true, run.ChatCompletions
	p.Abilities = run.Abilities{Approvals: true, Resume: true, Images: true, Tokens: true, Tools: true}
	p.Needs.State = append(p.Needs.State, home)
	p.Needs.Settings = harness.Under(home, "v2/provider_config.json", "cli/config.json", "AGENTS.md", "agents", "commands", "skills")
	a.describeEndpoint()
	return a
}

// ownProvider is the config of the provider that the user has selected in ZCode.
func (a *adapter) ownProvider() object {
	for _, rule := range a.own.Section("config", "providerConfigRules").List("providerRules") {
		if rule.Text("providerId") == a.own.Text("config", "defaultModelSelection", "providerId") {
			return rule.Section("config")
		}
	}
	return nil
}

func (a *adapter) keyed() bool { return a.settings.APIKey != "" || a.settings.BaseURL != "" }

func (a *adapter) describeEndpoint() {
	p, model := &a.profile, defaultModel
	if a.keyed() {
		p.BaseURL = cmp.Or(p.BaseURL, api)
	} else {
		p.BaseURL, model = a.ownProvider().Text("api", "baseUrl"), cmp.Or(a.own.Text("config", "defaultModelSelection", "modelId"), model)
	}
	if len(p.Models) == 0 {
		p.Models = []string{model}
	}
	p.Vendor = cmp.Or(p.Vendor, harness.Vendor(p.BaseURL, p.Models[0], maker))
	if p.BaseURL != "" {
		p.Billing = cmp.Or(p.Billing, harness.KeyBilling(p.Vendor, p.BaseURL))
	} else if strings.HasPrefix(a.own.Text("config", "defaultModelSelection", "providerId"), "account:") {
		p.Billing = cmp.Or(p.Billing, cost.Subscription)
	}
}

// Profile implements run.Harness.
func (a *adapter) Profile() run.Profile { return a.profile }

// Probe implements run.Harness.
func (a *adapter) Probe(ctx context.Context, launcher run.Launcher) run.Health {
	if a.profile.Missing != "" {
		return run.Health{Warnings: []string{a.profile.Missing}}
	}
	health := product.Version(ctx, launcher, a.command(run.Command{Path: a.profile.Program}, "--version"))
	health.LoggedIn = new(a.keyed() || a.ownProvider().Text("access", "apiKey") != "")
	if !*health.LoggedIn {
		health.Warnings = append(health.Warnings, a.needsKey().Message)
	}
	return health
}

func (a *adapter) needsKey() *run.Failure {
	return &run.Failure{Cause: run.Login, Message: "ZCode's account login works only inside its own window: set adapters." + a.profile.Name + ".api_key"}
}

func (a *adapter) command(command run.Command, args ...string) run.Command {
	if a.install.script != "" {
		args = append([]string{a.install.script}, args...)
	}
	command.Args = append(args, command.Args...)
	command.Env = command.Env.With("ELECTRON_RUN_AS_NODE=1", "ZCODE_MODEL_TELEMETRY_ENABLED=0")
	return command
}

// serverCommand starts the app-server on private copies of both provider files.
// The caller removes the one at personal, which holds the key.
func (a *adapter) serverCommand(request run.Request) (command run.Command, personal string, err error) {
	if command, err = harness.Configured(a.profile, a.settings, request); err != nil {
		return command, "", err
	}
	command = a.command(command, "app-server", "--stdio")
	if builtIn, err := os.ReadFile(a.install.providers); err == nil {
		// The agent takes a lock beside this file, and the app's folder is read-only.
		path, err := harness.WriteScratch(request.Scratch, "zcode/builtin.json", builtIn)
		if err != nil {
			return command, "", err
		}
		command.Env = command.Env.With("ZCODE_BUILTIN_PROVIDER_CONFIG_FILE=" + path)
	}
	personal, err = harness.WriteScratch(request.Scratch, "zcode/providers.json", a.providers(request))
	command.Env = command.Env.With("ZCODE_PERSONAL_PROVIDER_CONFIG_FILE=" + personal)
	return command, personal, err
}

// providers is the provider file for one run.
func (a *adapter) providers(request run.Request) object {
	own := a.own.Section("config", "defaultModelSelection")
	if request.BaseURL == "" && request.APIKey == "" {
		if request.Model == own.Text("modelId") || own == nil {
			return object{"schemaVersion": 1, "config": object{}}.With(a.own)
		}
		selected := a.own.With(nil)
		selected.Section("config")["defaultModelSelection"] = object{"providerId": own.Text("providerId"), "modelId": request.Model}
		return selected
	}
	address := object{"type": "openai-chat-completions", "baseUrl": harness.WithVersion(cmp.Or(request.BaseURL, api))}
	key := cmp.Or(request.APIKey, "none")
	if !a.keyed() { // the meter, in front of the user's own provider
		address = a.ownProvider().Section("api").With(object{"baseUrl": request.BaseURL})
		key = a.ownProvider().Text("access", "apiKey")
	}
	selection, models := object{"providerId": providerID, "modelId": request.Model}, []string{request.Model}
	return object{"schemaVersion": 1, "config": object{
		"providerOrder": []string{providerID},
		"providerConfigRules": object{"providerRules": []object{{
			"providerId": providerID, "providerName": "Troika", "enabled": true,
			"config": object{
				"group": "standard-personal", "visibility": "visible", "api": address, "access": object{"type": "api-key", "apiKey": key},
				"personalModelIds": models, "modelOrder": models,
			},
		}}},
		"modelConfigRules":      object{"providerModelRules": []object{selection.With(object{"config": object{"enabled": true}})}, "manualProviderModelRules": []object{}},
		"defaultModelSelection": selection,
	}}
}
