package chat

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"troika/router/store"
	"troika/router/task"
)

// lastNumber keeps replies short. A number comes round again only after all the others.
const lastNumber = 9999

// offer is what a number stands for. A button carries its number and nothing else,
// so no message can name an action that Troika did not offer.
type offer struct {
	Action action `json:"action"`
	Post   string `json:"post"`
	// Taken is the digest of the words that it was last chosen with.
	Taken string `json:"taken,omitempty"`
}

// sentCard ties a service's message to what it showed.
type sentCard struct {
	ID      string    `json:"id"`
	Post    string    `json:"post"`
	Task    task.ID   `json:"task,omitempty"`
	Request string    `json:"request,omitempty"`
	At      time.Time `json:"at"`
}

func offerKey(number int) string { return "offer/" + strconv.Itoa(number) }

func (c *conversation) offered(number int) (*offer, error) {
	return Recall[*offer](c.memory, offerKey(number))
}

// sentAs returns what Troika sent as the message with this id, or nil.
func (c *conversation) sentAs(id string) *sentCard {
	if id == "" {
		return nil
	}
	sent, err := Recall[*sentCard](c.memory, "card/"+id)
	if sent == nil && err == nil {
		// A card can reach the phone before its id reaches Troika.
		c.sending.Lock()
		defer c.sending.Unlock()
		sent, err = Recall[*sentCard](c.memory, "card/"+id)
	}
	c.check(err)
	return sent
}

// choose does what a number stands for, once.
func (c *conversation) choose(ctx context.Context, number int, words string) Outcome {
	words = strings.TrimSpace(words)
	offered, refusal := c.take(number, words)
	if offered == nil {
		return refusal
	}
	a := offered.Action
	if words != "" {
		a.Text = words
	}
	outcome := c.perform(ctx, a)
	if outcome.Failed {
		c.check(c.memory.Keep(offerKey(number), offered)) // it may be tried again
	}
	return outcome
}

// take marks an offer as chosen and returns it as it was, or else says why not.
func (c *conversation) take(number int, words string) (*offer, Outcome) {
	c.taking.Lock()
	defer c.taking.Unlock()
	offered, err := c.offered(number)
	switch {
	case err != nil:
		return nil, c.failure(err)
	case offered == nil:
		return nil, c.refuse(noSuchNumber, number)
	case words == "" && offered.Action.needsWords():
		return nil, c.refuse(wordsNeeded, number)
	case words != "" && (!offered.Action.takesWords() || offered.Action.Verb == land && isVerdict(words)):
		return nil, c.refuse(wordsUnclear, number)
	case offered.Action.repeatable():
		return offered, Outcome{}
	case offered.Taken == digest(words):
		return nil, c.refuse(alreadyDone)
	}
	if err := c.memory.Keep(offerKey(number), offer{offered.Action, offered.Post, digest(words)}); err != nil {
		return nil, c.failure(err)
	}
	return offered, Outcome{}
}

// offerAgain frees a choice that the engine died on, where the router would itself refuse a second go.
func (c *conversation) offerAgain(number int) error {
	offered, err := c.offered(number)
	if offered == nil || offered.Action.Verb != land && offered.Action.Verb != discard {
		return err
	}
	offered.Taken = ""
	return c.memory.Keep(offerKey(number), offered)
}

// number gives each of a card's choices the number that it has on this post, or the next free one.
func (r *courier) number(p *post, card Card) (Card, error) {
	card.Choices = slices.Clone(card.Choices)
	for i, choice := range card.Choices {
		key := digest(choice.Action)
		if p.Numbers[key] == 0 {
			number, err := r.nextNumber()
			if err = errors.Join(err, r.memory.Keep(offerKey(number), offer{Action: choice.Action, Post: p.Key})); err != nil {
				return card, err
			}
			p.Numbers[key] = number
		}
		card.Choices[i].Number = p.Numbers[key]
	}
	return card, nil
}

// nextNumber counts on across pairings, since old messages stay in the chat.
func (r *courier) nextNumber() (int, error) {
	key := "chat-number/" + r.provider.Name
	number, err := store.Fact[int](r.memory.store, key)
	held := map[int]bool{}
	for p := range r.posts {
		for _, shown := range p.Numbers {
			held[shown] = true
		}
	}
	for range lastNumber {
		if number = number%lastNumber + 1; !held[number] {
			break
		}
	}
	return number, errors.Join(err, r.memory.store.Put(key, number))
}

// retract takes back the numbers of a post that surely was not sent, so that a slip of the finger approves nothing unseen.
func (r *courier) retract(p *post) {
	for _, number := range p.Numbers {
		r.check(r.memory.forget(offerKey(number)))
	}
	p.Numbers, p.Tried = map[string]int{}, false
}
