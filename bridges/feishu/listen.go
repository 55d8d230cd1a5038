package feishu

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gorilla/websocket"
	larkevent "github.com/larksuite/oapi-sdk-go/v3/event"
	"github.com/larksuite/oapi-sdk-go/v3/event/dispatcher"
	"github.com/larksuite/oapi-sdk-go/v3/event/dispatcher/callback"
	"github.com/larksuite/oapi-sdk-go/v3/ws"

	"troika/bridges/chat"
	"troika/bridges/feishu/openapi"
)

const connectLimit = 15 * time.Second

// Listen leaves reconnecting to its caller, since the SDK waits up to two minutes between tries.
func (t *transport) Listen(ctx context.Context, listener chat.Listener) error {
	client := t.unused
	if client == nil {
		client = t.newClient(listener)
	}
	t.unused = client
	client.SetOnReady(func() {
		t.unused = nil
		listener.Connected()
	})
	err := client.Start(ctx)
	if ctx.Err() != nil {
		t.unused = nil
	}
	if _, final := errors.AsType[*ws.ClientError](err); final {
		// The same kind of error also means too many connections, which passes.
		if _, refusal := t.api.Token(ctx); openapi.CodeOf(refusal) != 0 {
			return fmt.Errorf("%w; check the app's id and secret, or pair again: %w", chat.ErrSignedOut, refusal)
		}
	}
	return fmt.Errorf("connect to Feishu: %w", cmp.Or(err, errors.New("the connection was closed")))
}

func (t *transport) newClient(listener chat.Listener) *ws.Client {
	events := dispatcher.NewEventDispatcher("", "").
		OnCustomizedEvent("im.message.receive_v1", func(_ context.Context, event *larkevent.EventReq) (err error) {
			if message, private := readMessage(event.Body); private {
				_, err = listener.Receive(message)
			}
			return err
		}).
		OnP2CardActionTrigger(func(_ context.Context, event *callback.CardActionTriggerEvent) (*callback.CardActionTriggerResponse, error) {
			response := &callback.CardActionTriggerResponse{}
			tap, whole := readTap(event)
			if !whole {
				return response, nil
			}
			outcome, err := listener.Tap(tap)
			if outcome.Text != "" {
				response.Toast = &callback.Toast{Type: "success", Content: outcome.Text}
			}
			if outcome.Failed {
				response.Toast.Type = "error"
			}
			return response, err
		})
	dialer := &websocket.Dialer{HandshakeTimeout: connectLimit}
	if transport, ok := t.api.HTTP.Transport.(*http.Transport); ok {
		dialer.Proxy = transport.Proxy
	}
	return ws.NewClient(t.api.AppID, t.api.AppSecret,
		ws.WithDomain(t.api.Root()), ws.WithEventHandler(events), ws.WithAutoReconnect(false), ws.WithLogger(silence{}),
		ws.WithHttpClient(&http.Client{Transport: t.api.HTTP.Transport, Timeout: connectLimit}), ws.WithWebSocketDialer(dialer))
}

// silence keeps the SDK from logging what users write.
type silence struct{}

func (silence) Debug(context.Context, ...any) {}
func (silence) Info(context.Context, ...any)  {}
func (silence) Warn(context.Context, ...any)  {}
func (silence) Error(context.Context, ...any) {}

// readMessage reads a message event. private is false for any but a message in a private chat.
func readMessage(payload []byte) (message chat.Inbound, private bool) {
	var envelope struct {
		Event struct {
			Sender struct {
				ID struct {
					OpenID string `json:"open_id"`
				} `json:"sender_id"`
			}
			Message struct {
				ID       string `json:"message_id"`
				Parent   string `json:"parent_id"`
				ChatType string `json:"chat_type"`
				Type     string `json:"message_type"`
				Content  string
				Mentions []struct{ Key, Name string }
			}
		}
	}
	if json.Unmarshal(payload, &envelope) != nil {
		return message, false
	}
	received := envelope.Event.Message
	message = chat.Inbound{ID: received.ID, From: envelope.Event.Sender.ID.OpenID, Card: received.Parent}
	message.Text, message.Media = readContent(received.Type, received.Content)
	for _, mention := range slices.Backward(received.Mentions) { // @_user_10 goes before @_user_1
		message.Text = strings.ReplaceAll(message.Text, mention.Key, "@"+mention.Name)
	}
	return message, !strings.Contains(received.ChatType, "group") && received.ID != ""
}

// readContent returns a message's text. The app turns what has a list or a link into rich text by itself.
func readContent(kind, content string) (text string, media bool) {
	var body struct {
		Text, Title string
		Content     [][]struct {
			Tag, Text, Href string
			Mention         string `json:"user_id"`
		}
	}
	if kind != "text" && kind != "post" || json.Unmarshal([]byte(content), &body) != nil {
		return "", true
	}
	lines := []string{body.Text + body.Title}
	for _, paragraph := range body.Content {
		var line strings.Builder
		for _, piece := range paragraph {
			line.WriteString(piece.Text + piece.Mention)
			if piece.Href != "" && piece.Href != piece.Text {
				line.WriteString(" (" + piece.Href + ")")
			}
			media = media || piece.Tag == "img" || piece.Tag == "media"
		}
		lines = append(lines, line.String())
	}
	return strings.TrimSpace(strings.Join(lines, "\n")), media
}

func readTap(trigger *callback.CardActionTriggerEvent) (tap chat.Inbound, whole bool) {
	event := trigger.Event
	if event == nil || event.Operator == nil || event.Action == nil || event.Context == nil {
		return tap, false
	}
	number, _ := event.Action.Value[choiceKey].(string)
	tap = chat.Inbound{From: event.Operator.OpenID, Card: event.Context.OpenMessageID}
	if trigger.EventV2Base != nil && trigger.EventV2Base.Header != nil {
		tap.ID = trigger.EventV2Base.Header.EventID
	}
	tap.ID = cmp.Or(tap.ID, rand.Text())
	tap.Number, _ = strconv.Atoi(number)
	tap.Text, _ = event.Action.FormValue[inputName(tap.Number)].(string)
	return tap, tap.Number > 0
}
