// Package task holds the record of a task, as it is stored and as clients see it.
package task

import (
	"time"

	"troika/router/cost"
	"troika/worktree"
	"troika/worktree/diff"
)

// ID names a task.
type ID string

// Task is one piece of work, from the user's words to a landed commit.
type Task struct {
	ID    ID    `json:"id"`
	State State `json:"state"`
	// Parent is the task that this one is a leaf, conductor or verifier of.
	Parent ID `json:"parent,omitempty"`
	// Repo is the root of the user's checkout.
	Repo string `json:"repo"`
	// Title is the start of the user's words. The whole text is the first event.
	Title string `json:"title"`
	// Via is where the task was sent from: cli, window, web or a chat's name.
	Via     string        `json:"via"`
	Options Options       `json:"options"`
	Base    worktree.Base `json:"base"`

	// Adapter to Verdict describe the attempt that Chosen counts, from 1.
	Chosen   int    `json:"chosen"`
	Adapter  string `json:"adapter"`
	Model    string `json:"model"`
	Reason   string `json:"reason"`
	Summary  string `json:"summary"`
	Worktree string `json:"worktree"`
	// Artifacts is the folder of result.json, timeline.md, cost.json and diff.patch.
	Artifacts string `json:"artifacts"`
	// Revision is the saved work. A landing names it, so that what was reviewed is what lands.
	Revision worktree.Revision `json:"revision"`
	Change   diff.Stat         `json:"change"`
	Checks   []Check           `json:"checks"`
	Verdict  Verdict           `json:"verdict"`

	Error string `json:"error"`
	// Notices are things to know that stop nothing.
	Notices []string `json:"notices,omitempty"`
	// Commit is null until the task lands, and after a landing in the working files only.
	Commit      *string  `json:"commit"`
	PullRequest string   `json:"pull_request,omitempty"`
	Conflicts   []string `json:"conflicts,omitempty"`
	// Cost covers every attempt and leaf.
	Cost     cost.Cost `json:"cost"`
	Approval *Approval `json:"approval"`
	Attempts []Attempt `json:"attempts"`
	Leaves   []Leaf    `json:"leaves,omitempty"`
	Findings []Comment `json:"findings,omitempty"`

	Created time.Time `json:"created"`
	Updated time.Time `json:"updated"`
	// WorkedMS is the working time up to WorkingSince, which is set while the clock runs.
	WorkedMS     int64     `json:"worked_ms"`
	WorkingSince time.Time `json:"working_since,omitzero"`
}

// Options are the choices made when a task is sent.
type Options struct {
	Adapter string   `json:"adapter,omitempty"`
	Model   string   `json:"model,omitempty"`
	Tags    []string `json:"tags,omitempty"`
	// Budget reads like 5cny or 2usd, and Deadline like 2h.
	Budget   string `json:"budget,omitempty"`
	Deadline string `json:"deadline,omitempty"`
	// From starts from a commit in place of the user's current state.
	From string `json:"from,omitempty"`
	// Land lands the change without a review if its checks pass.
	Land   bool `json:"land,omitempty"`
	BestOf int  `json:"best_of,omitempty"`
	// Plan has a conductor split the task into leaves first.
	Plan   bool `json:"plan,omitempty"`
	Replan bool `json:"replan,omitempty"`
	// Goal goes on, round after round, until the checks pass.
	Goal bool `json:"goal,omitempty"`
	// Verify has a harness of another vendor review the finished change.
	Verify bool `json:"verify,omitempty"`
}

// Comment is a remark on one line of a change.
type Comment struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	// Removed says that Line counts in the old file.
	Removed bool   `json:"removed,omitempty"`
	Text    string `json:"text"`
	// Author is the verifier's adapter, or empty for the user. Fault says that the change is wrong.
	Author string `json:"author,omitempty"`
	Fault  bool   `json:"fault,omitempty"`
}

// Row is a task as a list shows it.
type Row struct {
	ID      ID        `json:"id"`
	Parent  ID        `json:"parent,omitempty"`
	State   State     `json:"state"`
	Repo    string    `json:"repo"`
	Title   string    `json:"title"`
	Adapter string    `json:"adapter"`
	Model   string    `json:"model"`
	Change  diff.Stat `json:"change"`
	Cost    cost.Cost `json:"cost"`
	Created time.Time `json:"created"`
	Updated time.Time `json:"updated"`
}

// Row returns the task as a list shows it.
func (t *Task) Row() Row {
	return Row{t.ID, t.Parent, t.State, t.Repo, t.Title, t.Adapter, t.Model, t.Change, t.Cost, t.Created, t.Updated}
}
