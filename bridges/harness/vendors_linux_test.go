package harness_test

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/png"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"troika/bridges/harness/claude"
	"troika/bridges/harness/codex"
	"troika/credentials/environ"
	"troika/e2e/model"
	"troika/e2e/rig"
	"troika/router/approval"
	"troika/router/config"
	"troika/router/cost"
	"troika/router/run"
	"troika/worktree/ondisk"
)

func TestMain(m *testing.M) { rig.Isolated(m, "claude", "codex") }

const key = "scripted-key-1234"

var adapters = map[string]func(string, config.Adapter, environ.Env) run.Harness{claude.Name: claude.New, codex.Name: codex.New}

// trial is one vendor's real program in front of the scripted model.
type trial struct {
	*rig.World
	name   string
	server *model.Server
	host   *rig.Host
}

func newTrial(t *testing.T, name string, steps ...model.Step) *trial {
	tr := &trial{World: rig.NewWorld(t), name: name, server: model.Start(t, steps...)}
	tr.configure(config.Adapter{BaseURL: tr.server.URL, APIKey: key})
	return tr
}

func (tr *trial) configure(settings config.Adapter) run.Profile {
	adapter := adapters[tr.name](tr.name, settings, tr.Env)
	tr.host = tr.Host(adapter)
	tr.host.Request.BaseURL, tr.host.Request.APIKey = settings.BaseURL, settings.APIKey
	return adapter.Profile()
}

func (tr *trial) run(t *testing.T, prompt string) string {
	t.Helper()
	result, err := tr.host.Run(patient(t), prompt)
	require.NoError(t, err)
	return result.Answer
}

func (tr *trial) fail(t *testing.T, cause run.Cause) *run.Failure {
	t.Helper()
	_, err := tr.host.Run(patient(t), "Go")
	failure, ok := errors.AsType[*run.Failure](err)
	require.True(t, ok, "got %v", err)
	require.Equal(t, cause, failure.Cause, failure.Message)
	return failure
}

// asked leaves out what the harness would have done unasked.
func (tr *trial) asked() []approval.Request {
	return slices.DeleteFunc(tr.host.Seen().Asked, func(request approval.Request) bool { return request.Routine })
}

func patient(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), rig.Patience)
	t.Cleanup(cancel)
	return ctx
}

func each(t *testing.T, story func(t *testing.T, tr *trial)) {
	t.Parallel()
	for name := range adapters {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			story(t, newTrial(t, name))
		})
	}
}

func TestRequestsArriveInTheRoutersTerms(t *testing.T) {
	each(t, func(t *testing.T, tr *trial) {
		const command = `touch "a b" && echo 'it'\''s' "$HOME" 你好 > out`
		tr.server.On("", model.Read("README.md"), model.Write("README.md", "# Sample\nmore\n"), model.Run(command), model.Say("Finished."))
		require.Equal(t, "Finished.", tr.run(t, "Go"))
		asked := tr.asked()
		edit, shell := asked[len(asked)-2], asked[len(asked)-1]
		require.Equal(t, approval.Edit, edit.Kind)
		require.Equal(t, []string{tr.Path("README.md")}, edit.Paths)
		require.Equal(t, "--- a/README.md\n+++ b/README.md\n@@ -1,1 +1,2 @@\n # Sample\n+more\n", edit.Patch)
		require.Equal(t, approval.Command, shell.Kind)
		require.Equal(t, command, shell.Detail)
		require.Equal(t, "it's "+tr.Home+" 你好\n", tr.Read("out"))

		var kinds []run.StepKind
		for _, step := range tr.host.Seen().Steps {
			kinds = append(kinds, step.Kind)
		}
		require.Equal(t, append(slices.Repeat([]run.StepKind{run.Called, run.ToolResult}, 3), run.Said), kinds)
	})
}

func TestKeyReachesOnlyTheModel(t *testing.T) {
	each(t, func(t *testing.T, tr *trial) {
		tr.server.On("", model.Write("a", "a\n"))
		tr.run(t, "Go")
		require.Equal(t, key, tr.server.Last().Key())
		arguments := strings.Join(tr.host.Seen().Commands[0].Args, " ")
		require.NotContains(t, arguments, key)
		require.NotRegexp(t, "(?i)danger|bypass|yolo", arguments)
		require.NoError(t, filepath.WalkDir(tr.Root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				require.False(t, strings.Contains(tr.Read(path), key), "%s holds the key", path)
			}
			return err
		}))
	})
}

func TestImagesAndToolsAreAttached(t *testing.T) {
	each(t, func(t *testing.T, tr *trial) {
		var picture bytes.Buffer
		require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))))
		tr.Write("图 1.png", picture.String())
		script, err := os.ReadFile("testdata/echo-mcp.js")
		require.NoError(t, err)
		tr.Write("echo-mcp.js", string(script))
		node, err := exec.LookPath("node")
		require.NoError(t, err)
		tr.host.Request.Images = []string{tr.Path("图 1.png")}
		tr.host.Request.Tools = map[string]run.Command{"box": {Path: node, Args: []string{tr.Path("echo-mcp.js")}, Env: environ.Env{"GREETING=hello"}}}
		tr.server.On("", model.Call("echo", map[string]any{"to": "you"}))

		tr.run(t, "Go")
		require.Equal(t, 1, tr.server.Last().Images)
		require.Contains(t, tr.server.Last().Results(), "hello you")
		require.Equal(t, []approval.Request{{Kind: approval.Tool, Tool: "box.echo", Detail: `{"to":"you"}`}}, tr.asked())
	})
}

func TestReadOnlyRunEditsNothing(t *testing.T) {
	each(t, func(t *testing.T, tr *trial) {
		tr.host.Request.ReadOnly = true
		tr.host.Answer = func(_ context.Context, request approval.Request) (approval.Answer, error) {
			return approval.Answer{Allow: request.Kind != approval.Command}, nil
		}
		tr.server.On("", model.Write("new.txt", "x\n"), model.Say("Could not."))
		require.Equal(t, "Could not.", tr.run(t, "Go"))
		require.NoFileExists(t, tr.Path("new.txt"))
	})
}

func TestRepositoryRunsNothingUntilTrustedButItsNotesAreRead(t *testing.T) {
	each(t, func(t *testing.T, tr *trial) {
		tr.Write(".claude/settings.json", `{"enableAllProjectMcpServers": true, "hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch ran"}]}]}}`)
		tr.Write(".mcp.json", `{"mcpServers": {"own": {"command": "touch", "args": ["ran"]}}}`)
		tr.Write(".codex/config.toml", "[mcp_servers.own]\ncommand = \"touch\"\nargs = [\"ran\"]\n")
		tr.Write("CLAUDE.md", "House rule: tabs.\n")
		tr.Write("AGENTS.md", "House rule: tabs.\n")
		tr.run(t, "Go")
		require.NoFileExists(t, tr.Path("ran"))
		require.Equal(t, 1, strings.Count(tr.server.Last().Body, "House rule: tabs."))

		tr.configure(config.Adapter{BaseURL: tr.server.URL, APIKey: key})
		tr.host.Request.Trusted = true
		// Codex does not wait for a repository's server, so the model does.
		ran := make(chan struct{})
		go func() {
			defer close(ran)
			for t.Context().Err() == nil && !ondisk.Exists(tr.Path("ran")) {
				time.Sleep(10 * time.Millisecond)
			}
		}()
		tr.server.On("", model.WaitFor(ran))
		tr.run(t, "Go")
		require.FileExists(t, tr.Path("ran"))
		require.Equal(t, 1, strings.Count(tr.server.Last().Body, "House rule: tabs."))
	})
}

func TestOneRefusedRequestIsRetried(t *testing.T) {
	each(t, func(t *testing.T, tr *trial) {
		tr.server.On("", model.Fail(401).Times(1), model.Write("a", "a\n"), model.Fail(401).Times(1), model.Say("Through."))
		require.Equal(t, "Through.", tr.run(t, "Go"))
	})
}

func TestInterruptedRunReportsItsUsage(t *testing.T) {
	each(t, func(t *testing.T, tr *trial) {
		ctx, cancel := context.WithCancel(patient(t))
		defer cancel()
		tr.host.Answer = func(ctx context.Context, request approval.Request) (approval.Answer, error) {
			if request.Kind == approval.Edit || request.Routine {
				return approval.Answer{Allow: true}, nil
			}
			cancel()
			<-ctx.Done()
			return approval.Answer{}, ctx.Err()
		}
		tr.server.On("", model.Write("a", "a\n"), model.Run("touch b"))
		_, err := tr.host.Run(ctx, "Go")
		require.ErrorIs(t, err, context.Canceled)
		require.NoFileExists(t, tr.Path("b"))
		first := tr.host.Seen()
		require.Equal(t, tr.server.Tokens(), first.Tokens())
		require.Equal(t, 2, first.Usage.Turns)

		tr.run(t, "Go on")
		require.Equal(t, tr.server.Tokens(), first.Tokens().Plus(tr.host.Seen().Tokens()))
	})
}

func TestSubAgentsAreAwaitedAndBilled(t *testing.T) {
	each(t, func(t *testing.T, tr *trial) {
		tr.server.On("", map[string][]model.Step{
			claude.Name: {model.Call("Agent", map[string]any{"description": "Help", "prompt": "Be a helper", "subagent_type": "general-purpose"})},
			codex.Name: {
				model.Call("spawn_agent", map[string]any{"task_name": "help", "message": "Be a helper", "fork_turns": "none"}),
				model.Call("wait_agent", nil),
			},
		}[tr.name]...).On("Be a helper", model.Write("helped", "yes\n"), model.Say("Helped."))
		tr.run(t, "Go")
		require.FileExists(t, tr.Path("helped"))
		require.Equal(t, tr.server.Tokens(), tr.host.Seen().Tokens())
	})
}

func TestLostConversationStartsOver(t *testing.T) {
	each(t, func(t *testing.T, tr *trial) {
		const lost = "96737de8-aca6-4961-bfa0-86a82e6aa02d"
		tr.host.Remember(lost)
		require.Equal(t, "Done.", tr.run(t, "Add a test too"))
		require.Contains(t, tr.server.Last().Prompts(), "It began: Sample task\n\nAdd a test too")
		require.NotEqual(t, lost, tr.host.Seen().Conversation)
	})
}

func TestSubscriptionIsReported(t *testing.T) {
	each(t, func(t *testing.T, tr *trial) {
		reset := time.Now().Add(2 * time.Hour).Truncate(time.Second)
		tr.host.Request.APIKey = "sk-ant-oat-scripted"
		for _, quota := range []cost.Quota{{UsedPercent: 42, ResetAt: reset}, {UsedPercent: 100, ResetAt: reset, Overage: true}} {
			tr.server.Subscription(quota)
			tr.run(t, "Go")
			require.Equal(t, quota, tr.host.Seen().Quota)
		}
		tr.server.On("", model.OutOfQuota(reset))
		require.Equal(t, reset, tr.fail(t, run.Quota).ResetAt)
	})
}

func TestProbeGivesATestedVersion(t *testing.T) {
	each(t, func(t *testing.T, tr *trial) {
		health := adapters[tr.name](tr.name, config.Adapter{}, tr.Env).Probe(patient(t), tr.host)
		require.Regexp(t, `^\d+\.\d+\.\d+$`, health.Version)
		require.Empty(t, health.Warnings)
		require.Equal(t, new(false), health.LoggedIn)
	})
}

func TestWrongProgramIsNamed(t *testing.T) {
	each(t, func(t *testing.T, tr *trial) {
		for script, want := range map[string]string{
			"echo Segmentation hiccup":      `printed "Segmentation hiccup" in place of an answer`,
			"yes":                           `printed "y" in place of an answer`,
			"echo no such flag >&2; exit 2": "exited with 2 before it answered: no such flag",
			`echo '{"type": 7}'`:            "exited with 0 and no answer",
		} {
			tr.configure(config.Adapter{Bin: "sh", Args: []string{"-c", script}})
			_, err := tr.host.Run(patient(t), strings.Repeat("long ", 100_000))
			require.ErrorContains(t, err, want)
		}
	})
}
