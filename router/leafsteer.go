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
	stopped := []task.State{task.Failed, task.Interrupted, task.Cancelled}
	record, unlock, err := s.seize(ctx, caller, request.Ref)
	if err != nil {
		return task.Task{}, err
	}
	defer unlock()
	if live := s.job(record.ID); live != nil {
		if err := live.dispatcher.Load().steerLive(request); err != nil {
			return task.Task{}, err
		}
		return s.view(record.ID)
	}
	j, err := s.reopen(ctx, caller, record, request.Order, stopped...)
	if err != nil {
		return task.Task{}, err
	}
	d := &dispatcher{job: j}
	if err := d.load(); err != nil {
		return task.Task{}, err
	}
	if err := d.steer(request); err != nil {
		return task.Task{}, err
	}
	if request.Action == PauseLeaf {
		return s.view(record.ID)
	}
	return j.restart(ctx, nil)
}

func (d *dispatcher) steerLive(request LeafRequest) error {
	if d != nil {
		d.mu.Lock()
		defer d.mu.Unlock()
	}
	if d == nil || d.over {
		return Errorf(Stale, "the task is running no leaves just now; try again once it rests")
	}
	defer d.nudgeLoop()
	return d.steer(request)
}

func (d *dispatcher) steer(request LeafRequest) error {
	i, known := d.index[request.Leaf]
	if !known {
		return Errorf(NotFound, "task %s has no leaf %q; `troika plan show` lists them", d.id, request.Leaf)
	}
	before := d.leaves[i]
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
	if before.State == task.LeafRunning {
		d.halt(context.Background(), before.Task)
	}
	return d.enqueue(i)
}
