package catalog

import (
	"testing"

	"github.com/stretchr/testify/require"

	"troika/router/config"
)

func TestASettingThatItsKindPassesOverIsRefused(t *testing.T) {
	for adapter, refused := range map[string]bool{
		"claude-native: {timeout_sec: 60}":                       true,
		"claude-native: {headers: {X-Team: a}}":                  true,
		"a: {kind: codex-native, preset: minimal}":               true,
		"a: {kind: ui-automation, preset: kimi, sign_secret: s}": true,
		"a: {kind: dsh-native, preset: minimal}":                 false,
		"a: {kind: bot-webhook-poll, timeout_sec: 60}":           false,
	} {
		var cfg config.Config
		// A paired app is lent to every adapter, and is no setting of theirs.
		text := "discover: false\nchannels: {feishu: {app_id: a, app_secret: b, owner: c}}\nadapters: {" + adapter + "}"
		require.NoError(t, config.DecodeYAML("config.yaml", []byte(text), &cfg))
		_, err := Harnesses(&cfg, bare(t))
		require.Equal(t, refused, err != nil, "%s: %v", adapter, err)
	}
}
