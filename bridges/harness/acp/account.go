package acp

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"troika/bridges/harness"
	"troika/router/cost"
	"troika/router/run"
)

// The journal is read this often, and less often while the agent waits for an answer, which may take half an hour.
const journalInterval, waitingInterval = 250 * time.Millisecond, 3 * time.Second

// account keeps a run's usage and failures, and stops a run that is going nowhere.
type account struct {
	launch *Launch
	stop   context.CancelCauseFunc
	// waiting counts the requests that the router has not answered, and answered gets word of each that it has.
	waiting  atomic.Int64
	answered chan struct{}

	mu      sync.Mutex
	session string
	seen    map[string]bool
	// recorded is the journal's usage and observed the protocol's. The first misses nothing, but the second is never late.
	recorded, observed cost.Usage
	retries, logins    harness.Retries
	final              *Fault
}

// open starts counting. What a resumed session already holds was an earlier run's.
func (a *account) open(session string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.session, a.seen = session, map[string]bool{}
	a.readJournal(func(Record) {})
}

func (a *account) readJournal(take func(Record)) {
	if a.launch.Journal == nil || a.session == "" {
		return
	}
	a.launch.Journal(a.session, func(record Record) {
		if record.ID == "" || !a.seen[record.ID] {
			a.seen[record.ID] = true
			take(record)
		}
	})
}

// follow reads the journal until ctx ends.
func (a *account) follow(ctx context.Context) {
	for a.launch.Journal != nil {
		interval := journalInterval
		if a.waiting.Load() > 0 {
			interval = waitingInterval
		}
		select {
		case <-ctx.Done():
			return
		case <-a.answered:
		case <-time.After(interval):
			a.catchUp()
		}
	}
}

// wait marks the agent as waiting for an answer, until done is called.
func (a *account) wait() (done func()) {
	a.waiting.Add(1)
	return func() {
		a.waiting.Add(-1)
		select {
		case a.answered <- struct{}{}:
		default:
		}
	}
}

func (a *account) catchUp() {
	a.mu.Lock()
	defer a.mu.Unlock()
	before := a.recorded.Turns
	a.readJournal(func(record Record) {
		if record.Fault != nil {
			a.countFault(record.Fault)
			return
		}
		a.retries, a.logins, a.final = harness.Retries{}, harness.Retries{}, nil
		a.recorded = withUSD(harness.WithReply(a.recorded, cmp.Or(record.Model, a.launch.wireModel()), record.Tokens), record.USD)
	})
	if a.recorded.Turns > before {
		a.launch.Host.Spend(a.recorded)
	}
}

func withUSD(usage cost.Usage, usd float64) cost.Usage {
	if usd > 0 { // agents give 0 for a model whose price they do not know
		usage.USD = new(*cmp.Or(usage.USD, new(0.0)) + usd)
	}
	return usage
}

// replyBegan counts a reply that shows in the updates.
func (a *account) replyBegan() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.observed.Turns++
	if a.launch.Journal == nil {
		a.launch.Host.Spend(a.observed)
	}
}

// reported takes the protocol's own figures. They stand until a journal gives better.
func (a *account) reported(tokens cost.Tokens, usd float64) {
	a.catchUp()
	a.mu.Lock()
	defer a.mu.Unlock()
	turns := a.observed.Turns
	a.observed = withUSD(harness.WithReply(a.observed, a.launch.wireModel(), tokens), usd)
	a.observed.Turns = turns
	if a.recorded.Turns == 0 {
		a.launch.Host.Spend(a.observed)
	}
}

// protocolTokens goes by the total to tell whether the cache and thoughts are
// within the input and output or beside them. Agents differ on that.
func protocolTokens(u *sdk.Usage) cost.Tokens {
	var none int64
	tokens := cost.Tokens{Input: u.InputTokens, Output: u.OutputTokens, CacheRead: *cmp.Or(u.CachedReadTokens, &none), CacheWrite: *cmp.Or(u.CachedWriteTokens, &none)}
	cached, thoughts, beside := tokens.CacheRead+tokens.CacheWrite, *cmp.Or(u.ThoughtTokens, &none), u.TotalTokens-u.InputTokens-u.OutputTokens
	if beside == cached || beside == cached+thoughts || cached > tokens.Input {
		tokens.Input += cached
		beside -= cached
	}
	if beside == thoughts {
		tokens.Output += thoughts
	}
	return tokens
}

// fault counts a failed request that the agent announced.
func (a *account) fault(fault *Fault) {
	a.catchUp()
	a.mu.Lock()
	defer a.mu.Unlock()
	a.countFault(fault)
}

func (a *account) countFault(fault *Fault) {
	if fault.Final {
		a.final = fault
		return
	}
	if err := a.retries.Note(a.launch.Host, a.launch.Profile.Title, harness.Retried(fault.Status, fault.Text), fault.Delay); err != nil {
		a.stop(err)
	}
}

// toolsFinished stops the run if the model request that comes next is one too many.
func (a *account) toolsFinished() {
	a.catchUp()
	a.mu.Lock()
	defer a.mu.Unlock()
	if limit := a.launch.MaxTurns; limit > 0 && max(a.recorded.Turns, a.observed.Turns) >= limit {
		a.stop(run.TurnLimit(limit))
	}
}

// gaveUp returns the failure that the journal ends with.
func (a *account) gaveUp() error {
	a.catchUp()
	a.mu.Lock()
	defer a.mu.Unlock()
	final := a.final
	if a.final = nil; final == nil {
		return nil
	}
	return harness.Failed(a.launch.Profile.Title, final.Status, final.Text)
}

// retryLogin reports whether err is a first refused login. These agents give up
// at once, though parallel runs race to refresh a token.
func (a *account) retryLogin(err error) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	failure, ok := errors.AsType[*run.Failure](err)
	return ok && failure.Cause == run.Login && a.launch.Journal != nil && !a.logins.GiveUp(failure, 0)
}

func (a *account) turns() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.recorded.Turns
}
