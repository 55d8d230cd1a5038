package harness

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
	"strings"
)

// Lines yields each line of r without its ending. One longer than limit is cut
// there. A line is valid only until the next is asked for.
func Lines(r io.Reader, limit int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		reader := bufio.NewReaderSize(r, 64<<10)
		var line []byte
		for {
			piece, err := reader.ReadSlice('\n')
			line = append(line, piece[:min(len(piece), limit-len(line))]...)
			if errors.Is(err, bufio.ErrBufferFull) {
				continue
			}
			if len(line) > 0 && !yield(bytes.TrimRight(line, "\r\n")) || err != nil {
				return
			}
			line = line[:0]
		}
	}
}

// Head keeps the first limit bytes of text, as valid UTF-8.
func Head(text string, limit int) string {
	if len(text) <= limit {
		return strings.ToValidUTF8(text, "\uFFFD")
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// Tail keeps the last limit bytes of text, as valid UTF-8.
func Tail(text string, limit int) string {
	if text = strings.TrimSpace(text); len(text) <= limit {
		return strings.ToValidUTF8(text, "\uFFFD")
	}
	return "…" + strings.ToValidUTF8(text[len(text)-limit:], "")
}

// Line makes one short line of text, for an error or an account of a call.
func Line(text string) string {
	return Head(strings.Join(strings.Fields(Head(text, 4000)), " "), 400)
}

// Excerpt keeps both ends of a tool's output, for the timeline.
func Excerpt(output string) string {
	const end = 4 << 10
	if len(output) <= 2*end {
		return Head(output, 2*end)
	}
	return Head(output, end) + "\n" + Tail(output, end)
}
