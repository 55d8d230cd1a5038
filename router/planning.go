package router

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"troika/router/check"
	"troika/router/plan"
	"troika/router/store"
	"troika/router/task"
	"troika/worktree/diff"
)

// PlanSubmission is a plan from a file. Text is the file's content.
type PlanSubmission struct {
	Submission
	// Name is the file's, for errors.
	Name string `json:"name"`
}

// SubmitPlan starts a plan that the user wrote. One that could not run to its end is refused before anything runs.
func (s *Service) SubmitPlan(ctx context.Context, caller Caller, submission PlanSubmission) (task.Task, error) {
	if err := checkText(submission.Text); err != nil {
		return task.Task{}, err
	}
	written, err := plan.Decode(submission.Name, submission.Text)
	if err != nil {
		return task.Task{}, err
	}
	at, err := s.visitTrusted(ctx, caller, submission.Repo)
	if err != nil {
		return task.Task{}, err
	}
	submission.written = &written
	return s.submit(ctx, at, submission.Submission)
}

// checkBigTask refuses a plan, a best-of-N or a goal that could not work.
func (j *job) checkBigTask(written *plan.Plan) error {
	options := j.draft.Options
	planned := options.Plan || written != nil
	switch {
	case options.BestOf < 0 || options.BestOf > plan.MaxBestOf:
		return Errorf(Invalid, "best-of must be from 1 to %d", plan.MaxBestOf)
	case options.BestOf > 1 && (planned || options.Goal), planned && options.Goal:
		return Errorf(Invalid, "choose one of plan, best-of and goal; a plan's leaves can each have a best_of")
	case options.Goal && len(j.config.Checks) == 0:
		return Errorf(Invalid, "a goal goes on until the checks pass, and this repository has none; `troika init` proposes some")
	case written != nil:
		return j.checkPlan(*written)
	}
	return nil
}

// checkPlan refuses a broken graph, and a leaf whose adapter cannot run.
func (j *job) checkPlan(written plan.Plan) error {
	if err := written.Check(); err != nil {
		return Errorf(Invalid, "%v", err)
	}
	usable := map[string]bool{"": true}
	for _, leaf := range written.Leaves {
		if usable[leaf.Adapter] {
			continue
		}
		if _, err := j.harness(leaf.Adapter); err != nil {
			return Errorf(Invalid, "leaf %q names the adapter %q, which is not configured or not installed; `troika doctor` lists them", leaf.ID, leaf.Adapter)
		}
		usable[leaf.Adapter] = true
	}
	return nil
}

// asPlan gives a task the one attempt that holds its leaves' merged work, so that it is reviewed and landed like any other.
func (j *job) asPlan(r *store.Record, written *plan.Plan) error {
	r.Private.Planned, r.Chosen, j.first = true, 1, nil
	r.Attempts = []task.Attempt{{
		Number: 1, Reason: "Each leaf is routed by itself.", Base: r.Base, Revision: r.Base.Files,
		Artifacts: j.folder(j.id, "1", "artifacts"), Checks: []task.Check{}, Started: time.Now(),
	}}
	if written == nil {
		return nil
	}
	r.Title = headline(written.Leaves[0].Prompt)
	if more := len(written.Leaves) - 1; more > 0 {
		r.Title = fmt.Sprintf("%s, and %d more", strings.TrimRight(r.Title, ".。"), more)
	}
	r.Title = j.Mask(r.Title)
	return j.adopt(*written, nil)
}

// adopt stores a plan over the task's earlier one, if any. Done leaves stay as they are, and leaves that it drops are skipped.
func (j *job) adopt(written plan.Plan, earlier []store.Leaf) error {
	before := map[string]store.Leaf{}
	for _, leaf := range earlier {
		before[leaf.ID] = leaf
	}
	var leaves []store.Leaf
	for _, spec := range written.Leaves {
		old := before[spec.ID]
		if delete(before, spec.ID); old.State == task.LeafDone {
			continue
		}
		leaves = append(leaves, store.Leaf{Spec: spec, Lease: old.Lease + 1, Follows: old.Follows, Leaf: task.Leaf{
			ID: spec.ID, State: task.LeafPending, Title: j.Mask(headline(spec.Prompt)), Adapter: spec.Adapter,
			Needs: slices.Compact(slices.Sorted(slices.Values(spec.Needs))),
		}})
	}
	for _, dropped := range before {
		if dropped.State != task.LeafDone {
			dropped.State, dropped.Lease = task.LeafSkipped, dropped.Lease+1
			leaves = append(leaves, dropped)
		}
	}
	return j.store.PutPlan(j.id, written.Context, leaves)
}

// conduct is the life of a plan: get it from the conductor, run its leaves, take failures back, check the whole.
func (j *job) conduct(ctx context.Context) error {
	j.set(func(r *store.Record) { r.Attempt(1).Outcome = "" })
	g, err := j.loadGraph(j.id)
	if err == nil && len(g.leaves) == 0 {
		err = j.askConductor(ctx, g)
	}
	for err == nil {
		if g, err = j.runLeaves(ctx, j.draft.Attempt(1).Base.Files); err != nil {
			break
		}
		if err = unfinished(g); err == nil || errors.Is(err, errPaused) || !j.mayReplan() {
			break
		}
		j.set(func(r *store.Record) { r.Private.Replans++ })
		if refusal := j.askConductor(ctx, g); refusal == nil || ctx.Err() != nil {
			err = refusal
		} else if !errors.Is(refusal, errCancelled) {
			j.note("No new plan came of it: %v", refusal)
		}
	}
	return j.concludePlan(ctx, g, err)
}

var errPaused = errors.New("a leaf is paused")

// unfinished says why a plan whose leaves have all come to rest is not whole.
func unfinished(g *graph) error {
	if i := slices.IndexFunc(g.leaves, func(leaf store.Leaf) bool { return leaf.State == task.LeafFailed }); i >= 0 {
		return fmt.Errorf("leaf %s failed: %s", g.leaves[i].ID, g.leaves[i].Error)
	}
	if i := slices.IndexFunc(g.leaves, func(leaf store.Leaf) bool { return leaf.State == task.LeafPaused }); i >= 0 {
		return fmt.Errorf("%w (%s); `troika resume` lets it go on", errPaused, g.leaves[i].ID)
	}
	return nil
}

func (j *job) mayReplan() bool {
	record, err := j.record()
	return err == nil && (record.Options.Plan || record.Options.Replan) && record.Private.Replans < *cmp.Or(j.config.Plans.Replans, new(2))
}

// concludePlan records the plan's merged work, and checks it if every leaf is in.
func (j *job) concludePlan(ctx context.Context, g *graph, failure error) error {
	record, err := j.record()
	if err != nil {
		return err
	}
	whole := *record.Attempt(1)
	files, err := diff.Files(context.WithoutCancel(ctx), j.repo.Store(), string(whole.Base.Files), string(whole.Revision))
	if err != nil {
		return cmp.Or(failure, err)
	}
	whole.Change, whole.Summary = diff.Sum(files), planSummary(record.Title, g)
	if failure == nil && len(files) > 0 && len(j.config.Checks) > 0 {
		checker := &activity{job: j}
		if failure = checker.work(ctx, task.Checking); failure == nil {
			whole.Checks, failure = j.runChecks(ctx, nil, whole.Base, whole.Revision, func(result task.Check) task.Event { return j.checked(result, 1) })
		}
		checker.pause()
		if whole.Verdict = check.Verdict(whole.Checks); whole.Verdict == task.Rejected {
			failure = fmt.Errorf("with all leaves merged, %w", checksFailed(whole.Checks))
		}
	}
	whole.Outcome = outcomeOf(failure)
	if record, err = j.store.Update(j.id, func(r *store.Record) error {
		*r.Attempt(1) = whole
		return nil
	}); err == nil {
		record.Attempt(1).Cost = record.Cost
		err = j.writeArtifacts(j.repo, record, 1)
	}
	return cmp.Or(failure, err)
}

func planSummary(title string, g *graph) string {
	const listed = 50
	var summary strings.Builder
	summary.WriteString(title + "\n")
	if g == nil {
		return title
	}
	for _, i := range g.finished[:min(len(g.finished), listed)] {
		summary.WriteString("\n- " + cmp.Or(headline(g.leaves[i].Summary), g.leaves[i].Title))
	}
	if len(g.finished) > listed {
		fmt.Fprintf(&summary, "\n- and %d more", len(g.finished)-listed)
	}
	return strings.TrimSpace(summary.String())
}

// runsLeaves reports whether going on with a task means running its plan, and not a harness.
func runsLeaves(record *store.Record) bool {
	return record.Private.Planned && record.Chosen == 1 && record.Private.Delivered == len(record.Private.FollowUps)
}

// reviveLeaves lets the leaves in some states run again. A failed one starts afresh.
func (s *Service) reviveLeaves(id task.ID, states ...task.LeafState) error {
	_, leaves, err := s.store.Plan(id)
	for _, leaf := range leaves {
		if err != nil || !slices.Contains(states, leaf.State) {
			continue
		}
		if leaf.State == task.LeafFailed {
			leaf.Task, leaf.Error, leaf.Failure = "", "", ""
		}
		leaf.State = task.LeafPending
		_, err = s.store.SwapLeaf(id, leaf)
	}
	return err
}

// restartPlan goes on with a resting plan, and with its leaves in these states. Done leaves do not run again.
func (j *job) restartPlan(ctx context.Context, revived ...task.LeafState) (task.Task, error) {
	if err := j.reviveLeaves(j.id, revived...); err != nil {
		return task.Task{}, err
	}
	return j.restart(ctx, nil)
}
