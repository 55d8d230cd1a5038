package route_test

import (
	"context"
	"time"

	"troika/router/config"
	"troika/router/route"
)

var noon = time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)

func pair(adapter string) route.Pair { return route.Pair{Adapter: adapter} }

func arm(adapter string) route.Arm { return route.Arm{Pair: pair(adapter), Vendor: adapter} }

func priced(adapter string, usd float64) route.Arm {
	a := arm(adapter)
	a.ListUSD = &usd
	return a
}

func withModel(adapter, model string) route.Arm {
	a := arm(adapter)
	a.Model = model
	return a
}

// checked is an ordinary task in a repository that has checks.
func checked(arms ...route.Arm) route.Request {
	return route.Request{Text: "Add a settings page", Repo: "repo", Arms: arms, Checks: true, Config: &config.Config{}, Now: noon}
}

func decide(learner *route.Learner, request route.Request) route.Decision {
	return route.Decide(context.Background(), learner, request)
}

func trial(adapter string, verdict route.Verdict) route.Trial {
	return route.Trial{Pair: pair(adapter), Repo: "repo", Kind: "feature", Verdict: verdict, At: noon}
}

// teach reports a trial many times, with its fate if it has one.
func teach(learner *route.Learner, times int, trial route.Trial, fate route.Fate) *route.Learner {
	for range times {
		learner.Attempted(trial)
		learner.Judged(trial, fate)
	}
	return learner
}

func candidate(decision route.Decision, adapter string) route.Candidate {
	for _, c := range decision.Candidates {
		if c.Adapter == adapter {
			return c
		}
	}
	panic("no candidate " + adapter)
}

// work runs one task as the engine would, with checks that catch every mistake. It
// returns the adapters that were tried, in order.
func work(learner *route.Learner, request route.Request, right func(adapter string) bool) (tried []string) {
	for {
		decision := decide(learner, request)
		if !decision.Available {
			return tried
		}
		tried = append(tried, decision.Adapter)
		done := route.Trial{Pair: decision.Pair, Repo: request.Repo, Kind: decision.Fingerprint.Kind, Tags: request.Tags,
			After: request.Tried, Verdict: route.Failed, At: request.Now}
		if right(decision.Adapter) {
			done.Verdict = route.Passed
			teach(learner, 1, done, route.Fate{Landed: true})
			return tried
		}
		learner.Attempted(done)
		request.Tried = append(request.Tried, decision.Pair)
	}
}
