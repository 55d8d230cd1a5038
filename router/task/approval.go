package task

import (
	"time"

	"troika/router/approval"
)

// Approval is a request that was put to a person.
type Approval struct {
	ID   string `json:"id"`
	Task ID     `json:"task"`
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
