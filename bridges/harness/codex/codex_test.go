package codex

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/credentials/environ"
	"troika/router/approval"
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

func TestOwnRules(t *testing.T) {
	home := t.TempDir()
	file := func(name string) string { return filepath.Join(home, "rules", name+".rules") }
	require.NoError(t, os.Mkdir(filepath.Join(home, "rules"), 0o700))
	for name, text := range map[string]string{
		"mine": "\uFEFF# 我的规则\r\nprefix_rule(\r\n  pattern = ['git', ['tag', 'push']],  # allowed, as nothing else is said\r\n  match = ['git tag'],\r\n)\r\n" +
			`prefix_rule(pattern=["touch", "a *"], decision="allow"); host_executable(name="git", paths=["/usr/bin/git"])`,
		"strict":  "prefix_rule(pattern=['git', 'push'], decision='prompt')\nprefix_rule(pattern=['git', 'tag', '-d'], decision='forbidden')",
		"program": "TOOLS = ['make']\nprefix_rule(pattern=TOOLS)",
		"typo":    "prefix_rule(pattern=['make'], decision='alow')",
	} {
		require.NoError(t, os.WriteFile(file(name), []byte(text), 0o600))
	}
	own := readOwnRules(home)
	require.Equal(t, []string{file("mine")}, own.withheld)
	require.Equal(t, []string{file("program"), file("typo")}, own.programs)
	require.Len(t, own.warnings(true), 2)
	require.Len(t, own.warnings(false), 3)
	for command, want := range map[string]approval.Verdict{
		"git tag v1": approval.Allow, "git push": approval.Ask, "git tag -d v1": approval.Deny, "touch 'a *'": approval.Allow, "touch 'a b'": approval.Ask, "make": approval.Ask,
	} {
		verdict, _ := own.decide(home, approval.Request{Kind: approval.Command, Detail: command})
		require.Equal(t, want, verdict, command)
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
		{"model_provider = 'd'\n[model_providers.d]\nbase_url = 'https://api.deepseek.com'\nrequires_openai_auth = true\nexperimental_bearer_token = 'k'", `{"tokens": {}}`, "deepseek", cost.Metered},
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

func TestAKeyStaysWithTheMakerThatItIsFor(t *testing.T) {
	const deepseek, stored = "https://api.deepseek.com", `{"OPENAI_API_KEY": "k"}`
	refusal := func(baseURL, settings, login string) string {
		home := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(home, "config.toml"), []byte(settings), 0o600))
		require.NoError(t, os.WriteFile(filepath.Join(home, "auth.json"), []byte(login), 0o600))
		return New(Name, config.Adapter{Bin: os.Args[0], BaseURL: baseURL}, environ.Env{"CODEX_HOME=" + home}).Profile().Missing
	}
	provider := func(address, signing string) string {
		return "model_provider = 'p'\n[model_providers.p]\nbase_url = '" + address + "'\n" + signing
	}
	require.Contains(t, refusal(deepseek, "", stored), "openai login to deepseek")
	require.Contains(t, refusal(deepseek, provider("https://api.z.ai", "env_key = 'K'"), ""), "zhipu login to deepseek")
	require.Empty(t, refusal(deepseek, provider(deepseek+"/v1", "requires_openai_auth = true"), stored))
	require.Empty(t, refusal("", provider(deepseek, "requires_openai_auth = true"), stored))
	require.Empty(t, refusal("https://relay.example", "", stored))
}

func FuzzRules(f *testing.F) {
	f.Add("prefix_rule(pattern=['git', ['tag', 'a b']], decision='prompt')\nprefix_rule(pattern=['make'])\nnetwork_rule(host='x')")
	f.Fuzz(func(t *testing.T, text string) {
		rules, _ := parseRules(text)
		for _, pattern := range slices.Concat(rules.Allow, rules.Ask, rules.Deny) {
			require.NotEqual(t, "*", strings.TrimSpace(pattern), "no rule is for every command")
		}
		ownRules{Rules: rules, withheld: []string{"file"}}.decide("/nowhere", approval.Request{Kind: approval.Command, Detail: shellText(text)})
	})
}
