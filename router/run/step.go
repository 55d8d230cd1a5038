package run

// StepKind is what a harness did.
type StepKind string

// The things that a harness does.
const (
	Said       StepKind = "said"
	Thought    StepKind = "thought"
	Called     StepKind = "called"
	ToolResult StepKind = "tool_result"
	Noted      StepKind = "noted"
)

// Step is one entry of a harness's timeline.
type Step struct {
	Kind StepKind
	// Text is the message, a one-line account of a call, or a tool's output.
	Text string
	// Call ties a result to its call. Tool names what was called.
	Call   string
	Tool   string
	Failed bool
}
