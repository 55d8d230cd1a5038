package model

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"
	"time"
)

// Request is what a harness sent.
type Request struct {
	Path   string
	Header http.Header
	Body   string
	Model  string
	// At is when it arrived.
	At time.Time
	// Images counts the pictures in the conversation.
	Images int

	stream       bool
	tools        []tool
	conversation []entry
}

type entryKind int

const (
	instruction entryKind = iota
	userText
	modelText
	toolCall
	toolResult
)

// entry is one piece of a conversation, whatever the wire.
type entry struct {
	kind entryKind
	text string
}

// Key is the API key or token that the request carried.
func (r Request) Key() string {
	return cmp.Or(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), r.Header.Get("X-Api-Key"), r.Header.Get("X-Goog-Api-Key"))
}

// Prompts is everything that the user has said in the conversation.
func (r Request) Prompts() string { return r.join(userText) }

// Said is everything that the model has said in the conversation.
func (r Request) Said() string { return r.join(modelText) }

// Results is everything that tools have returned in the conversation.
func (r Request) Results() string { return r.join(toolResult) }

func (r Request) join(kind entryKind) string {
	var texts []string
	for _, entry := range r.conversation {
		if entry.kind == kind {
			texts = append(texts, entry.text)
		}
	}
	return strings.Join(texts, "\n")
}

func (r *Request) add(kind entryKind, text string) {
	r.conversation = append(r.conversation, entry{kind, text})
}

// addContent adds a message's parts.
func (r *Request) addContent(role string, parts content) {
	kind := map[string]entryKind{"user": userText, "assistant": modelText, "tool": toolResult}[role]
	for _, part := range parts {
		switch {
		case part.Type == "tool_use":
			r.add(toolCall, "")
		case part.Type == "tool_result":
			r.addContent("tool", part.Content)
		case strings.Contains(part.Type, "image"):
			r.Images++
		default:
			r.add(kind, part.Text+part.Sealed)
		}
	}
}

// content is a string or a list of parts, as every wire allows.
type content []struct {
	Type, Text string
	// Sealed is what one agent tells another. The scripted model leaves it readable.
	Sealed  string `json:"encrypted_content"`
	Content content
}

func (c *content) UnmarshalJSON(data []byte) error {
	type parts content
	if data[0] == '"' {
		data = []byte(`[{"text":` + string(data) + `}]`)
	}
	return json.Unmarshal(data, (*parts)(c))
}
