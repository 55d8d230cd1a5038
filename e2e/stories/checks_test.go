package stories

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/e2e/rig"
	"troika/router/task"
	"troika/worktree/ondisk"
)

// withTally configures checks that may write to $TALLY, a folder outside every tree.
func withTally(t *testing.T, script, checks string) (w *rig.World, tally string) {
	w = worldWith(t, script, "")
	tally = filepath.Join(w.Root, "tally")
	w.Write(filepath.Join(tally, "runs"), "")
	w.Env = w.Env.With("TALLY=" + tally)
	w.Config("adapters:\n" + shellAdapter("mine", script) + "max_attempts: 1\nsandbox: {env: [TALLY], write: ['" + tally + "']}\nchecks:\n" + checks)
	return w, tally
}

func TestFailedCheckIsRerunThenTriedOnTheBase(t *testing.T) {
	w, tally := withTally(t, `touch broken`, `- 'echo run >> $TALLY/runs; echo it broke; test ! -e broken'`)
	failed := w.Expect(task.Failed, "run", "go")
	require.Equal(t, task.OutcomeChecksFailed, failed.Attempts[0].Outcome)
	require.Equal(t, "it broke\n", failed.Checks[0].Output)
	require.Equal(t, 3, strings.Count(w.Read(filepath.Join(tally, "runs")), "run"))

	w.Expect(task.Failed, "run", "the same files again")
	require.Equal(t, 3, strings.Count(w.Read(filepath.Join(tally, "runs")), "run"), "verdicts are cached by tree")
}

func TestCheckThatIsRedOnTheBaseLeavesTheChangeUnverifiedAndUnlanded(t *testing.T) {
	w, _ := withTally(t, `touch new`, `- "false"`)
	done, code := w.Task("run", "--land", "go")
	require.Equal(t, 0, code)
	require.Equal(t, task.Review, done.State)
	require.Equal(t, task.Unverified, done.Verdict)
	require.True(t, done.Checks[0].RedOnBase)
}

func TestFlakyCheckPassesAndIsMarked(t *testing.T) {
	w, _ := withTally(t, `touch new`, `- 'test -e $TALLY/seen || { touch $TALLY/seen; false; }'`)
	done := w.Expect(task.Review, "run", "go")
	require.True(t, done.Checks[0].OK)
	require.True(t, done.Checks[0].Flaky)
	require.Contains(t, w.Troika("show").Stdout, "failed once, then passed")
}

func TestChecksFollowPathsAndTimeOutAndLeaveNothingInTheDiff(t *testing.T) {
	w, _ := withTally(t, `mkdir docs; touch docs/a.md`, `
- {run: "false", paths: ["*.go"]}
- {run: "touch litter; test -n \"$TROIKA_SLOT\"", paths: [docs]}
- {run: sleep 4000, timeout: 1s}`)
	done := w.Expect(task.Review, "run", "go")
	require.Len(t, done.Checks, 2)
	require.True(t, done.Checks[0].OK)
	require.True(t, done.Checks[1].TimedOut)
	w.Task("reply", "again")
	w.Expect(task.Review, "wait")
	require.NotContains(t, w.Troika("diff").Stdout, "litter")
}

func TestOneSuiteRunsAtATimeWhileTheRestHoldNoSlotAndShowTheirDiffs(t *testing.T) {
	w, tally := withTally(t, `cat > asked`, `- 'mkdir $TALLY/busy && until [ -e $TALLY/go ]; do sleep 0.1; done && rmdir $TALLY/busy'`+"\nconcurrency: 2")
	var ids []string
	// The third starts only if the second gives up its slot.
	for _, text := range []string{"first", "second", "third"} {
		started, _ := w.Task("run", "-d", text)
		ids = append(ids, string(started.ID))
		w.Await(started.ID, task.Checking)
		require.Contains(t, w.Troika("diff", string(started.ID)).Stdout, "+"+text)
		w.Until("its suite runs, or its clock stands still", func() bool {
			if text == "first" {
				return ondisk.Exists(filepath.Join(tally, "busy"))
			}
			return w.Expect(task.Checking, "show").WorkingSince.IsZero()
		})
	}
	w.Write(filepath.Join(tally, "go"), "")
	for _, id := range ids {
		check := w.Expect(task.Review, "wait", id).Checks[0]
		require.True(t, check.OK && !check.Flaky, check.Output)
	}
}

func TestInitWritesTrustedSettingsAndTriesThem(t *testing.T) {
	w := worldWith(t, `touch new`, "")
	w.Write("Makefile", "test:\n\ttest -e Makefile\n")
	w.Commit("Add a Makefile")
	var done struct{ Results []task.Check }
	require.Equal(t, 0, w.JSON(&done, "init"))
	require.True(t, done.Results[0].OK)
	require.Contains(t, w.Read(".router/harness-router.yaml"), "make test")
	require.Equal(t, task.Passed, w.Expect(task.Review, "run", "go").Verdict)
}

func TestCheckPathsMayStartAtTheRoot(t *testing.T) {
	w, _ := withTally(t, `mkdir -p web lib/api; touch web/page lib/api/route`, `
- {run: "true dot", paths: [./web]}
- {run: "true slash", paths: [/web/]}
- {run: "true all", paths: [.]}
- {run: "true elsewhere", paths: [./api]}`)
	var ran []string
	for _, check := range w.Expect(task.Review, "run", "go").Checks {
		ran = append(ran, check.Command)
	}
	require.Equal(t, []string{"true dot", "true slash", "true all"}, ran)
}

func TestARepairThatOnlyInstallsADependencyIsCheckedAgain(t *testing.T) {
	w := worldWith(t, `if [ -e needs ]; then mkdir deps; touch deps/lib; fi; touch needs`, "checks: ['test ! -e needs -o -e deps/lib']\n")
	w.Write(".gitignore", "deps\n")
	w.Commit("Ignore dependencies")
	done := w.Expect(task.Review, "run", "go")
	require.Equal(t, task.Passed, done.Verdict)
	require.Len(t, done.Attempts, 1)
}

func TestAResumeRunsAFailedCheckAgain(t *testing.T) {
	w, tally := withTally(t, `touch needs`, `- 'test ! -e needs -o -e $TALLY/database'`)
	w.Expect(task.Failed, "run", "go")
	w.Write(filepath.Join(tally, "database"), "up")
	w.Task("resume")
	require.Equal(t, task.Passed, w.Expect(task.Review, "wait").Verdict)
}

func TestARepairThatTakesTheWholeChangeBackIsNoSuccess(t *testing.T) {
	w := worldWith(t, `if [ -e broken ]; then rm broken; else touch broken; echo Added it; fi`, "checks: ['test ! -e broken']\n")
	failed := w.Expect(task.Failed, "run", "go")
	require.Equal(t, task.OutcomeChecksFailed, failed.Attempts[0].Outcome)
	require.Contains(t, failed.Error, "took the whole change back")
}
