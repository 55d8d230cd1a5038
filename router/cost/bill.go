package cost

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// Bill prices what was used at the given time. When a model has no price, the
// harness's own figure stands for the whole run; with none, the bill is Partial.
func (t Table) Bill(usage Usage, at time.Time) Cost {
	var bill Cost
	var total Tokens
	unpriced := len(usage.Tokens) == 0
	for _, model := range slices.Sorted(maps.Keys(usage.Tokens)) {
		// No count from a harness earns a budget back.
		used := usage.Tokens[model]
		tokens := Tokens{max(used.Input, 0), max(used.CacheRead, 0), max(used.CacheWrite, 0), max(used.Output, 0)}
		total = total.Plus(tokens)
		if price, ok := t.Price(model); ok {
			bill.USD = add(bill.USD, new(t.USD(price.Of(tokens, at))))
		} else if tokens != (Tokens{}) {
			unpriced = true
		}
	}
	if len(usage.Tokens) > 0 {
		bill.TokensIn = counted(total.Input, usage.Uncounted.Input)
		bill.TokensOut = counted(total.Output, usage.Uncounted.Output)
		bill.TokensCached = counted(total.CacheRead, usage.Uncounted.CacheRead)
	}
	switch {
	case unpriced && usage.USD != nil:
		bill.USD, bill.CNY = new(*usage.USD), add(nil, usage.CNY)
	case unpriced && usage.CNY != nil:
		bill.USD, bill.CNY = new(t.USD(Money{*usage.CNY, CNY})), new(*usage.CNY)
	default:
		bill.Partial = unpriced || usage.Incomplete
	}
	if bill.USD != nil && bill.CNY == nil {
		bill.CNY = new(t.CNY(*bill.USD))
	}
	return bill
}

func counted(tokens int64, unknown bool) *int64 {
	if unknown {
		return nil
	}
	return &tokens
}

// Plus adds a bill to a running total, which starts as the zero Cost. What neither
// knows stays nil, and a bill with no money in it makes the total Partial.
func (c Cost) Plus(other Cost) Cost {
	unpriced := c.USD == nil && c != Cost{} || other.USD == nil
	return Cost{
		CNY:          add(c.CNY, other.CNY),
		USD:          add(c.USD, other.USD),
		TokensIn:     add(c.TokensIn, other.TokensIn),
		TokensOut:    add(c.TokensOut, other.TokensOut),
		TokensCached: add(c.TokensCached, other.TokensCached),
		Partial:      c.Partial || other.Partial || unpriced,
	}
}

// Minus returns what a running bill has gained since earlier.
func (c Cost) Minus(earlier Cost) Cost {
	return Cost{
		CNY:          add(c.CNY, negate(earlier.CNY)),
		USD:          add(c.USD, negate(earlier.USD)),
		TokensIn:     add(c.TokensIn, negate(earlier.TokensIn)),
		TokensOut:    add(c.TokensOut, negate(earlier.TokensOut)),
		TokensCached: add(c.TokensCached, negate(earlier.TokensCached)),
		Partial:      c.Partial,
	}
}

func negate[N int64 | float64](n *N) *N {
	if n == nil {
		return nil
	}
	return new(-*n)
}

// String writes the money for people, such as "at least $0.42 (¥2.86)".
func (c Cost) String() string {
	if c.USD == nil || c.CNY == nil {
		return "unknown"
	}
	text := fmt.Sprintf("%s (%s)", Money{*c.USD, USD}, Money{*c.CNY, CNY})
	if c.Partial {
		return "at least " + text
	}
	return text
}

// add sums the figures that are known.
func add[N int64 | float64](a, b *N) *N {
	if a == nil && b == nil {
		return nil
	}
	var sum N
	for _, known := range []*N{a, b} {
		if known != nil {
			sum += *known
		}
	}
	return &sum
}
