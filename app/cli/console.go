package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"

	"troika/router/visible"
)

// style is an ANSI text attribute.
type style string

const (
	bold   style = "1"
	dim    style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

// pastePause is longer than the gap between two lines of a paste, and shorter than a person's.
const pastePause = 100 * time.Millisecond

// console is the terminal, or the pipes in its place.
type console struct {
	out io.Writer
	// terminal says that both input and output are one. screen says so of output alone.
	terminal, screen, colour bool
	// status says that the last line is the live one, to be wiped before anything is printed.
	status bool
	lines  chan string
}

func newConsole() *console {
	screen := term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("TERM") != "dumb" && enableEscapes()
	return &console{
		out: os.Stdout, screen: screen, terminal: screen && term.IsTerminal(int(os.Stdin.Fd())),
		colour: screen && os.Getenv("NO_COLOR") == "",
	}
}

// writer returns the output, with the live line wiped.
func (c *console) writer() io.Writer {
	if c.status {
		c.status = false
		fmt.Fprint(c.out, "\r\x1b[K")
	}
	return c.out
}

func (c *console) printf(format string, args ...any) { fmt.Fprintf(c.writer(), format, args...) }

func (c *console) println(text string) { c.printf("%s\n", text) }

func (c *console) printJSON(value any) {
	encoder := json.NewEncoder(c.out)
	encoder.SetEscapeHTML(false)
	if c.screen {
		encoder.SetIndent("", "  ")
	}
	_ = encoder.Encode(value) // it fails only when the reader has gone
}

// printArray prints what fill adds as one JSON array, without holding it.
func (c *console) printArray(fill func(add func(any)) error) error {
	buffer := bufio.NewWriterSize(c.out, 64<<10)
	out, separator := console{out: buffer, screen: c.screen}, "["
	err := fill(func(element any) {
		out.printf("%s", separator)
		out.printJSON(element)
		separator = ","
	})
	if err != nil {
		return err
	}
	out.println(strings.TrimSuffix(separator, ",") + "]")
	return buffer.Flush()
}

// setStatus replaces the live last line.
func (c *console) setStatus(text string) {
	if c.screen {
		c.printf("%s", c.paint(dim, fit(text, c.width()-1)))
		c.status = true
	}
}

// width is the terminal's, or room for any line in a pipe.
func (c *console) width() int {
	if width, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil && width > 0 {
		return width
	}
	return 1 << 10
}

// paint styles text, which it first makes safe for a terminal.
func (c *console) paint(s style, text string) string {
	if text = plain(text); !c.colour || text == "" || s == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// plain makes text safe for a terminal.
func plain(text string) string { return visible.Text(text) }

func oneLine(text string) string { return strings.Join(strings.Fields(plain(text)), " ") }

func fit(text string, width int) string { return runewidth.Truncate(oneLine(text), width, "…") }

func indent(text, prefix string) string {
	return prefix + strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n"+prefix)
}

// cell is one entry of a table.
type cell struct {
	text  string
	style style
}

// printTable aligns rows under their headings. The last column takes what room is left.
func (c *console) printTable(headings []string, rows [][]cell) {
	top := make([]cell, len(headings))
	for i, heading := range headings {
		top[i] = cell{heading, dim}
	}
	rows = append([][]cell{top}, rows...)
	widths := make([]int, len(headings))
	for _, row := range rows {
		for i := range row {
			row[i].text = oneLine(row[i].text)
			widths[i] = max(widths[i], runewidth.StringWidth(row[i].text))
		}
	}
	room := c.width()
	var table strings.Builder
	for _, row := range rows {
		used, line := 0, ""
		for i, entry := range row[:len(row)-1] {
			line += c.paint(entry.style, runewidth.FillRight(entry.text, widths[i]+2))
			used += widths[i] + 2
		}
		last := row[len(row)-1]
		table.WriteString(strings.TrimRight(line+c.paint(last.style, fit(last.text, max(room-used-1, 20))), " ") + "\n")
	}
	c.printf("%s", table.String())
}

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
	}
}

func (c *console) confirm(ctx context.Context, question string) bool {
	choice, _ := c.choose(ctx, question, "yes", "no")
	return choice == "yes"
}
