package zcode

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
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
	s.mu.Lock()
	defer s.mu.Unlock()
	if event.SessionID != s.id {
		return
	}
	switch p := event.Payload; {
	case method == "state.updated":
		s.pursuing = s.pursuing && !strings.HasPrefix(event.Reason, "goal_continuation_")
		s.wake()
	case method != "session/event":
	case event.Type == "model.streaming":
		s.streamed(p)
	case event.Type == "tool.updated":
		s.toolUpdated(p)
	case event.Type == "session.updated" && p.Type == "model_retry_scheduled":
		s.retrying(p)
	case event.Type == "session.updated" && p.Usage != nil && p.StopReason != "":
		s.replied(p)
	case event.Type == "turn.started":
		s.working = true
	case event.Type == "turn.completed":
		s.completed(p)
	case event.Type == "turn.failed":
		s.stop(harness.Failed(product.Title, p.Error.Attribution.StatusCode, p.Error.Message+" "+p.Error.UnderlyingErrorMessage))
	}
}

func (s *session) wake() {
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

func (s *session) streamed(p payload) {
	switch p.Kind {
	case "reasoning_delta":
		s.thought += p.Delta
	case "tool_call":
		// The input is left out of the later events.
		s.calls[p.ToolCallID] = call{p.ToolName, p.Input}
	}
}

func (s *session) toolUpdated(p payload) {
	known := s.calls[p.ToolCallID]
	step := run.Step{Kind: run.ToolResult, Call: p.ToolCallID, Tool: harness.ToolName(cmp.Or(p.ToolName, known.tool))}
	switch p.Kind {
	case "scheduled":
		if p.Input != nil {
			known.input = p.Input
		}
		s.calls[p.ToolCallID] = call{tool: p.ToolName}
		step.Kind, step.Text = run.Called, claude.Account(s.request.Tree, p.ToolName, known.input)
	case "result":
		step.Text, step.Failed = harness.Excerpt(p.Result.Content), p.Result.Success != nil && !*p.Result.Success
	case "error":
		step.Text, step.Failed = harness.Excerpt(p.Error.Message), true
	case "batch":
		if limit := s.request.MaxTurns; limit > 0 && s.usage.Turns >= limit {
			s.stop(harness.Explain(product.Title, &run.Failure{Cause: run.Limit, Message: fmt.Sprintf("%d turns", limit)}))
		}
		return
	default:
		return
	}
	s.host.Emit(step)
}

func (s *session) retrying(p payload) {
	s.host.Emit(run.Step{Kind: run.Noted, Text: "A model request failed: " + harness.Line(p.Message)})
	if failure := harness.Classify(p.StatusCode, p.Message); failure != nil && s.retries.GiveUp(failure, time.Duration(p.DelayMs)*time.Millisecond) {
		s.stop(harness.Explain(product.Title, failure))
	}
}

func (s *session) replied(p payload) {
	if s.thought != "" {
		s.host.Emit(run.Step{Kind: run.Thought, Text: s.thought})
	}
	// The verifier's and the compactor's replies are billed, but not said to the user.
	if text := strings.TrimSpace(p.Content); text != "" && cmp.Or(p.QuerySource, "main_turn") == "main_turn" {
		s.host.Emit(run.Step{Kind: run.Said, Text: text})
	}
	u, model := p.Usage, s.request.Model
	s.thought, s.retries = "", harness.Retries{}
	s.usage.Turns++
	s.usage.Tokens = maps.Clone(s.usage.Tokens)
	s.usage.Tokens[model] = s.usage.Tokens[model].Plus(cost.Tokens{Input: u.InputTokens, CacheRead: u.CacheReadTokens, CacheWrite: u.CacheWriteTokens, Output: u.OutputTokens})
	s.host.Spend(s.usage)
}

func (s *session) completed(p payload) {
	switch {
	case p.ResultType == "success":
		s.working, s.answer = false, cmp.Or(strings.TrimSpace(p.Response), s.answer)
		s.wake()
	case strings.HasPrefix(p.ResultType, "error_max_"):
		s.stop(harness.Explain(product.Title, &run.Failure{Cause: run.Limit, Message: p.ResultType}))
	default:
		s.stop(harness.Failed(product.Title, 0, cmp.Or(p.Response, p.ResultType)))
	}
}
