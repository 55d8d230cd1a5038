package wechat

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"time"

	"troika/bridges/chat"
)

const (
	defaultURL = "https://ilinkai.weixin.qq.com"
	// protocol is the version of Tencent's own client that this one follows; packed is the same, a byte to each part.
	protocol, packed = "2.4.9", 2<<16 | 4<<8 | 9

	// pollLimit is well over the 35 s for which the service holds a poll.
	pollLimit     = 60 * time.Second
	callLimit     = 20 * time.Second
	largestAnswer = 8 << 20

	codeThrottled  = -2
	codeStaleToken = -14
)

type object = map[string]any

// api calls the iLink bot API. Login needs no token.
type api struct {
	http        *http.Client
	root, token string
}

func newAPI(client *http.Client, baseURL, token string) api {
	return api{client, strings.TrimRight(cmp.Or(baseURL, defaultURL), "/"), token}
}

// call posts body, or gets when it is nil.
func (a api) call(ctx context.Context, limit time.Duration, path string, body object, answer any) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	request, err := a.request(ctx, path, body)
	if err != nil {
		return err
	}
	response, err := a.http.Do(request)
	if err != nil {
		return fmt.Errorf("%w from WeChat: %w", chat.ErrUnanswered, err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(io.LimitReader(response.Body, largestAnswer))
	if err != nil {
		return fmt.Errorf("%w from WeChat: %w", chat.ErrUnanswered, err)
	}
	var result struct {
		Ret, Errcode int
		Errmsg       string
	}
	unreadable := json.Unmarshal(text, &result)
	switch {
	case result.Ret == codeStaleToken, result.Errcode == codeStaleToken, response.StatusCode == http.StatusUnauthorized:
		return fmt.Errorf("%w, perhaps since this WeChat account was bound to another bot; pair again", chat.ErrSignedOut)
	case result.Ret == codeThrottled, result.Errcode == codeThrottled:
		return chat.ErrHeld
	case result.Ret != 0, result.Errcode != 0:
		return fmt.Errorf("WeChat refused with code %d (%s)", cmp.Or(result.Errcode, result.Ret), result.Errmsg)
	case unreadable != nil, response.StatusCode != http.StatusOK:
		return fmt.Errorf("%w from WeChat, only HTTP %s", chat.ErrUnanswered, response.Status)
	}
	return json.Unmarshal(text, answer)
}

func (a api) request(ctx context.Context, path string, body object) (*http.Request, error) {
	method, encoded := http.MethodGet, []byte{}
	if body != nil {
		if a.token != "" {
			body["base_info"] = object{"channel_version": protocol, "bot_agent": "Troika"}
		}
		method = http.MethodPost
		encoded, _ = json.Marshal(body) // plain values always encode
	}
	request, err := http.NewRequestWithContext(ctx, method, a.root+"/ilink/bot/"+path, bytes.NewReader(encoded))
	if err != nil {
		return nil, err
	}
	request.Header.Set("iLink-App-Id", "bot")
	request.Header.Set("iLink-App-ClientVersion", strconv.Itoa(packed))
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("AuthorizationType", "ilink_bot_token")
		request.Header.Set("X-WECHAT-UIN", base64.StdEncoding.EncodeToString(fmt.Append(nil, rand.Uint32())))
	}
	if a.token != "" {
		request.Header.Set("Authorization", "Bearer "+a.token)
	}
	return request, nil
}
