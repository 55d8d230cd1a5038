package openapi

import (
	"cmp"
	"context"
	"errors"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"

	"troika/bridges/harness"
)

// Message is one message to send.
type Message struct {
	// To is an open id, unless ToType names another kind, such as chat_id.
	To, ToType string
	// Type is text, interactive or file, and Content the JSON value that goes with it.
	Type    string
	Content any
	// UUID, of up to 50 characters, makes the service send at most once in an hour.
	UUID string
	// UserToken sends as that user, and not as the app.
	UserToken string
}

// Send sends a message and returns its id.
func (c *Client) Send(ctx context.Context, message Message) (id string, err error) {
	request := call{http.MethodPost, "/im/v1/messages?receive_id_type=" + cmp.Or(message.ToType, "open_id"), jsonType, harness.Compact(struct {
		To      string `json:"receive_id"`
		Type    string `json:"msg_type"`
		Content string `json:"content"`
		UUID    string `json:"uuid,omitempty"`
	}{message.To, message.Type, harness.Compact(message.Content), message.UUID})}
	var sent struct {
		Data struct {
			ID string `json:"message_id"`
		}
	}
	if message.UserToken != "" {
		err = c.do(ctx, request, message.UserToken, &sent)
	} else {
		err = c.asApp(ctx, request, &sent)
	}
	return sent.Data.ID, err
}

// Patch replaces a card that the app sent within the last 14 days.
func (c *Client) Patch(ctx context.Context, id string, card any) error {
	body := harness.Compact(map[string]string{"content": harness.Compact(card)})
	return c.asApp(ctx, call{http.MethodPatch, "/im/v1/messages/" + url.PathEscape(id), jsonType, body}, &struct{}{})
}

// Upload stores a file of up to 30 MB, and returns the key that a file message takes.
func (c *Client) Upload(ctx context.Context, name, content string) (key string, err error) {
	var body strings.Builder
	form := multipart.NewWriter(&body)
	if err := errors.Join(form.WriteField("file_type", "stream"), form.WriteField("file_name", name)); err != nil {
		return "", err
	}
	file, err := form.CreateFormFile("file", name)
	if err != nil {
		return "", err
	}
	_, err = file.Write([]byte(content))
	if err = errors.Join(err, form.Close()); err != nil {
		return "", err
	}
	var stored struct {
		Data struct {
			Key string `json:"file_key"`
		}
	}
	err = c.asApp(ctx, call{http.MethodPost, "/im/v1/files", form.FormDataContentType(), body.String()}, &stored)
	return stored.Data.Key, err
}
