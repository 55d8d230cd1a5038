package web

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"troika/router"
)

// echo stands in for the engine, so that a test can tell whether a request got through.
type echo struct{ calls []string }

func (e *echo) Raw(_ context.Context, op string, params json.RawMessage) (json.RawMessage, error) {
	if e.calls = append(e.calls, op); op == "land" {
		return nil, router.Errorf(router.Stale, "review it again")
	}
	return params, nil
}

func newServer() (*Server, *echo) {
	engine := &echo{}
	return New(fstest.MapFS{"index.html": {Data: []byte("page")}}, engine), engine
}

func post(s *Server, address, key, origin, body string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(http.MethodPost, address, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+key)
	request.Header.Set("Origin", origin)
	response := httptest.NewRecorder()
	s.ServeHTTP(response, request)
	return response
}

func TestOnlyItsOwnPageWithTheTokenReachesTheEngine(t *testing.T) {
	s, engine := newServer()
	const own = "http://127.0.0.1:7437"
	for name, refused := range map[string]struct {
		server, key, origin string
		status              int
	}{
		"no token":             {own, "", own, http.StatusUnauthorized},
		"a wrong token":        {own, "x" + s.Token, own, http.StatusUnauthorized},
		"the ticket":           {own, s.Ticket, own, http.StatusUnauthorized},
		"another site":         {own, s.Token, "https://example.test", http.StatusForbidden},
		"another port":         {own, s.Token, "http://127.0.0.1:3000", http.StatusForbidden},
		"a sandboxed frame":    {own, s.Token, "null", http.StatusForbidden},
		"a name that rebinds":  {"http://example.test:7437", s.Token, "http://example.test:7437", http.StatusForbidden},
		"a name that looks so": {"http://localhost.example.test", s.Token, "", http.StatusForbidden},
	} {
		require.Equal(t, refused.status, post(s, refused.server+"/api/list", refused.key, refused.origin, "{}").Code, name)
	}
	require.Empty(t, engine.calls)

	for _, origin := range []string{own, "http://localhost:9000"} {
		require.JSONEq(t, `{"result":{"all":true}}`, post(s, origin+"/api/list", s.Token, origin, `{"all":true}`).Body.String())
	}
}

func TestTheTicketWorksOnce(t *testing.T) {
	s, _ := newServer()
	enter := func(key string) *httptest.ResponseRecorder { return post(s, "http://localhost/enter", key, "", "{}") }
	require.Equal(t, http.StatusUnauthorized, enter("guess").Code)
	require.JSONEq(t, `{"result":"`+s.Token+`"}`, enter(s.Ticket).Body.String())
	require.Equal(t, http.StatusUnauthorized, enter(s.Ticket).Code)
	require.Equal(t, http.StatusOK, enter(s.Token).Code)
}

func TestRefusalsKeepTheirCode(t *testing.T) {
	relay := func(op, params string) string { return string(Relay(t.Context(), &echo{}, op, []byte(params))) }
	require.JSONEq(t, `{"code":"stale","error":"review it again"}`, relay("land", "{}"))
	require.JSONEq(t, `{"code":"invalid","error":"\"nothing\" is not an operation"}`, relay("nothing", "{}"))
	require.JSONEq(t, `{"code":"invalid","error":"the parameters of list are not JSON"}`, relay("list", "{"))
}

func TestThePageAllowsNothingInlineOrRemote(t *testing.T) {
	s, _ := newServer()
	response := httptest.NewRecorder()
	s.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "http://127.0.0.1:7437/", nil))
	require.Equal(t, "page", response.Body.String())
	policy := response.Header().Get("Content-Security-Policy")
	require.Contains(t, policy, "default-src 'none'")
	require.NotRegexp(t, `unsafe|http|\*`, policy)
}
