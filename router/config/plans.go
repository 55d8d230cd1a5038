package config

import "errors"

// Plans configures plans, best-of-N, the verifier and goals.
type Plans struct {
	// Concurrency caps the harnesses of one plan that run at once. The default is the engine's cap.
	Concurrency int `json:"concurrency,omitempty" min:"1"`
	// Conductor names the adapter that writes plans. By default the router chooses.
	Conductor string `json:"conductor,omitempty"`
	// Replans is how often a failed plan goes back to the conductor. The default is 2.
	Replans *int `json:"replans,omitempty" min:"0"`
	// Judge names an adapter that grades the attempts of a best-of-N, without knowing who wrote which.
	Judge   string   `json:"judge,omitempty"`
	Weights *Weights `json:"weights,omitempty"`
	// Verify has a harness of another vendor review every finished change.
	Verify bool `json:"verify,omitempty"`
	// StalledRounds ends a goal after this many rounds in a row with no new files. The default is 3.
	StalledRounds int `json:"stalled_rounds,omitempty" min:"1"`
	// FruitlessRounds ends a goal after this many rounds in which no more checks pass. The default is 20.
	FruitlessRounds int `json:"fruitless_rounds,omitempty" min:"1"`
}

// Weights say what the judge of a best-of-N cares for. Only their proportions matter.
type Weights struct {
	Quality float64 `json:"quality,omitempty"`
	Cost    float64 `json:"cost,omitempty"`
	Time    float64 `json:"time,omitempty"`
}

// Validate refuses weights that cannot rank anything.
func (w Weights) Validate() error {
	if min(w.Quality, w.Cost, w.Time) < 0 || w.Quality+w.Cost+w.Time == 0 {
		return errors.New("weights cannot be negative, and one must be above 0")
	}
	return nil
}
