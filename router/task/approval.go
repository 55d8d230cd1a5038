package task

import (
	"time"

	"troika/router/approval"
)

// Approval is a request that was put to a person.
type Approval struct {
	ID   string `json:"id"`
	Task ID     `json:"task"`
	// Attempt numbers the attempt of that task that asks. It is 0 for a question of Troika's own.
	Attempt int `json:"attempt,omitempty"`
	approval.Request
	// Always holds the rules that "always allow" would store. With none, it is not offered.
	Always []string `json:"always,omitempty"`
	// Sandboxed says that "allow sandboxed commands for this task" is offered.
	Sandboxed bool      `json:"sandboxed,omitempty"`
	Asked     time.Time `json:"asked"`
	// Answer is nil while the request is pending. By and Via say who gave it, and where.
	Answer *approval.Answer `json:"answer,omitempty"`
	By     string           `json:"by,omitempty"`
	Via    string           `json:"via,omitempty"`
}

// Asker returns the attempt whose request waits, where the task has several that it could be.
func (t Task) Asker() (asker Attempt, ok bool) {
	if t.Approval == nil || t.Approval.Task != t.ID || len(t.Attempts) < 2 {
		return asker, false
	}
	for _, attempt := range t.Attempts {
		if attempt.Number == t.Approval.Attempt {
			return attempt, true
		}
	}
	return asker, false
}
