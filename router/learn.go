package router

import (
	"context"
	"encoding/json"
	"errors"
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
	return struct{}{}, errors.Join(s.teach((*route.Learner).Reset), s.store.DeleteAll(lessonsPrefix))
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

// lessonsPrefix keeps, by task, what the learner was last told of its fate.
const lessonsPrefix = "lessons/"

type lesson struct {
	Trial route.Trial
	Fate  route.Fate
}

// learnFromFate learns what has become of a task: judged, landed, discarded, or its landing
// undone. That replaces what was learned of it before, so a change of mind counts once.
func (s *Service) learnFromFate(repo *worktree.Repo, id task.ID, undone bool) error {
	record, err := s.store.Get(id)
	if err != nil || record.Chosen == 0 {
		return err
	}
	earlier, err := store.Fact[[]lesson](s.store, lessonsPrefix+string(id))
	if err != nil {
		return err
	}
	lessons, err := s.lessonsOf(repo, record, undone)
	if err != nil || len(earlier)+len(lessons) == 0 {
		return err
	}
	return errors.Join(s.store.Put(lessonsPrefix+string(id), lessons), s.teach(func(l *route.Learner) {
		for _, old := range earlier {
			l.Withdraw(old.Trial, old.Fate)
		}
		for _, lesson := range lessons {
			l.Judged(lesson.Trial, lesson.Fate)
		}
	}))
}

func (s *Service) lessonsOf(repo *worktree.Repo, record *store.Record, undone bool) (lessons []lesson, err error) {
	add := func(of *store.Record, number int, fate route.Fate) {
		if trial, ok := trialOf(repo, of, number); ok && of.Attempt(number).Revision != of.Attempt(number).Base.Files {
			lessons = append(lessons, lesson{trial, fate})
		}
	}
	for _, a := range record.Attempts {
		if record.Options.BestOf > 1 && a.Number != record.Chosen && a.Score != nil && a.Outcome == task.OutcomeSuccess {
			add(record, a.Number, route.Fate{Outscored: true})
		}
	}
	fate := route.Fate{
		Landed: record.State == task.Landed, Discarded: record.State == task.Discarded || undone,
		FollowUps: record.Attempt(record.Chosen).FollowUps, TakenOver: record.Private.TakenOver,
	}
	if !fate.Landed && !fate.Discarded {
		return lessons, nil
	}
	add(record, record.Chosen, fate)
	shown, err := s.withLeaves(record)
	done := slices.DeleteFunc(shown.Leaves, func(leaf task.Leaf) bool { return leaf.State != task.LeafDone })
	fate.Among = len(done)
	for _, leaf := range done {
		errand, err := s.store.Get(leaf.Task)
		if err != nil {
			return nil, err
		}
		add(errand, errand.Chosen, fate)
	}
	return lessons, err
}
