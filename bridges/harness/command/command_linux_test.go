package command_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/bridges/harness/command"
	"troika/e2e/rig"
	"troika/router/config"
	"troika/router/run"
)

func TestMain(m *testing.M) { rig.Isolated(m) }

func script(t *testing.T, kind, text string, args ...string) (*rig.World, *rig.Host) {
	w := rig.NewWorld(t)
	settings := config.Adapter{Kind: kind, Bin: "sh", Args: append([]string{"-c", text, "sh"}, args...), Env: map[string]string{"TOKEN": "{{X}}"}}
	host := w.Host(command.New("mine", settings, w.Env))
	host.Request.Expand = func(template string) (string, error) {
		return strings.ReplaceAll(template, "{{X}}", "$(touch hit); 你好"), nil
	}
	return w, host
}

func TestBriefAndPlaceholdersStayText(t *testing.T) {
	w, host := script(t, command.Stdin, `cat > brief; echo "$1"; echo "$TOKEN"`, "{{X}}")
	brief := strings.Repeat("任务\n", 200_000)
	result, err := host.Run(t.Context(), brief)
	require.NoError(t, err)
	require.Equal(t, brief, w.Read("brief"))
	require.Equal(t, "$(touch hit); 你好\n$(touch hit); 你好", result.Answer)
	require.NoFileExists(t, w.Path("hit"))
}

func TestHeadlessGetsNoInput(t *testing.T) {
	_, host := script(t, command.Headless, "wc -c")
	result, err := host.Run(t.Context(), "Go")
	require.NoError(t, err)
	require.Equal(t, "0", result.Answer)
}

func TestFloodIsBounded(t *testing.T) {
	_, host := script(t, command.Stdin, "seq 200000")
	result, err := host.Run(t.Context(), strings.Repeat("unread ", 100_000))
	require.NoError(t, err)
	require.Len(t, host.Seen().Steps, 501)
	require.Less(t, len(result.Answer), 20_000)
	require.True(t, strings.HasSuffix(result.Answer, "\n200000"))
}

func TestExitCodeFailsWithTheEndOfStderr(t *testing.T) {
	_, host := script(t, command.Stdin, "echo 'test: want 401 Unauthorized' >&2; echo it broke >&2; exit 3")
	_, err := host.Run(t.Context(), "Go")
	require.EqualError(t, err, "mine exited with 3: test: want 401 Unauthorized\nit broke")

	_, host = script(t, command.Stdin, "echo 'Error: insufficient_quota' >&2; exit 1")
	_, err = host.Run(t.Context(), "Go")
	failure, _ := errors.AsType[*run.Failure](err)
	require.Equal(t, run.Quota, failure.Cause)
}

func TestCancelLeavesNothing(t *testing.T) {
	w, host := script(t, command.Stdin, "setsid sleep 6000 & sleep 6001")
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() {
		_, err := host.Run(ctx, "Go")
		ended <- err
	}()
	w.Until("the script", func() bool { return w.Running("sleep 6001") })
	cancel()
	require.ErrorIs(t, <-ended, context.Canceled)
	require.Empty(t, w.Processes())
}
