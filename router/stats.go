package router

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"time"

	"troika/router/cost"
	"troika/router/route"
	"troika/router/task"
)

// StatsRequest chooses how many days of spend to sum, today included. The default is 30.
type StatsRequest struct {
	Days int `json:"days,omitempty"`
}

// Stats are the win table and the bill, across all repositories.
type Stats struct {
	Wins []route.Standing `json:"wins"`
	// Savings is an estimate, and nil until there is evidence for one.
	Savings *route.Savings `json:"savings"`
	Days    int            `json:"days"`
	Total   Spent          `json:"total"`
	ByDay   []Spent        `json:"by_day"`
	ByRepo  []Spent        `json:"by_repo"`
	ByPair  []Spent        `json:"by_pair"`
	// Quotas are the subscriptions' last known states, by adapter.
	Quotas map[string]cost.Quota `json:"quotas"`
	// PricesDate is when the built-in prices were current.
	PricesDate string `json:"prices_date"`
}

// Spent is one line of the bill.
type Spent struct {
	// Name is the day, the repository or the pair.
	Name string `json:"name"`
	cost.Cost
	// SubscriptionUSD is the part of the money that is only a subscription's list-price equivalent.
	SubscriptionUSD float64 `json:"subscription_usd"`
}

// Stats returns what routing has learned, and what tasks have cost.
func (s *Service) Stats(_ context.Context, caller Caller, request StatsRequest) (Stats, error) {
	at, err := s.visitHome(caller)
	if err != nil {
		return Stats{}, err
	}
	if request.Days < 0 {
		return Stats{}, Errorf(Invalid, "the number of days must be 1 or more")
	}
	prices := at.config.PriceTable()
	stats := Stats{
		Wins: append([]route.Standing{}, s.learner.Table()...), Savings: s.learner.Savings(),
		Days: cmp.Or(request.Days, 30), Quotas: map[string]cost.Quota{}, PricesDate: prices.Date(),
	}
	lines, err := s.store.SpendSince(time.Now().AddDate(0, 0, 1-stats.Days).Format(time.DateOnly))
	if err != nil {
		return Stats{}, err
	}
	total, byDay, byRepo, byPair := ledger{}, ledger{}, ledger{}, ledger{}
	for _, line := range lines {
		spent := Spent{Cost: line.Cost}
		if line.USD != nil {
			spent.CNY = new(prices.CNY(*line.USD))
			if line.Billing == cost.Subscription {
				spent.SubscriptionUSD = *line.USD
			}
		}
		total.add("", spent)
		byDay.add(line.Day, spent)
		byRepo.add(line.Repo, spent)
		byPair.add(route.Pair{Adapter: line.Adapter, Model: line.Model}.String(), spent)
		seen, err := s.standingOf(line.Adapter)
		if err != nil {
			return Stats{}, err
		}
		if seen.Quota != nil {
			stats.Quotas[line.Adapter] = *seen.Quota
		}
	}
	stats.Total, stats.ByDay, stats.ByRepo, stats.ByPair = total[""], byDay.lines(), byRepo.lines(), byPair.lines()
	return stats, nil
}

type ledger map[string]Spent

func (l ledger) add(name string, more Spent) {
	l[name] = Spent{name, l[name].Plus(more.Cost), l[name].SubscriptionUSD + more.SubscriptionUSD}
}

func (l ledger) lines() []Spent {
	return append([]Spent{}, slices.SortedFunc(maps.Values(l), func(a, b Spent) int { return cmp.Compare(a.Name, b.Name) })...)
}

// historyLine is one finished attempt, as History exports it.
type historyLine struct {
	RunID   task.ID `json:"run_id"`
	Attempt int     `json:"attempt"`
	route.Pair
	Fingerprint route.Fingerprint `json:"task_fp"`
	Success     bool              `json:"success"`
	Score       *float64          `json:"success_score"`
	// Takeovers counts the requests that a person had to answer.
	Takeovers int          `json:"human_takeover"`
	CNY       *float64     `json:"cost_cny"`
	USD       *float64     `json:"cost_usd"`
	WallMS    int64        `json:"wall_ms"`
	Turns     int          `json:"turns"`
	Outcome   task.Outcome `json:"outcome"`
	State     task.State   `json:"state"`
	Repo      string       `json:"repo"`
	Started   time.Time    `json:"started"`
}

// History writes every finished attempt as a line of JSON, oldest first.
func (s *Service) History(ctx context.Context, _ Caller, _ struct{}, out io.Writer) error {
	buffered := bufio.NewWriter(out)
	encoder := json.NewEncoder(buffered)
	for record, err := range s.store.Records() {
		if err = cmp.Or(err, context.Cause(ctx)); err != nil {
			return err
		}
		for _, a := range record.Attempts {
			if a.Outcome == "" || a.MergesLeaves() {
				continue
			}
			err := encoder.Encode(historyLine{
				record.ID, a.Number, pairOf(a), record.Private.Fingerprint, a.Outcome == task.OutcomeSuccess, a.Score,
				a.Approvals, a.Cost.CNY, a.Cost.USD, a.WorkedMS, a.Turns, a.Outcome, record.State, record.Repo, a.Started,
			})
			if err != nil {
				return err
			}
		}
	}
	return buffered.Flush()
}
