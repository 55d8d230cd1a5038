package router

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"troika/router/check"
	"troika/router/task"
	"troika/worktree/land"
)

// landingQueue holds the landings on one branch that wait for the checks. Whoever
// has the turn checks all of them as one batch.
type landingQueue struct {
	turn    gate
	mu      sync.Mutex
	waiting []*queuedLanding
}

type queuedLanding struct {
	job    *job
	change land.Change
	// landed closes once landing and err are set.
	landed  chan struct{}
	landing land.Landing
	err     error
}

// landInTurn lands a change once the checks pass on it merged with the branch.
func (j *job) landInTurn(ctx context.Context, change land.Change) (land.Landing, error) {
	queue, done := j.landings.use(j.repo.Root + "\x00" + change.Base.Branch)
	defer done()
	own := &queuedLanding{job: j, change: change, landed: make(chan struct{})}
	queue.mu.Lock()
	queue.waiting = append(queue.waiting, own)
	queue.mu.Unlock()

	err := queue.turn.enter(ctx, 1, func() {})
	if err == nil {
		err = j.landBatch(ctx, queue, own)
		queue.turn.leave()
	}
	if queue.take([]*queuedLanding{own}) {
		return land.Landing{}, err
	}
	<-own.landed
	return own.landing, own.err
}

// landBatch lands every waiting change if the checks pass on them together, and else own alone.
func (j *job) landBatch(ctx context.Context, queue *landingQueue, own *queuedLanding) error {
	alone := false
	for {
		queue.mu.Lock()
		batch := slices.Clone(queue.waiting)
		queue.mu.Unlock()
		if !slices.Contains(batch, own) {
			return nil // an earlier batch took it
		}
		if alone {
			batch = []*queuedLanding{own}
		}
		current, err := j.checkBatch(ctx, batch)
		switch {
		case err != nil && (len(batch) == 1 || ctx.Err() != nil):
			return err
		case err != nil:
			alone = true
		case current && queue.take(batch):
			for _, member := range batch {
				member.landing, member.err = land.Land(context.WithoutCancel(ctx), member.job.repo, member.change)
				close(member.landed)
			}
			return nil
		}
	}
}

// checkBatch runs the checks on the merged changes. current is false when the branch moved meanwhile.
func (j *job) checkBatch(ctx context.Context, batch []*queuedLanding) (current bool, err error) {
	changes := make([]land.Change, len(batch))
	for i, member := range batch {
		changes[i] = member.change
	}
	merge, err := land.Preview(ctx, j.repo, changes...)
	if err != nil {
		return false, err
	}
	results, err := j.runChecks(ctx, nil, merge.Base, merge.Files, func(result task.Check) task.Event { return j.checked(result, 0) })
	if err != nil {
		return false, err
	}
	if check.Verdict(results) == task.Rejected {
		return false, &Error{Unchecked, fmt.Sprintf("merged with the newer commits, %v; see `troika logs`, or `troika land --anyway`", checksFailed(results))}
	}
	now, err := land.Preview(ctx, j.repo, changes...)
	return now.Base.Head == merge.Base.Head, err
}

// take removes a batch from the queue, unless one of it has already left.
func (q *landingQueue) take(batch []*queuedLanding) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if slices.ContainsFunc(batch, func(member *queuedLanding) bool { return !slices.Contains(q.waiting, member) }) {
		return false
	}
	q.waiting = slices.DeleteFunc(q.waiting, func(member *queuedLanding) bool { return slices.Contains(batch, member) })
	return true
}
