// Package run is the contract between the router and a harness. Vendor formats
// stop at the adapters that implement it.
package run

import (
	"context"
	"io"

	"troika/credentials/environ"
	"troika/router/approval"
	"troika/router/cost"
)

// Harness is one configured way to hand a task to another program.
type Harness interface {
	// Profile describes the harness from files and variables alone. It is on the
	// path of every task's start, so it runs no program.
	Profile() Profile
	// Probe asks the program for its version and login.
	Probe(ctx context.Context, launcher Launcher) Health
	// Run gives the harness one prompt and returns when it has answered, with no
	// process left. A follow-up is another Run on the same conversation. When ctx
	// ends, Run interrupts the harness, reports its usage and returns promptly.
	// A failure that the router should act on is a *Failure.
	//
	// An Outside harness only delivers: it Asks for approval.Dispatch, sends its
	// message and returns, and the router waits for the result. Any error but an
	// *Unconfirmed says that nothing was sent.
	Run(ctx context.Context, request Request, host Host) (Result, error)
}

// Request is one prompt to a harness.
type Request struct {
	// RunID names the attempt.
	RunID string
	Title string
	// Prompt is also the content of BriefFile.
	Prompt    string
	BriefFile string
	// Images are files that the harness can read.
	Images []string
	// Model is empty for the harness's own default.
	Model string
	// Conversation is what an earlier Run of this attempt gave to Host.Remember.
	Conversation string
	// Tree is the working folder. Checkout is the user's own, which it cannot write.
	Tree     string
	Checkout string
	// Scratch is a private folder outside the tree, kept for the whole attempt.
	Scratch string
	// MaxTurns is 0 for no cap. The router enforces it too.
	MaxTurns int
	ReadOnly bool
	Goal     bool
	// Trusted lets the repository's own harness hooks and MCP servers run.
	Trusted bool
	// Confined says that Troika's sandbox is around the harness. Where it is not,
	// the harness must keep its own.
	Confined bool
	// BaseURL and APIKey are empty for the harness's own endpoint and login.
	BaseURL string
	APIKey  string
	// Expand fills {{NAME}} placeholders, credentials included, in a configured text.
	Expand func(template string) (string, error)
	// Conceal has a secret masked from now on.
	Conceal func(secret string)
	// Env is the sender's, with the adapter's proxy, for what an adapter does by itself.
	Env environ.Env
	// Tools are MCP servers to attach, by name.
	Tools map[string]Command
}

// Result is a harness's answer to one prompt.
type Result struct {
	// Answer is its closing message.
	Answer string
}

// Host is the router as a running harness sees it. Its methods are safe to call
// from several goroutines, and each counts as a sign of life.
type Host interface {
	Launcher
	// Emit adds to the timeline. Text comes in whole messages or paragraphs, not tokens.
	Emit(step Step)
	// Alive is a sign of life that has nothing to show, such as a streamed token.
	Alive()
	// Ask blocks until a rule or a person answers. An error approves nothing.
	Ask(ctx context.Context, request approval.Request) (approval.Answer, error)
	// Spend reports the totals of this Run so far, after each model reply.
	Spend(total cost.Usage)
	// Quota reports a subscription's state.
	Quota(quota cost.Quota)
	// Remember stores what a later Run needs to continue this conversation. It is
	// on disk when Remember returns.
	Remember(conversation string)
}

// Launcher starts programs under confinement, in the tree.
type Launcher interface {
	Start(ctx context.Context, command Command) (Process, error)
}

// Command is a program to start. It never goes through a shell.
type Command struct {
	Path string
	Args []string
	// Env is added to the sandbox's allow-list of the sender's variables.
	Env environ.Env
}

// Process is a started program with all its descendants. The context given to
// Start does not end it: its starter calls Stop.
type Process interface {
	Stdin() io.WriteCloser
	// Stdout ends when the program has exited, even if a descendant held it open.
	Stdout() io.Reader
	// Stderr returns the last 64 KiB written there.
	Stderr() string
	// Wait returns the exit code once the program and its descendants are gone.
	Wait() int
	// Stop interrupts, then kills, and returns when nothing is left. It may be repeated.
	Stop()
}
