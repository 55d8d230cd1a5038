package zcode

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/credentials/environ"
	"troika/e2e/model"
	"troika/e2e/rig"
	"troika/e2e/zcodeapp"
	"troika/router/approval"
	"troika/router/config"
	"troika/router/cost"
	"troika/router/run"
)

func TestMain(m *testing.M) { rig.Isolated(m, "node") }

// installed is a world with the app in its home folder, where discovery finds it.
func installed(t *testing.T) *rig.World {
	t.Parallel()
	w := rig.NewWorld(t)
	zcodeapp.Install(t, filepath.Join(w.Home, ".local/share/ZCode"))
	return w
}

func keyed(w *rig.World, server *model.Server) *rig.Host {
	host := w.Host(New("zcode-native", config.Adapter{BaseURL: server.URL, APIKey: "key"}, w.Env))
	host.Request.BaseURL, host.Request.APIKey = server.URL, "key"
	return host
}

func TestAsksOnceForEachRepeatedRequest(t *testing.T) {
	w, server := installed(t), model.Start(t, model.Write("a.txt", "a\n"), model.Run("touch b"))
	host := keyed(w, server)
	w.Write("shot.png", "picture")
	host.Request.Images = []string{w.Path("shot.png")}
	host.Request.Tools = map[string]run.Command{"box": {Path: "/bin/box", Env: environ.Env{"A=b"}}}
	host.Remember("sess_pruned")
	_, err := host.Run(t.Context(), "Go")
	require.NoError(t, err)

	seen := host.Seen()
	require.Equal(t, []approval.Request{
		{Kind: approval.Edit, Tool: "Write", Detail: "a.txt", Paths: []string{w.Path("a.txt")}, Patch: "--- a/a.txt\n+++ b/a.txt\n@@ -0,0 +1,1 @@\n+a\n"},
		{Kind: approval.Command, Tool: "Bash", Detail: "touch b"},
	}, seen.Asked)
	require.Equal(t, "a.txt", seen.Steps[1].Text)
	require.Contains(t, server.Last().Prompts(), "It began: Sample task")
	require.Equal(t, 1, server.Last().Images)
	require.NoFileExists(t, filepath.Join(host.Request.Scratch, "zcode/providers.json"), "it held the key")
}

func TestGoalRunsUntilItsVerifierPassesAlsoAfterAnInterruption(t *testing.T) {
	w, server := installed(t), model.Start(t, model.Say("Half way."), model.Run("touch a"), model.Say("Nearly."))
	host := keyed(w, server)
	host.Request.Goal = true
	ctx, cancel := context.WithCancel(t.Context())
	host.Answer = func(ctx context.Context, _ approval.Request) (approval.Answer, error) {
		cancel()
		return approval.Answer{}, ctx.Err()
	}
	_, err := host.Run(ctx, "Make it green")
	require.ErrorIs(t, err, context.Canceled)

	result, err := host.Run(t.Context(), "Go on")
	require.NoError(t, err)
	require.Equal(t, "Done.", result.Answer)
	require.Regexp(t, "Go on\nWork towards the goal: Make it green$", server.Last().Prompts())
}

func TestUsesTheProviderChosenInZCode(t *testing.T) {
	w, server := installed(t), model.Start(t, model.Write("a.txt", "a\n"))
	const file = `{"config": {"defaultModelSelection": {"providerId": %q, "modelId": "deepseek-v4-pro"}, "providerConfigRules": {"providerRules": [
		{"providerId": "mine", "config": {"access": {"apiKey": "theirs"}, "api": {"baseUrl": %q}}}]}}}`
	path := filepath.Join(w.Home, ".zcode/v2/provider_config.json")
	w.Write(path, fmt.Sprintf(file, "mine", server.URL))
	adapter := New("zcode-native", config.Adapter{}, w.Env)
	profile, host := adapter.Profile(), w.Host(adapter)
	require.Equal(t, []any{"deepseek", cost.Metered, []string{"deepseek-v4-pro"}, true}, []any{profile.Vendor, profile.Billing, profile.Models, profile.Untested})
	require.Equal(t, run.Health{Version: "4.0.0", LoggedIn: new(true)}, adapter.Probe(t.Context(), host))
	host.Request.Model, host.Request.ReadOnly = "deepseek-v4-flash", true
	host.Answer = func(context.Context, approval.Request) (approval.Answer, error) { return approval.Answer{}, nil }
	_, err := host.Run(t.Context(), "Go")
	require.NoError(t, err)
	require.Equal(t, []string{"theirs", "deepseek-v4-flash"}, []string{server.Last().Key(), server.Last().Model})
	require.NotEqual(t, approval.Edit, host.Seen().Asked[0].Kind, "a read-only run has no tool that edits")

	w.Write(path, fmt.Sprintf(file, "account:zai-individual-coding-plan", server.URL))
	_, err = w.Host(New("zcode-native", config.Adapter{}, w.Env)).Run(t.Context(), "Go")
	failure, ok := errors.AsType[*run.Failure](err)
	require.True(t, ok, "got %v", err)
	require.Equal(t, run.Login, failure.Cause)
	require.Contains(t, failure.Message, "adapters.zcode-native.api_key")
}

func TestFindsTheAgentInEachSystemsApp(t *testing.T) {
	for program, resources := range map[string]string{"Contents/MacOS/ZCode": "Contents/Resources", "ZCode.exe": "resources", "zcode": "resources"} {
		app := filepath.Join(t.TempDir(), "应用 ZCode")
		want := install{filepath.Join(app, program), filepath.Join(app, resources, "glm/zcode.cjs"), filepath.Join(app, resources, "config/provider/zcode-builtin.json")}
		for _, path := range []string{want.program, want.script} {
			require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
			require.NoError(t, os.WriteFile(path, nil, 0o755))
		}
		onPath := t.TempDir()
		require.NoError(t, os.Symlink(want.program, filepath.Join(onPath, "zcode")))
		for _, bin := range []string{app, want.program, want.script, ""} {
			found, ok := find(bin, environ.Env{"PATH=" + onPath})
			require.True(t, ok, bin)
			require.Equal(t, want, found)
		}
	}
	env := environ.Env{"HOME=/me", "LOCALAPPDATA=/local"}
	require.Contains(t, usualFolders("darwin", env), "/me/Applications/ZCode.app")
	require.Contains(t, usualFolders("windows", env), "/local/Programs/ZCode")
	require.Contains(t, New("z", config.Adapter{Bin: "/nowhere/zcode"}, env).Profile().Missing, "adapters.z.bin")
}
