package router

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"troika/router/config"
	"troika/router/cost"
	"troika/router/route"
	"troika/router/run"
	"troika/router/store"
	"troika/router/task"
)

// bill prices a run's totals so far, and adds what is new to the attempt, to
// the tasks above it and to the day's bill.
func (s *session) bill(total cost.Usage) {
	s.state.Lock()
	defer s.state.Unlock()
	total.Tokens = maps.Clone(total.Tokens)
	model := realModel(s.profile, s.model)
	if unnamed, ok := total.Tokens[""]; ok && model != "" {
		delete(total.Tokens, "")
		total.Tokens[model] = total.Tokens[model].Plus(unnamed)
	}
	billed := s.config.PriceTable().Bill(total, s.started)
	added, newlyUnpriced := billed.Minus(s.billed), unpriced(billed)-unpriced(s.billed)
	s.usage, s.billed = total, billed

	billing, counted := s.profile.Billing, billed.USD != nil || billed.TokensIn != nil
	s.set(func(r *store.Record) {
		stored := r.Attempt(s.number)
		stored.Turns, billing = s.turnsBefore+total.Turns, stored.Billing
		if counted {
			stored.Cost = s.spentBefore.Plus(billed)
		}
		sumCost(r)
	})
	if !counted {
		return
	}
	for above := s.parent; above != nil; above = above.parent {
		above.set(func(r *store.Record) {
			r.Private.ChildCost = r.Private.ChildCost.Plus(added)
			sumCost(r)
		})
	}
	_ = s.stopOn(s.store.AddSpend(store.Spend{
		Day: time.Now().Format(time.DateOnly), Repo: s.repo.Root, Adapter: s.profile.Name, Model: s.model, Billing: billing,
		Cost: added, Unpriced: newlyUnpriced,
	}))
	if billed.USD == nil && billed.TokensIn != nil && s.budgeted() {
		s.root().notify(fmt.Sprintf("The budget cannot hold, since %s has no known price; add it under `prices` in the config.", cmp.Or(model, s.profile.Name)))
	}
}

// unpriced is 1 for a bill that counts work which it cannot price.
func unpriced(bill cost.Cost) int {
	if bill.Partial || bill.USD == nil && bill.TokensIn != nil {
		return 1
	}
	return 0
}

// budgeted reports whether any budget depends on this harness's price.
func (s *session) budgeted() bool {
	record, err := s.root().record()
	periods := s.config.Budgets.Day != "" || s.config.Budgets.Month != "" || s.profile.Discovered
	return err == nil && s.budgetLeft(record) != nil || periods && s.profile.Billing == cost.Metered
}

func sumCost(r *store.Record) {
	r.Cost = r.Private.ChildCost
	for _, a := range r.Attempts {
		if a.Cost != (cost.Cost{}) {
			r.Cost = r.Cost.Plus(a.Cost)
		}
	}
	uncounted := func(a task.Attempt) bool { return a.Cost.USD == nil && a.Revision != a.Base.Files && a.Turns > 0 }
	r.Cost.Partial = r.Cost.Partial || r.Cost.USD != nil && slices.ContainsFunc(r.Attempts, uncounted)
}

// budget returns what a task may cost in dollars, and how the user wrote it. It is 0 for no limit.
func (at *site) budget(record *store.Record) (usd float64, written string) {
	if limit := record.Private.Limits.BudgetUSD; record.Options.Budget == "" && limit > 0 {
		return limit, cost.Money{Amount: limit, Currency: cost.USD}.String()
	}
	return at.dollars(cmp.Or(record.Options.Budget, at.config.Budgets.Task))
}

// dollars reads an amount that has been validated. An empty one is 0.
func (at *site) dollars(amount string) (usd float64, written string) {
	money, err := cost.ParseMoney(amount)
	if err != nil {
		return 0, ""
	}
	return at.config.PriceTable().USD(money), money.String()
}

// budgetLeft returns the dollars that the task may still spend, or nil for no limit.
func (j *job) budgetLeft(record *store.Record) *float64 {
	if j.parent != nil {
		if root, err := j.root().record(); err == nil {
			record = root
		}
	}
	limit, _ := j.budget(record)
	if limit == 0 {
		return nil
	}
	if record.Cost.USD != nil {
		limit -= *record.Cost.USD
	}
	return &limit
}

// affordable fails once the task's, the day's or the month's budget is spent.
// Only the first of them counts a subscription's list-price equivalent.
func (j *job) affordable(profile run.Profile) error {
	record, err := j.root().record()
	if err != nil {
		return err
	}
	if left := j.root().budgetLeft(record); left != nil && *left <= 0 {
		_, written := j.budget(record)
		return limitReached("the budget of %s is spent; `troika resume --budget` raises it", written)
	}
	if j.parent != nil && record.Options.Budget == "" {
		// As for any task, a rule's budget holds unless the user gave one.
		own, err := j.record()
		if err != nil {
			return err
		}
		if limit, written := j.budget(own); own.Cost.USD != nil && limit > 0 && *own.Cost.USD >= limit {
			return limitReached("its rule's budget of %s is spent; `troika resume --budget` raises it", written)
		}
	}
	if unmetered(profile) {
		return nil
	}
	return j.withinPeriods(profile, route.Pair{Adapter: record.Options.Adapter}, j.latest().Budgets)
}

func unmetered(profile run.Profile) bool {
	return profile.Billing == cost.Subscription || profile.Billing == cost.Free
}

// withinPeriods fails once the day's or the month's budget leaves nothing to pay a harness with.
func (j *job) withinPeriods(profile run.Profile, pin route.Pair, latest config.Budgets) error {
	if unmetered(profile) {
		return nil
	}
	today := time.Now().Format(time.DateOnly)
	type period struct{ key, amount, since, adapter string }
	var periods []period
	for _, budgets := range slices.Compact([]config.Budgets{j.config.Budgets, latest}) {
		periods = append(periods, period{"day", budgets.Day, today, ""}, period{"month", budgets.Month, today[:8] + "01", ""})
		if j.unnamed(profile, pin) {
			periods = append(periods, period{"discovered_day", budgets.DiscoveredDay, today, profile.Name})
		}
	}
	for _, p := range periods {
		limit, written := j.dollars(p.amount)
		if limit == 0 {
			continue
		}
		if paid, err := j.store.PaidSince(p.since, p.adapter); err != nil {
			return err
		} else if paid >= limit {
			return limitReached("the budget of %s in budgets.%s is spent; raise it in the config, or wait", written, p.key)
		}
	}
	return nil
}
