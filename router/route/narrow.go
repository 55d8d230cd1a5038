package route

import "math"

// scopeVariance is how much a pair usually differs by kind, by tags and by repository.
var scopeVariance = [3]float64{0.08, 0.05, 0.04}

// Now and then a pair is a true specialist, or useless, and differs by far more. Allowing
// for that lets a few clear results count without chasing noise.
const outlierShare, outlierVariance = 0.04, 2.5

// sample is a pair's first attempts, or its rescues, with the log-odds expected of them.
type sample struct{ expected, right, tried float64 }

// shift is a normal belief in a change of log-odds. fit is the log-likelihood of the prior behind it.
type shift struct{ mean, variance, fit float64 }

// fitShift finds the most likely shift under a normal prior, by Newton's method.
func fitShift(samples [2]sample, variance float64) shift {
	var x, curvature, fit float64
	for range 4 {
		slope := -x / variance
		curvature = 1 / variance
		for _, s := range samples {
			p := logistic(s.expected + x)
			slope, curvature = slope+s.right-s.tried*p, curvature+s.tried*p*(1-p)
		}
		// A full step can overshoot where the likelihood is flat.
		x += min(max(slope/curvature, -1.5), 1.5)
	}
	for _, s := range samples {
		fit += s.right*(s.expected+x) - s.tried*math.Log1p(math.Exp(s.expected+x))
	}
	return shift{x, 1 / curvature, fit - x*x/(2*variance) - math.Log(variance*curvature)/2}
}

// narrow moves each belief toward the evidence in one scope: first by what the
// scope does to all pairs, then by what it does to each.
func narrow(options []*option, level int, trust float64) {
	variance := scopeVariance[level]
	sum, weight := 0.0, 1/(2*variance)
	for _, o := range options {
		r := read(o.past[level+1].First, trust, o.logit, 4*variance)
		sum, weight = sum+r.blurred(2*variance)*r.offset, weight+r.blurred(2*variance)
	}
	for _, o := range options {
		t := &o.past[level+1]
		o.logit += sum / weight
		samples := [2]sample{{expected: o.logit}, {expected: o.logit + t.Depth.value()*o.drop}}
		samples[0].right, samples[0].tried = t.First.evidence(trust)
		samples[1].right, samples[1].tried = t.Rescue.evidence(trust)

		usual, outlier := fitShift(samples, variance), fitShift(samples, outlierVariance)
		odd := logistic(logit(outlierShare) + outlier.fit - usual.fit)
		o.logit += (1-odd)*usual.mean + odd*outlier.mean
		// The more this scope's own evidence says, the less the doubt about the wider one matters.
		left := (1-odd)*usual.variance/variance + odd*outlier.variance/outlierVariance
		o.variance = left*left*o.variance + 1/((1-odd)/usual.variance+odd/outlier.variance)
	}
}
