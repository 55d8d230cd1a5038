// Package wechat carries the conversation over Tencent's iLink bot API, which has
// text alone and lets a bot send only a few messages for each one of the user's.
package wechat

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync"
	"time"

	"troika/bridges/chat"
	"troika/router/config"
)

const (
	// ration is how many messages follow one of the owner's. Users measure the limit at about 10.
	ration = 8
	// window is a little under the 24 hours in which the bot may write.
	window = 24*time.Hour - 5*time.Minute
	// gap keeps under the rate of sends that brings a penalty.
	gap = 1500 * time.Millisecond
	// proven is how long a poll must stay open to count as a connection, since it answers only with news.
	proven = time.Second
)

// Provider describes the service to a chat.Hub.
func Provider() chat.Provider {
	return chat.Provider{
		Name: "wechat",
		Gap:  gap,
		Room: 1800,
		Account: func(channels config.Channels) *chat.Account {
			if w := channels.WeChat; w != nil {
				return &chat.Account{Secret: w.Token, Owner: w.Owner, BaseURL: w.BaseURL}
			}
			return nil
		},
		Settings: func(a chat.Account) any { return config.WeChat{Token: a.Secret, Owner: a.Owner, BaseURL: a.BaseURL} },
		Open:     open,
		Scan:     login,
	}
}

// session is what must outlast a restart. It belongs to one token.
type session struct {
	Token  string `json:"token"`
	Cursor string `json:"cursor"`
	// Context is from the owner's last message, which came at Heard. Used counts the sends since.
	Context string    `json:"context"`
	Heard   time.Time `json:"heard"`
	Used    int       `json:"used"`
}

type transport struct {
	api    api
	owner  string
	memory chat.Memory

	mu      sync.Mutex
	session session
}

func open(account chat.Account, client *http.Client, memory chat.Memory) chat.Transport {
	t := &transport{api: newAPI(client, account.BaseURL, account.Secret), owner: account.Owner, memory: memory}
	t.session.Token = fmt.Sprintf("%.8x", sha256.Sum256([]byte(account.Secret)))
	// Without its session a bot only gets old messages again, which the inbox knows.
	if kept, err := chat.Recall[session](memory, "session"); err == nil && kept.Token == t.session.Token {
		t.session = kept
	}
	return t
}

func (t *transport) update(change func(*session) error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	before := t.session
	if err := change(&t.session); err != nil || t.session == before {
		return err
	}
	return t.memory.Keep("session", t.session)
}

func (t *transport) now() session {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.session
}

// update is one message from getupdates.
type update struct {
	ID      json.Number `json:"message_id"`
	From    string      `json:"from_user_id"`
	Group   string      `json:"group_id"`
	Type    int         `json:"message_type"`
	Created int64       `json:"create_time_ms"`
	Context string      `json:"context_token"`
	Items   []struct {
		Text  struct{ Text string } `json:"text_item"`
		Voice struct{ Text string } `json:"voice_item"`
	} `json:"item_list"`
}

// The types of a message, and the state of a whole one.
const (
	fromBot  = 2
	finished = 2
	textItem = 1
)

// Listen polls. The cursor moves on only when every message before it is stored.
func (t *transport) Listen(ctx context.Context, listener chat.Listener) error {
	holding := time.AfterFunc(pollLimit, listener.Connected)
	holding.Stop()
	defer holding.Stop()
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteRequest: func(httptrace.WroteRequestInfo) { holding.Reset(proven) }})
	for {
		var polled struct {
			Updates []update `json:"msgs"`
			Cursor  string   `json:"get_updates_buf"`
		}
		began := time.Now()
		if err := t.api.call(ctx, pollLimit, "getupdates", object{"get_updates_buf": t.now().Cursor}, &polled); err != nil {
			return err
		}
		listener.Connected()
		news := false
		err := t.update(func(s *session) error {
			for _, u := range polled.Updates {
				fresh, err := s.receive(u, listener)
				if news = news || fresh; err != nil {
					return err
				}
			}
			news = news || polled.Cursor != s.Cursor && len(polled.Updates) > 0
			s.Cursor = cmp.Or(polled.Cursor, s.Cursor)
			return nil
		})
		if err != nil {
			return err
		}
		if !news {
			// A server that answers at once with nothing must not be asked in a tight loop.
			select {
			case <-ctx.Done():
			case <-time.After(proven/4 - time.Since(began)):
			}
		}
	}
}

// receive hands on a message. A new one of the owner's renews the ration.
func (s *session) receive(u update, listener chat.Listener) (fresh bool, err error) {
	if u.Type == fromBot || u.Group != "" {
		return false, nil
	}
	message := chat.Inbound{ID: u.ID.String(), From: u.From}
	var texts []string
	for _, item := range u.Items {
		text := item.Text.Text + item.Voice.Text
		texts, message.Media = append(texts, text), message.Media || text == ""
	}
	if message.Text = strings.Join(texts, "\n"); message.ID == "" {
		message.ID = fmt.Sprintf("%d-%.8x", u.Created, sha256.Sum256([]byte(u.Context+message.Text)))
	}
	if fresh, err = listener.Receive(message); fresh {
		s.Context, s.Heard, s.Used = cmp.Or(u.Context, s.Context), time.Now(), 0
	}
	return fresh, err
}

func (t *transport) Spare() int {
	s := t.now()
	if !s.Heard.IsZero() && time.Since(s.Heard.Round(0)) > window {
		return 0
	}
	return max(ration-s.Used, 0)
}

func (*transport) Fits(cards []chat.Card) bool {
	const roomForNumbers = 300
	return length(render(cards)) <= longestText-roomForNumbers
}

func (t *transport) Send(ctx context.Context, key string, cards []chat.Card) (id string, err error) {
	for i, part := range split(render(cards)) {
		if i > 0 {
			select {
			case <-ctx.Done():
			case <-time.After(gap):
			}
		}
		if id, err = t.send(ctx, fmt.Sprint("troika-", key, "-", i), part); err != nil && i > 0 {
			// The choices in the earlier parts have arrived, and must keep their numbers.
			return "", fmt.Errorf("%w for the rest of a long message: %w", chat.ErrUnanswered, err)
		} else if err != nil {
			return "", err
		}
	}
	if id == "" || id == "0" {
		return "", fmt.Errorf("WeChat took a message, but %w", chat.ErrUnconfirmed)
	}
	return id, nil
}

func (t *transport) send(ctx context.Context, key, text string) (string, error) {
	before := t.now()
	var sent struct {
		ID json.RawMessage `json:"message_id"`
	}
	err := t.api.call(ctx, callLimit, "sendmessage", object{"msg": object{
		"to_user_id": t.owner, "client_id": key, "message_type": fromBot, "message_state": finished, "context_token": before.Context,
		"item_list": []object{{"type": textItem, "text_item": object{"text": text}}},
	}}, &sent)
	return strings.Trim(string(sent.ID), `"`), cmp.Or(err, t.update(func(s *session) error {
		if err == nil {
			s.Used++
		} else if errors.Is(err, chat.ErrHeld) && s.Heard.Equal(before.Heard) {
			s.Used = ration // trying again would lengthen the penalty
		}
		return nil
	}))
}
