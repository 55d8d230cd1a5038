package route

import "math"

// Success is modelled in log-odds:
//
//	prior + level + slope·(log price) + the pair's own part + kind + tags + repository
//	      + depth·(drop + the pair's own knack for rescues)
//
// Level, slope and drop are shared, so every pair's trials teach about all. The values
// below are the prior mean and variance of each part.
const (
	typicalSuccess, levelVariance = 0.7, 0.5
	priceSlope, slopeVariance     = 0.15, 0.015
	// Pairs tend to fail on the same tasks, so a rescue is less likely than a first attempt.
	rescueDrop, dropVariance = -1.0, 0.3
	pairVariance             = 0.2
	knackVariance            = 0.06

	// Before any judgement: the chance that wrong work passes, and that a pass is right.
	priorFalsePass, priorTrust = 0.25, 0.9
)

// belief is what the router holds of one arm, for one task.
type belief struct {
	// logit is for a first attempt, and drop is its change for each unit of depth.
	logit, variance    float64
	drop, dropVariance float64
	// tasks is the weight of evidence behind it.
	tasks float64
}

// chance is the chance of right work at a depth, boldness standard deviations above the best guess.
func (b belief) chance(depth, boldness float64) float64 {
	// However hopeful we are, another's failure never makes a task easier.
	return logistic(b.logit + min(boldness*math.Sqrt(b.variance), depth*b.drop+boldness*math.Sqrt(b.variance+depth*depth*b.dropVariance)))
}

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
func logit(p float64) float64    { return math.Log(p / (1 - p)) }

// surprise is how unexpected a failure is. The root of its sum over a task's failures is
// the task's depth, which tracks the mean hidden difficulty of tasks that got that far.
func surprise(chance float64) float64 { return -math.Log(max(1-chance, 1e-3)) }

// reading is a tally as a normal likelihood: how far its log-odds lie from those
// expected, and with what precision. No trials give precision 0.
type reading struct{ offset, precision float64 }

// read approximates the likelihood near where a prior of the given variance would put it.
func read(c counts, trust, expected, variance float64) reading {
	right, tried := c.evidence(trust)
	prior := logistic(expected)
	samples := 1 / (variance * max(prior*(1-prior), 0.02))
	p := min(max((right+samples*prior)/(tried+samples), 1e-4), 1-1e-4)
	precision := tried * p * (1 - p)
	return reading{logit(p) - expected + (right-tried*p)/(precision+1e-12), precision}
}

// blurred is the precision that is left when noise of the given variance is added.
func (r reading) blurred(variance float64) float64 { return r.precision / (1 + r.precision*variance) }

// shared is a normal belief in the corrections to level, slope and drop.
type shared struct {
	mean       [3]float64
	covariance [3][3]float64
}

func dot(a, b [3]float64) float64 { return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] }

// observe is one Kalman step: x·mean was seen to be y, with the given precision.
func (s *shared) observe(x [3]float64, y, precision float64) {
	gain := [3]float64{dot(s.covariance[0], x), dot(s.covariance[1], x), dot(s.covariance[2], x)}
	weight := precision / (1 + precision*dot(x, gain))
	miss := y - dot(x, s.mean)
	for i := range gain {
		s.mean[i] += weight * gain[i] * miss
		for j := range gain {
			s.covariance[i][j] -= weight * gain[i] * gain[j]
		}
	}
}

// pool sets each option's belief from all tasks, starting from its prior.
func pool(options []*option, trust float64) {
	common := shared{covariance: [3][3]float64{{levelVariance}, {1: slopeVariance}, {2: dropVariance}}}
	readings := make([][2]reading, len(options))
	for i, o := range options {
		all, depth := o.past[0], o.past[0].Depth.value()
		o.logit = o.prior + priceSlope*o.dearness
		first := read(all.First, trust, o.logit, pairVariance+levelVariance)
		rescue := read(all.Rescue, trust, o.logit+depth*rescueDrop, pairVariance+levelVariance)
		readings[i] = [2]reading{first, rescue}

		// Both readings hold the pair's own part. Taking the first's share of it out
		// of the second makes them independent.
		share := pairVariance * first.blurred(pairVariance)
		common.observe([3]float64{1, o.dearness}, first.offset, first.blurred(pairVariance))
		common.observe([3]float64{1 - share, (1 - share) * o.dearness, depth}, rescue.offset-share*first.offset,
			rescue.blurred(pairVariance*(1-share)+depth*depth*knackVariance))
	}
	for i, o := range options {
		first, rescue, depth := readings[i][0], readings[i][1], o.past[0].Depth.value()
		base := common.mean[0] + common.mean[1]*o.dearness
		first.offset -= base
		rescue.offset -= base + depth*common.mean[2]

		weight := rescue.blurred(depth * depth * knackVariance)
		o.variance = 1 / (1/pairVariance + first.precision + weight)
		own := o.variance * (first.precision*first.offset + weight*rescue.offset)
		o.logit += base + own
		o.drop = min(0, rescueDrop+common.mean[2]+knackVariance*depth*weight*(rescue.offset-own))
		o.dropVariance = knackVariance * (1 - knackVariance*depth*depth*weight)
		_, o.tasks = o.past[0].First.plus(o.past[0].Rescue).evidence(trust)
	}
}

// falsePass estimates the chance that wrong work passes the checks.
func (c counts) falsePass(prior float64) float64 {
	// Passes that nobody judged say nothing of false passes, and nor does their share of the failures.
	judged := max(0, c.Kept+c.Refused)
	share := (judged + 1) / (judged + c.unjudged() + 1)
	return mean{max(0, c.Refused), max(0, c.Refused) + max(0, c.Failed)*share}.toward(prior, 6)
}
