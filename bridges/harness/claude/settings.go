package claude

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"troika/bridges/harness"
	"troika/credentials/environ"
)

// settingsFile is what matters here of Claude Code's settings.json.
type settingsFile struct {
	Model        string
	APIKeyHelper string
	Env          map[string]any
	Permissions  permissions
}

type permissions struct {
	Allow []string `json:"allow,omitempty"`
	Ask   []string `json:"ask,omitempty"`
	Deny  []string `json:"deny,omitempty"`
}

func readSettings(path ...string) settingsFile {
	return harness.ReadSettings[settingsFile](filepath.Join(path...), json.Unmarshal)
}

// account is what matters here of .claude.json.
type account struct {
	// PrimaryAPIKey is there when signing in stored an API key.
	PrimaryAPIKey string
	Env           map[string]any
}

// readAccount parses the file only if it may matter, since it grows to megabytes.
func readAccount(path string) account {
	content, _ := os.ReadFile(path)
	holds := func(name string) bool { return bytes.Contains(content, []byte(`"`+name)) }
	if !holds("primaryApiKey") && !slices.ContainsFunc(providerPrefixes, holds) {
		return account{}
	}
	return harness.ReadSettings[account](path, json.Unmarshal)
}

// providerPrefixes start the names of the variables that choose an endpoint, its key and its models.
var providerPrefixes = []string{"ANTHROPIC_", "CLAUDE_CODE_USE_", "CLAUDE_CODE_OAUTH_TOKEN"}

func choosesProvider(entry string) bool {
	return slices.ContainsFunc(providerPrefixes, func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
}

// entries reads a file's variables as Claude Code does, which takes numbers and booleans too.
func entries(variables map[string]any) (env environ.Env) {
	for name, value := range variables {
		switch value := value.(type) {
		case string:
			env = append(env, name+"="+value)
		case float64, bool:
			env = append(env, name+"="+harness.Compact(value))
		}
	}
	return env
}

func switchedOn(value string) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(strings.TrimSpace(value)))
}
