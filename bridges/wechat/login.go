package wechat

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"troika/bridges/chat"
)

// errExpired is a code that needs replacing.
var errExpired = errors.New("the code expired")

// login binds a new bot to the account that scans the code, and shows a new code when one expires.
func login(ctx context.Context, client *http.Client, baseURL string, guide chat.Guide) (chat.Account, error) {
	for {
		service := newAPI(client, baseURL, "")
		var code struct {
			ID      string `json:"qrcode"`
			Content string `json:"qrcode_img_content"`
		}
		if err := service.call(ctx, callLimit, "get_bot_qrcode?bot_type=3", object{"local_token_list": []string{}}, &code); err != nil {
			return chat.Account{}, err
		}
		if err := guide.Show(code.Content); err != nil {
			return chat.Account{}, err
		}
		account, err := awaitScan(ctx, service, code.ID, guide)
		if !errors.Is(err, errExpired) {
			account.BaseURL = cmp.Or(account.BaseURL, baseURL)
			return account, err
		}
	}
}

func awaitScan(ctx context.Context, service api, code string, guide chat.Guide) (chat.Account, error) {
	query := url.Values{"qrcode": {code}}
	for {
		var scan struct {
			Status   string `json:"status"`
			Redirect string `json:"redirect_host"`
			Token    string `json:"bot_token"`
			BaseURL  string `json:"baseurl"`
			User     string `json:"ilink_user_id"`
		}
		pause := time.After(proven / 4)
		// A poll that fails is as one that says to wait: the code is still good.
		_ = service.call(ctx, pollLimit, "get_qrcode_status?"+query.Encode(), nil, &scan)
		switch scan.Status {
		case "confirmed":
			if scan.Token == "" {
				return chat.Account{}, errors.New("WeChat confirmed the pairing but gave no token; pair again")
			}
			return chat.Account{Secret: scan.Token, Owner: scan.User, BaseURL: scan.BaseURL}, nil
		case "scaned":
			query.Del("verify_code")
			guide.Scanned()
		case "scaned_but_redirect":
			if root, err := url.Parse(service.root); err == nil && scan.Redirect != "" {
				service.root = root.Scheme + "://" + scan.Redirect
			}
			guide.Scanned()
		case "need_verifycode":
			digits, err := guide.AskCode(ctx)
			if err != nil {
				return chat.Account{}, err
			}
			query.Set("verify_code", digits)
		case "verify_code_blocked":
			return chat.Account{}, errors.New("WeChat was given too many wrong codes; pair again later")
		case "binded_redirect":
			return chat.Account{}, errors.New("WeChat says that this bot is bound already, and gives no new token; remove the bot in WeChat, then pair again")
		case "expired":
			return chat.Account{}, errExpired
		}
		select {
		case <-ctx.Done():
			return chat.Account{}, context.Cause(ctx)
		case <-pause:
		}
	}
}
