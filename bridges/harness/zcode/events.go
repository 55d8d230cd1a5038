package zcode

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"troika/bridges/harness"
	"troika/bridges/harness/claude"
	"troika/router/cost"
	"troika/router/run"
)

// payload is the union of the events' payloads.
type payload struct {
	Kind, Type, Delta, Content, Response, ResultType string
	StopReason, QuerySource                          string
	ToolCallID, ToolName                             string
	Input                                            json.RawMessage
	Result                                           struct {
		Success *bool
		Content string
	}
	Usage *struct{ InputTokens, OutputTokens, CacheReadTokens, CacheWriteTokens int64 }
	Error struct {
		Message, UnderlyingErrorMessage string
		Attribution                     struct{ StatusCode int }
	}
	Message    string
	StatusCode int
	DelayMs    float64
}

// Notified implements harness.Handler.
func (s *session) Notified(method string, params json.RawMessage) {
	var event struct {
		SessionID, Type, Reason string
		Payload                 payload
	}
	_ = json.Unmarshal(params, &event) // other events give these names other types
	s.Lock()
	defer s.Unlock()
	if event.SessionID != s.id {
		return
	}
	switch p := event.Payload; {
	case method == "state.updated":
		s.pursuing = s.pursuing && !strings.HasPrefix(event.Reason, "goal_continuation_")
		s.Wake()
	case method != "session/event":
	case event.Type == "model.streaming":
		s.streamed(p)
	case event.Type == "tool.updated":
		s.toolUpdated(p)
	case event.Type == "session.updated" && p.Type == "model_retry_scheduled":
		s.Retrying(harness.Retried(p.StatusCode, p.Message), time.Duration(p.DelayMs)*time.Millisecond)
	case event.Type == "session.updated" && p.Usage != nil && p.StopReason != "":
		s.replied(p)
	case event.Type == "turn.started":
		s.working = true
	case event.Type == "turn.completed":
		s.completed(p)
	case event.Type == "turn.failed":
		s.Stop(harness.Failed(product.Title, p.Error.Attribution.StatusCode, p.Error.Message+" "+p.Error.UnderlyingErrorMessage))
	}
}

func (s *session) streamed(p payload) {
	switch p.Kind {
	case "reasoning_delta":
		if s.thought.Add(p.Delta) {
			s.showThought()
		}
	case "tool_call":
		// The input is left out of the later events.
		s.describe(p)
	}
}

func (s *session) showThought() {
	if text := s.thought.Take(); text != "" {
		s.Host.Emit(run.Step{Kind: run.Thought, Text: text})
	}
}

func (s *session) describe(p payload) {
	s.calls[p.ToolCallID] = call{harness.ToolName(p.ToolName), claude.Account(s.Request.Tree, p.ToolName, p.Input)}
}

func (s *session) toolUpdated(p payload) {
	if _, known := s.calls[p.ToolCallID]; p.Kind == "scheduled" && (p.Input != nil || !known) {
		s.describe(p)
	}
	known := s.calls[p.ToolCallID]
	step := run.Step{Kind: run.ToolResult, Call: p.ToolCallID, Tool: known.tool}
	switch p.Kind {
	case "scheduled":
		step.Kind, step.Text = run.Called, known.account
	case "result":
		delete(s.calls, p.ToolCallID)
		step.Text, step.Failed = harness.Excerpt(p.Result.Content), p.Result.Success != nil && !*p.Result.Success
	case "error":
		delete(s.calls, p.ToolCallID)
		step.Text, step.Failed = harness.Excerpt(p.Error.Message), true
	case "batch":
		s.StopAtTurnLimit()
		return
	default:
		return
	}
	s.Host.Emit(step)
}

func (s *session) replied(p payload) {
	s.showThought()
	// The verifier's and the compactor's replies are billed, but not said to the user.
	if text := strings.TrimSpace(p.Content); text != "" && cmp.Or(p.QuerySource, "main_turn") == "main_turn" {
		s.Host.Emit(run.Step{Kind: run.Said, Text: text})
	}
	u := p.Usage
	s.Replied(s.Request.Model, cost.Tokens{Input: u.InputTokens, CacheRead: u.CacheReadTokens, CacheWrite: u.CacheWriteTokens, Output: u.OutputTokens})
}

func (s *session) completed(p payload) {
	switch {
	case p.ResultType == "success":
		s.working, s.Answer = false, cmp.Or(strings.TrimSpace(p.Response), s.Answer)
		s.Wake()
	case strings.HasPrefix(p.ResultType, "error_max_"):
		s.Stop(harness.Explain(product.Title, &run.Failure{Cause: run.Limit, Message: p.ResultType}))
	default:
		s.Stop(harness.Failed(product.Title, 0, cmp.Or(p.Response, p.ResultType)))
	}
}
