package chat

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"troika/credentials/environ"
	"troika/router"
	"troika/router/task"
)

// conversation is one paired chat while its secret is good.
type conversation struct {
	hub      *Hub
	service  *router.Service
	provider Provider
	owner    string
	language string
	// env is the login shell's.
	env       environ.Env
	memory    Memory
	transport Transport
	// editor is nil where messages cannot be changed.
	editor Editor
	report func(change func(*Status))

	// sending is held from a send until its id is stored. taking orders the use of offers.
	sending, taking sync.Mutex

	mu   sync.Mutex
	mail mail
	// rung wakes the courier. woke drops the connection.
	rung, woke chan struct{}
}

// mail is what the rest of the conversation leaves for the courier.
type mail struct {
	notes []*post
	// followed holds the tasks that the owner acted on; true asks for a card at once.
	followed map[task.ID]bool
	// heard is when the owner last wrote or tapped.
	heard   time.Time
	refresh bool
}

func ring(bell chan struct{}) {
	select {
	case bell <- struct{}{}:
	default:
	}
}

// run converses until ctx ends or the secret is refused.
func (c *conversation) run(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	courier, err := c.newCourier(ctx)
	if err != nil {
		return err
	}
	inbox, err := c.openInbox(ctx)
	if err == nil {
		inbox.handling.Go(func() { courier.run(ctx) })
		err = c.listen(ctx, inbox)
	}
	stop()
	inbox.handling.Wait()
	return err
}

// listen connects again and again: at once after sleep or a long connection, and ever more slowly after failures.
func (c *conversation) listen(ctx context.Context, listener Listener) error {
	for failures := 0; ; failures++ {
		began := time.Now()
		connection, drop := context.WithCancel(ctx)
		ended := make(chan error, 1)
		go func() { ended <- c.transport.Listen(connection, listener) }()
		var err error
		select {
		case err = <-ended:
		case <-c.woke:
			drop()
			<-ended
		}
		if drop(); ctx.Err() != nil || errors.Is(err, ErrSignedOut) {
			return err
		}
		if err == nil || time.Since(began) > 40*c.provider.Gap {
			failures = 0
		}
		c.report(func(s *Status) {
			if s.State, s.Problem = Connecting, ""; failures > 0 {
				s.State, s.Problem = Failing, c.service.Mask(err.Error())
			}
		})
		select {
		case <-ctx.Done():
		case <-c.woke:
		case <-time.After(c.backoff(failures, time.Minute)):
		}
	}
}

func (c *conversation) backoff(failures int, longest time.Duration) time.Duration {
	return min(c.provider.Gap<<min(failures, 20), longest)
}

// wake reconnects, and has every card looked at again.
func (c *conversation) wake() {
	ring(c.woke)
	c.leave(func(m *mail) { m.refresh = true })
}

func (c *conversation) leave(change func(*mail)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change(&c.mail)
	ring(c.rung)
}

// follow has a task's further news brought to this chat.
func (c *conversation) follow(id task.ID, announce bool) {
	c.leave(func(m *mail) { m.followed[id] = m.followed[id] || announce })
}

// tell puts an answer to the owner in the outbox.
func (c *conversation) tell(card Card) { c.post(c.newNote(card)) }

func (c *conversation) newNote(card Card) *post {
	note := newPost()
	note.Note = new(c.seal(card))
	return note
}

func (c *conversation) post(note *post) {
	c.check(c.memory.Keep("note/"+note.Key, note))
	c.leave(func(m *mail) { m.notes = append(m.notes, note) })
}

func (c *conversation) caller() router.Caller {
	return router.Caller{Env: c.env, Who: cmp.Or(c.env.Get("USER"), c.env.Get("USERNAME"), "owner"), Via: c.provider.Name}
}

func (c *conversation) show(ctx context.Context, id task.ID) (task.Task, error) {
	return c.service.Show(ctx, c.caller(), router.Ref{ID: string(id)})
}

// check logs a failure that has nobody to go to, and reports whether there was none.
func (c *conversation) check(err error) bool {
	if err != nil {
		slog.Error("chat", "channel", c.provider.Name, "error", c.service.Mask(err.Error()))
	}
	return err == nil
}
