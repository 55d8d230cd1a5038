package stories

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/e2e/rig"
	"troika/router"
	"troika/router/route"
	"troika/router/route/replay"
	"troika/router/task"
)

const (
	breaks  = `touch broken`
	works   = `cat > done.txt`
	guarded = "checks: ['test ! -e broken || { echo remove-broken; false; }']\n"
)

// worldOfTwo has the harnesses first and second, which are these scripts.
func worldOfTwo(t *testing.T, first, second, more string) *rig.World {
	t.Parallel()
	w := rig.NewWorld(t)
	w.Config("adapters:\n" + shellAdapter("first", first) + shellAdapter("second", second) + more)
	return w
}

func routeOf(w *rig.World, args ...string) (decision route.Decision) {
	w.JSON(&decision, append([]string{"route"}, args...)...)
	return decision
}

func attemptsOf(done task.Task) (attempts []string) {
	for _, a := range done.Attempts {
		attempts = append(attempts, a.Adapter+" "+string(a.Outcome))
	}
	return attempts
}

// evidence is how many tasks the win table has for each adapter.
func evidence(w *rig.World, args ...string) map[string]float64 {
	var stats router.Stats
	w.JSON(&stats, append([]string{"stats"}, args...)...)
	tasks := map[string]float64{}
	for _, row := range stats.Wins {
		if row.Kind == "" && row.Tasks > 0 {
			tasks[row.Adapter] = row.Tasks
		}
	}
	return tasks
}

func TestRulesBindATaskToItsPairAndFallbacks(t *testing.T) {
	w := worldOfTwo(t, works, breaks, guarded+`rules:
- {if: {has_keyword: [登录], or_touch_paths: ["auth*"]}, then: {adapter: second, model: careful, max_turns: 7}}
- {if: {has_tag: [backed], or_touches_package_json_dep: ["@kit/*"]}, then: {adapter: second, fallback: [first]}}
`)
	w.Write("server/auth/session.go", "package auth\n")
	require.Nil(t, routeOf(w, "Add a footer").Rule)
	decision := routeOf(w, "给 session.go 加上限流")
	require.Equal(t, 1, *decision.Rule)
	require.Equal(t, route.Pair{Adapter: "second", Model: "careful"}, decision.Pair)
	require.Equal(t, 7, decision.Limits.MaxTurns)

	require.Equal(t, []string{"second checks_failed"}, attemptsOf(w.Expect(task.Failed, "run", "修复登录")))
	require.Equal(t, []string{"second checks_failed", "first success"}, attemptsOf(w.Expect(task.Review, "run", "--tag", "backed", "go")))
	require.Equal(t, []string{"first success"}, attemptsOf(w.Expect(task.Review, "run", "--adapter", "first", "修复登录")))

	w.Write("package.json", `{"dependencies": {"@kit/core": "1"}}`)
	require.Equal(t, 2, *routeOf(w, "Add a footer").Rule)
}

func TestRuleWhoseHarnessIsMissingRunsNothingElse(t *testing.T) {
	w := worldOfTwo(t, works, works, "  gone: {kind: cli-stdin, bin: /no/such/program}\nrules: [{if: {has_tag: secret}, then: {adapter: gone}}]\n")
	decision := routeOf(w, "--tag", "secret", "go")
	require.False(t, decision.Available)
	require.Equal(t, "gone", decision.Adapter)
	var refusal struct{ Error string }
	require.NotZero(t, w.JSON(&refusal, "run", "--tag", "secret", "go"))
	require.Contains(t, refusal.Error, "rule 1")
	require.Contains(t, refusal.Error, "/no/such/program")
}

func TestHarnessRepairsOnceWithTheChecksOutput(t *testing.T) {
	w := worldOfTwo(t, `if grep -q remove-broken; then mv broken mended; else touch broken; fi`, works, guarded)
	done := w.Expect(task.Review, "run", "go")
	require.Equal(t, []string{"first success"}, attemptsOf(done))
	require.Equal(t, 1, done.Attempts[0].Repairs)
	require.Contains(t, w.Troika("diff").Stdout, "mended")
}

func TestFailedChecksEscalateOnAFreshTreeAndTeach(t *testing.T) {
	w := worldOfTwo(t, breaks, works, guarded)
	done := w.Expect(task.Review, "run", "go")
	require.Equal(t, []string{"first checks_failed", "second success"}, attemptsOf(done))
	require.NotContains(t, w.Troika("diff").Stdout, "broken")

	decision := routeOf(w, "再来一个")
	require.Equal(t, "second", decision.Adapter)
	require.Equal(t, route.ByHistory, decision.Layer)
	w.Troika("stop")
	require.Equal(t, map[string]float64{"first": 1, "second": 1}, evidence(w), "what was learned outlives the engine")
	require.Empty(t, evidence(w, "--reset"))
	require.Equal(t, "first", routeOf(w, "再来一个").Adapter)
}

func TestOneAttemptMeansNoRepairAndNoEscalation(t *testing.T) {
	done := worldOfTwo(t, breaks, works, guarded+"max_attempts: 1\n").Expect(task.Failed, "run", "go")
	require.Equal(t, []string{"first checks_failed"}, attemptsOf(done))
	require.Zero(t, done.Attempts[0].Repairs)
}

func TestSpentBudgetStopsTheCascade(t *testing.T) {
	w := worldOfTwo(t, `touch broken; mkdir -p .router-artifacts; echo '{"usd": 2}' > .router-artifacts/cost.json`, works, guarded)
	require.Len(t, w.Expect(task.Failed, "run", "--budget", "2usd", "go").Attempts, 1)
}

func TestUnreliableChecksNeitherEscalateNorTeach(t *testing.T) {
	for name, check := range map[string]string{
		"flake":       `'test -e seen || { touch seen; false; }'`,
		"red on base": `"false"`,
		"timeout":     `{run: sleep 4000, timeout: 1s}`,
	} {
		t.Run(name, func(t *testing.T) {
			w := worldOfTwo(t, works, works, "checks: ["+check+"]\n")
			done := w.Expect(task.Review, "run", "go")
			require.Equal(t, []string{"first success"}, attemptsOf(done))
			require.Zero(t, done.Attempts[0].Repairs)
			require.Empty(t, evidence(w))
		})
	}
}

func TestDiscardsAndUndoneLandingsTeachWithoutChecks(t *testing.T) {
	w := worldOfTwo(t, works, works, "")
	w.Expect(task.Review, "run", "one")
	w.Expect(task.Discarded, "discard")
	require.Equal(t, "second", w.Expect(task.Landed, "run", "--land", "two").Adapter)
	landed := routeOf(w, "three").Candidates[0]
	require.Equal(t, "second", landed.Adapter)

	w.Expect(task.Review, "undo")
	require.Less(t, routeOf(w, "--adapter", "second", "three").Candidates[0].Success, landed.Success-0.1)
}

func TestClassifierSettlesACloseCallOrIsPassedOver(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"choices": [{"message": {"content": "2"}}]}`)
	}))
	t.Cleanup(server.Close)
	w := worldOfTwo(t, works, works, fmt.Sprintf("classifier: {base_url: %q, model: tiny, timeout_sec: 60}\n", server.URL))
	require.Equal(t, route.ByClassifier, routeOf(w, "go").Layer)
	require.Equal(t, "second", w.Expect(task.Review, "run", "go").Adapter)

	server.Close()
	decision := routeOf(w, "go")
	require.True(t, decision.Available)
	require.Contains(t, decision.Reason, "classifier was passed over")
}

func TestReplayReportsAgainstTheBestSingleArm(t *testing.T) {
	w := worldOfTwo(t, works, works, "")
	file := filepath.Join(w.Root, "outcomes.jsonl")
	w.Write(file, `{"text": "fix it", "outcomes": {"a/x": {"ok": false, "usd": 0.25}, "b/y": {"ok": true, "usd": 1}, "c/z": {"ok": true, "usd": 0}}}`)
	var report replay.Report
	require.Zero(t, w.JSON(&report, "replay", file, "--without", "c/", "--false-pass", "0"))
	require.Equal(t, replay.Single{Arm: "b/y", Success: 1, USD: 1}, report.BestSingle)
	require.Equal(t, []float64{1, 1.25}, []float64{report.Success, report.USD})
}
