package acp

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"

	_ "modernc.org/sqlite" // OpenCode keeps its sessions in SQLite

	"troika/bridges/harness"
	"troika/credentials/environ"
	"troika/router/config"
	"troika/router/cost"
	"troika/router/run"
	"troika/worktree/ondisk"
)

// NewOpenCode returns the adapter for OpenCode.
func NewOpenCode(name string, settings config.Adapter, env environ.Env) run.Harness {
	return Dialect{
		Product: harness.Product{
			Title: "OpenCode", Program: "opencode", Install: "npm install -g opencode-ai", Login: "opencode auth login",
			TestedFrom: "1.19", TestedTo: "1.19",
		},
		Keyed: Endpoint{Models: []string{"default"}},
		Wire:  run.ChatCompletions,
		Own:   openCodeEndpoint, Prepare: prepareOpenCode,
		Needs: func(env environ.Env) run.Needs {
			return run.Needs{
				State: []string{
					openCodeConfig(env), openCodeData(env),
					filepath.Join(Folder(env, "XDG_STATE_HOME", ".local/state"), "opencode"), filepath.Join(Folder(env, "XDG_CACHE_HOME", ".cache"), "opencode"),
				},
				Settings: harness.Under(openCodeConfig(env), "config.json", "opencode.json", "opencode.jsonc", "AGENTS.md", "agent", "agents", "command", "commands", "plugin", "plugins", "skills", "tool", "tools"),
				Env:      []string{"OPENCODE_CONFIG"},
			}
		},
	}.New(name, settings, env)
}

func openCodeConfig(env environ.Env) string {
	return filepath.Join(Folder(env, "XDG_CONFIG_HOME", ".config"), "opencode")
}

func openCodeData(env environ.Env) string {
	return filepath.Join(Folder(env, "XDG_DATA_HOME", ".local/share"), "opencode")
}

func openCodeSettings(env environ.Env) object {
	files := append(harness.Under(openCodeConfig(env), "config.json", "opencode.json", "opencode.jsonc"), env.Get("OPENCODE_CONFIG"))
	return harness.MergeSettings(files...).With(openCodeInline(env))
}

func openCodeInline(env environ.Env) object {
	return harness.ParseSettings([]byte(env.Get("OPENCODE_CONFIG_CONTENT")))
}

func openCodeEndpoint(env environ.Env, model string) Endpoint {
	file := openCodeSettings(env)
	model = cmp.Or(model, file.Text("model"))
	provider, _, _ := strings.Cut(model, "/")
	options := file.Section("provider", provider, "options")
	endpoint := providerEndpoint(model, options.Text("baseURL"))
	if variable, ok := strings.CutPrefix(options.Text("apiKey"), "{env:"); ok {
		endpoint.Variables = append(endpoint.Variables, strings.TrimSuffix(variable, "}"))
	}
	return endpoint
}

func prepareOpenCode(_ context.Context, l *Launch) error {
	if err := l.refuseHook(l.untrusted(".opencode/plugin*/*")); err != nil {
		return err
	}
	if !l.Trusted {
		for _, name := range []string{"opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"} {
			if file := harness.MergeSettings(filepath.Join(l.Tree, name)); file["plugin"] != nil || file["plugins"] != nil {
				return l.refuseHook(name)
			}
		}
		l.AddEnv("OPENCODE_DISABLE_PROJECT_CONFIG=1")
	}
	// It asks for nothing by default. The user's own patterns and denials stay.
	// A subagent's questions never reach an ACP client, so it would wait for ever.
	permission, own := object{"task": "deny"}, openCodeSettings(l.Sender)
	for _, tool := range []string{"edit", "bash"} {
		switch {
		case own.Section("permission", tool) != nil:
		case cmp.Or(own.Text("permission", tool), own.Text("permission", "*"), own.Text("permission")) == "deny":
			permission[tool] = "deny" // left out, it would be lost to this overlay, or to a repository's "allow"
		default:
			permission[tool] = "ask"
		}
	}
	if l.ReadOnly {
		permission["edit"] = "deny"
	}
	overlay := object{"autoupdate": false, "share": "disabled", "permission": permission, "agent": object{"title": object{"disable": true}}}
	l.Choice = l.Model
	provider := object{"options": object{"apiKey": "{env:" + KeyVariable + "}"}}
	if l.BaseURL != "" {
		l.Choice = ProviderID + "/" + l.wireModel()
		provider = provider.With(object{
			"npm": "@ai-sdk/openai-compatible", "options": object{"baseURL": harness.WithVersion(l.BaseURL)},
			"models": object{l.wireModel(): object{"modalities": object{"input": []string{"text", "image"}, "output": []string{"text"}}}},
		})
		l.AddEnv("OPENCODE_DISABLE_MODELS_FETCH=1")
	}
	if l.APIKey != "" {
		id, _, _ := strings.Cut(l.Choice, "/")
		overlay["provider"] = object{id: provider}
		l.AddEnv(KeyVariable + "=" + l.APIKey)
	}
	if l.Choice != "" {
		overlay["model"] = l.Choice
	}
	l.AddArgs("acp")
	l.AddEnv("OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_CONFIG_CONTENT="+harness.Compact(openCodeInline(l.Sender).With(overlay)))
	l.Journal = openCodeJournal(openCodeData(l.Sender))
	return nil
}

var openCodeFault = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`message="stream error".* session\.id=(\S+) .*error\.error=(".*")`)
})

// openCodeJournal takes replies from the database and failures from the log, which all sessions share.
func openCodeJournal(dir string) Journal {
	log := &growingFile{path: filepath.Join(dir, "log", "opencode.log")}
	if info, err := os.Stat(log.path); err == nil {
		log.offset = info.Size()
	}
	return func(session string, take func(Record)) {
		openCodeReplies(filepath.Join(dir, "opencode.db"), session, take)
		log.readOn(func(line []byte) {
			if match := openCodeFault().FindSubmatch(line); match != nil && string(match[1]) == session {
				text, _ := strconv.Unquote(string(match[2]))
				take(Record{Fault: &Fault{Text: cmp.Or(text, string(match[2]))}})
			}
		})
	}
}

func openCodeReplies(path, session string, take func(Record)) {
	db, err := sql.Open("sqlite", ondisk.URL(path)+"?mode=ro&_pragma=busy_timeout(1000)")
	if err != nil {
		return
	}
	defer db.Close()
	rows, err := db.Query(`SELECT id, data FROM message WHERE session_id IN (SELECT id FROM session WHERE id = ?1 OR parent_id = ?1)
		AND data ->> '$.tokens.total' > 0 ORDER BY id`, session)
	if err != nil {
		return
	}
	defer rows.Close()
	for rows.Next() {
		var id string
		var data []byte
		var reply struct {
			ModelID string
			Cost    float64
			Tokens  struct {
				Input, Output, Reasoning int64
				Cache                    struct{ Read, Write int64 }
			}
		}
		if rows.Scan(&id, &data) == nil && json.Unmarshal(data, &reply) == nil {
			t := reply.Tokens
			tokens := cost.Tokens{Input: t.Input + t.Cache.Read + t.Cache.Write, CacheRead: t.Cache.Read, CacheWrite: t.Cache.Write, Output: t.Output + t.Reasoning}
			take(Record{ID: id, Model: reply.ModelID, USD: reply.Cost, Tokens: tokens})
		}
	}
}
