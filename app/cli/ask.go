package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"
	"time"
)

// pastePause is longer than the gap between two lines of a paste, and shorter than a person's.
const pastePause = 100 * time.Millisecond

// typed returns the lines that are waiting, and those that follow them at once, as in a paste.
func (c *console) typed() (lines []string) {
	if c.lines == nil {
		c.lines = make(chan string, 64)
		go func() {
			defer close(c.lines)
			for input := bufio.NewScanner(os.Stdin); input.Scan(); {
				c.lines <- input.Text()
			}
		}()
	}
	for {
		select {
		case line, open := <-c.lines:
			if !open {
				return lines
			}
			lines = append(lines, line)
		case <-time.After(pastePause):
			return lines
		}
	}
}

// ask prompts for a line. ok is false when input or ctx ends first.
func (c *console) ask(ctx context.Context, prompt string) (line string, ok bool) {
	c.typed() // what was typed before the question was on the screen is no answer to it
	c.printf("%s ", c.paint(bold, prompt))
	select {
	case line, ok = <-c.lines:
	case <-ctx.Done():
	}
	if !ok {
		c.println("")
	}
	return strings.TrimSpace(line), ok
}

// askText is ask for words, which may be pasted as several lines.
func (c *console) askText(ctx context.Context, prompt string) (text string, ok bool) {
	if text, ok = c.ask(ctx, prompt); ok {
		text = strings.TrimSpace(text + "\n" + strings.Join(c.typed(), "\n"))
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
