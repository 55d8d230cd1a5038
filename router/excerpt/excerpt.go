// Package excerpt cuts text and output down to what is worth keeping or showing.
package excerpt

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

// Clip cuts text to about limit bytes, between characters.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// Headline returns the first line of text that says something, cut to fit a list.
func Headline(text string) string {
	const longest = 120
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(strings.TrimLeft(strings.TrimSpace(line), "#")); line == "" {
			continue
		}
		if line = Clip(line, 4*longest); utf8.RuneCountInString(line) > longest {
			line = string([]rune(line)[:longest-1]) + "…"
		}
		return line
	}
	return ""
}

// LastLines returns the end of text, without the blank space round it.
func LastLines(text string, count int) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-count):], "\n")
}

// Some names the first few of a list.
func Some(names []string) string {
	const shown = 8
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

// Head keeps the first Limit bytes written to it. It then fails, which stops the writer.
type Head struct {
	Limit int
	// Cut says that there was more.
	Cut  bool
	kept []byte
}

func (h *Head) Write(more []byte) (int, error) {
	n := min(len(more), h.Limit-len(h.kept))
	if h.kept = append(h.kept, more[:n]...); n < len(more) {
		h.Cut = true
		return n, io.ErrShortWrite
	}
	return n, nil
}

// Lines returns the whole lines. Half a line may hold half a secret, which a masker would not know.
func (h *Head) Lines() string {
	text := string(h.kept)
	return text[:strings.LastIndexByte(text, '\n')+1]
}

// Tail keeps the last Limit bytes written to it.
type Tail struct {
	Limit int
	cut   bool
	kept  []byte
}

func (t *Tail) Write(more []byte) (int, error) {
	t.kept = append(t.kept, more...)
	if extra := len(t.kept) - t.Limit; extra > 0 {
		t.kept, t.cut = t.kept[:copy(t.kept, t.kept[extra:])], true
	}
	return len(more), nil
}

// String marks a cut, which also has half a secret there masked.
func (t *Tail) String() string {
	text := strings.ToValidUTF8(string(t.kept), "")
	if t.cut {
		return "…" + text
	}
	return text
}
