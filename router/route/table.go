package route

import (
	"maps"
	"math"
	"slices"
	"strings"
)

// z90 is how many standard deviations hold nine tenths of a normal distribution.
const z90 = 1.645

// Standing is a pair's record on one kind of task, or on all when Kind is empty.
type Standing struct {
	Pair
	Kind string `json:"kind"`
	// Attempts counts its attempts, and Tasks those with a verdict or a fate. Old ones count for less.
	Attempts float64 `json:"attempts"`
	Tasks    float64 `json:"tasks"`
	// Wins is how many of Tasks it got right. Rescues is how many came after another pair had failed.
	Wins    float64 `json:"wins"`
	Rescues float64 `json:"rescues"`
	// Success is the estimated chance that its first attempt is right. Low and High are a 90% interval.
	Success float64 `json:"success"`
	Low     float64 `json:"low"`
	High    float64 `json:"high"`
	// USD and Seconds are for a first attempt at a task of medium complexity.
	USD     *float64 `json:"usd"`
	Seconds *float64 `json:"seconds"`
}

// Table returns the win table: for each pair, its record on all tasks and then on each kind.
func (l *Learner) Table() []Standing {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.table()
}

func (l *Learner) table() []Standing {
	records, kinds := l.sorted(), map[string]bool{}
	for _, r := range records {
		for scope := range r.Scopes {
			if !strings.Contains(scope, "|") {
				kinds[scope] = true
			}
		}
	}
	table := []Standing{}
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		options := make([]*option, len(records))
		for i, r := range records {
			options[i] = &option{Arm: Arm{Pair: r.Pair}, prior: logit(typicalSuccess), past: [4]tally{r.at(everywhere, l.age), r.at(kind, l.age)}}
		}
		// With no kind, the narrowing is over all tasks again, which lets a pair far from the rest stand out.
		estimate(options, [3]string{"any"}, medium)
		for _, o := range options {
			if o.past[1].Trials > 0 {
				table = append(table, o.standing(kind))
			}
		}
	}
	slices.SortStableFunc(table, func(a, b Standing) int { return strings.Compare(a.String(), b.String()) })
	return table
}

func (o *option) standing(kind string) Standing {
	t := o.past[1]
	wins, tasks := t.First.plus(t.Rescue).evidence(1)
	// The router needs only the doubt between pairs. A reader needs the doubt in their common level too.
	b := o.belief
	p := b.chance(0, 0)
	b.variance = max(b.variance, 1/(1/(levelVariance+pairVariance)+tasks*p*(1-p)))
	s := Standing{
		Pair: o.Pair, Kind: kind, Attempts: rounded(t.Trials, 10), Tasks: rounded(tasks, 10), Wins: rounded(wins, 10), Rescues: rounded(t.Depth.N, 10),
		Success: rounded(p, 1e3), Low: rounded(b.chance(0, -z90), 1e3), High: rounded(b.chance(0, z90), 1e3),
	}
	if t.USD.N > 0 {
		s.USD = new(rounded(t.USD.value(), 1e6))
	}
	if t.Seconds.N > 0 {
		s.Seconds = new(rounded(t.Seconds.value(), 10))
	}
	return s
}

// Savings compares what was spent with sending every task once to the strongest pair.
type Savings struct {
	// Baseline is the pair with the best record.
	Baseline Pair `json:"baseline"`
	// Tasks counts the tasks with a known cost, and SpentUSD is what all attempts cost.
	Tasks    int     `json:"tasks"`
	SpentUSD float64 `json:"spent_usd"`
	// USD is the estimated saving, and negative for a loss. Low and High are a 90% interval.
	USD  float64 `json:"usd"`
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// Savings estimates what routing has saved. It is nil until two pairs have been paid
// for, and the strongest has had three first attempts to show its price.
func (l *Learner) Savings() *Savings {
	l.mu.RLock()
	defer l.mu.RUnlock()
	var s Savings
	var best float64
	var paid int
	for _, row := range l.table() {
		bill := l.records[row.Pair].Spend
		if row.Kind != everywhere || row.USD == nil {
			continue
		}
		paid, s.Tasks, s.SpentUSD = paid+1, s.Tasks+bill.Firsts, s.SpentUSD+bill.Sum+bill.Rescues
		if bill.Firsts >= 3 && row.Success > best {
			s.Baseline, best = row.Pair, row.Success
		}
	}
	if paid < 2 || best == 0 {
		return nil
	}
	bill := l.records[s.Baseline].Spend
	seen, unseen := float64(bill.Firsts), float64(s.Tasks-bill.Firsts)
	price := bill.Sum / seen
	variance := max(0, bill.Squares-seen*price*price) / (seen - 1)
	// The doubt is in the tasks that it did not get: in its mean price, and in their own spread.
	// The last factor is close to Student's correction for few samples.
	margin := z90 * math.Sqrt(variance*(unseen*unseen/seen+unseen)) * (1 + 1.5/(seen-1))
	s.USD = price*float64(s.Tasks) - s.SpentUSD
	s.Low, s.High = max(s.USD-margin, bill.Sum-s.SpentUSD), s.USD+margin
	return &s
}
