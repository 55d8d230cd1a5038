package router

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"troika/router/cost"
	"troika/router/run"
	"troika/router/store"
	"troika/router/task"
	"troika/worktree"
)

// dispatcher runs a plan's leaves. It is plain code: no model decides what runs.
type dispatcher struct {
	*job
	// mu guards the graph, which commands on leaves also change.
	mu sync.Mutex
	*graph
	base    worktree.Revision
	queue   []int
	running int
	// wake tells the loop that there may be something to start, or nothing left.
	wake  chan struct{}
	fault error
	// over is set once the loop has ended, so that a command starts a new one.
	over bool
}

// runLeaves runs every leaf that can run, and returns once none is running.
func (j *job) runLeaves(ctx context.Context, base worktree.Revision) (*graph, error) {
	d := &dispatcher{job: j, base: base, wake: make(chan struct{}, 1)}
	unlock := j.lock(j.id)
	err := d.load()
	j.dispatcher.Store(d)
	if unlock(); err != nil {
		return nil, err
	}
	limit := cmp.Or(j.config.Plans.Concurrency, j.config.Concurrency)
	for {
		d.mu.Lock()
		for d.running < limit && len(d.queue) > 0 && d.fault == nil && ctx.Err() == nil {
			if d.fault = j.affordable(run.Profile{Billing: cost.Free}); d.fault == nil {
				d.fault = d.claimNext(ctx)
			}
		}
		d.over = d.running == 0
		over := d.over
		if d.mu.Unlock(); over {
			return d.graph, cmp.Or(context.Cause(ctx), d.fault)
		}
		<-d.wake
	}
}

// load reads the plan, and queues every leaf whose needs are met.
func (d *dispatcher) load() (err error) {
	if d.graph, err = d.loadGraph(d.id); err != nil {
		return err
	}
	for i, leaf := range d.leaves {
		if leaf.State == task.LeafReady {
			d.queue = append(d.queue, i)
		} else if err := d.enqueue(i); err != nil {
			return err
		}
	}
	return nil
}

// swap changes a leaf in the store and here. It fails if the leaf is no longer as from has it.
func (d *dispatcher) swap(from store.Leaf, change func(*store.Leaf)) error {
	next := from
	change(&next)
	next, err := d.store.SwapLeaf(d.id, next)
	if err != nil {
		return err
	}
	i := d.index[next.ID]
	d.leaves[i] = next
	if next.State == task.LeafDone {
		d.finished = append(d.finished, i)
	}
	for _, dependent := range d.dependents[i] {
		if settled(from) && !settled(next) {
			d.unmet[dependent]++
		} else if settled(next) && !settled(from) {
			d.unmet[dependent]--
			err = errors.Join(err, d.enqueue(dependent))
		}
	}
	return err
}

// enqueue makes a pending leaf ready if its needs are met.
func (d *dispatcher) enqueue(i int) error {
	if d.leaves[i].State != task.LeafPending || d.unmet[i] > 0 {
		return nil
	}
	d.queue = append(d.queue, i)
	return d.swap(d.leaves[i], func(leaf *store.Leaf) { leaf.State = task.LeafReady })
}

func (d *dispatcher) nudgeLoop() {
	select {
	case d.wake <- struct{}{}:
	default:
	}
}

// claimNext takes the first queued leaf under a new lease, and starts its worker.
func (d *dispatcher) claimNext(ctx context.Context) error {
	i := d.queue[0]
	d.queue = d.queue[1:]
	if d.leaves[i].State != task.LeafReady {
		return nil // a person has dealt with it since it was queued
	}
	if d.unmet[i] > 0 {
		return d.swap(d.leaves[i], func(leaf *store.Leaf) { leaf.State = task.LeafPending }) // a skipped need is being retried
	}
	start, changes := d.recipe(i)
	text := d.leafBrief(i)
	err := d.swap(d.leaves[i], func(leaf *store.Leaf) {
		leaf.State, leaf.Error = task.LeafRunning, ""
		if leaf.Task == "" {
			leaf.Task, leaf.Given = task.ID(newID()), nil
			for _, source := range d.sources(i) {
				leaf.Given = append(leaf.Given, d.leaves[source].ID)
			}
		}
	})
	if err != nil {
		return err
	}
	claimed := d.leaves[i]
	d.running++
	go func() {
		record, err := d.execute(ctx, claimed, text, start, changes)
		d.mu.Lock()
		defer d.mu.Unlock()
		if err = d.complete(ctx, claimed, record, err); !errors.Is(err, store.ErrLeafMoved) {
			d.fault = cmp.Or(d.fault, err)
		}
		d.running--
		d.nudgeLoop()
	}()
	return nil
}

// leafBrief starts with the plan's context, byte for byte. An executor sees no other leaf's prompt.
func (d *dispatcher) leafBrief(i int) string {
	var brief strings.Builder
	if d.context != "" {
		brief.WriteString(d.context + "\n\n")
	}
	heading := "Already done, and in the files:\n"
	for _, id := range d.leaves[i].Needs {
		if needed := d.leaves[d.index[id]]; needed.State == task.LeafDone {
			fmt.Fprintf(&brief, "%s- %s: %s\n", heading, id, cmp.Or(needed.Summary, "done"))
			heading = ""
		}
	}
	if heading == "" {
		brief.WriteString("\n")
	}
	return brief.String() + d.leaves[i].Spec.Prompt
}

// execute runs a leaf as an errand, on the merged results of what it needs.
func (d *dispatcher) execute(ctx context.Context, leaf store.Leaf, text string, start *store.Leaf, changes []store.Leaf) (*store.Record, error) {
	files := d.base
	if start != nil {
		files = start.Output
	}
	for _, change := range changes {
		merged, conflicts, err := d.repo.Merge(ctx, change.Input, files, change.Output)
		if err != nil {
			return nil, err
		}
		if len(conflicts) > 0 {
			return nil, siblingConflict(conflicts)
		}
		files = merged
	}
	options := task.Options{Adapter: leaf.Spec.Adapter, Model: leaf.Spec.Model, BestOf: leaf.Spec.BestOf, Verify: d.draft.Options.Verify}
	if options.Adapter == "" && options.Model == "" {
		options.Adapter, options.Model = d.draft.Options.Adapter, d.draft.Options.Model
	}
	return d.send(ctx, errand{
		id: leaf.Task, title: leaf.ID + ": " + leaf.Title, text: text, files: files, options: options, checks: leaf.Spec.Checks,
	})
}

// siblingConflict lists the files in which a leaf's work does not merge with that of the leaves before it.
type siblingConflict []string

func (c siblingConflict) Error() string {
	return "it conflicts with a leaf that finished first, in " + strings.Join(c, ", ")
}

// complete settles a claimed leaf. Only one that succeeded, and merges with the rest, is seen by anything else.
func (d *dispatcher) complete(ctx context.Context, claimed store.Leaf, record *store.Record, failure error) error {
	if d.leaves[d.index[claimed.ID]].Lease != claimed.Lease {
		return store.ErrLeafMoved
	}
	var merged worktree.Revision
	if failure == nil && succeeded(record) {
		merged, failure = d.mergeIn(context.WithoutCancel(ctx), record)
	}
	stopped := merged == "" && (ctx.Err() != nil || failure == nil && (record.State == task.Interrupted || d.affordable(run.Profile{Billing: cost.Free}) != nil))
	err := d.swap(claimed, func(leaf *store.Leaf) {
		if record != nil {
			leaf.Adapter = record.Adapter
		}
		switch {
		case merged != "":
			leaf.State, leaf.Order, leaf.Summary = task.LeafDone, len(d.finished)+1, clip(record.Summary, 1000)
			leaf.Input, leaf.Output, leaf.Merged = record.Base.Files, record.Revision, merged
		case stopped:
			leaf.State = task.LeafReady // its errand goes on when the plan does
		case failure != nil:
			leaf.State, leaf.Error, leaf.Failure = task.LeafFailed, d.Mask(failure.Error()), "Troika could not run it"
			if is[siblingConflict](failure) {
				leaf.Failure, leaf.Follows = leaf.Error, len(d.finished)
			}
		default:
			leaf.State, leaf.Error, leaf.Failure = task.LeafFailed, cmp.Or(record.Error, "it was cancelled"), failureOf(record)
		}
	})
	if err != nil {
		return err
	}
	if stopped {
		return cmp.Or(context.Cause(ctx), d.affordable(run.Profile{Billing: cost.Free}), errInterrupted)
	}
	leaf := d.leaves[d.index[claimed.ID]]
	noted := d.event(d.id, task.EventNoted, strings.TrimSuffix(fmt.Sprintf("Leaf %s: %s. %s", leaf.ID, leaf.State, headline(leaf.Error)), " "))
	noted.Call, noted.Failed = string(leaf.Task), leaf.State == task.LeafFailed
	if d.log(noted); record != nil {
		d.dismiss(record.ID)
	}
	return nil
}

// mergeIn returns the plan's files with one more leaf's work, saved.
func (d *dispatcher) mergeIn(ctx context.Context, record *store.Record) (worktree.Revision, error) {
	files := d.base
	if len(d.finished) > 0 {
		files = d.leaves[d.finished[len(d.finished)-1]].Merged
	}
	merged, conflicts, err := d.repo.Merge(ctx, record.Base.Files, files, record.Revision)
	if err == nil && len(conflicts) > 0 {
		err = siblingConflict(conflicts)
	}
	if err == nil {
		err = d.repo.Keep(ctx, owner(d.id, 1), merged)
	}
	if err != nil {
		return "", err
	}
	return merged, nil
}

// failureOf words a leaf's failure from its structure alone.
func failureOf(record *store.Record) string {
	if record.Chosen == 0 {
		return "no harness could take it"
	}
	failure := "its outcome was " + string(record.Attempt(record.Chosen).Outcome)
	if slices.ContainsFunc(record.Checks, func(check task.Check) bool { return !check.OK }) {
		failure += "; " + checksFailed(record.Checks).Error()
	}
	return failure
}
