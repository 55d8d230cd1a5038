package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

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

// console is the terminal, or the pipes in its place.
type console struct {
	out io.Writer
	// terminal says that both input and output are one. screen says so of output alone.
	terminal, screen, colour bool
	// status says that the last line is the live one, to be wiped before anything is printed.
	status bool
	// inputEnded says that the person has pressed Ctrl-D, or the terminal has gone.
	inputEnded bool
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

// wrap breaks text at spaces, to fit a terminal beside a margin. A longer word stays whole, so that a path can be copied.
func (c *console) wrap(text string, margin int) string {
	if !c.screen {
		return text
	}
	return wrap(plain(text), c.width()-margin)
}

func wrap(text string, width int) string {
	var wrapped strings.Builder
	for line := range strings.Lines(text) {
		used := 0
		for i, word := range strings.Split(line, " ") {
			length := runewidth.StringWidth(word)
			if used > 0 && used+1+length > width {
				wrapped.WriteByte('\n')
				used = 0
			} else if i > 0 {
				wrapped.WriteByte(' ')
				used++
			}
			wrapped.WriteString(word)
			used += length
		}
	}
	return wrapped.String()
}

// say prints a paragraph.
func (c *console) say(s style, text string) { c.println(c.paint(s, c.wrap(text, 0))) }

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
