package task

import (
	"time"

	"troika/router/cost"
	"troika/worktree"
	"troika/worktree/diff"
)

// Outcome is how an attempt ended. It is empty while the attempt runs.
type Outcome string

// The outcomes of an attempt.
const (
	OutcomeSuccess      Outcome = "success"
	OutcomeChecksFailed Outcome = "checks_failed"
	OutcomeError        Outcome = "error"
	OutcomeLimit        Outcome = "limit"
	OutcomeLogin        Outcome = "login"
	OutcomeQuota        Outcome = "quota"
	OutcomeCancelled    Outcome = "cancelled"
	OutcomeInterrupted  Outcome = "interrupted"
)

// Attempt is one pair of harness and model trying the task, repairs and follow-ups included.
type Attempt struct {
	// Number counts from 1.
	Number  int          `json:"number"`
	Adapter string       `json:"adapter"`
	Model   string       `json:"model"`
	Vendor  string       `json:"vendor"`
	Billing cost.Billing `json:"billing"`
	Reason  string       `json:"reason"`
	Outcome Outcome      `json:"outcome"`
	Error   string       `json:"error,omitempty"`
	Summary string       `json:"summary"`
	// Sandbox says what confinement the attempt really had.
	Sandbox   string `json:"sandbox"`
	Worktree  string `json:"worktree"`
	Artifacts string `json:"artifacts"`
	// Conversation lets the harness continue where it stopped. Only its adapter reads it.
	Conversation string `json:"conversation,omitempty"`

	// Base moves when the attempt is handed a conflict with newer commits.
	Base     worktree.Base     `json:"base"`
	Revision worktree.Revision `json:"revision"`
	// Checkpoints are the files after each prompt, oldest first.
	Checkpoints []worktree.Revision `json:"checkpoints,omitempty"`
	Change      diff.Stat           `json:"change"`
	Checks      []Check             `json:"checks"`
	Verdict     Verdict             `json:"verdict"`
	// Findings are the verifier's.
	Findings []Comment `json:"findings,omitempty"`
	// Score is the judge's mark in a best-of-N, or a command adapter's own.
	Score *float64 `json:"score,omitempty"`

	Cost      cost.Cost   `json:"cost"`
	Quota     *cost.Quota `json:"quota,omitempty"`
	Hosts     []Traffic   `json:"hosts,omitempty"`
	Turns     int         `json:"turns,omitempty"`
	Approvals int         `json:"approvals"`
	FollowUps int         `json:"follow_ups"`
	Repairs   int         `json:"repairs"`
	Started   time.Time   `json:"started"`
	WorkedMS  int64       `json:"worked_ms"`
}

// MergesLeaves reports whether the attempt is no pair's, but holds the merged work of a plan's leaves.
func (a Attempt) MergesLeaves() bool { return a.Adapter == "" }

// Traffic is what an attempt sent to one host.
type Traffic struct {
	Host    string `json:"host"`
	Sent    int64  `json:"sent"`
	Blocked bool   `json:"blocked,omitempty"`
}

// Verdict is what the checks say of a change.
type Verdict string

// The verdicts. The zero value means that no check has run.
const (
	Passed Verdict = "passed"
	// Unverified means that a check timed out or is red on the base too.
	Unverified Verdict = "unverified"
	Rejected   Verdict = "failed"
)

// Check is the result of one check command.
type Check struct {
	Command string `json:"command"`
	OK      bool   `json:"ok"`
	// Output is the end of what the command printed.
	Output string `json:"output"`
	// Flaky says that it failed once and then passed.
	Flaky     bool  `json:"flaky,omitempty"`
	TimedOut  bool  `json:"timed_out,omitempty"`
	RedOnBase bool  `json:"red_on_base,omitempty"`
	TookMS    int64 `json:"took_ms"`
}
