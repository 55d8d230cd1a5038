package model

import (
	"encoding/json"
	"net/http"
	"path"
	"strings"
)

// geminiWire is Google's generateContent API.
type geminiWire struct{}

func (geminiWire) serves(path string) bool {
	return strings.HasSuffix(strings.ToLower(path), "generatecontent")
}

func (geminiWire) parse(request *Request) error {
	type message struct {
		Role  string
		Parts []struct {
			Text                     string
			InlineData, FunctionCall *struct{}
			FunctionResponse         *struct {
				Response struct{ Output, Error string }
			}
		}
	}
	var body struct {
		SystemInstruction message
		Contents          []message
		Tools             []struct {
			FunctionDeclarations []struct {
				Name                 string
				ParametersJSONSchema schema
			}
		}
	}
	err := json.Unmarshal([]byte(request.Body), &body)
	name, method, _ := strings.Cut(path.Base(request.Path), ":")
	request.Model, request.stream = name, strings.HasPrefix(method, "stream")
	for _, group := range body.Tools {
		for _, offered := range group.FunctionDeclarations {
			request.tools = append(request.tools, tool{name: offered.Name, schema: offered.ParametersJSONSchema})
		}
	}
	body.SystemInstruction.Role = "system"
	for _, message := range append([]message{body.SystemInstruction}, body.Contents...) {
		for _, part := range message.Parts {
			switch {
			case part.FunctionCall != nil:
				request.add(toolCall, "")
			case part.FunctionResponse != nil:
				request.add(toolResult, part.FunctionResponse.Response.Output+part.FunctionResponse.Response.Error)
			case part.InlineData != nil:
				request.Images++
			default:
				request.add(map[string]entryKind{"user": userText, "model": modelText}[message.Role], part.Text)
			}
		}
	}
	return err
}

func (geminiWire) reply(w http.ResponseWriter, request *Request, reply reply) {
	var parts []object
	if reply.text != "" {
		parts = append(parts, object{"text": reply.text})
	}
	if call := reply.call; call != nil {
		parts = append(parts, object{"functionCall": object{"name": call.name, "args": call.arguments}})
	}
	tokens := reply.tokens
	body := object{
		"candidates":   []object{{"content": object{"role": "model", "parts": parts}, "finishReason": "STOP"}},
		"modelVersion": request.Model,
		"usageMetadata": object{
			"promptTokenCount": tokens.Input, "cachedContentTokenCount": tokens.CacheRead,
			"candidatesTokenCount": tokens.Output, "totalTokenCount": tokens.Input + tokens.Output,
		},
	}
	if request.stream {
		sendEvent(w, body)
	} else {
		sendJSON(w, http.StatusOK, body)
	}
}

func (geminiWire) fail(w http.ResponseWriter, f fault) {
	_, message := f.describe()
	status := map[int]string{http.StatusUnauthorized: "UNAUTHENTICATED", http.StatusTooManyRequests: "RESOURCE_EXHAUSTED", http.StatusInternalServerError: "INTERNAL"}[f.status]
	sendJSON(w, f.status, object{"error": object{"code": f.status, "message": message, "status": status}})
}
