package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"troika/bridges/host"
	"troika/credentials/environ"
	"troika/router"
	"troika/router/config"
	"troika/router/task"
)

// Options connect a Hub to the engine.
type Options struct {
	Service    *router.Service
	ConfigFile string
	Providers  []Provider
	// LoginEnv is asked only once a chat is paired.
	LoginEnv func() environ.Env
	// Present is when the user was last active at the window.
	Present func() time.Time
}

// Hub keeps a conversation going for each chat that the config pairs.
type Hub struct {
	options Options
	// ctx is the hub's own life, which outlasts any call.
	ctx      context.Context
	running  sync.WaitGroup
	noticed  chan struct{}
	sender   atomic.Pointer[router.Caller]
	statuses statuses

	mu sync.Mutex
	// read identifies the config file as it was last read.
	read     string
	channels map[string]*channel
	pairings map[string]*pairing
}

// channel is one paired chat under one version of its settings.
type channel struct {
	provider Provider
	settings string
	stop     context.CancelFunc
	done     chan struct{}
	// retry has a channel that failed to start look at its secret again.
	retry   chan struct{}
	current atomic.Pointer[conversation]
}

// Start brings up the paired chats in the background, and keeps them until ctx ends.
func Start(ctx context.Context, options Options) *Hub {
	h := &Hub{options: options, ctx: ctx, noticed: make(chan struct{}, 1), channels: map[string]*channel{}, pairings: map[string]*pairing{}}
	h.sender.Store(&router.Caller{})
	h.statuses.init(options.Providers)
	h.running.Go(func() {
		for {
			h.sync()
			select {
			case <-ctx.Done():
				return
			case <-h.noticed:
			}
		}
	})
	return h
}

// Wait returns once every conversation has ended.
func (h *Hub) Wait() { h.running.Wait() }

// Notice has the config looked at again after a command, and returns at once. A
// command's own environment is held in memory, for a secret that is read from it.
func (h *Hub) Notice(caller router.Caller) {
	if caller.Env != nil {
		h.sender.Store(&caller)
	}
	ring(h.noticed)
}

func (h *Hub) lastCaller() router.Caller { return *h.sender.Load() }

// Paired reports whether any chat is paired, or being paired.
func (h *Hub) Paired() bool {
	for _, status := range h.statuses.now().Chats {
		if status.State != Unpaired || status.Pairing != nil && !status.Pairing.Over() {
			return true
		}
	}
	return false
}

// Wake has every chat reconnect and refresh its cards, as after sleep.
func (h *Hub) Wake() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, ch := range h.channels {
		ch.wake()
	}
}

func (ch *channel) wake() {
	if c := ch.current.Load(); c != nil {
		c.wake()
	}
}

// sync starts, restarts and stops channels to match the config. While the file is broken they go on as they are.
func (h *Hub) sync() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, ch := range h.channels {
		ring(ch.retry)
	}
	read := "missing"
	if info, err := os.Stat(h.options.ConfigFile); err == nil {
		read = fmt.Sprint(info.ModTime().UnixNano(), info.Size())
	}
	if read == h.read || h.ctx.Err() != nil {
		return
	}
	h.read = read
	cfg, err := config.Read(h.options.ConfigFile)
	if err != nil {
		return
	}
	for _, provider := range h.options.Providers {
		account, old := provider.Account(cfg.Channels), h.channels[provider.Name]
		settings := digest([]any{account, cfg.Credentials, cfg.Proxy, cfg.Language})
		if old != nil && old.settings == settings {
			continue
		}
		if old != nil {
			old.stop()
		}
		h.statuses.change(provider.Name, func(s *Status) {
			if *s = (Status{Channel: provider.Name, State: Unpaired, Pairing: s.Pairing}); account != nil {
				s.State = Connecting
			}
		})
		if account == nil {
			if old != nil {
				old.settings = "" // so that the same pairing, written again, starts again
			}
			continue
		}
		ctx, stop := context.WithCancel(h.ctx)
		ch := &channel{provider: provider, settings: settings, stop: stop, done: make(chan struct{}), retry: make(chan struct{}, 1)}
		h.channels[provider.Name] = ch
		h.running.Go(func() {
			defer close(ch.done)
			if old != nil {
				<-old.done
			}
			h.keep(ctx, ch)
		})
		h.running.Go(func() { onWaking(ctx, ch.wake) })
	}
}

// onWaking calls wake each time that the computer has slept. A socket that died
// meanwhile would otherwise go unnoticed for minutes.
func onWaking(ctx context.Context, wake func()) {
	const tick = 5 * time.Second
	for {
		before := time.Now().Round(0) // wall time alone, which sleep does not stop
		select {
		case <-ctx.Done():
			return
		case <-time.After(tick):
		}
		if time.Since(before) > 4*tick {
			wake()
		}
	}
}

// keep runs a channel. A secret that is missing or refused is read again after each
// command, and a refused one is tried again only when it has changed or much later.
func (h *Hub) keep(ctx context.Context, ch *channel) {
	report := func(change func(*Status)) {
		h.statuses.change(ch.provider.Name, func(s *Status) {
			if ctx.Err() == nil {
				change(s)
			}
		})
	}
	var refused Account
	pause := 30 * time.Second
	for later := time.After(pause); ctx.Err() == nil; {
		h.options.LoginEnv() // a slow login shell must not count as a slow secret
		began, retry := time.Now(), ch.retry
		account, site, err := h.account(ctx, ch.provider)
		if time.Since(began) > 2*time.Second {
			retry = nil // it has asked the user to unlock something, which must not happen at each command
		}
		if err == nil && account != refused {
			c := h.newConversation(ch.provider, account, site, report)
			ch.current.Store(c)
			report(func(s *Status) { s.State, s.Problem, s.Owner = Connecting, "", account.Owner })
			err, refused, pause = c.run(ctx), account, time.Hour
			ch.current.Store(nil)
			later = time.After(pause)
		}
		if err != nil {
			report(func(s *Status) { s.State, s.Problem = Failing, h.options.Service.Mask(err.Error()) })
		}
		select {
		case <-ctx.Done():
		case <-retry:
		case <-later:
			refused, pause = Account{}, min(2*pause, time.Hour)
			later = time.After(pause)
		}
	}
}

// account fills in a paired account. Its secret may be in the last command's environment or the login shell's.
func (h *Hub) account(ctx context.Context, provider Provider) (Account, router.UserSite, error) {
	site, err := h.options.Service.UserSite(ctx, router.Caller{Env: h.options.LoginEnv()})
	if err != nil {
		return Account{}, site, err
	}
	secrets, err := h.options.Service.UserSite(ctx, router.Caller{Env: h.options.LoginEnv().With(h.lastCaller().Env...)})
	account := provider.Account(site.Config.Channels)
	if err != nil || account == nil {
		return Account{}, site, cmp.Or(err, errors.New("it is no longer paired"))
	}
	for _, field := range []*string{&account.AppID, &account.Secret, &account.Owner, &account.BaseURL} {
		if *field, err = secrets.Expand(*field); err != nil {
			return Account{}, site, err
		}
	}
	h.options.Service.Conceal(account.Secret)
	return *account, site, nil
}

func (h *Hub) newConversation(provider Provider, account Account, site router.UserSite, report func(func(*Status))) *conversation {
	c := &conversation{
		hub: h, service: h.options.Service, provider: provider, owner: account.Owner, env: h.options.LoginEnv(), report: report,
		memory: h.memory(provider, account), mail: mail{followed: map[task.ID]bool{}}, rung: make(chan struct{}, 1), woke: make(chan struct{}, 1),
	}
	c.language = cmp.Or(site.Config.Language, host.Language(c.env))
	c.transport = provider.Open(account, clientFor(site), c.memory)
	c.editor, _ = c.transport.(Editor)
	return c
}

func memoryPrefix(name string) string { return "chat/" + name + "/" }

// memory starts afresh for another bot or owner, and outlasts a new secret.
func (h *Hub) memory(provider Provider, account Account) Memory {
	return Memory{h.options.Service.Store(), memoryPrefix(provider.Name) + digest([]string{account.AppID, account.Owner}) + "/"}
}

func clientFor(site router.UserSite) *http.Client {
	return &http.Client{Transport: &http.Transport{Proxy: site.Env.Proxy, TLSHandshakeTimeout: 15 * time.Second, IdleConnTimeout: 15 * time.Second}}
}
