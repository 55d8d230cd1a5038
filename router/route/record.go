package route

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// everywhere is the scope that holds all of a pair's trials.
const everywhere = ""

// scopesOf names the ever narrower groups that a task belongs to below everywhere: its
// kind, then its tags, then its repository. A level that the task lacks is empty.
func scopesOf(kind string, tags []string, repo string) (scopes [3]string) {
	scopes[0] = cmp.Or(kind, kindOther)
	labels := strings.Join(slices.Sorted(strings.SplitSeq(strings.ToLower(strings.Join(tags, ",")), ",")), ",")
	if labels != "" {
		scopes[1] = scopes[0] + "|" + labels
	}
	if repo != "" {
		scopes[2] = scopes[0] + "||" + repo
	}
	return scopes
}

// record is all that is kept of one pair.
type record struct {
	Pair
	Scopes map[string]*tally `json:"scopes"`
	// Slump is a running test for a drop in the pass rate (Page's CUSUM), in nats.
	// Lately holds the verdicts since it was last zero.
	Slump  float64 `json:"slump,omitempty"`
	Lately counts  `json:"lately,omitzero"`
	Spend  spend   `json:"spend"`
}

// spend is a pair's lifetime bill. Unlike evidence, it does not fade.
type spend struct {
	// Firsts counts priced first attempts. Sum and Squares are over their costs.
	Firsts  int     `json:"firsts"`
	Sum     float64 `json:"sum"`
	Squares float64 `json:"squares"`
	// Rescues is what its later attempts cost.
	Rescues float64 `json:"rescues"`
}

// at returns a scope's tally as it weighs at the given age. A nil record has none.
func (r *record) at(scope string, age float64) tally {
	if r == nil || r.Scopes[scope] == nil {
		return tally{}
	}
	t := *r.Scopes[scope]
	t.fadeTo(age)
	return t
}

// tallies returns every tally that the trial counts in, faded to the given age.
func (r *record) tallies(trial Trial, age float64) []*tally {
	narrower := scopesOf(trial.Kind, trial.Tags, trial.Repo)
	var all []*tally
	for _, scope := range append(slices.DeleteFunc(narrower[:], func(s string) bool { return s == "" }), everywhere) {
		if r.Scopes[scope] == nil {
			evictLightest(r.Scopes, maxScopes, func(t *tally) float64 {
				if t == r.Scopes[everywhere] || slices.Contains(all, t) {
					return math.Inf(1)
				}
				return t.Trials * math.Exp2(t.Age-age)
			})
			r.Scopes[scope] = &tally{Age: age}
		}
		r.Scopes[scope].fadeTo(age)
		all = append(all, r.Scopes[scope])
	}
	return all
}

// notice keeps the bill, and cuts the pair's past down to a few tasks' weight, beside
// the recent ones, once it has clearly got worse. Fading alone would take hundreds of tasks to show that.
func (r *record) notice(trial Trial, age float64) {
	const alarm, oddsDrop, remembered = 7, 5, 4
	usd, priced := amount(trial.USD)
	if len(trial.After) > 0 {
		r.Spend.Rescues += usd
		return
	}
	if priced {
		r.Spend.Firsts++
		r.Spend.Sum += usd
		r.Spend.Squares += usd * usd
	}
	past := r.Scopes[cmp.Or(trial.Kind, kindOther)]
	if past == nil || trial.Verdict != Passed && trial.Verdict != Failed {
		return
	}
	usual := (past.First.Passed + 1) / (past.First.Passed + past.First.Failed + 2)
	worse := usual / (usual + oddsDrop*(1-usual))
	if trial.Verdict == Failed {
		usual, worse = 1-usual, 1-worse
	}
	switch r.Slump += math.Log(worse / usual); {
	case r.Slump > alarm:
		factor := min(1, remembered/past.Trials)
		for _, t := range r.Scopes {
			t.scale(factor)
		}
		for _, t := range r.tallies(trial, age) {
			t.First = t.First.plus(r.Lately.times(1 - factor))
		}
		fallthrough
	case r.Slump <= 0:
		r.Slump, r.Lately = 0, counts{}
	default:
		r.Lately.hear(trial.Verdict)
	}
}

// amount reads a cost that a harness reported, which may be nonsense.
func amount(usd *float64) (float64, bool) {
	if usd == nil || !(*usd >= 0 && *usd < 1e100) {
		return 0, false
	}
	return *usd, true
}
