package codex

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/credentials/environ"
	"troika/router/config"
	"troika/router/cost"
)

func TestShellText(t *testing.T) {
	for command, want := range map[string]string{
		`/bin/bash -lc 'git push; echo $HOME *'`: `git push; echo $HOME *`,
		`/bin/zsh -c "echo 'a' \"b\" "'$c'`:      `echo 'a' "b" $c`,
		"/usr/bin/sh -c ls":                      "ls",
		"./tools/bash -lc ls":                    "./tools/bash -lc ls",
		"/bin/bash -lc ls extra":                 "/bin/bash -lc ls extra",
		"/bin/bash -lc 'unclosed":                "/bin/bash -lc 'unclosed",
	} {
		require.Equal(t, want, shellText(command))
	}
}

func TestEndpointInEffect(t *testing.T) {
	for _, c := range []struct {
		config, login, vendor string
		billing               cost.Billing
	}{
		{"", `{"tokens": {}}`, "openai", cost.Subscription},
		{"", `{"OPENAI_API_KEY": "k"}`, "openai", cost.Metered},
		{"not [toml", "not json", "openai", cost.Subscription},
		{`model_provider = "ollama"`, "", "local", cost.Free},
		{"\uFEFFmodel_provider = \"k\"\r\n[model_providers.k]\r\nbase_url = \"https://api.kimi.com/coding/v1\"\r\nenv_key = \"K\"\r\n", "", "moonshot", cost.Subscription},
	} {
		home := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(home, "config.toml"), []byte(c.config), 0o600))
		require.NoError(t, os.WriteFile(filepath.Join(home, "auth.json"), []byte(c.login), 0o600))
		profile := New(Name, config.Adapter{}, environ.Env{"CODEX_HOME=" + home}).Profile()
		require.Equal(t, c.vendor, profile.Vendor, c.config)
		require.Equal(t, c.billing, profile.Billing, c.config)
	}
}
