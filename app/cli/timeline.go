package cli

import (
	"fmt"
	"strings"
	"time"

	"troika/router/task"
)

func (a *app) printCheck(margin, command, output string, failed bool) {
	if !failed {
		a.printf("%s%s %s\n", margin, a.paint(green, "✓"), plain(command))
		return
	}
	a.printf("%s%s %s\n", margin, a.paint(red, "✗"), plain(command))
	a.printOutput(output, 12)
}

// printOutput shows the end of a program's output.
func (a *app) printOutput(output string, most int) {
	lines := strings.Split(strings.TrimSpace(output), "\n")
	for _, line := range lines[max(0, len(lines)-most):] {
		if line != "" {
			a.println(eventMargin + "  " + a.paint(dim, line))
		}
	}
}

// eventMargin is as wide as an event's time.
const eventMargin = "       "

// printEvent adds one event to the timeline. Thoughts and tools' output show only in full.
func (a *app) printEvent(event task.Event, start time.Time, full bool) {
	since := max(event.Time.Sub(start), 0)
	stamp := a.paint(dim, fmt.Sprintf("%2d:%02d  ", int(since.Minutes()), int(since.Seconds())%60))
	block := func(mark, text string) {
		a.println(stamp + strings.TrimPrefix(indent(mark+text, eventMargin), eventMargin))
	}
	prose := func(s style) string { return a.paint(s, a.wrap(event.Text, len(eventMargin))) }
	switch event.Kind {
	case task.EventPrompt:
		if full {
			block(a.paint(bold, "› "), plain(event.Text))
		}
	case task.EventRouted:
		block(a.paint(cyan, "→ "+event.Tool)+"\n", prose(dim))
	case task.EventSaid:
		block("", prose(""))
	case task.EventThought:
		if full {
			block("", prose(dim))
		}
	case task.EventCalled:
		block(a.paint(cyan, "• "), fit(strings.TrimSpace(event.Tool+" "+event.Text), a.width()-10))
	case task.EventToolResult:
		if full {
			a.printOutput(event.Text, 1<<20)
		} else if event.Failed {
			a.printOutput(event.Text, 3)
		}
	case task.EventNoted:
		block("", prose(yellow))
	case task.EventAnswered:
		if event.Failed {
			block(a.paint(red, "denied "), fit(event.Text, a.width()/2)+a.paint(dim, " ("+event.By+")"))
		} else if full || event.Call != "" {
			block(a.paint(green, "allowed "), fit(event.Text, a.width()/2)+a.paint(dim, " ("+event.By+")"))
		}
	case task.EventChecked:
		a.printCheck(stamp, event.Tool, event.Text, event.Failed)
	case task.EventAsked, task.EventState:
		if full {
			block(a.paint(dim, string(event.Kind)+": "), plain(event.Text))
		}
	}
}
