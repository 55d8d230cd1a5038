package chat

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"troika/router"
)

// Link is the state of a chat's connection.
type Link string

// The states of a connection.
const (
	Unpaired   Link = "unpaired"
	Connecting Link = "connecting"
	Connected  Link = "connected"
	Failing    Link = "failing"
)

// Status is how one chat stands.
type Status struct {
	Channel string `json:"channel"`
	State   Link   `json:"state"`
	Owner   string `json:"owner,omitempty"`
	// Problem says why it is failing.
	Problem string `json:"problem,omitempty"`
	// Undelivered counts the messages that are stuck in the outbox. Held says that
	// they wait for the owner to write, and Failure why the last delivery failed.
	Undelivered int    `json:"undelivered"`
	Held        bool   `json:"held,omitempty"`
	Failure     string `json:"failure,omitempty"`
	// Pairing is the latest since the engine started.
	Pairing *Pairing `json:"pairing,omitempty"`
}

// Chats is how every chat stands.
type Chats struct {
	Chats []Status `json:"chats"`
	// Version changes with any of it.
	Version int64 `json:"version"`
}

// Of returns one chat's status.
func (c Chats) Of(channel string) Status {
	for _, status := range c.Chats {
		if status.Channel == channel {
			return status
		}
	}
	return Status{}
}

// ChatsRequest asks how the chats stand.
type ChatsRequest struct {
	// After, a version, holds the answer until there is another.
	After int64 `json:"after,omitempty"`
}

// statuses is the Chats that clients follow.
type statuses struct {
	mu      sync.Mutex
	all     Chats
	changed chan struct{}
}

func (s *statuses) init(providers []Provider) {
	// Starting from the time keeps one engine's versions apart from the next's.
	s.all.Version, s.changed = time.Now().UnixMilli(), make(chan struct{})
	for _, provider := range providers {
		s.all.Chats = append(s.all.Chats, Status{Channel: provider.Name, State: Unpaired})
	}
}

func (s *statuses) change(channel string, change func(*Status)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	status := &s.all.Chats[slices.IndexFunc(s.all.Chats, func(status Status) bool { return status.Channel == channel })]
	before := *status
	if change(status); *status != before {
		s.all.Version++
		close(s.changed)
		s.changed = make(chan struct{})
	}
}

func (s *statuses) now() Chats {
	all, _ := s.await(context.Background(), func(Chats) bool { return true })
	return all
}

// await returns the statuses once they are ready, or as they are when ctx ends.
func (s *statuses) await(ctx context.Context, ready func(Chats) bool) (Chats, error) {
	for {
		s.mu.Lock()
		all, changed := Chats{slices.Clone(s.all.Chats), s.all.Version}, s.changed
		s.mu.Unlock()
		if ready(all) {
			return all, nil
		}
		select {
		case <-ctx.Done():
			return all, context.Cause(ctx)
		case <-changed:
		}
	}
}

// Chats returns how the chats stand.
func (h *Hub) Chats(ctx context.Context, _ router.Caller, request ChatsRequest) (Chats, error) {
	h.sync()
	return h.statuses.await(ctx, func(all Chats) bool { return all.Version != request.After })
}

const trialLimit = 30 * time.Second

// Diagnose tries each paired chat: its connection, and when live a message too.
func (h *Hub) Diagnose(ctx context.Context, live bool) (trials []router.Trial) {
	h.sync()
	for _, status := range h.statuses.now().Chats {
		if status.State == Unpaired {
			continue
		}
		detail, err := h.try(ctx, status.Channel, live)
		if err != nil {
			detail = h.options.Service.Mask(err.Error())
		}
		trials = append(trials, router.Trial{Name: status.Channel, OK: err == nil, Detail: detail})
	}
	return trials
}

func (h *Hub) try(ctx context.Context, name string, live bool) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, trialLimit, errors.New("the service did not answer in time; check the network and the proxy"))
	defer cancel()
	all, err := h.statuses.await(ctx, func(all Chats) bool { return all.Of(name).State != Connecting })
	h.mu.Lock()
	c := h.channels[name].current.Load()
	h.mu.Unlock()
	switch status := all.Of(name); {
	case err != nil:
		return "", err
	case status.State != Connected || c == nil:
		return "", errors.New(status.Problem)
	case live && c.transport.Spare() == 0, !live && status.Held:
		return "", ErrHeld
	case !live && status.Failure != "":
		return "", errors.New("a delivery failed: " + status.Failure)
	case !live:
		return "connected", nil
	}
	delivered := make(chan error, 1)
	note := c.newNote(Card{Title: c.say(trialTitle), Tone: Busy, Choices: []Choice{{Label: c.say(testButtons), Action: action{Verb: echo}}}})
	note.delivered = delivered
	c.post(note)
	select {
	case err = <-delivered:
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	return "connected, and the service confirmed a test message; its one choice tests the way back", err
}
