package router

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"troika/router/config"
	"troika/router/excerpt"
	"troika/router/plan"
	"troika/router/route"
	"troika/router/run"
	"troika/router/store"
	"troika/router/task"
	"troika/worktree/diff"
)

// longestShownPatch bounds a change that is quoted to a judge or a verifier.
const longestShownPatch = 200 << 10

// race is a best-of-N: attempts run side by side, and the best that passes is put up for review.
func (j *job) race(ctx context.Context) error {
	rivals, err := j.rivals(ctx)
	if len(rivals) == 0 {
		return err
	}
	var running sync.WaitGroup
	for _, a := range rivals {
		a.rival = true
		running.Go(func() {
			failure := a.try(ctx)
			a.conclude(cmp.Or(context.Cause(ctx), failure))
		})
	}
	running.Wait()
	stopped := context.Cause(ctx)
	if stopped != nil && causeOf(stopped) != run.Limit {
		return stopped
	}
	// A deadline ends the slow attempts, and those that had passed by then still count.
	if err := j.judge(ctx); err != nil {
		return cmp.Or(stopped, err)
	}
	return nil
}

// rivals returns the attempts that are still to run: new ones, or those that a stop cut short.
func (j *job) rivals(ctx context.Context) (rivals []*attempt, err error) {
	for _, stored := range j.draft.Attempts {
		if slices.Contains([]task.Outcome{task.OutcomeInterrupted, task.OutcomeCancelled, task.OutcomeLimit}, stored.Outcome) {
			if err := j.stillAllowed(&stored); err != nil {
				j.notify(err.Error())
				continue
			}
			a, err := j.attempt(stored)
			if err != nil {
				return nil, err
			}
			a.fresh = stillFresh(j.draft, stored)
			rivals = append(rivals, a)
		}
	}
	if len(j.draft.Attempts) > 0 {
		if len(rivals) == 0 {
			return nil, j.judge(ctx)
		}
		return rivals, nil
	}
	decision, err := j.opening(ctx)
	if err != nil {
		return nil, err
	}
	if !decision.Available {
		return nil, Errorf(NoHarness, "%s", decision.Reason)
	}
	pairs := rivalPairs(decision)
	for n := 0; len(rivals) < j.draft.Options.BestOf && len(pairs) > 0; {
		decision.Pair = pairs[n%len(pairs)]
		decision.Reason = fmt.Sprintf("Attempt %d of a best of %d.", len(rivals)+1, j.draft.Options.BestOf)
		harness, err := j.harness(decision.Adapter)
		if err != nil {
			return rivals, err
		}
		if admitted, err := j.admit(ctx, harness.Profile(), nil); err != nil {
			return rivals, err
		} else if !admitted {
			pairs = slices.DeleteFunc(pairs, func(pair route.Pair) bool { return pair.Adapter == decision.Adapter })
			continue
		}
		a, err := j.addAttempt(decision, harness)
		if err != nil {
			return rivals, err
		}
		rivals, n = append(rivals, a), n+1
	}
	if len(rivals) == 0 {
		return nil, Errorf(NoHarness, "you declined every harness that may take the task")
	}
	if len(pairs) < len(rivals) {
		j.notify(fmt.Sprintf("Only %d of the pairs may take this task, so some ran more than once.", len(pairs)))
	}
	return rivals, nil
}

// rivalPairs lists the pairs that may run, best first, with each harness's best before any harness's second.
func rivalPairs(decision route.Decision) []route.Pair {
	var firsts, others []route.Pair
	for _, candidate := range decision.Candidates {
		switch {
		case candidate.Excluded != "":
		case slices.ContainsFunc(firsts, func(pair route.Pair) bool { return pair.Adapter == candidate.Adapter }):
			others = append(others, candidate.Pair)
		default:
			firsts = append(firsts, candidate.Pair)
		}
	}
	return append(firsts, others...)
}

// judge scores the attempts that passed, and chooses the best. If none passed, none wins.
func (j *job) judge(ctx context.Context) error {
	record, err := j.record()
	if err != nil {
		return err
	}
	passed := slices.DeleteFunc(slices.Clone(record.Attempts), func(a task.Attempt) bool { return a.Outcome != task.OutcomeSuccess })
	if len(passed) == 0 {
		return Errorf(Refused, "none of the %d attempts passed; the first said: %s", len(record.Attempts), record.Attempts[0].Error)
	}
	// Doing nothing is cheap and quick, but it does not beat doing the task.
	if changed := slices.DeleteFunc(slices.Clone(passed), func(a task.Attempt) bool { return a.Revision == a.Base.Files }); len(changed) > 0 {
		passed = changed
	}
	grades := j.grades(ctx, passed)
	if stopped := context.Cause(ctx); stopped != nil && causeOf(stopped) != run.Limit {
		return stopped // the judge is asked again when the task goes on
	}
	entries := make([]plan.Entry, len(passed))
	for i, a := range passed {
		entries[i] = plan.Entry{Quality: grades[i], USD: a.Cost.USD, Seconds: float64(a.WorkedMS) / 1000}
		if a.Verdict == task.Unverified {
			entries[i].Quality /= 2
		}
	}
	scores := plan.Scores(entries, *cmp.Or(j.config.Plans.Weights, &config.Weights{Quality: 0.7, Cost: 0.2, Time: 0.1}))
	winner := passed[slices.Index(scores, slices.Max(scores))]
	err = j.update(func(r *store.Record) {
		for i, a := range passed {
			r.Attempt(a.Number).Score = &scores[i]
		}
		r.Chosen, r.Private.Judged = winner.Number, true
	}, j.event(j.id, task.EventNoted, fmt.Sprintf("Attempt %d (%s) wins, with a score of %.2f.", winner.Number, pairOf(winner), slices.Max(scores))))
	logFailure("learn from a race", j.id, j.learnFromFate(j.repo, j.id, false))
	return err
}

// grades returns each attempt's quality from 0 to 1: the configured judge's, or else full marks.
func (j *job) grades(ctx context.Context, attempts []task.Attempt) []float64 {
	grades := slices.Repeat([]float64{1}, len(attempts))
	if j.config.Plans.Judge == "" || len(attempts) == 1 || ctx.Err() != nil {
		return grades
	}
	// Shuffled and lettered, so that neither name nor place says who wrote what.
	order := rand.Perm(len(attempts))
	var brief strings.Builder
	brief.WriteString("Several changes were made for this task:\n\n" + j.text)
	for place, i := range order {
		fmt.Fprintf(&brief, "\n\nChange %c:\n\n%s", 'A'+place, j.quote(ctx, attempts[i]))
	}
	brief.WriteString("\n\nGrade each from 0 (wrong) to 10 (right, complete and clean). End your answer with one fenced JSON block, such as {\"A\": 7, \"B\": 3}.")
	answer, err := j.consult(ctx, errand{title: "Asking a judge to grade the attempts", text: brief.String(), files: attempts[0].Base.Files, options: task.Options{Adapter: j.config.Plans.Judge}})
	var marks map[string]float64
	if err == nil {
		err = json.Unmarshal([]byte(plan.Fenced(answer.Summary)), &marks)
	}
	given := make([]float64, len(attempts))
	for place, i := range order {
		mark, ok := marks[string(rune('A'+place))]
		if err == nil && (!ok || mark < 0 || mark > 10) {
			err = fmt.Errorf("it gave change %c no grade from 0 to 10", 'A'+place)
		}
		given[i] = mark / 10
	}
	if err != nil {
		j.notify(fmt.Sprintf("The judge could not grade the attempts (%v), so checks, cost and time decided.", err))
		return grades
	}
	return given
}

// quote returns an attempt's change for another model to read.
func (j *job) quote(ctx context.Context, a task.Attempt) string {
	patch, rest := excerpt.Head{Limit: longestShownPatch}, ""
	if diff.Text(ctx, j.repo.Store(), string(a.Base.Files), string(a.Revision), &patch) != nil {
		rest = "(The rest of the change is left out.)"
	}
	return j.Mask(strings.ToValidUTF8(patch.Lines(), "")) + rest
}
