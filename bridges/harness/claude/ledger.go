package claude

import (
	"maps"
	"strings"
	"time"

	"troika/router/cost"
)

// ledger counts one run. Replies are counted as they stream, so that a budget
// bites at once; a result then replaces them with Claude Code's own totals, which
// take in the requests that it does not show.
type ledger struct {
	turns   int
	settled map[string]cost.Tokens
	// usd is Claude Code's figure, and guessed says that it made up a price for it.
	usd     float64
	guessed bool
	// open holds the replies since the last result, by message id.
	open map[string]reply
	seen map[string]bool
}

type reply struct {
	model string
	usage usage
}

func newLedger() *ledger {
	return &ledger{settled: map[string]cost.Tokens{}, open: map[string]reply{}, seen: map[string]bool{}}
}

// count notes what is known so far of one reply. Every report of it is a lower bound.
func (l *ledger) count(id, model string, used usage) {
	if !l.seen[id] {
		l.seen[id], l.open[id] = true, reply{model: model}
		l.turns++
	}
	if known, ok := l.open[id]; ok {
		was := known.usage
		known.usage = usage{max(was.Fresh, used.Fresh), max(was.CacheRead, used.CacheRead), max(was.CacheWrite, used.CacheWrite), max(was.Output, used.Output)}
		l.open[id] = known
	}
}

func (l *ledger) settle(used map[string]modelUsage) {
	if len(used) == 0 {
		return
	}
	clear(l.open)
	for model, each := range used {
		add(l.settled, model, usage{each.Fresh, each.CacheRead, each.CacheWrite, each.Output})
		l.usd += each.CostUSD
		l.guessed = l.guessed || each.CostBasis != "list"
	}
}

func (l *ledger) total() cost.Usage {
	total := cost.Usage{Turns: l.turns, Tokens: maps.Clone(l.settled)}
	for _, each := range l.open {
		add(total.Tokens, each.model, each.usage)
	}
	if len(l.settled) > 0 && len(l.open) == 0 && !l.guessed {
		total.USD = new(l.usd)
	}
	return total
}

func add(tokens map[string]cost.Tokens, model string, used usage) {
	// A suffix such as [1m] chooses a context size, not another model.
	model, _, _ = strings.Cut(model, "[")
	tokens[model] = tokens[model].Plus(cost.Tokens{
		Input: used.Fresh + used.CacheRead + used.CacheWrite, CacheRead: used.CacheRead, CacheWrite: used.CacheWrite, Output: used.Output,
	})
}

// quota is the subscription's fullest window.
func (r rateLimit) quota() cost.Quota {
	used, resetsAt := r.Utilization, r.ResetsAt
	if r.Status == "rejected" {
		used = 1
	}
	for _, window := range r.UnifiedWindows {
		if window.Utilization > used {
			used, resetsAt = window.Utilization, window.ResetsAt
		}
	}
	quota := cost.Quota{UsedPercent: 100 * used, Overage: r.IsUsingOverage}
	if resetsAt > 0 {
		quota.ResetAt = time.Unix(resetsAt, 0)
	}
	return quota
}
