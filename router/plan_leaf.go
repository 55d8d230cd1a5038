package router

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"troika/router/excerpt"
	"troika/router/plan"
	"troika/router/store"
	"troika/router/task"
	"troika/worktree"
)

// The limits on one leaf's summary in a brief, and on all of them together.
const (
	longestSummary   = 1000
	longestSummaries = 64 << 10
)

// leafOptions are a leaf's own, and the plan's where it has none.
func (j *job) leafOptions(spec plan.Leaf) task.Options {
	given := j.draft.Options
	options := task.Options{Adapter: cmp.Or(spec.Adapter, given.Adapter), Model: spec.Model, BestOf: spec.BestOf, Verify: given.Verify}
	if options.Adapter == given.Adapter {
		options.Model = cmp.Or(spec.Model, given.Model)
	}
	return options
}

// leafErrand's brief starts with the plan's context, byte for byte. An executor sees no other leaf's prompt.
func (d *dispatcher) leafErrand(i int) errand {
	leaf := d.Leaves[i]
	var prefix, summaries string
	if d.Context != "" {
		prefix = d.Context + "\n\n"
	}
	var lines []string
	for _, id := range leaf.Needs {
		if d.IsDone(id) {
			summary := excerpt.Clip(d.Leaves[d.Index[id]].Summary, longestSummaries/len(leaf.Needs))
			lines = append(lines, fmt.Sprintf("- %s: %s\n", id, cmp.Or(summary, "done")))
		}
	}
	if len(lines) > 0 {
		summaries = "Already done, and in the files:\n" + strings.Join(lines, "") + "\n"
	}
	// What another harness reported has no say in the routing.
	about := prefix + leaf.Spec.Prompt
	if d.draft.Private.Bound {
		about = d.text + "\n\n" + about
	}
	return errand{
		id: leaf.Task, title: leaf.ID + ": " + leaf.Title, options: d.leafOptions(leaf.Spec), checks: leaf.Spec.Checks,
		text: prefix + summaries + leaf.Spec.Prompt, about: about,
	}
}

// ending is how a leaf's errand came to rest.
type ending struct {
	// record is nil when failure kept the errand from running.
	record  *store.Record
	failure error
	// stopped is why the errand was cut short, to go on when the plan does.
	stopped error
	// freed says that it holds no tree any more.
	freed bool
}

// execute runs a leaf's errand, on the merged results of what it needs.
func (d *dispatcher) execute(ctx context.Context, e errand, start *store.Leaf, changes []store.Leaf) (ended ending) {
	if e.files = d.draft.Base.Files; start != nil {
		e.files = start.Output
	}
	for _, change := range changes {
		if ended.failure == nil {
			e.files, ended.failure = d.combine(ctx, change.Input, e.files, change.Output)
		}
	}
	if ended.failure == nil {
		ended.record, ended.failure = d.send(ctx, e)
	}
	switch {
	case ended.failure != nil:
		ended.stopped = context.Cause(ctx)
		return ended
	case succeeded(ended.record):
	case ended.record.State == task.Interrupted:
		ended.stopped = cmp.Or(context.Cause(ctx), errInterrupted)
	default:
		ended.stopped = cmp.Or(context.Cause(ctx), d.spent())
	}
	if ended.stopped == nil {
		// Not in the background: the next leaf would make a whole new tree in place of taking this one.
		err := d.dismiss(d.repo, e.id)
		logFailure("free a leaf's trees", e.id, err)
		ended.freed = err == nil
	}
	return ended
}

// siblingConflict lists the files in which a leaf's work does not merge with that of the leaves before it.
type siblingConflict []string

func (c siblingConflict) Error() string {
	return "it conflicts with a leaf that finished first, in " + excerpt.Clip(strings.Join(c, ", "), longestSummary)
}

// combine adds the change from input to output to files.
func (d *dispatcher) combine(ctx context.Context, input, files, output worktree.Revision) (worktree.Revision, error) {
	merged, conflicts, err := d.repo.Combine(ctx, input, files, output)
	if len(conflicts) > 0 {
		return "", siblingConflict(conflicts)
	}
	return merged, err
}

// complete settles a claimed leaf. Only one that succeeded, and merges with the rest, is seen by anything else.
func (d *dispatcher) complete(ctx context.Context, claimed store.Leaf, ended ending) error {
	if d.Leaves[d.Index[claimed.ID]].Lease != claimed.Lease {
		return store.ErrLeafMoved
	}
	if ended.stopped != nil {
		return cmp.Or(d.swap(claimed, func(leaf *store.Leaf) { leaf.State = task.LeafReady }), ended.stopped)
	}
	record, failure := ended.record, ended.failure
	var merged worktree.Revision
	if failure == nil && succeeded(record) {
		if merged, failure = d.combine(ctx, record.Base.Files, d.merged, record.Revision); failure == nil {
			failure = d.repo.Keep(ctx, owner(d.id, 1), merged)
		}
	}
	err := d.swap(claimed, func(leaf *store.Leaf) {
		if leaf.State = task.LeafFailed; record != nil {
			leaf.Adapter = record.Adapter
		}
		switch {
		case is[siblingConflict](failure):
			leaf.Error, leaf.Failure, leaf.Follows = d.Mask(failure.Error()), d.Mask(failure.Error()), len(d.Finished)
		case failure != nil:
			leaf.Error, leaf.Failure = d.Mask(failure.Error()), "Troika could not run it"
		case !succeeded(record):
			leaf.Error, leaf.Failure = cmp.Or(record.Error, "it was cancelled"), failureOf(record)
		default:
			leaf.State, leaf.Order, leaf.Summary = task.LeafDone, len(d.Finished)+1, excerpt.Clip(record.Summary, longestSummary)
			leaf.Input, leaf.Output, leaf.Merged = record.Base.Files, record.Revision, merged
			leaf.Findings, leaf.Unverified = record.Findings, d.verifies() && record.Verdict == task.Unverified
		}
	})
	if err != nil {
		return err
	}
	leaf := d.Leaves[d.Index[claimed.ID]]
	noted := d.event(d.id, task.EventNoted, strings.TrimSpace(fmt.Sprintf("Leaf %s: %s. %s", leaf.ID, leaf.State, excerpt.Headline(leaf.Error))))
	noted.Call, noted.Failed = string(leaf.Task), leaf.State == task.LeafFailed
	d.log(noted)
	return nil
}

// failureOf words a leaf's failure from its structure alone.
func failureOf(record *store.Record) string {
	if record.Chosen == 0 {
		return "no harness could take it"
	}
	failure := "its outcome was " + string(record.Attempt(record.Chosen).Outcome)
	switch {
	case len(faultsAmong(record.Findings)) > 0:
		failure += "; the verifier found a fault"
	case record.Verdict == task.Rejected:
		failure += "; " + checksFailed(record.Checks).Error()
	}
	return failure
}
