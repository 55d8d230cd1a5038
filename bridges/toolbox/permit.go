package toolbox

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"troika/bridges/harness"
	"troika/router"
	"troika/router/approval"
)

// prepare finds a call's tool, and words its request for the rules under the tool's real name.
func (b *Box) prepare(ctx context.Context, given order) (action, error) {
	arguments, err := canonical(given.Arguments)
	if err != nil {
		return action{}, err
	}
	found, err := b.find(ctx, given.Tool)
	if err != nil {
		return action{}, err
	}
	ready, err := found.prepare(arguments)
	request := &ready.request
	request.Kind, request.Tool, request.Detail = cmp.Or(request.Kind, approval.Tool), found.name, cmp.Or(request.Detail, string(arguments))
	return ready, err
}

// settleAhead answers a call while its harness is still asking leave to make it. A
// harness waits for that as long as a person takes, but gives up on a slow tool.
// What cannot be settled now is settled, or refused, when the call comes.
func (b *Box) settleAhead(ctx context.Context, arguments string) error {
	given, unread := readOrder(callTool, []byte(arguments))
	if unread != nil {
		return nil
	}
	ready, unready := b.prepare(ctx, given)
	if unready != nil {
		return nil
	}
	answer, err := b.Ask(ctx, ready.request)
	if err == nil {
		b.answers.keep(ready.request, answer)
	}
	return err
}

// answers wait for their calls. Each serves one call, of exactly the request that was asked.
type answers struct {
	mu      sync.Mutex
	waiting []answered
}

type answered struct {
	request string
	answer  approval.Answer
}

func (a *answers) keep(request approval.Request, answer approval.Answer) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.waiting = append(a.waiting, answered{harness.Compact(request), answer})
}

func (a *answers) take(request approval.Request) (approval.Answer, bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	asked := harness.Compact(request)
	i := slices.IndexFunc(a.waiting, func(each answered) bool { return each.request == asked })
	if i < 0 {
		return approval.Answer{}, false
	}
	answer := a.waiting[i].answer
	a.waiting = slices.Delete(a.waiting, i, i+1)
	return answer, true
}

// denyOnly settles calls for a client that does its own asking.
func denyOnly(bench router.Workbench) func(context.Context, approval.Request) (approval.Answer, error) {
	policy := approval.Policy{Rules: approval.Rules{Deny: bench.Config.Approvals.Deny}, Tree: bench.Policy.Tree, Checkout: bench.Policy.Checkout}
	return func(_ context.Context, request approval.Request) (approval.Answer, error) {
		if verdict, reason := policy.Decide(request); verdict == approval.Deny {
			return approval.Answer{Text: "See the " + reason}, nil
		}
		return approval.Answer{Allow: true}, nil
	}
}

// denies reports whether a deny rule covers something, which is then not shown at all.
func (b *Box) denies(request approval.Request) bool {
	if len(b.Config.Approvals.Deny) == 0 {
		return false
	}
	answer, _ := denyOnly(b.Workbench)(b.life, request)
	return !answer.Allow
}

func (b *Box) deniesReading(name string) bool {
	return b.denies(approval.Request{Kind: approval.Read, Paths: []string{name}})
}

func (b *Box) deniesTool(name string) bool {
	return b.denies(approval.Request{Kind: approval.Tool, Tool: name})
}
