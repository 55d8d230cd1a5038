package router

import (
	"context"
	"slices"

	"troika/router/store"
	"troika/router/task"
)

// LeafAction is what a person can do to one leaf.
type LeafAction string

// The actions on a leaf.
const (
	PauseLeaf LeafAction = "pause"
	SkipLeaf  LeafAction = "skip"
	// RetryLeaf runs a failed or skipped leaf afresh, and lets a paused one go on.
	RetryLeaf LeafAction = "retry"
)

// LeafRequest acts on one leaf of a plan.
type LeafRequest struct {
	Order
	Leaf   string     `json:"leaf"`
	Action LeafAction `json:"action"`
}

// SteerLeaf pauses, skips or retries a leaf. A plan at rest goes on after a skip or a retry.
func (s *Service) SteerLeaf(ctx context.Context, caller Caller, request LeafRequest) (task.Task, error) {
	record, unlock, err := s.seize(ctx, caller, request.Ref)
	if err != nil {
		return task.Task{}, err
	}
	defer unlock()
	if !record.Private.Planned {
		return task.Task{}, Errorf(Invalid, "task %s is not a plan, so it has no leaves", record.ID)
	}
	if live := s.job(record.ID); live != nil {
		if err := live.dispatcher.Load().steerLive(request); err != nil {
			return task.Task{}, err
		}
		return s.view(record.ID)
	}
	j, err := s.reopen(ctx, caller, record, request.Order, reopenable...)
	if err != nil {
		return task.Task{}, err
	}
	if !runsLeaves(record) {
		return task.Task{}, Errorf(Stale, "a harness has gone on from the leaves of task %s, so they run no more; `troika reply` tells it what is left", record.ID)
	}
	d, err := j.newDispatcher()
	if err != nil {
		return task.Task{}, err
	}
	if err := d.steer(request); err != nil {
		return task.Task{}, err
	}
	if request.Action == PauseLeaf {
		return s.view(record.ID)
	}
	j.conducts = true
	return j.restart(ctx, nil)
}

var errNoLeavesRunning = Errorf(Stale, "the task is running no leaves just now; try again once it rests")

// steerLive returns once the leaf's worker, if it had one, has gone. The caller holds
// the task's lock until then, so no later command can give the leaf a second.
func (d *dispatcher) steerLive(request LeafRequest) error {
	if d == nil {
		return errNoLeavesRunning
	}
	d.mu.Lock()
	err := errNoLeavesRunning
	if !d.over {
		err = d.steer(request)
	}
	working := d.workers[request.Leaf]
	d.mu.Unlock()
	if err == nil && working != nil {
		working.stop(errCancelled)
		<-working.done
	}
	d.nudgeLoop()
	return err
}

func (d *dispatcher) steer(request LeafRequest) error {
	i, known := d.Index[request.Leaf]
	if !known {
		return Errorf(NotFound, "task %s has no leaf %q; `troika plan show` lists them", d.id, request.Leaf)
	}
	before := d.Leaves[i]
	to, allowed := task.LeafPending, []task.LeafState{task.LeafFailed, task.LeafSkipped, task.LeafPaused}
	switch request.Action {
	case PauseLeaf:
		to, allowed = task.LeafPaused, []task.LeafState{task.LeafPending, task.LeafReady, task.LeafRunning}
	case SkipLeaf:
		to, allowed = task.LeafSkipped, []task.LeafState{task.LeafPending, task.LeafReady, task.LeafRunning, task.LeafFailed, task.LeafPaused}
	case RetryLeaf:
	default:
		return Errorf(Invalid, "%q is not something to do to a leaf; use pause, skip or retry", request.Action)
	}
	if !slices.Contains(allowed, before.State) {
		return Errorf(Stale, "leaf %s is %s, which does not allow that", before.ID, before.State)
	}
	err := d.swap(before, func(leaf *store.Leaf) {
		if leaf.State = to; request.Action == RetryLeaf && before.State != task.LeafPaused {
			leaf.Task, leaf.Error, leaf.Failure = "", "", ""
		}
	})
	if err != nil {
		return err
	}
	return d.enqueue(i)
}

// runsLeaves reports whether going on with a task means running its plan, and not a harness.
// Once a conflict has moved the plan's files onto a newer base, its leaves no longer fit them.
func runsLeaves(record *store.Record) bool {
	return record.Private.Planned && record.Chosen == 1 && !record.Private.Merged
}

// resumePlan goes on with a resting plan. If that had failed, its failed leaves go on from where they stopped.
func (j *job) resumePlan(ctx context.Context) (task.Task, error) {
	if j.draft.State == task.Failed {
		return j.restartPlan(ctx, false, task.LeafPaused, task.LeafFailed)
	}
	return j.restartPlan(ctx, false, task.LeafPaused)
}

// retryPlan goes on with a resting plan, and runs its failed leaves afresh.
func (j *job) retryPlan(ctx context.Context) (task.Task, error) {
	return j.restartPlan(ctx, true, task.LeafPaused, task.LeafFailed)
}

// restartPlan goes on with the leaves in these states. Done leaves do not run again:
// where they fail the checks only together, one harness repairs the whole.
func (j *job) restartPlan(ctx context.Context, afresh bool, revived ...task.LeafState) (task.Task, error) {
	g, err := j.loadGraph(j.id)
	if err != nil {
		return task.Task{}, err
	}
	switch whole := len(g.Leaves) > 0 && unfinished(g) == nil; {
	case whole && j.draft.Verdict == task.Rejected:
		j.nudge = repairPrompt(*j.draft.Attempt(1))
	case j.draft.State == task.Interrupted:
		j.conducts = true // even a whole plan has yet to reach its review
	case whole && j.draft.Attempt(1).Outcome == task.OutcomeSuccess && j.draft.Private.Delivered == len(j.draft.Private.FollowUps):
		return task.Task{}, Errorf(Stale, "task %s has no leaf left to run; `troika reply` has a harness go on from their work", j.id)
	default:
		j.conducts = true
	}
	if err := j.reviveLeaves(j.id, afresh, revived...); err != nil {
		return task.Task{}, err
	}
	return j.restart(ctx, nil)
}

// reviveLeaves lets the leaves in some states run again.
func (s *Service) reviveLeaves(id task.ID, afresh bool, states ...task.LeafState) error {
	_, leaves, err := s.store.Plan(id)
	for _, leaf := range leaves {
		if err != nil || !slices.Contains(states, leaf.State) {
			continue
		}
		// Going on would only repeat a conflict, or a race that is over.
		if leaf.State == task.LeafFailed && (afresh || leaf.Follows > 0 || leaf.Spec.BestOf > 1) {
			leaf.Task = ""
		}
		leaf.State, leaf.Error, leaf.Failure = task.LeafPending, "", ""
		_, err = s.store.SwapLeaf(id, leaf)
	}
	return err
}

// takeBackPlan keeps what the user changed by hand in a plan's merged files, and frees
// that tree: its files would soon be stale, and no harness goes on in it.
func (j *job) takeBackPlan(ctx context.Context) error {
	if !j.draft.Private.Planned || !j.draft.Private.TakenOver {
		return nil
	}
	if err := j.saveLeftWork(ctx, j.repo, j.id, 1); err != nil {
		return err
	}
	if err := releaseTree(j.repo, owner(j.id, 1)); err != nil {
		return err
	}
	_, err := j.move(j.id, func(r *store.Record) { r.Attempt(1).Worktree = "" })
	return err
}
