package codex

import (
	"cmp"
	"encoding/json"
	"strings"

	"troika/bridges/harness"
	"troika/router/cost"
	"troika/router/run"
)

// Notified implements harness.Handler.
func (s *session) Notified(method string, params json.RawMessage) {
	if strings.HasSuffix(strings.ToLower(method), "delta") {
		return
	}
	if strings.HasSuffix(method, "/delta") || strings.HasSuffix(method, "Delta") {
		return // most of a log is these, and an item's end has its whole text
	}
	var n notice
	// A field of an unexpected type is left empty, and the rest is still read.
	_ = json.Unmarshal(params, &n)
	s.Lock()
	defer s.Unlock()
	switch method {
	case "turn/started", "turn/completed":
		if n.ThreadID == s.thread {
			s.turn = n.Turn
			s.Wake()
		}
	case "item/started":
		s.started(n.Item)
	case "item/completed":
		s.completed(n)
	case "thread/tokenUsage/updated":
		s.count(n)
	case "model/rerouted":
		s.models[n.ThreadID] = n.ToModel
		s.Host.Emit(run.Step{Kind: run.Noted, Text: "Codex switched to " + n.ToModel})
	case "account/rateLimits/updated":
		if quota := n.RateLimits.quota(); quota != nil {
			s.quota = quota
			s.Host.Quota(*quota)
		}
	case "warning":
		// Where WebSockets are blocked, plain HTTP deserves its own tries.
		if strings.Contains(n.Message, "Falling back") {
			s.Retries = harness.Retries{}
		}
	case "error":
		if failure := n.Error.failure(); n.WillRetry && failure != nil {
			s.Retrying(failure, 0)
		}
	}
}

// count adds a reply. Totals run on across resumes, and are repeated on resuming
// and after a failed request, so a reply is a total that has moved during this run.
func (s *session) count(n notice) {
	total, last := n.TokenUsage.Total, n.TokenUsage.Last
	moved := total != s.totals[n.ThreadID]
	s.totals[n.ThreadID] = total
	if !moved || s.turn.ID == "" || n.ThreadID == s.thread && n.TurnID != s.turn.ID {
		return
	}
	s.Replied(cmp.Or(s.models[n.ThreadID], s.models[s.thread]), cost.Tokens(last))
}

func (s *session) started(it item) {
	step := run.Step{Kind: run.Called, Call: it.ID}
	switch it.Type {
	case "commandExecution":
		step.Tool, step.Text = shellTool, shellText(it.Command)
	case "fileChange":
		s.edits[it.ID] = it.Changes
		step.Tool, step.Text = editTool, describeEdit(s.Request.Tree, it.Changes).Detail
	case "mcpToolCall":
		step.Tool, step.Text = it.Server+"."+it.Tool, string(it.Arguments)
	case "subAgentActivity":
		s.models[it.AgentThreadID] = cmp.Or(it.Model, s.models[it.AgentThreadID])
		return
	default:
		return
	}
	// Codex counts a reply only after its tool has run, which is too late for the router.
	s.StopAtTurnLimit()
	step.Text = harness.Line(step.Text)
	s.Host.Emit(step)
}

func (s *session) completed(n notice) {
	it := n.Item
	switch it.Type {
	case "agentMessage":
		if len(it.Questions) > 0 {
			s.questions = append(s.questions, it)
			s.Wake()
			return
		}
		if n.ThreadID == s.thread {
			s.Answer = it.Text
		}
		s.Host.Emit(run.Step{Kind: run.Said, Text: it.Text})
	case "reasoning":
		if len(it.Summary) > 0 {
			s.Host.Emit(run.Step{Kind: run.Thought, Text: strings.Join(it.Summary, "\n\n")})
		}
	case "webSearch":
		s.Host.Emit(run.Step{Kind: run.Called, Call: it.ID, Tool: "web_search", Text: harness.Line(it.Query)})
	case "contextCompaction":
		s.Host.Emit(run.Step{Kind: run.Noted, Text: "Codex compacted its conversation."})
	case "commandExecution", "fileChange", "mcpToolCall":
		delete(s.edits, it.ID)
		texts := []string{it.AggregatedOutput, it.Error.Message}
		for _, part := range it.Result.Content {
			texts = append(texts, part.Text)
		}
		output := strings.Trim(strings.Join(texts, "\n"), "\n")
		s.Host.Emit(run.Step{Kind: run.ToolResult, Call: it.ID, Text: harness.Excerpt(cmp.Or(output, it.Status)), Failed: it.Status != "completed"})
	}
}
