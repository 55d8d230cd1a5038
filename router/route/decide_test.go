package route_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"troika/router/cost"
	"troika/router/route"
)

func TestEqualArmsKeepTheirOrder(t *testing.T) {
	request := checked(arm("c"), arm("a"), arm("b"), arm("d"))
	for seed := range uint64(20) {
		request.Seed = seed
		require.Equal(t, []string{"c", "a", "b"}, work(route.NewLearner(), request, func(string) bool { return false }))
	}
	decision := decide(nil, request)
	require.Equal(t, route.ByFingerprint, decision.Layer)
	require.Nil(t, decision.Candidates[0].USD, "an unknown cost is not zero")
}

func TestStartsCheapWithChecksAndStrongWithout(t *testing.T) {
	for _, scale := range []float64{1e-4, 1, 1e4} {
		request := checked(priced("dear", 1.5*scale), priced("cheap", 0.2*scale))
		decision := decide(nil, request)
		require.Equal(t, "cheap", decision.Adapter)
		require.Contains(t, decision.Reason, "dear is next if the checks fail")
		require.True(t, decision.Repair)

		request.Checks = false
		decision = decide(nil, request)
		require.Equal(t, "dear", decision.Adapter)
		require.False(t, decision.Repair)

		request.Checks, request.Config.Prefer = true, "quality"
		require.Equal(t, "dear", decide(nil, request).Adapter)
	}
}

func TestMatrixSendsLargeTasksToStrongModels(t *testing.T) {
	request := checked(withModel("small", "claude-haiku-4-5"), withModel("large", "claude-opus-4-8"))
	request.Text = "Fix the typo in the footer"
	require.Equal(t, "small", decide(nil, request).Adapter)
	request.Text = "从零搭建一个分布式任务队列"
	require.Equal(t, "large", decide(nil, request).Adapter)
}

func TestEscalatesPastTheModelThatFailed(t *testing.T) {
	request := checked(withModel("small", "claude-haiku-4-5"), withModel("twin", "claude-haiku-4-5"), withModel("large", "claude-opus-4-8"))
	request.Text = "Fix the typo in the footer"
	require.Equal(t, []string{"small", "large", "twin"}, work(route.NewLearner(), request, func(string) bool { return false }))

	request.Tried, request.Arms[0].Excluded = []route.Pair{request.Arms[0].Pair}, "out of quota"
	require.Equal(t, "twin", decide(nil, request).Adapter, "a spent quota says nothing of the model")
}

func TestHardLimits(t *testing.T) {
	for want, limit := range map[string]func(*route.Request){
		"logged out":            func(r *route.Request) { r.Arms[0].Excluded = "logged out" },
		"not among the vendors": func(r *route.Request) { r.Config.Vendors = []string{"B"} },
		"vendor is unknown":     func(r *route.Request) { r.Config.Vendors, r.Arms[0].Vendor = []string{"b"}, "" },
		"cannot take images":    func(r *route.Request) { r.Images, r.Arms[1].Images = true, true },
		"untested":              func(r *route.Request) { r.Arms[0].Untested = true },
		"try again in 2h0m": func(r *route.Request) {
			r.Arms[0].Quota = &cost.Quota{UsedPercent: 100, ResetAt: noon.Add(2 * time.Hour)}
		},
		"over the budget": func(r *route.Request) {
			r.BudgetUSD, r.Arms[0].ListUSD, r.Arms[1].ListUSD = new(1.0), new(1.1), new(0.9)
		},
	} {
		request := checked(arm("a"), arm("b"))
		limit(&request)
		decision := decide(nil, request)
		require.Equal(t, "b", decision.Adapter, want)
		require.Contains(t, decision.Candidates[1].Excluded, want)
	}
	untested := checked(route.Arm{Pair: pair("a"), Untested: true})
	require.Contains(t, decide(nil, untested).Reason, "doctor --live")
	untested.Pin = pair("a")
	require.True(t, decide(nil, untested).Available)
	require.Contains(t, decide(nil, checked()).Reason, "troika doctor")
}

func TestEstimatesNeverBlockTheFirstAttempt(t *testing.T) {
	request := checked(priced("dear", 3), priced("cheap", 1))
	request.BudgetUSD = new(0.1)
	require.Contains(t, decide(nil, request).Reason, "nothing is likely to fit")
	require.Equal(t, []string{"cheap"}, work(route.NewLearner(), request, func(string) bool { return false }))
	request.BudgetUSD = new(0.0)
	require.Contains(t, decide(nil, request).Reason, "budget is spent")
}

func TestTimeCounts(t *testing.T) {
	slow, quick := trial("slow", route.Passed), trial("quick", route.Passed)
	slow.Took, quick.Took = 12*time.Minute, 2*time.Minute
	learner := teach(teach(route.NewLearner(), 20, slow, route.Fate{}), 20, quick, route.Fate{})
	request := checked(priced("slow", 0.2), priced("quick", 1))
	require.Equal(t, "slow", decide(learner, request).Adapter)

	request.Tags = []string{"紧急"}
	require.Equal(t, "quick", decide(learner, request).Adapter)

	request.Tags, request.Deadline = nil, 10*time.Minute
	require.Equal(t, "about 12m, over the deadline of 10m", candidate(decide(learner, request), "slow").Excluded)
}

func TestSlowChecksFavourGettingItRightFirstTime(t *testing.T) {
	learner := route.NewLearner()
	for range 10 {
		for adapter, passes := range map[string]int{"cheap": 6, "dear": 9} {
			teach(learner, passes, trial(adapter, route.Passed), route.Fate{Landed: true})
			teach(learner, 10-passes, trial(adapter, route.Failed), route.Fate{})
		}
	}
	request := checked(priced("cheap", 0.1), priced("dear", 1))
	require.Equal(t, "cheap", decide(learner, request).Adapter)
	request.CheckTime = time.Hour
	require.Equal(t, "dear", decide(learner, request).Adapter)
}

func TestQuotaThatWouldExpireGoesFirst(t *testing.T) {
	plan := func(name string, used float64, reset time.Duration) route.Arm {
		a := priced(name, 1)
		a.Billing, a.Quota = cost.Subscription, &cost.Quota{UsedPercent: used, ResetAt: noon.Add(reset)}
		return a
	}
	decision := decide(nil, checked(plan("scarce", 92, 72*time.Hour), priced("metered", 1), plan("ample", 40, 72*time.Hour), plan("expiring", 40, 20*time.Minute)))
	require.Equal(t, "expiring", decision.Adapter)
	require.Equal(t, "scarce", decision.Candidates[3].Adapter)
	require.Equal(t, new(1.0), decision.Candidates[0].USD, "the list price is shown")
}

func TestAnEqualThatNeedsNoConsentGoesFirst(t *testing.T) {
	request := checked(route.Arm{Pair: pair("found"), NeedsConsent: true}, arm("named"))
	require.Equal(t, []string{"named", "found"}, work(route.NewLearner(), request, func(string) bool { return false }))
}

func TestEscalatesUnlessRescuesHaveProvedHopeless(t *testing.T) {
	request := checked(priced("a", 0.01), priced("b", 0.01), priced("dear", 50))
	request.Config.Prefer = "cost"
	learner, never := route.NewLearner(), func(string) bool { return false }
	require.Equal(t, []string{"a", "b", "dear"}, work(learner, request, never))
	for range 20 {
		work(learner, request, never)
	}
	request.Tried = []route.Pair{pair("a"), pair("b")}
	decision := decide(learner, request)
	require.False(t, decision.Available)
	require.Contains(t, decision.Reason, "no further attempt is worth its cost")

	request.Arms[0].Excluded, request.Arms[1].Excluded = "logged out", "out of quota"
	require.True(t, decide(learner, request).Available, "a login failure does not make the task a hard one")
}

func TestRepairIsOfferedWhileItPays(t *testing.T) {
	request := checked(arm("a"), arm("b"))
	request.Pin = pair("a")
	for verdict, want := range map[route.Verdict]bool{route.Passed: true, route.Failed: false} {
		repaired := trial("a", verdict)
		repaired.Repaired = true
		require.Equal(t, want, decide(teach(route.NewLearner(), 10, repaired, route.Fate{}), request).Repair)
	}
	request.Config.MaxAttempts = 1
	require.False(t, decide(nil, request).Repair)
}

func TestUrgentAndSensitiveTasksAreNotExperiments(t *testing.T) {
	learner := teach(route.NewLearner(), 75, trial("known", route.Passed), route.Fate{Landed: true})
	teach(learner, 25, trial("known", route.Passed), route.Fate{Discarded: true})
	request := checked(arm("known"), arm("new"))
	decision := decide(learner, request)
	require.Equal(t, "new", decision.Adapter)
	for _, tag := range []string{"urgent", "Sensitive", "敏感"} {
		request.Tags = []string{tag}
		require.Equal(t, "known", decide(learner, request).Adapter, tag)
	}
}

func TestClassifierSettlesOnlyCloseCalls(t *testing.T) {
	var offered []route.Pair
	answering := func(pick string, err error) route.Request {
		request := checked(arm("a"), arm("b"), route.Arm{Pair: pair("barred"), Excluded: "logged out"})
		offered = nil
		request.Classify = func(_ context.Context, _ string, options []route.Pair) (route.Pair, error) {
			offered = options
			return pair(pick), err
		}
		return request
	}
	decision := decide(nil, answering("b", nil))
	require.Equal(t, []route.Pair{pair("a"), pair("b")}, offered)
	require.Equal(t, "b", decision.Adapter)
	require.Equal(t, "b", decision.Candidates[0].Adapter)
	require.Equal(t, route.ByClassifier, decision.Layer)

	for want, request := range map[string]route.Request{"not on offer": answering("barred", nil), "timed out": answering("b", errors.New("it\ntimed out"))} {
		decision := decide(nil, request)
		require.Equal(t, "a", decision.Adapter)
		require.Equal(t, route.ByFingerprint, decision.Layer)
		require.Regexp(t, `^[^\n]*classifier was passed over[^\n]*`+want, decision.Reason)
	}

	request := answering("b", nil)
	decide(teach(route.NewLearner(), 8, trial("b", route.Failed), route.Fate{}), request)
	request.Tags = []string{"sensitive"}
	decide(nil, request)
	require.Nil(t, offered)
}
