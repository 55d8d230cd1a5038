package acp

import (
	"cmp"
	"encoding/json"
	"strings"

	"troika/bridges/harness"
	"troika/router/cost"
	"troika/router/run"
)

// timeline turns an agent's stream of fragments into whole steps.
type timeline struct {
	host run.Host
	tree string
	// calls are those that have not finished.
	calls map[string]*toolCall
	// denied are those that have been shown as failed before the agent says so, if it ever does.
	denied map[string]bool
	// pending is the message that is being streamed.
	pending     harness.Streamed
	pendingKind run.StepKind
	pendingID   string
	// answer is the last message, unless a tool call has followed it.
	answer string
	// replying is true from a reply's first sign until its tools have finished.
	replying bool
}

// notification is a session/update, or only the method of any other message.
type notification[Update any] struct {
	Method string
	Params struct {
		SessionID string
		Update    Update
	}
}

// update is any but a tool call's, whose content is a list.
type update struct {
	SessionUpdate, MessageID string
	Content                  struct{ Text string }
	Cost                     struct {
		Amount   float64
		Currency string
	}
}

// update takes one session/update, and its line. An update of an unknown kind or shape is passed over.
func (c *conversation) update(session string, update update, line []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// Of a subagent's session only the calls are shown.
	if !c.prompting || session != c.memory.Session && !strings.HasPrefix(update.SessionUpdate, "tool_call") {
		return
	}
	switch text := update.Content.Text; update.SessionUpdate {
	case "agent_message_chunk":
		c.chunk(run.Said, update.MessageID, text)
	case "agent_thought_chunk":
		c.chunk(run.Thought, update.MessageID, text)
	case "tool_call", "tool_call_update":
		var change notification[toolCall]
		_ = json.Unmarshal(line, &change)
		c.track(change.Params.Update)
	case "usage_update":
		if update.Cost.Currency == "USD" && update.Cost.Amount > c.memory.USD && c.Journal == nil {
			c.account.reported(cost.Tokens{}, update.Cost.Amount-c.memory.USD)
			c.memory.USD = update.Cost.Amount
		}
	}
}

func (c *conversation) chunk(kind run.StepKind, id, text string) {
	if text == "" {
		return
	}
	if c.dialect.notice != nil {
		if fault := c.dialect.notice(text); fault != nil {
			c.timeline.flush()
			c.account.fault(fault)
			return
		}
	}
	c.replying()
	t := &c.timeline
	if kind != t.pendingKind || id != t.pendingID {
		t.flush()
	}
	t.pendingKind, t.pendingID = kind, id
	if t.pending.Add(text) {
		t.flush()
	}
}

func (c *conversation) replying() {
	if !c.timeline.replying {
		c.timeline.replying = true
		c.account.replyBegan()
	}
}

// track adds an update to its call, and returns the call as it now stands.
// It passes over news of a call that was denied.
func (c *conversation) track(change toolCall) *toolCall {
	t := &c.timeline
	call := t.calls[change.ToolCallID]
	if t.denied[change.ToolCallID] {
		if change.finished() {
			delete(t.denied, change.ToolCallID)
		}
		return nil
	}
	if call == nil {
		c.replying()
		t.flush()
		call, t.answer = &toolCall{ToolCallID: change.ToolCallID}, ""
		t.calls[change.ToolCallID] = call
	}
	call.merge(change)
	if c.dialect.Kind != nil {
		call.Kind = cmp.Or(c.dialect.Kind(call.Title, call.RawInput), call.Kind)
	}
	if c.dialect.command != nil && call.text("command") == "" {
		call.command, call.dir = c.dialect.command(call)
	}
	if call.described() {
		t.announce(call)
	}
	if call.finished() {
		t.flush()
		t.answer = ""
		t.host.Emit(run.Step{Kind: run.ToolResult, Call: call.ToolCallID, Tool: call.name, Text: harness.Excerpt(call.output()), Failed: call.Status == "failed"})
		delete(t.calls, call.ToolCallID)
		if len(t.calls) == 0 {
			t.replying = false
			c.account.toolsFinished()
		}
	}
	return call
}

func (t *timeline) announce(call *toolCall) {
	if !call.announced {
		call.announced = true
		t.host.Emit(run.Step{Kind: run.Called, Call: call.ToolCallID, Tool: call.name, Text: harness.Line(call.request(t.tree).Detail)})
	}
}

func (t *timeline) flush() {
	text := t.pending.Take()
	if text == "" {
		return
	}
	if t.pendingKind == run.Said {
		t.answer = text
	}
	t.host.Emit(run.Step{Kind: t.pendingKind, Text: text})
}
