// Package route chooses which harness and model get a task, and learns from how they do.
package route

// Pair is a harness with a model.
type Pair struct {
	Adapter string `json:"adapter"`
	Model   string `json:"model"`
}

// Layer names what decided a route.
type Layer string

// The things that decide, strongest first.
const (
	ByUser        Layer = "user"
	ByRule        Layer = "rule"
	ByHistory     Layer = "history"
	ByClassifier  Layer = "classifier"
	ByFingerprint Layer = "fingerprint"
)

// Decision is a choice of pair, with its reasons.
type Decision struct {
	// Rule counts from 1, and is nil when no rule matched.
	Rule *int `json:"rule"`
	Pair
	// Available is false when the choice cannot run. Reason then says why, and what to do.
	Available   bool        `json:"available"`
	Reason      string      `json:"reason"`
	Layer       Layer       `json:"layer"`
	Fingerprint Fingerprint `json:"fingerprint"`
	// Candidates are in the order that they would be tried, the excluded ones last.
	Candidates []Candidate `json:"candidates"`
	// Repair says that the pair gets one go at mending failed checks before the next is tried.
	Repair bool   `json:"repair"`
	Limits Limits `json:"limits"`
}

// Limits come from the matched rule and the else rule. Zero means none.
type Limits struct {
	MaxTurns   int     `json:"max_turns,omitempty"`
	TimeoutSec int     `json:"timeout_sec,omitempty"`
	BudgetUSD  float64 `json:"budget_usd,omitempty"`
	Toolbox    *bool   `json:"toolbox,omitempty"`
}

// Candidate is a pair as the router weighed it.
type Candidate struct {
	Pair
	// Success is the expected chance that its work is right, and USD its expected cost.
	Success float64  `json:"success"`
	USD     *float64 `json:"usd"`
	// Tasks is how much evidence stands behind Success.
	Tasks float64 `json:"tasks"`
	// Excluded says which hard limit rules the pair out.
	Excluded string `json:"excluded,omitempty"`
}

// Fingerprint is what can be told of a task before it runs.
type Fingerprint struct {
	// Complexity and Autonomy are low, medium or high.
	Complexity string `json:"complexity"`
	Autonomy   string `json:"autonomy"`
	// Modality is text or image.
	Modality        string   `json:"modality"`
	LatencyLimitSec *float64 `json:"latency_limit_sec"`
	CostLimitUSD    *float64 `json:"cost_limit_usd"`
	Kind            string   `json:"kind"`
	Languages       []string `json:"languages"`
	Paths           []string `json:"paths"`
	FileEstimate    int      `json:"file_estimate"`
}
