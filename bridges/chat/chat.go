// Package chat is the one conversation between the paired owner and the router,
// whichever service carries it. A Hub keeps one conversation for each paired chat.
//
// What comes in is stored before it is acknowledged (inbox.go). What goes out is
// derived from the tasks as they are (thread.go, courier.go), so that sleep or a
// restart loses nothing and sends nothing stale.
package chat

import (
	"context"
	"errors"
	"net/http"
	"time"

	"troika/router/config"
	"troika/router/store"
)

// Provider is one chat service.
type Provider struct {
	// Name is its key under channels in the config.
	Name string
	// Gap is the least time between two calls that send or edit.
	Gap time.Duration
	// Room is how many characters of a long text fit one card.
	Room int
	// Account reads its account from the config, with placeholders unfilled. Settings is the reverse.
	Account  func(config.Channels) *Account
	Settings func(Account) any
	Open     func(account Account, client *http.Client, memory Memory) Transport
	// Scan pairs by QR code. baseURL is empty for the service's own.
	Scan func(ctx context.Context, client *http.Client, baseURL string, guide Guide) (Account, error)
}

// Account is a bot, and the one person whom it hears.
type Account struct {
	AppID   string `json:"app_id,omitempty"`
	Secret  string `json:"secret,omitempty"`
	Owner   string `json:"owner,omitempty"`
	BaseURL string `json:"base_url,omitempty"`
}

// Transport carries one account's messages. It is safe for concurrent use.
type Transport interface {
	// Listen holds one connection until it fails or ctx ends.
	Listen(ctx context.Context, listener Listener) error
	// Spare is how many more messages may be sent before the owner writes again.
	Spare() int
	// Fits reports whether several cards can go as one message.
	Fits(cards []Card) bool
	// Send sends one message and returns its id. A repeat has the same key.
	Send(ctx context.Context, key string, cards []Card) (id string, err error)
}

// Editor is a Transport that can also change what it sent, and send files.
type Editor interface {
	Edit(ctx context.Context, id string, card Card) error
	Attach(ctx context.Context, key string, file File) error
}

// Listener takes what a connection brings. After an error the event must not be acknowledged.
type Listener interface {
	Connected()
	// Receive stores a message. fresh is false for a stranger's, and for one seen before.
	Receive(message Inbound) (fresh bool, err error)
	// Tap stores a tap on a button, and returns what to say of it within two seconds.
	Tap(tap Inbound) (Outcome, error)
}

// Inbound is a message, or a tap on a button.
type Inbound struct {
	// ID is the same in every delivery.
	ID   string `json:"id"`
	From string `json:"from,omitempty"`
	// Text is the message, or what was typed beside the button.
	Text string `json:"text,omitempty"`
	// Number is that of the tapped choice.
	Number int `json:"number,omitempty"`
	// Card is the id of the message that was tapped or replied to.
	Card string `json:"card,omitempty"`
	// Media says that the message held more than text.
	Media bool `json:"media,omitempty"`
}

// Outcome is a sentence on what came of an Inbound.
type Outcome struct {
	Text   string
	Failed bool
	// told says that a card says the same, so that no message need be spent on it.
	told bool
}

// What a Transport wraps to say how a call failed.
var (
	// ErrContent is a message that the service will never take as it is.
	ErrContent = errors.New("its content was refused")
	// ErrGone is a message that can no longer be edited.
	ErrGone = errors.New("the message can no longer be changed")
	// ErrHeld means that nothing more may be sent until the owner writes.
	ErrHeld = errors.New("no more may be sent until you write to the bot")
	// ErrUnconfirmed is a message that was taken, with no sign that it was delivered.
	ErrUnconfirmed = errors.New("its delivery was not confirmed")
	// ErrUnanswered is a call that ended in neither a yes nor a no, and so may have taken effect. It is tried again.
	ErrUnanswered = errors.New("no clear answer came")
	// ErrSignedOut means that the account's secret is not, or is no longer, good.
	ErrSignedOut = errors.New("the chat refused the credentials")
)

// Memory is one account's own part of the engine's database.
type Memory struct {
	store  *store.Store
	prefix string
}

// Recall returns what is kept under key, or the zero value.
func Recall[T any](m Memory, key string) (T, error) { return store.Fact[T](m.store, m.prefix+key) }

// Keep stores a value under key.
func (m Memory) Keep(key string, value any) error { return m.store.Put(m.prefix+key, value) }

func (m Memory) forget(key string) error { return m.store.Delete(m.prefix + key) }

func recallAll[T any](m Memory, prefix string) ([]T, error) {
	return store.Facts[T](m.store, m.prefix+prefix)
}
