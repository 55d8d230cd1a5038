package router

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"troika/router/approval"
	"troika/router/check"
	"troika/router/graph"
	"troika/router/plan"
	"troika/router/store"
	"troika/router/task"
)

// conductorTries bounds the unusable plans that a conductor may return in a row.
const conductorTries = 3

const planFormat = "Do not do the task, and change no file. Read what you need, then split it into leaves: small tasks that " +
	"other agents will do side by side, each in its own copy of the repository. An agent sees only the context, its own prompt, " +
	"and the finished work of the leaves that it needs. Leaves that change the same lines must be ordered by `needs`.\n\n" +
	"End your answer with the plan, as one fenced YAML block of this form:\n\n" +
	"    context: what every leaf must know\n" +
	"    leaves:\n" +
	"      - id: a-short-name\n" +
	"        prompt: what to do\n" +
	"        needs: []    # ids of leaves whose work this one builds on\n" +
	"        checks: []   # shell commands that pass once this leaf is right"

// askConductor gets a plan, or a mended one, that the user approves, and adopts it.
func (j *job) askConductor(ctx context.Context, g *graph.Graph) error {
	// A plan that was waiting for its answer when the task stopped is not paid for twice.
	key := fmt.Sprintf("offer/%s/%d", j.id, len(g.Finished))
	text, err := store.Fact[string](j.store, key)
	if err == nil && text == "" {
		text, err = j.draftPlan(ctx, g, "")
	}
	for err == nil {
		if err := j.store.Put(key, text); err != nil {
			return err
		}
		verdict, unanswered := j.offerPlan(ctx, text, g)
		if unanswered != nil {
			return unanswered
		}
		if err := j.store.Delete(key); err != nil {
			return err
		}
		if verdict.Allow {
			approved, err := j.readPlan(cmp.Or(verdict.Text, text), g)
			if err != nil {
				return err
			}
			return j.adopt(approved, g.Leaves)
		}
		if verdict.Text == "" {
			return errCancelled
		}
		text, err = j.draftPlan(ctx, g, fmt.Sprintf("\n\nThe user turned down this plan:\n\n%s\nThey said: %s", text, verdict.Text))
	}
	return err
}

// draftPlan returns the text of a plan that could follow g. objection is what the user said of the last one.
func (j *job) draftPlan(ctx context.Context, g *graph.Graph, objection string) (string, error) {
	record, err := j.record()
	if err != nil {
		return "", err
	}
	options := task.Options{Adapter: j.config.Plans.Conductor}
	if record.Options.Adapter != "" {
		options = task.Options{Adapter: record.Options.Adapter, Model: record.Options.Model}
	}
	brief, remark := j.conductorBrief(g, record.Checks)+objection, ""
	for try := 1; ; try++ {
		answer, err := j.consult(ctx, errand{title: "Asking a conductor for a plan", text: brief + remark, files: record.Revision, options: options})
		if err != nil {
			return "", fmt.Errorf("the conductor gave no plan: %w", err)
		}
		text := plan.Fenced(answer.Summary)
		written, err := j.readPlan(text, g)
		if err = cmp.Or(err, j.keepsBinding(written, g)); err == nil {
			return text, nil
		}
		if try == conductorTries {
			return "", fmt.Errorf("the conductor gave no usable plan: %s", err.Error())
		}
		j.note("Its plan could not be used: %v", err)
		remark = fmt.Sprintf("\n\nYour last plan could not be used (%v). It was:\n\n%s", err, text)
	}
}

// keepsBinding refuses a conductor's own choice of adapter where a rule binds the task, since
// a leaf's adapter counts as the user's and beats the rule. It may repeat one that the user gave.
func (j *job) keepsBinding(written plan.Plan, g *graph.Graph) error {
	for _, leaf := range written.Leaves {
		given := slices.ContainsFunc(g.Leaves, func(earlier store.Leaf) bool { return earlier.Spec.Adapter == leaf.Adapter })
		if j.draft.Private.Bound && leaf.Adapter != "" && !given {
			return Errorf(Invalid, "leaf %q names an adapter, but a rule binds this task; leave the adapter out", leaf.ID)
		}
	}
	return nil
}

// offerPlan shows a plan for the user to approve, edit or turn down.
func (j *job) offerPlan(ctx context.Context, text string, g *graph.Graph) (approval.Answer, error) {
	asker := &activity{job: j, vet: func(answer approval.Answer) error {
		if !answer.Allow || answer.Text == "" {
			return nil
		}
		_, err := j.readPlan(answer.Text, g)
		return err
	}}
	defer asker.pause()
	return asker.ask(approval.Request{Kind: approval.Plan, Tool: "plan", Detail: text}).wait(ctx)
}

// readPlan checks a plan that would follow g. It may need the done leaves without repeating them.
func (j *job) readPlan(text string, g *graph.Graph) (plan.Plan, error) {
	written, err := plan.Decode("the plan", text)
	if err != nil {
		return written, err
	}
	for _, leaf := range written.Leaves {
		if g.IsDone(leaf.ID) && strings.TrimSpace(leaf.Prompt) != strings.TrimSpace(g.Leaves[g.Index[leaf.ID]].Spec.Prompt) {
			return written, Errorf(Invalid, "leaf %q is done and does not run again; leave it out, and give new work a new id", leaf.ID)
		}
	}
	written.Leaves = slices.DeleteFunc(written.Leaves, func(leaf plan.Leaf) bool { return g.IsDone(leaf.ID) })
	for _, i := range g.Finished {
		written.Leaves = append(written.Leaves, plan.Leaf{ID: g.Leaves[i].ID, Prompt: g.Leaves[i].Spec.Prompt})
	}
	written.Context = cmp.Or(written.Context, g.Context)
	return written, j.checkPlan(written)
}

// conductorBrief holds the task and, for a plan that has run, its structure. It never holds what a leaf printed.
func (j *job) conductorBrief(g *graph.Graph, wholeChecks []task.Check) string {
	brief := "The task:\n\n" + j.text + "\n\n" + planFormat
	if len(g.Leaves) == 0 {
		return brief
	}
	type standing struct {
		plan.Leaf
		State   task.LeafState `json:"state"`
		Failure string         `json:"failure,omitempty"`
	}
	lines := make([]string, len(g.Leaves))
	for i, leaf := range g.Leaves {
		line, _ := json.Marshal(standing{leaf.Spec, leaf.State, leaf.Failure}) // strings and lists always encode
		lines[i] = string(line)
	}
	if check.Verdict(wholeChecks) == task.Rejected {
		lines = append(lines, "\nWith all leaves merged, "+checksFailed(wholeChecks).Error())
	}
	return brief + "\n\nA plan has run, and not all of it worked. The done leaves are in the files and stay. Give a plan for the rest: " +
		"it may need done leaves, and an unfinished leaf that it leaves out is skipped. Leave out `context` to keep it.\n\n" + strings.Join(lines, "\n")
}
