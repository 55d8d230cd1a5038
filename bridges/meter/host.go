package meter

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"sync"
	"time"

	"troika/bridges/harness"
	"troika/router"
	"troika/router/cost"
	"troika/router/run"
)

// meteredHost bills the meter's count of tokens in place of the harness's own,
// which may leave out side requests or be missing altogether.
type meteredHost struct {
	run.Host
	running context.Context
	stop    func(error)
	profile run.Profile
	request run.Request

	mu               sync.Mutex
	counted, claimed cost.Usage
	retries          harness.Retries
}

func newMeteredHost(running context.Context, launch *router.Launch) *meteredHost {
	return &meteredHost{Host: launch.Host, running: running, stop: launch.Stop, profile: launch.Profile, request: launch.Request}
}

// Spend implements run.Host.
func (h *meteredHost) Spend(total cost.Usage) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.claimed = total
	h.report()
}

func (h *meteredHost) replied(model string, reply cost.Tokens) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.retries, h.counted = harness.Retries{}, harness.WithReply(h.counted, model, reply)
	h.report()
}

func (h *meteredHost) missed() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.retries, h.counted.Incomplete = harness.Retries{}, true
	h.report()
}

// report keeps the harness's turns where it counts them: a title or a summary is a reply, but no turn.
// Where the meter's count has gaps, a larger one of the harness's stands.
func (h *meteredHost) report() {
	total := h.claimed
	if h.counted.Turns > 0 && (!h.counted.Incomplete || inputOf(h.counted) >= inputOf(h.claimed)) {
		total.Tokens, total.Turns, total.Incomplete = h.counted.Tokens, cmp.Or(total.Turns, h.counted.Turns), h.counted.Incomplete
	}
	h.Host.Spend(total)
}

func inputOf(usage cost.Usage) (input int64) {
	for _, tokens := range usage.Tokens {
		input += tokens.Input
	}
	return input
}

// allow has the router look at the budgets again, as other tasks draw on them too.
func (h *meteredHost) allow() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.report()
	return context.Cause(h.running)
}

// failed stops a harness that would go on retrying, whether or not it says so.
func (h *meteredHost) failed(status int, header http.Header, body []byte) {
	failure := harness.Classify(status, string(body))
	if failure == nil {
		return
	}
	seconds, _ := strconv.Atoi(header.Get("Retry-After"))
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.retries.GiveUp(failure, time.Duration(seconds)*time.Second) {
		h.stop(harness.Advise(harness.Explain(h.profile.Title, failure), h.profile, h.request))
	}
}
