package acp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"troika/bridges/harness"
	"troika/router/cost"
	"troika/router/run"
)

const journalInterval = 250 * time.Millisecond

// account keeps a run's usage and failures, and stops a run that is going nowhere.
type account struct {
	launch *Launch
	stop   context.CancelCauseFunc

	mu      sync.Mutex
	session string
	seen    map[string]bool
	usage   cost.Usage
	// recorded counts the journal's replies, and observed those that showed in the
	// updates. The first misses nothing, but the second is never late.
	recorded, observed int
	retries, logins    harness.Retries
	final              *Fault
}

// open starts counting. What a resumed session already holds was an earlier run's.
func (a *account) open(session string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.session, a.seen, a.usage.Tokens = session, map[string]bool{}, map[string]cost.Tokens{}
	a.unseen()
}

func (a *account) unseen() (records []Record) {
	if a.launch.Journal == nil || a.session == "" {
		return nil
	}
	for _, record := range a.launch.Journal(a.session) {
		if record.ID == "" || !a.seen[record.ID] {
			a.seen[record.ID] = true
			records = append(records, record)
		}
	}
	return records
}

// follow reads the journal until ctx ends.
func (a *account) follow(ctx context.Context) {
	ticker := time.NewTicker(journalInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			a.catchUp()
		}
	}
}

func (a *account) catchUp() {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, record := range a.unseen() {
		if record.Fault != nil {
			a.countFault(record.Fault)
			continue
		}
		a.recorded++
		a.retries, a.logins, a.final = harness.Retries{}, harness.Retries{}, nil
		a.add(record.Model, record.Tokens, record.USD)
	}
}

func (a *account) add(model string, tokens cost.Tokens, usd float64) {
	if tokens != (cost.Tokens{}) {
		model = cmp.Or(model, a.launch.wireModel())
		a.usage.Tokens[model] = a.usage.Tokens[model].Plus(tokens)
	}
	if usd > 0 { // agents give 0 for a model whose price they do not know
		a.usage.USD = new(*cmp.Or(a.usage.USD, new(0.0)) + usd)
	}
	a.usage.Turns = cmp.Or(a.recorded, a.observed)
	total := a.usage
	total.Tokens = maps.Clone(total.Tokens)
	a.launch.Host.Spend(total)
}

// replyBegan counts a reply that shows in the updates.
func (a *account) replyBegan() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.observed++
	if a.launch.Journal == nil {
		a.add("", cost.Tokens{}, 0)
	}
}

// reported takes the protocol's own figures, where no journal has given better.
func (a *account) reported(usage *sdk.Usage, usd float64) {
	a.catchUp()
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.recorded == 0 && (usage != nil || usd > 0) {
		a.add("", protocolTokens(cmp.Or(usage, &sdk.Usage{})), usd)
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
	a.launch.Host.Emit(run.Step{Kind: run.Noted, Text: "A model request failed: " + harness.Line(fault.Text)})
	if failure := harness.Classify(fault.Status, fault.Text); failure != nil && a.retries.GiveUp(failure, fault.Delay) {
		a.stop(harness.Explain(a.launch.Profile.Title, failure))
	}
}

// toolsFinished stops the run if the model request that comes next is one too many.
func (a *account) toolsFinished() {
	a.catchUp()
	a.mu.Lock()
	defer a.mu.Unlock()
	if limit := a.launch.MaxTurns; limit > 0 && max(a.recorded, a.observed) >= limit {
		a.stop(turnLimit(a.launch))
	}
}

func turnLimit(l *Launch) *run.Failure {
	return harness.Explain(l.Profile.Title, &run.Failure{Cause: run.Limit, Message: fmt.Sprintf("%d turns", l.MaxTurns)})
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
	return a.recorded
}
