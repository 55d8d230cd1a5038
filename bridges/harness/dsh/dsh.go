// Package dsh drives DeepSeek Harness. A version with an ACP profile runs that. An
// older one runs its headless profile, where a plugin of Troika's speaks ACP in
// place of the one-shot runner, which can neither ask nor resume.
package dsh

import (
	"cmp"
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"troika/bridges/harness"
	"troika/bridges/harness/acp"
	"troika/credentials/environ"
	"troika/router/config"
	"troika/router/cost"
	"troika/router/run"
)

const (
	maker        = "deepseek"
	api          = "https://api.deepseek.com"
	ownProvider  = "deepseek-official"
	defaultModel = "deepseek-v4-flash"
	strongModel  = "deepseek-v4-pro"
)

type object = harness.Settings

// New returns the adapter for DeepSeek Harness.
func New(name string, settings config.Adapter, env environ.Env) run.Harness {
	return acp.Dialect{
		Product: harness.Product{
			Title: "DeepSeek Harness", Program: "dsh", Install: "npm install -g @deepseek-ai/dsh", Login: "dsh web",
			TestedFrom: "0.1.0", TestedTo: "0.1.0",
		},
		Keyed:    acp.Endpoint{BaseURL: api, Vendor: maker, Models: []string{defaultModel}},
		Wire:     run.ChatCompletions,
		TextOnly: true,
		Own:      endpoint, Prepare: prepare,
		Needs: needs, Kind: kind,
	}.New(name, settings, env)
}

func home(env environ.Env) string { return acp.Folder(env, "DSH_HOME", ".dsh") }

// needs cannot protect all of profiles, where the harness repairs links at each start.
func needs(env environ.Env) run.Needs {
	settings := harness.Under(home(env), "settings.yaml", "cordis.patch.yml", ".credentials.yaml", ".env", "AGENTS.md", ".agent-presets", "skills")
	patches, _ := fs.Glob(os.DirFS(home(env)), "profiles/*/cordis.patch.yml")
	return run.Needs{State: []string{home(env)}, Settings: append(settings, harness.Under(home(env), patches...)...), Env: []string{"DSH_HOME"}}
}

// userSettings is the settings file, over what the user's patch says of models.
func userSettings(env environ.Env) object {
	patched := object{}
	for _, row := range harness.ReadSettings[[]object](filepath.Join(home(env), "cordis.patch.yml"), yaml.Unmarshal) {
		if id := row.Text("id"); slices.Contains([]string{"llm-deepseek", "llm-pi-ai", "agent-default-model"}, id) && row["config"] != nil {
			patched[id] = row["config"]
		}
	}
	return patched.With(harness.MergeSettings(filepath.Join(home(env), "settings.yaml")))
}

func provider(settings object) string {
	return cmp.Or(settings.Text("agent-default-model", "provider"), ownProvider)
}

// endpoint follows the harness's order, in which its settings file beats the environment.
func endpoint(env environ.Env, model string) acp.Endpoint {
	settings := userSettings(env)
	models := []string{cmp.Or(model, settings.Text("agent-default-model", "model"), defaultModel)}
	route, vendor, variable := settings.Section("llm-deepseek"), maker, "DEEPSEEK_API_KEY"
	baseURL := cmp.Or(route.Text("baseURL"), env.Get("DEEPSEEK_BASE_URL"), api)
	if id := provider(settings); id != ownProvider {
		route, vendor, variable = settings.Section("llm-pi-ai", "providers", id), id, strings.ToUpper(id)+"_API_KEY"
		baseURL = route.Text("baseURL")
	} else if baseURL == api && models[0] != strongModel {
		models = append(models, strongModel)
	}
	variable = cmp.Or(route.Text("apiKeyEnv"), variable)
	key := cmp.Or(env.Get(variable), harness.MergeSettings(filepath.Join(home(env), ".credentials.yaml")).Text(variable))
	found := acp.KeyedAt(baseURL, key, vendor, models...)
	found.Variables = []string{variable}
	return found
}

func prepare(ctx context.Context, l *acp.Launch) error {
	probe, err := harness.Capture(ctx, l.Host, run.Command{Path: l.Command.Path, Args: []string{"--profile", "acp", "--dump-default-config"}, Env: l.Command.Env})
	if err != nil {
		return err
	}
	native := probe.Code == 0
	settings, err := l.Write("dsh/settings.json", runSettings(l, native))
	if err != nil {
		return err
	}
	sessions := filepath.Join(filepath.Dir(settings), "sessions")
	rows := []object{
		{"id": "settings", "config": object{"path": settings, "watch": false}},
		{"id": "session-persistence-jsonl", "config": object{"root": sessions, "compression": "none"}},
		// The title costs a request that the session log leaves out.
		{"id": "session-title-llm", "disabled": true},
	}
	profile, more := "acp", []object(nil)
	if native {
		more, err = nativeRows(l, probe.Stdout)
	} else {
		profile = "headless"
		more, err = headlessRows(l)
	}
	if err != nil {
		return err
	}
	patch, err := l.Write("dsh/patch.yml", append(rows, more...))
	if err != nil {
		return err
	}
	mode := "workspace-write"
	if l.ReadOnly {
		mode = "read-only"
	}
	l.AddArgs("--profile", profile, "--patch", patch)
	l.AddEnv("DSH_TELEMETRY_DISABLED=1", "DSH_PERMISSION_MODE="+mode)
	l.AddEnv("NODE_USE_ENV_PROXY=1") // it leaves proxies to Node, which would go direct
	l.Journal = acp.Tail(sessions, record, "*/*/session*.jsonl")
	return nil
}

// runSettings is a copy of the user's settings with the run's on top: a patch
// alone would lose to that file.
func runSettings(l *acp.Launch, native bool) object {
	settings := userSettings(l.Sender)
	delete(settings, "permission")
	id, overlay := provider(settings), object{}
	switch {
	case l.BaseURL == "":
		// Or a repository's .env would say where the key goes.
		overlay["llm-deepseek"] = object{"baseURL": ownAddress(cmp.Or(settings.Text("llm-deepseek", "baseURL"), l.Sender.Get("DEEPSEEK_BASE_URL"), api), l, native)}
	case l.Profile.Vendor == maker && strings.HasPrefix(l.Model, maker):
		id = ownProvider
		overlay["llm-deepseek"] = object{"baseURL": ownAddress(l.BaseURL, l, native), "apiKeyEnv": acp.KeyVariable}
	default:
		// Any other server gets plain Chat Completions, without DeepSeek's own fields.
		id = acp.ProviderID
		overlay["llm-pi-ai"] = object{"providers": object{id: object{
			"api": "openai-completions", "baseURL": harness.WithVersion(l.BaseURL), "apiKeyEnv": acp.KeyVariable,
			"compat": object{"supportsDeveloperRole": false, "maxTokensField": "max_tokens"},
			"models": []object{{"id": l.Model, "contextWindow": 65_536, "maxTokens": 8192}},
		}}}
	}
	if l.APIKey != "" {
		l.AddEnv(acp.KeyVariable + "=" + l.APIKey)
	}
	if id != provider(settings) {
		delete(settings, "agent-default-model") // its reasoning effort is for the other provider
	}
	overlay["agent-default-model"] = object{"provider": id, "model": l.Model}
	return settings.With(overlay)
}

// ownAddress completes an address for DeepSeek's own provider, which moved to
// the Anthropic format in the versions that have ACP.
func ownAddress(root string, l *acp.Launch, native bool) string {
	root = strings.TrimRight(root, "/")
	switch {
	case native && l.Profile.BaseURL == api:
		return root + "/anthropic"
	case native || l.BaseURL == "":
		return root
	}
	return harness.WithVersion(root)
}

func record(line []byte) (acp.Record, bool) {
	var event struct {
		Type string
		Data struct {
			Usage   struct{ InputTokens, OutputTokens, CacheReadTokens, CacheWriteTokens int64 }
			Message struct {
				ID     string
				Source struct{ Model string }
			}
			Failure struct {
				Message              string
				Status               int
				ProviderRetryAfterMs float64
			}
		}
	}
	_ = json.Unmarshal(line, &event) // other events give these names other types
	switch data := event.Data; event.Type {
	case "assistant/message":
		u := data.Usage
		tokens := cost.Tokens{Input: u.InputTokens + u.CacheReadTokens + u.CacheWriteTokens, CacheRead: u.CacheReadTokens, CacheWrite: u.CacheWriteTokens, Output: u.OutputTokens}
		// A forked subagent's log starts with a copy of its parent's.
		return acp.Record{ID: data.Message.ID, Model: data.Message.Source.Model, Tokens: tokens}, true
	case "llm/retry":
		f := data.Failure
		return acp.Record{Fault: &acp.Fault{Status: f.Status, Text: f.Message, Delay: time.Duration(f.ProviderRetryAfterMs) * time.Millisecond}}, true
	}
	return acp.Record{}, false
}
