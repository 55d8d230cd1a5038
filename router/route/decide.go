package route

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"troika/router/config"
	"troika/router/cost"
)

const (
	defaultAttempts = 3
	// closeCall is the lead under which the classifier is asked.
	closeCall = 0.02
	// longShot is the chance below which a rescue is made only if it is expected to pay.
	longShot = 0.2
	// decisive is a lead that no difference in value makes up.
	decisive = 1e6
)

// routing is one decision in the making.
type routing struct {
	Request
	prices cost.Table
	print  Fingerprint
	// named holds the pairs that the user or a rule named, in order. bound allows no others.
	named []Pair
	bound bool
	// origin says who named them.
	origin string

	options []*option
	// surprises sums the surprise of this task's failures so far.
	surprises float64
	notes     []string
	decision  Decision
}

// Decide chooses the pair for a task's next attempt. Rules and hard limits narrow the
// arms; the fingerprint and history value each sequence of those left; a classifier may
// settle a close call. A nil Learner has no history.
func Decide(ctx context.Context, learner *Learner, request Request) Decision {
	r := &routing{Request: request}
	r.Config = cmp.Or(r.Config, &config.Config{})
	r.prices = r.Config.PriceTable()
	if r.AttemptsLeft <= 0 {
		r.AttemptsLeft = cmp.Or(r.Config.MaxAttempts, defaultAttempts) - len(r.Tried)
	}
	if why := r.applyRules(newSubject(request)); why != "" {
		return r.refuse(why)
	}
	r.gather()
	plan := r.weigh(cmp.Or(learner, NewLearner()))
	if why := r.obstacle(); why != "" {
		return r.refuse(why)
	}
	return r.choose(ctx, plan)
}

// weigh estimates every option and prices the attempts that are open.
func (r *routing) weigh(learner *Learner) *cascade {
	scopes := scopesOf(r.print.Kind, r.Tags, r.Repo)
	learner.recall(r.options, scopes, r.Now)
	falsePass := r.believe(r.options, scopes)
	for _, o := range r.options {
		// A pair that was tried and is now excluded was stopped by login or quota, not by the task.
		if o.tried && o.Excluded == "" {
			r.surprises += surprise(o.chance(0, 0))
			o.Excluded = alreadyTried
		}
	}
	r.applyEstimates()
	return r.cascade(r.options, falsePass)
}

func (r *routing) believe(options []*option, scopes [3]string) (falsePass float64) {
	falsePass = estimate(options, scopes, r.print.Complexity)
	if !r.NoPriors {
		for _, o := range options {
			o.logit += rate(o.model()).fit(r.print)
		}
	}
	if !r.Checks {
		return 1
	}
	return falsePass
}

// choose takes the best first step, and lays out the rest of the plan behind it.
func (r *routing) choose(ctx context.Context, plan *cascade) Decision {
	values := r.steer(plan, r.surprises, r.AttemptsLeft)
	first := leader(values)
	if o := r.options[first]; !r.bound && r.surprises > 0 && values[first] <= 0 && o.chance(math.Sqrt(r.surprises), plan.boldness) < longShot {
		return r.refuse(fmt.Sprintf("no further attempt is worth its cost: the best left, %s, has %s; name it with --adapter to try anyway",
			o.Pair, r.prospects(o)))
	}
	r.decision.Layer = r.layer(r.options[first])
	if r.decision.Layer != ByUser && r.decision.Layer != ByRule {
		first = r.classify(ctx, values, first)
	}
	plan.boldness = 0
	if r.decision.Layer == ByHistory {
		if safe := r.steer(plan, r.surprises, r.AttemptsLeft); safe[first] < slices.Max(safe)-closeCall/4 {
			r.notes = append(r.notes, "picked to learn more of it")
		}
	}
	r.decision.Pair, r.decision.Available = r.options[first].Pair, true
	r.decision.Repair = r.Checks && r.Config.MaxAttempts != 1 && plan.worthRepairing(first, r.surprises, r.AttemptsLeft)

	order := r.sequence(plan, first)
	r.decision.Candidates = r.candidates(order)
	r.decision.Reason = r.explain(order)
	return r.decision
}

// sequence orders the open options as they would be tried if each failed.
func (r *routing) sequence(plan *cascade, first int) []*option {
	order := []*option{r.options[first]}
	surprises := r.surprises
	for last := first; ; {
		plan.used[last] = true
		if !slices.Contains(plan.used, false) {
			return order
		}
		if len(order) < lookahead {
			surprises += surprise(r.options[last].chance(0, 0))
		}
		last = leader(r.steer(plan, surprises, min(r.AttemptsLeft, lookahead)-len(order)))
		order = append(order, r.options[last])
	}
}

// steer values each start, bent by what the user or a rule named.
func (r *routing) steer(plan *cascade, surprises float64, attempts int) []float64 {
	values := plan.values(surprises, attempts)
	next := len(r.named)
	for i, o := range r.options {
		if o.named && !plan.used[i] {
			next = min(next, r.rank(o))
		}
	}
	if next == len(r.named) {
		return values
	}
	lead := decisive
	if !r.bound {
		lead = r.headStart(plan, next, surprises, attempts)
	}
	for i, o := range r.options {
		if r.rank(o) == next {
			values[i] += lead
		}
	}
	return values
}

// headStart puts the else rule's favourite just ahead of where prices and the matrix
// alone would put the best arm, so that only evidence can overturn it: a rival's record,
// or its own failures.
func (r *routing) headStart(plan *cascade, rank int, surprises float64, attempts int) float64 {
	const margin, halvedAfter = 0.04, 20
	blank := make([]*option, len(r.options))
	var rivals float64
	for i, o := range r.options {
		blank[i] = &option{Arm: o.Arm, prior: o.prior, listed: o.listed, tried: o.tried}
		if r.rank(o) != rank {
			rivals += o.tasks
		}
	}
	cold := r.cascade(blank, r.believe(blank, [3]string{}))
	cold.used = plan.used
	values, favourite := cold.values(surprises, attempts), math.Inf(-1)
	for i, o := range r.options {
		if r.rank(o) == rank {
			if rivals < 0.5 && o.logit >= blank[i].logit {
				return decisive
			}
			favourite = max(favourite, values[i])
		}
	}
	return (slices.Max(values) - favourite + margin) * halvedAfter / (halvedAfter + rivals)
}

func (r *routing) layer(chosen *option) Layer {
	switch {
	case r.Pin != Pair{}:
		return ByUser
	case chosen.named:
		return ByRule
	case slices.ContainsFunc(r.options, func(o *option) bool { return o.past[0].Trials >= 0.5 }):
		return ByHistory
	}
	return ByFingerprint
}

// classify lets the classifier settle a close call on a task's first attempt.
func (r *routing) classify(ctx context.Context, values []float64, first int) int {
	if r.Classify == nil || len(r.Tried) > 0 || r.tagged(sensitiveTags) {
		return first
	}
	near := []Pair{r.options[first].Pair}
	for i, o := range r.options {
		if i != first && values[i] > values[first]-closeCall && (!o.NeedsConsent || r.options[first].NeedsConsent) {
			near = append(near, o.Pair)
		}
	}
	if len(near) == 1 {
		return first
	}
	pick, err := r.Classify(ctx, r.Text, near)
	if err == nil && !slices.Contains(near, pick) {
		err = fmt.Errorf("%q was not on offer", pick)
	}
	if err != nil {
		r.notes = append(r.notes, fmt.Sprintf("the classifier was passed over (%s)", strings.Join(strings.Fields(err.Error()), " ")))
		return first
	}
	r.decision.Layer = ByClassifier
	return slices.IndexFunc(r.options, func(o *option) bool { return o.Pair == pick })
}
