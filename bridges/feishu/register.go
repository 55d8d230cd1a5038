package feishu

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"troika/bridges/chat"
	"troika/bridges/feishu/openapi"
)

// needs is what the new app is granted and subscribed to.
const needs = `{"scopes":{"tenant":["im:message:send_as_bot","im:message.p2p_msg:readonly","im:message:update","im:resource"]},` +
	`"events":{"items":{"tenant":["im.message.receive_v1"]}},"callbacks":{"items":["card.action.trigger"]}}`

// registration is any answer of the registration endpoint.
type registration struct {
	DeviceCode string `json:"device_code"`
	Page       string `json:"verification_uri_complete"`
	Interval   int    `json:"interval"`
	AppID      string `json:"client_id"`
	Secret     string `json:"client_secret"`
	User       struct {
		OpenID string `json:"open_id"`
		Brand  string `json:"tenant_brand"`
	} `json:"user_info"`
	Error       string `json:"error"`
	Description string `json:"error_description"`
}

// createApp has the user create an app by scanning a code. The SDK's own version of this cannot be given a proxy.
func createApp(ctx context.Context, client *http.Client, baseURL string, guide chat.Guide) (chat.Account, error) {
	api := &openapi.Client{BaseURL: baseURL, HTTP: client}
	begun, err := register(ctx, api, url.Values{"action": {"begin"}, "archetype": {"PersonalAgent"}, "auth_method": {"client_secret"}, "request_user_info": {"open_id"}})
	if err != nil {
		return chat.Account{}, err
	}
	page, err := url.Parse(begun.Page)
	if err != nil || begun.DeviceCode == "" {
		return chat.Account{}, fmt.Errorf("no code to scan came from Feishu (%s); pair an existing app by its id and secret", cmp.Or(begun.Description, begun.Error))
	}
	if err := guide.Show(withNeeds(page)); err != nil {
		return chat.Account{}, err
	}
	for interval := time.Duration(cmp.Or(begun.Interval, 5)) * time.Second; ; {
		select {
		case <-ctx.Done():
			return chat.Account{}, context.Cause(ctx)
		case <-time.After(interval):
		}
		polled, err := register(ctx, api, url.Values{"action": {"poll"}, "device_code": {begun.DeviceCode}})
		switch {
		case err != nil: // the code is still good when the network is back
		case polled.User.Brand == "lark" && api.Root() == openapi.FeishuURL:
			api.BaseURL = openapi.LarkURL
		case polled.AppID != "" && polled.Secret != "":
			return chat.Account{AppID: polled.AppID, Secret: polled.Secret, Owner: polled.User.OpenID, BaseURL: api.BaseURL}, nil
		case polled.Error == "slow_down":
			interval += 5 * time.Second
		case polled.Error == "access_denied":
			return chat.Account{}, errors.New("the app was declined on the phone")
		case polled.Error != "" && polled.Error != "authorization_pending":
			return chat.Account{}, fmt.Errorf("the code is no longer good (%s); start the pairing again", cmp.Or(polled.Description, polled.Error))
		}
	}
}

func withNeeds(page *url.URL) string {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = io.WriteString(packer, needs) // a buffer takes anything
	_ = packer.Close()
	query := page.Query()
	for name, value := range map[string]string{"from": "sdk", "tp": "sdk", "name": "Troika", "addons": base64.RawURLEncoding.EncodeToString(packed.Bytes())} {
		query.Set(name, value)
	}
	page.RawQuery = query.Encode()
	return page.String()
}

func register(ctx context.Context, api *openapi.Client, form url.Values) (answer registration, err error) {
	ctx, cancel := context.WithTimeout(ctx, connectLimit)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, api.AccountsRoot()+"/oauth/v1/app/registration", strings.NewReader(form.Encode()))
	if err != nil {
		return answer, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := api.HTTP.Do(request)
	if err != nil {
		return answer, fmt.Errorf("reach Feishu: %w", err)
	}
	defer response.Body.Close()
	if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&answer) != nil {
		return answer, fmt.Errorf("%s answered HTTP %s, and not as Feishu does", api.AccountsRoot(), response.Status)
	}
	return answer, nil
}
