package claude

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/credentials/environ"
	"troika/router/approval"
	"troika/router/config"
	"troika/router/cost"
)

func TestEndpointInEffect(t *testing.T) {
	const switched = "\uFEFF{\r\n\"env\": {\"ANTHROPIC_BASE_URL\": \"https://api.deepseek.com/anthropic\", \"ANTHROPIC_AUTH_TOKEN\": \"k\", \"ANTHROPIC_MODEL\": \"deepseek-v4-pro\", \"API_TIMEOUT_MS\": 600000}}"
	for name, c := range map[string]struct {
		file, variable string
		settings       config.Adapter
		vendor         string
		billing        cost.Billing
		models         []string
	}{
		"a login":                      {vendor: "anthropic", billing: cost.Subscription, models: []string{"sonnet", "opus"}},
		"a key and a chosen model":     {file: `{"model": "opus"}`, variable: "ANTHROPIC_API_KEY=k", vendor: "anthropic", billing: cost.Metered, models: []string{"opus", "sonnet"}},
		"the file beats a variable":    {file: switched, variable: "ANTHROPIC_BASE_URL=https://api.z.ai", vendor: "deepseek", billing: cost.Metered, models: []string{"deepseek-v4-pro"}},
		"Troika's key beats a file":    {file: switched, settings: config.Adapter{APIKey: "k"}, vendor: "anthropic", billing: cost.Metered, models: []string{"sonnet", "opus"}},
		"an alias with a context size": {file: `{"model": "opus[1m]", "env": {"ANTHROPIC_BASE_URL": "http://localhost:15721", "ANTHROPIC_DEFAULT_OPUS_MODEL": "glm-5.3"}}`, variable: "ANTHROPIC_AUTH_TOKEN=k", vendor: "zhipu", billing: cost.Metered, models: []string{"opus[1m]", "sonnet"}},
		"a cloud":                      {variable: "CLAUDE_CODE_USE_BEDROCK=1", vendor: "aws", billing: cost.Metered, models: []string{"sonnet", "opus"}},
	} {
		home := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(home, "settings.json"), []byte(c.file), 0o600))
		profile := New(Name, c.settings, environ.Env{"CLAUDE_CONFIG_DIR=" + home, c.variable}).Profile()
		require.Equal(t, []any{c.vendor, c.billing, c.models}, []any{profile.Vendor, profile.Billing, profile.Models}, name)
	}
}

func TestAConsoleLoginIsMeteredAndStaysWithItsMaker(t *testing.T) {
	home := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(home, ".claude.json"), []byte(`{"primaryApiKey": "k"}`), 0o600))
	env := environ.Env{"CLAUDE_CONFIG_DIR=" + home}
	profile := New(Name, config.Adapter{Bin: os.Args[0]}, env).Profile()
	require.Equal(t, []any{cost.Metered, ""}, []any{profile.Billing, profile.Missing})
	require.Contains(t, New(Name, config.Adapter{Bin: os.Args[0], BaseURL: "https://api.deepseek.com"}, env).Profile().Missing, "login to deepseek")
}

func TestAKeyStaysWithTheMakerThatItIsFor(t *testing.T) {
	const deepseek = "https://api.deepseek.com/anthropic"
	refusal := func(settings config.Adapter, variables ...string) string {
		settings.Bin = os.Args[0]
		return New(Name, settings, append(variables, "CLAUDE_CONFIG_DIR="+t.TempDir())).Profile().Missing
	}
	require.Contains(t, refusal(config.Adapter{BaseURL: deepseek}, "ANTHROPIC_API_KEY=k"), "anthropic login to deepseek")
	require.Contains(t, refusal(config.Adapter{Env: map[string]string{"ANTHROPIC_BASE_URL": deepseek}}), "anthropic login to deepseek")
	require.Contains(t, refusal(config.Adapter{BaseURL: deepseek}, "ANTHROPIC_AUTH_TOKEN=k", "ANTHROPIC_BASE_URL=https://api.z.ai"), "zhipu login to deepseek")
	require.Empty(t, refusal(config.Adapter{BaseURL: deepseek}, "ANTHROPIC_AUTH_TOKEN=k", "ANTHROPIC_BASE_URL="+deepseek))
	require.Empty(t, refusal(config.Adapter{BaseURL: deepseek, Env: map[string]string{"ANTHROPIC_AUTH_TOKEN": "its own"}}, "ANTHROPIC_API_KEY=k"))
	require.Empty(t, refusal(config.Adapter{BaseURL: "https://relay.example"}, "ANTHROPIC_API_KEY=k"))
}

func TestEditIsPreviewedInItsFile(t *testing.T) {
	tree := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(tree, "f"), []byte("one\ntwo\nthree\n"), 0o600))
	described := Describe(tree, "Edit", []byte(`{"file_path": "f", "old_string": "wo", "new_string": "oo"}`), "")
	require.Equal(t, "--- a/f\n+++ b/f\n@@ -1,3 +1,3 @@\n one\n-two\n+too\n three\n", described.Patch)
}

func TestOnlyAChangedReportOfAReplyIsNews(t *testing.T) {
	l := newLedger()
	require.True(t, l.count("m", "opus", usage{}))
	require.True(t, l.count("m", "opus", usage{Output: 3}))
	require.False(t, l.count("m", "opus", usage{Output: 3}))
	require.Equal(t, cost.Usage{Turns: 1, Tokens: map[string]cost.Tokens{"opus": {Output: 3}}}, l.total())
}

func TestACommandNamesItsShell(t *testing.T) {
	for tool, shell := range map[string]approval.Shell{"Bash": approval.Bash, "PowerShell": approval.PowerShell} {
		require.Equal(t, shell, Describe(t.TempDir(), tool, []byte(`{"command": "ls"}`), "").Shell)
	}
}
