package router

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"troika/router/route"
	"troika/router/store"
	"troika/router/task"
	"troika/worktree"
)

const learnerKey = "learner"

func (s *Service) loadLearner() error {
	s.learner = route.NewLearner()
	summary, err := store.Fact[json.RawMessage](s.store, learnerKey)
	if err != nil || summary == nil {
		return err
	}
	return s.learner.UnmarshalBinary(summary)
}

// teach changes what is known, and stores it.
func (s *Service) teach(lesson func(*route.Learner)) error {
	s.learning.Lock()
	defer s.learning.Unlock()
	lesson(s.learner)
	summary, err := s.learner.MarshalBinary()
	if err != nil {
		return err
	}
	return s.store.Put(learnerKey, json.RawMessage(summary))
}

// Forget drops everything that routing has learned. Tasks and the bill stay.
func (s *Service) Forget(context.Context, Caller, struct{}) (struct{}, error) {
	return struct{}{}, s.teach((*route.Learner).Reset)
}

// trialOf returns an attempt as evidence. ok is false when it says nothing of the pair's quality.
func trialOf(repo *worktree.Repo, record *store.Record, number int) (trial route.Trial, ok bool) {
	a := record.Attempt(number)
	trial = route.Trial{
		Pair: pairOf(*a), Repo: repoKey(repo), Tags: record.Options.Tags,
		Kind: record.Private.Fingerprint.Kind, Complexity: record.Private.Fingerprint.Complexity,
		Verdict: route.Unchecked, Repaired: a.Repairs > 0, USD: a.Cost.USD, Took: time.Duration(a.WorkedMS) * time.Millisecond, At: time.Now(),
	}
	for _, earlier := range record.Attempts[:number-1] {
		if wentWrong(record, earlier) && record.Options.BestOf < 2 {
			trial.After = append(trial.After, pairOf(earlier))
		}
	}
	flaky := slices.ContainsFunc(a.Checks, func(check task.Check) bool { return check.Flaky })
	switch {
	case slices.Contains(record.Options.Tags, trialTag), a.MergesLeaves():
		return trial, false
	case wentWrong(record, *a):
		trial.Verdict = route.Failed
	case a.Outcome != task.OutcomeSuccess:
		return trial, false
	case a.Verdict == task.Passed && !flaky:
		trial.Verdict = route.Passed
	}
	return trial, true
}

// wentWrong reports whether the pair itself failed the task, and not its vendor, a limit or the setup.
func wentWrong(record *store.Record, a task.Attempt) bool {
	return a.Outcome == task.OutcomeChecksFailed || a.Outcome == task.OutcomeError && !slices.Contains(record.Private.Blameless, a.Number)
}

func pairOf(a task.Attempt) route.Pair { return route.Pair{Adapter: a.Adapter, Model: a.Model} }

func (s *Service) learnFromAttempt(repo *worktree.Repo, record *store.Record, number int) error {
	trial, ok := trialOf(repo, record, number)
	if !ok {
		return nil
	}
	return s.teach(func(l *route.Learner) { l.Attempted(trial) })
}

// learnFromFate learns what the user made of a task: landed, discarded, or its landing undone.
func (s *Service) learnFromFate(repo *worktree.Repo, id task.ID, undone bool) error {
	record, err := s.store.Get(id)
	if err != nil || record.Chosen == 0 || record.Revision == record.Base.Files {
		return err
	}
	trial, ok := trialOf(repo, record, record.Chosen)
	if !ok {
		return nil
	}
	return s.teach(func(l *route.Learner) {
		l.Judged(trial, route.Fate{
			Landed: record.State == task.Landed, Discarded: record.State == task.Discarded, Undone: undone,
			FollowUps: record.Attempt(record.Chosen).FollowUps, TakenOver: record.Private.TakenOver,
		})
	})
}
