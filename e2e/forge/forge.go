// Package forge answers the real gh program as GitHub would, on loopback.
package forge

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// PullURL is the address of every pull request.
const PullURL = "http://github.localhost/wei/app/pull/7"

// Server hosts the repository wei/app.
type Server struct {
	// Env points gh here. It speaks plain HTTP to github.localhost, with this server as its proxy.
	Env []string

	mu     sync.Mutex
	opened []map[string]any
}

// Start serves until the test ends.
func Start(t testing.TB) *Server {
	s := &Server{}
	server := httptest.NewServer(http.HandlerFunc(s.answer))
	t.Cleanup(server.Close)
	s.Env = []string{"HTTP_PROXY=" + server.URL, "GH_HOST=github.localhost", "GH_REPO=github.localhost/wei/app", "GH_TOKEN=made-up", "GH_TELEMETRY=0"}
	return s
}

// Opened returns the input of each pull request so far.
func (s *Server) Opened() []map[string]any {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.opened)
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var request struct {
		Query     string
		Variables struct{ Input map[string]any }
	}
	if json.NewDecoder(r.Body).Decode(&request) != nil {
		http.NotFound(w, r)
		return
	}
	pull := fmt.Sprintf(`{"id": "P", "url": %q}`, PullURL)
	switch {
	case strings.Contains(request.Query, "createPullRequest"):
		s.opened = append(s.opened, request.Variables.Input)
		fmt.Fprintf(w, `{"data": {"createPullRequest": {"pullRequest": %s}}}`, pull)
	case strings.Contains(request.Query, "pullRequests("):
		fmt.Fprintf(w, `{"data": {"repository": {"pullRequests": {"nodes": [%s]}}}}`, strings.Repeat(pull, min(1, len(s.opened))))
	default:
		fmt.Fprint(w, `{"data": {"repository": {"id": "R", "name": "app", "owner": {"login": "wei"}, "defaultBranchRef": {"name": "main"}, "viewerPermission": "WRITE"}}}`)
	}
}
