package route

import (
	"math"
	"time"

	"troika/router/cost"
)

// option is an arm as it is weighed for one task.
type option struct {
	Arm
	belief
	// past holds its tallies: everywhere, then the task's scopes.
	past [4]tally
	// prior is the log-odds of success before prices and history. Dearness is its log
	// price less the arms' mean.
	prior, dearness float64
	// usd and seconds are for a first attempt at this task. Where they are not known
	// they are the other arms' means. doubt is the standard deviation of log usd.
	usd, seconds, doubt float64
	priced              bool
	// listed is its price before any history.
	listed *float64

	named, tried bool
}

// typicalTask is what a harness reads and writes for a medium task. It only has to
// rank prices: the first few bills set the scale.
var typicalTask = cost.Tokens{Input: 900_000, CacheRead: 840_000, CacheWrite: 50_000, Output: 12_000}

// effort is a task's cost and time, as a multiple of a medium one's.
func effort(complexity string) float64 {
	switch complexity {
	case low:
		return 0.5
	case high:
		return 2.5
	}
	return 1
}

// strain is how much more an attempt costs on a task that others have failed.
func strain(depth float64) float64 { return 1 + 0.25*depth }

// recall gives each option its tallies for a task.
func (l *Learner) recall(options []*option, scopes [3]string, now time.Time) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	age := l.ageAt(now)
	for _, o := range options {
		r := l.records[o.Pair]
		o.past[0] = r.at(everywhere, age)
		for level, scope := range scopes {
			if scope != "" {
				o.past[level+1] = r.at(scope, age)
			}
		}
	}
}

// estimate sets each option's success, cost and time from its prior and its tallies,
// and returns the chance that wrong work passes the checks.
func estimate(options []*option, scopes [3]string, complexity string) float64 {
	estimateCosts(options, effort(complexity))
	var all, here counts
	for _, o := range options {
		all = all.plus(o.past[0].First).plus(o.past[0].Rescue)
		here = here.plus(o.past[3].First).plus(o.past[3].Rescue)
	}
	// Checks belong to a repository. Those elsewhere only say what to expect of them.
	falsePass := here.falsePass(all.plus(here.times(-1)).falsePass(priorFalsePass))
	trust := mean{all.Kept, all.Kept + all.Refused}.toward(priorTrust, 10)
	pool(options, trust)
	for level, scope := range scopes {
		if scope != "" {
			narrow(options, level, trust)
		}
	}
	return falsePass
}

func estimateCosts(options []*option, size float64) {
	// The bills so far say how this user's tasks compare with the typical one.
	var scale mean
	for _, o := range options {
		if bills := o.past[0].USD; o.ListUSD == nil && o.listed != nil && *o.listed > 0 && bills.Sum > 0 {
			weight := bills.N / (bills.N + 1)
			scale = mean{scale.Sum + weight*math.Log(bills.value() / *o.listed), scale.N + weight}
		}
	}
	var prices, logs, times mean
	for _, o := range options {
		bills := o.past[0].USD
		samples := 1.0
		switch {
		case o.ListUSD != nil:
			samples = 30
			o.usd = bills.toward(*o.listed, samples)
		case o.listed != nil:
			o.usd = bills.toward(*o.listed*math.Exp(scale.toward(0, 0.2)), samples)
		default:
			samples, o.usd = 0.25, bills.value()
		}
		o.doubt = 0.5 / math.Sqrt(samples+bills.N)
		if o.priced = o.listed != nil || bills.N > 0; o.priced {
			prices.add(o.usd)
		}
		if o.seconds = o.past[0].Seconds.value(); o.seconds > 0 {
			times.add(o.seconds)
		}
	}
	// A free arm is counted as very cheap, which keeps its logarithm finite.
	logPrice := func(o *option) float64 { return math.Log(max(o.usd/prices.value(), 0.02)) }
	for _, o := range options {
		if o.priced && prices.Sum > 0 {
			logs.add(logPrice(o))
		}
	}
	for _, o := range options {
		if !o.priced {
			o.usd = prices.value()
		} else if prices.Sum > 0 {
			o.dearness = logPrice(o) - logs.value()
		}
		if o.seconds == 0 {
			o.seconds = times.value()
		}
		for _, t := range o.past[1:] {
			o.usd, o.seconds = t.USD.toward(o.usd, 20), t.Seconds.toward(o.seconds, 20)
		}
		o.usd, o.seconds = o.usd*size, o.seconds*size
	}
}

// listPrice is the cost of a medium task before any history, or nil.
func listPrice(arm Arm, prices cost.Table, now time.Time) *float64 {
	if arm.ListUSD != nil {
		return arm.ListUSD
	}
	if price, ok := prices.Price(arm.model()); ok {
		return new(prices.USD(price.Of(typicalTask, now)))
	}
	if arm.Billing == cost.Free {
		return new(0.0)
	}
	return nil
}
