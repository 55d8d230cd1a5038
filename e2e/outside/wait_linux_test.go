package outside

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"troika/router/task"
)

func TestOnlyAWholeFreshResultCounts(t *testing.T) {
	b := newBot(t, "unattended: true", nil)
	b.Write(".router-artifacts/result.json", `{"status": "success"}`)
	b.Commit("Leave an old result behind")
	id, tree := b.send("go")
	result, draft := artifactPath(tree, "result.json"), filepath.Join(b.Root, "draft")
	require.NoFileExists(t, result)

	const good = `{"status": "success"}`
	for _, bad := range []struct {
		content, reason string
		spoil           func() error
	}{
		{content: `{"status": "succ`, reason: "half-written"},
		{content: good + strings.Repeat(" ", 1<<20), reason: "larger than 1 MB"},
		{content: `{"status": "success", "run_id": "earlier"}`, reason: `result of run "earlier"`},
		{content: good, reason: "before the task was sent", spoil: func() error { return os.Chtimes(draft, time.Time{}, time.Now().Add(-time.Hour)) }},
		{content: good, reason: "not a regular file", spoil: func() error {
			require.NoError(t, os.Rename(draft, draft+".real"))
			return os.Symlink(draft+".real", draft)
		}},
	} {
		if b.Write(draft, bad.content); bad.spoil != nil {
			require.NoError(t, bad.spoil())
		}
		b.Write(artifactPath(tree, "timeline.md"), "")
		require.NoError(t, os.Rename(draft, result))
		b.Until(bad.reason, func() bool {
			b.Write(artifactPath(tree, "timeline.md"), "") // each write brings another look
			return strings.Contains(b.Troika("logs", id).Stdout, bad.reason)
		})
		b.Expect(task.Running, "show", id)
	}

	require.NoError(t, os.Remove(result))
	b.Write(artifactPath(tree, "cost.json"), `{"cny": `)
	b.Write(result, "\uFEFF{\"status\": \"failed\",\r\n\"summary\": \"没有权限\"}")
	failed := b.Expect(task.Failed, "wait", id)
	require.Contains(t, failed.Error, "没有权限")
	require.Contains(t, notices(failed), "cost.json")
	require.Empty(t, b.posts)
}

func TestTheWaitSurvivesTheEngineAndSendsNothingTwice(t *testing.T) {
	b := newBot(t, "", nil)
	// The next engine has neither the sender's variable nor a need for it.
	b.Config("credentials: {hook: {from_env: HOOK}}\nadapters:\n  bot: {kind: bot-webhook-poll, webhook_url: '{{CRED.hook}}', unattended: true}\n" +
		"checks: ['until test -e " + b.Home + "/gate/open; do sleep 0.1; done']\nsandbox: {read: [~/gate]}\n")
	b.Write(filepath.Join(b.Home, "gate", "shut"), "")
	plain := b.Env
	b.Env = plain.With("HOOK=" + b.url)
	id, tree := b.send("go")
	b.Env = plain
	b.Write(artifactPath(tree, "timeline.md"), "first step\n")
	awaitLog(b.World, id, "first step")

	b.KillEngine()
	awaitLog(b.World, id, "Waiting again")
	require.Zero(t, b.Troika("stop").Code)
	finish(b.World, tree, "a.txt")

	b.Await(task.ID(id), task.Checking)
	b.KillEngine()
	b.Write(filepath.Join(b.Home, "gate", "open"), "")
	done := b.Await(task.ID(id), task.Review, task.Failed)
	require.Equal(t, []any{task.Review, 1, 1}, []any{done.State, done.Change.Files, len(done.Attempts)})
	require.Equal(t, 1, strings.Count(b.Troika("logs", id).Stdout, "first step"))
	require.Empty(t, b.posts)
}

func TestAReplyDuringTheWaitIsSentAfterItEvenAcrossARestart(t *testing.T) {
	b := newBot(t, "unattended: true", nil)
	id, tree := b.send("go")
	b.Task("reply", id, "one more thing")
	b.KillEngine()
	awaitLog(b.World, id, "Waiting again")
	require.NotContains(t, brief(b.World, tree), "one more thing")
	finish(b.World, tree, "a.txt")
	require.Contains(t, brief(b.World, b.nextTree()), "one more thing")
	finish(b.World, tree, "b.txt")
	require.Equal(t, 2, b.Expect(task.Review, "wait", id).Change.Files)
}

func TestATimeoutSavesTheWorkAndAResumeTakesTheLateResult(t *testing.T) {
	// The time starts with the webhook's answer, which waits for these two files.
	written := make(chan struct{})
	b := newBot(t, "unattended: true, timeout_sec: 1", func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-written:
		case <-r.Context().Done():
		}
	})
	id, tree := b.send("go")
	b.Write(filepath.Join(tree, "half.txt"), "half\n")
	b.Write("README.md", "written in the wrong folder\n")
	close(written)
	failed := b.Expect(task.Failed, "wait", id)
	require.Equal(t, task.OutcomeLimit, failed.Attempts[0].Outcome)
	require.Contains(t, b.Troika("diff", id).Stdout, "+half")
	require.Regexp(t, `cannot stop bot(?s:.*)checkout changed .*README.md`, notices(failed))

	b.Troika("gc")
	finish(b.World, tree, "rest.txt")
	b.configure("/hook", "unattended: true")
	b.Task("resume", id)
	require.Equal(t, 2, b.Expect(task.Review, "wait", id).Change.Files)
	require.Empty(t, b.posts)
}

func TestARestartDoesNotRenewTheTimeLimit(t *testing.T) {
	b := newBot(t, "unattended: true, timeout_sec: 3", nil)
	id, tree := b.send("go")
	var timeline string
	// failedAtALook makes the engine look at the tree, which is when it stores the time used.
	failedAtALook := func() (failed bool) {
		line := fmt.Sprintf("step %d.", len(timeline))
		timeline += line + "\n"
		b.Write(artifactPath(tree, "timeline.md"), timeline)
		b.Until("a look at the tree", func() bool {
			shown, _ := b.Task("show", id)
			failed = shown.State == task.Failed
			return failed || strings.Contains(b.Troika("logs", id).Stdout, line)
		})
		return failed
	}
	// No one engine lives long enough for the limit to run out under it alone.
	b.Until("the time to run out", func() bool {
		if failedAtALook() {
			return true
		}
		time.Sleep(time.Second)
		defer b.KillEngine()
		return failedAtALook()
	})
	require.Contains(t, b.Expect(task.Failed, "show", id).Error, "time limit")
	require.Empty(t, b.posts)
}

func TestABotNeedsOnlyToWriteItsFilesAndSayCompleted(t *testing.T) {
	b := newBot(t, `unattended: true, body_template: {worktree: "{{WORKTREE}}", polling_every: 30, done_indicator: "status: completed/failed"}`, nil)
	id, tree := b.send("go")
	b.Write(filepath.Join(tree, "a.txt"), "a\n")
	require.NoError(t, os.WriteFile(artifactPath(tree, "result.json"), []byte(`{"status": "completed"}`), 0o644))
	b.Expect(task.Review, "wait", id)
}

func TestAReplyToACancelledWaitAsksWhetherTheProgramHasStopped(t *testing.T) {
	b := newBot(t, "unattended: true", nil)
	id, tree := b.send("go")
	b.Expect(task.Cancelled, "cancel", id)
	b.Task("reply", id, "another way")
	require.Contains(t, b.Expect(task.Waiting, "wait", id).Approval.Detail, "Has it stopped?")
	require.Empty(t, b.posts)
	b.Task("approve", id)
	require.Contains(t, brief(b.World, b.nextTree()), "another way")
	finish(b.World, tree, "a.txt")
	b.Expect(task.Review, "wait", id)
}

func TestAPatchAloneBecomesTheChange(t *testing.T) {
	b := newBot(t, "unattended: true", nil)
	id, tree := b.send("go")
	queued, _ := b.Task("run", "--detach", "one at a time")
	b.Write(artifactPath(tree, "diff.patch"), "--- a/README.md\n+++ b/README.md\n@@ -1 +1 @@\n-# Sample\n+# Patched\n")
	b.Expect(task.Queued, "show", string(queued.ID))
	require.Empty(t, b.posts)
	b.Write(artifactPath(tree, "result.json"), `{"status": "success"}`)
	b.Expect(task.Review, "wait", id)
	require.Contains(t, b.Troika("diff", id).Stdout, "+# Patched")
	require.NotEqual(t, tree, b.nextTree())
}
