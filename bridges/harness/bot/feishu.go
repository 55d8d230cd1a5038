package bot

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"troika/bridges/feishu/openapi"
	"troika/bridges/harness"
	"troika/bridges/host"
	"troika/credentials/environ"
	"troika/router/config"
	"troika/router/run"
)

// FeishuKind messages another bot in Feishu or Lark: as the user, since a bot
// hears no other in a private chat, or as an app that mentions it in a group.
const FeishuKind = "feishu-bot"

const (
	mostTries = 4
	// pause spaces out tries, and lets a bot act on one message before the next.
	pause = time.Second
)

type feishu struct{ harness.Courier }

// NewFeishu returns the adapter for a bot in Feishu.
func NewFeishu(name string, settings config.Adapter, _ environ.Env) run.Harness {
	f := &feishu{harness.NewCourier(name, settings, true)}
	f.Known.Untested = true
	if f.zcode() {
		f.Known.Title, f.Known.Vendor = "ZCode's bot", cmp.Or(settings.Vendor, "zhipu")
	}
	switch {
	case settings.Preset != "" && !f.zcode():
		f.Known.Missing = fmt.Sprintf("%.40q is not a preset: set adapters.%s.preset to zcode, or remove it", settings.Preset, name)
	case settings.App == nil:
		f.Known.Missing = fmt.Sprintf("it has no app to send with: run `troika pair feishu`, or set adapters.%s.app", name)
	case !strings.HasPrefix(settings.Chat, "oc_"):
		f.Known.Missing = fmt.Sprintf("it names no chat: set adapters.%s.chat to the chat's id, which starts with oc_", name)
	case !f.asUser() && (!strings.HasPrefix(settings.Mention, "ou_") || strings.ContainsAny(settings.Mention, `"<> `)):
		f.Known.Missing = fmt.Sprintf("a name mentions nobody: set adapters.%s.mention to the bot's open id, which starts with ou_", name)
	}
	return f
}

// PairedApp is the app of the paired Feishu chat, or nil.
func PairedApp(cfg *config.Config) *config.ChatApp {
	if paired := cfg.Channels.Feishu; paired != nil {
		return &config.ChatApp{ID: paired.AppID, Secret: paired.AppSecret, BaseURL: paired.BaseURL}
	}
	return nil
}

func (f *feishu) zcode() bool  { return f.Settings.Preset == "zcode" }
func (f *feishu) asUser() bool { return f.Settings.Mention == "" }

func (f *feishu) api(request run.Request) (*openapi.Client, error) {
	id, idErr := f.Expand(request, "app.id", f.Settings.App.ID)
	secret, secretErr := f.Expand(request, "app.secret", f.Settings.App.Secret)
	root, rootErr := f.Expand(request, "app.base_url", f.Settings.App.BaseURL)
	request.Conceal(secret)
	return &openapi.Client{BaseURL: root, AppID: id, AppSecret: secret, HTTP: client(request)}, cmp.Or(idErr, secretErr, rootErr)
}

func (f *feishu) Run(ctx context.Context, request run.Request, router run.Host) (run.Result, error) {
	texts, err := f.texts(request)
	if err != nil {
		return run.Result{}, err
	}
	api, err := f.api(request)
	how := "by mentioning it in the Feishu group " + f.Settings.Chat
	if err == nil && f.asUser() {
		how = "by a Feishu message in your name"
		_, err = f.storedSignIn(ctx, request, api)
	}
	if err != nil {
		return run.Result{}, &run.Failure{Cause: run.Login, Message: err.Error()}
	}
	if err := f.AskToSend(ctx, request, router, how); err != nil {
		return run.Result{}, err
	}
	message := openapi.Message{To: f.Settings.Chat, ToType: "chat_id", Type: "text"}
	if f.asUser() {
		message.UserToken, err = f.userToken(ctx, request, api)
	} else {
		_, err = api.Token(ctx) // so that a failure here is not taken for a message that may have gone
	}
	for i := 0; i < len(texts) && err == nil; i++ {
		message.Content, message.UUID = map[string]string{"text": texts[i]}, rand.Text()
		var mayHaveGone bool
		if mayHaveGone, err = deliver(ctx, api, message); i < len(texts)-1 {
			err = cmp.Or(err, host.Sleep(ctx, pause))
		} else if err != nil && mayHaveGone {
			return run.Result{}, &run.Unconfirmed{Message: fmt.Sprintf("Feishu took the message but gave no answer (%v).", err)}
		}
	}
	return run.Result{}, f.explain(err)
}

// texts are the messages to send, the pointer to the brief last.
func (f *feishu) texts(request run.Request) ([]string, error) {
	text, err := expandForChat(&f.Courier, request, "message", f.Message())
	switch {
	case err != nil:
		return nil, err
	case !f.asUser():
		// ZCode takes no command from a bot.
		return []string{`<at user_id="` + f.Settings.Mention + `"></at> ` + text}, nil
	case f.zcode() && strings.Contains(request.Tree, "@"):
		return nil, fmt.Errorf("ZCode drops what follows an @ in a private message, and the path %s has one; set TROIKA_HOME to a folder without", request.Tree)
	case f.zcode():
		return []string{"/workspace " + request.Tree, "/new", text}, nil
	}
	return []string{text}, nil
}

// deliver tries a message a few times. Its UUID has Feishu post it only once.
func deliver(ctx context.Context, api *openapi.Client, message openapi.Message) (mayHaveGone bool, err error) {
	for try := 1; ; try++ {
		sending, written := traced(ctx)
		_, err = api.Send(sending, message)
		code := openapi.CodeOf(err)
		mayHaveGone = mayHaveGone || code == 0 && written()
		if err == nil || try == mostTries || code != 0 && !throttled(code) || host.Sleep(ctx, time.Duration(try)*pause) != nil {
			return mayHaveGone, err
		}
	}
}

func throttled(code int) bool { return code == openapi.ChatRateLimit || code == openapi.AppRateLimit }

// explain sorts a failure after which the task is known not to have gone.
func (f *feishu) explain(err error) error {
	if err == nil {
		return nil
	}
	_, signedOut := errors.AsType[*openapi.OAuthError](err)
	switch code := openapi.CodeOf(err); {
	case signedOut, code == 99991668, code == 99991677, code == 99991679: // a user's token is bad, old or short of a scope
		return &run.Failure{Cause: run.Login, Message: fmt.Sprintf("%v: sign in again with `troika outside setup %s`", err, f.Known.Name)}
	case code == 0 || throttled(code):
		return &run.Failure{Cause: run.Transient, Message: fmt.Sprintf("the task was not sent (%v); `troika resume` tries again", err)}
	}
	return &run.Failure{Cause: run.Login, Message: err.Error()}
}
