package chat

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"rsc.io/qr"

	"troika/credentials"
	"troika/router"
	"troika/router/config"
)

const pairingLimit = 10 * time.Minute

// Step is where a pairing stands.
type Step string

// The steps of a pairing.
const (
	StepStarting Step = "starting"
	// StepScan waits for the QR code to be scanned, and StepConfirm for a yes on the phone.
	StepScan    Step = "scan"
	StepConfirm Step = "confirm"
	// StepCode waits for the digits that the phone shows.
	StepCode Step = "code"
	// StepGreet waits for the greeting, whose sender becomes the owner.
	StepGreet  Step = "greet"
	StepPaired Step = "paired"
	StepFailed Step = "failed"
)

// Pairing is one try at pairing a chat.
type Pairing struct {
	Step Step `json:"step"`
	// URL is what to scan. QR is its code, in rows where 1 is black.
	URL      string   `json:"url,omitempty"`
	QR       []string `json:"qr,omitempty"`
	Greeting string   `json:"greeting,omitempty"`
	Error    string   `json:"error,omitempty"`
}

// Over reports whether the pairing has ended, well or not.
func (p *Pairing) Over() bool { return p.Step == StepPaired || p.Step == StepFailed }

// PairRequest starts a pairing: with the bot whose secret is given, or else by QR code.
// With Code or Cancel it speaks to the pairing that is under way.
type PairRequest struct {
	Channel string `json:"channel"`
	Account
	Code   string `json:"code,omitempty"`
	Cancel bool   `json:"cancel,omitempty"`
}

// UnpairRequest names the chat to forget.
type UnpairRequest struct {
	Channel string `json:"channel"`
}

// Guide shows the user what a pairing by QR code needs of them.
type Guide interface {
	Show(url string) error
	Scanned()
	// AskCode returns the digits that the phone shows.
	AskCode(ctx context.Context) (string, error)
}

// pairing is a Pairing under way. It goes on in the engine when its client has gone.
type pairing struct {
	ctx   context.Context
	stop  context.CancelFunc
	codes chan string
	show  func(Pairing)
}

func (h *Hub) provider(name string) (Provider, error) {
	var names []string
	for _, provider := range h.options.Providers {
		if provider.Name == name {
			return provider, nil
		}
		names = append(names, provider.Name)
	}
	return Provider{}, router.Errorf(router.Invalid, "there is no chat called %q; choose %s", name, strings.Join(names, " or "))
}

// Pair starts or steers a pairing, and returns once it needs the user or is over.
func (h *Hub) Pair(ctx context.Context, caller router.Caller, request PairRequest) (Chats, error) {
	provider, err := h.provider(request.Channel)
	if err != nil {
		return Chats{}, err
	}
	h.mu.Lock()
	current := h.pairings[provider.Name]
	h.mu.Unlock()
	switch {
	case request.Cancel:
		if current != nil {
			current.stop()
		}
		h.statuses.change(provider.Name, func(s *Status) { s.Pairing = nil })
		return h.statuses.now(), nil
	case request.Code != "":
		if shown := h.statuses.now().Of(provider.Name).Pairing; shown == nil || shown.Step != StepCode {
			return Chats{}, router.Errorf(router.Stale, "no pairing is waiting for a code; start again with `troika pair %s`", provider.Name)
		}
		current.show(Pairing{Step: StepStarting})
		select {
		case current.codes <- strings.TrimSpace(request.Code):
		case <-current.ctx.Done():
		}
	default:
		if err := h.begin(ctx, caller, provider, request.Account); err != nil {
			return Chats{}, err
		}
	}
	return h.statuses.await(ctx, func(all Chats) bool {
		shown := all.Of(provider.Name).Pairing
		return shown == nil || shown.Step != StepStarting
	})
}

func (h *Hub) begin(ctx context.Context, caller router.Caller, provider Provider, account Account) error {
	for _, field := range []*string{&account.AppID, &account.Secret, &account.Owner, &account.BaseURL} {
		*field = strings.TrimSpace(*field)
	}
	if root, err := url.Parse(account.BaseURL); account.BaseURL != "" && (err != nil || root.Host == "" || !slices.Contains([]string{"http", "https"}, root.Scheme)) {
		return router.Errorf(router.Invalid, "the base URL %q does not start with https:// and a host", account.BaseURL)
	}
	site, err := h.options.Service.UserSite(ctx, caller)
	if err != nil {
		return err
	}
	// A scan cannot be taken back, so first make sure that its secret can be kept.
	if _, err := credentials.Names(); err != nil {
		return fmt.Errorf("%w; for those, write channels.%s in %s", err, provider.Name, h.options.ConfigFile)
	}
	h.options.Service.Conceal(account.Secret)
	if known := provider.Account(site.Config.Channels); known != nil && account.AppID != "" && known.AppID == account.AppID {
		account.Owner = cmp.Or(account.Owner, known.Owner)
	}

	p := &pairing{codes: make(chan string)}
	p.ctx, p.stop = context.WithCancel(h.ctx)
	p.show = func(shown Pairing) {
		h.statuses.change(provider.Name, func(s *Status) {
			if p.ctx.Err() == nil {
				s.Pairing = &shown
			}
		})
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if earlier := h.pairings[provider.Name]; earlier != nil {
		earlier.stop()
	}
	h.pairings[provider.Name] = p
	p.show(Pairing{Step: StepStarting})
	h.running.Go(func() {
		defer p.stop()
		if err := h.pair(p, caller, provider, account, site); err != nil {
			p.show(Pairing{Step: StepFailed, Error: h.options.Service.Mask(err.Error())})
		} else {
			p.show(Pairing{Step: StepPaired})
		}
	})
	return nil
}

func (h *Hub) pair(p *pairing, caller router.Caller, provider Provider, account Account, site router.UserSite) (err error) {
	ctx, cancel := context.WithTimeoutCause(p.ctx, pairingLimit, errors.New("the pairing was not finished in 10 minutes; start it again"))
	defer cancel()
	scanned := account.Secret == ""
	if scanned {
		if account, err = provider.Scan(ctx, clientFor(site), account.BaseURL, p); err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
	}
	if !scanned || account.Owner == "" {
		memory := Memory{h.options.Service.Store(), memoryPrefix(provider.Name) + "pairing/"}
		if account.Owner, err = p.meet(ctx, provider.Open(account, clientFor(site), memory), account.Owner); err != nil {
			return err
		}
	}
	name := secretName(provider.Name)
	if err := credentials.Set(name, account.Secret); err != nil {
		return err
	}
	// A first message puts the bot in the owner's list of chats, where the bot may write first.
	if c := h.newConversation(provider, account, site, nil); c.editor != nil {
		c.tell(c.helpCard())
	}
	account.Secret = "{{CRED." + name + "}}"
	if _, err = h.options.Service.Configure(ctx, caller, router.ConfigureRequest{Changes: map[string]any{
		"credentials." + name: credentials.Source{FromKeyring: name}, "channels." + provider.Name: provider.Settings(account),
	}}); err != nil {
		return err
	}
	// The file may read as before, with only the secret behind it new.
	h.mu.Lock()
	if h.read = ""; h.channels[provider.Name] != nil {
		h.channels[provider.Name].settings = ""
	}
	h.mu.Unlock()
	h.sync()
	return nil
}

func secretName(channel string) string { return channel + "-chat" }

// Show implements Guide.
func (p *pairing) Show(url string) error {
	code, err := qr.Encode(url, qr.L)
	if err != nil {
		return err
	}
	rows := make([]string, code.Size)
	for y := range rows {
		row := []byte(strings.Repeat("0", code.Size))
		for x := range row {
			if code.Black(x, y) {
				row[x] = '1'
			}
		}
		rows[y] = string(row)
	}
	p.show(Pairing{Step: StepScan, URL: url, QR: rows})
	return nil
}

// Scanned implements Guide.
func (p *pairing) Scanned() { p.show(Pairing{Step: StepConfirm}) }

// AskCode implements Guide.
func (p *pairing) AskCode(ctx context.Context) (string, error) {
	p.show(Pairing{Step: StepCode})
	select {
	case code := <-p.codes:
		return code, nil
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}

// Unpair disconnects a chat, and forgets its settings, the secret that pairing stored and its outbox.
func (h *Hub) Unpair(ctx context.Context, caller router.Caller, request UnpairRequest) (Chats, error) {
	if _, err := h.Pair(ctx, caller, PairRequest{Channel: request.Channel, Cancel: true}); err != nil {
		return Chats{}, err
	}
	remove := func(key string) (router.Settings, error) {
		return h.options.Service.Configure(ctx, caller, router.ConfigureRequest{Changes: map[string]any{key: nil}})
	}
	settings, err := remove("channels." + request.Channel)
	if err != nil {
		return Chats{}, err
	}
	h.sync()
	h.mu.Lock()
	ch := h.channels[request.Channel]
	h.mu.Unlock()
	if ch != nil {
		<-ch.done
	}
	err = h.options.Service.Store().DeleteAll(memoryPrefix(request.Channel))
	name := secretName(request.Channel)
	if settings.User.Credentials[name].FromKeyring == name && !mentions(settings.User, "CRED."+name) {
		_, unwritten := remove("credentials." + name)
		if undeleted := credentials.Delete(name); !errors.Is(undeleted, credentials.ErrNotFound) {
			err = errors.Join(err, undeleted)
		}
		err = errors.Join(err, unwritten)
	}
	return h.statuses.now(), err
}

// mentions reports whether any setting holds text, as an adapter may that shares the chat's app.
func mentions(cfg *config.Config, text string) bool {
	encoded, _ := json.Marshal(cfg) // it was decoded from plain values
	return strings.Contains(string(encoded), text)
}
