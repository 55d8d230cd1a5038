package model

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"troika/router/cost"
)

// PerReply is what each scripted reply uses, unless its step says otherwise.
var PerReply = cost.Tokens{Input: 1000, CacheRead: 600, Output: 20}

type action int

const (
	say action = iota
	write
	read
	command
	callTool
	ask
	fail
	hang
)

// Step is one model reply, in terms that fit any harness.
type Step struct {
	action action
	// subject is the message, path, command, tool or question.
	subject   string
	content   string
	arguments map[string]any
	options   []string
	preamble  string
	tokens    cost.Tokens
	fault     fault
	release   <-chan struct{}
	// times bounds how often a failure or a hang happens, and 0 is for ever.
	times, happened int
}

// Say answers in words, which ends the harness's turn.
func Say(text string) Step { return Step{action: say, subject: text, tokens: PerReply} }

// Write writes a whole file. Some harnesses refuse to replace one that they have not Read.
func Write(path, content string) Step {
	return Step{action: write, subject: path, content: content, tokens: PerReply}
}

// Read reads a file.
func Read(path string) Step { return Step{action: read, subject: path, tokens: PerReply} }

// Run runs a shell command.
func Run(shell string) Step { return Step{action: command, subject: shell, tokens: PerReply} }

// Call calls the tool whose name ends with tool, which is how MCP tools are found.
func Call(tool string, arguments map[string]any) Step {
	return Step{action: callTool, subject: tool, arguments: arguments, tokens: PerReply}
}

// Ask puts a question to the user. Give at least two options.
func Ask(question string, options ...string) Step {
	return Step{action: ask, subject: question, options: options, tokens: PerReply}
}

// Hang never answers.
func Hang() Step { return Step{action: hang} }

// WaitFor holds the next step back until release is closed.
func WaitFor(release <-chan struct{}) Step { return Step{action: hang, release: release} }

// Fail answers with an HTTP error, such as 401, 429 or 500.
func Fail(status int) Step { return Step{action: fail, fault: fault{status: status}} }

// OutOfCredit answers as the vendor does when a key's balance is empty.
func OutOfCredit() Step {
	return Step{action: fail, fault: fault{status: http.StatusTooManyRequests, empty: true}}
}

// OutOfQuota answers as the vendor does when a subscription is used up.
func OutOfQuota(resetAt time.Time) Step {
	return Step{action: fail, fault: fault{status: http.StatusTooManyRequests, empty: true, resetAt: resetAt}}
}

// Times makes a failure or a hang happen n times in all. After that it is passed over.
func (s Step) Times(n int) Step {
	s.times = n
	return s
}

// Using sets the tokens that the reply uses.
func (s Step) Using(tokens cost.Tokens) Step {
	s.tokens = tokens
	return s
}

// Saying adds words before a step's tool call.
func (s Step) Saying(text string) Step {
	s.preamble = text
	return s
}

// leavesTrace reports whether the step shows in the conversation afterwards.
func (s *Step) leavesTrace() bool { return s.action != fail && s.action != hang }

func (s *Step) spent() bool {
	select {
	case <-s.release:
		return true
	default:
		return s.times > 0 && s.happened >= s.times
	}
}

type script struct {
	cue   string
	steps []Step
}

// next finds a conversation's place from its content alone, so parallel, retried
// and resumed conversations need no bookkeeping.
func next(scripts []script, conversation []entry) Step {
	var steps []Step
	if i := slices.IndexFunc(scripts, func(s script) bool { return s.cue == "" }); i >= 0 {
		steps = scripts[i].steps
	}
	for _, entry := range conversation {
		if entry.kind == userText {
			latest := -1
			for _, script := range scripts {
				if at := strings.LastIndex(entry.text, script.cue); script.cue != "" && at > latest {
					latest, steps = at, script.steps
				}
			}
			continue
		}
		due := slices.IndexFunc(steps, func(s Step) bool { return s.leavesTrace() })
		if due < 0 {
			continue
		}
		if step := steps[due]; entry.kind == toolCall && step.action != say ||
			entry.kind == modelText && step.action == say && strings.TrimSpace(entry.text) == strings.TrimSpace(step.subject) {
			steps = steps[due+1:]
		}
	}
	for i := range steps {
		if step := &steps[i]; !step.spent() {
			step.happened++
			return *step
		}
	}
	return Say("Done.")
}
