// Package replay measures the router on recorded outcomes, through the code that routes real tasks.
package replay

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"troika/router/config"
	"troika/router/route"
)

// The protocol's defaults.
const (
	DefaultFalsePass = 0.3
	DefaultShuffles  = 20
)

const maxShuffles = 10_000

// Options are the settings of a replay.
type Options struct {
	// Without drops the arms whose name contains any of these.
	Without []string
	// FalsePass is the chance that a wrong attempt passes the checks. Zero means never.
	FalsePass float64
	// Shuffles is how many orders of the tasks to average over. Zero means DefaultShuffles.
	Shuffles int
	Seed     uint64
	// Prefer and MaxAttempts are as in the config, with the same defaults.
	Prefer      string
	MaxAttempts int
}

// Report holds means over the shuffles. Success runs from 0 to 1, and USD is per task.
type Report struct {
	Tasks   int     `json:"tasks"`
	Arms    int     `json:"arms"`
	Success float64 `json:"success"`
	USD     float64 `json:"usd"`
	// SuccessSD is the standard deviation of Success between shuffles.
	SuccessSD float64 `json:"success_sd"`
	Attempts  float64 `json:"attempts"`
	// BestSingle is the arm that was right most often, known only in hindsight.
	BestSingle Single `json:"best_single"`
	Usage      []Use  `json:"usage"`
}

// Single is how one arm does alone, with one attempt at every task.
type Single struct {
	Arm     string  `json:"arm"`
	Success float64 `json:"success"`
	USD     float64 `json:"usd"`
}

// Use is an arm with the shares of tasks that the router gave it first, and later.
type Use struct {
	Single
	First float64 `json:"first"`
	Later float64 `json:"later"`
}

// Run replays the outcomes in a JSON Lines file.
func Run(ctx context.Context, file io.Reader, options Options) (Report, error) {
	options.Shuffles = cmp.Or(options.Shuffles, DefaultShuffles)
	if err := options.validate(); err != nil {
		return Report{}, err
	}
	rows, err := readRows(file)
	if err != nil {
		return Report{}, err
	}
	names, rows, err := usable(rows, options.Without)
	if err != nil {
		return Report{}, err
	}
	w := newWorld(ctx, names, rows, options)
	scores := make([]score, options.Shuffles)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range scores {
		group.Go(func() error {
			scores[i] = w.play(ctx, rand.New(rand.NewPCG(options.Seed, uint64(i))))
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return Report{}, err
	}
	return w.report(scores), nil
}

func (o Options) validate() error {
	switch {
	case !(o.FalsePass >= 0 && o.FalsePass <= 1):
		return fmt.Errorf("--false-pass is %v: give a chance from 0 to 1", o.FalsePass)
	case o.Shuffles < 1 || o.Shuffles > maxShuffles:
		return fmt.Errorf("--shuffles is %d: give a number from 1 to %d", o.Shuffles, maxShuffles)
	case o.MaxAttempts < 0:
		return fmt.Errorf("max_attempts is %d: give 1 or more", o.MaxAttempts)
	case !slices.Contains([]string{"", "balanced", "cost", "quality"}, o.Prefer):
		return fmt.Errorf("--prefer is %q: use balanced, cost or quality", o.Prefer)
	}
	return nil
}

// world is what every shuffle shares, and none changes.
type world struct {
	rows      []row
	prints    []route.Fingerprint
	arms      []route.Arm
	singles   []Single
	index     map[route.Pair]int
	config    *config.Config
	falsePass float64
}

func newWorld(ctx context.Context, names []string, rows []row, options Options) *world {
	w := &world{rows: rows, falsePass: options.FalsePass, index: map[route.Pair]int{},
		config: &config.Config{Prefer: options.Prefer, MaxAttempts: options.MaxAttempts}}
	for i, name := range names {
		single := Single{Arm: name}
		for _, r := range rows {
			single.Success += float64(*r.Outcomes[name].OK)
			single.USD += *r.Outcomes[name].USD
		}
		single.Success, single.USD = single.Success/float64(len(rows)), single.USD/float64(len(rows))
		pair := route.Pair{Adapter: name}
		if adapter, model, _ := strings.Cut(name, "/"); model != "" {
			pair = route.Pair{Adapter: adapter, Model: model}
		}
		w.arms, w.singles, w.index[pair] = append(w.arms, route.Arm{Pair: pair, ListUSD: &single.USD}), append(w.singles, single), i
	}
	for _, r := range rows {
		w.prints = append(w.prints, route.Decide(ctx, nil, route.Request{Text: r.Text, Tags: r.Tags}).Fingerprint)
	}
	return w
}

// score holds one shuffle's totals.
type score struct {
	right, usd   float64
	first, later []float64
}

// play takes every task once, in a random order, from no history.
func (w *world) play(ctx context.Context, random *rand.Rand) score {
	s := score{first: make([]float64, len(w.arms)), later: make([]float64, len(w.arms))}
	learner := route.NewLearner()
	for _, i := range random.Perm(len(w.rows)) {
		task := w.rows[i]
		request := route.Request{Text: task.Text, Tags: task.Tags, Repo: task.Repo, Fingerprint: &w.prints[i],
			Config: w.config, Arms: w.arms, Checks: true, NoPriors: true, Seed: random.Uint64()}
		for share := s.first; ctx.Err() == nil; share = s.later {
			decision := route.Decide(ctx, learner, request)
			if !decision.Available {
				break
			}
			arm := w.index[decision.Pair]
			outcome := task.Outcomes[w.singles[arm].Arm]
			share[arm]++
			s.usd += *outcome.USD
			right := random.Float64() < float64(*outcome.OK)
			trial := route.Trial{Pair: decision.Pair, Repo: task.Repo, Kind: decision.Fingerprint.Kind, Tags: task.Tags,
				Complexity: decision.Fingerprint.Complexity, After: request.Tried, Verdict: route.Failed, USD: outcome.USD}
			if right || random.Float64() < w.falsePass {
				trial.Verdict = route.Passed
			}
			learner.Attempted(trial)
			if trial.Verdict == route.Passed {
				learner.Judged(trial, route.Fate{Landed: right, Discarded: !right})
				if right {
					s.right++
				}
				break
			}
			request.Tried = append(request.Tried, decision.Pair)
		}
	}
	return s
}

func (w *world) report(scores []score) Report {
	tasks, shuffles := float64(len(w.rows)), float64(len(scores))
	report := Report{Tasks: len(w.rows), Arms: len(w.arms), BestSingle: slices.MaxFunc(w.singles, func(a, b Single) int {
		return cmp.Or(cmp.Compare(a.Success, b.Success), cmp.Compare(b.USD, a.USD))
	})}
	for _, s := range scores {
		report.Success += s.right
		report.USD += s.usd
	}
	report.Success, report.USD = report.Success/tasks/shuffles, report.USD/tasks/shuffles
	var squares float64
	for _, s := range scores {
		miss := s.right/tasks - report.Success
		squares += miss * miss
	}
	report.SuccessSD = math.Sqrt(squares / max(1, shuffles-1))
	for i, single := range w.singles {
		use := Use{Single: single}
		for _, s := range scores {
			use.First += s.first[i]
			use.Later += s.later[i]
		}
		use.First, use.Later = use.First/tasks/shuffles, use.Later/tasks/shuffles
		report.Attempts += use.First + use.Later
		report.Usage = append(report.Usage, use)
	}
	return report
}
