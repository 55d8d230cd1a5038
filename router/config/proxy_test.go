package config

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAProxyTakesNoPlaceholder(t *testing.T) {
	const proxy = "proxy: 'http://me:{{CRED.p}}@127.0.0.1:7890'"
	for _, setting := range []string{proxy, "adapters: {claude-native: {" + proxy + "}}"} {
		_, err := Load(Files{User: saved(t, "credentials: {p: {from_env: P}}\n"+setting)})
		require.ErrorContains(t, err, "no placeholder")
	}
}
