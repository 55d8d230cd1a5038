package route

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"troika/router/cost"
)

const (
	alreadyTried = "already tried on this task"
	notInRoute   = "outside the route that is fixed for this task"
)

// gather makes an option of each arm, and of each named pair that is not among them.
func (r *routing) gather() {
	arms := slices.Clone(r.Arms)
	for _, pair := range r.named {
		if slices.ContainsFunc(arms, pair.names) {
			continue
		}
		arm := Arm{Pair: pair, Excluded: "no such adapter is set up: add it under adapters, or run troika doctor to see those that are"}
		if i := slices.IndexFunc(arms, Pair{Adapter: pair.Adapter}.names); i >= 0 {
			arm = arms[i]
			arm.Model, arm.RealModel, arm.ListUSD = pair.Model, "", nil
		}
		arms = append(arms, arm)
	}
	options := make([]option, len(arms))
	for i, arm := range arms {
		o := &options[i]
		o.Arm, o.listed, o.prior = arm, listPrice(arm, r.prices, r.Now), logit(typicalSuccess)
		if !r.NoPriors {
			o.prior = rate(arm.model()).prior(r.print)
		}
		o.named, o.tried = r.rank(o) >= 0, slices.Contains(r.Tried, arm.Pair)
		o.Excluded = r.hardLimit(o)
		r.options = append(r.options, o)
	}
}

// names reports whether the pair, whose model may be empty, means the arm.
func (p Pair) names(arm Arm) bool {
	return p.Adapter == arm.Adapter && (p.Model == "" || p.Model == arm.Model || p.Model == arm.RealModel)
}

// rank is the option's place among the named pairs, or -1.
func (r *routing) rank(o *option) int {
	return slices.IndexFunc(r.named, func(pair Pair) bool { return pair.names(o.Arm) })
}

// hardLimit says why the option may not have the task, whatever its merits.
func (r *routing) hardLimit(o *option) string {
	quota := o.Quota
	switch {
	case r.bound && !o.named:
		return notInRoute
	case o.Excluded != "":
		return o.Excluded
	case !r.Config.Allows(o.Vendor):
		if o.Vendor == "" {
			return "its vendor is unknown and vendors limits who may see the code: give the adapter a vendor"
		}
		return fmt.Sprintf("%s is not among the vendors that may see the code: add it to vendors to allow it", o.Vendor)
	case r.Images && !o.Images:
		return "it cannot take images: send the task without them, or use a harness that can"
	case quota != nil && quota.UsedPercent >= 100 && !quota.Overage && quota.ResetAt.After(r.Now):
		return "its quota is used up: try again in " + span(quota.ResetAt.Sub(r.Now).Seconds())
	case o.Untested && !o.named:
		return "this route is untested: prove it with troika doctor --live, or name it with --adapter"
	}
	return ""
}

// applyEstimates rules out the options that are unlikely to fit the budget or deadline.
// Estimates never overrule a fixed route, nor keep a task from its first attempt.
func (r *routing) applyEstimates() {
	if r.bound {
		return
	}
	if budget := r.print.CostLimitUSD; budget != nil {
		r.keepWithin(*budget, func(o *option) (float64, bool) { return o.usd, o.priced && o.Billing != cost.Free },
			func(usd float64) string {
				return fmt.Sprintf("about %s, over the budget of %s", dollars(usd), dollars(*budget))
			})
	}
	if limit := r.print.LatencyLimitSec; limit != nil {
		r.keepWithin(*limit, func(o *option) (float64, bool) { return o.seconds + r.CheckTime.Seconds(), o.past[0].Seconds.N >= 2 },
			func(seconds float64) string {
				return fmt.Sprintf("about %s, over the deadline of %s", span(seconds), span(*limit))
			})
	}
}

func (r *routing) keepWithin(limit float64, need func(*option) (float64, bool), why func(float64) string) {
	var nearest *option
	var least float64
	for _, o := range r.open() {
		if amount, known := need(o); known && amount > limit {
			o.Excluded = why(amount)
			if nearest == nil || amount < least {
				nearest, least = o, amount
			}
		}
	}
	if nearest != nil && len(r.open()) == 0 && r.surprises == 0 {
		r.notes = append(r.notes, "nothing is likely to fit, and this comes nearest ("+nearest.Excluded+")")
		nearest.Excluded = ""
	}
}

// open lists the options that may have the next attempt.
func (r *routing) open() []*option {
	return slices.DeleteFunc(slices.Clone(r.options), func(o *option) bool { return o.Excluded != "" })
}

// tightest is the smaller of two limits, where zero means none.
func tightest(a, b float64) float64 { return min(cmp.Or(a, b), cmp.Or(b, a)) }

func dollars(usd float64) string { return cost.Money{Amount: usd, Currency: cost.USD}.String() }

func span(seconds float64) string {
	d := time.Duration(seconds * float64(time.Second))
	if d < 90*time.Second {
		return d.Round(time.Second).String()
	}
	return strings.TrimSuffix(d.Round(time.Minute).String(), "0s")
}
