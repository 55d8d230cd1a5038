package route

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"troika/router/cost"
)

// What a success is worth, as a multiple of the going rate. Tying it to prices makes
// one setting fit any currency, size of task and set of arms.
const (
	thriftyWorth, balancedWorth, qualityWorth = 3.0, 8.0, 60.0
	// uncheckedFactor raises it when a person must catch every mistake.
	uncheckedFactor = 5
	// patience is the wait that is as bad as a failed task.
	patience, urgentPatience = 4 * time.Hour, 30 * time.Minute
)

var (
	urgentTags    = []string{"urgent", "紧急", "加急"}
	sensitiveTags = []string{"sensitive", "敏感"}
)

func (r Request) tagged(anyOf []string) bool {
	return slices.ContainsFunc(composed(r.Tags), func(tag string) bool {
		return slices.ContainsFunc(anyOf, func(want string) bool { return strings.EqualFold(strings.TrimSpace(tag), want) })
	})
}

// cascade prices each option's money and time in successes.
func (r *routing) cascade(options []*option, falsePass float64) *cascade {
	var tasks float64
	for _, o := range options {
		tasks += o.tasks
	}
	rate, worth, wait := goingRate(options), r.worth(), patience
	if r.tagged(urgentTags) {
		wait = urgentPatience
	}
	c := &cascade{options: options, falsePass: falsePass, boldness: r.boldness(tasks), twins: twinsOf(options)}
	for _, o := range options {
		// A price that is not known is an ordinary one, never nothing.
		price := 1.0
		if o.priced {
			price = o.usd / rate
		}
		c.money = append(c.money, price*scarcity(o.Arm, r.Now)/worth)
		c.time = append(c.time, (o.seconds+r.CheckTime.Seconds())/(wait.Seconds()*math.Sqrt(worth/balancedWorth)))
		c.used = append(c.used, o.Excluded != "")
	}
	return c
}

// goingRate is the mean price of the arms that the task may use. Where dear arms have
// proved to be the good ones, it rises toward their price: that is what good work costs.
func goingRate(options []*option) float64 {
	const caution, softness = 1.5, 0.15
	var all, proven mean
	for _, o := range options {
		if o.Excluded == "" || o.tried {
			learned := o.logit - o.prior - priceSlope*o.dearness
			weight := math.Exp((learned - caution*math.Sqrt(o.variance)) / softness)
			all.add(o.usd)
			proven = mean{proven.Sum + weight*o.usd, proven.N + weight}
		}
	}
	return cmp.Or(max(all.value(), proven.value()), 1)
}

func (r *routing) worth() float64 {
	worth := balancedWorth
	switch {
	case r.Config.Prefer == "cost":
		worth = thriftyWorth
	// Once the strongest pair has failed, a dearer one is no likelier to do better.
	case r.Config.Prefer == "quality" && !r.strongestFailed():
		worth = qualityWorth
	}
	if !r.Checks {
		worth *= uncheckedFactor
	}
	return worth
}

// strongestFailed reports whether a pair has failed that no other could plausibly match.
func (r *routing) strongestFailed() bool {
	return r.surprises > 0 && slices.MaxFunc(r.options, func(a, b *option) int {
		return cmp.Compare(a.chance(0, 1.5), b.chance(0, 1.5))
	}).Excluded == alreadyTried
}

// boldness is about one standard deviation once there is a history; the first tasks get
// the plain best guess. Its long tail gives an arm with an unlucky start another chance.
// One draw serves all options, which keeps equals in their order.
func (r *routing) boldness(tasks float64) float64 {
	if r.tagged(urgentTags) || r.tagged(sensitiveTags) {
		return 0
	}
	return 0.6*tasks/(tasks+10) + 0.55*tasks/(tasks+50)*rand.New(rand.NewPCG(r.Seed, 0)).ExpFloat64()
}

// scarcity is what a dollar at list price really costs the user. Quota is cheap while
// plenty is left or it is about to be reset, and dearer than money as it runs out.
func scarcity(arm Arm, now time.Time) float64 {
	quota := arm.Quota
	switch {
	case arm.Billing == cost.Free:
		return 0
	case arm.Billing != cost.Subscription || quota != nil && quota.Overage:
		return 1
	case quota == nil:
		return 0.3
	}
	used, pressure := min(max(quota.UsedPercent/100, 0), 1), 1.0
	if !quota.ResetAt.IsZero() {
		hours := quota.ResetAt.Sub(now).Hours()
		if hours <= 0 {
			used, hours = 0, 5
		}
		pressure = hours / (hours + 3)
	}
	return 0.4 * pressure * (used + 0.2) / (1.05 - used)
}
