package chat

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"troika/router"
	"troika/router/approval"
	"troika/router/task"
)

const mostOptions = 8

// about names a task on a card that is not its own.
func about(t task.Task) string { return fmt.Sprintf("%.6s · %s", t.ID, t.Title) }

// requestCard shows one page of a task's pending request. What cannot be seen whole cannot be allowed.
func (c *conversation) requestCard(t task.Task, offset int) Card {
	request := t.Approval
	title, syntax := asking(request.Kind)
	card := Card{Title: c.say(title), Subtitle: about(t), Tone: Urgent, Syntax: syntax, Quote: request.Reason}
	if asker, ok := t.Asker(); ok {
		card.Lines = append(card.Lines, c.say(askedBy, asker.Number, strings.TrimSpace(asker.Adapter+" "+asker.Model)))
	}
	if request.Kind == approval.Tool {
		card.Lines = append(card.Lines, request.Tool)
	}
	if request.Dir != "" && request.Dir != t.Worktree {
		card.Lines = append(card.Lines, c.say(inFolder, request.Dir))
	}
	does := func(verb verb) action { return action{Verb: verb, Task: t.ID, Request: request.ID} }
	turn := does(showTask)
	turn.Offset = offset
	text := request.Detail + "\n" + request.Patch
	if len(request.Options) > mostOptions || slices.ContainsFunc(request.Options, func(option string) bool { return clip(option, longestLabel) != option }) {
		text += "• " + strings.Join(request.Options, "\n• ")
	}
	last := c.turnTo(&card, text, turn)
	refusal := Choice{Label: c.say(denyIt), Tone: Bad, Words: c.say(whyNot), Action: does(deny)}
	var choices []Choice
	switch {
	case request.Kind == approval.Question:
		for _, option := range request.Options[:min(len(request.Options), mostOptions)] {
			chosen := does(answer)
			chosen.Text = option
			choices = append(choices, Choice{Label: option, Action: chosen})
		}
		choices = append(choices, Choice{Label: c.say(answerIt), Tone: Good, Words: c.say(yourAnswer), Action: does(answer)},
			Choice{Label: c.say(skipIt), Action: does(deny)})
	case !last:
		card.Foot += " " + c.say(readOnToAllow)
		choices = []Choice{refusal}
	default:
		choices = []Choice{{Label: c.say(allowOnce), Tone: Good, Action: does(allow)}, refusal}
		widely := func(label phrase, scope router.Scope) {
			widened := does(allow)
			widened.Scope = scope
			choices = append(choices, Choice{Label: c.say(label), Action: widened})
		}
		if rules := c.say(alwaysAdds, strings.Join(request.Always, ", ")); len(request.Always) > 0 && len(c.clean(rules)) <= longestLine {
			card.Lines = append(card.Lines, rules)
			widely(allowAlways, router.Always)
		}
		if request.Sandboxed {
			widely(allowSandboxed, router.Sandboxed)
		}
	}
	card.Choices = append(choices, card.Choices...)
	return card
}

// settled returns a request that is no longer pending, with its answer if it had one.
func (c *conversation) settled(id string) task.Approval {
	requests, err := c.service.Store().Approvals(id)
	if c.check(err); len(requests) == 0 {
		return task.Approval{}
	}
	return requests[0]
}

// settledCard says who answered a request, or that nobody did.
func (c *conversation) settledCard(t task.Task, request task.Approval) Card {
	_, syntax := asking(request.Kind)
	card := Card{Title: c.say(withdrawn), Subtitle: about(t), Syntax: syntax, Body: clip(c.clean(request.Detail), longestLine)}
	if request.Answer == nil {
		return card
	}
	verdict := deniedBy
	if request.Answer.Allow {
		verdict, card.Tone = allowedBy, Good
		if request.Kind == approval.Question {
			verdict = answeredBy
		}
	}
	card.Title, card.Quote = c.say(verdict, request.By, request.Via), request.Answer.Text
	return card
}

// trustCard shows one page of what changed in a repository's config. turn holds what waits for it.
func (c *conversation) trustCard(trust router.Trust, turn action) Card {
	card := Card{Title: c.say(trustTitle), Subtitle: filepath.Base(turn.Repo), Tone: Urgent, Lines: []string{c.say(trustWarning)}, Syntax: "diff"}
	var changes strings.Builder
	for _, file := range trust.Files {
		changes.WriteString(file.Path + "\n" + strings.Join(file.Changes(), "\n") + "\n")
	}
	if turn.Digest != trust.Digest {
		turn.Digest, turn.Offset = trust.Digest, 0
	}
	if c.turnTo(&card, changes.String(), turn) {
		turn.Verb = accept
		card.Choices = []Choice{{Label: c.say(trustThem), Tone: Good, Action: turn}}
	}
	return card
}

// whichCard asks whether words are a new task, or are meant for a pending request.
func (c *conversation) whichCard(words string, waiting []task.Task) Card {
	card := Card{Title: c.say(whichTitle), Tone: Urgent, Quote: words}
	for _, t := range waiting[:min(len(waiting), mostOptions)] {
		label, verb := denyWithIt, deny
		if t.Approval.Kind == approval.Question {
			label, verb = answerWithIt, answer
		}
		card.Choices = append(card.Choices, Choice{
			Label: c.say(label, cmp.Or(t.Approval.Detail, t.Title)), Action: action{Verb: verb, Task: t.ID, Request: t.Approval.ID, Text: words},
		})
	}
	card.Choices = append(card.Choices, Choice{Label: c.say(startIt), Action: action{Verb: start, Text: words}})
	return card
}

// bare is a card without the words that a service refused, and so with no way to agree to them.
func (c *conversation) bare(card Card, id task.ID) Card {
	text := c.say(contentBarred, id)
	if id == "" {
		text = c.say(noteBarred)
	}
	return Card{Tone: card.Tone, Lines: []string{text}, Choices: slices.DeleteFunc(slices.Clone(card.Choices), func(choice Choice) bool {
		return choice.Action.Text != "" || !slices.Contains([]verb{deny, cancel, reply}, choice.Action.Verb)
	})}
}
