package store

import (
	"time"

	"troika/router/cost"
	"troika/router/route"
	"troika/router/task"
	"troika/worktree"
	"troika/worktree/land"
)

// Record is a task with what the router keeps to itself.
type Record struct {
	task.Task
	Private Private `json:"private"`
}

// Private is what a task needs to go on after a restart.
type Private struct {
	// Subdir is the folder, inside the repository, that the task was sent from.
	Subdir      string            `json:"subdir,omitempty"`
	Images      []string          `json:"images,omitempty"`
	Fingerprint route.Fingerprint `json:"fingerprint"`
	Limits      route.Limits      `json:"limits"`
	// LimitsOf holds what each attempt began with, for when the task goes back to it.
	LimitsOf map[int]route.Limits `json:"limits_of,omitempty"`
	// FollowUps are the user's later messages. The first Delivered have been answered.
	FollowUps []string `json:"follow_ups,omitempty"`
	Delivered int      `json:"delivered,omitempty"`
	// Sandboxed allows every command that runs inside the sandbox, for this task.
	Sandboxed bool `json:"sandboxed,omitempty"`
	// Metered says that the user agreed to leave a subscription for metered prices.
	Metered bool `json:"metered,omitempty"`
	// Planned says that the task has leaves. Replans counts its trips back to the conductor.
	Planned bool `json:"planned,omitempty"`
	Replans int  `json:"replans,omitempty"`
	// Bound says that a rule binds the task that a conductor split, and so its leaves too.
	Bound bool `json:"bound,omitempty"`
	// Judged says that a best-of-N is over.
	Judged bool   `json:"judged,omitempty"`
	Rounds Rounds `json:"rounds,omitzero"`
	// DeadlineFromMS is the task's working time when a person last set it going.
	DeadlineFromMS int64 `json:"deadline_from_ms,omitempty"`
	// Blameless lists the attempts whose error was not the pair's own.
	Blameless []int `json:"blameless,omitempty"`
	// ChildCost is what the task's leaves, conductor and verifier have cost.
	ChildCost cost.Cost `json:"child_cost"`
	// TakenOver says that the user opened the tree to finish the work themselves.
	TakenOver bool `json:"taken_over,omitempty"`
	// Handovers holds, by attempt, the last prompt sent to a program outside Troika.
	Handovers map[int]*Handover `json:"handovers,omitempty"`
	// Merged says that a conflict went back to the harness, with markers in its files.
	Merged bool `json:"merged,omitempty"`
	// Warned is the work whose secret or conflict markers the user has been told of.
	Warned worktree.Revision `json:"warned,omitempty"`
	// Resting is the state to return to if the checks before a landing are cut short.
	Resting task.State    `json:"resting,omitempty"`
	Landing *land.Landing `json:"landing,omitempty"`
}

// Rounds is how a goal is getting on.
type Rounds struct {
	Seen          []worktree.Revision `json:"seen"`
	FewestFailing int                 `json:"fewest_failing"`
	// Stalled counts the last rounds with no new files, and Fruitless those that made no more checks pass.
	Stalled   int `json:"stalled"`
	Fruitless int `json:"fruitless"`
}

// Attempt returns the attempt with this number, counted from 1.
func (r *Record) Attempt(number int) *task.Attempt { return &r.Attempts[number-1] }

// derive fills the fields that repeat others for the client's convenience.
func (r *Record) derive(now time.Time) {
	r.Updated = now
	if r.Chosen > 0 {
		a := r.Attempt(r.Chosen)
		r.Adapter, r.Model, r.Reason, r.Summary = a.Adapter, a.Model, a.Reason, a.Summary
		r.Worktree, r.Artifacts, r.Base = a.Worktree, a.Artifacts, a.Base
		r.Revision, r.Change, r.Checks, r.Verdict = a.Revision, a.Change, a.Checks, a.Verdict
		r.Findings = a.Findings
	}
	if r.Checks == nil {
		r.Checks = []task.Check{}
	}
	if r.Attempts == nil {
		r.Attempts = []task.Attempt{}
	}
}
