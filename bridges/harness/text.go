package harness

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"strings"

	"troika/router/excerpt"
)

// Lines yields each line of r without its ending. One longer than limit is cut
// there. A line is valid only until the next is asked for.
func Lines(r io.Reader, limit int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		reader := bufio.NewReaderSize(r, 64<<10)
		for {
			line, _, err := ReadLine(reader, limit)
			if len(line) > 0 && !yield(bytes.TrimRight(line, "\r\n")) || err != nil {
				return
			}
		}
	}
}

// ReadLine returns as much of the next line as there is room for, and the whole line's size.
// A line with no ending comes with an error.
func ReadLine(reader *bufio.Reader, room int) (line []byte, size int64, err error) {
	// Growing one buffer would take five times a long line's size.
	var pieces [][]byte
	for {
		piece, err := reader.ReadSlice('\n')
		size += int64(len(piece))
		piece = piece[:min(len(piece), room)]
		room -= len(piece)
		switch ended := !errors.Is(err, bufio.ErrBufferFull); {
		case ended && pieces == nil:
			return piece, size, err
		case ended:
			return bytes.Join(append(pieces, piece), nil), size, err
		case len(piece) > 0:
			pieces = append(pieces, bytes.Clone(piece))
		}
	}
}

// maxStreamed is the most of a streamed message that is held.
const maxStreamed = 1 << 20

// Streamed gathers a message that arrives in pieces.
type Streamed struct{ text strings.Builder }

// Add appends a piece, and reports whether the message is so long that it must be taken now.
func (s *Streamed) Add(piece string) (full bool) {
	s.text.WriteString(piece)
	return s.text.Len() >= maxStreamed
}

// Take returns the message so far, and starts the next.
func (s *Streamed) Take() string {
	defer s.text.Reset()
	return strings.TrimSpace(s.text.String())
}

// Head keeps the first limit bytes of text, as valid UTF-8.
func Head(text string, limit int) string {
	return strings.ToValidUTF8(excerpt.Clip(text, limit), "\uFFFD")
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

// Ends keeps about limit bytes of a longer text, half from each end.
func Ends(text string, limit int) string {
	if len(text) <= limit {
		return Head(text, limit)
	}
	return Head(text, limit/2) + "\n…" + strings.ToValidUTF8(text[len(text)-limit/2:], "")
}

// Excerpt shortens a tool's output for the timeline.
func Excerpt(output string) string { return Ends(output, 8<<10) }

// Compact writes plain data as one line of JSON, with <, > and & left readable.
func Compact(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it was decoded from JSON, or is a literal
	return strings.TrimSpace(text.String())
}
