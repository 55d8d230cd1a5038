package config

// Plans configures plans, best-of-N, the verifier and goals.
type Plans struct {
	// Concurrency caps the leaves of one plan that run at once.
	Concurrency int `json:"concurrency,omitempty"`
}
