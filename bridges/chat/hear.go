package chat

import (
	"context"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"troika/router"
	"troika/router/approval"
	"troika/router/task"
)

// shortestSureTask is the width below which words, sent while a request waits, may be meant for it.
const shortestSureTask = 24

// handle works out what the owner means, and does it. Whatever is unclear does nothing.
func (c *conversation) handle(ctx context.Context, in Inbound) Outcome {
	if in.Number != 0 {
		return c.tapped(ctx, in)
	}
	if in.Media {
		return c.refuse(textOnly)
	}
	message := parse(in.Text)
	switch message.intent {
	case command:
		a := action{Verb: message.verb, Task: task.ID(message.target), Text: message.words}
		if a.Verb == pickRepo {
			a.Task, a.Repo = "", message.target
		}
		return c.perform(ctx, a)
	case choice:
		if message.words == "" && c.mayBeAnswer(ctx, message.number) {
			return c.heed(ctx, in, true)
		}
		return c.choose(ctx, message.number, message.words)
	case nearChoice:
		offered, err := c.offered(message.number)
		switch {
		case err != nil:
			return c.failure(err)
		case offered == nil || message.words != "" && !c.stands(ctx, offered.Action):
			// It is a task, such as "(1): fix the header".
		case message.words != "" && offered.Action.takesWords():
			return c.refuse(formUnclear, message.number)
		default:
			return c.refuse(wordsUnclear, message.number)
		}
	case numbered:
		offered, err := c.offered(message.number)
		switch {
		case err != nil:
			return c.failure(err)
		case offered == nil || !c.stands(ctx, offered.Action) && !isVerdict(message.words):
			// It is a task that starts with a number.
		case offered.Action.takesWords() && offered.Action.Verb != land:
			// Words that start with a digit still have their colon, as a time would.
			return c.choose(ctx, message.number, strings.TrimLeft(message.words, ":："))
		default:
			return c.refuse(wordsUnclear, message.number)
		}
	}
	return c.heed(ctx, in, message.intent == verdict)
}

func (c *conversation) tapped(ctx context.Context, tap Inbound) Outcome {
	offered, err := c.offered(tap.Number)
	if err != nil {
		return c.failure(err)
	}
	if sent := c.sentAs(tap.Card); offered == nil || sent == nil || sent.Post != offered.Post {
		return c.refuse(notOriginal)
	}
	return c.choose(ctx, tap.Number, tap.Text)
}

// heed takes words that are neither a number nor a command.
func (c *conversation) heed(ctx context.Context, in Inbound, vague bool) Outcome {
	waiting, err := c.waiting(ctx)
	if err != nil {
		return c.failure(err)
	}
	if quoted := c.sentAs(in.Card); quoted != nil && quoted.Task != "" {
		if quoted.Request != "" && c.settled(quoted.Request).Kind == approval.Question {
			return c.perform(ctx, action{Verb: answer, Task: quoted.Task, Request: quoted.Request, Text: in.Text})
		} else if !vague {
			return c.perform(ctx, action{Verb: reply, Task: quoted.Task, Text: in.Text})
		}
	}
	questioned := slices.ContainsFunc(waiting, asksQuestion)
	switch {
	case vague && !questioned:
		return c.refuse(unclear)
	case questioned, len(waiting) > 0 && runewidth.StringWidth(in.Text) < shortestSureTask:
		c.tell(c.whichCard(in.Text, waiting))
		return Outcome{}
	}
	return c.perform(ctx, action{Verb: start, Text: in.Text})
}

func asksQuestion(t task.Task) bool { return t.Approval.Kind == approval.Question }

// mayBeAnswer holds for a number that no card offers, such as a port, while a question waits.
func (c *conversation) mayBeAnswer(ctx context.Context, number int) bool {
	if offered, err := c.offered(number); offered != nil || err != nil {
		return false
	}
	waiting, err := c.waiting(ctx)
	return c.check(err) && slices.ContainsFunc(waiting, asksQuestion)
}

// waiting returns the tasks that have a request pending.
func (c *conversation) waiting(ctx context.Context) (tasks []task.Task, err error) {
	listing, err := c.service.List(ctx, c.caller(), router.ListRequest{All: true, States: []task.State{task.Waiting}})
	for _, row := range listing.Tasks {
		t, err := c.show(ctx, row.ID)
		if err != nil {
			return nil, err
		}
		if t.Approval != nil {
			tasks = append(tasks, t)
		}
	}
	return tasks, err
}

// stands reports whether a choice is still one that a task waits for.
func (c *conversation) stands(ctx context.Context, a action) bool {
	if a.Task == "" || a.Verb == showTask {
		return false
	}
	t, err := c.show(ctx, a.Task)
	switch {
	case err != nil, t.State == task.Landed, t.State == task.Discarded:
		return false
	case a.Request != "":
		return t.Approval != nil && t.Approval.ID == a.Request
	case a.Verb == cancel:
		return t.State.Live()
	}
	return t.Revision == a.Revision
}
