package router

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"troika/router/excerpt"
	"troika/router/plan"
	"troika/router/store"
	"troika/router/task"
)

// PlanSubmission is a plan from a file. Text is the file's content.
type PlanSubmission struct {
	Submission
	// Name is the file's, for errors.
	Name string `json:"name"`
}

// SubmitPlan starts a plan that the user wrote. One that could not run to its end is refused before anything runs.
func (s *Service) SubmitPlan(ctx context.Context, caller Caller, submission PlanSubmission) (task.Task, error) {
	// An empty file gets the plan's own refusal, which says what belongs in it.
	if err := checkText(submission.Text); err != nil && strings.TrimSpace(submission.Text) != "" {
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
		adapter := j.leafOptions(leaf).Adapter
		if usable[adapter] {
			continue
		}
		harness, err := j.harness(adapter)
		if err != nil {
			return Errorf(Invalid, "leaf %q names the adapter %q, which is not configured or not installed; `troika doctor` lists them", leaf.ID, adapter)
		}
		if !j.config.Allows(harness.Profile().Vendor) {
			return Errorf(Invalid, "leaf %q names the adapter %q, whose vendor is not among your `vendors`; name another", leaf.ID, adapter)
		}
		usable[adapter] = true
	}
	return nil
}

// asPlan gives a task the one attempt that holds its leaves' merged work, so that it is reviewed and landed like any other.
func (j *job) asPlan(r *store.Record, written *plan.Plan) error {
	r.Private.Bound = written == nil && j.first.Rule != nil && j.config.Rules[*j.first.Rule-1].If != nil
	r.Private.Planned, r.Chosen, j.first, j.conducts = true, 1, nil, true
	r.Attempts = []task.Attempt{{
		Number: 1, Reason: "Each leaf is routed by itself.", Base: r.Base, Revision: r.Base.Files,
		Artifacts: j.folder(j.id, "1", "artifacts"), Checks: []task.Check{}, Started: time.Now(),
	}}
	if written == nil {
		return nil
	}
	r.Title = excerpt.Headline(written.Leaves[0].Prompt)
	if more := len(written.Leaves) - 1; more > 0 {
		r.Title = fmt.Sprintf("%s (+%d)", strings.TrimRight(r.Title, ".。"), more) // no words, since a title is in the user's language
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
		if old.State == task.LeafDone {
			// It went without its skipped needs, which may now come back and need it in turn.
			old.Needs = slices.DeleteFunc(slices.Clone(old.Needs), func(id string) bool { return before[id].State != task.LeafDone })
			leaves = append(leaves, old)
			continue
		}
		delete(before, spec.ID)
		leaves = append(leaves, store.Leaf{Spec: spec, Lease: old.Lease + 1, Follows: old.Follows, Leaf: task.Leaf{
			ID: spec.ID, State: task.LeafPending, Title: j.Mask(excerpt.Headline(spec.Prompt)), Adapter: spec.Adapter,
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
