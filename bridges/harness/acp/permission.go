package acp

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"

	sdk "github.com/coder/acp-go-sdk"

	"troika/bridges/harness"
	"troika/router/approval"
)

// steerMethod is an extension by which a running agent can be told something.
const steerMethod = "_session/steering"

type object = harness.Settings

type permissionRequest struct {
	ToolCall toolCall
	Options  []sdk.PermissionOption
}

// handle answers the agent's requests. Troika offers it no files and no terminal:
// it works inside its sandbox.
func (c *conversation) handle(ctx context.Context, method string, params json.RawMessage) (any, *sdk.RequestError) {
	c.asking.RLock()
	defer c.asking.RUnlock()
	if c.running.Err() != nil {
		return outcome(permissionRequest{}), nil
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.running, cancel)()
	switch method {
	case sdk.ClientMethodSessionRequestPermission:
		var asked permissionRequest
		_ = json.Unmarshal(params, &asked) // an input that is no object leaves the rest usable
		return c.permit(ctx, asked), nil
	case sdk.ClientMethodElicitationCreate:
		return c.elicit(ctx, harness.ParseSettings(params)), nil
	}
	return nil, sdk.NewMethodNotFound(method)
}

// ask puts a request to the router. It reports false when the run is stopping.
func (c *conversation) ask(ctx context.Context, request approval.Request) (approval.Answer, bool) {
	if c.account.catchUp(); c.running.Err() != nil {
		return approval.Answer{}, false
	}
	if c.ReadOnly && request.Kind == approval.Edit {
		return approval.Answer{Text: "This run may only read."}, true
	}
	defer c.account.wait()()
	answer, err := c.Host.Ask(ctx, request)
	if err != nil && ctx.Err() == nil {
		c.account.stop(err)
	}
	return answer, err == nil
}

func (c *conversation) permit(ctx context.Context, asked permissionRequest) object {
	c.mu.Lock()
	asked.ToolCall.Status = "pending"
	delete(c.timeline.denied, asked.ToolCall.ToolCallID) // some models use an id again
	call := c.track(asked.ToolCall)
	c.timeline.announce(call)
	request := call.request(c.Tree)
	var questions []harness.Question
	_ = json.Unmarshal([]byte(harness.Compact(call.RawInput["questions"])), &questions) // most calls have none
	c.mu.Unlock()

	if len(questions) > 0 && request.Kind == approval.Tool && !request.Routine {
		return c.answerQuestions(ctx, asked, questions)
	}
	answer, answered := c.ask(ctx, request)
	if !answered {
		return outcome(asked)
	}
	if answer.Allow {
		// "Always" would be written into the agent's own config, and bypass the rules from then on.
		return outcome(asked, sdk.PermissionOptionKindAllowOnce)
	}
	c.tellDenial(ctx, asked.ToolCall.ToolCallID, request, answer.Text)
	return outcome(asked, sdk.PermissionOptionKindRejectOnce).With(object{"_meta": object{"reason": answer.Text}})
}

// outcome selects the option of the given kind. With none it cancels, which approves nothing.
func outcome(asked permissionRequest, kinds ...sdk.PermissionOptionKind) object {
	for _, option := range asked.Options {
		if slices.Contains(kinds, option.Kind) {
			return object{"outcome": object{"outcome": "selected", "optionId": option.OptionId}}
		}
	}
	return object{"outcome": object{"outcome": "cancelled"}}
}

// tellDenial gets a denial's reason to the model, since the protocol's answer has no place for it.
func (c *conversation) tellDenial(ctx context.Context, call string, denied approval.Request, reason string) {
	note := "The user denied `" + harness.Line(denied.Detail) + "`. " + reason
	c.mu.Lock()
	c.track(toolCall{ToolCallID: call, Status: "failed", RawOutput: note})
	c.timeline.denied[call] = true
	c.mu.Unlock()
	c.noteDenial(note)
	if reason == "" {
		return
	}
	c.steer(ctx, note)
	if c.denied != nil {
		c.denied(call, note)
	}
}

func (c *conversation) noteDenial(note string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.denials = append(c.denials, note)
}

// steer adds the user's words to the running turn, where the agent allows that.
func (c *conversation) steer(ctx context.Context, text string) {
	c.mu.Lock()
	steerable, session := c.offer.Meta.Steering.Supported, c.memory.Session
	c.mu.Unlock()
	if steerable {
		_, _ = request[json.RawMessage](ctx, c.link, steerMethod, object{"sessionId": session, "prompt": []sdk.ContentBlock{sdk.TextBlock(text)}})
	}
}

// answerQuestions serves Qwen Code, which puts its questions in a request for permission.
func (c *conversation) answerQuestions(ctx context.Context, asked permissionRequest, questions []harness.Question) object {
	answers := object{}
	for i, question := range questions {
		answer, answered := c.ask(ctx, question.Request("question"))
		if !answered || !answer.Allow {
			return outcome(asked, sdk.PermissionOptionKindRejectOnce)
		}
		answers[strconv.Itoa(i)] = harness.Reply(answer)
	}
	return outcome(asked, sdk.PermissionOptionKindAllowOnce).With(object{"answers": answers})
}
