package model

import (
	"encoding/json"
	"net/http"
	"strings"
)

// responsesWire is OpenAI's Responses API.
type responsesWire struct{ openAIFaults }

type responsesTool struct {
	Type, Name string
	Parameters schema
	Tools      []responsesTool
}

func (responsesWire) serves(path string) bool { return strings.HasSuffix(path, "/responses") }

func (responsesWire) parse(request *Request) error {
	var body struct {
		Model        string
		Stream       bool
		Instructions content
		Tools        []responsesTool
		Input        []struct {
			Type, Role      string
			Content, Output content
			Tools           []responsesTool
		}
	}
	err := json.Unmarshal([]byte(request.Body), &body)
	request.Model, request.stream = body.Model, body.Stream
	request.addTools("", body.Tools)
	request.addContent("system", body.Instructions)
	for _, item := range body.Input {
		request.addTools("", item.Tools)
		if item.Type == "agent_message" {
			// A sub-agent's task comes from its parent, as the user's does to the parent.
			item.Role = "user"
		}
		request.addContent(item.Role, item.Content)
		request.addContent("tool", item.Output)
		if strings.HasSuffix(item.Type, "_call") {
			request.add(toolCall, "")
		}
	}
	return err
}

func (r *Request) addTools(namespace string, tools []responsesTool) {
	for _, offered := range tools {
		if offered.Type == "namespace" {
			r.addTools(offered.Name, offered.Tools)
			continue
		}
		r.tools = append(r.tools, tool{offered.Name, namespace, offered.Type == "custom", offered.Parameters})
	}
}

func (responsesWire) reply(w http.ResponseWriter, request *Request, reply reply) {
	var output []object
	if reply.text != "" {
		output = append(output, object{
			"type": "message", "id": "msg_" + reply.id, "role": "assistant", "status": "completed",
			"content": []object{{"type": "output_text", "text": reply.text, "annotations": []object{}}},
		})
	}
	if call := reply.call; call != nil {
		item := object{"type": "function_call", "id": "fc_" + reply.id, "arguments": encode(call.arguments)}
		if call.freeform {
			item = object{"type": "custom_tool_call", "id": "ctc_" + reply.id, "input": call.text}
		}
		item["call_id"], item["name"], item["status"] = "call_"+reply.id, call.name, "completed"
		if call.namespace != "" {
			item["namespace"] = call.namespace
		}
		output = append(output, item)
	}
	tokens := reply.tokens
	response := object{"id": "resp_" + reply.id, "object": "response", "model": request.Model, "status": "completed", "output": output, "usage": object{
		"input_tokens": tokens.Input, "input_tokens_details": object{"cached_tokens": tokens.CacheRead},
		"output_tokens": tokens.Output, "output_tokens_details": object{"reasoning_tokens": 0}, "total_tokens": tokens.Input + tokens.Output,
	}}
	if !request.stream {
		sendJSON(w, http.StatusOK, response)
		return
	}
	sendEvent(w, object{"type": "response.created", "response": object{"id": response["id"], "status": "in_progress"}})
	for i, item := range output {
		sendEvent(w, object{"type": "response.output_item.added", "output_index": i, "item": item})
		sendEvent(w, object{"type": "response.output_item.done", "output_index": i, "item": item})
	}
	sendEvent(w, object{"type": "response.completed", "response": response})
}
