package meter

import (
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"troika/router"
	"troika/router/cost"
	"troika/router/run"
)

// tab is a host that keeps the latest total.
type tab struct {
	run.Host
	total cost.Usage
}

func (t *tab) Spend(total cost.Usage) { t.total = total }

// metered attaches a meter to a run. ask has the server give one reply, or fail for an empty one.
func metered(t *testing.T, stop func(error)) (launch *router.Launch, billed *tab, ask func(reply string)) {
	next := make(chan string, 1)
	billed = &tab{}
	launch = &router.Launch{Host: billed, Stop: stop, Request: run.Request{BaseURL: serve(t, func(w http.ResponseWriter, _ *http.Request) {
		if reply := <-next; reply == "" {
			w.WriteHeader(http.StatusServiceUnavailable)
		} else {
			_, _ = io.WriteString(w, reply)
		}
	})}}
	meter, err := attachMeter(t.Context(), launch, nil)
	require.NoError(t, err)
	t.Cleanup(meter.Close)
	return launch, billed, func(reply string) {
		next <- reply
		post(t, meter.URL)
	}
}

var withoutUsage = events(`{"model":"m"}`, "[DONE]")

func TestACountWithGapsIsALowerBound(t *testing.T) {
	launch, billed, ask := metered(t, nil)
	bill := func() string {
		return cost.Table{Overrides: map[string]cost.Price{"m": {Input: 1e4}}, CNYPerUSD: 1}.Bill(billed.total, time.Time{}).String()
	}
	ask(replies["chat"])
	require.Equal(t, "$1.00 (¥1.00)", bill())
	ask(withoutUsage)
	require.Equal(t, "at least $1.00 (¥1.00)", bill())
	launch.Host.Spend(cost.Usage{Tokens: map[string]cost.Tokens{"m": {Input: 900}}})
	require.Equal(t, "$9.00 (¥9.00)", bill(), "the harness has counted what the meter could not")
}

func TestAReplyWithoutUsageEndsARunOfFailures(t *testing.T) {
	_, _, ask := metered(t, func(cause error) { t.Errorf("stopped: %v", cause) })
	for range 10 {
		ask("")
		ask(withoutUsage)
	}
}
