// Package cost turns tokens into money. A figure that is not known is nil, never 0.
package cost

import "time"

// Billing is how a harness is paid for.
type Billing string

// The ways to pay. The zero value means that Troika cannot tell.
const (
	Metered      Billing = "metered"
	Subscription Billing = "subscription"
	Free         Billing = "free"
)

// Tokens counts what one model read and wrote.
type Tokens struct {
	// Input is all input, cached or not.
	Input      int64 `json:"input"`
	CacheRead  int64 `json:"cache_read"`
	CacheWrite int64 `json:"cache_write"`
	Output     int64 `json:"output"`
}

// Plus returns the sum of two counts.
func (t Tokens) Plus(other Tokens) Tokens {
	return Tokens{t.Input + other.Input, t.CacheRead + other.CacheRead, t.CacheWrite + other.CacheWrite, t.Output + other.Output}
}

// Minus returns what was counted since earlier.
func (t Tokens) Minus(earlier Tokens) Tokens {
	return Tokens{t.Input - earlier.Input, t.CacheRead - earlier.CacheRead, t.CacheWrite - earlier.CacheWrite, t.Output - earlier.Output}
}

// Usage is what a harness has used in one run.
type Usage struct {
	// Turns counts model replies.
	Turns int
	// Tokens is keyed by model. It is empty when the harness does not count.
	Tokens map[string]Tokens
	// Uncounted marks the figures of Tokens that the harness left out.
	Uncounted struct{ Input, CacheRead, Output bool }
	// Incomplete says that some replies are missing from Tokens.
	Incomplete bool
	// USD and CNY are the harness's own figures, used for a model that has no price.
	USD, CNY *float64
}

// Cost is a bill. On a subscription the money is the list-price equivalent.
type Cost struct {
	CNY          *float64 `json:"cny"`
	USD          *float64 `json:"usd"`
	TokensIn     *int64   `json:"tokens_in"`
	TokensOut    *int64   `json:"tokens_out"`
	TokensCached *int64   `json:"tokens_cached"`
	// Partial says that some of the work has no known price, so the money is a lower bound.
	Partial bool `json:"partial,omitempty"`
}

// Quota is the state of a subscription's tightest window.
type Quota struct {
	UsedPercent float64   `json:"used_percent"`
	ResetAt     time.Time `json:"reset_at,omitzero"`
	// Overage says that further use is billed as metered.
	Overage bool `json:"overage,omitempty"`
}
