package codex

import (
	"cmp"
	"encoding/json"
	"time"

	"troika/bridges/harness"
	"troika/router/cost"
	"troika/router/run"
)

// notice holds the parameters of any notification. Its method says which are set.
type notice struct {
	ThreadID, TurnID string
	Turn             turn
	Item             item
	Error            turnError
	WillRetry        bool
	ToModel, Message string
	TokenUsage       struct{ Total, Last tokens }
	RateLimits       rateLimits
}

type turn struct {
	ID, Status string
	Error      turnError
}

type item struct {
	Type, ID, Status string
	Text             string
	Summary          []string
	Questions        []struct {
		Title   string
		Options []string
	}
	Command, AggregatedOutput string
	Changes                   []change
	Server, Tool, Query       string
	Arguments                 json.RawMessage
	Result                    struct{ Content []struct{ Text string } }
	Error                     struct{ Message string }
	// AgentThreadID and Model describe a sub-agent.
	AgentThreadID, Model string
}

type change struct {
	Path string
	Kind struct {
		Type     string
		MovePath string `json:"move_path"`
	}
	// Diff is a whole file's content when it is added or deleted, and hunks otherwise.
	Diff string
}

// tokens has the fields of cost.Tokens. Its input takes in the cached input.
type tokens struct {
	Input      int64 `json:"inputTokens"`
	CacheRead  int64 `json:"cachedInputTokens"`
	CacheWrite int64 `json:"cacheWriteInputTokens"`
	Output     int64 `json:"outputTokens"`
}

type rateLimits struct {
	Primary, Secondary *struct {
		UsedPercent float64
		ResetsAt    int64
	}
	Credits struct{ HasCredits, Unlimited bool }
}

// quota is the subscription's fullest window, or nil for a key.
func (r rateLimits) quota() *cost.Quota {
	window := cmp.Or(r.Primary, r.Secondary)
	if window == nil {
		return nil
	}
	if r.Secondary != nil && r.Secondary.UsedPercent >= window.UsedPercent {
		window = r.Secondary
	}
	quota := &cost.Quota{UsedPercent: window.UsedPercent, Overage: window.UsedPercent >= 100 && r.Credits.HasCredits && !r.Credits.Unlimited}
	if window.ResetsAt > 0 {
		quota.ResetAt = time.Unix(window.ResetsAt, 0)
	}
	return quota
}

type turnError struct {
	Message, AdditionalDetails string
	// CodexErrorInfo is a name, or an object of one name that holds an HTTP status.
	CodexErrorInfo json.RawMessage
}

var causes = map[string]run.Cause{
	"unauthorized": run.Login, "sessionBudgetExceeded": run.Limit,
	"usageLimitExceeded": run.Quota, "rateLimitExceeded": run.Quota, "apiKeySpendLimitExceeded": run.Quota,
	"projectSpendLimitExceeded": run.Quota, "organizationSpendLimitExceeded": run.Quota,
	"serverOverloaded": run.Transient, "internalServerError": run.Transient,
}

func (e turnError) text() string { return cmp.Or(e.AdditionalDetails, e.Message) }

// failure is nil for an error that is the task's own.
func (e turnError) failure() *run.Failure {
	var name string
	if json.Unmarshal(e.CodexErrorInfo, &name) == nil && causes[name] != "" {
		failure := cmp.Or(harness.Classify(0, e.text()), &run.Failure{Message: harness.Line(e.text())})
		failure.Cause = causes[name]
		return failure
	}
	var connection map[string]struct{ HTTPStatusCode int }
	_ = json.Unmarshal(e.CodexErrorInfo, &connection)
	for _, each := range connection {
		if each.HTTPStatusCode == 0 {
			return cmp.Or(harness.Classify(0, e.text()), &run.Failure{Cause: run.Transient, Message: harness.Line(e.text())})
		}
		return harness.Classify(each.HTTPStatusCode, e.text())
	}
	return harness.Classify(0, e.text())
}
