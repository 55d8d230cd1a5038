package router

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"troika/router/route"
	"troika/router/run"
	"troika/router/store"
	"troika/router/task"
)

// How long an adapter rests when its vendor names no time.
const (
	restAfterLogin = 5 * time.Minute
	restAfterQuota = 15 * time.Minute
)

// route returns the attempt that the job starts with: the chosen one, or a new one.
func (j *job) route(ctx context.Context) (*attempt, error) {
	record, err := j.record()
	if err != nil {
		return nil, err
	}
	if j.first != nil || record.Chosen == 0 || record.Attempt(record.Chosen).MergesLeaves() {
		decision, err := j.opening(ctx)
		if err != nil {
			return nil, err
		}
		return j.begin(ctx, decision, nil)
	}
	j.tried++
	a, err := j.attempt(*record.Attempt(record.Chosen))
	if err != nil {
		return nil, err
	}
	a.prompt, a.mayRepair = j.nudge, true
	a.fresh = stillFresh(record, *record.Attempt(record.Chosen))
	return a, nil
}

// stillFresh reports whether an attempt was merely stopped, and has had no end that speaks of its pair.
func stillFresh(record *store.Record, a task.Attempt) bool {
	return len(record.Private.FollowUps) == 0 && a.Outcome != task.OutcomeSuccess && a.Verdict == "" && !wentWrong(record, a)
}

// opening returns the decision that the job was given, or makes one.
func (j *job) opening(ctx context.Context) (route.Decision, error) {
	if j.first != nil {
		return *j.first, nil
	}
	return j.decideAgain(ctx)
}

// begin adds an attempt on the decided pair, or on the next best if the user declines that one.
func (j *job) begin(ctx context.Context, decision route.Decision, after *attempt) (*attempt, error) {
	for decision.Available {
		harness, err := j.harness(decision.Adapter)
		if err != nil {
			return nil, err
		}
		if admitted, err := j.admit(ctx, harness.Profile(), after); err != nil {
			return nil, err
		} else if admitted {
			j.tried++
			a, err := j.addAttempt(decision, harness)
			if err == nil && j.draft.Private.Planned {
				// After a plan, a fresh start is one from its merged work.
				a.prompt, err = j.nudge, a.inherit(1)
			}
			return a, err
		}
		if decision, err = j.decideAgain(ctx); err != nil {
			return nil, err
		}
	}
	return nil, Errorf(NoHarness, "%s", decision.Reason)
}

func (j *job) decideAgain(ctx context.Context) (route.Decision, error) {
	record, err := j.record()
	if err != nil {
		return route.Decision{}, err
	}
	return j.decide(ctx, record, triedPairs(record.Attempts))
}

// reroute says what follows a try that ended with failure, which may be nil: the
// same attempt with another prompt, a new attempt, or nothing.
func (j *job) reroute(ctx context.Context, a *attempt, failure error) (*attempt, error) {
	if ctx.Err() != nil {
		failure = context.Cause(ctx)
	}
	record, err := j.record()
	if err != nil {
		return nil, err
	}
	current := record.Attempt(a.number)
	rejected := errors.Is(failure, errChecksFailed)
	switch {
	case (failure == nil || rejected) && record.Private.Delivered < len(record.Private.FollowUps):
		return a, nil
	case rejected && record.Options.Goal:
		rejection := failure
		if failure = j.mayRun(a.profile); failure == nil {
			failure = a.nextRound(record, rejection)
		}
		if failure == nil {
			return a, nil
		}
		a.conclude(failure)
		return nil, failure
	case rejected && (a.mayRepair || is[faultsFound](failure) && current.Repairs == 0) && j.config.MaxAttempts > 1 && j.mayRun(a.profile) == nil:
		a.repair(repairPrompt(*current))
		return a, nil
	}
	fresh := a.fresh
	a.conclude(failure)

	cause := causeOf(failure)
	// After a follow-up the user has a stake in these files, so only a vendor's failure moves the task.
	handOver := cause == run.Login || cause == run.Quota || cause == run.Transient
	if failure == nil || ctx.Err() != nil || cause == run.Limit || !handOver && (!a.dispatched || current.FollowUps > 0) {
		return nil, failure
	}
	next, err := j.escalate(ctx, a, handOver)
	switch {
	case next != nil:
		return next, nil
	case CodeOf(err) != NoHarness:
		return nil, err
	case cause == run.Quota && j.awaitReset(ctx, failure):
		a.prompt, a.fresh = resumePrompt, fresh
		return a, nil
	}
	return nil, cmp.Or(context.Cause(ctx), failure)
}

// escalate starts the next pair: on a fresh tree, or with the files so far in a hand-over.
func (j *job) escalate(ctx context.Context, after *attempt, handOver bool) (*attempt, error) {
	if j.tried >= j.config.MaxAttempts {
		return nil, Errorf(NoHarness, "no attempt is left")
	}
	decision, err := j.decideAgain(ctx)
	if err != nil {
		return nil, err
	}
	next, err := j.begin(ctx, decision, after)
	if err != nil || !handOver {
		return next, err
	}
	return next, next.inherit(after.number)
}

// inherit starts a new attempt on the files of an earlier one.
func (a *attempt) inherit(from int) error {
	a.inherits = from
	return a.update(func(r *store.Record) {
		before, now := r.Attempt(from), r.Attempt(a.number)
		now.Base, now.Revision, now.Change = before.Base, before.Revision, before.Change
	})
}

// awaitReset holds the task in the queue until the quota is back, if the vendor
// says when that is and the deadline allows.
func (j *job) awaitReset(ctx context.Context, failure error) bool {
	quota, _ := errors.AsType[*run.Failure](failure)
	if time.Until(quota.ResetAt) <= 0 || j.root().deadline.Limit > 0 && time.Until(quota.ResetAt) > j.root().deadline.Limit {
		return false
	}
	waiter := &activity{job: j}
	defer waiter.pause()
	waiter.queue()
	notice := fmt.Sprintf("The quota ran out and no other pair may take the task. It goes on at %s.", quota.ResetAt.Local().Format(time.DateTime))
	j.note("%s", notice)
	j.notify(notice)
	// Short sleeps against the wall clock, since a timer stands still while the machine sleeps.
	for time.Now().Before(quota.ResetAt.Round(0)) {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(min(time.Until(quota.ResetAt), time.Minute)):
		}
	}
	return true
}

// restAdapter keeps an adapter out of routing after a failure that is not the task's.
func (j *job) restAdapter(adapter string, failure error) error {
	if is[unfilled](failure) {
		return nil // the next sender may have the credential
	}
	return j.changeStanding(adapter, func(seen *standing) {
		known, _ := errors.AsType[*run.Failure](failure)
		switch causeOf(failure) {
		case run.Login:
			seen.RestUntil, seen.Rest = time.Now().Add(restAfterLogin), "its login was refused"
		case run.Quota:
			seen.RestUntil = cmp.Or(known.ResetAt, time.Now().Add(restAfterQuota))
			seen.Rest = "out of quota until " + seen.RestUntil.Local().Format(time.DateTime)
		default:
			if failure == nil {
				seen.RestUntil, seen.Rest, seen.Proven = time.Time{}, "", true
			}
		}
	})
}
