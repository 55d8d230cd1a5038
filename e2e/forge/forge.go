// Package forge answers the real gh program as GitHub would, on a local socket.
package forge

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// PullURL is the address of every pull request.
const PullURL = "http://github.localhost/wei/app/pull/7"

// Server hosts the repository wei/app.
type Server struct {
	// Env points gh here.
	Env []string

	mu     sync.Mutex
	opened []map[string]any
	server *httptest.Server
}

// Start serves until the test ends.
func Start(t testing.TB) *Server {
	// A test's own folder can be too long for a socket's name.
	dir, err := os.MkdirTemp("", "forge")
	require.NoError(t, err)
	s, err := Serve(dir)
	require.NoError(t, err)
	t.Cleanup(func() {
		s.server.Close()
		os.RemoveAll(dir)
	})
	return s
}

// Serve serves until the program ends. It keeps its socket and gh's config in dir.
func Serve(dir string) (*Server, error) {
	socket := filepath.Join(dir, "socket")
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return nil, err
	}
	s := &Server{}
	s.server = &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(s.answer)}}
	s.server.Start()
	s.Env = []string{"GH_CONFIG_DIR=" + dir, "GH_HOST=github.localhost", "GH_REPO=github.localhost/wei/app", "GH_TOKEN=made-up", "GH_TELEMETRY=0"}
	return s, os.WriteFile(filepath.Join(dir, "config.yml"), []byte("version: \"1\"\nhttp_unix_socket: "+socket+"\n"), 0o600)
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
