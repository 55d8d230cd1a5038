package feishumock

import (
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/gorilla/websocket"
	"github.com/larksuite/oapi-sdk-go/v3/ws"
)

// ackWait stands for the service's 3 s, with room for a busy test machine.
const ackWait = 30 * time.Second

// Event is something that a user did.
type Event struct {
	payload []byte
	// resent says that it comes again until it is acknowledged, as a message does and a click does not.
	resent bool
}

// events is the long connection's state.
type events struct {
	socket      *websocket.Conn
	connections int
	// acks holds who waits for the answer to each frame on the present socket.
	acks    map[string]chan ws.Response
	unacked []*Event
}

func newEvent(kind string, event object) *Event {
	payload, _ := json.Marshal(object{"schema": "2.0", "header": object{"event_id": rand.Text(), "event_type": kind, "app_id": AppID}, "event": event})
	return &Event{payload: payload}
}

// Text is a text message in a user's private chat with the bot.
func Text(from, text string) *Event { return Incoming(from, "text", object{"text": text}, nil) }

// Incoming is a message of any type. fields add to or replace those of the event's message.
func Incoming(from, kind string, content, fields map[string]any) *Event {
	encoded, _ := json.Marshal(content)
	message := object{"message_id": "om_" + rand.Text(), "chat_id": "oc_private", "chat_type": "p2p", "message_type": kind, "content": string(encoded)}
	maps.Copy(message, fields)
	event := newEvent("im.message.receive_v1", object{"sender": object{"sender_id": object{"open_id": from}, "sender_type": "user"}, "message": message})
	event.resent = true
	return event
}

// Click is a tap on a card's button, with words in the input of its form.
func Click(from string, button Button, words string) *Event {
	action := object{"tag": "button", "value": button.Value}
	if button.Input != "" {
		action["form_value"] = object{button.Input: words}
	}
	return newEvent("card.action.trigger", object{"operator": object{"open_id": from}, "action": action, "context": object{"open_message_id": button.Message}})
}

// Deliver sends an event, which may have been sent before, and waits for its
// acknowledgement. It returns the toast in that, if any.
func (s *Server) Deliver(event *Event) (toast string, acknowledged bool) {
	id, ack := rand.Text(), make(chan ws.Response, 1)
	frame := ws.Frame{Method: int32(ws.FrameTypeData), Payload: event.payload, Headers: []ws.Header{
		{Key: ws.HeaderType, Value: "event"}, {Key: ws.HeaderMessageID, Value: id}, {Key: ws.HeaderSum, Value: "1"}, {Key: ws.HeaderSeq, Value: "0"},
	}}
	s.locked(func() {
		if event.resent && !slices.Contains(s.unacked, event) {
			s.unacked = append(s.unacked, event)
		}
		if s.socket == nil {
			close(ack)
			return
		}
		s.acks[id] = ack
		s.write(s.socket, frame)
	})
	var response ws.Response
	select {
	case response = <-ack:
	case <-time.After(ackWait):
	}
	if response.StatusCode != http.StatusOK {
		return "", false
	}
	s.locked(func() { s.unacked = slices.DeleteFunc(s.unacked, func(e *Event) bool { return e == event }) })
	var answer struct{ Toast struct{ Content string } }
	_ = json.Unmarshal(response.Data, &answer) // a message's acknowledgement has no data
	return answer.Toast.Content, true
}

func (s *Server) write(socket *websocket.Conn, frame ws.Frame) {
	encoded, _ := frame.Marshal()
	_ = socket.WriteMessage(websocket.BinaryMessage, encoded) // its reader sees a broken socket too
}

// Connections counts the long connections made so far, and says whether one is open.
func (s *Server) Connections() (count int, open bool) {
	s.locked(func() { count, open = s.connections, s.socket != nil })
	return count, open
}

// Drop cuts the long connection without a word.
func (s *Server) Drop() { s.locked(s.hangUp) }

func (s *Server) hangUp() {
	if s.socket != nil {
		_ = s.socket.Close() // it may be broken already
	}
	for _, ack := range s.acks {
		close(ack)
	}
	s.socket, s.acks = nil, map[string]chan ws.Response{}
}

func (s *Server) endpoint(w http.ResponseWriter, r *http.Request) {
	var app ws.BootstrapRequest
	if json.NewDecoder(r.Body).Decode(&app) != nil || app.AppID != AppID || app.AppSecret != AppSecret {
		reply(w, http.StatusOK, object{"code": 1000040345, "msg": "app_id or app_secret is invalid"})
		return
	}
	reply(w, http.StatusOK, object{"code": 0, "data": ws.Endpoint{
		Url:          "ws" + strings.TrimPrefix(s.URL, "http") + "/ws?device_id=1&service_id=1",
		ClientConfig: &ws.ClientConfig{ReconnectCount: -1, ReconnectInterval: 120, ReconnectNonce: 30, PingInterval: 120},
	}})
}

func (s *Server) connect(w http.ResponseWriter, r *http.Request) {
	socket, err := (&websocket.Upgrader{}).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	s.locked(func() {
		s.hangUp()
		s.socket = socket
		s.connections++
		for _, event := range s.unacked {
			go s.Deliver(event)
		}
	})
	for open := true; open; {
		var frame ws.Frame
		_, data, err := socket.ReadMessage()
		open = err == nil && frame.Unmarshal(data) == nil
		s.locked(func() {
			id := ws.Headers(frame.Headers).GetString(ws.HeaderMessageID)
			switch {
			case s.socket != socket:
			case !open:
				s.hangUp()
			case frame.Method == int32(ws.FrameTypeControl):
				s.write(socket, ws.Frame{Headers: []ws.Header{{Key: ws.HeaderType, Value: "pong"}}})
			case s.acks[id] != nil:
				var response ws.Response
				_ = json.Unmarshal(frame.Payload, &response) // nonsense is no acknowledgement
				s.acks[id] <- response
				delete(s.acks, id)
			}
		})
	}
}
