package stories

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/e2e/rig"
	"troika/router"
	"troika/router/store"
	"troika/router/task"
)

// untilGo holds a leaf back until the story writes $SHARED/go.
const untilGo = "until [ -e $SHARED/go ]; do sleep 0.1; done"

func awaitLeaves(w *rig.World, states string) {
	w.Until("the leaves are "+states, func() bool {
		shown, _ := w.Task("show")
		return leafStates(shown) == states
	})
}

func heldTrees(t *testing.T, w *rig.World) int {
	held, err := filepath.Glob(filepath.Join(w.TroikaHome, "repos", "*", "trees", "*", "record.json"))
	require.NoError(t, err)
	return len(held)
}

func TestSkippedLeafStillStandsForItsNeeds(t *testing.T) {
	w, shared := planWorld(t, "")
	started, _ := w.Task("plan", "run", "-d", planFile(w, `
leaves:
  - {id: first, prompt: "`+untilGo+`; touch first.txt"}
  - {id: middle, needs: [first], prompt: touch middle.txt}
  - {id: last, needs: [middle], prompt: cp first.txt last.txt}`))
	awaitLeaves(w, "first:running middle:pending last:pending")
	skipped, _ := w.Task("plan", "skip", string(started.ID), "middle")
	require.Equal(t, "first:running middle:skipped last:pending", leafStates(skipped))
	w.Write(filepath.Join(shared, "go"), "")
	require.Equal(t, 2, w.Expect(task.Review, "wait").Change.Files)

	require.Contains(t, w.Troika("retry").Stderr, "no leaf left to run")
	w.Task("plan", "retry", "middle")
	require.Equal(t, 3, w.Expect(task.Review, "wait").Change.Files)
}

func TestMessageToARunningPlanWaitsForItsLeavesAcrossACrash(t *testing.T) {
	w, shared := planWorld(t, "")
	w.Task("plan", "run", "-d", planFile(w, `leaves: [{id: a, prompt: "`+untilGo+`; touch a.txt"}]`))
	awaitLeaves(w, "a:running")
	w.Task("reply", "cp a.txt b.txt")
	w.KillEngine()
	w.Write(filepath.Join(shared, "go"), "")
	w.Task("resume")
	done := w.Expect(task.Review, "wait")
	require.Equal(t, "a:done", leafStates(done))
	require.Equal(t, 2, done.Change.Files)
	require.Contains(t, w.Troika("plan", "retry", string(done.ID), "a").Stderr, "run no more")
}

func TestStoppedPlanGoesOnAndLeavesNoTreeBehind(t *testing.T) {
	w, shared := planWorld(t, "")
	late := w.Expect(task.Failed, "plan", "run", "--deadline", "1s", planFile(w, `
leaves:
  - {id: race, best_of: 2, prompt: "`+untilGo+`; touch race.txt"}
  - {id: stuck, needs: [race], prompt: "touch stuck.txt; sleep 4000"}`))
	require.Contains(t, late.Error, "deadline")

	w.Write(filepath.Join(shared, "go"), "")
	w.Task("resume", "--deadline", "1h")
	w.Until("the second leaf runs", func() bool { return w.Started("sleep 4000") })
	require.Equal(t, "race:done stuck:ready", leafStates(w.Expect(task.Cancelled, "cancel")))
	w.OnlyEngineLeft()
	require.NotContains(t, w.Troika("diff").Stdout, "stuck.txt")

	w.Expect(task.Discarded, "discard")
	w.Until("no tree is held", func() bool { return heldTrees(t, w) == 0 })
}

func TestCappedAdapterHoldsUpNoOtherAndPassesOnItsPath(t *testing.T) {
	capped := strings.Replace(shellAdapter("capped", obedient), "{", "{concurrency: 1, ", 1)
	w, _ := planWorld(t, capped+"plans: {concurrency: 2}")
	w.Expect(task.Failed, "plan", "run", planFile(w, `
leaves:
  - {id: a, adapter: capped, prompt: "`+untilGo+`; pwd > a"}
  - {id: b, adapter: capped, prompt: "pwd > $SHARED/b; false"}
  - {id: c, adapter: capped, prompt: pwd > c}
  - {id: other, adapter: mine, prompt: touch $SHARED/go}`))
	w.Expect(task.Landed, "land", "--anyway")
	require.Equal(t, w.Read("a"), w.Read("../shared/b"))
	require.NotEqual(t, w.Read("a"), w.Read("c"), "a failed leaf's path goes to nobody")
	require.NoDirExists(t, strings.TrimSpace(w.Read("c")))
}

func TestPlanOnOneSlotAndADirtyCheckoutLandsOnlyWhenVerified(t *testing.T) {
	second := `grep -q unreadable && echo No idea || echo '[{"path": "a.txt", "line": 1, "text": "terse"}]'`
	w, _ := planWorld(t, shellAdapter("second", second)+"concurrency: 1")
	w.Write("draft.txt", "mine\n")
	done := w.Expect(task.Review, "plan", "run", "--adapter", "mine", "--verify", "--land", planFile(w, `
leaves:
  - {id: a, prompt: cp draft.txt a.txt}
  - {id: b, best_of: 2, prompt: echo unreadable > b.txt}`))
	require.Equal(t, task.Unverified, done.Verdict)
	require.Equal(t, []task.Comment{{Path: "a.txt", Line: 1, Text: "terse", Author: "second"}}, done.Findings)
	require.Contains(t, strings.Join(done.Notices, "\n"), "The verifier could not review")

	w.Expect(task.Landed, "land")
	require.Equal(t, "a.txt\nb.txt", w.Git("show", "--format=", "--name-only"))
	require.Equal(t, "?? draft.txt", w.Git("status", "--short"))
}

func TestLeavesThatFailOnlyTogetherGoBackToTheConductorOrToARepair(t *testing.T) {
	chief := `grep -q "With all leaves merged" && echo 'leaves: [{id: mend, needs: [a, b], prompt: rm b}]'`
	w, _ := planWorld(t, shellAdapter("chief", chief)+shellAdapter("mender", "rm a")+`plans: {conductor: chief}
concurrency: 1
checks: ["! test -e a -a -e b"]
rules: [{if: {has_keyword: [leaves]}, then: {adapter: mender}}, {if: {has_keyword: [touch, rm]}, then: {adapter: mine}}]`)
	file := planFile(w, "leaves: [{id: a, prompt: touch a}, {id: b, prompt: touch b}]")
	require.Contains(t, w.Expect(task.Failed, "plan", "run", file).Error, "with all leaves merged")
	w.Task("resume")
	w.Expect(task.Review, "wait")
	require.Contains(t, w.Troika("diff").Stdout, "b/b")

	id := string(w.Expect(task.Waiting, "plan", "run", "--replan", file).ID)
	refused(t, w, `"a" is done`, "approve", "--plan", planFile(w, "leaves: [{id: a, prompt: rm a}]"))
	w.Task("approve")
	require.Equal(t, "a:done b:done mend:done", leafStates(w.Expect(task.Review, "wait", id)))
}

func TestEditsByHandSurviveTheRestOfAPlan(t *testing.T) {
	w, shared := planWorld(t, "")
	w.Env = w.Env.With("VISUAL=true")
	w.Expect(task.Failed, "plan", "run", planFile(w, `leaves: [{id: a, prompt: touch a.txt}, {id: b, prompt: "echo try >> b.txt; test -e $SHARED/go"}]`))
	opened, _ := w.Task("open")
	w.Write(filepath.Join(opened.Worktree, "hand.txt"), "by hand\n")
	w.Write(filepath.Join(shared, "go"), "")
	w.Task("resume")
	w.Expect(task.Review, "wait")
	w.Expect(task.Landed, "land")
	require.Equal(t, "a.txt\nb.txt\nhand.txt", w.Git("show", "--format=", "--name-only"))
	require.Equal(t, "try\ntry\n", w.Read("b.txt"), "resume goes on from a failed leaf's own work")
}

func TestPlanThatConflictsWithTheBranchIsResolvedByOneHarness(t *testing.T) {
	w, _ := planWorld(t, "")
	w.Expect(task.Review, "plan", "run", planFile(w, "leaves: [{id: a, prompt: echo leaf > README.md}, {id: b, prompt: touch b.txt}]"))
	w.Write("README.md", "user\n")
	w.Write("newer.txt", "")
	w.Commit("Move on")
	w.Expect(task.Conflict, "land")
	w.Task("reply", "echo both > README.md")
	w.Expect(task.Review, "wait")
	w.Expect(task.Landed, "land")
	require.Equal(t, "README.md\nb.txt", w.Git("show", "--format=", "--name-only"))
	require.Equal(t, "both\n", w.Read("README.md"))
}

func TestFateOfAPlanReachesItsLeavesPairsAndCountsOnce(t *testing.T) {
	w, _ := planWorld(t, "")
	success := func(after ...string) float64 {
		for _, command := range after {
			require.Empty(t, w.Troika(command).Stderr)
		}
		var stats router.Stats
		w.JSON(&stats, "stats")
		return stats.Wins[0].Success
	}
	w.Expect(task.Review, "plan", "run", planFile(w, "leaves: [{id: a, prompt: touch a}, {id: b, prompt: touch b}]"))
	landed, undone := success("land"), success("undo")
	require.Greater(t, landed, undone)
	require.InDelta(t, undone, success("discard"), 0.001)
	require.InDelta(t, landed, success("undo", "land"), 0.001)
}

func TestRuleBindsAConductorsLeavesAndCapsEach(t *testing.T) {
	w, _ := planWorld(t, shellAdapter("chief", "echo 'leaves: [{id: a, prompt: plain}]'")+shellAdapter("local", costing(2, "touch local.txt")+"; false")+
		"plans: {conductor: chief, replans: 0}\nrules: [{if: {has_keyword: [payroll]}, then: {adapter: local, budget_usd: 1}}, {else: {then: {adapter: mine}}}]")
	w.Expect(task.Waiting, "run", "--plan", "rework payroll")
	w.Task("approve")
	require.Equal(t, "local", w.Expect(task.Failed, "wait").Leaves[0].Adapter)
	w.Task("resume")
	require.Contains(t, w.Expect(task.Failed, "wait").Error, "its rule's budget")
}

func TestOfferedPlanOutlastsACrashAndCanBeSentBack(t *testing.T) {
	chief := `echo asked >> $SHARED/runs; grep -q "said: shorter" && id=short || id=long; echo "leaves: [{id: $id, prompt: touch a, adapter: mine}]"`
	w, shared := planWorld(t, shellAdapter("chief", chief)+"plans: {conductor: chief}")
	w.Expect(task.Waiting, "run", "--plan", "do it")
	w.KillEngine()
	w.Task("resume")
	id := string(w.Expect(task.Waiting, "wait").ID)
	require.Equal(t, "asked\n", w.Read(filepath.Join(shared, "runs")))

	w.Task("deny", id, "shorter")
	w.Expect(task.Waiting, "wait")
	w.Task("approve")
	require.Equal(t, "short:done", leafStates(w.Expect(task.Review, "wait")))
}

func TestLeafThatWaitsForAPersonHoldsUpNoOther(t *testing.T) {
	// Moving from a subscription to metered prices needs an answer.
	w, shared := planWorld(t, `  included: {kind: cli-stdin, bin: "false", billing: subscription}
  paid: {kind: cli-stdin, bin: sh, args: [-c, "echo paid >> $SHARED/runs"], billing: metered}
plans: {concurrency: 1}
rules: [{if: {has_keyword: [costly]}, then: {adapter: included, fallback: [paid]}}]`)
	allowTwoAttempts(w)
	w.Expect(task.Waiting, "plan", "run", planFile(w, `
leaves:
  - {id: asks, prompt: costly}
  - {id: other, adapter: mine, prompt: "`+untilGo+`; echo other >> $SHARED/runs"}`))
	w.Until("the other leaf runs", func() bool { return w.Running(untilGo) })

	asks, _ := w.Task("approve")
	w.Until("the answered leaf queues for its plan's one slot", func() bool {
		leaf, _ := w.Task("show", string(asks.Leaves[0].Task))
		return leaf.State == task.Queued && len(leaf.Attempts) == 2
	})
	w.Write(filepath.Join(shared, "go"), "")
	w.Expect(task.Answered, "wait")
	require.Equal(t, "other\npaid\n", w.Read(filepath.Join(shared, "runs")))
}

func TestPlanThatCrashesJustBeforeItsReviewGetsThere(t *testing.T) {
	w, _ := planWorld(t, "")
	done := w.Expect(task.Review, "plan", "run", planFile(w, "leaves: [{id: a, prompt: touch a}]"))
	w.KillEngine()
	// The moment is too short to hit, so the last write is taken back.
	db, err := store.Open(filepath.Join(w.TroikaHome, "troika.db"))
	require.NoError(t, err)
	_, err = db.Update(done.ID, func(r *store.Record) { r.State = task.Checking })
	require.NoError(t, errors.Join(err, db.Close()))

	w.Expect(task.Queued, "resume")
	require.Equal(t, done.Revision, w.Expect(task.Review, "wait").Revision)
}
