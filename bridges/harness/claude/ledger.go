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
	settled map[string]cost.Tokens
	// usd is Claude Code's figure, and guessed says that it made up a price for it.
	usd     float64
	guessed bool
	// unsettled adds up the replies since the last result. A reply is reported many times, so replies keeps each by its id.
	unsettled map[string]cost.Tokens
	replies   map[string]*reply
	// results counts the results so far.
	results int
}

type reply struct {
	model string
	usage usage
	// after is how many results came before it.
	after int
}

func newLedger() *ledger {
	return &ledger{settled: map[string]cost.Tokens{}, unsettled: map[string]cost.Tokens{}, replies: map[string]*reply{}}
}

// count notes what is known so far of one reply, and says whether that is news. Every report of it is a lower bound.
func (l *ledger) count(id, model string, used usage) (news bool) {
	if news = l.replies[id] == nil; news {
		l.replies[id] = &reply{model: model, after: l.results}
	}
	if known := l.replies[id]; known.after == l.results {
		was := known.usage
		known.usage = usage{max(was.Fresh, used.Fresh), max(was.CacheRead, used.CacheRead), max(was.CacheWrite, used.CacheWrite), max(was.Output, used.Output)}
		add(l.unsettled, known.model, known.usage.tokens().Minus(was.tokens()))
		news = news || known.usage != was
	}
	return news
}

func (l *ledger) settle(used map[string]modelUsage) {
	if len(used) == 0 {
		return
	}
	clear(l.unsettled)
	l.results++
	for model, each := range used {
		add(l.settled, model, usage{each.Fresh, each.CacheRead, each.CacheWrite, each.Output}.tokens())
		l.usd += each.CostUSD
		l.guessed = l.guessed || each.CostBasis != "list"
	}
}

func (l *ledger) unused() bool { return len(l.replies) == 0 && l.results == 0 }

func (l *ledger) total() cost.Usage {
	total := cost.Usage{Turns: len(l.replies), Tokens: maps.Clone(l.settled)}
	for model, tokens := range l.unsettled {
		add(total.Tokens, model, tokens)
	}
	if len(l.settled) > 0 && len(l.unsettled) == 0 && !l.guessed {
		total.USD = new(l.usd)
	}
	return total
}

func add(byModel map[string]cost.Tokens, model string, tokens cost.Tokens) {
	// A suffix such as [1m] chooses a context size, not another model.
	model, _, _ = strings.Cut(model, "[")
	byModel[model] = byModel[model].Plus(tokens)
}

func (u usage) tokens() cost.Tokens {
	return cost.Tokens{Input: u.Fresh + u.CacheRead + u.CacheWrite, CacheRead: u.CacheRead, CacheWrite: u.CacheWrite, Output: u.Output}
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
