package router

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"troika/router/cost"
	"troika/router/graph"
	"troika/router/run"
	"troika/router/store"
	"troika/router/task"
	"troika/worktree"
)

// mostIdleLeaves may wait without counting against their plan's concurrency. Each holds
// a tree and perhaps a harness, so a long plan that nobody answers must not start them all.
const mostIdleLeaves = 8

// dispatcher runs a plan's leaves. It is plain code: no model decides what runs.
type dispatcher struct {
	*job
	// mu guards all below, which commands on leaves also change.
	mu sync.Mutex
	*graph.Graph
	// merged is the plan's files so far.
	merged  worktree.Revision
	queue   []int
	workers map[string]*worker
	// stable holds the adapters that have one tree, which a leaf keeps even while it waits.
	stable map[string]bool
	// lanes holds, by adapter, the tree paths that done leaves have left. A harness puts its
	// path in its prompt, so a leaf on the same path finds that prompt in the model's cache.
	lanes map[string][]string
	// wake tells the loop that there may be something to start, or nothing left.
	wake  chan struct{}
	fault error
	// over is set once the loop has ended.
	over bool
}

// worker is a leaf's claim, while it runs.
type worker struct {
	adapter string
	stop    context.CancelCauseFunc
	done    chan struct{}
	// idle is set while the leaf waits for a person, or for its turn at the checks.
	idle atomic.Bool
}

// runLeaves runs every leaf that can run, and returns once none is running.
func (j *job) runLeaves(ctx context.Context) (*graph.Graph, error) {
	unlock := j.lock(j.id)
	d, err := j.newDispatcher()
	j.dispatcher.Store(d)
	if unlock(); err != nil {
		return nil, err
	}
	for {
		d.mu.Lock()
		if d.fault == nil && ctx.Err() == nil {
			d.fault = d.startReady(ctx)
		}
		d.over = len(d.workers) == 0
		over := d.over
		if d.mu.Unlock(); over {
			return d.Graph, cmp.Or(context.Cause(ctx), d.fault)
		}
		<-d.wake
	}
}

// newDispatcher reads the plan, and queues every leaf whose needs are met.
func (j *job) newDispatcher() (*dispatcher, error) {
	record, err := j.record()
	if err != nil {
		return nil, err
	}
	d := &dispatcher{
		job: j, merged: record.Attempt(1).Revision, workers: map[string]*worker{}, wake: make(chan struct{}, 1),
		stable: map[string]bool{}, lanes: map[string][]string{},
	}
	for _, harness := range j.candidates {
		profile := harness.Profile()
		d.stable[profile.Name] = profile.StableTree
	}
	if d.Graph, err = j.loadGraph(j.id); err != nil {
		return nil, err
	}
	for i, leaf := range d.Leaves {
		// No worker outlives its dispatcher, so a leaf that is still marked as running has none.
		if leaf.State == task.LeafReady || leaf.State == task.LeafRunning {
			d.Leaves[i].State, d.queue = task.LeafReady, append(d.queue, i)
		} else if err := d.enqueue(i); err != nil {
			return nil, err
		}
	}
	return d, nil
}

// swap changes a leaf in the store and here. It fails if the leaf is no longer as from has it.
func (d *dispatcher) swap(from store.Leaf, change func(*store.Leaf)) error {
	change(&from)
	next, err := d.store.SwapLeaf(d.id, from)
	if err != nil {
		return err
	}
	if next.State == task.LeafDone {
		d.merged = next.Merged
	}
	for _, freed := range d.Put(next) {
		err = errors.Join(err, d.enqueue(freed))
	}
	return err
}

// enqueue makes a pending leaf ready if its needs are met.
func (d *dispatcher) enqueue(i int) error {
	if d.Leaves[i].State != task.LeafPending || d.Blocked(i) {
		return nil
	}
	d.queue = append(d.queue, i)
	return d.swap(d.Leaves[i], func(leaf *store.Leaf) { leaf.State = task.LeafReady })
}

func (d *dispatcher) nudgeLoop() {
	select {
	case d.wake <- struct{}{}:
	default:
	}
}

// startReady starts queued leaves, oldest first. One whose adapter is at its cap holds up no other.
func (d *dispatcher) startReady(ctx context.Context) error {
	limit := cmp.Or(d.config.Plans.Concurrency, d.config.Concurrency)
	idle, busy := 0, map[string]int{}
	for _, w := range d.workers {
		waits := w.idle.Load()
		if waits {
			idle++
		}
		if !waits || d.stable[w.adapter] {
			busy[w.adapter]++
		}
	}
	for at := 0; at < len(d.queue) && len(d.workers) < limit+min(idle, mostIdleLeaves); {
		i := d.queue[at]
		adapter := d.leafOptions(d.Leaves[i].Spec).Adapter
		if most := d.config.Adapters[adapter].Concurrency; most > 0 && busy[adapter] >= most || d.stable[adapter] && busy[adapter] > 0 {
			at++
			continue
		}
		d.queue = slices.Delete(d.queue, at, at+1)
		var err error
		switch {
		case d.Leaves[i].State != task.LeafReady: // a person has dealt with it since it was queued
		case d.Blocked(i): // a skipped need is being retried
			err = d.swap(d.Leaves[i], func(leaf *store.Leaf) { leaf.State = task.LeafPending })
		default:
			busy[adapter]++
			err = d.claim(ctx, i, adapter)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// spent fails once the plan's budget is.
func (d *dispatcher) spent() error { return d.affordable(run.Profile{Billing: cost.Free}) }

// claim takes a leaf under a new lease, and starts its worker.
func (d *dispatcher) claim(ctx context.Context, i int, adapter string) error {
	if err := d.spent(); err != nil {
		return err
	}
	err := d.swap(d.Leaves[i], func(leaf *store.Leaf) {
		if leaf.State = task.LeafRunning; leaf.Task == "" {
			leaf.Task, leaf.Given = task.ID(newID()), nil
			for _, source := range d.Sources(i) {
				leaf.Given = append(leaf.Given, d.Leaves[source].ID)
			}
		}
	})
	if err != nil {
		return err
	}
	claimed, e := d.Leaves[i], d.leafErrand(i)
	start, changes := d.Recipe(i)
	if e.lane = newID(); len(d.lanes[adapter]) > 0 {
		e.lane, d.lanes[adapter] = d.lanes[adapter][0], d.lanes[adapter][1:]
	}
	ctx, stop := context.WithCancelCause(ctx)
	w := &worker{adapter: adapter, stop: stop, done: make(chan struct{})}
	e.idles = func(idle bool) {
		if w.idle.Swap(idle) != idle {
			d.nudgeLoop()
		}
	}
	d.workers[claimed.ID] = w
	go func() {
		defer close(w.done)
		defer stop(nil)
		ended := d.execute(ctx, e, start, changes)
		d.mu.Lock()
		defer d.mu.Unlock()
		if err := d.complete(context.WithoutCancel(ctx), claimed, ended); !errors.Is(err, store.ErrLeafMoved) {
			d.fault = cmp.Or(d.fault, err)
		}
		// A harness may keep notes by path, and those of a failed try must reach nobody.
		if d.IsDone(claimed.ID) && ended.freed && ended.record.Chosen == 1 {
			d.lanes[adapter] = append(d.lanes[adapter], e.lane)
		}
		delete(d.workers, claimed.ID)
		d.nudgeLoop()
	}()
	return nil
}
