package model

import (
	"fmt"
	"net/http"
	"strconv"
	"time"

	"troika/router/cost"
)

// fault is a request that fails. The bodies and headers imitate the vendors'.
type fault struct {
	status int
	// empty is a used-up balance, or with resetAt a used-up subscription.
	empty   bool
	resetAt time.Time
}

func (f fault) announce(header http.Header) {
	if !f.resetAt.IsZero() {
		header.Set("Retry-After", strconv.Itoa(int(time.Until(f.resetAt).Seconds())))
		announceQuota(header, cost.Quota{UsedPercent: 100, ResetAt: f.resetAt}, "rejected")
	}
}

// describe gives the error's type, as OpenAI and its imitators name it, and its message.
func (f fault) describe() (kind, message string) {
	switch {
	case !f.resetAt.IsZero():
		return "usage_limit_reached", "The usage limit has been reached. It resets at " + f.resetAt.UTC().Format(time.RFC3339)
	case f.empty:
		return "insufficient_quota", "You exceeded your current quota, please check your plan and billing details."
	case f.status == http.StatusUnauthorized:
		return "authentication_error", "Invalid API key"
	case f.status == http.StatusTooManyRequests:
		return "rate_limit_error", "Rate limit reached"
	case f.status >= http.StatusInternalServerError:
		return "api_error", http.StatusText(f.status)
	}
	return "invalid_request_error", http.StatusText(f.status)
}

// openAIFaults gives a wire OpenAI's error body.
type openAIFaults struct{}

func (openAIFaults) fail(w http.ResponseWriter, f fault) {
	kind, message := f.describe()
	body := object{"type": kind, "code": kind, "message": message}
	if !f.resetAt.IsZero() {
		body["resets_at"] = f.resetAt.Unix()
	}
	sendJSON(w, f.status, object{"error": body})
}

// announceQuota sets the headers of both Claude's and ChatGPT's subscriptions.
func announceQuota(header http.Header, quota cost.Quota, status string) {
	reset := strconv.FormatInt(quota.ResetAt.Unix(), 10)
	if quota.Overage {
		status = "rejected"
		header.Set("Anthropic-Ratelimit-Unified-Overage-Status", "allowed")
		header.Set("X-Codex-Credits-Has-Credits", "true")
		header.Set("X-Codex-Credits-Unlimited", "false")
	}
	header.Set("Anthropic-Ratelimit-Unified-Status", status)
	header.Set("Anthropic-Ratelimit-Unified-Representative-Claim", "five_hour")
	header.Set("Anthropic-Ratelimit-Unified-Reset", reset)
	header.Set("Anthropic-Ratelimit-Unified-5h-Reset", reset)
	header.Set("Anthropic-Ratelimit-Unified-5h-Utilization", fmt.Sprint(quota.UsedPercent/100))
	header.Set("X-Codex-Primary-Used-Percent", fmt.Sprint(quota.UsedPercent))
	header.Set("X-Codex-Primary-Window-Minutes", "300")
	header.Set("X-Codex-Primary-Reset-At", reset)
}
