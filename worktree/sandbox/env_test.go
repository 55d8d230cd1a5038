package sandbox

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/credentials/environ"
)

func TestOnlyTheAllowListPasses(t *testing.T) {
	passing := environ.Env{
		"LANG=zh_CN.UTF-8", "https_proxy=http://127.0.0.1:7890", "GOPROXY=https://mirror.example", "npm_config_registry=https://mirror.example",
		"NODE_EXTRA_CA_CERTS=/ca.pem", "ELECTRON_MIRROR=x", "GIT_AUTHOR_NAME=李雷", "VENDOR_API_KEY=own", "DATABASE_URL=granted",
	}
	policy := Policy{PassEnv: []string{"VENDOR_*", "DATABASE_URL"}, Env: passing.With(
		"OTHER_API_KEY=x", "GITHUB_TOKEN=x", "AWS_PROFILE=x", "SSH_AUTH_SOCK=x", "DISPLAY=:0", "TROIKA_HOME=x", "GIT_DIR=x", "VIRTUAL_ENV=x", "LD_PRELOAD=x",
		"npm_config__authToken=x", "CARGO_REGISTRY_TOKEN=x", "UV_INDEX_WORK_PASSWORD=x", "CARGO_TARGET_DIR=x", "GOOGLE_API_KEY=x",
	)}
	require.Equal(t, passing, policy.passedVariables())
}

func TestNothingLeadsBackToTheCheckout(t *testing.T) {
	root := t.TempDir()
	at := func(names ...string) string {
		for index, name := range names {
			names[index] = filepath.Join(root, name)
		}
		return strings.Join(names, string(filepath.ListSeparator))
	}
	policy := Policy{Checkout: at("shop"), Env: environ.Env{
		"PATH=" + at("shop/node_modules/.bin", "envs/shop/bin", "shop-tools", "bin"), "VIRTUAL_ENV=" + at("envs/shop"), "PYTHONPATH=" + at("shop"),
	}}
	require.Equal(t, environ.Env{"PATH=" + at("shop-tools", "bin")}, policy.passedVariables())
}

func TestSettingsLoseOnlyTheirSecrets(t *testing.T) {
	for settings, want := range map[string]string{
		"registry=https://a.example/\n//a.example:8443/:_authToken=x\n_auth=x\n_password=x": "registry=https://a.example/\n",
		"[global]\nindex-url = https://me:x@a.example/simple\n":                             "[global]\nindex-url = https://a.example/simple\n",
		"npmRegistryServer: https://a.example\n  npmAuthToken: x\n":                         "npmRegistryServer: https://a.example\n",
		"<server><id>a</id><password>x</password></server>":                                 "<server><id>a</id></server>",
		`registry = { url = "https://a.example", token = "x" }`:                             `registry = { url = "https://a.example", token = "" }`,
		"[url \"https://x@a.example/\"]\n\tinsteadOf = git@a.example:\n":                    "[url \"https://a.example/\"]\n\tinsteadOf = git@a.example:\n",
	} {
		require.Equal(t, want, withoutSecrets(settings))
	}
	harmless := "[includeIf \"gitdir:~/secret:/\"]\n\tpath = work\n[user]\n\temail = me@a.example\n[alias]\n\tfind = grep token: \n"
	require.Equal(t, harmless, withoutSecrets(harmless))
}
