package plan

import (
	"slices"

	"troika/router/config"
)

// Entry is an attempt that passed the gate of a best-of-N.
type Entry struct {
	// Quality runs from 0 to 1.
	Quality float64
	// USD is nil when the cost is unknown.
	USD     *float64
	Seconds float64
}

// Scores marks each entry from 0 to 1. Cost and time count against the cheapest
// and the fastest. When any cost is unknown, cost decides nothing.
func Scores(entries []Entry, weights config.Weights) []float64 {
	priced := !slices.ContainsFunc(entries, func(entry Entry) bool { return entry.USD == nil })
	scores := make([]float64, len(entries))
	for i, entry := range entries {
		thrift, speed := 1.0, 1.0
		for _, rival := range entries {
			if priced && *entry.USD > 0 {
				thrift = min(thrift, *rival.USD / *entry.USD)
			}
			if entry.Seconds > 0 {
				speed = min(speed, rival.Seconds/entry.Seconds)
			}
		}
		scores[i] = (weights.Quality*entry.Quality + weights.Cost*thrift + weights.Time*speed) / (weights.Quality + weights.Cost + weights.Time)
	}
	return scores
}
