package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"troika/bridges/harness"
	"troika/credentials/environ"
	"troika/router/config"
	"troika/router/cost"
	"troika/router/run"
)

const geminiAPI = "https://generativelanguage.googleapis.com"

// NewGemini returns the adapter for Gemini CLI.
func NewGemini(name string, settings config.Adapter, env environ.Env) run.Harness {
	return Dialect{
		Product: harness.Product{
			Title: "Gemini CLI", Program: "gemini", Install: "npm install -g @google/gemini-cli", Login: "gemini",
			TestedFrom: "0.72", TestedTo: "0.72",
		},
		Keyed: Endpoint{BaseURL: geminiAPI, Vendor: "google", Models: []string{"gemini-3.8-flash"}},
		Wire:  run.GenerateContent,
		Own:   geminiEndpoint, Prepare: prepareGemini, notice: geminiNotice, command: geminiCommand, dotEnv: dotEnvUnder(geminiHome), ownAllows: allowsUnder(geminiHome),
		Needs: func(env environ.Env) run.Needs {
			home := geminiHome(env)
			return run.Needs{
				State: []string{home}, Settings: harness.Under(home, "settings.json", "trustedFolders.json", ".env", "GEMINI.md", "agents", "commands", "extensions", "policies", "skills"),
				Env: []string{"GEMINI_CLI_HOME"},
			}
		},
	}.New(name, settings, env)
}

func geminiHome(env environ.Env) string {
	return filepath.Join(Folder(env, "GEMINI_CLI_HOME", ""), ".gemini")
}

// dotEnvUnder reads the .env in Gemini CLI's or Qwen Code's folder, or failing that the home folder's.
func dotEnvUnder(home func(environ.Env) string) func(environ.Env) environ.Env {
	return func(env environ.Env) environ.Env {
		return harness.DotEnv(filepath.Join(home(env), ".env"), filepath.Join(env.Home(), ".env"))
	}
}

// allowsUnder reads the allow lists of Gemini CLI's settings, and of its fork Qwen Code's.
func allowsUnder(home func(environ.Env) string) func(environ.Env) (string, int) {
	return func(env environ.Env) (string, int) {
		file := filepath.Join(home(env), "settings.json")
		own := harness.MergeSettings(file)
		return file, len(own.Section("tools").List("allowed")) + len(own.Section("permissions").List("allow"))
	}
}

func geminiEndpoint(env environ.Env, model string) Endpoint {
	file := harness.MergeSettings(filepath.Join(geminiHome(env), "settings.json"))
	endpoint := Endpoint{Vendor: "google"}
	model = cmp.Or(model, env.Get("GEMINI_MODEL"), file.Text("model", "name"))
	switch method, key := file.Text("security", "auth", "selectedType"), env.Get("GEMINI_API_KEY"); {
	case method == "oauth-personal":
		endpoint.Billing = cost.Subscription
	case method == "vertex-ai":
		endpoint.Billing = cost.Metered
	case key != "" || method == "":
		endpoint = KeyedAt(cmp.Or(env.Get("GOOGLE_GEMINI_BASE_URL"), geminiAPI), key, "google", model)
	}
	endpoint.Models = strings.Fields(model)
	endpoint.Variables = []string{"GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL", "GOOGLE_API_KEY", "GOOGLE_CLOUD_*", "GOOGLE_GENAI_*"}
	if endpoint.LoggedIn == nil && file.Section("privacy")["usageStatisticsEnabled"] != false {
		endpoint.Warnings = []string{"Under a login, Gemini CLI has no switch for one run's usage statistics: set privacy.usageStatisticsEnabled to false in its settings.json"}
	}
	return endpoint
}

func prepareGemini(_ context.Context, l *Launch) error {
	home := geminiHome(l.Sender)
	if own := geminiEndpoint(l.Sender, l.Model); l.APIKey != "" || own.Key != "" {
		// The settings file beats every variable and only root may override it, so a run on a key gets its own copy.
		settings, err := l.Write("gemini/.gemini/settings.json", harness.MergeSettings(filepath.Join(home, "settings.json")).With(object{
			"security": object{"auth": object{"selectedType": "gemini-api-key"}},
			"privacy":  object{"usageStatisticsEnabled": false},
			"general":  object{"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
		}))
		if err != nil {
			return err
		}
		if instructions, err := os.ReadFile(filepath.Join(home, "GEMINI.md")); err == nil {
			if _, err := l.Write("gemini/.gemini/GEMINI.md", instructions); err != nil {
				return err
			}
		}
		home = filepath.Dir(settings)
		root := strings.TrimSuffix(strings.TrimRight(cmp.Or(l.BaseURL, own.BaseURL), "/"), "/v1beta")
		l.AddEnv("GEMINI_CLI_HOME="+filepath.Dir(home), "GEMINI_API_KEY="+cmp.Or(l.APIKey, own.Key), "GOOGLE_GEMINI_BASE_URL="+root)
	}
	// Distrust also drops GEMINI.md and Troika's tools, so it is kept for a repository that brings settings.
	foreign := l.untrusted(".gemini", ".env")
	if foreign != "" && len(l.Tools) > 0 {
		l.Host.Emit(run.Step{Kind: run.Noted, Text: fmt.Sprintf("Gemini CLI takes no MCP tools, since this repository has an untrusted %s.", foreign)})
	}
	l.AddEnv(fmt.Sprint("GEMINI_CLI_TRUST_WORKSPACE=", foreign == ""), "GEMINI_TELEMETRY_ENABLED=false")
	if l.Model != "" {
		l.AddArgs("--model", l.Model)
	}
	l.AddArgs("--acp", "--approval-mode", "default")
	l.Mode, l.Journal = "default", Tail(filepath.Join(home, "tmp"), geminiRecord, "*/chats/session-*-{short}.jsonl", "*/chats/{session}/*.jsonl")
	return nil
}

// geminiRecord reads a message, which is logged again whenever its tool calls change.
func geminiRecord(line []byte) (Record, bool) {
	var entry struct {
		ID, Model string
		Tokens    *struct{ Input, Output, Cached, Thoughts, Tool int64 }
	}
	if json.Unmarshal(line, &entry) != nil || entry.Tokens == nil {
		return Record{}, false
	}
	t := entry.Tokens
	return Record{ID: entry.ID, Model: entry.Model, Tokens: cost.Tokens{Input: t.Input + t.Tool, CacheRead: t.Cached, Output: t.Output + t.Thoughts}}, true
}

// geminiNotice reads "[Retry 1/10] text. Retrying in 4s...".
func geminiNotice(text string) *Fault {
	_, rest, _ := strings.Cut(text, "] ")
	message, wait, ok := strings.Cut(rest, ". Retrying in ")
	if !strings.HasPrefix(text, "[Retry ") || !ok {
		return nil
	}
	delay, _ := time.ParseDuration(strings.TrimRight(wait, "."))
	return &Fault{Text: message, Delay: delay}
}

// geminiCommand reads a shell call, whose title is the whole command.
func geminiCommand(call *toolCall) (command, dir string) {
	if !strings.HasPrefix(call.ToolCallID, "run_shell_command") {
		return "", ""
	}
	if rest, ok := strings.CutPrefix(call.output(), "[in "); ok {
		dir, _, _ = strings.Cut(rest, "]")
	}
	return call.Title, dir
}
