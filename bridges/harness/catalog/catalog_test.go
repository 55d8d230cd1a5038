package catalog

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/credentials/environ"
	"troika/router/config"
	"troika/router/run"
)

// bare is a machine with no harness.
func bare(t testing.TB) environ.Env {
	home := t.TempDir()
	return environ.Env{"HOME=" + home, "USERPROFILE=" + home, "PATH=" + t.TempDir()}
}

func profiles(t *testing.T, cfg config.Config) map[string]run.Profile {
	harnesses, err := Harnesses(&cfg, bare(t))
	require.NoError(t, err)
	byName := map[string]run.Profile{}
	for _, each := range harnesses {
		byName[each.Profile().Name] = each.Profile()
	}
	return byName
}

func TestDiscovery(t *testing.T) {
	cfg := config.Config{Adapters: map[string]config.Adapter{"claude-native": {Models: []string{"haiku"}}}}
	found := profiles(t, cfg)
	require.Len(t, found, len(builtIns))
	require.False(t, found["claude-native"].Discovered)
	require.Equal(t, []string{"haiku"}, found["claude-native"].Models)
	require.True(t, found["codex-native"].Discovered)
	require.Equal(t, "Codex is not installed", found["codex-native"].Missing)

	cfg.Discover = new(false)
	require.Len(t, profiles(t, cfg), 1)
}

func TestTheConfigsOrderSettlesTies(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config.yaml")
	require.NoError(t, os.WriteFile(path, []byte("adapters:\n  qwen-native:\n  codex-native:\n"), 0o600))
	loaded, err := config.Load(config.Files{User: path})
	require.NoError(t, err)
	harnesses, err := Harnesses(&loaded.Config, bare(t))
	require.NoError(t, err)
	for i, name := range []string{"qwen-native", "codex-native", "claude-native"} {
		require.Equal(t, name, harnesses[i].Profile().Name)
	}
}

func TestUnknownAdapterIsExplained(t *testing.T) {
	for want, settings := range map[string]config.Adapter{
		"adapters.mine is not a built-in":             {Bin: "sh"},
		`adapters.mine has the unknown kind "cli-in"`: {Kind: "cli-in"},
	} {
		_, err := Harnesses(&config.Config{Adapters: map[string]config.Adapter{"mine": settings}}, bare(t))
		require.ErrorContains(t, err, want)
		require.ErrorContains(t, err, "cli-stdin")
	}
}

func TestBuiltInServesAsAKind(t *testing.T) {
	glm := profiles(t, config.Config{Adapters: map[string]config.Adapter{"glm": {Kind: "claude-native", BaseURL: "https://api.z.ai/api/anthropic"}}})["glm"]
	require.Equal(t, []string{"Claude Code", "zhipu"}, []string{glm.Title, glm.Vendor})
}

func TestLogins(t *testing.T) {
	env := bare(t)
	require.Subset(t, Logins(env), []string{filepath.Join(env.Home(), ".claude"), filepath.Join(env.Home(), ".codex")})
}

func BenchmarkHarnesses(b *testing.B) {
	env := bare(b)
	for b.Loop() {
		_, err := Harnesses(&config.Config{}, env)
		require.NoError(b, err)
	}
}
