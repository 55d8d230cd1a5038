package codex

import (
	"cmp"
	"encoding/json"
	"maps"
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
	var n notice
	// A field of an unexpected type is left empty, and the rest is still read.
	_ = json.Unmarshal(params, &n)
	s.mu.Lock()
	defer s.mu.Unlock()
	switch method {
	case "turn/started", "turn/completed":
		if n.ThreadID == s.thread {
			s.turn = n.Turn
			s.wake()
		}
	case "item/started":
		s.started(n.Item)
	case "item/completed":
		s.completed(n)
	case "thread/tokenUsage/updated":
		s.count(n)
	case "model/rerouted":
		s.models[n.ThreadID] = n.ToModel
		s.host.Emit(run.Step{Kind: run.Noted, Text: "Codex switched to " + n.ToModel})
	case "account/rateLimits/updated":
		if quota := n.RateLimits.quota(); quota != nil {
			s.quota = quota
			s.host.Quota(*quota)
		}
	case "warning":
		// Where WebSockets are blocked, plain HTTP deserves its own tries.
		if strings.Contains(n.Message, "Falling back") {
			s.retries = harness.Retries{}
		}
	case "error":
		if failure := n.Error.failure(); n.WillRetry && failure != nil {
			if s.retries.GiveUp(failure, 0) {
				s.stop(harness.Explain(product.Title, failure))
				return
			}
			s.host.Emit(run.Step{Kind: run.Noted, Text: "Retrying the model: " + failure.Message})
		}
	}
}

func (s *session) wake() {
	select {
	case s.changed <- struct{}{}:
	default:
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
	s.retries = harness.Retries{}
	model := cmp.Or(s.models[n.ThreadID], s.models[s.thread])
	s.usage.Turns++
	s.usage.Tokens = maps.Clone(s.usage.Tokens)
	s.usage.Tokens[model] = s.usage.Tokens[model].Plus(cost.Tokens(last))
	s.host.Spend(s.usage)
}

func (s *session) started(it item) {
	step := run.Step{Kind: run.Called, Call: it.ID}
	switch it.Type {
	case "commandExecution":
		step.Tool, step.Text = shellTool, shellText(it.Command)
	case "fileChange":
		s.edits[it.ID] = it.Changes
		step.Tool, step.Text = editTool, describeEdit(s.request.Tree, it.Changes).Detail
	case "mcpToolCall":
		step.Tool, step.Text = it.Server+"."+it.Tool, string(it.Arguments)
	case "subAgentActivity":
		s.models[it.AgentThreadID] = cmp.Or(it.Model, s.models[it.AgentThreadID])
		return
	default:
		return
	}
	// Codex counts a reply only after its tool has run, which is too late for the router.
	if s.request.MaxTurns > 0 && s.usage.Turns >= s.request.MaxTurns {
		s.stop(run.TurnLimit(s.request.MaxTurns))
	}
	step.Text = harness.Line(step.Text)
	s.host.Emit(step)
}

func (s *session) completed(n notice) {
	it := n.Item
	switch it.Type {
	case "agentMessage":
		if len(it.Questions) > 0 {
			s.questions = append(s.questions, it)
			s.wake()
			return
		}
		if n.ThreadID == s.thread {
			s.answer = it.Text
		}
		s.host.Emit(run.Step{Kind: run.Said, Text: it.Text})
	case "reasoning":
		if len(it.Summary) > 0 {
			s.host.Emit(run.Step{Kind: run.Thought, Text: strings.Join(it.Summary, "\n\n")})
		}
	case "webSearch":
		s.host.Emit(run.Step{Kind: run.Called, Call: it.ID, Tool: "web_search", Text: harness.Line(it.Query)})
	case "contextCompaction":
		s.host.Emit(run.Step{Kind: run.Noted, Text: "Codex compacted its conversation."})
	case "commandExecution", "fileChange", "mcpToolCall":
		delete(s.edits, it.ID)
		texts := []string{it.AggregatedOutput, it.Error.Message}
		for _, part := range it.Result.Content {
			texts = append(texts, part.Text)
		}
		output := strings.Trim(strings.Join(texts, "\n"), "\n")
		s.host.Emit(run.Step{Kind: run.ToolResult, Call: it.ID, Text: harness.Excerpt(cmp.Or(output, it.Status)), Failed: it.Status != "completed"})
	}
}
