package harness

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"troika/router/cost"
	"troika/router/run"
)

// Vendors word one failure in many ways, and send an empty balance as 400, 402, 403 or 429.
var (
	emptySigns = []string{
		"insufficient_quota", "insufficient quota", "insufficient balance", "insufficient_balance", "credit balance", "out of credit",
		"exceeded your current quota", "exceeded_current_quota", "quota exceeded", "quota_exceeded", "quota exhausted", "billing_error",
		"usage limit", "usage_limit", "hit your limit", "spend limit", "payment required", "余额不足", "欠费", "额度", "使用上限",
	}
	loginSigns = []string{
		"unauthorized", "authentication_failed", "authentication_error", "authentication fail", "authentication required", "auth_error", ": auth:",
		"invalid api key", "invalid_api_key", "invalid x-api-key", "incorrect api key", "api key not valid", "not logged in", "no api key", "no model selected", "run /login",
		"log in again", "sign in again", "token has expired", "令牌已过期", "身份验证失败",
	}
	rateSigns      = []string{"rate limit", "rate_limit", "ratelimit", "too many requests", "resource_exhausted"}
	transientSigns = []string{
		"overloaded", "server_error", "internal server error", "bad gateway", "service unavailable", "high demand", "timed out",
		"connection error", "connection refused", "connection failed", "econnrefused", "econnreset", "enotfound", "getaddrinfo", "unable to connect",
		"stream disconnected", "error sending request", "fetch failed",
	}

	statusPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(?:^|status(?:[ _]?code)?|http|error|code)["':= (\[]*(40[12]|429|5[02][0-49])\b`)
	})
	epochPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)(?:resets?_?at["':= ]*|\|)(\d{10})\b`) })
	stampPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)`)
	})
	delayPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(?:again|retry|resets?)[ -](?:in|after):? ((?:[\d.]+ ?[a-z]+,? ?)+)`)
	})
	spanPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)([\d.]+) ?(ms|milli|[dhms])`) })
)

// Classify sorts a model request's failure by its HTTP status, 0 if unknown, and
// its text. It returns nil for a failure that is the task's own.
func Classify(status int, text string) *run.Failure {
	if match := statusPattern().FindStringSubmatch(text); status == 0 && match != nil {
		status, _ = strconv.Atoi(match[1])
	}
	failure := &run.Failure{Message: cmp.Or(Line(text), fmt.Sprintf("HTTP %d", status))}
	switch {
	case status == http.StatusUnauthorized:
		failure.Cause = run.Login
	case status == http.StatusPaymentRequired, status == http.StatusTooManyRequests, mentions(text, emptySigns), mentions(text, rateSigns):
		failure.Cause, failure.ResetAt = run.Quota, resetTime(text, time.Now())
	case status == http.StatusForbidden, mentions(text, loginSigns):
		failure.Cause = run.Login
	case status >= http.StatusInternalServerError, status == http.StatusRequestTimeout, status == 0 && mentions(text, transientSigns):
		failure.Cause = run.Transient
	default:
		return nil
	}
	return failure
}

// Explain words a failure for the user. Advise adds the next step.
func Explain(title string, failure *run.Failure) *run.Failure {
	what := map[run.Cause]string{
		run.Login:     "is not logged in, or its key was refused",
		run.Quota:     "is out of quota or rate limited",
		run.Transient: "could not reach its model",
		run.Limit:     "reached its limit",
	}[failure.Cause]
	// Of a vendor's JSON error, people need only the message.
	var body struct{ Error struct{ Message string } }
	_ = json.Unmarshal([]byte(failure.Message), &body)
	said := cmp.Or(body.Error.Message, failure.Message)
	return &run.Failure{Cause: failure.Cause, ResetAt: failure.ResetAt, Message: fmt.Sprintf("%s %s (%s)", title, what, said)}
}

// Failed is the error for a harness that reported its own failure.
func Failed(title string, status int, text string) error {
	if failure := Classify(status, text); failure != nil {
		return Explain(title, failure)
	}
	return fmt.Errorf("%s failed: %s", title, cmp.Or(Line(text), "it gave no reason"))
}

// Advise adds the next step to a login failure. Any other error is returned as it is.
func Advise(err error, profile run.Profile, request run.Request) error {
	if failure, ok := errors.AsType[*run.Failure](err); ok && failure.Cause == run.Login {
		return &run.Failure{Cause: run.Login, Message: failure.Message + ": " + loginStep(profile, request)}
	}
	return err
}

func loginStep(profile run.Profile, request run.Request) string {
	switch {
	case request.APIKey == "" && profile.Title == profile.Name: // an adapter that is only YAML
		return fmt.Sprintf("log in to it, and name the folder of its login in adapters.%s.state", profile.Name)
	case request.APIKey != "" || profile.Login == "":
		return fmt.Sprintf("check adapters.%s.api_key", profile.Name)
	case profile.Billing == cost.Metered:
		return fmt.Sprintf("check the key in its own settings, or run `%s`", profile.Login)
	}
	return fmt.Sprintf("run `%s`", profile.Login)
}

// Retries decides when to stop a harness that would retry a failing model for
// minutes. Set it to its zero value after each model reply.
type Retries struct{ failures int }

// GiveUp counts a failed request, which the harness means to repeat after delay
// (0 if unknown). A refused login gets one retry, since parallel runs race to
// refresh a token. An empty quota gets none.
func (r *Retries) GiveUp(failure *run.Failure, delay time.Duration) bool {
	r.failures++
	switch failure.Cause {
	case run.Login:
		return r.failures > 1 || delay > 3*time.Second
	case run.Quota:
		if delay > time.Minute && failure.ResetAt.IsZero() {
			failure.ResetAt = time.Now().Add(delay)
		}
		return r.failures > 3 || mentions(failure.Message, emptySigns) || time.Until(failure.ResetAt) > time.Minute
	}
	return r.failures > 4
}

// Note counts a failed request as GiveUp does, and shows it. It returns the run's error when it is time to give up.
func (r *Retries) Note(host run.Host, title string, failure *run.Failure, delay time.Duration) error {
	if r.GiveUp(failure, delay) {
		return Explain(title, failure)
	}
	host.Emit(run.Step{Kind: run.Noted, Text: "A model request failed: " + failure.Message})
	return nil
}

// Retried is Classify for a failure that the harness will retry, which is then never the task's own.
func Retried(status int, text string) *run.Failure {
	return cmp.Or(Classify(status, text), &run.Failure{Cause: run.Transient, Message: Line(text)})
}

func mentions(text string, signs []string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(text, sign) })
}

// resetTime reads when a quota comes back, and is zero when the text does not say.
func resetTime(text string, now time.Time) time.Time {
	if match := epochPattern().FindStringSubmatch(text); match != nil {
		seconds, _ := strconv.ParseInt(match[1], 10, 64)
		return time.Unix(seconds, 0)
	}
	if at, err := time.Parse(time.RFC3339, stampPattern().FindString(text)); err == nil && at.After(now) {
		return at
	}
	match := delayPattern().FindStringSubmatch(text)
	if match == nil {
		return time.Time{}
	}
	units := map[string]time.Duration{"d": 24 * time.Hour, "h": time.Hour, "m": time.Minute, "s": time.Second, "ms": time.Millisecond, "milli": time.Millisecond}
	for _, span := range spanPattern().FindAllStringSubmatch(match[1], -1) {
		count, _ := strconv.ParseFloat(span[1], 64)
		now = now.Add(time.Duration(count * float64(units[strings.ToLower(span[2])])))
	}
	return now
}
