// Package openapi is the part of Feishu's and Lark's REST API that Troika uses.
// The SDK's own client links every service, and goes on using a token that was refused.
package openapi

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"troika/bridges/harness"
)

// The two services' API roots.
const (
	FeishuURL = "https://open.feishu.cn"
	LarkURL   = "https://open.larksuite.com"
)

const (
	callLimit     = 30 * time.Second
	largestAnswer = 1 << 20
	jsonType      = "application/json; charset=utf-8"
)

// Client calls the API as one app. It is safe for concurrent use.
type Client struct {
	// BaseURL defaults to FeishuURL.
	BaseURL          string
	AppID, AppSecret string
	HTTP             *http.Client

	mu      sync.Mutex
	token   string
	expires time.Time
}

// Root returns the API's root, with no final slash.
func (c *Client) Root() string { return strings.TrimRight(cmp.Or(c.BaseURL, FeishuURL), "/") }

// AccountsRoot returns the root of the sign-in service that goes with the API's.
func (c *Client) AccountsRoot() string {
	if root := c.Root(); root != FeishuURL && root != LarkURL {
		return root
	}
	return strings.Replace(c.Root(), "//open.", "//accounts.", 1)
}

// Token returns the app's access token, which proves its id and secret.
func (c *Client) Token(ctx context.Context) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// The monotonic clock may stand still during sleep, so expires holds wall time alone.
	if time.Now().Before(c.expires) {
		return c.token, nil
	}
	var granted struct {
		Token  string `json:"tenant_access_token"`
		Expire int    `json:"expire"`
	}
	body := harness.Compact(map[string]string{"app_id": c.AppID, "app_secret": c.AppSecret})
	if err := c.do(ctx, call{http.MethodPost, "/auth/v3/tenant_access_token/internal", jsonType, body}, "", &granted); err != nil {
		return "", err
	}
	c.token, c.expires = granted.Token, time.Now().Round(0).Add(time.Duration(granted.Expire)*time.Second-time.Minute)
	return c.token, nil
}

type call struct {
	method, path, contentType, body string
}

// asApp makes a call with the app's token, and once more with a new one if that is refused.
func (c *Client) asApp(ctx context.Context, request call, answer any) error {
	for renewed := false; ; renewed = true {
		token, err := c.Token(ctx)
		if err != nil {
			return err
		}
		if err = c.do(ctx, request, token, answer); renewed || CodeOf(err) != BadToken {
			return err
		}
		c.mu.Lock()
		c.expires = time.Time{}
		c.mu.Unlock()
	}
}

func (c *Client) do(ctx context.Context, call call, token string, answer any) error {
	header := http.Header{"Content-Type": {call.contentType}}
	if token != "" {
		header.Set("Authorization", "Bearer "+token)
	}
	return c.exchange(ctx, call.method, c.Root()+"/open-apis"+call.path, header, call.body, &Error{}, answer)
}

// refusal is the form in which a service says no. That may come with any status, 200 included.
type refusal interface {
	error
	// given reports whether an answer held one.
	given(status int) bool
}

// exchange makes a request, and reads what comes back as a refusal or else as the answer.
func (c *Client) exchange(ctx context.Context, method, address string, header http.Header, body string, no refusal, answer any) error {
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = header
	response, err := c.HTTP.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(io.LimitReader(response.Body, largestAnswer))
	if err != nil {
		return err
	}
	if unreadable := json.Unmarshal(text, no); no.given(response.StatusCode) {
		return no
	} else if unreadable != nil || response.StatusCode != http.StatusOK {
		return &Error{Message: "HTTP " + response.Status + ", which is not an answer of the API", Status: response.StatusCode}
	}
	return json.Unmarshal(text, answer)
}

// The error codes that callers act on.
const (
	NotInGroup     = 230002
	OutOfReach     = 230013
	ChatRateLimit  = 230020
	UnsafeContent  = 230022
	TooLong        = 230025
	NoPermission   = 230027
	PrivateContent = 230028
	Muted          = 230053
	BadCard        = 230099
	AppRateLimit   = 99991400
	MonthlyQuota   = 99991403
	BadToken       = 99991663
	MissingScope   = 99991672
)

// Error is a call that the service refused.
type Error struct {
	Code    int    `json:"code"`
	Message string `json:"msg"`
	// Status is the answer's HTTP status.
	Status int `json:"-"`
}

func (e *Error) given(status int) bool {
	e.Status = status
	return e.Code != 0
}

func (e *Error) Error() string {
	advice := ""
	switch e.Code {
	case 0:
		return "Feishu answered " + e.Message
	case NotInGroup:
		advice = "; add the bot to the group"
	case OutOfReach:
		advice = "; add yourself to the app's availability and publish it again"
	case NoPermission, MissingScope:
		advice = "; grant the app that scope and publish it again"
	case Muted:
		advice = "; let the bot message you again in its chat settings"
	case MonthlyQuota:
		advice = "; the tenant's API calls for this month are used up"
	}
	return fmt.Sprintf("Feishu refused with code %d (%s)%s", e.Code, e.Message, advice)
}

// CodeOf returns the service's code for an error, or 0.
func CodeOf(err error) int {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Code
	}
	return 0
}
