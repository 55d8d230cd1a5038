package store

import (
	"time"

	"troika/worktree"
)

// Handover is a prompt that went to a program outside Troika. It is stored before
// the prompt is sent, so that nothing is ever sent twice.
type Handover struct {
	Sent time.Time `json:"sent"`
	// Confirmed says that the message is known to have gone, and Answered that its result was taken in.
	Confirmed bool `json:"confirmed,omitempty"`
	Answered  bool `json:"answered,omitempty"`
	// FollowUps counts the user's later messages that the brief holds.
	FollowUps int `json:"follow_ups,omitempty"`
	// Files is the tree, and Checkout the user's own, as they were then.
	Files    worktree.Revision `json:"files"`
	Checkout worktree.Base     `json:"checkout"`
	// Waited is how much of the time limit is used up, give or take a minute.
	Waited time.Duration `json:"waited,omitempty"`
	// Shown counts the lines of the program's timeline that are in the task's.
	Shown int `json:"shown,omitempty"`
}

// Open reports whether the program may still be at work. A nil Handover is not open.
func (h *Handover) Open() bool { return h != nil && !h.Answered }
