package router

import (
	"context"
	"fmt"
	"hash/fnv"
	"os"
	"slices"
	"time"

	"troika/router/cost"
	"troika/router/excerpt"
	"troika/router/route"
	"troika/router/run"
	"troika/router/store"
	"troika/router/task"
)

// standing is what the engine has seen of an adapter lately.
type standing struct {
	// RestUntil keeps the adapter out of automatic routing, for the reason in Rest.
	RestUntil time.Time   `json:"rest_until,omitzero"`
	Rest      string      `json:"rest,omitempty"`
	Quota     *cost.Quota `json:"quota,omitempty"`
	// Proven says that a task has worked on a route that ships untested.
	Proven bool `json:"proven,omitempty"`
}

func (s *Service) standingOf(adapter string) (standing, error) {
	return store.Fact[standing](s.store, "standing/"+adapter)
}

func (s *Service) changeStanding(adapter string, change func(*standing)) error {
	s.learning.Lock()
	defer s.learning.Unlock()
	current, err := s.standingOf(adapter)
	if err != nil {
		return err
	}
	before := current
	if change(&current); current == before {
		return nil
	}
	return s.store.Put("standing/"+adapter, current)
}

// decide chooses the pair for the task's next attempt.
func (j *job) decide(ctx context.Context, record *store.Record, tried []route.Pair) (route.Decision, error) {
	seed := fnv.New64a()
	seed.Write([]byte(excerpt.Clip(j.about, 4096)))
	deadline, _ := time.ParseDuration(record.Options.Deadline) // checked when it was sent
	request := route.Request{
		Text: j.about, Tags: record.Options.Tags, Repo: repoKey(j.repo), Root: j.repo.Root, Images: len(record.Private.Images) > 0,
		Files: func() []string {
			names, _ := j.repo.Files(ctx) // without them the fingerprint is only coarser
			return names
		},
		ReadFile:     func(name string) []byte { return readStart(os.DirFS(j.repo.Root), name, 1<<20) },
		Config:       &j.config.Config,
		Pin:          route.Pair{Adapter: record.Options.Adapter, Model: record.Options.Model},
		BudgetUSD:    j.budgetLeft(record),
		BudgetYields: j.parent == nil && record.Options.Budget == "" && len(record.Attempts) == 0,
		Deadline:     deadline,
		Checks:       len(j.config.Checks) > 0 || record.Options.Verify || j.config.Plans.Verify,
		CheckTime:    j.checks.Typical(repoKey(j.repo)),
		Tried:        tried,
		AttemptsLeft: j.config.MaxAttempts - j.tried,
		Classify:     j.options.Classifier(ctx, &j.config.Config, j.proxied("")),
		Now:          time.Now(),
		Seed:         seed.Sum64(),
	}
	arms, rests, err := j.arms(request.Pin)
	if err != nil {
		return route.Decision{}, err
	}
	request.Arms = slices.Clone(arms)
	for i, arm := range arms {
		if arm.Excluded == "" {
			request.Arms[i].Excluded = rests[arm.Adapter]
		}
	}
	decision := route.Decide(ctx, j.learner, request)
	if !decision.Available && len(rests) > 0 && len(tried) == 0 {
		// With nothing else to try, see whether the user has since logged in or topped up.
		request.Arms = arms
		decision = route.Decide(ctx, j.learner, request)
	}
	return decision, nil
}

// arms lists every pair with the hard limits that the router can see, and why each resting adapter rests.
func (j *job) arms(pin route.Pair) (arms []route.Arm, rests map[string]string, err error) {
	rests = map[string]string{}
	latest := j.latest()
	for _, harness := range j.candidates {
		profile := harness.Profile()
		arm := route.Arm{Vendor: profile.Vendor, Billing: profile.Billing, Images: profile.Abilities.Images}
		switch {
		case profile.Missing != "":
			arm.Excluded = missing(profile)
		case j.config.Allows(profile.Vendor) && !latest.Allows(profile.Vendor):
			arm.Excluded = vendorOf(profile) + " is not among the vendors that may see the code: add it to vendors to allow it"
		case profile.Outside && j.readOnly:
			arm.Excluded = "it runs outside Troika, so it cannot be kept to reading: add another harness for planning and judging"
		default:
			seen, err := j.standingOf(profile.Name)
			if err != nil {
				return nil, nil, err
			}
			if time.Now().Before(seen.RestUntil) {
				rests[profile.Name] = seen.Rest
			}
			if spent := j.withinPeriods(profile, pin, latest.Budgets); spent != nil {
				rests[profile.Name] = spent.Error()
			}
			arm.Quota, arm.Untested = seen.Quota, profile.Untested && !seen.Proven
			if arm.NeedsConsent, arm.Excluded, err = j.consentFor(profile, pin); err != nil {
				return nil, nil, err
			}
		}
		models := profile.Models
		if len(models) == 0 {
			models = []string{""}
		}
		for _, model := range models {
			arm.Pair, arm.RealModel = route.Pair{Adapter: profile.Name, Model: model}, realModel(profile, model)
			arms = append(arms, arm)
		}
	}
	return arms, rests, nil
}

func missing(profile run.Profile) string {
	if profile.Install == "" {
		return profile.Missing
	}
	return fmt.Sprintf("%s; install it with `%s`", profile.Missing, profile.Install)
}

func realModel(profile run.Profile, model string) string {
	if real, ok := profile.Aliases[model]; ok {
		return real
	}
	return model
}

func (j *job) harness(adapter string) (run.Harness, error) {
	return harnessNamed(j.candidates, adapter)
}

// harnessNamed returns a harness that is ready to run.
func harnessNamed(harnesses []run.Harness, adapter string) (run.Harness, error) {
	for _, harness := range harnesses {
		if profile := harness.Profile(); profile.Name == adapter && profile.Missing != "" {
			return nil, Errorf(NoHarness, "%s", missing(profile))
		} else if profile.Name == adapter {
			return harness, nil
		}
	}
	return nil, Errorf(NoHarness, "the config has no adapter %s; name another of those that `troika doctor` lists", adapter)
}

func triedPairs(attempts []task.Attempt) (pairs []route.Pair) {
	for _, a := range attempts {
		if !a.MergesLeaves() {
			pairs = append(pairs, pairOf(a))
		}
	}
	return pairs
}
