package router

import (
	"cmp"
	"fmt"
	"slices"

	"troika/router/check"
	"troika/router/excerpt"
	"troika/router/store"
)

// nextRound readies another round of a goal whose checks still fail, or says why it has stopped making progress.
func (a *attempt) nextRound(record *store.Record, failure error) error {
	stored, rounds := record.Attempt(a.number), record.Private.Rounds
	failing := check.Failing(stored.Checks)
	rounds.Stalled, rounds.Fruitless = rounds.Stalled+1, rounds.Fruitless+1
	if stored.Revision != stored.Base.Files && !slices.Contains(rounds.Seen, stored.Revision) {
		rounds.Stalled, rounds.Seen = 0, append(rounds.Seen, stored.Revision)
	}
	if failing < rounds.FewestFailing || rounds.FewestFailing == 0 {
		rounds.Fruitless, rounds.FewestFailing = 0, max(failing, 1)
	}
	a.set(func(r *store.Record) { r.Private.Rounds = rounds })
	switch {
	case rounds.Stalled >= cmp.Or(a.config.Plans.StalledRounds, 3):
		return fmt.Errorf("no progress: %d rounds in a row brought no new change, and %w", rounds.Stalled, failure)
	case rounds.Fruitless >= cmp.Or(a.config.Plans.FruitlessRounds, 20):
		return fmt.Errorf("no progress: %d rounds made no more checks pass, and %w", rounds.Fruitless, failure)
	}
	prompt := repairPrompt(*stored)
	if stored.Conversation != "" {
		prompt = "The goal stands:\n" + excerpt.Clip(a.instruction(record), 8<<10) + "\n\n" + prompt
	}
	a.repair(prompt)
	return nil
}

// instruction is what a goal works toward: the user's latest words.
func (j *job) instruction(record *store.Record) string {
	if followUps := record.Private.FollowUps; len(followUps) > 0 {
		return followUps[len(followUps)-1]
	}
	return j.text
}
