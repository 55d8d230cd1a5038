package model

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// chatWire is OpenAI's Chat Completions API, which most other vendors speak too.
type chatWire struct{ openAIFaults }

func (chatWire) serves(path string) bool { return strings.HasSuffix(path, "/chat/completions") }

func (chatWire) parse(request *Request) error {
	var body struct {
		Model  string
		Stream bool
		Tools  []struct {
			Function struct {
				Name       string
				Parameters schema
			}
		}
		Messages []struct {
			Role    string
			Content content
			Calls   []struct{} `json:"tool_calls"`
		}
	}
	err := json.Unmarshal([]byte(request.Body), &body)
	request.Model, request.stream = body.Model, body.Stream
	for _, offered := range body.Tools {
		request.tools = append(request.tools, tool{name: offered.Function.Name, schema: offered.Function.Parameters})
	}
	for _, message := range body.Messages {
		request.addContent(message.Role, message.Content)
		for range message.Calls {
			request.add(toolCall, "")
		}
	}
	return err
}

func (chatWire) reply(w http.ResponseWriter, request *Request, reply reply) {
	message, finish := object{"role": "assistant", "content": reply.text}, "stop"
	if call := reply.call; call != nil {
		finish = "tool_calls"
		message[finish] = []object{{"index": 0, "id": "call_" + reply.id, "type": "function", "function": object{"name": call.name, "arguments": encode(call.arguments)}}}
	}
	tokens := reply.tokens
	usage := object{
		"prompt_tokens": tokens.Input, "completion_tokens": tokens.Output, "total_tokens": tokens.Input + tokens.Output,
		"prompt_tokens_details":   object{"cached_tokens": tokens.CacheRead},
		"prompt_cache_hit_tokens": tokens.CacheRead, "prompt_cache_miss_tokens": tokens.Input - tokens.CacheRead,
	}
	completion := func(kind string, choice object, usage any) object {
		choice["index"] = 0
		return object{"id": "chatcmpl-" + reply.id, "object": kind, "created": 1, "model": request.Model, "choices": []object{choice}, "usage": usage}
	}
	if !request.stream {
		sendJSON(w, http.StatusOK, completion("chat.completion", object{"message": message, "finish_reason": finish}, usage))
		return
	}
	sendEvent(w, completion("chat.completion.chunk", object{"delta": message, "finish_reason": nil}, nil))
	sendEvent(w, completion("chat.completion.chunk", object{"delta": object{}, "finish_reason": finish}, usage))
	fmt.Fprint(w, "data: [DONE]\n\n")
}
