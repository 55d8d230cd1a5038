package bot

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"troika/bridges/harness"
	"troika/credentials/environ"
	"troika/router/config"
	"troika/router/run"
)

// WebhookKind posts the task as JSON.
const WebhookKind = "bot-webhook-poll"

// largestFeishuPost is the documented limit of a custom bot's webhook.
const largestFeishuPost = 20 << 10

// statusTunnelTimeout is Cloudflare's 504, and its tunnels are a common way to reach a bot on this machine.
const statusTunnelTimeout = 524

type webhook struct{ harness.Courier }

// NewWebhook returns the adapter for a webhook. Its credentials are read only
// when it sends, since a wait that is taken up after a restart needs none.
func NewWebhook(name string, settings config.Adapter, _ environ.Env) run.Harness {
	w := &webhook{harness.NewCourier(name, settings, false)}
	switch {
	case settings.WebhookURL == "":
		w.Known.Missing = fmt.Sprintf("it names no address: set adapters.%s.webhook_url", name)
	case settings.Sign != "" && settings.SignSecret == "":
		w.Known.Missing = fmt.Sprintf("it has nothing to sign with: set adapters.%s.sign_secret", name)
	}
	return w
}

func (w *webhook) Run(ctx context.Context, request run.Request, host run.Host) (run.Result, error) {
	post, err := w.compose(request)
	if err != nil {
		// As with a refused login, a fallback may take the task.
		return run.Result{}, &run.Failure{Cause: run.Login, Message: err.Error()}
	}
	if size := len(harness.Compact(post.body)); post.feishu && size > largestFeishuPost {
		return run.Result{}, fmt.Errorf("the post is %d KB and Feishu takes 20; send {{POINTER}} in place of {{PROMPT_CONTENT}}", size>>10)
	}
	if err := w.AskToSend(ctx, request, host, "by a post to "+post.address.Host); err != nil {
		return run.Result{}, err
	}
	return run.Result{}, post.send(ctx, client(request))
}

// post is a message, ready but for its signature, which must be fresh.
type post struct {
	address *url.URL
	header  http.Header
	body    map[string]any
	secret  string
	feishu  bool
}

func (w *webhook) compose(request run.Request) (*post, error) {
	written, err := w.Expand(request, "webhook_url", w.Settings.WebhookURL)
	if err != nil {
		return nil, err
	}
	p := &post{header: http.Header{"Content-Type": {"application/json; charset=utf-8"}}}
	if p.address, err = url.Parse(written); err != nil || p.address.Host == "" || p.address.Scheme != "http" && p.address.Scheme != "https" {
		return nil, fmt.Errorf("adapters.%s.webhook_url is not a whole address: start it with https://", w.Known.Name)
	}
	concealTokens(p.address, request.Conceal)
	p.feishu = w.Settings.Sign == "feishu" || w.Settings.Sign == "" && strings.HasPrefix(p.address.Path, "/open-apis/bot/")
	if p.secret, err = w.Expand(request, "sign_secret", w.Settings.SignSecret); err != nil {
		return nil, err
	}
	request.Conceal(p.secret)
	for name, template := range w.Settings.Headers {
		value, err := w.Expand(request, "headers."+name, template)
		if err != nil {
			return nil, err
		}
		p.header.Set(name, value)
	}
	body, err := fill(w.template(p.feishu), func(template string) (string, error) {
		if p.feishu {
			return expandForChat(&w.Courier, request, "body_template", template)
		}
		return w.Expand(request, "body_template", template)
	})
	p.body, _ = body.(map[string]any)
	return p, err
}

func (w *webhook) template(feishu bool) map[string]any {
	switch {
	case w.Settings.BodyTemplate != nil:
		return w.Settings.BodyTemplate
	case feishu:
		return map[string]any{"msg_type": "text", "content": map[string]any{"text": w.Message()}}
	}
	return map[string]any{"run_id": "{{RUN_ID}}", "title": "{{TASK_TITLE}}", "message": w.Message(), "worktree": "{{WORKTREE}}", "brief_file": "{{PROMPT_FILE}}"}
}

// fill copies a JSON value with its strings expanded, so that no task's text can alter its shape.
func fill(value any, expand func(string) (string, error)) (_ any, err error) {
	switch value := value.(type) {
	case string:
		return expand(value)
	case []any:
		filled := make([]any, len(value))
		for i, item := range value {
			if filled[i], err = fill(item, expand); err != nil {
				return nil, err
			}
		}
		return filled, nil
	case map[string]any:
		filled := make(map[string]any, len(value))
		for key, item := range value {
			if filled[key], err = fill(item, expand); err != nil {
				return nil, err
			}
		}
		return filled, nil
	}
	return value, nil
}

// concealTokens masks the parts of an address that may be its secret, wherever a server echoes them.
func concealTokens(address *url.URL, conceal func(string)) {
	const shortest = 16 // anything shorter, or with no digit, may be ordinary words
	parts := strings.Split(address.Path, "/")
	for _, values := range address.Query() {
		parts = append(parts, values...)
	}
	for _, part := range parts {
		if len(part) >= shortest && strings.ContainsAny(part, "0123456789") {
			conceal(part)
		}
	}
	password, _ := address.User.Password()
	conceal(password)
}

// send posts once. Its errors name the host alone.
func (p *post) send(ctx context.Context, client *http.Client) error {
	ctx, written := traced(ctx)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.address.String(), bytes.NewReader(p.signed(time.Now())))
	var response *http.Response
	if err == nil {
		request.Header = p.header
		response, err = client.Do(request)
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	switch {
	case err != nil && written():
		return &run.Unconfirmed{Message: fmt.Sprintf("%s took the post but gave no answer (%v).", p.address.Host, err)}
	case err != nil:
		return &run.Failure{Cause: run.Transient, Message: fmt.Sprintf("could not reach the webhook at %s (%v), so nothing was sent; check that it is running, then use `troika resume`", p.address.Host, err)}
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10)) // the status stands without it
	return p.judge(response, answer)
}

func (p *post) judge(response *http.Response, answer []byte) error {
	said := strings.ReplaceAll(string(answer), p.address.RequestURI(), "/…")
	refusal := fmt.Sprintf("the webhook at %s refused the task (HTTP %d: %s)", p.address.Host, response.StatusCode, cmp.Or(harness.Line(said), "no reason given"))
	switch status := response.StatusCode; {
	case status == http.StatusGatewayTimeout || status == statusTunnelTimeout:
		return &run.Unconfirmed{Message: p.address.Host + " passed the post on but got no answer."}
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return &run.Failure{Cause: run.Login, Message: refusal + ": check its address, headers and sign_secret"}
	case status == http.StatusTooManyRequests || status >= http.StatusInternalServerError:
		return &run.Failure{Cause: run.Transient, Message: refusal + "; `troika resume` sends it again"}
	case status >= http.StatusMultipleChoices || refuses(answer):
		return &run.Failure{Cause: run.Login, Message: refusal + ": check its address, body_template and sign_secret"}
	}
	return nil
}

// refuses reads the failure that chat services put inside an HTTP 200.
func refuses(answer []byte) bool {
	var verdict struct {
		Code, ErrCode int
		OK            *bool
	}
	_ = json.Unmarshal(answer, &verdict) // any other answer is the server's own business
	return verdict.Code != 0 && verdict.Code/100 != 2 || verdict.ErrCode != 0 || verdict.OK != nil && !*verdict.OK
}
