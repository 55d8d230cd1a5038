package route

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// Evidence halves in weight over this many attempts, and again over this much time.
	halfLifeTrials = 1000
	halfLifeTime   = 90 * 24 * time.Hour
	// The summary never holds more than this, however long the history.
	maxPairs  = 128
	maxScopes = 96

	summaryVersion = 1
)

// Verdict is what the checks said of an attempt.
type Verdict string

// The verdicts that teach. The zero value reads as Unchecked.
const (
	Passed    Verdict = "passed"
	Failed    Verdict = "failed"
	Unchecked Verdict = "unchecked"
)

// Trial is one finished attempt. Login and quota failures, flakes, timeouts and
// checks that are red on the base say nothing of a pair, and are not trials.
type Trial struct {
	Pair
	Repo string
	// Kind and Complexity are the fingerprint's, and Tags the task's.
	Kind, Complexity string
	Tags             []string
	// After lists the pairs whose work on this task had failed. Such a task is
	// harder than most, so failing it counts for less.
	After   []Pair
	Verdict Verdict
	// Repaired says that the harness had a go at mending failed checks. Verdict is the later one.
	Repaired bool
	USD      *float64
	Took     time.Duration
	At       time.Time
}

// Fate is what became of an attempt's work.
type Fate struct {
	Landed, Discarded bool
	// Among counts the attempts whose work was discarded as one change, and which share the blame.
	Among int
	// Outscored says that another attempt at the same task was judged better.
	Outscored bool
	FollowUps int
	TakenOver bool
}

// Learner keeps a bounded summary of past tasks. It is safe for concurrent use.
type Learner struct {
	mu sync.RWMutex
	// age is a clock that counts half-lives, and latest the time that it has reached.
	age     float64
	latest  time.Time
	records map[Pair]*record
}

// NewLearner returns a Learner with no history.
func NewLearner() *Learner { return &Learner{} }

// Attempted learns from an attempt's cost, time and check verdict.
func (l *Learner) Attempted(trial Trial) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.age = l.ageAt(trial.At) + 1.0/halfLifeTrials
	if trial.At.After(l.latest) {
		l.latest = trial.At
	}
	depth := l.depthAfter(trial.After)
	r := l.record(trial.Pair)
	r.notice(trial, l.age)
	for _, t := range r.tallies(trial, l.age) {
		t.add(trial, depth)
	}
}

// Judged learns what the user made of an attempt that Attempted has heard of.
func (l *Learner) Judged(trial Trial, fate Fate) { l.weigh(trial, fate, 1) }

// Withdraw takes back what Judged was told.
func (l *Learner) Withdraw(trial Trial, fate Fate) { l.weigh(trial, fate, -1) }

func (l *Learner) weigh(trial Trial, fate Fate, sign float64) {
	right := max(0.4, 1-0.2*float64(fate.FollowUps))
	if fate.TakenOver {
		right = 0.25
	}
	var gain, loss float64
	switch {
	case fate.Discarded:
		loss = 1 / float64(max(fate.Among, 1))
	case fate.Landed || fate.TakenOver:
		gain, loss = right, 1-right
	case fate.Outscored:
		// Second best may still be right.
		gain, loss = 0.15, 0.35
	default:
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	// A task from before a reset is forgotten with the rest.
	if r := l.records[trial.Pair]; r != nil {
		for _, t := range r.tallies(trial, l.age) {
			t.stage(trial).judge(trial.Verdict, sign*gain, sign*loss)
		}
	}
}

func (l *Learner) ageAt(now time.Time) float64 {
	if l.latest.IsZero() || !now.After(l.latest) {
		return l.age
	}
	return l.age + float64(now.Sub(l.latest))/float64(halfLifeTime)
}

// depthAfter says how hard a task has shown itself to be by defeating these pairs.
func (l *Learner) depthAfter(failed []Pair) float64 {
	var total float64
	for _, pair := range failed {
		right, tried := l.records[pair].at(everywhere, l.age).First.evidence(1)
		total += surprise((right + 4*typicalSuccess) / (tried + 4))
	}
	return math.Sqrt(total)
}

func (l *Learner) record(pair Pair) *record {
	if l.records == nil {
		l.records = map[Pair]*record{}
	}
	if l.records[pair] == nil {
		evictLightest(l.records, maxPairs, func(r *record) float64 { return r.at(everywhere, l.age).Trials })
		l.records[pair] = &record{Pair: pair, Scopes: map[string]*tally{}}
	}
	return l.records[pair]
}

// evictLightest makes room for one more entry.
func evictLightest[K comparable, V any](entries map[K]V, limit int, weight func(V) float64) {
	if len(entries) < limit {
		return
	}
	var lightest K
	least := math.Inf(1)
	for key, value := range entries {
		if w := weight(value); w < least {
			lightest, least = key, w
		}
	}
	delete(entries, lightest)
}

// sorted lists the records by name, so that sums and output never follow a map's order.
func (l *Learner) sorted() []*record {
	return slices.SortedFunc(maps.Values(l.records), func(a, b *record) int {
		return strings.Compare(a.String(), b.String())
	})
}

type summary struct {
	Version int       `json:"version"`
	Age     float64   `json:"age"`
	Latest  time.Time `json:"latest,omitzero"`
	Records []*record `json:"records"`
}

// MarshalBinary writes the summary, as versioned JSON.
func (l *Learner) MarshalBinary() ([]byte, error) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return json.Marshal(summary{summaryVersion, l.age, l.latest, l.sorted()})
}

// UnmarshalBinary replaces the summary. On an error the Learner is as it was.
func (l *Learner) UnmarshalBinary(data []byte) error {
	var saved summary
	if err := json.Unmarshal(data, &saved); err != nil {
		return fmt.Errorf("read what was learned: %w", err)
	}
	if saved.Version != summaryVersion {
		return fmt.Errorf("what was learned is in format %d, and this Troika reads %d: update Troika, or reset it", saved.Version, summaryVersion)
	}
	records := map[Pair]*record{}
	for _, r := range saved.Records {
		if r != nil && r.Scopes != nil {
			maps.DeleteFunc(r.Scopes, func(_ string, t *tally) bool { return t == nil })
			records[r.Pair] = r
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.age, l.latest, l.records = saved.Age, saved.Latest, records
	return nil
}

// Reset forgets everything.
func (l *Learner) Reset() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.age, l.latest, l.records = 0, time.Time{}, nil
}
