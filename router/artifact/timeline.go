package artifact

import (
	"cmp"
	"fmt"
	"io"
	"iter"
	"strings"
	"time"

	"troika/router/task"
)

// writeTimeline numbers the attempt's steps, each with the time since its start.
func writeTimeline(w io.Writer, attempt task.Attempt, events iter.Seq[task.Event]) error {
	if _, err := fmt.Fprintf(w, "# Attempt %d: %s\n\n", attempt.Number, strings.TrimSpace(attempt.Adapter+" "+attempt.Model)); err != nil {
		return err
	}
	steps, start := 0, attempt.Started
	for event := range events {
		label, shown := labelOf(event)
		if !shown || event.Attempt != 0 && event.Attempt != attempt.Number {
			continue
		}
		if start.IsZero() {
			start = event.Time
		}
		steps++
		number := fmt.Sprintf("%d. ", steps)
		entry := fmt.Sprintf("%s(%s) %s%s\n", number, clock(event.Time.Sub(start)), label, quote(event.Text, len(number)))
		if _, err := io.WriteString(w, entry); err != nil {
			return err
		}
	}
	turns := "unknown"
	if attempt.Turns > 0 {
		turns = fmt.Sprint(attempt.Turns)
	}
	_, err := fmt.Fprintf(w, "\nOutcome: %s. Turns: %s. Cost: %s.\n", cmp.Or(attempt.Outcome, "under way"), turns, attempt.Cost)
	return err
}

func labelOf(event task.Event) (label string, shown bool) {
	tool := quoteLine(event.Tool)
	switch event.Kind {
	case task.EventPrompt:
		return "Task:", true
	case task.EventRouted:
		return "Chosen:", true
	case task.EventSaid:
		return "Said:", true
	case task.EventNoted:
		return "Note:", true
	case task.EventCalled:
		return "Used" + tool + ":", true
	case task.EventToolResult:
		return "Failed" + tool + ":", event.Failed
	case task.EventAsked:
		return "Asked" + tool + ":", true
	case task.EventAnswered:
		if event.Failed {
			return "Denied" + quoteLine(event.By), true
		}
		return "Approved" + quoteLine(event.By), true
	case task.EventChecked:
		if event.Failed {
			return "Check failed" + tool, true
		}
		return "Check passed" + tool, true
	}
	return "", false
}

func clock(elapsed time.Duration) string {
	seconds := int(max(elapsed, 0).Seconds())
	if seconds >= 3600 {
		return fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	}
	return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
}

// quote sets text as code, so that nothing in it becomes a link, an image or a step.
func quote(text string, indent int) string {
	const mostRunes = 20_000
	text = strings.TrimSpace(strings.ReplaceAll(text, "\r", ""))
	if short := fmt.Sprintf("%.*s", mostRunes, text); short != text {
		text = short + "…"
	}
	if !strings.Contains(text, "\n") {
		return quoteLine(text)
	}
	margin := "\n" + strings.Repeat(" ", indent+4)
	return "\n" + margin + strings.ReplaceAll(text, "\n", margin) + "\n"
}

func quoteLine(text string) string {
	if text = strings.NewReplacer("\n", " ", "\r", "").Replace(text); text == "" {
		return ""
	}
	fence := "`"
	for strings.Contains(text, fence) {
		fence += fence
	}
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return " " + fence + text + fence
}
