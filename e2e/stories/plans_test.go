package stories

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/e2e/rig"
	"troika/router/task"
)

// obedient is a harness that runs the last line of its task as a shell command.
const obedient = `BRIEF=$(cat); export BRIEF; sh -c "$(printf '%s\n' "$BRIEF" | grep -v -e '^Work on this' -e '^$' | tail -n 1)"`

// planWorld has the obedient harness, and a folder $SHARED that outlives every tree.
func planWorld(t *testing.T, more string) (w *rig.World, shared string) {
	w = worldWith(t, obedient, "")
	shared = filepath.Join(w.Root, "shared")
	w.Write(filepath.Join(shared, "runs"), "")
	w.Env = w.Env.With("SHARED=" + shared)
	w.Config("max_attempts: 1\nsandbox: {env: [SHARED], write: ['" + shared + "']}\nadapters:\n" + shellAdapter("mine", obedient) + more)
	return w, shared
}

func allowTwoAttempts(w *rig.World) {
	config := filepath.Join(w.TroikaHome, "config.yaml")
	w.Write(config, strings.Replace(w.Read(config), "max_attempts: 1", "max_attempts: 2", 1))
}

func planFile(w *rig.World, yaml string) string {
	file := filepath.Join(w.Root, "the plan.yaml")
	w.Write(file, yaml)
	return file
}

func leafStates(t task.Task) string {
	var states []string
	for _, leaf := range t.Leaves {
		states = append(states, leaf.ID+":"+string(leaf.State))
	}
	return strings.Join(states, " ")
}

func TestPlanRunsItsGraphAndLandsAsOneCommit(t *testing.T) {
	w, _ := planWorld(t, "checks: [test -e base.txt]")
	before := w.Git("rev-parse", "HEAD")
	done := w.Expect(task.Review, "plan", "run", planFile(w, `
context: 共同的背景
leaves:
  - {id: base, prompt: "seq 9 > base.txt; echo Wrote the base"}
  - {id: left, needs: [base], prompt: "sed -i 1s/1/left/ base.txt; ls > left.saw; echo \"$BRIEF\" > left.brief"}
  - {id: right, needs: [base], prompt: "sed -i 9s/9/right/ base.txt; ls > right.saw"}
  - {id: apart, needs: [base], prompt: "touch apart.txt"}
  - {id: join, needs: [left, right], prompt: "cp base.txt joined.txt; ls > join.saw", checks: ["grep -q right joined.txt"]}`))
	require.Equal(t, "base:done left:done right:done apart:done join:done", leafStates(done))
	require.Equal(t, task.Passed, done.Verdict)
	require.Contains(t, w.Troika("plan", "show").Stdout, "└─ join done")
	require.Contains(t, w.Read(filepath.Join(done.Artifacts, "diff.patch")), "joined.txt")
	var listed []task.Row
	w.JSON(&listed, "ls")
	require.Len(t, listed, 1, "leaves are not listed")

	w.Expect(task.Landed, "land")
	require.Equal(t, before, w.Git("rev-parse", "HEAD~"))
	require.Equal(t, "left\n2\n3\n4\n5\n6\n7\n8\nright\n", w.Read("joined.txt"))
	require.NotContains(t, w.Read("left.saw"), "right")
	require.NotContains(t, w.Read("join.saw"), "apart")
	require.True(t, strings.HasPrefix(w.Read("left.brief"), "共同的背景\n\n"))
	require.Contains(t, w.Read("left.brief"), "- base: Wrote the base")
}

func TestFailedLeafIsSeenByNothingAndOnlyItRunsAgain(t *testing.T) {
	w, shared := planWorld(t, "")
	failed, code := w.Task("plan", "run", planFile(w, `
leaves:
  - {id: bad, prompt: "echo bad >> $SHARED/runs; cp $SHARED/runs bad.txt", checks: ["test -e $SHARED/mended"]}
  - {id: after, needs: [bad], prompt: touch after.txt}
  - {id: good, prompt: "echo good >> $SHARED/runs; touch good.txt"}`))
	require.Equal(t, 1, code)
	require.Equal(t, "bad:failed after:pending good:done", leafStates(failed))
	require.Contains(t, failed.Error, "leaf bad")
	require.NotContains(t, w.Troika("diff").Stdout, "bad.txt")
	require.Contains(t, w.Troika("land", string(failed.Leaves[0].Task), "--anyway").Stderr, "is part of task")

	w.Write(filepath.Join(shared, "mended"), "")
	w.Task("retry")
	require.Equal(t, "bad:done after:done good:done", leafStates(w.Expect(task.Review, "wait")))
	require.Equal(t, 1, strings.Count(w.Read(filepath.Join(shared, "runs")), "good"))
}

func TestConflictFailsTheLaterSiblingWhichThenBuildsOnTheFirst(t *testing.T) {
	w, _ := planWorld(t, "plans: {concurrency: 1}")
	failed := w.Expect(task.Failed, "plan", "run", planFile(w, `
leaves:
  - {id: a, prompt: echo a >> same.txt}
  - {id: b, prompt: echo b >> same.txt}`))
	require.Equal(t, "a:done b:failed", leafStates(failed))
	require.Contains(t, failed.Leaves[1].Error, "same.txt")
	w.Task("plan", "retry", string(failed.ID), "b")
	w.Expect(task.Review, "wait")
	require.Contains(t, w.Troika("diff").Stdout, "+a\n+b\n")
}

func TestLeavesCanBePausedAndSkipped(t *testing.T) {
	w, _ := planWorld(t, "")
	started, _ := w.Task("plan", "run", "-d", planFile(w, `
leaves:
  - {id: first, prompt: touch first.txt}
  - {id: slow, needs: [first], prompt: "touch slow.txt; sleep 4000"}
  - {id: last, needs: [slow], prompt: cp first.txt last.txt}`))
	id := string(started.ID)
	w.Until("the slow leaf runs", func() bool { return w.Running("sleep 4000") })
	w.Task("plan", "pause", id, "slow")
	require.Equal(t, "first:done slow:paused last:pending", leafStates(w.Expect(task.Interrupted, "wait")))
	w.Expect(task.Interrupted, "choose", id, "1")
	w.OnlyEngineLeft()

	w.Task("plan", "skip", id, "slow")
	require.Equal(t, "first:done slow:skipped last:done", leafStates(w.Expect(task.Review, "wait")))
	require.NotContains(t, w.Troika("diff").Stdout, "slow.txt")
}

func TestBrokenPlanIsRefusedBeforeAnythingRuns(t *testing.T) {
	w, _ := planWorld(t, "")
	refused(t, w, `leaf "a" is in a cycle`, "plan", "run", planFile(w, "leaves: [{id: a, prompt: x, needs: [b]}, {id: b, prompt: x, needs: [a]}]"))
	refused(t, w, `leaf "a" names the adapter "theirs"`, "plan", "run", planFile(w, "leaves: [{id: a, prompt: x, adapter: theirs}]"))
	refused(t, w, "needs", "plan", "run", planFile(w, "leaves: [{id: a, prompt: x, neds: []}]"))
	refused(t, w, "no leaves", "plan", "run", planFile(w, "\r\n"))
	refused(t, w, "has none", "run", "--goal", "go")
	require.Equal(t, "[]\n", w.Troika("ls", "--json").Stdout)
}

func TestOneBudgetCoversEveryLeaf(t *testing.T) {
	w, _ := planWorld(t, "plans: {concurrency: 1}")
	var leaves strings.Builder
	for _, id := range []string{"a", "b", "c"} {
		fmt.Fprintf(&leaves, "  - id: %s\n    prompt: |-\n      touch %[1]s; mkdir .router-artifacts; echo '{\"usd\": 1}' > .router-artifacts/cost.json\n", id)
	}
	failed := w.Expect(task.Failed, "plan", "run", "--budget", "2usd", planFile(w, "leaves:\n"+leaves.String()))
	require.Equal(t, "a:done b:done c:ready", leafStates(failed))
	require.Contains(t, failed.Error, "budget")
	w.Task("resume", "--budget", "5usd")
	require.InDelta(t, 3, *w.Expect(task.Review, "wait").Cost.USD, 1e-9)
}

func TestConductorPlansReadOnlyAndMendsFromStructuredFailures(t *testing.T) {
	conductor := `touch wrote-anyway 2>/dev/null; cat > $SHARED/brief; echo Here it is.; echo '` + "```" + `yaml'
		if grep -q checks_failed $SHARED/brief; then echo 'leaves: [{id: mend, needs: [good], prompt: cp good mended}]'
		else echo 'leaves: [{id: good, prompt: touch good}]'; fi; echo '` + "```'"
	w, shared := planWorld(t, shellAdapter("chief", conductor)+"plans: {conductor: chief}\nrules: [{if: {has_keyword: [touch, cp]}, then: {adapter: mine}}]")
	waiting, code := w.Task("run", "--plan", "do the big thing")
	require.Equal(t, 3, code)
	require.Contains(t, waiting.Approval.Detail, "touch good")

	require.Contains(t, w.Troika("resume").Stderr, "answer its request")
	refused(t, w, "plan is empty", "approve", "--plan", planFile(w, ""))
	refused(t, w, "plan is empty", "approve", "--plan", "")
	refused(t, w, "unknown", "approve", "--plan", planFile(w, "leaves: [{id: a, prompt: x, needs: [z]}]"))
	w.Task("approve", "--plan", planFile(w, `leaves: [{id: good, prompt: touch good}, {id: bad, prompt: "touch bad; expr 4242 + 1", checks: ["expr 5252 + 1; false"]}]`))
	require.Contains(t, w.Expect(task.Waiting, "wait").Approval.Detail, "mend")
	require.NotRegexp(t, "4243|5253", w.Read(filepath.Join(shared, "brief")), "no leaf's output reaches the conductor")

	w.Task("approve")
	require.Equal(t, "good:done bad:skipped mend:done", leafStates(w.Expect(task.Review, "wait")))
	w.Expect(task.Landed, "land")
	require.Equal(t, "good\nmended", w.Git("show", "--format=", "--name-only"))
}

func TestReplyToAFinishedPlanBuildsOnItsFiles(t *testing.T) {
	w, _ := planWorld(t, "")
	w.Expect(task.Review, "plan", "run", planFile(w, "leaves: [{id: a, prompt: echo a > a.txt}]"))
	w.Task("reply", "cp a.txt b.txt")
	require.Equal(t, 2, w.Expect(task.Review, "wait").Change.Files)
}
