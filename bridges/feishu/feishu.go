// Package feishu carries the conversation over Feishu and Lark: cards out
// through the REST API, and messages and taps in over the SDK's long connection.
package feishu

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"time"

	"github.com/larksuite/oapi-sdk-go/v3/ws"

	"troika/bridges/chat"
	"troika/bridges/feishu/openapi"
	"troika/router/config"
)

// Provider describes the service to a chat.Hub.
func Provider() chat.Provider {
	return chat.Provider{
		Name: "feishu",
		// The limits are 5 calls a second, and 30 KB a card.
		Gap:  250 * time.Millisecond,
		Room: 3000,
		Account: func(channels config.Channels) *chat.Account {
			if f := channels.Feishu; f != nil {
				return &chat.Account{AppID: f.AppID, Secret: f.AppSecret, Owner: f.Owner, BaseURL: f.BaseURL}
			}
			return nil
		},
		Settings: func(a chat.Account) any {
			return config.Feishu{AppID: a.AppID, AppSecret: a.Secret, Owner: a.Owner, BaseURL: a.BaseURL}
		},
		Open: func(a chat.Account, client *http.Client, _ chat.Memory) chat.Transport {
			return &transport{api: &openapi.Client{BaseURL: a.BaseURL, AppID: a.AppID, AppSecret: a.Secret, HTTP: client}, owner: a.Owner}
		},
		Scan: createApp,
	}
}

type transport struct {
	api   *openapi.Client
	owner string
	// unused is a client that never got through. Each new one leaves a goroutine behind, so it is tried again.
	unused *ws.Client
}

func (*transport) Spare() int { return math.MaxInt }

func (*transport) Fits([]chat.Card) bool { return false }

func (t *transport) Send(ctx context.Context, key string, cards []chat.Card) (string, error) {
	id, err := t.api.Send(ctx, openapi.Message{To: t.owner, Type: "interactive", Content: render(cards[0]), UUID: key})
	return id, classify(err, nil)
}

func (t *transport) Edit(ctx context.Context, id string, card chat.Card) error {
	return classify(t.api.Patch(ctx, id, render(card)), chat.ErrGone)
}

func (t *transport) Attach(ctx context.Context, key string, file chat.File) error {
	fileKey, err := t.api.Upload(ctx, file.Name, file.Content)
	if err == nil {
		_, err = t.api.Send(ctx, openapi.Message{To: t.owner, Type: "file", Content: map[string]string{"file_key": fileKey}, UUID: key})
	}
	return classify(err, chat.ErrContent)
}

// classify marks the refusals that will not pass. Any that is not known to pass is marked as otherwise, if that is given.
func classify(err, otherwise error) error {
	refusal, refused := errors.AsType[*openapi.Error](err)
	switch {
	case err == nil, refused && refusal.Status == http.StatusTooManyRequests:
		return err
	case !refused, refusal.Status >= http.StatusInternalServerError, refusal.Code == 0 && refusal.Status == http.StatusOK:
		return fmt.Errorf("%w: %w", chat.ErrUnanswered, err)
	}
	switch refusal.Code {
	case openapi.UnsafeContent, openapi.PrivateContent, openapi.TooLong, openapi.BadCard:
		otherwise = chat.ErrContent
	case openapi.ChatRateLimit, openapi.AppRateLimit, openapi.MonthlyQuota, openapi.BadToken:
		return err
	}
	if otherwise == nil {
		return err
	}
	return fmt.Errorf("%w: %w", otherwise, err)
}
