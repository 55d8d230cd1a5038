package landing

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/router/task"
)

func TestAPartOrARewriteIsCheckedBeforeItLands(t *testing.T) {
	s := begin(t, "checks: ['! [ -e caller ] || [ -s callee ]']\n")
	id := s.review("touch caller; echo code >callee")
	s.refused("on what would land", "land", id, "--", "caller")

	s.hook("pre-commit", ": >callee; git add callee")
	s.refused("rewrote callee", "land", id)
	s.refused("on what would land", "land", id)
	s.Expect(task.Landed, "land", id, "--now")
}

func TestAnUndoneDiscardDoesNotGetFailedWorkPastTheChecks(t *testing.T) {
	s := begin(t, "checks: ['! [ -e broken ]']\nmax_attempts: 1\n")
	id := string(s.Expect(task.Failed, "run", "--adapter", "shell", brief("touch broken")).ID)
	s.Expect(task.Discarded, "discard", id)
	s.Expect(task.Review, "undo", id)
	s.refused("the checks failed", "land", id)
	s.Expect(task.Landed, "land", id, "--anyway")
}

func TestHooksRunUnreviewedCodeOnlyInTheSandbox(t *testing.T) {
	s := begin(t, "")
	s.Write("test.sh", "true\n")
	s.Commit("Add a test")
	s.hook("pre-commit", "sh test.sh")
	s.hook("commit-msg", `echo 'Seen: yes' >>"$1"`)
	s.hook("post-commit", "sh test.sh; touch stray")
	landUnreviewed := func(state task.State, script string) task.Task {
		return s.Expect(state, "run", "--land", "--adapter", "shell", brief(script))
	}

	held := landUnreviewed(task.Review, "echo touch "+s.Path("stray")+" >test.sh")
	require.Contains(t, held.Error, "It ran in the sandbox")

	landed := landUnreviewed(task.Landed, editLine("3 task"))
	require.Contains(t, s.Git("log", "-1", "--format=%B"), "Seen: yes")
	require.Contains(t, landed.Notices[0], "post-commit hook failed")
	require.NoFileExists(t, s.Path("stray"))

	s.Expect(task.Landed, "land", string(held.ID))
	require.FileExists(t, s.Path("stray"))
}

func TestWorkCanBeHadWhileItsCheckoutIsAway(t *testing.T) {
	s := begin(t, "")
	id := s.review(editLine("3 task"))
	patch, home := s.Troika("diff", id).Stdout, s.Repo
	s.Repo += "-moved"
	require.NoError(t, os.Rename(home, s.Repo))

	require.Equal(t, patch, s.Troika("diff", id).Stdout)
	printed, _ := s.Task("land", id)
	require.Contains(t, printed.Error, home+" is gone: put it back")

	require.NoError(t, os.Rename(s.Repo, home))
	s.Repo = home
	s.Expect(task.Landed, "land", id)
}

func TestAFollowUpToAnUndoneDiscardIsForReview(t *testing.T) {
	s := begin(t, "")
	id := string(s.Expect(task.Failed, "run", "--land", brief("touch b; false")).ID)
	s.Expect(task.Discarded, "discard", id)
	s.Expect(task.Review, "undo", id)
	s.then("reply", id, "do: touch c")
}

func TestEditsByHandOutliveARewindARetryAndAResolve(t *testing.T) {
	s := begin(t, "")
	s.Env = s.Env.With("VISUAL=true")
	edited := func() string {
		id := s.review(editLine("3 task"))
		s.Write(s.Expect(task.Review, "open", id).Worktree+"/b", "by hand\n")
		return id
	}

	id := edited()
	s.Expect(task.Review, "rewind", id, "1")
	require.NotContains(t, s.Troika("diff", id).Stdout, "+by hand")
	s.Expect(task.Review, "rewind", id, "2")
	require.Contains(t, s.Troika("diff", id).Stdout, "+by hand")

	id = edited()
	s.then("retry", id)
	require.Contains(t, s.Troika("diff", id, "--attempt", "1").Stdout, "+by hand")
	s.Write(s.Expect(task.Review, "open", id).Worktree+"/b", "once more\n")
	s.Expect(task.Review, "choose", id, "1")
	require.Contains(t, s.Troika("diff", id, "--attempt", "2").Stdout, "+once more")

	id = s.review(editLine("3 task"))
	s.Write("a", numbered("3 user"))
	s.Commit("Edit a")
	s.Expect(task.Conflict, "land", id)
	s.Write(s.Expect(task.Conflict, "open", id).Worktree+"/b", "by hand\n")
	s.then("resolve", id)
	require.Contains(t, s.Troika("diff", id).Stdout, "+by hand")
}

func TestEditsByHandOutliveADiscardAndGC(t *testing.T) {
	s := begin(t, "")
	s.Env = s.Env.With("VISUAL=true")
	id := s.review(editLine("3 task"))
	s.Write(s.Expect(task.Review, "open", id).Worktree+"/b", "by hand\n")

	s.Expect(task.Discarded, "discard", id)
	require.Zero(t, s.Troika("gc").Code)
	s.Expect(task.Review, "undo", id)

	require.Contains(t, s.Troika("diff", id).Stdout, "+by hand")
}

func TestAFileUnderAnEditRuleDoesNotLandUnreviewed(t *testing.T) {
	s := begin(t, "approvals: {deny: ['Edit(a)'], ask: ['Edit(migrations/)']}\n")
	before := s.possessions()
	var held task.Task
	for script, file := range map[string]string{"mv a b": "a", "mkdir migrations; touch free migrations/1.sql": "migrations/1.sql"} {
		held = s.Expect(task.Review, "run", "--land", "--adapter", "shell", brief(script))
		require.Contains(t, held.Error, "an Edit rule of yours covers "+file+";")
	}
	require.Equal(t, before, s.possessions())

	s.Expect(task.Landed, "land", string(held.ID))
	s.Expect(task.Landed, "run", "--land", "--adapter", "shell", brief("touch other"))
}

func TestUncommittedWorkIsNotDroppedUnreviewed(t *testing.T) {
	s := begin(t, "")
	s.makeBusy()
	before := s.possessions()
	for script, file := range map[string]string{"git reset -q --hard; touch new": "a", "git clean -qf notes.txt; touch new": "notes.txt"} {
		held := s.Expect(task.Review, "run", "--land", "--adapter", "shell", brief(script))
		require.Contains(t, held.Error, "it would drop your uncommitted work in "+file)
	}
	require.Equal(t, before, s.possessions())
	s.Expect(task.Landed, "run", "--land", "--adapter", "shell", brief(editLine("10 task")))
}

func TestAMergeThatTheChecksCannotVouchForIsLeftForReview(t *testing.T) {
	s := begin(t, "")
	gate := s.gate("! [ -e water ]")
	s.Write(gate+"/closed", "")
	started, _ := s.Task("run", "--detach", "--land", brief("touch oil"))
	s.Await(started.ID, task.Checking)
	s.commitFile("water")
	require.NoError(t, os.Remove(gate+"/closed"))

	held := s.Expect(task.Review, "wait", string(started.ID))

	require.Contains(t, held.Error, "could not vouch")
	s.Expect(task.Landed, "land", string(started.ID))
}

func TestALandingThatWasAskedForAndStoppedIsNoSuccess(t *testing.T) {
	s := begin(t, "")
	s.hook("pre-commit", "sleep 987")
	sent, _ := s.Task("run", "--land", "--detach", "--adapter", "shell", brief("touch new"))
	id := string(sent.ID)
	s.Until("the hook runs", func() bool { return s.Started("sleep 987") })
	require.Zero(t, s.Troika("cancel", id).Code)

	stopped, code := s.Task("wait", id)
	require.Equal(t, task.Review, stopped.State)
	require.Contains(t, stopped.Error, "the landing was stopped")
	require.Equal(t, 1, code)
	require.NoFileExists(t, s.Path("new"))
}
