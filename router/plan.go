package router

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"troika/router/check"
	"troika/router/excerpt"
	"troika/router/graph"
	"troika/router/store"
	"troika/router/task"
	"troika/worktree/diff"
)

// conduct is the life of a plan: get it from the conductor, run its leaves, check the whole, take failures back.
func (j *job) conduct(ctx context.Context) error {
	j.set(func(r *store.Record) { r.Attempt(1).Outcome = "" })
	g, err := j.loadGraph(j.id)
	if err == nil && len(g.Leaves) == 0 {
		err = j.askConductor(ctx, g)
	}
	for err == nil {
		if g, err = j.runLeaves(ctx); err == nil {
			err = j.checkWhole(ctx, g)
		}
		if !errors.Is(err, errLeafFailed) && !errors.Is(err, errChecksFailed) || !j.mayReplan() {
			break
		}
		j.set(func(r *store.Record) { r.Private.Replans++ })
		if refusal := j.askConductor(ctx, g); refusal == nil || ctx.Err() != nil {
			err = refusal
		} else if !errors.Is(refusal, errCancelled) {
			j.note("No new plan came of it: %v", refusal)
		}
	}
	return j.concludePlan(ctx, cmp.Or(context.Cause(ctx), err))
}

func (s *Service) loadGraph(id task.ID) (*graph.Graph, error) {
	context, leaves, err := s.store.Plan(id)
	return graph.New(context, leaves), err
}

var (
	errPaused     = errors.New("a leaf is paused")
	errLeafFailed = errors.New("failed")
)

// unfinished says why a plan whose leaves have all come to rest is not whole.
func unfinished(g *graph.Graph) error {
	if leaf := g.Find(task.LeafFailed); leaf != nil {
		return fmt.Errorf("leaf %s %w: %s", leaf.ID, errLeafFailed, leaf.Error)
	}
	if leaf := g.Find(task.LeafPaused); leaf != nil {
		return fmt.Errorf("%w (%s); `troika resume` lets it go on", errPaused, leaf.ID)
	}
	if leaf := g.Find(task.LeafPending, task.LeafReady, task.LeafRunning); leaf != nil {
		return fmt.Errorf("leaf %s has not run: %w", leaf.ID, errInterrupted)
	}
	return nil
}

func (j *job) mayReplan() bool {
	record, err := j.record()
	return err == nil && (record.Options.Plan || record.Options.Replan) && record.Private.Replans < *cmp.Or(j.config.Plans.Replans, new(2))
}

// checkWhole runs the repository's checks on the merged work, if every leaf is in.
func (j *job) checkWhole(ctx context.Context, g *graph.Graph) error {
	record, err := j.record()
	if err = cmp.Or(err, unfinished(g)); err != nil {
		return err
	}
	results := []task.Check{}
	if record.Revision != record.Base.Files && len(j.config.Checks) > 0 {
		checker := &activity{job: j}
		defer checker.pause()
		if err := checker.work(ctx, task.Checking); err != nil {
			return err
		}
		results, err = j.runChecks(ctx, checker, 1, nil, record.Base, record.Revision)
		if err != nil {
			return err
		}
	}
	verdict := check.Verdict(results)
	if verdict != task.Rejected && slices.ContainsFunc(g.Leaves, func(leaf store.Leaf) bool { return leaf.Unverified }) {
		verdict = task.Unverified
	}
	j.set(func(r *store.Record) { r.Attempt(1).Checks, r.Attempt(1).Verdict = results, verdict })
	if verdict == task.Rejected {
		return fmt.Errorf("with all leaves merged, %w", checksFailed(results))
	}
	return nil
}

// concludePlan records how the plan ended, and what its done leaves add up to.
func (j *job) concludePlan(ctx context.Context, failure error) error {
	record, err := j.record()
	if err != nil {
		return err
	}
	g, err := j.loadGraph(j.id)
	if err != nil {
		return cmp.Or(failure, err)
	}
	files, err := j.changedFiles(context.WithoutCancel(ctx), work{j.repo, record, string(record.Base.Files), string(record.Revision)})
	if err != nil {
		return cmp.Or(failure, err)
	}
	record, err = j.store.Update(j.id, func(r *store.Record) {
		whole := r.Attempt(1)
		whole.Outcome, whole.Change, whole.Summary, whole.Findings = outcomeOf(failure), diff.Sum(files), planSummary(r.Title, g), nil
		for _, i := range g.Finished {
			whole.Findings = append(whole.Findings, g.Leaves[i].Findings...)
		}
	})
	if err == nil {
		record.Attempt(1).Cost = record.Cost
		err = j.writeArtifacts(j.repo, record, 1)
	}
	return cmp.Or(failure, err)
}

func planSummary(title string, g *graph.Graph) string {
	const listed = 50
	var summary strings.Builder
	summary.WriteString(title + "\n")
	for _, i := range g.Finished[:min(len(g.Finished), listed)] {
		summary.WriteString("\n- " + cmp.Or(excerpt.Headline(g.Leaves[i].Summary), g.Leaves[i].Title))
	}
	if len(g.Finished) > listed {
		fmt.Fprintf(&summary, "\n- and %d more", len(g.Finished)-listed)
	}
	return strings.TrimSpace(summary.String())
}

// authors returns the adapters whose work may be in a task's change.
func (s *Service) authors(record *store.Record) []string {
	shown, err := s.withLeaves(record)
	logFailure("read a plan's leaves", record.ID, err)
	var adapters []string
	for _, a := range shown.Attempts {
		adapters = append(adapters, a.Adapter)
	}
	for _, leaf := range shown.Leaves {
		adapters = append(adapters, leaf.Adapter)
	}
	adapters = slices.DeleteFunc(adapters, func(adapter string) bool { return adapter == "" })
	return slices.Compact(slices.Sorted(slices.Values(adapters)))
}
