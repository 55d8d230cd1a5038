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
	labels := strings.ToLower(strings.Join(slices.Sorted(slices.Values(tags)), ","))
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
	Slump float64 `json:"slump,omitempty"`
	Spend spend   `json:"spend"`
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

// notice keeps the bill, and cuts the pair's past down to a few tasks' weight once it
// has clearly got worse. Fading alone would take hundreds of tasks to show that.
func (r *record) notice(trial Trial) {
	const alarm, oddsDrop, remembered = 7, 5, 6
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
	if r.Slump = max(0, r.Slump+math.Log(worse/usual)); r.Slump > alarm {
		r.Slump = 0
		factor := min(1, remembered/past.Trials)
		for _, t := range r.Scopes {
			t.scale(factor)
		}
	}
}

// amount reads a cost that a harness reported, which may be nonsense.
func amount(usd *float64) (float64, bool) {
	if usd == nil || !(*usd >= 0 && *usd < 1e100) {
		return 0, false
	}
	return *usd, true
}

// tally sums a pair's trials in one scope, each weighted by how recent it was at Age.
type tally struct {
	Age    float64 `json:"age"`
	Trials float64 `json:"trials"`
	// First counts first attempts, and Rescue those made after another pair failed.
	First  counts `json:"first,omitzero"`
	Rescue counts `json:"rescue,omitzero"`
	// Depth is how hard the rescues were. USD and Seconds are scaled to a first attempt at a medium task.
	Depth   mean `json:"depth,omitzero"`
	USD     mean `json:"usd,omitzero"`
	Seconds mean `json:"seconds,omitzero"`
	Mended  mean `json:"mended,omitzero"`
}

func (t *tally) stage(trial Trial) *counts {
	if len(trial.After) > 0 {
		return &t.Rescue
	}
	return &t.First
}

func (t *tally) add(trial Trial, depth float64) {
	t.Trials++
	var passed float64
	switch trial.Verdict {
	case Passed:
		t.stage(trial).Passed++
		passed = 1
	case Failed:
		t.stage(trial).Failed++
	}
	if len(trial.After) > 0 {
		t.Depth.add(depth)
	}
	if trial.Repaired && (trial.Verdict == Passed || trial.Verdict == Failed) {
		t.Mended.add(passed)
	}
	size := effort(trial.Complexity) * strain(depth)
	if usd, priced := amount(trial.USD); priced {
		t.USD.add(usd / size)
	}
	if trial.Took > 0 {
		t.Seconds.add(trial.Took.Seconds() / size)
	}
}

func (t *tally) fadeTo(age float64) {
	if age > t.Age {
		t.scale(math.Exp2(t.Age - age))
		t.Age = age
	}
}

func (t *tally) scale(factor float64) {
	t.Trials *= factor
	for _, c := range [...]*counts{&t.First, &t.Rescue} {
		*c = counts{c.Failed * factor, c.Passed * factor, c.Kept * factor, c.Refused * factor, c.Right * factor, c.Wrong * factor}
	}
	for _, m := range [...]*mean{&t.Depth, &t.USD, &t.Seconds, &t.Mended} {
		*m = mean{m.Sum * factor, m.N * factor}
	}
}

// counts keeps verdicts and the user's judgements apart, which is how false passes show.
type counts struct {
	Failed float64 `json:"failed,omitempty"`
	Passed float64 `json:"passed,omitempty"`
	// Kept and Refused are the passes that the user went on to judge.
	Kept    float64 `json:"kept,omitempty"`
	Refused float64 `json:"refused,omitempty"`
	// Right and Wrong are judgements of work that no check had passed.
	Right float64 `json:"right,omitempty"`
	Wrong float64 `json:"wrong,omitempty"`
}

func (c *counts) judge(verdict Verdict, gain, loss float64) {
	switch verdict {
	case Passed:
		c.Kept, c.Refused = max(0, c.Kept+gain), c.Refused+loss
	case Failed:
		// It already counts as wrong. Landing it anyway overrules the checks.
		c.Failed, c.Right = max(0, c.Failed-gain), max(0, c.Right+gain)
	default:
		c.Right, c.Wrong = max(0, c.Right+gain), c.Wrong+loss
	}
}

func (c counts) unjudged() float64 { return max(0, c.Passed-c.Kept-c.Refused) }

// evidence returns how many attempts were right, and out of how many. A pass that
// nobody has judged is right with the chance trust.
func (c counts) evidence(trust float64) (right, tried float64) {
	right = c.Kept + c.Right + trust*c.unjudged()
	return right, c.Kept + c.Refused + c.unjudged() + c.Failed + c.Right + c.Wrong
}

func (c counts) plus(o counts) counts {
	return counts{c.Failed + o.Failed, c.Passed + o.Passed, c.Kept + o.Kept, c.Refused + o.Refused, c.Right + o.Right, c.Wrong + o.Wrong}
}

type mean struct {
	Sum float64 `json:"sum"`
	N   float64 `json:"n"`
}

func (m *mean) add(value float64) { m.Sum, m.N = m.Sum+value, m.N+1 }

// toward is the mean when a prior value counts as so many samples.
func (m mean) toward(prior, samples float64) float64 {
	return (m.Sum + prior*samples) / (m.N + samples)
}

// value is the plain mean, and 0 with no samples.
func (m mean) value() float64 { return m.toward(0, math.SmallestNonzeroFloat64) }
