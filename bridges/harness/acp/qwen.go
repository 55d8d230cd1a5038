package acp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"runtime"

	"troika/bridges/harness"
	"troika/credentials/environ"
	"troika/router/config"
	"troika/router/cost"
	"troika/router/run"
)

const qwenAPI = "https://dashscope.aliyuncs.com/compatible-mode/v1"

// NewQwen returns the adapter for Qwen Code.
func NewQwen(name string, settings config.Adapter, env environ.Env) run.Harness {
	return Dialect{
		Product: harness.Product{
			Title: "Qwen Code", Program: "qwen", Install: "npm install -g @qwen-code/qwen-code", Login: "qwen",
			TestedFrom: "0.24", TestedTo: "0.24",
		},
		Keyed: Endpoint{BaseURL: qwenAPI, Vendor: "qwen", Models: []string{"qwen3.5-plus"}},
		Wire:  run.ChatCompletions,
		Own:   qwenEndpoint, Prepare: prepareQwen, dotEnv: dotEnvUnder(qwenHome), ownAllows: allowsUnder(qwenHome),
		Needs: func(env environ.Env) run.Needs {
			home := qwenHome(env)
			return run.Needs{State: []string{home}, Settings: harness.Under(home, "settings.json", "trustedFolders.json", ".env", "QWEN.md", "agents", "commands", "skills"), Env: []string{"QWEN_HOME"}}
		},
	}.New(name, settings, env)
}

func qwenHome(env environ.Env) string { return Folder(env, "QWEN_HOME", ".qwen") }

// qwenEndpoint follows Qwen Code's order: a listed provider, then variables, then plain settings.
func qwenEndpoint(env environ.Env, model string) Endpoint {
	file := harness.MergeSettings(filepath.Join(qwenHome(env), "settings.json"))
	auth := file.Section("security", "auth")
	if auth.Text("selectedType") == "qwen-oauth" {
		return Endpoint{Vendor: "qwen", Billing: cost.Subscription}
	}
	model = cmp.Or(model, env.Get("OPENAI_MODEL"), file.Text("model", "name"))
	baseURL, variable := cmp.Or(env.Get("OPENAI_BASE_URL"), auth.Text("baseUrl"), qwenAPI), "OPENAI_API_KEY"
	for _, listed := range file.Section("modelProviders").List(cmp.Or(auth.Text("selectedType"), "openai")) {
		if listed.Text("id") == model {
			baseURL, variable = cmp.Or(listed.Text("baseUrl"), baseURL), cmp.Or(listed.Text("envKey"), variable)
			break
		}
	}
	if model == "" {
		// Another program's OPENAI_API_KEY does not make Qwen Code ready.
		return Endpoint{Vendor: "qwen", LoggedIn: new(false)}
	}
	endpoint := KeyedAt(baseURL, cmp.Or(env.Get(variable), file.Text("env", variable), auth.Text("apiKey")), "qwen", model)
	if endpoint.Key == "" {
		endpoint.LoggedIn = nil // it may be in the repository's .env
	}
	endpoint.Variables = []string{variable, "OPENAI_BASE_URL"}
	return endpoint
}

func prepareQwen(_ context.Context, l *Launch) error {
	// System settings beat the user's and the repository's. Memory and suggestions cost requests after the answer.
	overlay := object{
		"general": object{"enableAutoUpdate": false}, "ui": object{"enableFollowupSuggestions": false},
		"memory": object{"enableManagedAutoMemory": false, "enableManagedAutoDream": false},
	}
	if l.untrusted(".qwen", ".mcp.json", ".env") != "" {
		folders, err := l.Write("qwen/folders.json", object{l.Tree: "DO_NOT_TRUST"})
		if err != nil {
			return err
		}
		overlay["security"] = object{"folderTrust": object{"enabled": true}}
		l.AddEnv("QWEN_CODE_TRUSTED_FOLDERS_PATH=" + folders)
	}
	if l.BaseURL != "" {
		overlay["modelProviders"] = object{"openai": []object{{
			"id": l.Model, "baseUrl": harness.WithVersion(l.BaseURL), "envKey": KeyVariable,
			"generationConfig": object{"maxRetries": 0, "modalities": object{"image": true}},
		}}}
		l.AddArgs("--auth-type", "openai")
		l.AddEnv(KeyVariable + "=" + l.APIKey)
	}
	settings, err := l.Write("qwen/settings.json", harness.MergeSettings(qwenSystemSettings(l.Sender)).With(overlay))
	if err != nil {
		return err
	}
	if l.Model != "" {
		l.AddArgs("--model", l.Model)
	}
	l.AddArgs("--acp", "--approval-mode", "default")
	l.AddEnv("QWEN_CODE_SYSTEM_SETTINGS_PATH="+settings, "QWEN_USAGE_STATISTICS_ENABLED=false", "QWEN_TELEMETRY_ENABLED=false")
	l.AddEnv("QWEN_CODE_LEGACY_MCP_BLOCKING=1") // or the first request goes out before the MCP tools are known
	l.Mode, l.Journal = "default", Tail(filepath.Join(qwenHome(l.Sender), "projects"), qwenRecord, "*/chats/{session}.jsonl")
	return nil
}

// qwenSystemSettings is the administrator's file, whose rules the run's own must carry on.
func qwenSystemSettings(env environ.Env) string {
	usual := map[string]string{"darwin": "/Library/Application Support/QwenCode", "windows": `C:\ProgramData\qwen-code`}[runtime.GOOS]
	return cmp.Or(env.Get("QWEN_CODE_SYSTEM_SETTINGS_PATH"), filepath.Join(cmp.Or(usual, "/etc/qwen-code"), "settings.json"))
}

func qwenRecord(line []byte) (Record, bool) {
	var entry struct {
		SystemPayload struct {
			UIEvent struct {
				Name   string `json:"event.name"`
				Model  string
				Input  int64  `json:"input_token_count"`
				Output int64  `json:"output_token_count"`
				Cached int64  `json:"cached_content_token_count"`
				Error  string `json:"error_message"`
				Status int    `json:"status_code"`
			}
		}
	}
	if !bytes.Contains(line, []byte(`"qwen-code.api_`)) || json.Unmarshal(line, &entry) != nil {
		return Record{}, false
	}
	event := entry.SystemPayload.UIEvent
	if event.Name == "qwen-code.api_error" {
		return Record{Fault: &Fault{Status: event.Status, Text: event.Error}}, true
	}
	return Record{Model: event.Model, Tokens: cost.Tokens{Input: event.Input, CacheRead: event.Cached, Output: event.Output}}, event.Name == "qwen-code.api_response"
}
