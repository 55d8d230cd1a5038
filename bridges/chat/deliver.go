package chat

import (
	"cmp"
	"context"
	"errors"
	"net"
	"slices"
	"time"

	"troika/router/task"
)

// reserve is how many of a ration's last messages are kept from the results that the owner did not ask for.
const reserve = 3

// fileTries is how often a card's file is tried before the card goes without it.
const fileTries = 3

// rank orders the outbox. Each rank below aside may start a message.
type rank int

const (
	rankRequest rank = iota
	rankAnswer
	rankFollowed
	rankResult
	rankAside
)

// parcel is a post that is due, with its thread unless it is a note.
type parcel struct {
	*post
	thread *thread
}

func (p parcel) rank() rank {
	switch {
	case p.Request != "":
		return rankRequest
	case p.Aside:
		return rankAside
	case p.thread == nil:
		return rankAnswer
	case p.thread.Followed:
		return rankFollowed
	}
	return rankResult
}

func (p parcel) task() task.ID {
	if p.thread == nil {
		return ""
	}
	return p.thread.Task
}

// deliver makes the one call that is most due, and returns how long to wait before looking again.
func (r *courier) deliver(ctx context.Context) time.Duration {
	var unsent, outdated []parcel
	wait, quiet, hushed := never, r.quietFor(), 0
	later := func(by time.Duration) bool {
		if by > 0 {
			wait = min(wait, by)
		}
		return by > 0
	}
	for p, th := range r.posts {
		unasked := th != nil && (p.Request != "" || p.News != "")
		switch {
		case !p.Sent && unasked && later(quiet):
			hushed++
		case !p.Sent:
			unsent = append(unsent, parcel{p, th})
		// A card that only shows progress is edited seldom, since a tenant's calls are counted by the month.
		case p.stale && p.Message != "" && (p.Closed || !th.now.State.Live() || unasked || !later(8*r.provider.Gap-time.Since(p.edited))):
			outdated = append(outdated, parcel{p, th})
		}
	}
	slices.SortFunc(unsent, func(a, b parcel) int { return cmp.Or(cmp.Compare(a.rank(), b.rank()), a.Made.Compare(b.Made)) })
	waiting := len(unsent)
	if i := slices.IndexFunc(unsent, func(p parcel) bool { return p.Aside }); i >= 0 {
		waiting = i
	}
	spare := r.transport.Spare()
	held := waiting > 0 && (spare == 0 || spare <= reserve && unsent[0].rank() == rankResult)
	r.report(func(s *Status) {
		// What is stuck still shows while the user is at the window, which is when they can see it.
		if s.Undelivered, s.Held = 0, held || spare == 0 && hushed > 0; s.Held || r.failures > 0 {
			s.Undelivered = waiting + hushed + len(outdated)
		}
	})
	switch {
	case later(time.Until(r.notBefore)):
	// Where cards merge, the first waits a moment for others to join it.
	case waiting > 0 && !held && (r.editor != nil || !later(r.provider.Gap-time.Since(unsent[0].Made))):
		r.send(ctx, unsent, spare == 1)
		return 0
	case len(outdated) > 0:
		r.edit(ctx, slices.MinFunc(outdated, func(a, b parcel) int { return a.Made.Compare(b.Made) }))
		return 0
	}
	return wait
}

// draw returns a post's card as it should read now, without numbers.
func (r *courier) draw(ctx context.Context, p parcel) Card {
	if p.card == nil {
		p.card = p.Note
	}
	if p.card == nil {
		var card Card
		switch t := p.thread.now; {
		case p.Request != "" && p.Closed:
			card = r.settledCard(t, r.settled(p.Request))
		case p.Request != "":
			card = r.requestCard(t, 0)
		case p.Closed:
			card = Card{Title: r.say(seeBelow), Subtitle: about(t)}
		default:
			card = r.taskCard(ctx, t, 0)
		}
		p.card = new(r.seal(card))
	}
	if p.Bare {
		return r.bare(*p.card, p.task())
	}
	return *p.card
}

// send sends the first parcel, and as many of the next as fit the same message.
func (r *courier) send(ctx context.Context, due []parcel, last bool) {
	cards := []Card{r.draw(ctx, due[0])}
	if p := due[0]; cards[0].file != nil && r.editor != nil && !p.Attached {
		err := r.editor.Attach(ctx, p.Key+"-file", *cards[0].file)
		r.called(ctx, err)
		// The card has the same text in pages, so a link too slow for the file must not hold up the outbox.
		p.Attached = err == nil || errors.Is(err, ErrContent) || r.failures >= fileTries && !unreached(err)
		r.keep(p)
		return
	}
	if r.editor != nil {
		due = due[:1] // a card that is to be edited needs a message of its own
	}
	for _, p := range due[1:] {
		more := append(cards, r.draw(ctx, p)) //nolint:gocritic // cards stays as it is unless more fits
		if !r.transport.Fits(more) {
			break
		}
		cards = more
	}
	due = due[:len(cards)]
	repeated := make([]bool, len(due))
	var keys []string
	var err error
	for i, p := range due {
		var unnumbered error
		cards[i], unnumbered = r.number(p.post, cards[i])
		repeated[i] = p.Tried
		p.Tried, keys, err = true, append(keys, p.Key), errors.Join(err, unnumbered)
		r.keep(p)
	}
	if err != nil {
		r.called(ctx, err)
		return
	}
	shown := digest(cards[0])
	if last {
		cards = append(cards, Card{Foot: r.say(lastMessage)})
	}

	r.sending.Lock()
	defer r.sending.Unlock()
	id, err := r.transport.Send(ctx, digest(keys), cards)
	r.called(ctx, err)
	for i, p := range due {
		if !repeated[i] && !mayHaveArrived(err) {
			r.retract(p.post)
		}
		switch {
		case err == nil, errors.Is(err, ErrUnconfirmed):
			p.Sent, p.Unconfirmed, p.card = true, err != nil, nil
		case errors.Is(err, ErrContent):
			p.Sent, p.Bare = p.Bare, true
		}
		if err == nil && r.editor != nil {
			// The service answers a repeat with its first message, which may have read otherwise.
			if p.Message, p.stale = id, repeated[i] && p.thread != nil; !repeated[i] {
				p.Shown = shown
			}
			p.edited = time.Now()
			r.check(r.memory.Keep("card/"+id, sentCard{id, p.Key, p.task(), p.Request, time.Now()}))
		}
		if p.delivered != nil {
			p.delivered <- err
			p.delivered = nil
		}
		r.keep(p)
	}
}

// mayHaveArrived is false for a send that the service refused, or that never reached it.
func mayHaveArrived(err error) bool {
	return err == nil || errors.Is(err, ErrUnconfirmed) || errors.Is(err, ErrUnanswered) && !unreached(err)
}

// unreached holds for a call that found no way to the service.
func unreached(err error) bool {
	cause, ok := errors.AsType[*net.OpError](err)
	return ok && (cause.Op == "dial" || cause.Op == "proxyconnect")
}

// edit brings a sent card up to date, if it has changed.
func (r *courier) edit(ctx context.Context, p parcel) {
	card, err := r.number(p.post, r.draw(ctx, p))
	if err != nil || digest(card) != p.Shown {
		if err == nil {
			err = r.editor.Edit(ctx, p.Message, card)
		}
		p.edited = time.Now()
		r.called(ctx, err)
	}
	switch {
	case err == nil:
		p.Shown, p.stale, p.card = digest(card), false, nil
	case errors.Is(err, ErrContent) && !p.Bare:
		p.Bare = true
	case errors.Is(err, ErrContent), errors.Is(err, ErrGone):
		p.Message, p.stale = "", false
		r.plan(p.thread, false) // what the edit would have said may now need a card of its own
	}
	if p.Closed && !p.stale {
		p.thread.Posts = slices.DeleteFunc(p.thread.Posts, func(other *post) bool { return other == p.post })
	}
	r.keep(p)
}

func (r *courier) keep(p parcel) {
	if p.thread != nil {
		r.save(p.thread)
	} else {
		r.check(r.memory.Keep("note/"+p.Key, p.post))
	}
}

// called paces the next call by how this one went, and shows a failure on the desktop.
func (r *courier) called(ctx context.Context, err error) {
	recovered := r.failures > 0
	r.failures++
	if err == nil || slices.ContainsFunc([]error{ErrContent, ErrGone, ErrHeld, ErrUnconfirmed}, func(final error) bool { return errors.Is(err, final) }) {
		r.failures = 0
	}
	r.notBefore = time.Now().Add(r.pauseAfter(err))
	switch {
	case ctx.Err() != nil, errors.Is(err, ErrGone), errors.Is(err, ErrHeld):
	case err != nil:
		r.check(err)
		r.report(func(s *Status) { s.Failure = r.service.Mask(err.Error()) })
	case recovered:
		r.report(func(s *Status) { s.Failure = "" })
	}
}

// pauseAfter grows with each refusal. A call that reached nobody cost nothing, so the outbox moves soon after the network is back.
func (r *courier) pauseAfter(err error) time.Duration {
	if unreached(err) {
		return r.backoff(r.failures, 15*time.Second)
	}
	return r.backoff(r.failures, 10*time.Minute)
}
