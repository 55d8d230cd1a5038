// Package wechatmock stands in for WeChat's iLink bot API on loopback: login by
// QR code, the long poll with its cursor, and the limits that users have measured.
package wechatmock

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"time"
	"unicode/utf16"
)

// The one bot that the server knows, and the person who scanned for it.
const (
	Token = "mock-bot-token-0123"
	Owner = "owner@im.wechat"
	// Digits are what the phone shows during login.
	Digits = "4711"
)

const (
	ration      = 10
	longestText = 4000
	pollHold    = 35 * time.Second
)

type object = map[string]any

// Server is the service. Its methods are safe for concurrent use.
type Server struct {
	URL string
	// PerSecond is how many sends in one second bring a penalty. Set it before the first call.
	PerSecond int

	server  *httptest.Server
	mu      sync.Mutex
	updates []object
	arrived chan struct{}
	// replay has the next poll go back this many messages before its cursor.
	replay                   int
	sent, clientIDs          []string
	recent                   []time.Time
	left, throttled, swallow int
	revoked, scanned         bool
}

// Start serves until the test ends.
func Start(t interface{ Cleanup(func()) }) *Server {
	s := &Server{PerSecond: 3, arrived: make(chan struct{})}
	var mux http.ServeMux
	mux.HandleFunc("POST /ilink/bot/getupdates", s.api(s.poll))
	mux.HandleFunc("POST /ilink/bot/sendmessage", s.api(s.send))
	mux.HandleFunc("POST /ilink/bot/get_bot_qrcode", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, object{"qrcode": "code", "qrcode_img_content": s.URL + "/q/code"})
	})
	mux.HandleFunc("GET /ilink/bot/get_qrcode_status", s.loginStatus)
	s.server = httptest.NewServer(&mux)
	s.URL = s.server.URL
	t.Cleanup(func() { s.Revoke(); s.server.Close() })
	return s
}

func (s *Server) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

// notify changes the server and wakes the polls that it holds.
func (s *Server) notify(change func()) {
	s.locked(func() {
		change()
		close(s.arrived)
		s.arrived = make(chan struct{})
	})
}

// Say is a user writing to the bot. The owner's message renews the bot's ration.
func (s *Server) Say(from, text string) {
	s.Deliver(from, object{"type": 1, "text_item": object{"text": text}})
}

// Deliver is Say for an item of any kind.
func (s *Server) Deliver(from string, item map[string]any) {
	s.notify(func() {
		// Ids are past the range that a float holds exactly.
		s.updates = append(s.updates, object{
			"message_id": 1<<63 + uint64(len(s.updates)), "from_user_id": from, "message_type": 1,
			"context_token": fmt.Sprint("context-", len(s.updates)), "item_list": []object{item},
		})
		if from == Owner {
			s.left = ration
		}
	})
}

// Replay has the last messages delivered again, newest first.
func (s *Server) Replay(count int) { s.notify(func() { s.replay = count }) }

// Drop cuts every connection.
func (s *Server) Drop() { s.server.CloseClientConnections() }

// Revoke makes the token stale, as binding another bot does.
func (s *Server) Revoke() { s.notify(func() { s.revoked = true }) }

// Exhaust refuses every send until the owner writes, as after 24 hours of silence.
func (s *Server) Exhaust() { s.locked(func() { s.left = 0 }) }

// Swallow answers the next sends with success but no id, and delivers none of them.
func (s *Server) Swallow(count int) { s.locked(func() { s.swallow = count }) }

// Scan is the owner scanning the code. The phone then shows Digits.
func (s *Server) Scan() { s.locked(func() { s.scanned = true }) }

// Sent returns the texts that reached the owner, oldest first.
func (s *Server) Sent() (texts []string) {
	s.locked(func() { texts = slices.Clone(s.sent) })
	return texts
}

// Throttled counts the sends that were refused for a limit.
func (s *Server) Throttled() (count int) {
	s.locked(func() { count = s.throttled })
	return count
}

func reply(w http.ResponseWriter, body object) {
	_ = json.NewEncoder(w).Encode(body) // it fails only when the client has gone
}

var staleToken = object{"errcode": -14, "errmsg": "session timeout"}

func (s *Server) api(serve func(*http.Request) object) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+Token || r.Header.Get("AuthorizationType") != "ilink_bot_token" || r.Header.Get("X-WECHAT-UIN") == "" {
			reply(w, staleToken)
			return
		}
		reply(w, serve(r))
	}
}

func (s *Server) poll(r *http.Request) object {
	var body struct {
		Cursor string `json:"get_updates_buf"`
	}
	if json.NewDecoder(r.Body).Decode(&body) != nil {
		return object{"ret": -1}
	}
	seen, _ := strconv.Atoi(body.Cursor) // an empty cursor is the start
	for hold := time.After(pollHold); ; {
		var answer object
		var arrived chan struct{}
		s.locked(func() {
			news := slices.Clone(s.updates[max(seen-s.replay, 0):])
			if arrived = s.arrived; s.revoked {
				answer = staleToken
			} else if len(news) > 0 {
				if s.replay > 0 {
					slices.Reverse(news)
				}
				answer, s.replay = object{"ret": 0, "msgs": news, "get_updates_buf": strconv.Itoa(len(s.updates))}, 0
			}
		})
		if answer != nil {
			return answer
		}
		select {
		case <-arrived:
			continue
		case <-hold:
		case <-r.Context().Done():
		}
		return object{"ret": 0}
	}
}

func (s *Server) send(r *http.Request) object {
	var body struct {
		Msg struct {
			To       string `json:"to_user_id"`
			ClientID string `json:"client_id"`
			Context  string `json:"context_token"`
			Items    []struct {
				Text struct{ Text string } `json:"text_item"`
			} `json:"item_list"`
		}
	}
	err, message := json.NewDecoder(r.Body).Decode(&body), &body.Msg
	s.mu.Lock()
	defer s.mu.Unlock()
	s.recent = append(slices.DeleteFunc(s.recent, func(at time.Time) bool { return time.Since(at) >= time.Second }), time.Now())
	switch {
	case s.revoked:
		return staleToken
	case err != nil, message.To != Owner, len(message.Items) != 1, len(utf16.Encode([]rune(message.Items[0].Text.Text))) > longestText:
		return object{"ret": -1, "errmsg": "bad message"}
	case s.left == 0, message.Context == "", len(s.recent) >= s.PerSecond:
		s.throttled++
		s.left = 0
		return object{"ret": -2}
	case s.swallow > 0:
		s.swallow--
		return object{"ret": 0}
	case !slices.Contains(s.clientIDs, message.ClientID):
		s.left--
		s.sent, s.clientIDs = append(s.sent, message.Items[0].Text.Text), append(s.clientIDs, message.ClientID)
	}
	return object{"ret": 0, "message_id": len(s.sent)}
}

func (s *Server) loginStatus(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case !s.scanned:
		reply(w, object{"status": "wait"})
	case r.FormValue("verify_code") != Digits:
		reply(w, object{"status": "need_verifycode"})
	default:
		reply(w, object{"status": "confirmed", "bot_token": Token, "ilink_bot_id": "bot@im.bot", "baseurl": s.URL, "ilink_user_id": Owner})
	}
}
