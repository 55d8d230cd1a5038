package route

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// obstacle says why no attempt can be made, or is empty.
func (r *routing) obstacle() string {
	switch {
	case len(r.options) == 0:
		return "no harness is installed or set up: run troika doctor to see how to install one"
	case r.AttemptsLeft <= 0:
		return "the task has had all its attempts: retry it, or raise max_attempts"
	case r.BudgetUSD != nil && *r.BudgetUSD <= 0:
		return "the budget is spent: raise it to go on"
	case r.Deadline < 0:
		return "the deadline has passed: give a later one to go on"
	case len(r.open()) > 0:
		return ""
	}
	const shown = 4
	var causes, seen []string
	for _, o := range r.options {
		if key := o.Adapter + o.Excluded; o.Excluded != notInRoute && o.Excluded != alreadyTried && !slices.Contains(seen, key) {
			seen, causes = append(seen, key), append(causes, o.Adapter+": "+o.Excluded)
		}
	}
	if len(causes) > shown {
		causes = append(causes[:shown], fmt.Sprintf("and %d more, which troika doctor lists", len(causes)-shown))
	}
	switch why := strings.Join(causes, "; "); {
	case r.bound && why == "":
		return r.origin + " fixes the route, and all of it has been tried: name another with --adapter"
	case r.bound:
		return r.origin + " fixes the route, which cannot run. " + why
	case why == "":
		return "every pair has been tried on this task: reply to it, or name one with --adapter"
	default:
		return "no pair can take this task. " + why
	}
}

// refuse ends the decision with nothing to run. A fixed route is still named.
func (r *routing) refuse(why string) Decision {
	r.decision.Reason, r.decision.Layer = why, ByFingerprint
	r.decision.Candidates = r.candidates(r.open())
	if r.bound {
		r.decision.Pair, r.decision.Layer = r.named[0], r.layer(&option{named: true})
	}
	return r.decision
}

func (r *routing) candidates(order []*option) []Candidate {
	all := make([]Candidate, 0, len(r.options))
	depth := math.Sqrt(r.surprises)
	for _, o := range slices.Concat(order, slices.DeleteFunc(slices.Clone(r.options), func(o *option) bool { return o.Excluded == "" })) {
		candidate := Candidate{Pair: o.Pair, Success: rounded(o.chance(depth, 0), 1e3), Tasks: rounded(o.tasks, 10), Excluded: o.Excluded}
		if o.priced {
			candidate.USD = new(rounded(o.usd*strain(depth), 1e6))
		}
		all = append(all, candidate)
	}
	return all
}

func rounded(value, steps float64) float64 { return math.Round(value*steps) / steps }

// explain gives the one-line reason for the first of the options.
func (r *routing) explain(order []*option) string {
	chosen := order[0]
	var lead string
	switch layer := r.decision.Layer; {
	case layer == ByUser:
		lead = "Your choice"
	case layer == ByRule && r.bound && r.rank(chosen) > 0:
		lead = "A fallback of " + r.origin
	case layer == ByRule && r.bound:
		lead = "Sent here by " + r.origin
	case layer == ByRule:
		lead = "The favourite of " + r.origin
	case layer == ByClassifier:
		lead = "The classifier's pick in a close call"
	case len(r.Tried) > 0:
		lead = "The best left after " + r.Tried[len(r.Tried)-1].String()
	case len(order) == 1:
		lead = "The only pair that can take this task"
	case !r.Checks:
		lead = "Starting strong, since no checks would catch a mistake"
	case r.AttemptsLeft > 1 && chosen.priced && chosen.usd < order[1].usd/2:
		lead = "Starting cheap, since the checks guard the result"
	default:
		lead = fmt.Sprintf("The best value for this task (%s, %s complexity)", r.print.Kind, r.print.Complexity)
	}
	parts := []string{lead + ": " + r.prospects(chosen)}
	if len(r.named) > 0 && !r.named[0].names(chosen.Arm) {
		parts = append(parts, r.passedOver())
	}
	if r.Checks && r.AttemptsLeft > 1 && len(order) > 1 {
		parts = append(parts, order[1].String()+" is next if the checks fail")
	}
	return strings.Join(append(parts, r.notes...), "; ")
}

// passedOver says why the pair that was named first does not have the task.
func (r *routing) passedOver() string {
	o := r.options[slices.IndexFunc(r.options, func(o *option) bool { return r.named[0].names(o.Arm) })]
	if o.Excluded != "" {
		return fmt.Sprintf("not %s (%s)", o.Pair, o.Excluded)
	}
	return fmt.Sprintf("the record so far overturns the favourite, %s", o.Pair)
}

func (r *routing) prospects(o *option) string {
	depth := math.Sqrt(r.surprises)
	text := fmt.Sprintf("about %.0f%% to succeed", 100*o.chance(depth, 0))
	if o.priced {
		text += " for " + dollars(o.usd*strain(depth))
	}
	switch tasks := math.Round(o.tasks); tasks {
	case 0:
		return text + " (no record yet)"
	case 1:
		return text + " (from 1 task)"
	default:
		return fmt.Sprintf("%s (from %.0f tasks)", text, tasks)
	}
}
