package chat

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"troika/router"
	"troika/router/cost"
	"troika/router/task"
)

// mostListed bounds each list on a task's card.
const mostListed = 6

// heading is a task's card with nothing but where it stands.
func (c *conversation) heading(t task.Task) Card {
	name, tone := look(t.State)
	facts := []string{fmt.Sprintf("%.6s", t.ID), filepath.Base(t.Repo), strings.TrimSpace(t.Adapter + " " + t.Model)}
	card := Card{Title: c.say(name) + " · " + t.Title, Subtitle: strings.Trim(strings.Join(facts, " · "), " ·"), Tone: tone}
	switch {
	case t.State != task.Landed:
	case t.Commit == nil:
		card.Lines = []string{c.say(landedInFiles)}
	default:
		card.Lines = []string{c.say(landedAs, t.Base.Branch, *t.Commit)}
	}
	return card
}

// taskCard shows a task as it is, with the page of its diff or answer that starts at offset.
func (c *conversation) taskCard(ctx context.Context, t task.Task, offset int) Card {
	card := c.heading(t)
	does := func(verb verb) action { return action{Verb: verb, Task: t.ID, Revision: t.Revision} }
	offer := func(label phrase, tone Tone, verb verb) {
		// A follow-up that is under way, or a landing, leaves the revision as it was.
		chosen := does(verb)
		chosen.State = t.State
		card.Choices = append(card.Choices, Choice{Label: c.say(label), Tone: tone, Action: chosen})
	}
	if t.State.Live() {
		card.Lines = c.progress(t.Leaves)
		t.Revision, t.State = "", "" // the choice stays the same while the work changes
		offer(cancelIt, "", cancel)
		return card
	}
	if t.State == task.Landed || t.State == task.Discarded {
		card.Lines = append(card.Lines, first(t.Notices)...)
		offer(undoIt, "", undo)
		return card
	}

	pages := Card{}
	turn := does(showTask)
	turn.Offset = offset
	if t.Change.Files == 0 {
		card.Lines = append(c.trouble(t), c.price(t.Cost))
		c.turnTo(&pages, t.Summary, turn)
	} else if preview, err := c.service.Preview(ctx, c.caller(), router.Ref{ID: string(t.ID)}); err != nil {
		card.Lines = []string{c.say(noDiff, err)}
	} else {
		// Every choice names the work that this card shows, which may be newer than t.
		t.Revision, turn.Revision, card.Syntax = preview.Revision, preview.Revision, "diff"
		if offset == 0 {
			card.Quote, card.Lines = t.Summary, c.findings(t, preview)
		}
		if !c.turnTo(&pages, readable(preview.Patch), turn) && offset == 0 {
			card.file = &File{Name: string(t.ID) + ".diff.txt", Content: preview.Patch}
		}
		landing := Choice{Label: c.say(landIt), Tone: Good, Words: c.say(otherMessage), Action: does(land)}
		if t.State != task.Review && t.State != task.Conflict {
			landing.Label, landing.Tone, landing.Action.Anyway = c.say(landAnyway), "", true
		}
		card.Choices = append(card.Choices, landing)
	}
	card.Body, card.Foot = pages.Body, pages.Foot
	card.Choices = append(card.Choices, Choice{Label: c.say(replyToIt), Words: c.say(whatToChange), Action: does(reply)})
	switch t.State {
	case task.Conflict:
		offer(resolveIt, Good, resolve)
	case task.Failed:
		offer(retryIt, Good, retry)
	case task.Interrupted, task.Cancelled:
		offer(resumeIt, Good, resume)
	}
	if t.State != task.Answered {
		offer(discardIt, Bad, discard)
	}
	card.Choices = append(card.Choices, pages.Choices...)
	return card
}

func first[T any](list []T) []T { return list[:min(len(list), mostListed)] }

// progress sums up a plan, and names the steps that are under way or stuck.
func (c *conversation) progress(leaves []task.Leaf) (lines []string) {
	done := 0
	for _, leaf := range leaves {
		switch leaf.State {
		case task.LeafDone, task.LeafSkipped:
			done++
		case task.LeafRunning:
			lines = append(lines, "▸ "+leaf.Title)
		case task.LeafFailed:
			lines = append(lines, "✗ "+leaf.Title)
		}
	}
	if len(leaves) == 0 {
		return nil
	}
	return append([]string{c.say(stepsDone, done, len(leaves))}, first(lines)...)
}

func (c *conversation) trouble(t task.Task) []string {
	lines := c.progress(t.Leaves)
	if len(t.Conflicts) > 0 {
		return append(lines, c.say(conflictsIn, strings.Join(t.Conflicts, ", ")))
	} else if t.Error != "" {
		return append(lines, t.Error)
	}
	return lines
}

// findings is what to know before reading a diff.
func (c *conversation) findings(t task.Task, preview router.Preview) []string {
	lines := c.trouble(t)
	for _, finding := range first(t.Findings) {
		lines = append(lines, fmt.Sprintf("! %s:%d %s", finding.Path, finding.Line, finding.Text))
	}
	if len(t.Checks) == 0 {
		lines = append(lines, c.say(noChecks))
	}
	// Those that failed even once come first, so that a long list hides none of them behind the passed.
	var failed, passed []string
	for _, check := range t.Checks {
		switch {
		case check.Flaky:
			failed = append(failed, "✓ "+c.say(flaky, check.Command))
		case check.OK:
			passed = append(passed, "✓ "+check.Command)
		case check.RedOnBase:
			failed = append(failed, "✗ "+c.say(redOnBase, check.Command))
		default:
			failed = append(failed, "✗ "+check.Command)
		}
	}
	lines = append(lines, first(slices.Concat(failed, passed))...)
	lines = append(lines, c.price(t.Cost), c.say(changeSize, t.Change.Files, t.Change.Added, t.Change.Removed))
	if len(preview.Files) > 1 {
		for _, file := range first(preview.Files) {
			lines = append(lines, fmt.Sprintf("· %s +%d −%d", file.Path, file.Added, file.Removed))
		}
	}
	if more := len(preview.Files) - mostListed; more > 0 {
		lines = append(lines, "· "+c.say(moreFiles, more))
	}
	if preview.Cut {
		lines = append(lines, c.say(diffCut))
	}
	if t.Base.Dirty {
		lines = append(lines, c.say(onDirtyBase))
	}
	subject, _, _ := strings.Cut(preview.Message, "\n")
	return append(append(lines, first(t.Notices)...), c.say(commitMessage, subject))
}

func (c *conversation) price(bill cost.Cost) string {
	if bill.USD == nil || bill.CNY == nil {
		return c.say(costUnknown)
	}
	wording := costIs
	if bill.Partial {
		wording, bill.Partial = costAtLeast, false
	}
	return c.say(wording, bill)
}

// readable drops the lines of a patch that only git needs.
func readable(patch string) string {
	var kept strings.Builder
	inHeader := false
	for line := range strings.Lines(patch) {
		if names, found := strings.CutPrefix(line, "diff --git a/"); found {
			// Where the name stays the same, git gives it twice.
			if half := (len(names) - len(" b/\n")) / 2; half > 0 && names[half:] == " b/"+names[:half]+"\n" {
				line = "=== " + names[:half] + "\n"
			}
		}
		inHeader = strings.HasPrefix(line, "=== ") || strings.HasPrefix(line, "diff ") || inHeader && !strings.HasPrefix(line, "@@")
		if !inHeader || !slices.ContainsFunc([]string{"index ", "--- ", "+++ "}, func(start string) bool { return strings.HasPrefix(line, start) }) {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// listCard offers the tasks that are open, and then the latest others.
func (c *conversation) listCard(ctx context.Context) (Card, error) {
	const most = 10
	var rows []task.Row
	for _, states := range [][]task.State{{task.Waiting}, {task.Queued, task.Running, task.Checking, task.Review, task.Conflict}, nil} {
		listing, err := c.service.List(ctx, c.caller(), router.ListRequest{All: true, States: states, Limit: most})
		if err != nil {
			return Card{}, err
		}
		for _, row := range listing.Tasks {
			if len(rows) < most && !slices.ContainsFunc(rows, func(other task.Row) bool { return other.ID == row.ID }) {
				rows = append(rows, row)
			}
		}
	}
	card := Card{Title: c.say(tasksTitle)}
	for _, row := range rows {
		name, _ := look(row.State)
		card.Choices = append(card.Choices, Choice{Label: c.say(name) + " · " + row.Title, Action: action{Verb: showTask, Task: row.ID}})
	}
	if len(rows) == 0 {
		card.Lines = []string{c.say(noTasks)}
	}
	return card, nil
}

func (c *conversation) reposCard(ctx context.Context) (Card, error) {
	roots, err := c.service.Repositories(ctx, c.caller(), struct{}{})
	card := Card{Title: c.say(reposTitle), Foot: c.say(otherRepo)}
	for _, root := range roots[:min(len(roots), mostOptions)] {
		card.Choices = append(card.Choices, Choice{Label: filepath.Base(root) + " · " + filepath.Dir(root), Action: action{Verb: pickRepo, Repo: root}})
	}
	return card, err
}

func (c *conversation) helpCard() Card {
	card := Card{Title: c.say(helpTitle), Tone: Busy}
	for _, line := range helpLines {
		card.Lines = append(card.Lines, c.say(line))
	}
	return card
}
