package chat

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"
	"time"
)

const (
	// tapWait leaves a second of the three in which a tap must be acknowledged.
	tapWait = 2 * time.Second
	// longestTurn is how long one message holds up the next. A landing may take minutes.
	longestTurn = time.Second
)

// entry is an Inbound as it is stored. Once handled it keeps only its id, against redelivery.
type entry struct {
	Inbound
	At      time.Time `json:"at"`
	Started bool      `json:"started,omitempty"`
	Done    bool      `json:"done,omitempty"`
}

// inbox hands the owner's messages to the conversation, each at most once and in the order that they came.
type inbox struct {
	*conversation
	ctx      context.Context
	handling sync.WaitGroup

	mu sync.Mutex
	// turn closes when the latest message lets the next begin.
	turn chan struct{}
}

// openInbox takes up what the last engine had stored but not finished.
func (c *conversation) openInbox(ctx context.Context) (*inbox, error) {
	in := &inbox{conversation: c, ctx: ctx, turn: make(chan struct{})}
	close(in.turn)
	entries, err := recallAll[entry](c.memory, "inbox/")
	slices.SortFunc(entries, func(a, b entry) int { return a.At.Compare(b.At) })
	for _, stored := range entries {
		switch {
		case stored.Done:
		case stored.Started:
			// It may have taken effect, and twice is worse than asking.
			what := stored.Text
			if stored.Number != 0 {
				what = strconv.Itoa(stored.Number)
			}
			c.tell(Card{Tone: Bad, Lines: []string{c.say(cutShortWhile, clip(c.service.Mask(what), longestLabel))}})
			err = errors.Join(err, c.offerAgain(cmp.Or(stored.Number, parse(stored.Text).number)), in.finish(stored))
		default:
			in.enqueue(stored, nil)
		}
	}
	return in, err
}

// Connected implements Listener.
func (in *inbox) Connected() { in.report(func(s *Status) { s.State, s.Problem = Connected, "" }) }

// Receive implements Listener.
func (in *inbox) Receive(message Inbound) (bool, error) { return in.store(message, nil) }

// Tap implements Listener.
func (in *inbox) Tap(tap Inbound) (Outcome, error) {
	if tap.From != in.owner {
		return Outcome{Text: in.say(notOwner), Failed: true}, nil
	}
	// Unbuffered, so that an outcome is either taken here or sent as a message.
	outcome := make(chan Outcome)
	gone, leave := context.WithTimeout(in.ctx, tapWait)
	defer leave()
	fresh, err := in.store(tap, func(o Outcome) bool {
		select {
		case outcome <- o:
			return true
		case <-gone.Done():
			return false
		}
	})
	if !fresh {
		return Outcome{}, err
	}
	select {
	case o := <-outcome:
		return o, nil
	case <-gone.Done():
		return Outcome{Text: in.say(working)}, nil
	}
}

func (in *inbox) store(message Inbound, toast func(Outcome) bool) (fresh bool, err error) {
	if message.From != in.owner {
		return false, nil
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	if seen, err := Recall[*entry](in.memory, "inbox/"+message.ID); seen != nil || err != nil {
		return false, err
	}
	stored := entry{Inbound: message, At: time.Now()}
	if err := in.memory.Keep("inbox/"+message.ID, stored); err != nil {
		return false, err
	}
	in.leave(func(m *mail) { m.heard = stored.At })
	in.enqueue(stored, toast)
	return true, nil
}

func (in *inbox) enqueue(stored entry, toast func(Outcome) bool) {
	previous, mine := in.turn, make(chan struct{})
	in.turn = mine
	in.handling.Go(func() {
		<-previous
		pass := sync.OnceFunc(func() { close(mine) })
		defer pass()
		defer time.AfterFunc(longestTurn, pass).Stop()
		stored.Started = true
		if in.ctx.Err() != nil || !in.check(in.memory.Keep("inbox/"+stored.ID, stored)) {
			return // it stays in the inbox for the next start
		}
		outcome := in.handle(context.WithoutCancel(in.ctx), stored.Inbound)
		if outcome.Text != "" {
			in.deliverOutcome(outcome, toast)
		} else if toast != nil {
			toast(outcome)
		}
		in.check(in.finish(stored))
	})
}

func (in *inbox) deliverOutcome(outcome Outcome, toast func(Outcome) bool) {
	const longestToast = 100
	whole := outcome.Text
	outcome.Text = in.line(whole, longestToast)
	if toast != nil && toast(outcome) && len(whole) <= longestToast || outcome.told && (toast != nil || in.editor == nil) {
		return
	}
	card := Card{Tone: Good, Lines: []string{whole}}
	if outcome.Failed {
		card.Tone = Bad
	}
	if len([]rune(whole)) > longestLine {
		card.Lines, card.Quote = nil, whole
	}
	in.tell(card)
}

func (in *inbox) finish(stored entry) error {
	return in.memory.Keep("inbox/"+stored.ID, entry{Inbound: Inbound{ID: stored.ID}, At: stored.At, Done: true})
}
