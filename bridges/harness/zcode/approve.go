package zcode

import (
	"context"
	"encoding/json"
	"sync"

	"troika/bridges/harness"
	"troika/bridges/harness/claude"
	"troika/router/approval"
)

type interaction struct {
	RequestID, ToolName, Reason string
	Input                       json.RawMessage
	Questions                   []struct {
		Question string
		Options  []struct{ Label string }
	}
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
		s.stop(s.needsKey())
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
	s.mu.Lock()
	if s.answers[id] == nil {
		s.answers[id] = sync.OnceValues(answer)
	}
	answer = s.answers[id]
	s.mu.Unlock()
	result, err := answer()
	if err != nil {
		s.stop(err)
	}
	return result, err
}

// permit relies on ZCode's tools having the names and arguments of Claude Code's.
func (s *session) permit(ctx context.Context, asked interaction) (any, error) {
	answer, err := s.host.Ask(ctx, claude.Describe(s.request.Tree, asked.ToolName, asked.Input, asked.Reason))
	if answer.Allow {
		return object{"decision": "allow"}, err
	}
	return object{"decision": "deny", "reason": harness.Refusal(answer)}, err
}

func (s *session) answerQuestions(ctx context.Context, asked interaction) (any, error) {
	if asked.ToolName == "ExitPlanMode" {
		answer, err := s.host.Ask(ctx, claude.Describe(s.request.Tree, asked.ToolName, asked.Input, ""))
		if answer.Allow {
			return object{"action": "accept", "content": object{"answer": "approve"}}, err
		}
		return object{"action": "decline", "reason": harness.Refusal(answer)}, err
	}
	answers := object{}
	for _, each := range asked.Questions {
		question := approval.Request{Kind: approval.Question, Tool: asked.ToolName, Detail: each.Question}
		for _, option := range each.Options {
			question.Options = append(question.Options, option.Label)
		}
		answer, err := s.host.Ask(ctx, question)
		if err != nil || !answer.Allow {
			return object{"action": "decline", "reason": harness.Reply(answer)}, err
		}
		answers[each.Question] = harness.Reply(answer)
	}
	return object{"action": "accept", "content": object{"answers": answers}}, nil
}
