package stories

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/e2e/rig"
	"troika/router/task"
)

func costing(usd float64, script string) string {
	return fmt.Sprintf(`%s; mkdir .router-artifacts; echo '{"usd": %g}' > .router-artifacts/cost.json`, script, usd)
}

func rivalWorld(t *testing.T, more string) *rig.World {
	t.Parallel()
	w := rig.NewWorld(t)
	w.Config("adapters:\n" + shellAdapter("dear", costing(100, "echo dear > by.txt")) + shellAdapter("thrifty", costing(1, "echo thrifty > by.txt")) +
		shellAdapter("wrong", costing(0.5, "touch broken")) + more)
	return w
}

func TestBestOfChoosesAmongThoseThatPassAndCanBeOverruled(t *testing.T) {
	w := rivalWorld(t, "checks: [test ! -e broken]")
	done := w.Expect(task.Review, "run", "--best-of", "3", "go")
	require.Equal(t, "thrifty", done.Adapter)
	require.InDelta(t, 101.5, *done.Cost.USD, 1e-9)
	outcomes, numbers := map[string]task.Outcome{}, map[string]string{}
	for _, a := range done.Attempts {
		outcomes[a.Adapter], numbers[a.Adapter] = a.Outcome, fmt.Sprint(a.Number)
	}
	require.Equal(t, map[string]task.Outcome{"dear": "success", "thrifty": "success", "wrong": "checks_failed"}, outcomes)

	require.Contains(t, w.Troika("diff", "--attempt", numbers["dear"]).Stdout, "+dear")
	w.Expect(task.Review, "choose", string(done.ID), numbers["dear"])
	w.Expect(task.Landed, "land")
	require.Equal(t, "dear\n", w.Read("by.txt"))
}

func TestBestOfHasNoLeastBadWinner(t *testing.T) {
	w := rivalWorld(t, `checks: ["test ! -e broken -a ! -e by.txt"]`)
	require.Contains(t, w.Expect(task.Failed, "run", "--best-of", "3", "go").Error, "none of the 3 attempts passed")
}

func TestBlindJudgeCanOutweighCost(t *testing.T) {
	judge := `awk '/^Change [A-Z]:/ {c = substr($2, 1, 1)} /^\+dear/ {d = c} /^\+thrifty/ {t = c} END {printf "{\"%s\": 10, \"%s\": 2}", d, t}'`
	w := rivalWorld(t, shellAdapter("judge", judge)+"plans: {judge: judge}\nrules: [{if: {has_keyword: [go]}, then: {adapter: thrifty, fallback: [dear]}}]")
	require.Equal(t, "dear", w.Expect(task.Review, "run", "--best-of", "2", "go").Adapter)
}

func TestVerifierOfAnotherVendorTriggersARepair(t *testing.T) {
	t.Parallel()
	w := rig.NewWorld(t)
	w.Config("adapters:\n" +
		shellAdapter("author", `if grep -q "off by one"; then echo right > a.txt; else echo wrong > a.txt; fi`) +
		shellAdapter("second", `grep -q wrong a.txt && fault=true || fault=false; echo '[{"path": "a.txt", "line": 1, "text": "off by one?", "fault": '$fault'}]'`))
	done := w.Expect(task.Review, "run", "--verify", "--adapter", "author", "go")
	require.Equal(t, 1, done.Attempts[0].Repairs)
	require.Equal(t, []task.Comment{{Path: "a.txt", Line: 1, Text: "off by one?", Author: "second"}}, done.Findings)
	require.Contains(t, w.Troika("diff").Stdout, "+right")
}

func TestChangeThatNoOtherVendorCanVerifyDoesNotLandUnreviewed(t *testing.T) {
	w := worldWith(t, `touch new`, "")
	require.Equal(t, task.Unverified, w.Expect(task.Review, "run", "--verify", "--land", "go").Verdict)
}

func TestGoalGoesOnAcrossARestartUntilTheChecksPass(t *testing.T) {
	w := worldWith(t, `echo round >> rounds; [ $(wc -l < rounds) != 2 ] || { touch second; sleep 4000; }`,
		`checks: ["test $(wc -l < rounds) -ge 5"]`+"\nmax_attempts: 1")
	w.Task("run", "-d", "--goal", "go")
	awaitFile(w, "second")
	w.KillEngine()
	require.Equal(t, task.Passed, w.Expect(task.Review, "wait").Verdict)
	require.Equal(t, 5, strings.Count(w.Troika("diff").Stdout, "+round"))
}

func TestGoalStopsWithoutProgressAndAMessageReplacesItsInstruction(t *testing.T) {
	w := worldWith(t, `head -n 1 > instruction`, `checks: ["grep -q second instruction"]`)
	failed := w.Expect(task.Failed, "run", "--goal", "first")
	require.Contains(t, failed.Error, "no progress")
	w.Task("resume")
	require.Contains(t, w.Expect(task.Failed, "wait").Error, "3 rounds in a row", "a resume gets all its rounds anew")
	w.Task("reply", "second")
	require.Equal(t, "second\n", w.Read(filepath.Join(w.Expect(task.Review, "wait").Worktree, "instruction")))
}

// outrun starts a race, and has its deadline pass once the quick rival has.
func outrun(t *testing.T, flags ...string) *rig.World {
	w := worldWith(t, "touch quick", shellAdapter("slow", "sleep 4000"))
	// The quick one finishes with no deadline, so that a slow machine has the time for it.
	w.Task(append([]string{"run", "-d", "--best-of", "2", "go"}, flags...)...)
	w.Until("one rival has passed", func() bool {
		shown, _ := w.Task("show")
		return slices.Contains(attemptsOf(shown), "mine success")
	})
	w.Expect(task.Cancelled, "cancel")
	w.Task("resume", "--deadline", "1s")
	return w
}

func TestDeadlineEndsTheSlowRivalAndTheOtherWins(t *testing.T) {
	done := outrun(t).Expect(task.Review, "wait")
	require.Equal(t, "mine", done.Adapter)
	require.ElementsMatch(t, []string{"mine success", "slow limit"}, attemptsOf(done))
}

func TestTheWinnerAtTheDeadlineLandsIfThatWasAskedFor(t *testing.T) {
	w := outrun(t, "--land")
	w.Expect(task.Landed, "wait")
	require.FileExists(t, w.Path("quick"))
}

func TestMessageDuringARaceGoesToItsWinnerOnce(t *testing.T) {
	w, shared := planWorld(t, "concurrency: 1")
	w.Task("run", "-d", "--best-of", "2", "echo task >> $SHARED/runs; touch a; "+untilGo)
	w.Until("one rival runs", func() bool { return w.Read(filepath.Join(shared, "runs")) != "" })
	w.Task("reply", "echo message >> $SHARED/runs")
	w.Write(filepath.Join(shared, "go"), "")
	w.Expect(task.Review, "wait")
	require.Equal(t, "task\ntask\nmessage\n", w.Read(filepath.Join(shared, "runs")))
}

func TestVerifierThatIsTalkedRoundClearsItsFault(t *testing.T) {
	// The author changes nothing in its repair, and the verifier faults only its first reading.
	w, _ := planWorld(t, shellAdapter("author", "touch a")+shellAdapter("second",
		`[ -e $SHARED/seen ] && echo '[]' || { touch $SHARED/seen; echo '[{"path": "a", "line": 1, "text": "empty", "fault": true}]'; }`)+
		"rules: [{if: {has_keyword: [go]}, then: {adapter: author, fallback: [second]}}]")
	allowTwoAttempts(w)
	done := w.Expect(task.Review, "run", "--verify", "go")
	require.Equal(t, 1, done.Attempts[0].Repairs)
	require.Empty(t, done.Verdict)
}
