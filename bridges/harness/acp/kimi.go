package acp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"troika/bridges/harness"
	"troika/credentials/environ"
	"troika/router/config"
	"troika/router/cost"
	"troika/router/run"
)

const kimiAPI = "https://api.moonshot.ai/v1"

// NewKimi returns the adapter for Kimi Code.
func NewKimi(name string, settings config.Adapter, env environ.Env) run.Harness {
	return Dialect{
		Product: harness.Product{
			Title: "Kimi Code", Program: "kimi", Install: "npm install -g @moonshot-ai/kimi-code", Login: "kimi login",
			TestedFrom: "2.11", TestedTo: "2.11",
		},
		Keyed: Endpoint{BaseURL: kimiAPI, Vendor: "moonshot", Models: []string{"kimi-k3"}},
		Wire:  run.ChatCompletions,
		Own:   kimiEndpoint, Prepare: prepareKimi, notice: kimiNotice, command: kimiCommand, ownAllows: kimiAllows,
		Needs: func(env environ.Env) run.Needs {
			home := kimiHome(env)
			return run.Needs{State: []string{home}, Settings: harness.Under(home, "config.toml", "mcp.json", "AGENTS.md", "agents", "skills", "plugins"), Env: []string{"KIMI_CODE_HOME", "KIMI_SHELL_PATH"}}
		},
	}.New(name, settings, env)
}

func kimiHome(env environ.Env) string { return Folder(env, "KIMI_CODE_HOME", ".kimi-code") }

func kimiConfig(env environ.Env) string { return filepath.Join(kimiHome(env), "config.toml") }

func kimiAllows(env environ.Env) (file string, count int) {
	permission := harness.MergeSettings(kimiConfig(env)).Section("permission")
	allowing := slices.DeleteFunc(permission.List("rules"), func(rule object) bool { return rule.Text("decision") != "allow" })
	return kimiConfig(env), len(allowing) + len(permission.List("allow"))
}

// kimiSetting finds a model's base_url or api_key: its own, its provider's, or one in the provider's env table.
func kimiSetting(model, provider object, key string) string {
	value, table := cmp.Or(model.Text(key), provider.Text(key)), provider.Section("env")
	for _, variable := range slices.Sorted(maps.Keys(table)) {
		if strings.HasSuffix(variable, "_"+strings.ToUpper(key)) {
			value = cmp.Or(value, table.Text(variable))
		}
	}
	return value
}

func kimiEndpoint(env environ.Env, model string) Endpoint {
	if named := env.Get("KIMI_MODEL_NAME"); named != "" {
		endpoint := KeyedAt(cmp.Or(env.Get("KIMI_MODEL_BASE_URL"), kimiAPI), env.Get("KIMI_MODEL_API_KEY"), "moonshot", cmp.Or(model, named))
		endpoint.Variables = []string{"KIMI_MODEL_*"}
		return endpoint
	}
	file := harness.MergeSettings(kimiConfig(env))
	model, models := cmp.Or(model, file.Text("default_model")), file.Section("models")
	provider := file.Section("providers", models.Text(model, "provider"))
	baseURL, variable := kimiSetting(models.Section(model), provider, "base_url"), provider.Text("api_key_env")
	if provider == nil && baseURL == "" {
		return Endpoint{Vendor: "moonshot", LoggedIn: new(false)}
	}
	maker := cmp.Or(map[string]string{"kimi": "moonshot"}[provider.Text("type")], provider.Text("type"))
	endpoint := KeyedAt(baseURL, kimiSetting(models.Section(model), provider, "api_key"), maker, models.Text(model, "model"))
	endpoint.Models = []string{model}
	if variable != "" && endpoint.Key == "" {
		endpoint.Key, endpoint.Variables, endpoint.LoggedIn = env.Get(variable), []string{variable}, new(env.Get(variable) != "")
	}
	if provider["oauth"] != nil {
		tokens, _ := filepath.Glob(filepath.Join(kimiHome(env), "credentials", "*.json"))
		endpoint.Billing, endpoint.LoggedIn = cost.Subscription, new(len(tokens) > 0)
	}
	endpoint.Aliases = map[string]string{}
	for _, alias := range slices.Sorted(maps.Keys(models)) {
		if models.Text(alias, "provider") == models.Text(model, "provider") && kimiSetting(models.Section(alias), provider, "base_url") == baseURL {
			endpoint.Aliases[alias] = models.Text(alias, "model")
			if alias != model {
				endpoint.Models = append(endpoint.Models, alias)
			}
		}
	}
	return endpoint
}

func prepareKimi(_ context.Context, l *Launch) error {
	l.AddArgs("acp")
	l.AddEnv("KIMI_DISABLE_TELEMETRY=1", "KIMI_CODE_NO_AUTO_UPDATE=1", "KIMI_DISABLE_CRON=1")
	// Its lock names a pid, and in a new sandbox a killed run's pid is alive again. Only this attempt opens the session.
	l.AddEnv("KIMI_CODE_SESSION_LOCK=0")
	if l.Trusted {
		l.AddEnv("KIMI_CODE_TRUST_WORKSPACE=1")
	}
	if l.MaxTurns > 0 {
		l.AddEnv(fmt.Sprint("KIMI_LOOP_MAX_STEPS_PER_TURN=", l.MaxTurns))
	}
	if l.ReadOnly {
		l.AddEnv("KIMI_CODE_TOOLS_DISABLED=Write,Edit")
	}
	if len(l.Tools) > 0 {
		l.AddEnv(fmt.Sprint("KIMI_MCP_STARTUP_WAIT_MS=", harness.ToolStartup.Milliseconds()))
	}
	l.Mode, l.Choice = "default", l.Model
	if l.BaseURL != "" {
		l.AddEnv("KIMI_MODEL_BASE_URL="+harness.WithVersion(l.BaseURL), "KIMI_MODEL_API_KEY="+l.APIKey)
	}
	if l.BaseURL != "" || l.Sender.Get("KIMI_MODEL_NAME") != "" {
		l.AddEnv("KIMI_MODEL_NAME=" + l.wireModel())
		l.Choice = kimiEnvModel
	}
	l.Journal = Tail(filepath.Join(kimiHome(l.Sender), "sessions"), func(line []byte) (Record, bool) { return kimiRecord(line, l) }, "*/{session}/agents/*/wire.jsonl")
	return nil
}

// kimiEnvModel is Kimi Code's alias for the model that its variables define.
const kimiEnvModel = "__kimi_env_model__"

func kimiRecord(line []byte, l *Launch) (Record, bool) {
	var entry struct {
		Type, Model string
		Usage       struct{ InputOther, Output, InputCacheRead, InputCacheCreation int64 }
	}
	if !bytes.Contains(line, []byte(`"usage.record"`)) || json.Unmarshal(line, &entry) != nil || entry.Type != "usage.record" {
		return Record{}, false
	}
	u := entry.Usage
	return Record{
		Model:  cmp.Or(l.Profile.Aliases[entry.Model], strings.TrimPrefix(entry.Model, kimiEnvModel)),
		Tokens: cost.Tokens{Input: u.InputOther + u.InputCacheRead + u.InputCacheCreation, CacheRead: u.InputCacheRead, CacheWrite: u.InputCacheCreation, Output: u.Output},
	}, true
}

// kimiNotice reads "Model request failed; retrying (attempt 2) · in 1s · rate_limit · 429 · text".
func kimiNotice(text string) *Fault {
	if !strings.HasPrefix(text, "\n\nModel request failed; retrying") {
		return nil
	}
	fault := &Fault{}
	var words []string
	for _, part := range strings.Split(strings.TrimSpace(text), " · ")[1:] {
		if delay, err := time.ParseDuration(strings.TrimPrefix(part, "in ")); err == nil {
			fault.Delay = delay
		} else if status, err := strconv.Atoi(part); err == nil {
			fault.Status = status
		} else {
			words = append(words, part)
		}
	}
	fault.Text = strings.Join(words, ": ")
	return fault
}

// kimiCommand reads a subagent's command, which comes with no earlier update.
func kimiCommand(call *toolCall) (command, dir string) {
	if call.Title != "Bash" || len(call.Content) < 2 || call.finished() {
		return call.command, call.dir
	}
	if dir, ok := strings.CutPrefix(call.Content[1].Content.Text, "Working directory\n"); ok {
		return call.Content[0].Content.Text, dir
	}
	return call.Content[0].Content.Text, ""
}
