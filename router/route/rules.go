package route

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"troika/router/config"
	"troika/router/cost"
)

// applyRules takes the fingerprint, and finds the pairs and limits that the user and
// the rules name. It says why when the user's choice cannot be made out.
func (r *routing) applyRules(s *subject) (obstacle string) {
	matched, otherwise := -1, -1
	var because []string
	for i, rule := range r.Config.Rules {
		// An else is the default wherever it stands: a repository's must not hide the user's own rules.
		if rule.Else != nil && otherwise < 0 {
			otherwise = i
		}
		if rule.If != nil && matched < 0 {
			if because = s.match(*rule.If, r.Config.Region); because != nil {
				matched = i
			}
		}
	}
	var target, defaults config.Target
	if otherwise >= 0 {
		defaults = r.Config.Rules[otherwise].Target()
	}
	if matched >= 0 {
		target = r.Config.Rules[matched].Target()
	}
	switch {
	case r.Pin.Adapter != "":
		pin := r.Pin
		if target.Adapter == pin.Adapter {
			pin.Model = cmp.Or(pin.Model, target.Model)
		} else {
			target = config.Target{}
		}
		r.named, r.bound, r.origin = []Pair{pin}, true, "your choice"
	case matched >= 0:
		r.named, r.bound, r.decision.Rule = pairsOf(target), true, new(matched+1)
		r.origin = fmt.Sprintf("rule %d (%s)", matched+1, strings.Join(because, ", "))
		if r.Pin.Model != "" {
			r.named = []Pair{{target.Adapter, r.Pin.Model}}
		}
	case r.Pin.Model != "":
		r.named, r.origin = r.offering(r.Pin.Model), "your choice"
		if r.bound = len(r.named) > 0; !r.bound {
			obstacle = fmt.Sprintf("no adapter is known to have the model %s: name one with --adapter", r.Pin.Model)
		}
	case otherwise >= 0:
		r.named, r.decision.Rule, r.origin = pairsOf(defaults), new(otherwise+1), fmt.Sprintf("rule %d (else)", otherwise+1)
	}
	r.setLimits(target, defaults, s.print)
	return obstacle
}

// CheckLanguages refuses a rule's language that no task is ever found to have.
func CheckLanguages(rules []config.Rule) error {
	var known []string
	for _, language := range languages {
		known = append(known, language.name)
	}
	for i, rule := range rules {
		if rule.If == nil {
			continue
		}
		for _, name := range slices.Concat(rule.If.Language, rule.If.OrLanguage) {
			if !slices.Contains(known, languageCalled(name)) {
				return fmt.Errorf("rule %d names the unknown language %q; test for its files with touch_paths", i+1, name)
			}
		}
	}
	return nil
}

func pairsOf(target config.Target) (pairs []Pair) {
	if target.Adapter != "" {
		pairs = append(pairs, Pair{target.Adapter, target.Model})
	}
	for _, fallback := range target.Fallback {
		pairs = append(pairs, Pair(fallback))
	}
	return pairs
}

// offering finds the adapters for a model that was named alone: those that list it, or
// else one with a model of its family, or else the only one that can run.
func (r *routing) offering(model string) (pairs []Pair) {
	family, _, _ := strings.Cut(model, "-")
	var kin, usable []Pair
	for _, arm := range r.Arms {
		pair := Pair{arm.Adapter, model}
		switch {
		case pair.names(arm):
			pairs = append(pairs, pair)
		case arm.Untested || arm.Excluded != "":
		case strings.HasPrefix(arm.model(), family+"-"):
			kin = append(kin, pair)
		default:
			usable = append(usable, pair)
		}
	}
	switch {
	case len(pairs) > 0:
		return pairs
	case len(kin) > 0:
		return kin[:1]
	case len(slices.Compact(usable)) == 1:
		return usable[:1]
	}
	return nil
}

func (r *routing) setLimits(target, defaults config.Target, print Fingerprint) {
	budget := func(t config.Target) float64 {
		return tightest(t.BudgetUSD, r.prices.USD(cost.Money{Amount: t.BudgetCNY, Currency: cost.CNY}))
	}
	limits := Limits{
		MaxTurns:   cmp.Or(target.MaxTurns, defaults.MaxTurns),
		TimeoutSec: cmp.Or(target.TimeoutSec, defaults.TimeoutSec),
		BudgetUSD:  cmp.Or(budget(target), budget(defaults)),
		Toolbox:    cmp.Or(target.Toolbox, defaults.Toolbox),
	}
	print.CostLimitUSD, print.LatencyLimitSec = r.BudgetUSD, nil
	if (r.BudgetUSD == nil || r.BudgetYields) && limits.BudgetUSD > 0 {
		print.CostLimitUSD = new(limits.BudgetUSD)
	}
	if seconds := tightest(r.Deadline.Seconds(), float64(limits.TimeoutSec)); seconds > 0 {
		print.LatencyLimitSec = &seconds
	}
	r.print, r.decision.Fingerprint, r.decision.Limits = print, print, limits
}

// match says what makes the condition hold, and is nil when it does not.
func (s *subject) match(condition config.Condition, region string) []string {
	var plain []string
	holds := true
	for _, clause := range condition.Clauses() {
		if !clause.Or && !holds {
			continue
		}
		i := slices.IndexFunc(composed(clause.Values), func(value string) bool { return s.meets(clause.Key, value, region) })
		switch {
		case i >= 0 && clause.Or:
			return []string{clause.Name() + " " + clause.Values[i]}
		case i >= 0:
			plain = append(plain, clause.Name()+" "+clause.Values[i])
		case !clause.Or:
			holds, plain = false, nil
		}
	}
	return plain
}

func (s *subject) meets(key, value, region string) bool {
	switch key {
	case config.KeyKeyword:
		return hasRuleKeyword(s.folded(), fold(value))
	case config.KeyTag:
		return s.tagged([]string{value})
	case config.KeyNetwork:
		return strings.EqualFold(value, region)
	case config.KeyKind:
		return strings.EqualFold(value, s.print.Kind)
	case config.KeyLanguage:
		return slices.Contains(s.print.Languages, languageCalled(value))
	case config.KeyComplexity:
		return strings.EqualFold(value, s.print.Complexity)
	case config.KeyFileEstimate:
		least, most, ok := config.FileRange(value)
		return ok && least <= s.print.FileEstimate && s.print.FileEstimate <= most
	case config.KeyPaths:
		return s.touches(value)
	case config.KeyDependency:
		return s.dependsOn(value)
	}
	return false
}
