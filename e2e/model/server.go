// Package model is a scripted stand-in for the vendors' model servers. One script
// drives any harness: each step is mapped onto the tools that the request offers.
package model

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"troika/router/cost"
)

// wire is one vendor's API format.
type wire interface {
	serves(path string) bool
	parse(request *Request) error
	reply(w http.ResponseWriter, request *Request, reply reply)
	fail(w http.ResponseWriter, fault fault)
}

var wires = []wire{messagesWire{}, responsesWire{}, chatWire{}, geminiWire{}}

// reply is a step as a wire sends it: words, a call, or both.
type reply struct {
	id     string
	text   string
	call   *call
	tokens cost.Tokens
}

// Server is a model server on loopback.
type Server struct {
	// URL is its root, for an adapter's base_url.
	URL string

	listener *httptest.Server
	closing  chan struct{}

	mu       sync.Mutex
	scripts  []script
	quota    *cost.Quota
	requests []Request
	tokens   cost.Tokens
	replies  int
}

// New starts a server whose conversations follow steps. The caller must Close it.
func New(steps ...Step) *Server {
	s := &Server{closing: make(chan struct{})}
	s.On("", steps...)
	s.listener = httptest.NewServer(http.HandlerFunc(s.serve))
	s.URL = s.listener.URL
	return s
}

// Start is New for the length of a test.
func Start(t testing.TB, steps ...Step) *Server {
	s := New(steps...)
	t.Cleanup(s.Close)
	return s
}

// Close stops the server, and ends the requests that hang.
func (s *Server) Close() {
	close(s.closing)
	s.listener.Close()
}

// On switches a conversation to steps wherever the user's words contain cue. With
// no cue, a follow-up goes on with the script. Past its end the model says "Done."
func (s *Server) On(cue string, steps ...Step) *Server {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.scripts = append(slices.DeleteFunc(s.scripts, func(old script) bool { return old.cue == cue }), script{cue, slices.Clone(steps)})
	return s
}

// Subscription makes each reply carry a subscription's state.
func (s *Server) Subscription(quota cost.Quota) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.quota = &quota
}

// Requests returns the requests that the script has met, oldest first.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Last returns the latest request, or an empty one.
func (s *Server) Last() Request {
	if requests := s.Requests(); len(requests) > 0 {
		return requests[len(requests)-1]
	}
	return Request{}
}

// Tokens is the exact total of the replies so far.
func (s *Server) Tokens() cost.Tokens {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.tokens
}

// Replies counts the scripted replies so far, failures aside.
func (s *Server) Replies() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.replies
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Upgrade") != "" {
		// This sends Codex from WebSockets straight to plain HTTP.
		w.WriteHeader(http.StatusUpgradeRequired)
		return
	}
	at := slices.IndexFunc(wires, func(format wire) bool { return format.serves(r.URL.Path) })
	if at < 0 || r.Method != http.MethodPost {
		http.NotFound(w, r)
		return
	}
	format := wires[at]
	body, err := io.ReadAll(r.Body)
	request := &Request{Path: r.URL.Path, Header: r.Header, Body: string(body), At: time.Now()}
	if err = cmp.Or(err, format.parse(request)); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}

	if len(request.tools) == 0 {
		format.reply(w, request, reply{id: "aside", text: "Sample task"})
		return
	}
	s.mu.Lock()
	s.requests = append(s.requests, *request)
	step := next(s.scripts, request.conversation)
	for step.action == hang {
		s.mu.Unlock()
		select {
		case <-step.release:
		case <-r.Context().Done():
			return
		case <-s.closing:
			return
		}
		s.mu.Lock()
		step = next(s.scripts, request.conversation)
	}
	if step.action == fail {
		s.mu.Unlock()
		step.fault.announce(w.Header())
		format.fail(w, step.fault)
		return
	}
	s.replies++
	s.tokens = s.tokens.Plus(step.tokens)
	answer := request.answer(step)
	answer.id = rand.Text()
	if s.quota != nil {
		announceQuota(w.Header(), *s.quota, "allowed")
	}
	s.mu.Unlock()
	format.reply(w, request, answer)
}

type object = map[string]any

func sendJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprint(w, encode(body))
}

// sendEvent sends one server-sent event, named after its type if it has one.
func sendEvent(w http.ResponseWriter, event object) {
	w.Header().Set("Content-Type", "text/event-stream")
	if name, ok := event["type"]; ok {
		fmt.Fprintf(w, "event: %s\n", name)
	}
	fmt.Fprintf(w, "data: %s\n\n", encode(event))
}

func encode(value any) string {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return strings.TrimSpace(encoded.String())
}
