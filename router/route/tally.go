package route

import "math"

// tally sums a pair's trials in one scope, each weighted by how recent it was at Age.
type tally struct {
	Age    float64 `json:"age"`
	Trials float64 `json:"trials"`
	// First counts first attempts, and Rescue those made after another pair failed.
	First  counts `json:"first,omitzero"`
	Rescue counts `json:"rescue,omitzero"`
	// Depth is how hard the rescues were. USD and Seconds are scaled to a first attempt at a medium task.
	Depth   mean   `json:"depth,omitzero"`
	USD     mean   `json:"usd,omitzero"`
	Seconds mean   `json:"seconds,omitzero"`
	Repairs counts `json:"repairs,omitzero"`
}

func (t *tally) stage(trial Trial) *counts {
	if len(trial.After) > 0 {
		return &t.Rescue
	}
	return &t.First
}

func (t *tally) add(trial Trial, depth float64) {
	t.Trials++
	t.stage(trial).hear(trial.Verdict)
	if len(trial.After) > 0 {
		t.Depth.add(depth)
	}
	if trial.Repaired {
		t.Repairs.hear(trial.Verdict)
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
	t.First, t.Rescue, t.Repairs = t.First.times(factor), t.Rescue.times(factor), t.Repairs.times(factor)
	for _, m := range [...]*mean{&t.Depth, &t.USD, &t.Seconds} {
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

func (c *counts) hear(verdict Verdict) {
	switch verdict {
	case Passed:
		c.Passed++
	case Failed:
		c.Failed++
	}
}

func (c *counts) judge(verdict Verdict, gain, loss float64) {
	switch verdict {
	case Passed:
		c.Kept, c.Refused = max(0, c.Kept+gain), max(0, c.Refused+loss)
	case Failed:
		// It already counts as wrong. Landing it anyway overrules the checks.
		c.Failed, c.Right = max(0, c.Failed-gain), max(0, c.Right+gain)
	default:
		c.Right, c.Wrong = max(0, c.Right+gain), max(0, c.Wrong+loss)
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

func (c counts) times(factor float64) counts {
	return counts{c.Failed * factor, c.Passed * factor, c.Kept * factor, c.Refused * factor, c.Right * factor, c.Wrong * factor}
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
