package stories

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/e2e/rig"
	"troika/router/task"
)

func TestTaskIsReviewedThenLandsAsOneCommit(t *testing.T) {
	w := worldWith(t, `cat > asked.txt; echo Record what was asked`, "checks: [test -s asked.txt]")
	before := w.Git("rev-parse", "HEAD")

	done, code := w.Task("run", "写下这句话")
	require.Equal(t, 0, code)
	require.Equal(t, task.Review, done.State)
	require.Equal(t, task.Passed, done.Verdict)
	require.Equal(t, task.OutcomeSuccess, done.Attempts[0].Outcome)
	require.Empty(t, w.Git("status", "--porcelain"), "the checkout is untouched until the landing")

	patch := w.Troika("diff").Stdout
	require.Contains(t, patch, "+写下这句话")
	require.NotContains(t, patch, ".router-")
	require.Equal(t, patch, w.Read(filepath.Join(done.Artifacts, "diff.patch")))
	for _, name := range []string{"result.json", "timeline.md", "cost.json"} {
		require.NotEmpty(t, w.Read(filepath.Join(done.Artifacts, name)))
	}

	landed := w.Expect(task.Landed, "land", string(done.ID)[:5])
	require.Equal(t, w.Git("rev-parse", "HEAD"), *landed.Commit)
	require.Equal(t, before, w.Git("rev-parse", "HEAD~"))
	require.Equal(t, "Record what was asked", w.Git("log", "-1", "--format=%s"))
	require.Contains(t, w.Git("log", "-1", "--format=%(trailers)"), "Troika-Run: "+string(done.ID))
	require.Equal(t, "写下这句话", w.Read("asked.txt"))
}

func TestTaskDocumentHasEveryFieldWithUnknownsNull(t *testing.T) {
	w := worldWith(t, `echo The answer is 42`, "")
	var document map[string]any
	require.Equal(t, 0, w.JSON(&document, "run", "what is the answer?"))
	for key := range strings.FieldsSeq("id state adapter model reason summary error commit worktree artifacts cost approval checks attempts") {
		require.Contains(t, document, key)
	}
	require.Equal(t, "answered", document["state"])
	require.Equal(t, "The answer is 42", document["summary"])
	require.Nil(t, document["approval"])
	require.Nil(t, document["commit"])
	require.Equal(t, []any{}, document["checks"])
	require.Nil(t, document["cost"].(map[string]any)["usd"])
}

func TestTrailersCanBeSwitchedOff(t *testing.T) {
	w := worldWith(t, `echo x > x.txt`, "trailers: false")
	w.Expect(task.Landed, "run", "--land", "Add x")
	require.Equal(t, "Add x", strings.TrimSpace(w.Git("log", "-1", "--format=%B")))
}

func TestReplyBuildsOnTheFilesAndCanBeRewound(t *testing.T) {
	w := worldWith(t, `tail -n 1 >> said.txt; echo >> said.txt`, "")
	first := w.Expect(task.Review, "run", "one")
	replied, code := w.Task("reply", "two")
	require.Equal(t, 0, code)
	require.True(t, replied.State.UnderWay())
	second := w.Expect(task.Review, "wait")
	require.Equal(t, first.Worktree, second.Worktree)
	require.Len(t, second.Attempts, 1)
	require.Contains(t, w.Troika("diff").Stdout, "+one\n+two\n")

	stale, code := w.Task("land", "--revision", string(first.Revision))
	require.Equal(t, 1, code)
	require.Contains(t, stale.Error, "has changed since you saw it")

	require.Equal(t, first.Revision, w.Expect(task.Review, "rewind", string(first.ID), "1").Revision)
	w.Expect(task.Landed, "land")
	require.Equal(t, "one\n", w.Read("said.txt"))
}

func TestReplyToARunningTaskIsDeliveredAfterItsPrompt(t *testing.T) {
	w := worldWith(t, `tail -n 1 >> said.txt; echo >> said.txt; until [ -e go ]; do sleep 0.02; done`, "")
	started, _ := w.Task("run", "--detach", "one")
	w.Until("the harness runs", func() bool { return w.Running("until") })
	w.Task("reply", string(started.ID), "two")
	w.Write(filepath.Join(w.Await(started.ID, task.Running).Worktree, "go"), "")
	w.Expect(task.Review, "wait")
	require.Contains(t, w.Troika("diff").Stdout, "+one\n+two\n")
}

func TestCancelEndsEveryProcessAndKeepsTheWork(t *testing.T) {
	w := worldWith(t, `[ -e half.txt ] && exit; echo half > half.txt; setsid sleep 4001 & sleep 4002`, "")
	w.Task("run", "--detach", "go")
	awaitFile(w, "half.txt")

	cancelled := w.Expect(task.Cancelled, "cancel")
	require.Equal(t, task.OutcomeCancelled, cancelled.Attempts[0].Outcome)
	require.False(t, w.Running("sleep 400"))
	require.Contains(t, w.Troika("diff").Stdout, "+half")
	require.Equal(t, 1, w.Troika("wait").Code)

	w.Task("resume")
	require.Len(t, w.Expect(task.Review, "wait").Attempts, 1)
}

func TestDeadlineStopsAHangingHarnessAndItsWorkCanStillLand(t *testing.T) {
	w := worldWith(t, `[ -e half.txt ] || echo half > half.txt; sleep 4000`, "")
	// The work is done with no deadline, so that a slow machine has the time for it.
	w.Task("run", "--detach", "go")
	w.Until("the harness hangs", func() bool { return w.Started("sleep 4000") })
	w.Expect(task.Cancelled, "cancel")
	w.Task("resume", "--deadline", "1s")
	failed, code := w.Task("wait")
	require.Equal(t, 1, code)
	require.Equal(t, task.Failed, failed.State)
	require.Equal(t, task.OutcomeLimit, failed.Attempts[0].Outcome)
	require.Contains(t, failed.Error, "deadline")

	require.Equal(t, 1, w.Troika("land").Code)
	w.Expect(task.Landed, "land", "--anyway")
	require.Equal(t, "half\n", w.Read("half.txt"))
}

func TestSilentHarnessMeetsTheStallLimit(t *testing.T) {
	w := worldWith(t, `sleep 4000`, "stall_sec: 1")
	require.Contains(t, w.Expect(task.Failed, "run", "go").Error, "no sign of life")
}

func TestConcurrencyCapQueuesTheRest(t *testing.T) {
	w := worldWith(t, `until [ -e go ]; do sleep 0.02; done`, "concurrency: 1")
	first, _ := w.Task("run", "-d", "first")
	w.Until("the first runs", func() bool { return w.Running("until") })
	second, _ := w.Task("run", "-d", "second")
	require.Equal(t, task.Queued, w.Expect(task.Queued, "show", string(second.ID)).State)

	unknown, code := w.Task("show", "zzz")
	require.Equal(t, 2, code)
	require.Contains(t, unknown.Error, "no task has the id")

	w.Expect(task.Cancelled, "cancel", string(first.ID))
	w.Await(second.ID, task.Running)
}

func TestARaisedCapReachesTasksThatAreQueuedAlready(t *testing.T) {
	w := worldWith(t, `sleep 4000`, "concurrency: 1")
	first, _ := w.Task("run", "-d", "first")
	w.Await(first.ID, task.Running)
	second, _ := w.Task("run", "-d", "second")

	w.Config("adapters:\n" + shellAdapter("mine", `sleep 4000`) + "concurrency: 3")
	third, _ := w.Task("run", "-d", "third")
	w.Await(second.ID, task.Running)
	w.Await(third.ID, task.Running)
	fourth, _ := w.Task("run", "-d", "fourth")
	w.Expect(task.Queued, "show", string(fourth.ID))
}

func TestASummaryIsWithoutTheProgramsColours(t *testing.T) {
	w := worldWith(t, `touch a; printf '\033[32mAdded a\033[0m\n'`, "")
	require.Equal(t, "Added a", w.Expect(task.Review, "run", "go").Summary)
}

func TestAPairIsTakenAsItIsShown(t *testing.T) {
	w := worldWith(t, `touch a`, "")
	done := w.Expect(task.Review, "run", "--adapter", "mine/maker/small", "go")
	require.Equal(t, []string{"mine", "maker/small"}, []string{done.Adapter, done.Model})
	w.Task("retry", "--adapter", "mine/large")
	require.Equal(t, "large", w.Expect(task.Review, "wait").Model)
	refused(t, w, "name the model once", "route", "--adapter", "mine/large", "--model", "small", "go")
}

func TestABadArtifactDoesNotCostThePatch(t *testing.T) {
	w := worldWith(t, `mkdir .router-artifacts; cd .router-artifacts; echo '{"usd": "free"}' > cost.json
		printf -- '--- /dev/null\n+++ b/note.txt\n@@ -0,0 +1 @@\n+handed over\n' > diff.patch`, "")
	require.Contains(t, w.Expect(task.Failed, "run", "go").Error, "cost.json: usd cannot be a JSON string")
	require.Contains(t, w.Troika("diff").Stdout, "+handed over")
}

func TestCommittedBriefAndArtifactsPassForNoResultAndReachNoDiff(t *testing.T) {
	w := worldWith(t, `touch "$(tail -n 1)"; echo Fresh`, "checks: [ls]")
	w.Write(".router-brief.md", "an old brief")
	w.Write(".router-artifacts/result.json", `{"status": "failed", "summary": "Stale"}`)
	w.Commit("Commit them by mistake")

	require.Equal(t, "Fresh", w.Expect(task.Review, "run", "one").Summary)
	w.Task("reply", "two")
	w.Expect(task.Review, "wait")
	w.Expect(task.Landed, "land")
	require.Equal(t, "one\ntwo", w.Git("show", "--format=", "--name-only"))
	w.Expect(task.Landed, "run", "--land", "three")
	require.Equal(t, "three", w.Git("show", "--format=", "--name-only"))
}

func TestHarnessArtifactsAreTakenIn(t *testing.T) {
	w := worldWith(t, `mkdir .router-artifacts; cd .router-artifacts
		echo '{"status": "success", "summary": "Add a note", "turns": 3}' > result.json
		echo '{"cny": 3.5, "tokens_in": 100, "tokens_out": 20}' > cost.json
		printf -- '--- /dev/null\n+++ b/note.txt\n@@ -0,0 +1 @@\n+handed over\n' > diff.patch`, "")
	done := w.Expect(task.Review, "run", "go")
	require.Equal(t, "Add a note", done.Summary)
	require.Equal(t, 3, done.Attempts[0].Turns)
	require.InDelta(t, 3.5, *done.Cost.CNY, 1e-9)
	require.EqualValues(t, 100, *done.Cost.TokensIn)
	require.Contains(t, w.Troika("diff").Stdout, "+handed over")

	var line struct {
		RunID   task.ID `json:"run_id"`
		CNY     float64 `json:"cost_cny"`
		Success bool
	}
	require.NoError(t, json.Unmarshal([]byte(w.Troika("history").Stdout), &line))
	require.Equal(t, done.ID, line.RunID)
	require.True(t, line.Success)
	require.InDelta(t, 3.5, line.CNY, 1e-9)
}

func TestDayBudgetHoldsAcrossTasks(t *testing.T) {
	w := worldWith(t, `mkdir .router-artifacts; echo '{"usd": 2}' > .router-artifacts/cost.json`, "budgets: {day: 1usd}")
	rig.StayInOneDay()
	w.Expect(task.Answered, "run", "first")
	require.Contains(t, w.Expect(task.Failed, "run", "second").Error, "budgets.day")
	require.Contains(t, w.Troika("stats").Stdout, "$2.00")
	require.Regexp(t, `"available": ?false,\s*"reason": ?"[^"]*budgets.day`, w.Troika("route", "third", "--json").Stdout)
}

func TestSpendWithAnUnpricedRunIsALowerBound(t *testing.T) {
	w := worldWith(t, `mkdir .router-artifacts; grep '^{' .router-brief.md > .router-artifacts/cost.json`, "")
	w.Expect(task.Answered, "run", `{"usd": 1}`)
	require.Contains(t, w.Troika("stats").Stdout, "days: $1.00")
	w.Expect(task.Answered, "run", `{"tokens_in": 5}`)
	require.Contains(t, w.Troika("stats").Stdout, "days: at least $1.00")
}

func TestTaskRunsInItsSendersEnvironment(t *testing.T) {
	w := worldWith(t, ``, "")
	w.Config(`
credentials: {key: {from_env: MY_KEY}}
adapters:
  mine: {kind: cli-stdin, bin: sh, args: [-c, 'echo "key $TOKEN, length ${#TOKEN}, other [$MY_KEY]"'], env: {TOKEN: "{{CRED.key}}"}}`)
	w.EnginePID() // the engine starts without the variable
	w.Env = w.Env.With("MY_KEY=open-sesame-123")
	require.Equal(t, "key [redacted], length 15, other []", w.Expect(task.Answered, "run", "go").Summary)
	require.NoError(t, filepath.WalkDir(w.TroikaHome, func(path string, entry os.DirEntry, err error) error {
		if content, _ := os.ReadFile(path); err == nil && entry.Type().IsRegular() {
			require.NotContains(t, string(content), "open-sesame", path)
		}
		return nil
	}))
}

func TestVendorsMatchInAnyCaseForAFollowUpToo(t *testing.T) {
	w := worldWith(t, ``, "")
	w.Config("vendors: [Acme]\nadapters: {mine: {kind: cli-stdin, bin: tee, args: [said], vendor: acme}}")
	w.Expect(task.Landed, "run", "--land", "one")
	w.Expect(task.Review, "undo")
	w.Expect(task.Queued, "reply", "two")
	require.Nil(t, w.Expect(task.Review, "wait").Commit, "after an undo, nothing lands unreviewed")
}
