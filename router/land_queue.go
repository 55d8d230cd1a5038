package router

import (
	"cmp"
	"context"
	"errors"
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
	mu      sync.Mutex
	waiting []*queuedLanding
}

type queuedLanding struct {
	ctx    context.Context
	job    *job
	change land.Change
	// unreviewed says that the checks alone speak for the change.
	unreviewed bool
	// landed closes once landing and err are set.
	landed  chan struct{}
	landing land.Landing
	err     error
}

// landInTurn lands a change once the checks pass on it merged with the branch.
func (l *lander) landInTurn(ctx context.Context, change land.Change) (land.Landing, error) {
	for {
		// The branch may move again while the checks run.
		if landing, err := l.queueOnce(ctx, change, l.live); !errors.Is(err, land.ErrMoved) {
			return landing, err
		}
	}
}

func (j *job) queueOnce(ctx context.Context, change land.Change, unreviewed bool) (land.Landing, error) {
	branch := j.repo.Root + "\x00" + change.Base.Branch
	queue, done := j.landings.Use(branch)
	defer done()
	own := &queuedLanding{ctx: ctx, job: j, change: change, unreviewed: unreviewed, landed: make(chan struct{})}
	queue.mu.Lock()
	queue.waiting = append(queue.waiting, own)
	queue.mu.Unlock()

	leave, err := j.gates.Enter(ctx, "landing/"+branch, 1, func() {})
	if err == nil {
		err = j.landBatch(ctx, queue, own)
		leave()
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
		tip, err := j.checkBatch(ctx, batch)
		switch {
		case err != nil && (len(batch) == 1 || ctx.Err() != nil):
			return err
		case err != nil:
			alone = true
		case queue.take(batch):
			landAll(batch, tip)
			return nil
		}
	}
}

// landAll lands a batch on the tip that it was checked with. Once one is refused,
// the rest are no longer what was checked, and queue again.
func landAll(batch []*queuedLanding, tip string) {
	broken := false
	for _, member := range batch {
		if member.err = land.ErrMoved; !broken {
			member.change.Onto = tip
			member.landing, member.err = land.Land(member.ctx, member.job.repo, member.change)
			tip, broken = cmp.Or(member.landing.Commit, tip), member.err != nil
		}
		close(member.landed)
	}
}

// checkBatch runs the checks on the merged changes, and returns the commit that they were merged with.
func (j *job) checkBatch(ctx context.Context, batch []*queuedLanding) (tip string, err error) {
	changes := make([]land.Change, len(batch))
	for i, member := range batch {
		changes[i] = member.change
	}
	merge, err := land.Preview(ctx, j.repo, changes...)
	if err != nil {
		return "", err
	}
	results, err := j.runChecks(ctx, nil, 0, nil, merge.Base, merge.Files)
	if err != nil {
		return "", err
	}
	if check.Verdict(results) == task.Rejected {
		subject := "on what would land"
		if merge.Moved {
			subject = "merged with the newer commits"
		}
		return "", &Error{Unchecked, fmt.Sprintf("%s, %v; see `troika logs`, or `troika land --anyway`", subject, checksFailed(results))}
	}
	if check.Verdict(results) == task.Unverified && slices.ContainsFunc(batch, func(member *queuedLanding) bool { return member.unreviewed }) {
		return "", Errorf(Refused, "the checks could not vouch for it once merged with the newer commits; review it, then `troika land`")
	}
	return merge.Base.Head, nil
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
