package route_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"troika/router/route"
)

func TestTenTasksAlreadyHelp(t *testing.T) {
	for name, request := range map[string]route.Request{
		"no prices":            checked(arm("bad"), arm("good")),
		"the bad one is cheap": checked(priced("bad", 0.01), priced("good", 1)),
	} {
		learner := route.NewLearner()
		for range 10 {
			work(learner, request, func(adapter string) bool { return adapter == "good" })
		}
		for seed := range uint64(20) {
			request.Seed = seed
			decision := decide(learner, request)
			require.Equal(t, "good", decision.Adapter, name)
			require.Equal(t, route.ByHistory, decision.Layer)
		}
		request.Text, request.Repo = "Write unit tests", "another"
		decision := decide(learner, request)
		require.Greater(t, candidate(decision, "good").Success, candidate(decision, "bad").Success, "evidence carries to other kinds and repositories")
	}
}

func TestFatesRankAsAUserWould(t *testing.T) {
	for _, verdict := range []route.Verdict{route.Passed, route.Unchecked} {
		var chances []float64
		for _, fates := range [][]route.Fate{
			{{Discarded: true}}, {{Landed: true, TakenOver: true}}, {{Landed: true, FollowUps: 2}}, {{}}, {{Landed: true}},
			{{Discarded: true}, {Landed: true}, {Discarded: true}}, {{Outscored: true}}, {{Discarded: true, Among: 4}},
		} {
			learner := route.NewLearner()
			for range 10 {
				learner.Attempted(trial("a", verdict))
				for i, fate := range fates {
					if i > 0 {
						learner.Withdraw(trial("a", verdict), fates[i-1])
					}
					learner.Judged(trial("a", verdict), fate)
				}
			}
			chances = append(chances, decide(learner, checked(arm("a"))).Candidates[0].Success)
		}
		require.IsIncreasing(t, chances[:5], verdict)
		require.InDelta(t, chances[0], chances[5], 0.01, "only the last word counts")
		require.Less(t, chances[0], chances[7], "blame is shared")
		require.Less(t, chances[6], chances[3])
	}
}

func TestChecksThatPassWrongWorkStopTheCheapStart(t *testing.T) {
	start := func(wrong route.Verdict) string {
		learner := route.NewLearner()
		for adapter, rights := range map[string]int{"cheap": 6, "dear": 9} {
			for range 10 {
				teach(learner, rights, trial(adapter, route.Passed), route.Fate{Landed: true})
				teach(learner, 10-rights, trial(adapter, wrong), route.Fate{Discarded: true})
			}
		}
		request := checked(priced("cheap", 0.05), priced("dear", 1))
		request.Tags = []string{"urgent"}
		return decide(learner, request).Adapter
	}
	require.Equal(t, "cheap", start(route.Failed))
	require.Equal(t, "dear", start(route.Passed))
}

func TestFailingAHardTaskCountsForLess(t *testing.T) {
	rescue := trial("rescuer", route.Failed)
	rescue.After = []route.Pair{pair("first")}
	learner := teach(teach(route.NewLearner(), 10, rescue, route.Fate{}), 10, trial("starter", route.Failed), route.Fate{})
	decision := decide(learner, checked(arm("starter"), arm("rescuer")))
	require.Greater(t, candidate(decision, "rescuer").Success, candidate(decision, "starter").Success+0.05)
}

// share runs tasks against arms with the given chances, and returns how often the wanted arm went first.
func share(learner *route.Learner, random *rand.Rand, request route.Request, tasks int, chances map[string]float64, want string) float64 {
	var hits float64
	for range tasks {
		request.Seed = random.Uint64()
		if work(learner, request, func(adapter string) bool { return random.Float64() < chances[adapter] })[0] == want {
			hits++
		}
	}
	return hits / float64(tasks)
}

func TestAnArmThatGetsWorseIsSoonDropped(t *testing.T) {
	for seed := range uint64(5) {
		learner, random, request := route.NewLearner(), rand.New(rand.NewPCG(seed, 0)), checked(arm("steady"), arm("fading"))
		require.Greater(t, share(learner, random, request, 500, map[string]float64{"steady": 0.75, "fading": 0.92}, "fading"), 0.7)
		later := map[string]float64{"steady": 0.75, "fading": 0.3}
		share(learner, random, request, 25, later, "")
		require.Less(t, share(learner, random, request, 100, later, "fading"), 0.25)
	}
}

func TestSpecialistsByRepository(t *testing.T) {
	learner, random, request := route.NewLearner(), rand.New(rand.NewPCG(1, 0)), checked(arm("a"), arm("b"))
	var hits float64
	for round := range 100 {
		for _, best := range []string{"a", "b"} {
			request.Repo = best
			chances := map[string]float64{"a": 0.4, "b": 0.4}
			chances[best] = 0.9
			if hit := share(learner, random, request, 1, chances, best); round >= 50 {
				hits += hit
			}
		}
	}
	require.Greater(t, hits, 90.0)
}

func TestOldEvidenceFades(t *testing.T) {
	learner, request := teach(route.NewLearner(), 10, trial("a", route.Failed), route.Fate{}), checked(arm("a"), arm("b"))
	require.Equal(t, "b", decide(learner, request).Adapter)
	request.Now = noon.Add(90 * 24 * time.Hour)
	require.InDelta(t, 5, candidate(decide(learner, request), "a").Tasks, 0.1)
	request.Now = noon.AddDate(5, 0, 0)
	require.Equal(t, "a", decide(learner, request).Adapter)
}

func TestBillsSetTheCostAndFindACheaperEqual(t *testing.T) {
	learner, request := route.NewLearner(), checked(arm("dear"), arm("cheap"))
	bills := map[string]float64{"dear": 2, "cheap": 0.1}
	for range 20 {
		done := trial(decide(learner, request).Adapter, route.Passed)
		done.USD = new(bills[done.Adapter])
		teach(learner, 1, done, route.Fate{Landed: true})
	}
	decision := decide(learner, request)
	require.Equal(t, "cheap", decision.Adapter)
	require.InDelta(t, 0.1, *decision.Candidates[0].USD, 0.001)
}

func busyLearner(tasks int) *route.Learner {
	learner, random := route.NewLearner(), rand.New(rand.NewPCG(1, 1))
	for range tasks {
		done := trial(fmt.Sprint("arm", random.IntN(8)), []route.Verdict{route.Passed, route.Passed, route.Failed}[random.IntN(3)])
		if done.USD, done.Took = new(random.Float64()), time.Minute; random.IntN(2) == 0 {
			done.Repo, done.After = fmt.Sprint("repo", random.Int()), []route.Pair{pair("arm0")}
		}
		teach(learner, 1, done, route.Fate{Landed: done.Verdict == route.Passed})
	}
	return learner
}

func TestSummaryIsBoundedAndSurvivesSaving(t *testing.T) {
	learner, request := busyLearner(20_000), checked(arm("arm1"), arm("arm2"))
	nonsense := trial("arm1", route.Passed)
	for _, usd := range []float64{math.NaN(), math.Inf(1), -1} {
		nonsense.USD = &usd
		learner.Attempted(nonsense)
	}
	saved, err := learner.MarshalBinary()
	require.NoError(t, err)
	require.Less(t, len(saved), 300_000)

	loaded := route.NewLearner()
	require.NoError(t, loaded.UnmarshalBinary(saved))
	require.ErrorContains(t, loaded.UnmarshalBinary([]byte(`{"version": 99}`)), "update Troika")
	require.Error(t, loaded.UnmarshalBinary(saved[:100]))
	require.Equal(t, decide(learner, request), decide(loaded, request))
	require.Equal(t, learner.Table(), loaded.Table())

	loaded.Reset()
	loaded.Judged(nonsense, route.Fate{Discarded: true})
	require.Equal(t, decide(nil, request), decide(loaded, request))
	require.Empty(t, loaded.Table())
}

func TestConcurrentTasksAreAllCounted(t *testing.T) {
	learner := route.NewLearner()
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			for range 5 {
				work(learner, checked(arm("a")), func(string) bool { return true })
				learner.Table()
			}
		})
	}
	group.Wait()
	require.InDelta(t, 40, learner.Table()[0].Tasks, 1)
}

func TestTableAndSavings(t *testing.T) {
	learner := route.NewLearner()
	require.Nil(t, learner.Savings())
	for i := range 40 {
		cheap, strong := trial("cheap", []route.Verdict{route.Passed, route.Failed}[i%2]), trial("strong", route.Passed)
		cheap.USD, strong.USD, strong.Kind = new(0.1), new(float64(1+i%2*2)), "fix"
		learner.Attempted(cheap)
		if i < 6 {
			learner.Attempted(strong)
		}
	}
	table := learner.Table()
	var rows []string
	for _, row := range table {
		rows = append(rows, row.Adapter+" "+row.Kind)
		require.IsIncreasing(t, []float64{0, row.Low, row.Success, row.High, 1})
		require.Nil(t, row.Seconds)
	}
	require.Equal(t, []string{"cheap ", "cheap feature", "strong ", "strong fix"}, rows)
	require.InDelta(t, 0.5, table[0].Success, 0.07)
	require.Less(t, table[0].High-table[0].Low, table[2].High-table[2].Low)

	savings := learner.Savings()
	require.Equal(t, pair("strong"), savings.Baseline)
	require.InDelta(t, 46*2-16, savings.USD, 1e-9)
	require.IsIncreasing(t, []float64{0, savings.Low, savings.USD, savings.High})
}

// BenchmarkDecide reports, as interleaved medians, how much a long history slows a decision.
func BenchmarkDecide(b *testing.B) {
	request := checked()
	for i := range 8 {
		request.Arms = append(request.Arms, withModel(fmt.Sprint("arm", i), ""))
	}
	huge := request
	huge.Text = strings.Repeat("日志 line of a pasted log, see lib/a.go\n", 25_000)
	empty, busy := route.NewLearner(), busyLearner(100_000)
	var took [3][]time.Duration
	for b.Loop() {
		for i, run := range []func(){func() { decide(empty, request) }, func() { decide(busy, request) }, func() { decide(empty, huge) }} {
			start := time.Now()
			run()
			took[i] = append(took[i], time.Since(start))
		}
	}
	median := func(i int) float64 { return float64(slices.Sorted(slices.Values(took[i]))[len(took[i])/2]) }
	b.ReportMetric(median(1)/median(0), "history/none")
	b.ReportMetric(median(1)/1e3, "µs/decision")
	b.ReportMetric(median(2)/1e6, "ms/megabyte")
}
