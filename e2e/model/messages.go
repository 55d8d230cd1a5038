package model

import (
	"encoding/json"
	"net/http"
	"strings"
)

// messagesWire is Anthropic's Messages API.
type messagesWire struct{}

func (messagesWire) serves(path string) bool { return strings.HasSuffix(path, "/messages") }

func (messagesWire) parse(request *Request) error {
	var body struct {
		Model  string
		Stream bool
		System content
		Tools  []struct {
			Name   string
			Schema schema `json:"input_schema"`
		}
		Messages []struct {
			Role    string
			Content content
		}
	}
	err := json.Unmarshal([]byte(request.Body), &body)
	request.Model, request.stream = body.Model, body.Stream
	for _, offered := range body.Tools {
		request.tools = append(request.tools, tool{name: offered.Name, schema: offered.Schema})
	}
	request.addContent("system", body.System)
	for _, message := range body.Messages {
		request.addContent(message.Role, message.Content)
	}
	return err
}

func (messagesWire) reply(w http.ResponseWriter, request *Request, reply reply) {
	var whole, starts, deltas []object
	stop := "end_turn"
	if reply.text != "" {
		whole = append(whole, object{"type": "text", "text": reply.text})
		starts = append(starts, object{"type": "text", "text": ""})
		deltas = append(deltas, object{"type": "text_delta", "text": reply.text})
	}
	if call := reply.call; call != nil {
		stop = "tool_use"
		whole = append(whole, object{"type": stop, "id": "toolu_" + reply.id, "name": call.name, "input": call.arguments})
		starts = append(starts, object{"type": stop, "id": "toolu_" + reply.id, "name": call.name, "input": object{}})
		deltas = append(deltas, object{"type": "input_json_delta", "partial_json": encode(call.arguments)})
	}
	tokens := reply.tokens
	usage := object{
		"input_tokens": tokens.Input - tokens.CacheRead - tokens.CacheWrite, "output_tokens": tokens.Output,
		"cache_read_input_tokens": tokens.CacheRead, "cache_creation_input_tokens": tokens.CacheWrite,
	}
	message := object{"id": "msg_" + reply.id, "type": "message", "role": "assistant", "model": request.Model, "usage": usage, "content": whole, "stop_reason": stop}
	if !request.stream {
		sendJSON(w, http.StatusOK, message)
		return
	}
	// As with the real API, the output count is stale until the stream's end.
	message["content"], message["stop_reason"], usage["output_tokens"] = []object{}, nil, min(1, tokens.Output)
	sendEvent(w, object{"type": "message_start", "message": message})
	for i := range starts {
		sendEvent(w, object{"type": "content_block_start", "index": i, "content_block": starts[i]})
		sendEvent(w, object{"type": "content_block_delta", "index": i, "delta": deltas[i]})
		sendEvent(w, object{"type": "content_block_stop", "index": i})
	}
	sendEvent(w, object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": object{"output_tokens": tokens.Output}})
	sendEvent(w, object{"type": "message_stop"})
}

func (messagesWire) fail(w http.ResponseWriter, f fault) {
	kind, message := f.describe()
	switch {
	case !f.resetAt.IsZero():
		kind = "rate_limit_error"
	case f.empty:
		f.status, kind, message = http.StatusBadRequest, "invalid_request_error", "Your credit balance is too low to access the Anthropic API."
	}
	sendJSON(w, f.status, object{"type": "error", "error": object{"type": kind, "message": message}})
}
