package run

import "troika/router/cost"

// Wire is a model API's format.
type Wire string

// The formats that harnesses speak.
const (
	AnthropicMessages Wire = "anthropic-messages"
	OpenAIResponses   Wire = "openai-responses"
	ChatCompletions   Wire = "chat-completions"
	GenerateContent   Wire = "generate-content"
)

// Profile is what is known of a harness without running it.
type Profile struct {
	// Name is the adapter's name in the config. Title is the product's.
	Name  string `json:"name"`
	Title string `json:"title"`
	// Vendor is who really receives the code, going by the endpoint in effect.
	Vendor  string       `json:"vendor"`
	Billing cost.Billing `json:"billing"`
	// BaseURL is the endpoint in effect, where known.
	BaseURL string `json:"base_url,omitempty"`
	Wire    Wire   `json:"wire,omitempty"`
	// Models are the ones to route among, the default first. Aliases maps a name
	// that the harness takes to the model really in effect.
	Models  []string          `json:"models"`
	Aliases map[string]string `json:"aliases,omitempty"`
	// Program is the path that would be started. Missing says why the harness
	// cannot run, and is empty when it can.
	Program string `json:"program,omitempty"`
	Missing string `json:"missing,omitempty"`
	// Install and Login are the commands that a user runs to get going.
	Install string `json:"install,omitempty"`
	Login   string `json:"login,omitempty"`
	// Discovered says that no config names it, so using it needs consent.
	Discovered bool `json:"discovered"`
	// Untested says that this route has never run against the real program.
	Untested bool `json:"untested"`
	// Outside says that the work is done by a program that Troika does not start
	// or confine. StableTree gives it the same folder for every task.
	Outside    bool      `json:"outside"`
	StableTree bool      `json:"-"`
	Abilities  Abilities `json:"abilities"`
	Needs      Needs     `json:"-"`
}

// Abilities are what a harness can do beyond editing files.
type Abilities struct {
	Approvals bool `json:"approvals"`
	Resume    bool `json:"resume"`
	Images    bool `json:"images"`
	Tokens    bool `json:"tokens"`
	Tools     bool `json:"tools"`
}

// Needs is what a harness must be granted inside the sandbox. Paths are absolute.
type Needs struct {
	// State is writable, and hidden from every other harness. A folder is created if missing.
	State []string
	// Settings stay read-only even inside State: a change there would outlive the task.
	Settings []string
	// Withheld files read as empty, where the sandbox can do that.
	Withheld []string
	// Env names the sender's variables that pass to it. A name may end in *.
	Env []string
}

// Health is what a harness says of itself.
type Health struct {
	Version string `json:"version"`
	// LoggedIn is nil where the harness has no way to say.
	LoggedIn *bool    `json:"logged_in"`
	Warnings []string `json:"warnings,omitempty"`
}
