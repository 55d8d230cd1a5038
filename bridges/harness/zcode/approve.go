package zcode

import (
	"context"
	"encoding/json"
	"sync"

	"troika/bridges/harness"
	"troika/bridges/harness/claude"
)

type interaction struct {
	RequestID, ToolName, Reason string
	Input                       json.RawMessage
	Questions                   []harness.Question
}

// Requested implements harness.Handler.
func (s *session) Requested(ctx context.Context, method string, params json.RawMessage) (any, error) {
	var asked interaction
	_ = json.Unmarshal(params, &asked) // the other requests' params are not read
	switch method {
	case "session/requestRuntimePreferences":
		// The schema is strict, and this is the one field that every version knows.
		return object{"nativeSearchEnhancementsEnabled": false}, nil
	case "interaction/requestProviderRuntimeHeaders":
		s.Stop(s.adapter.needsKey())
		return object{"headersApplied": false}, nil
	case "interaction/requestPermission":
		return s.once(asked.RequestID, func() (any, error) { return s.permit(ctx, asked) })
	case "interaction/requestUserInput":
		return s.once(asked.RequestID, func() (any, error) { return s.answerQuestions(ctx, asked) })
	}
	return nil, harness.ErrUnknownMethod
}

// once asks a single time, although ZCode repeats an open request every second.
func (s *session) once(id string, answer func() (any, error)) (any, error) {
	if id == "" {
		return answer() // or one answer would settle every request that has no id
	}
	s.Lock()
	if s.answers[id] == nil {
		s.answers[id] = sync.OnceValues(answer)
	}
	answer = s.answers[id]
	s.Unlock()
	return answer()
}

// permit relies on ZCode's tools having the names and arguments of Claude Code's.
func (s *session) permit(ctx context.Context, asked interaction) (any, error) {
	answer, err := s.Ask(ctx, claude.Describe(s.Request.Tree, asked.ToolName, asked.Input, asked.Reason))
	if answer.Allow {
		return object{"decision": "allow"}, err
	}
	return object{"decision": "deny", "reason": harness.Refusal(answer)}, err
}

func (s *session) answerQuestions(ctx context.Context, asked interaction) (any, error) {
	if asked.ToolName == "ExitPlanMode" {
		answer, err := s.Ask(ctx, claude.Describe(s.Request.Tree, asked.ToolName, asked.Input, ""))
		if answer.Allow {
			return object{"action": "accept", "content": object{"answer": "approve"}}, err
		}
		return object{"action": "decline", "reason": harness.Refusal(answer)}, err
	}
	answers := object{}
	for _, each := range asked.Questions {
		answer, err := s.Ask(ctx, each.Request(asked.ToolName))
		if err != nil || !answer.Allow {
			return object{"action": "decline", "reason": harness.Reply(answer)}, err
		}
		answers[each.Question] = harness.Reply(answer)
	}
	return object{"action": "accept", "content": object{"answers": answers}}, nil
}
