package openapi

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const userTokenPath = "/open-apis/authen/v2/oauth/token"

// SignIn is a user's sign-in by the device flow, under way.
type SignIn struct {
	DeviceCode string `json:"device_code"`
	Link       string `json:"verification_uri_complete"`
	// Interval is the seconds between two polls.
	Interval int `json:"interval"`
}

// UserTokens let the app act as a user. Refresh works once, and gives the next pair.
type UserTokens struct {
	Access  string `json:"access_token"`
	Refresh string `json:"refresh_token"`
}

// OAuthError is a refusal by the sign-in service.
type OAuthError struct {
	Reason      string `json:"error"`
	Description string `json:"error_description"`
}

func (e *OAuthError) given(int) bool { return e.Reason != "" }

func (e *OAuthError) Error() string {
	return "Feishu refused the sign-in (" + cmp.Or(e.Description, e.Reason) + ")"
}

// BeginSignIn asks for a link at which a user grants scopes, for longer than one token lasts.
func (c *Client) BeginSignIn(ctx context.Context, scopes ...string) (SignIn, error) {
	var begun SignIn
	err := c.oauth(ctx, c.AccountsRoot()+"/oauth/v1/device_authorization", url.Values{"scope": {strings.Join(append(scopes, "offline_access"), " ")}}, &begun)
	return begun, err
}

// AwaitSignIn returns once the user has answered, or the link has expired.
func (c *Client) AwaitSignIn(ctx context.Context, begun SignIn) (UserTokens, error) {
	for pause := time.Duration(cmp.Or(begun.Interval, 5)) * time.Second; ; {
		var tokens UserTokens
		err := c.oauth(ctx, c.Root()+userTokenPath, url.Values{"grant_type": {"urn:ietf:params:oauth:grant-type:device_code"}, "device_code": {begun.DeviceCode}}, &tokens)
		refusal, _ := errors.AsType[*OAuthError](err)
		switch {
		case refusal != nil && refusal.Reason == "slow_down":
			pause += 5 * time.Second
		case refusal == nil || refusal.Reason != "authorization_pending":
			return tokens, err
		}
		select {
		case <-ctx.Done():
			return tokens, context.Cause(ctx)
		case <-time.After(pause):
		}
	}
}

// RefreshUser trades a refresh token for new tokens.
func (c *Client) RefreshUser(ctx context.Context, refresh string) (UserTokens, error) {
	var tokens UserTokens
	err := c.oauth(ctx, c.Root()+userTokenPath, url.Values{"grant_type": {"refresh_token"}, "refresh_token": {refresh}}, &tokens)
	return tokens, err
}

func (c *Client) oauth(ctx context.Context, address string, form url.Values, answer any) error {
	header := http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}
	// The token endpoint takes the secret in the form, and the other in the header.
	if form.Set("client_id", c.AppID); form.Has("grant_type") {
		form.Set("client_secret", c.AppSecret)
	} else {
		header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(c.AppID+":"+c.AppSecret)))
	}
	return c.exchange(ctx, http.MethodPost, address, header, form.Encode(), &OAuthError{}, answer)
}
