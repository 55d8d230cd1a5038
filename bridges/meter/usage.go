package meter

import (
	"cmp"

	"troika/router/cost"
)

// envelope holds every place where a wire format puts its model and usage.
type envelope struct {
	Type          string    `json:"type"`
	Model         string    `json:"model"`
	ModelVersion  string    `json:"modelVersion"`
	Usage         usage     `json:"usage"`
	UsageMetadata usage     `json:"usageMetadata"`
	Message       *envelope `json:"message"`
	Response      *envelope `json:"response"`
	// Moonshot reports inside the last choice.
	Choices []struct {
		Usage usage `json:"usage"`
	} `json:"choices"`
}

type cacheDetails struct {
	Cached  int64 `json:"cached_tokens"`
	Written int64 `json:"cache_write_tokens"`
}

// usage is the union of the formats' counts. No name has two meanings.
type usage struct {
	// Anthropic Messages and OpenAI Responses. Only Anthropic counts the cache beside the input.
	InputTokens   int64        `json:"input_tokens"`
	OutputTokens  int64        `json:"output_tokens"`
	CacheRead     int64        `json:"cache_read_input_tokens"`
	CacheCreation int64        `json:"cache_creation_input_tokens"`
	InputDetails  cacheDetails `json:"input_tokens_details"`

	// Chat Completions, with DeepSeek's and Moonshot's names for cached input.
	PromptTokens      int64        `json:"prompt_tokens"`
	CompletionTokens  int64        `json:"completion_tokens"`
	PromptDetails     cacheDetails `json:"prompt_tokens_details"`
	CacheHit          int64        `json:"prompt_cache_hit_tokens"`
	Cached            int64        `json:"cached_tokens"`
	TotalTokens       int64        `json:"total_tokens"`
	CompletionDetails struct {
		Reasoning int64 `json:"reasoning_tokens"`
	} `json:"completion_tokens_details"`

	// Gemini, which bills thoughts as output.
	PromptCount     int64 `json:"promptTokenCount"`
	ToolPromptCount int64 `json:"toolUsePromptTokenCount"`
	CachedCount     int64 `json:"cachedContentTokenCount"`
	CandidatesCount int64 `json:"candidatesTokenCount"`
	ThoughtsCount   int64 `json:"thoughtsTokenCount"`
}

// counts are the latest figures of one reply. Events repeat or omit figures, and never add to them.
type counts struct {
	input, output int64
	// The cache is counted either within input or beside it.
	readWithin, writtenWithin int64
	readBeside, writtenBeside int64
}

func (c *counts) update(u usage) {
	c.input = cmp.Or(u.PromptTokens, u.InputTokens, u.PromptCount+u.ToolPromptCount, c.input)
	c.output = cmp.Or(u.CompletionTokens, u.OutputTokens, u.CandidatesCount+u.ThoughtsCount, c.output)
	if u.PromptTokens > 0 {
		// Reasoning is billed as output. Only the total shows that a server counts it apart.
		if reasoning := u.CompletionDetails.Reasoning; reasoning > 0 && u.PromptTokens+u.CompletionTokens+reasoning == u.TotalTokens {
			c.output = u.CompletionTokens + reasoning
		}
		// Gateways add Anthropic's names to a Chat Completions total that already includes them.
		c.readWithin = cmp.Or(u.PromptDetails.Cached, u.CacheHit, u.Cached, u.CacheRead, c.readWithin)
		c.writtenWithin = cmp.Or(u.PromptDetails.Written, u.CacheCreation, c.writtenWithin)
		c.readBeside, c.writtenBeside = 0, 0
		return
	}
	c.readWithin = cmp.Or(u.InputDetails.Cached, u.CachedCount, c.readWithin)
	c.writtenWithin = cmp.Or(u.InputDetails.Written, c.writtenWithin)
	c.readBeside = cmp.Or(u.CacheRead, c.readBeside)
	c.writtenBeside = cmp.Or(u.CacheCreation, c.writtenBeside)
}

func (c *counts) tokens() cost.Tokens {
	return cost.Tokens{
		Input:      c.input + c.readBeside + c.writtenBeside,
		CacheRead:  cmp.Or(c.readBeside, c.readWithin),
		CacheWrite: cmp.Or(c.writtenBeside, c.writtenWithin),
		Output:     c.output,
	}
}
