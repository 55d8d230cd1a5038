package chat

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"strings"
)

// meet proves an account by connecting. Unless the owner is known, it is whoever sends the greeting.
func (p *pairing) meet(ctx context.Context, transport Transport, owner string) (string, error) {
	listening, stop := context.WithCancel(ctx)
	defer stop()
	g := &greeter{pairing: p, owner: owner, greeting: "/pair " + rand.Text()[:8], met: make(chan string, 1), stop: stop}
	err := transport.Listen(listening, g)
	select {
	case owner = <-g.met:
		return owner, nil
	default:
		return "", cmp.Or(context.Cause(ctx), err)
	}
}

// greeter is the Listener of a pairing.
type greeter struct {
	*pairing
	owner, greeting string
	met             chan string
	stop            context.CancelFunc
}

var errNotPaired = errors.New("the chat is not paired yet")

func (g *greeter) greet(owner string) {
	select {
	case g.met <- owner:
		g.stop()
	default:
	}
}

func (g *greeter) Connected() {
	if g.owner != "" {
		g.greet(g.owner)
	} else {
		g.show(Pairing{Step: StepGreet, Greeting: g.greeting})
	}
}

func (g *greeter) Receive(message Inbound) (bool, error) {
	if g.owner != "" {
		return false, errNotPaired // it comes again, to the conversation
	}
	if strings.EqualFold(strings.TrimSpace(message.Text), g.greeting) {
		g.greet(message.From)
	}
	return false, nil
}

func (g *greeter) Tap(Inbound) (Outcome, error) { return Outcome{}, errNotPaired }
