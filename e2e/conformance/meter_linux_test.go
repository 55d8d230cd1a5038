package conformance

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/e2e/model"
	"troika/router/cost"
	"troika/router/task"
)

func site(t *testing.T, handler http.HandlerFunc) *url.URL {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	address, err := url.Parse(server.URL)
	require.NoError(t, err)
	return address
}

// Each harness has only the gateway for a network, and reaches its model through that and the meter.
func TestEveryHarnessWorksBehindTheMeterAndAnAllowList(t *testing.T) {
	t.Parallel()
	for _, r := range rows {
		t.Run(r.adapter, func(t *testing.T) {
			t.Parallel()
			r.settings = "meter: true, network: {allow: [example.test]}, " + r.settings
			s := newStage(t, r)
			done := s.finish(s.send(script{model.Run("env > seen.txt"), model.Say("Listed.")}), task.Review)
			require.Equal(t, key, s.model.Last().Key())
			require.NotContains(t, s.must("diff", string(done.ID)), key)
			want := s.model.Tokens()
			require.Equal(t, []int64{want.Input, want.CacheRead, want.Output}, []int64{*done.Cost.TokensIn, *done.Cost.TokensCached, *done.Cost.TokensOut})
			require.Equal(t, 2, done.Attempts[0].Turns)
			require.Equal(t, "127.0.0.1", done.Attempts[0].Hosts[0].Host)
		})
	}
}

// scripted is a command adapter that runs a shell script, which counts no tokens itself.
func scripted(t *testing.T, settings, script string) *stage {
	t.Parallel()
	return newStage(t, row{adapter: "mine", settings: fmt.Sprintf(
		`kind: cli-stdin, bin: sh, args: [-c, %q], env: {URL: "{{BASE_URL}}", KEY: "{{API_KEY}}", SAME: "{{CRED.key}}"}, %s`, script, settings)})
}

const askModel = `curl -sf -H "Authorization: Bearer $KEY" $URL/v1/chat/completions -d '{"model": "deepseek-v4-pro", "tools": [{}]}'`

func TestMeterHoldsTheKeyAndTheBudgetOfAHarnessThatCountsNothing(t *testing.T) {
	s := scripted(t, "meter: true", `trap '' INT TERM; env > seen.txt; while `+askModel+`; do :; done`)
	s.configure("sandbox: {env: [MODEL_KEY]}")
	stopped := s.finish(s.send(script{model.Say("Again.").Using(cost.Tokens{Input: 100_000})}, "--budget", "1usd"), task.Failed)
	require.Equal(t, task.OutcomeLimit, stopped.Attempts[0].Outcome)
	require.Contains(t, stopped.Error, "budget")
	require.Equal(t, s.model.Tokens().Input, *stopped.Cost.TokensIn)
	require.Less(t, *stopped.Cost.USD*(1-1/float64(s.model.Replies())), 1.0, "no request went out once the budget was spent")

	require.Equal(t, key, s.model.Last().Key())
	s.changed(string(stopped.ID), "+KEY=troika-", "+SAME=troika-")
	require.NotContains(t, s.must("diff", string(stopped.ID)), key)
}

func TestMeterStopsAHarnessThatRetriesInSilence(t *testing.T) {
	s := scripted(t, "meter: true", "until "+askModel+"; do sleep 0.2; done")
	s.configure("max_attempts: 1")
	failed := s.finish(s.send(script{model.Fail(401)}), task.Failed)
	require.Equal(t, task.OutcomeLogin, failed.Attempts[0].Outcome)
	require.Contains(t, failed.Error, "adapters.mine.api_key")
}

func TestAllowListIsEnforcedAndHostsAreShown(t *testing.T) {
	var strays atomic.Int64
	allowed := site(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = w.Write(body)
	})
	other := site(t, func(http.ResponseWriter, *http.Request) { strays.Add(1) })
	s := scripted(t, fmt.Sprintf("network: {allow: [%q]}", allowed.Host), fmt.Sprintf(
		`head -c 2000 /dev/zero | tr '\0' x | curl -s -d @- %s > echoed.txt; curl -s http://other.test > refused.txt; curl -s %s; true`, allowed, other))
	done := s.finish(s.send(nil), task.Review)
	s.changed(string(done.ID), strings.Repeat("x", 2000), "Troika blocked other.test")
	require.Zero(t, strays.Load())
	require.Regexp(t, `127\.0\.0\.1 +2\.\d kB\n1 +other.test +blocked`, s.must("show", string(done.ID)))
	require.Contains(t, s.must("logs", string(done.ID)), "adapters.mine.network.allow")
}

func TestMeterAndGatewayGoThroughTheUsersProxy(t *testing.T) {
	s := scripted(t, "", "")
	server, err := url.Parse(s.model.URL)
	require.NoError(t, err)
	// The user's proxy alone knows where models.test is.
	proxy := site(t, httputil.NewSingleHostReverseProxy(server).ServeHTTP)
	adapter := "  mine: {kind: cli-stdin, bin: sh, args: [-c, %q], env: {URL: '{{BASE_URL}}'}, base_url: 'http://models.test', meter: true, network: {}}\n"
	s.Config(fmt.Sprintf("proxy: %s\nadapters:\n"+adapter, proxy, askModel+" > reply.json"))
	done := s.finish(s.send(nil), task.Review)
	require.Equal(t, model.PerReply.Input, *done.Cost.TokensIn)
	require.Len(t, done.Attempts[0].Hosts, 1)
	require.Equal(t, "models.test", done.Attempts[0].Hosts[0].Host)
}
