package route

import (
	"math"
	"slices"
)

// Every value here is in successes: 1 is one task done right.
const (
	// attemptToll is the nuisance of any attempt, so that a hopeless one is not made just because it is free.
	attemptToll = 0.01
	// consentToll is the nuisance of being asked.
	consentToll = 0.02
	// tie is the lead that a later arm needs over an earlier one.
	tie = 0.001
	// lookahead is how many attempts a plan is searched over.
	lookahead = 3
	// twinDepth is how much harder a task is for a model that has failed it in another harness. It is a judgement.
	twinDepth = 1
)

// cascade values sequences of attempts: each is made only if the checks fail the one before.
type cascade struct {
	options []*option
	// falsePass is the chance that wrong work is not caught.
	falsePass float64
	// money and time are what each option's first attempt costs.
	money, time []float64
	// boldness is how many standard deviations of benefit of the doubt an option gets.
	boldness float64
	used     []bool
	// twins lists, for each option, the others with its model that have failed the task or yet may.
	twins [][]int
}

func twinsOf(options []*option) [][]int {
	twins := make([][]int, len(options))
	for i, o := range options {
		for j, other := range options {
			if i != j && o.model() != "" && o.model() == other.model() && (other.Excluded == "" || other.Excluded == alreadyTried) {
				twins[i] = append(twins[i], j)
			}
		}
	}
	return twins
}

// step is an option tried at a depth, on its own.
type step struct {
	index int
	// gain is its chance of success less its cost, and onward the chance that the task goes on.
	chance, gain, onward float64
}

func (c *cascade) step(index int, depth float64) step {
	o := c.options[index]
	boldness, toll := c.boldness, attemptToll
	if o.NeedsConsent {
		boldness, toll = 0, toll+consentToll
	}
	spent := (c.money[index]/(1+boldness*o.doubt) + c.time[index]) * strain(depth)
	if slices.ContainsFunc(c.twins[index], func(twin int) bool { return c.used[twin] }) {
		depth += twinDepth
	}
	chance := o.chance(depth, boldness)
	return step{index, chance, chance - spent - toll, (1 - chance) * (1 - c.falsePass)}
}

// through is the value of a plan that starts with the step and goes on as well as it can.
func (c *cascade) through(s step, surprises float64, attempts int) float64 {
	if attempts <= 1 || s.onward == 0 {
		return s.gain
	}
	c.used[s.index] = true
	rest := c.best(surprises+surprise(c.options[s.index].chance(0, 0)), attempts-1)
	c.used[s.index] = false
	return s.gain + s.onward*rest
}

// best is the value of the best plan among the unused options, or 0 when stopping is best.
// It tries two starts: the best single attempt, and the best if attempts were unlimited.
func (c *cascade) best(surprises float64, attempts int) float64 {
	var single, opener step
	depth := math.Sqrt(surprises)
	for i := range c.options {
		if c.used[i] {
			continue
		}
		s := c.step(i, depth)
		if s.gain > single.gain {
			single = s
		}
		if s.gain*(1-opener.onward) > opener.gain*(1-s.onward) {
			opener = s
		}
	}
	value := c.through(single, surprises, attempts)
	if opener.index != single.index {
		value = max(value, c.through(opener, surprises, attempts))
	}
	return value
}

// values gives the value of starting with each unused option, and -Inf for a used one.
func (c *cascade) values(surprises float64, attempts int) []float64 {
	values := make([]float64, len(c.options))
	for i := range c.options {
		if values[i] = math.Inf(-1); !c.used[i] {
			values[i] = c.through(c.step(i, math.Sqrt(surprises)), surprises, min(attempts, lookahead))
		}
	}
	return values
}

// leader is the first option that no other beats by more than a tie.
func leader(values []float64) int {
	top := slices.Max(values)
	return slices.IndexFunc(values, func(value float64) bool { return value >= top-tie })
}

// worthRepairing weighs one more prompt to the same harness against moving on at once.
// A repair uses up no attempt, so it is offered until it has been seen not to pay.
func (c *cascade) worthRepairing(index int, surprises float64, attempts int) bool {
	const fairTrial, costShare = 4, 0.4
	o := c.options[index]
	repairs := o.past[0].Repairs
	mended := mean{repairs.Passed, repairs.Passed + repairs.Failed}
	if mended.N < fairTrial {
		return true
	}
	passes := mended.toward(0.5, 2)
	right := max(0, (passes-c.falsePass)/(1-c.falsePass))
	var instead float64
	if attempts > 1 {
		c.used[index] = true
		instead = c.best(surprises+surprise(o.chance(0, 0)), min(attempts-1, lookahead))
		c.used[index] = false
	}
	return right-passes*instead > costShare*(c.money[index]+c.time[index])+attemptToll
}
