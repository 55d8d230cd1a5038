package acp

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"troika/bridges/harness"
	"troika/credentials/environ"
	"troika/router/config"
	"troika/router/cost"
	"troika/router/run"
)

//go:embed omp.mjs
var ompExtension []byte

// NewOMP returns the adapter for oh-my-pi.
func NewOMP(name string, settings config.Adapter, env environ.Env) run.Harness {
	return Dialect{
		Product: harness.Product{
			Title: "oh-my-pi", Program: "omp", Install: "bun install -g @oh-my-pi/pi-coding-agent", Login: "omp",
			TestedFrom: "18.2", TestedTo: "18.2",
		},
		Keyed: Endpoint{Models: []string{"default"}},
		Wire:  run.ChatCompletions,
		Own:   ompEndpoint, Prepare: prepareOMP, dotEnv: ompDotEnv,
		Needs: func(env environ.Env) run.Needs {
			home, agent := filepath.Join(env.Home(), ".omp"), ompHome(env)
			return run.Needs{
				State:    []string{home, agent},
				Settings: append(harness.Under(agent, "config.yml", "models.yml", "mcp.json", ".env", "AGENTS.md", "agents", "commands", "extensions", "hooks", "rules", "skills", "tools"), harness.Under(home, "plugins", ".env")...),
				Env:      []string{"PI_CODING_AGENT_DIR"},
			}
		},
	}.New(name, settings, env)
}

func ompHome(env environ.Env) string { return Folder(env, "PI_CODING_AGENT_DIR", ".omp/agent") }

// ompDotEnv reads all three files, of which the later beats the earlier.
func ompDotEnv(env environ.Env) (filed environ.Env) {
	for _, folder := range []string{env.Home(), filepath.Join(env.Home(), ".omp"), ompHome(env)} {
		filed = filed.With(harness.DotEnv(filepath.Join(folder, ".env"))...)
	}
	return filed
}

func ompEndpoint(env environ.Env, model string) Endpoint {
	file := harness.MergeSettings(harness.Under(ompHome(env), "config.yml", "models.yml")...)
	model = cmp.Or(model, file.Text("modelRoles", "default"))
	provider, _, _ := strings.Cut(model, "/")
	own := file.Section("providers", provider)
	endpoint := providerEndpoint(model, own.Text("baseUrl"))
	if key := own.Text("apiKey"); env.Get(key) != "" { // it may name a variable
		endpoint.Variables = append(endpoint.Variables, key)
	}
	return endpoint
}

func prepareOMP(_ context.Context, l *Launch) error {
	hook := l.untrusted(".omp/tools/*", ".claude/tools/*", ".codex/tools/*", ".omp/plugins/*", ".omp/lsp.*", ".lsp.json", "lsp.json")
	if !l.Trusted && harness.MergeSettings(filepath.Join(l.Tree, "bunfig.toml"))["preload"] != nil {
		hook = "bunfig.toml" // Bun itself runs that before oh-my-pi starts
	}
	if err := l.refuseHook(hook); err != nil {
		return err
	}
	overlay := object{
		"startup": object{"checkUpdate": false}, "marketplace": object{"autoUpdate": "off"}, "dev": object{"autoqa": false},
		// The run ends with the answer, and would take unfinished background work with it.
		"async": object{"enabled": false},
		// Another model may be another vendor's, and that choice is the router's.
		"retry": object{"modelFallback": false, "waitForUsageReset": false},
	}
	mode := "write" // it asks before it runs anything, and not before an edit
	if own := harness.MergeSettings(filepath.Join(ompHome(l.Sender), "config.yml")).Text("tools", "approvalMode"); own == "always-ask" {
		mode = own
	}
	overlay["tools"] = object{"approvalMode": mode, "approval": object{"task": "allow"}}
	model, provider := l.Model, object{}
	if l.BaseURL != "" {
		model = ProviderID + "/" + l.wireModel()
		provider = object{"baseUrl": harness.WithVersion(l.BaseURL), "api": "openai-completions", "models": []object{{
			"id": l.wireModel(), "name": l.wireModel(), "reasoning": false, "input": []string{"text", "image"}, "contextWindow": 128_000, "maxTokens": 16_384,
			"cost": object{"input": 0, "output": 0, "cacheRead": 0, "cacheWrite": 0},
		}}}
	}
	if l.APIKey != "" {
		id, _, _ := strings.Cut(model, "/")
		l.AddEnv(KeyVariable+"="+l.APIKey, "TROIKA_OMP_PROVIDER="+harness.Compact(object{id: provider.With(object{"apiKey": KeyVariable})}))
	}
	extension, err := l.Write("omp/troika.mjs", ompExtension)
	if err != nil {
		return err
	}
	settings, err := l.Write("omp/config.yml", overlay)
	if err != nil {
		return err
	}
	args := []string{"acp", "--no-title", "--config", settings, "--extension", extension}
	if model != "" {
		args = append(args, "--model", model)
	}
	// The switch takes the user's own extensions too, so it is kept for a repository that may bring some.
	if l.untrusted(".omp", ".pi", ".agent*", ".claude", ".codex", ".gemini", ".opencode") != "" {
		args = append(args, "--no-extensions")
	}
	if l.ReadOnly {
		args = append(args, "--tools", "read,grep,glob,bash")
	}
	l.AddArgs(args...)
	l.AddEnv("TROIKA_OMP_DIR=" + filepath.Dir(extension))
	if len(l.Tools) > 0 {
		l.AddEnv(fmt.Sprint("OMP_MCP_TIMEOUT_MS=", harness.ToolPatience.Milliseconds()))
		l.AddEnv("TROIKA_OMP_AWAIT=" + harness.Compact(object{"servers": slices.Sorted(maps.Keys(l.Tools)), "ms": harness.ToolStartup.Milliseconds()}))
	}
	l.Mode, l.Journal = "default", Tail(filepath.Dir(extension), ompRecord, "journal.jsonl")
	l.denied = func(call, note string) {
		_, _ = l.Write("omp/denial.json", object{"call": call, "reason": note}) // the denial stands without it
	}
	return nil
}

func ompRecord(line []byte) (Record, bool) {
	var entry struct {
		Model, Error       string
		Status, RetryAfter int
		Final              bool
		Usage              struct {
			Input, Output, CacheRead, CacheWrite int64
			Cost                                 struct{ Total float64 }
		}
	}
	if json.Unmarshal(line, &entry) != nil {
		return Record{}, false
	}
	if entry.Error != "" {
		return Record{Fault: &Fault{Status: entry.Status, Text: entry.Error, Delay: time.Duration(entry.RetryAfter) * time.Second, Final: entry.Final}}, true
	}
	u := entry.Usage
	return Record{Model: entry.Model, USD: u.Cost.Total, Tokens: cost.Tokens{Input: u.Input + u.CacheRead + u.CacheWrite, CacheRead: u.CacheRead, CacheWrite: u.CacheWrite, Output: u.Output}}, true
}
