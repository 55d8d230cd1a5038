package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
)

// pastePause is longer than the gap between two lines of a paste, and shorter than a person's.
const pastePause = 100 * time.Millisecond

// readLine waits for a line. Once input has ended, it stays so.
func (c *console) readLine(ctx context.Context) (line string, ok bool) {
	if c.inputEnded {
		return "", false
	}
	line, err := nextLine(ctx)
	c.inputEnded = err != nil && !errors.Is(err, ctx.Err())
	return line, err == nil
}

// typed returns the lines that are waiting, and those that follow them at once, as in a paste.
func (c *console) typed() string {
	var text strings.Builder
	for more := true; more; {
		pause, cancel := context.WithTimeout(context.Background(), pastePause)
		var line string
		line, more = c.readLine(pause)
		cancel()
		text.WriteString(line)
	}
	return text.String()
}

// ask prompts for a line. ok is false when input or ctx ends first.
func (c *console) ask(ctx context.Context, prompt string) (line string, ok bool) {
	c.typed() // what was typed before the question was on the screen is no answer to it
	c.printf("%s ", c.paint(bold, prompt))
	if line, ok = c.readLine(ctx); !ok {
		c.println("")
	}
	return strings.TrimSpace(line), ok
}

// askText is ask for words, which may be pasted as several lines.
func (c *console) askText(ctx context.Context, prompt string) (text string, ok bool) {
	if text, ok = c.ask(ctx, prompt); ok {
		text = strings.TrimSpace(text + "\n" + c.typed())
	}
	return text, ok
}

// choose prompts until one of the choices is given, or the start of one. No two start with the same letter.
func (c *console) choose(ctx context.Context, question string, choices ...string) (choice string, ok bool) {
	var prompt strings.Builder
	prompt.WriteString(question)
	for _, choice := range choices {
		fmt.Fprintf(&prompt, "  [%s]%s", choice[:1], choice[1:])
	}
	for {
		line, ok := c.ask(ctx, prompt.String()+" ›")
		if !ok {
			return "", false
		}
		for _, choice := range choices {
			if line != "" && strings.HasPrefix(strings.ToLower(choice), strings.ToLower(line)) {
				return choice, true
			}
		}
		c.say(dim, "Type one of the letters in brackets, then Enter.")
	}
}

func (c *console) confirm(ctx context.Context, question string) bool {
	choice, _ := c.choose(ctx, question, "yes", "no")
	return choice == "yes"
}
