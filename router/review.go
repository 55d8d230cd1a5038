package router

import (
	"context"
	"errors"
	"slices"

	"troika/router/check"
	"troika/router/store"
	"troika/router/task"
)

// review puts the task to rest with its best attempt on show, and lands it if that was asked for.
func (j *job) review(ctx context.Context, failure error) {
	unlock := j.lock(j.id)
	defer unlock()
	record, err := j.record()
	if err != nil {
		failure = err
	} else if failure == nil && ctx.Err() == nil && record.Private.Delivered < len(record.Private.FollowUps) {
		// A message came in after the harness's last word.
		unlock()
		j.first, j.nudge = nil, ""
		j.review(ctx, j.cascade(ctx))
		return
	}
	if failure == nil && j.landsUnreviewed(record) {
		j.set(func(r *store.Record) { r.State, r.Private.Resting = task.Checking, task.Review })
		// A race can be won at its deadline.
		_ = j.land(j.untimed, record, LandRequest{}, task.Review, unlock) // a refusal is on the task
	} else {
		j.rest(func(r *store.Record) { j.settle(r, failure) })
		unlock()
	}
	if j.parent == nil {
		j.background.Go(func() { logFailure("look for secrets", j.id, j.noteSecrets()) })
		j.tidy()
	}
}

// settle gives the task its resting state.
func (j *job) settle(r *store.Record, failure error) {
	r.Error, r.Conflicts = "", nil
	switch {
	case failure == nil && r.Chosen > 0 && r.Attempt(r.Chosen).Revision == r.Attempt(r.Chosen).Base.Files:
		r.State = task.Answered
	case failure == nil:
		r.State = task.Review
	case errors.Is(failure, errCancelled):
		r.State = task.Cancelled
	case errors.Is(failure, errInterrupted), errors.Is(failure, errPaused):
		r.State, r.Error = task.Interrupted, j.Mask(failure.Error())
	default:
		r.State, r.Error = task.Failed, j.Mask(failure.Error())
		if r.Chosen > 0 && !is[*Error](failure) && r.Attempt(r.Chosen).Error != "" {
			r.Error = r.Attempt(r.Chosen).Error
		}
		r.Chosen = bestAttempt(r)
	}
	if r.Base.Dirty && r.State == task.Review && r.Parent == "" {
		addNotice(r, "This started from your uncommitted work. Only the task's own change is shown, and only that lands.")
	}
}

// bestAttempt returns the number of the attempt most worth a look: one with a
// change, then the fewest failed checks, then the latest.
func bestAttempt(r *store.Record) int {
	if len(r.Attempts) == 0 {
		return 0
	}
	faults := func(a task.Attempt) int {
		switch {
		case a.Revision == a.Base.Files, a.MergesLeaves(): // any attempt after a plan holds its work too
			return 1 << 20
		case a.Outcome == task.OutcomeSuccess || a.Outcome == task.OutcomeChecksFailed:
			return check.Failing(a.Checks)
		}
		return 1 << 10
	}
	return slices.MinFunc(r.Attempts, func(a, b task.Attempt) int {
		if difference := faults(a) - faults(b); difference != 0 {
			return difference
		}
		return b.Number - a.Number
	}).Number
}

// landsUnreviewed reports whether --land applies: there is a change, no message is unanswered, and no check leaves it in doubt.
func (j *job) landsUnreviewed(record *store.Record) bool {
	if !record.Options.Land || record.Revision == record.Base.Files || record.Private.Delivered < len(record.Private.FollowUps) {
		return false
	}
	if record.Verdict == task.Unverified {
		j.notify("It was not landed, since its checks could not vouch for it.")
		return false
	}
	return true
}
