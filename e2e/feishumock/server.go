// Package feishumock stands in for Feishu on loopback: its REST API with the
// documented limits and errors, its long connection, and app creation by QR code.
package feishumock

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"
)

// The one app that the server knows, and the person who made it.
const (
	AppID     = "cli_mock"
	AppSecret = "mock-app-secret-0123"
	Owner     = "ou_owner"
)

const (
	largestCard  = 30 << 10
	largestText  = 150 << 10
	mostElements = 200
)

// Message is a message that was sent, as it reads now.
type Message struct {
	ID, To, ToType, Type, Content string
	// Token is the access token that sent it.
	Token string
	// File is the content of a file message.
	File  string
	Edits int
}

// Server is the service. Its methods are safe for concurrent use.
type Server struct {
	URL string
	// Mux takes further endpoints.
	Mux *http.ServeMux
	// PerSecond is the limit on sends to one chat and on edits of one card. Set it before the first call.
	PerSecond int

	mu        sync.Mutex
	token     int
	users     []string
	messages  []*Message
	byKey     map[string]*Message
	files     map[string]string
	recent    map[string][]time.Time
	throttled int
	refuse    func(Message) int
	lose      int
	scanned   bool
	events
}

// Start serves until the test ends.
func Start(t interface{ Cleanup(func()) }) *Server {
	s := &Server{Mux: http.NewServeMux(), PerSecond: 5, byKey: map[string]*Message{}, files: map[string]string{}, recent: map[string][]time.Time{}}
	s.Mux.HandleFunc("POST /open-apis/auth/v3/tenant_access_token/internal", s.grantToken)
	s.Mux.HandleFunc("POST /open-apis/im/v1/messages", s.api(s.send))
	s.Mux.HandleFunc("PATCH /open-apis/im/v1/messages/{id}", s.api(s.patch))
	s.Mux.HandleFunc("POST /open-apis/im/v1/files", s.api(s.upload))
	s.Mux.HandleFunc("POST /oauth/v1/app/registration", s.register)
	s.Mux.HandleFunc("POST /callback/ws/endpoint", s.endpoint)
	s.Mux.HandleFunc("GET /ws", s.connect)
	server := httptest.NewServer(s.Mux)
	s.URL = server.URL
	t.Cleanup(func() { s.Drop(); server.Close() })
	return s
}

func (s *Server) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

// Messages returns every message so far, oldest first.
func (s *Server) Messages() (all []Message) {
	s.locked(func() {
		for _, message := range s.messages {
			all = append(all, *message)
		}
	})
	return all
}

// Throttled counts the calls that broke a rate limit.
func (s *Server) Throttled() (count int) {
	s.locked(func() { count = s.throttled })
	return count
}

// Refuse has each send or edit fail with the code that refuse returns, unless that is 0. Nil ends it.
func (s *Server) Refuse(refuse func(Message) int) { s.locked(func() { s.refuse = refuse }) }

// LoseAnswers lets the next calls take effect, then drops their connections unanswered.
func (s *Server) LoseAnswers(count int) { s.locked(func() { s.lose = count }) }

// RevokeToken makes the app's access token invalid before its time.
func (s *Server) RevokeToken() { s.locked(func() { s.token++ }) }

// AcceptUser lets a user's access token send messages.
func (s *Server) AcceptUser(token string) { s.locked(func() { s.users = append(s.users, token) }) }

// Scan is the owner confirming the QR code that creates the app.
func (s *Server) Scan() { s.locked(func() { s.scanned = true }) }

type object = map[string]any

func reply(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // it fails only when the client has gone
}

func (s *Server) appToken() string { return fmt.Sprint("t-", s.token) }

func (s *Server) grantToken(w http.ResponseWriter, r *http.Request) {
	var app map[string]string
	if json.NewDecoder(r.Body).Decode(&app) != nil || app["app_id"] != AppID || app["app_secret"] != AppSecret {
		reply(w, http.StatusOK, object{"code": 10014, "msg": "app secret invalid"})
		return
	}
	s.locked(func() {
		reply(w, http.StatusOK, object{"code": 0, "tenant_access_token": s.appToken(), "expire": 7200})
	})
}

func bearer(r *http.Request) string {
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}

// api checks the token, and wraps a call's data or error code.
func (s *Server) api(serve func(*http.Request) (data object, code int)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		data, code := object{}, 99991663
		if bearer(r) == s.appToken() || slices.Contains(s.users, bearer(r)) {
			data, code = serve(r)
		}
		if s.lose > 0 {
			s.lose--
			panic(http.ErrAbortHandler)
		}
		if code != 0 {
			reply(w, http.StatusBadRequest, object{"code": code, "msg": "refused"})
			return
		}
		reply(w, http.StatusOK, object{"code": 0, "data": data})
	}
}

func (s *Server) send(r *http.Request) (object, int) {
	var body map[string]string
	if json.NewDecoder(r.Body).Decode(&body) != nil || body["receive_id"] == "" || len(body["uuid"]) > 50 {
		return nil, 230001
	}
	if first := s.byKey["uuid/"+body["uuid"]]; first != nil && body["uuid"] != "" {
		return object{"message_id": first.ID}, 0
	}
	message := &Message{
		ID: fmt.Sprint("om_", len(s.messages)+1), To: body["receive_id"], ToType: r.URL.Query().Get("receive_id_type"),
		Type: body["msg_type"], Content: body["content"], Token: bearer(r),
	}
	if code := s.admit(*message, message.To); code != 0 {
		return nil, code
	}
	message.File = s.files[message.Content]
	s.messages, s.byKey[message.ID], s.byKey["uuid/"+body["uuid"]] = append(s.messages, message), message, message
	return object{"message_id": message.ID}, 0
}

func (s *Server) patch(r *http.Request) (object, int) {
	var body map[string]string
	message := s.byKey[r.PathValue("id")]
	if json.NewDecoder(r.Body).Decode(&body) != nil || message == nil || !strings.Contains(message.Content, `"update_multi":true`) {
		return nil, 230001
	}
	edited := *message
	edited.Content, edited.Edits = body["content"], edited.Edits+1
	code := s.admit(edited, message.ID)
	if code == 0 {
		*message = edited
	}
	return object{}, code
}

// admit applies the limits on a message's content, and on the rate of calls for one chat or card.
func (s *Server) admit(message Message, counted string) (code int) {
	s.recent[counted] = slices.DeleteFunc(s.recent[counted], func(at time.Time) bool { return time.Since(at) >= time.Second })
	isCard := message.Type == "interactive"
	switch {
	case len(s.recent[counted]) >= s.PerSecond:
		s.throttled++
		return 230020
	case len(message.Content) > largestText, isCard && len(message.Content) > largestCard:
		return 230025
	case !json.Valid([]byte(message.Content)), isCard && strings.Count(message.Content, `"tag":`) > mostElements:
		return 230099
	case s.refuse != nil:
		code = s.refuse(message)
	}
	s.recent[counted] = append(s.recent[counted], time.Now())
	return code
}

func (s *Server) upload(r *http.Request) (object, int) {
	file, _, err := r.FormFile("file")
	if err != nil || r.FormValue("file_name") == "" {
		return nil, 234001
	}
	defer file.Close()
	content, _ := io.ReadAll(file) // the form is already read whole
	key := fmt.Sprint("file_", len(s.files)+1)
	s.files[fmt.Sprintf(`{"file_key":%q}`, key)] = string(content)
	return object{"file_key": key}, 0
}

func (s *Server) register(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case r.FormValue("action") == "begin":
		reply(w, http.StatusOK, object{"device_code": "device", "verification_uri_complete": s.URL + "/page?user_code=ABCD", "interval": 1, "expire_in": 600})
	case r.FormValue("device_code") != "device":
		reply(w, http.StatusBadRequest, object{"error": "expired_token"})
	case !s.scanned:
		reply(w, http.StatusBadRequest, object{"error": "authorization_pending"})
	default:
		reply(w, http.StatusOK, object{"client_id": AppID, "client_secret": AppSecret, "user_info": object{"open_id": Owner, "tenant_brand": "feishu"}})
	}
}
