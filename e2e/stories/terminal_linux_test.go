package stories

import (
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/e2e/rig"
	"troika/router"
	"troika/router/task"
)

func TestTerminalAsksForTrustAndSetupThenOffersTheReview(t *testing.T) {
	w := worldWith(t, `cat > asked.txt`, "")
	w.Write("Makefile", "test:\n\ttrue\n")
	w.Write(router.RepoConfigFile, "prefer: quality\n")
	w.Commit("Add settings")

	declined := rig.Converse(t, w.OnTerminal("run", "go"), "Trust them?", "n\n")
	require.Equal(t, 2, declined.Code, declined.Stdout)
	require.Contains(t, declined.Stdout, "prefer: quality")
	require.NotContains(t, declined.Stdout, "Use these?")

	shown := rig.Converse(t, w.OnTerminal("run", "go"),
		"Trust them?", "maybe\n", "Trust them?", "yes\n", "Use these?", "n\n",
		"What now?", "r\n", "What should change?", "one\ntwo\n", "What now?", "land\n")
	require.Zero(t, shown.Code, shown.Stdout)
	require.Contains(t, shown.Stdout, "\x1b[32m+two", "the diff is shown, in colour")
	require.Contains(t, w.Git("show", "HEAD:asked.txt"), "one\ntwo")

	w.Env = w.Env.With("NO_COLOR=1")
	require.NotContains(t, rig.Converse(t, w.OnTerminal("show")).Stdout, "\x1b")
}

func TestWhatIsTypedBeforeAPromptDoesNotAnswerIt(t *testing.T) {
	w := worldWith(t, `touch new`, "")
	w.Expect(task.Review, "run", "go")
	// The shell takes one line and leaves the other waiting before troika starts.
	cmd := w.OnTerminal("follow")
	line := slices.Index(cmd.Args, "--command") + 1
	cmd.Args[line] = "echo ready; read -r _; " + cmd.Args[line]
	rig.Converse(t, cmd, "ready", "\nland\n", "What now?", "quit\n")
	w.Expect(task.Review, "show")
}

func TestCtrlCLeavesATaskRunningOrCancelsIt(t *testing.T) {
	w := worldWith(t, `touch new; echo at-work; sleep 6001`, "")
	left := rig.Converse(t, w.OnTerminal("run", "go"), "at-work", rig.CtrlC, "still going", "leave\n")
	require.Zero(t, left.Code, left.Stdout)
	w.Expect(task.Running, "show")

	cancelled := rig.Converse(t, w.OnTerminal("follow"), "at-work", rig.CtrlC, "still going", "c\n")
	require.Equal(t, 1, cancelled.Code, cancelled.Stdout)
	require.Equal(t, 1, w.Expect(task.Cancelled, "show").Change.Files)
	w.OnlyEngineLeft()
}

func TestWorkThatChangesUnderTheReviewIsShownAgain(t *testing.T) {
	w := worldWith(t, `echo rough > new.txt`, "")
	hook := w.Path(".git/hooks/pre-commit")
	w.Write(hook, "#!/bin/sh\necho tidy > new.txt; git add new.txt\n")
	require.NoError(t, os.Chmod(hook, 0o755))
	shown := rig.Converse(t, w.OnTerminal("run", "go"), "What now?", "land\n", "What now?", "land\n", "What now?", "quit\n")
	require.Contains(t, shown.Stdout, "+tidy")
	require.Equal(t, "tidy", w.Git("show", "HEAD:new.txt"))
}

func TestEndOfInputLeavesTheReviewOpen(t *testing.T) {
	w := worldWith(t, `touch new`, "")
	shown := rig.Converse(t, w.OnTerminal("run", "go"), "What now?", "reply\n", "What should change?", "\x04")
	require.Zero(t, shown.Code, shown.Stdout)
	require.NotContains(t, shown.Stdout, "the reply is empty")
	w.Expect(task.Review, "show")
}
