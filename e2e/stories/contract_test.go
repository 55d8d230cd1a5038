package stories

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/e2e/rig"
	"troika/router"
	"troika/router/task"
)

func TestCommandWithNoIDNeverTakesAnotherTaskThanDiffShows(t *testing.T) {
	w := worldWith(t, `touch new; ! grep -q badly`, "")
	good := w.Expect(task.Review, "run", "go")
	bad := w.Expect(task.Failed, "run", "go badly")
	refused(t, w, string(good.ID), "land")
	refused(t, w, string(bad.ID), "discard")
	refused(t, w, "empty", "discard", "")
	refused(t, w, "approve --help", "approve", "--always", "--sandboxed")

	var older []task.Row
	w.JSON(&older, "ls", "--before", string(bad.ID[:8]))
	require.Len(t, older, 1)
	w.Expect(task.Discarded, "discard", string(bad.ID[:8]))
	require.Equal(t, good.ID, w.Expect(task.Landed, "land").ID)
}

func TestClientThatWaitsOutlivesTheEngine(t *testing.T) {
	w := worldWith(t, `touch new; sleep 6001`, "")
	var printed strings.Builder
	run := w.Command("run", "--json", "go")
	run.Stdout = &printed
	require.NoError(t, run.Start())
	w.Until("the harness", func() bool { return w.Started("sleep 6001") })
	engine, err := os.FindProcess(w.EnginePID())
	require.NoError(t, err)
	require.NoError(t, engine.Kill())

	require.Error(t, run.Wait())
	var stopped task.Task
	require.NoError(t, json.Unmarshal([]byte(printed.String()), &stopped))
	require.Equal(t, task.Interrupted, stopped.State, stopped.Error)
	require.Equal(t, 1, stopped.Change.Files)
}

func TestRefusedLandingFailsRunWithLand(t *testing.T) {
	w := worldWith(t, `touch new`, "")
	hook := w.Path(".git/hooks/pre-commit")
	w.Write(hook, "#!/bin/sh\necho not-today; exit 1\n")
	require.NoError(t, os.Chmod(hook, 0o755))
	held, code := w.Task("run", "--land", "go")
	require.Equal(t, task.Review, held.State)
	require.Contains(t, held.Error, "not-today")
	require.Equal(t, 1, code)
}

func TestMissingCredentialMovesOnAndCountsAgainstNobody(t *testing.T) {
	w := worldWith(t, ``, "")
	w.Config(`
credentials: {key: {from_env: MY_KEY}}
rules: [{if: {has_keyword: go}, then: {adapter: keyed, fallback: [open]}}]
adapters:
  keyed: {kind: cli-stdin, bin: sh, args: [-c, "touch new"], env: {TOKEN: "{{CRED.key}}"}}
` + shellAdapter("open", `touch new`))
	require.Contains(t, w.Troika("doctor").Stdout, "MY_KEY is not set")
	done := w.Expect(task.Review, "run", "go")
	require.Equal(t, []string{"keyed login", "open success"}, attemptsOf(done))
	require.NotContains(t, evidence(w), "keyed")

	w.Env = w.Env.With("MY_KEY=open-sesame-123")
	require.Equal(t, "keyed", routeOf(w, "go").Adapter)
}

func TestSecretsStayOffCommandLinesAndOutOfCutOutput(t *testing.T) {
	w := worldWith(t, ``, "")
	w.Env = w.Env.With("MY_KEY=open-sesame-and-let-me-in")
	const head = "credentials: {key: {from_env: MY_KEY}}\nadapters:\n  mine: {kind: cli-stdin, bin: sh, "
	w.Config(head + `args: [--key, "{{CRED.key}}"]}`)
	refused(t, w, "command line", "run", "go")

	w.Config(head + `args: [-c, 'printf "%04080d$T\n" 0; printf "$T%0585d" 0 >&2; exit 1'], env: {T: "{{CRED.key}}"}}`)
	failed := w.Expect(task.Failed, "run", "go")
	for _, text := range []string{w.Troika("logs").Stdout, failed.Error, w.Read(filepath.Join(failed.Artifacts, "timeline.md"))} {
		require.NotContains(t, text, "open-sesame")
		require.NotContains(t, text, "let-me-in")
	}
}

func TestRouteReadsNoSecretThatAnUntrustedFileNames(t *testing.T) {
	w := worldWith(t, `echo ordinary-words`, "")
	w.Env = w.Env.With("WORDS=ordinary-words")
	w.Write(router.RepoConfigFile, "credentials: {key: {from_env: WORDS}}")
	require.True(t, routeOf(w, "go").Available)
	w.Write(router.RepoConfigFile, "")
	require.Equal(t, "ordinary-words", w.Expect(task.Answered, "run", "go").Summary, "a secret that was read is masked from then on")
}

func TestSpentDayBudgetSendsTasksToWhatCostsNothing(t *testing.T) {
	w := worldWith(t, `mkdir .router-artifacts; echo '{"usd": 2}' > .router-artifacts/cost.json`, `  plan: {kind: cli-stdin, bin: sh, args: [-c, "echo {{MAX_TURNS}}"], billing: subscription}
budgets: {day: 1usd}
rules: [{if: {has_keyword: go}, then: {adapter: mine, fallback: [plan]}}]`)
	rig.StayInOneDay()
	require.Equal(t, "mine", w.Expect(task.Answered, "run", "go").Adapter)
	second := w.Expect(task.Answered, "run", "go")
	require.Equal(t, []string{"plan success"}, attemptsOf(second))
	require.Equal(t, "1000", second.Summary, "with no cap on turns, a program is not told 0")
}

func TestDayBudgetHoldsForATaskThatWasAlreadyQueued(t *testing.T) {
	w := worldWith(t, `touch started; until [ -e go ]; do sleep 0.05; done
		mkdir .router-artifacts; echo '{"usd": 2}' > .router-artifacts/cost.json`, "concurrency: 1\nbudgets: {day: 1usd}")
	rig.StayInOneDay()
	w.Task("run", "--detach", "first")
	awaitFile(w, "started")
	first := w.Expect(task.Running, "show")
	w.Task("run", "--detach", "second")
	w.Until("the second is routed", func() bool { return len(w.Expect(task.Queued, "show").Attempts) > 0 })
	w.Write(filepath.Join(first.Worktree, "go"), "")
	require.Contains(t, w.Expect(task.Failed, "wait").Error, "budgets.day")
}

func TestResumedAttemptStillTeachesAndALiveOneTakesANewBudget(t *testing.T) {
	w := worldWith(t, `[ -e new ] || { touch new; sleep 6001; }`, guarded)
	w.Task("run", "--detach", "go")
	awaitFile(w, "new")
	w.Expect(task.Cancelled, "cancel")
	w.Task("resume")
	w.Expect(task.Review, "wait")
	require.Contains(t, evidence(w), "mine")

	w.Task("run", "--detach", "--budget", "1usd", "go")
	awaitFile(w, "new")
	id := string(w.Expect(task.Running, "show").ID)
	refused(t, w, "deadline", "reply", id, "more", "--deadline", "1h")
	require.Equal(t, "3usd", w.Expect(task.Running, "reply", id, "more", "--budget", "3usd").Options.Budget)
}

func TestDoctorProvesOnlyAnAdapterThatExists(t *testing.T) {
	w := worldWith(t, `echo hello > hello.txt`, "")
	refused(t, w, "theirs", "doctor", "--live", "--adapter", "theirs")
	var found router.Diagnosis
	require.Zero(t, w.JSON(&found, "doctor", "--live", "--adapter", "mine"))
	require.True(t, found.Harnesses[0].Live.OK)
	require.Empty(t, evidence(w))
}

func TestHarnessAndDataMayLieInsideTheRepository(t *testing.T) {
	w := worldWith(t, ``, "")
	w.TroikaHome = w.Path("data")
	w.Env = w.Env.With("TROIKA_HOME=" + w.TroikaHome)
	w.Config("adapters: {mine: {kind: cli-stdin, bin: ./tools/agent}}")
	w.Write("tools/agent", "#!/bin/sh\nls -A data\n")
	require.NoError(t, os.Chmod(w.Path("tools/agent"), 0o755))
	require.Equal(t, "config.yaml", w.Expect(task.Answered, "run", "--repo", "tools", "go").Summary)
}
