package harness

import (
	"cmp"
	"strings"

	"troika/router/approval"
	"troika/router/run"
)

// Question is a model's question to the user, in the form that the vendors share.
type Question struct {
	ID, Question string
	Options      []struct{ Label string }
}

// Request puts it in the router's terms. tool is the harness's name for asking.
func (q Question) Request(tool string) approval.Request {
	request := approval.Request{Kind: approval.Question, Tool: tool, Detail: q.Question}
	for _, option := range q.Options {
		request.Options = append(request.Options, option.Label)
	}
	return request
}

// Refusal is what a model is told of a denied request.
func Refusal(answer approval.Answer) string {
	return strings.TrimSpace("The user denied this request. " + answer.Text)
}

// Reply is what a model is told in answer to its question.
func Reply(answer approval.Answer) string {
	if answer.Allow {
		return cmp.Or(answer.Text, "Use your own judgement.")
	}
	return strings.TrimSpace("The user declined to answer. " + answer.Text)
}

// StartOver turns a follow-up into a first prompt, for a harness that has lost
// the conversation, as vendors prune old ones.
func StartOver(request run.Request, host run.Host) run.Request {
	host.Emit(run.Step{Kind: run.Noted, Text: "The harness no longer has this conversation, so it starts a new one on the same files."})
	request.Conversation = ""
	request.Prompt = "This goes on with an earlier task, whose work so far is in the working tree. It began: " + request.Title + "\n\n" + request.Prompt
	return request
}

// AsWords keeps a harness from taking a task that starts with a path for one of its slash commands.
func AsWords(prompt string) string {
	if strings.HasPrefix(strings.TrimSpace(prompt), "/") {
		return "Task: " + prompt
	}
	return prompt
}

// ToolName writes mcp__server__tool as server.tool.
func ToolName(name string) string {
	if rest, ok := strings.CutPrefix(name, "mcp__"); ok {
		return strings.Replace(rest, "__", ".", 1)
	}
	return name
}
