package task

import (
	"maps"
	"slices"
)

// State is where a task stands.
type State string

// The states of a task.
const (
	Queued      State = "queued"
	Running     State = "running"
	Checking    State = "checking"
	Waiting     State = "waiting"
	Review      State = "review"
	Answered    State = "answered"
	Landed      State = "landed"
	Conflict    State = "conflict"
	Failed      State = "failed"
	Cancelled   State = "cancelled"
	Interrupted State = "interrupted"
	Discarded   State = "discarded"
)

// moves is every change of state that the store accepts.
var moves = map[State][]State{
	Queued:      {Running, Checking, Waiting, Review, Answered, Failed, Cancelled, Interrupted},
	Running:     {Queued, Checking, Waiting, Review, Answered, Failed, Cancelled, Interrupted},
	Checking:    {Queued, Running, Waiting, Review, Answered, Landed, Conflict, Failed, Cancelled, Interrupted},
	Waiting:     {Queued, Running, Checking, Review, Answered, Failed, Cancelled, Interrupted},
	Review:      {Queued, Checking, Landed, Conflict, Failed, Discarded},
	Answered:    {Queued, Review, Failed, Discarded},
	Landed:      {Review},
	Conflict:    {Queued, Checking, Review, Landed, Failed, Discarded},
	Failed:      {Queued, Checking, Review, Landed, Conflict, Discarded},
	Cancelled:   {Queued, Checking, Review, Landed, Conflict, Failed, Discarded},
	Interrupted: {Queued, Checking, Review, Landed, Conflict, Failed, Discarded},
	Discarded:   {Review},
}

// CanBecome reports whether a task may move from s to next.
func (s State) CanBecome(next State) bool { return s == next || slices.Contains(moves[s], next) }

// UnderWay reports whether the task is advancing without a person.
func (s State) UnderWay() bool { return s == Queued || s == Running || s == Checking }

// Live reports whether the task has work in flight, waiting or not.
func (s State) Live() bool { return s.UnderWay() || s == Waiting }

// States lists every state, by name.
func States() []State { return slices.Sorted(maps.Keys(moves)) }

// Known reports whether s is one of the states.
func (s State) Known() bool { return moves[s] != nil }
