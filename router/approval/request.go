// Package approval decides which of a harness's requests need a person.
package approval

// Kind is what a request asks for.
type Kind string

// What harnesses ask.
const (
	Command  Kind = "command"
	Edit     Kind = "edit"
	Read     Kind = "read"
	Tool     Kind = "tool"
	Question Kind = "question"
)

// IsAction reports whether a harness asks leave to do something, which a rule may settle.
func (k Kind) IsAction() bool { return k == Command || k == Edit || k == Read || k == Tool }

// What Troika itself asks. No rule answers these.
const (
	// Consent is for showing a repository to a harness that was merely discovered.
	Consent Kind = "consent"
	// Spending is for starting to pay metered prices.
	Spending Kind = "spending"
	// Dispatch is for handing a task to a program outside the sandbox.
	Dispatch Kind = "dispatch"
	// Plan is for running a conductor's plan.
	Plan Kind = "plan"
)

// Shell is the language of a command.
type Shell int

// The shells. Bash also stands for those like it.
const (
	Bash Shell = iota
	PowerShell
	// AnyShell is for a harness on Windows that does not say. The command must pass in each.
	AnyShell
)

// Request is something that may not happen without an answer.
type Request struct {
	Kind Kind `json:"kind"`
	// Tool is the harness's own name for the tool, or server.tool for an MCP tool.
	Tool string `json:"tool"`
	// Detail is the exact command, the paths, the tool's arguments or the question.
	Detail string `json:"detail"`
	// Reason is the harness's explanation, if it gave one.
	Reason string `json:"reason,omitempty"`
	// Dir is the folder that a command runs in, where the harness says.
	Dir string `json:"dir,omitempty"`
	// Shell is what reads a command.
	Shell Shell `json:"-"`
	// Paths are the files that an edit or read touches, absolute or relative to the tree.
	Paths []string `json:"paths,omitempty"`
	// Search is set on a read that goes through the folders among Paths.
	Search *Search `json:"-"`
	// Patch shows an edit as a unified diff.
	Patch string `json:"patch,omitempty"`
	// Options are the suggested answers to a question.
	Options []string `json:"options,omitempty"`
	// Routine says that the harness itself would go ahead unasked. Only a deny or
	// an ask rule stands in its way.
	Routine bool `json:"routine,omitempty"`
}

// Answer settles a request.
type Answer struct {
	Allow bool `json:"allow"`
	// Text is the reason for a denial, the reply to a question, or an edited plan.
	Text string `json:"text,omitempty"`
	// ByPerson tells a person's answer from a rule's, so that nobody is asked the same thing twice.
	ByPerson bool `json:"-"`
}

// Rules are patterns over commands and tool names. Deny beats ask beats allow.
type Rules struct {
	Deny  []string `json:"deny,omitempty" merge:"unite"`
	Ask   []string `json:"ask,omitempty" merge:"unite"`
	Allow []string `json:"allow,omitempty" merge:"unite"`
}
