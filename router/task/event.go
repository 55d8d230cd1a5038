package task

import "time"

// EventKind is what an event records.
type EventKind string

// The kinds of event.
const (
	// EventPrompt is the user's words: the task or a follow-up.
	EventPrompt EventKind = "prompt"
	// EventRouted starts an attempt. Its text is the reason for the choice.
	EventRouted     EventKind = "routed"
	EventSaid       EventKind = "said"
	EventThought    EventKind = "thought"
	EventCalled     EventKind = "called"
	EventToolResult EventKind = "tool_result"
	EventNoted      EventKind = "noted"
	// EventAsked and EventAnswered carry the request's id in Call.
	EventAsked    EventKind = "asked"
	EventAnswered EventKind = "answered"
	// EventChecked has the command in Tool and its output in Text.
	EventChecked EventKind = "checked"
	// EventState has the new state as its text.
	EventState EventKind = "state"
)

// Event is one entry of the append-only log. Secrets are masked before it is stored.
type Event struct {
	// Seq orders all events. Clients follow the log by it.
	Seq     int64     `json:"seq"`
	Task    ID        `json:"task"`
	Attempt int       `json:"attempt,omitempty"`
	Time    time.Time `json:"time"`
	Kind    EventKind `json:"kind"`
	Text    string    `json:"text"`
	// Call ties a result to its call, and an answer to its request.
	Call string `json:"call,omitempty"`
	Tool string `json:"tool,omitempty"`
	// Failed marks a failed tool or check, and a denial.
	Failed bool `json:"failed,omitempty"`
	// By says who answered and where, such as "ana, feishu" or "rule: npm test *".
	By string `json:"by,omitempty"`
}
