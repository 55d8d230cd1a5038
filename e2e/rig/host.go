package rig

import (
	"context"
	"os"
	"slices"
	"sync"

	"github.com/stretchr/testify/require"

	"troika/router/approval"
	"troika/router/cost"
	"troika/router/run"
	"troika/worktree/sandbox"
)

// Host stands in for the router, to try one adapter by itself. It starts programs
// in the real sandbox, with the world's repository as their tree.
type Host struct {
	// Answer settles each request. By default everything is allowed.
	Answer func(ctx context.Context, request approval.Request) (approval.Answer, error)
	// Request is what Run sends, but for the prompt and the conversation.
	Request run.Request

	harness run.Harness
	policy  sandbox.Policy
	mu      sync.Mutex
	seen    Seen
}

// Seen is what a harness has told its host during the latest run.
type Seen struct {
	Steps        []run.Step
	Asked        []approval.Request
	Commands     []run.Command
	Usage        cost.Usage
	Quota        cost.Quota
	Conversation string
}

// Host returns a host for harness.
func (w *World) Host(harness run.Harness) *Host {
	scratch, err := os.MkdirTemp(w.Root, "scratch")
	require.NoError(w.t, err)
	needs := harness.Profile().Needs
	return &Host{
		Answer: func(context.Context, approval.Request) (approval.Answer, error) {
			return approval.Answer{Allow: true}, nil
		},
		Request: run.Request{
			RunID: "run", Title: "Sample task", Tree: w.Repo, Checkout: w.Repo, Scratch: scratch, Confined: true,
			Expand: func(template string) (string, error) { return template, nil },
		},
		harness: harness,
		policy:  sandbox.Policy{Tree: w.Repo, Temp: scratch, Read: []string{w.Root}, Write: needs.State, Protect: needs.Settings, Env: w.Env, PassEnv: needs.Env},
	}
}

// Run gives the harness a prompt, in the conversation of the run before.
func (h *Host) Run(ctx context.Context, prompt string) (run.Result, error) {
	request := h.Request
	request.Prompt, request.Conversation = prompt, h.Seen().Conversation
	h.note(func(seen *Seen) { *seen = Seen{Conversation: seen.Conversation} })
	return h.harness.Run(ctx, request, h)
}

// Seen returns what the harness has reported so far.
func (h *Host) Seen() Seen {
	h.mu.Lock()
	defer h.mu.Unlock()
	seen := h.seen
	seen.Steps, seen.Asked = slices.Clone(seen.Steps), slices.Clone(seen.Asked)
	return seen
}

// Tokens adds up the usage of every model.
func (s Seen) Tokens() (total cost.Tokens) {
	for _, tokens := range s.Usage.Tokens {
		total = total.Plus(tokens)
	}
	return total
}

func (h *Host) note(change func(*Seen)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	change(&h.seen)
}

// Start implements run.Launcher.
func (h *Host) Start(_ context.Context, command run.Command) (run.Process, error) {
	h.note(func(seen *Seen) { seen.Commands = append(seen.Commands, command) })
	process, err := sandbox.Start(h.policy, sandbox.Command{Path: command.Path, Args: command.Args, Env: command.Env})
	if err != nil {
		return nil, err
	}
	return process, nil
}

// Ask implements run.Host.
func (h *Host) Ask(ctx context.Context, request approval.Request) (approval.Answer, error) {
	h.note(func(seen *Seen) { seen.Asked = append(seen.Asked, request) })
	return h.Answer(ctx, request)
}

// Alive implements run.Host.
func (h *Host) Alive() {}

// Emit implements run.Host.
func (h *Host) Emit(step run.Step) {
	h.note(func(seen *Seen) { seen.Steps = append(seen.Steps, step) })
}

// Spend implements run.Host.
func (h *Host) Spend(total cost.Usage) { h.note(func(seen *Seen) { seen.Usage = total }) }

// Quota implements run.Host.
func (h *Host) Quota(quota cost.Quota) { h.note(func(seen *Seen) { seen.Quota = quota }) }

// Remember implements run.Host.
func (h *Host) Remember(conversation string) {
	h.note(func(seen *Seen) { seen.Conversation = conversation })
}
