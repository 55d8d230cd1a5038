package harness

import (
	"bufio"
	"bytes"
	"encoding/json"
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
		for {
			line, err := readLine(reader, limit)
			if len(line) > 0 && !yield(bytes.TrimRight(line, "\r\n")) || err != nil {
				return
			}
		}
	}
}

// readLine gathers a long line in pieces, since growing one buffer would take five times its size.
func readLine(reader *bufio.Reader, room int) ([]byte, error) {
	var pieces [][]byte
	for {
		piece, err := reader.ReadSlice('\n')
		piece = piece[:min(len(piece), room)]
		room -= len(piece)
		switch ended := !errors.Is(err, bufio.ErrBufferFull); {
		case ended && pieces == nil:
			return piece, err
		case ended:
			return bytes.Join(append(pieces, piece), nil), err
		case len(piece) > 0:
			pieces = append(pieces, bytes.Clone(piece))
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

// Compact writes plain data as one line of JSON, with <, > and & left readable.
func Compact(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it was decoded from JSON, or is a literal
	return strings.TrimSpace(text.String())
}
