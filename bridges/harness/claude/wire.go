package claude

import (
	"encoding/json"
	"strings"
)

// event is any line that Claude Code prints. Type and Subtype say which fields are set.
type event struct {
	Type, Subtype string
	SessionID     string `json:"session_id"`
	Message       message
	Event         struct {
		Type    string
		Message message
		Usage   usage
	}

	// HookFeedback marks a user message that one of the user's hooks wrote.
	HookFeedback *struct{} `json:"hook_feedback"`

	RequestID string `json:"request_id"`
	Request   request

	// Content, State, Error, Status and Delay belong to system events.
	Content string
	State   string
	Error   string
	Status  int       `json:"error_status"`
	Delay   float64   `json:"retry_delay_ms"`
	Limit   rateLimit `json:"rate_limit_info"`

	Result       string
	Errors       []string
	IsError      bool `json:"is_error"`
	ResultStatus int  `json:"api_error_status"`
	// Used covers this prompt. The better known modelUsage adds up across resumes.
	Used map[string]modelUsage `json:"model_usage_since_last_result"`
}

type message struct {
	ID, Model string
	Content   blocks
	Usage     usage
}

// synthetic marks a message that Claude Code wrote itself, such as an error.
const synthetic = "<synthetic>"

type blocks []struct {
	Type, Text, Thinking string
	ID, Name             string
	Input                json.RawMessage
	Call                 string `json:"tool_use_id"`
	Content              blocks
	IsError              bool `json:"is_error"`
}

// UnmarshalJSON takes a plain string too. Any other shape counts as no content.
func (b *blocks) UnmarshalJSON(data []byte) error {
	type list blocks
	if data[0] == '"' {
		*b = blocks{{Type: "text"}}
		return json.Unmarshal(data, &(*b)[0].Text)
	}
	_ = json.Unmarshal(data, (*list)(b))
	return nil
}

func (b blocks) text() string {
	var texts []string
	for _, block := range b {
		texts = append(texts, block.Text)
	}
	return strings.Join(texts, "\n")
}

type usage struct {
	// Fresh leaves out what was read from or written to the cache.
	Fresh      int64 `json:"input_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	Output     int64 `json:"output_tokens"`
}

type modelUsage struct {
	Fresh      int64 `json:"inputTokens"`
	CacheRead  int64 `json:"cacheReadInputTokens"`
	CacheWrite int64 `json:"cacheCreationInputTokens"`
	Output     int64 `json:"outputTokens"`
	CostUSD    float64
	CostBasis  string
}

type rateLimit struct {
	Status         string
	ResetsAt       int64
	Utilization    float64
	IsUsingOverage bool
	UnifiedWindows map[string]struct {
		Utilization float64
		ResetsAt    int64
	}
}

// request is something that Claude Code wants answered.
type request struct {
	Subtype string
	Tool    string `json:"tool_name"`
	Call    string `json:"tool_use_id"`
	Input   json.RawMessage
	Reason  string `json:"decision_reason"`
}
