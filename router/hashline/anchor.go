package hashline

import (
	"errors"
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"
)

const byteOrderMark = "\uFEFF"

// Tag returns content with an anchor before each line, as in "12#a3f09c|text".
// The result has one line for each line of content.
func Tag(content string) string {
	lines := split(strings.TrimPrefix(content, byteOrderMark))
	repeats := map[string]int{}
	for _, line := range lines {
		repeats[trimEnd(line)]++
	}
	var tagged strings.Builder
	for i, sums := range sumsOf(lines) {
		sum := sums.alone
		if repeats[trimEnd(lines[i])] > 1 {
			sum = sums.among
		}
		fmt.Fprintf(&tagged, "%d#%06x|%s\n", i+1, sum, trimEnd(lines[i]))
	}
	return tagged.String()
}

// sums are a line's two hashes. A line that repeats, such as a closing brace, is
// known by its neighbours too, or a twin that slid into its place would pass for it.
type sums struct{ alone, among uint32 }

func sumsOf(lines []string) []sums {
	hash := func(text string) uint32 { return crc32.ChecksumIEEE([]byte(text)) & 0xffffff }
	all := make([]sums, len(lines))
	for i, line := range lines {
		var around strings.Builder
		for j := i - 1; j <= i+1; j++ {
			if j >= 0 && j < len(lines) {
				around.WriteString(trimEnd(lines[j]))
			}
			around.WriteByte('\n')
		}
		all[i] = sums{hash(trimEnd(line)), hash(around.String())}
	}
	return all
}

// Op is what a Change does at its anchor.
type Op string

// The operations. An empty Op replaces.
const (
	Replace      Op = "replace"
	InsertBefore Op = "insert_before"
	InsertAfter  Op = "insert_after"
)

// Change is one anchored edit.
type Change struct {
	Op Op `json:"op,omitempty"`
	// From is a line's anchor, such as 12#a3f09c. An insertion without one goes
	// before the first line or after the last.
	From string `json:"from,omitempty"`
	// To is the anchor of the last line to replace, when there are several.
	To string `json:"to,omitempty"`
	// Text is the new lines, without anchors. Replacing with none deletes.
	Text string `json:"text"`
}

// Edit applies all the changes or none. Every anchor refers to content as it is
// given, whose line ends and byte order mark are kept.
func Edit(content string, changes []Change) (string, error) {
	body, marked := strings.CutPrefix(content, byteOrderMark)
	end := lineEnd(body)
	unended := body != "" && !strings.HasSuffix(body, "\n")
	lines := split(body)
	hashes := sumsOf(lines)
	if unended {
		lines[len(lines)-1] += end
	}
	splices := make([]splice, len(changes))
	for i, change := range changes {
		s := &splices[i]
		var err error
		if s.start, s.end, err = change.span(hashes); err != nil {
			return "", fmt.Errorf("edit %d: %w", i+1, err)
		}
		for line := range strings.Lines(change.Text) {
			s.lines = append(s.lines, trimEnd(line)+end)
		}
	}
	edited, err := applySplices(lines, splices)
	if err != nil {
		return "", err
	}
	if unended {
		edited = strings.TrimSuffix(edited, end)
	}
	if marked {
		edited = byteOrderMark + edited
	}
	return edited, nil
}

func (c Change) span(lines []sums) (start, end int, err error) {
	inserts := c.Op == InsertBefore || c.Op == InsertAfter
	switch {
	case !inserts && c.Op != Replace && c.Op != "":
		return 0, 0, fmt.Errorf("the op %.40q is not known; use replace, insert_before or insert_after", c.Op)
	case inserts && c.To != "":
		return 0, 0, errors.New("an insertion has one anchor; leave out to")
	case c.Op == InsertBefore && c.From == "":
		return 0, 0, nil
	case c.Op == InsertAfter && c.From == "":
		return len(lines), len(lines), nil
	}
	first, moved, err := find(lines, c.From)
	switch {
	case err != nil:
		return 0, 0, err
	case c.Op == InsertBefore:
		return first, first, nil
	case c.Op == InsertAfter:
		return first + 1, first + 1, nil
	case c.To == "":
		return first, first + 1, nil
	}
	last, lastMoved, err := find(lines, c.To)
	switch {
	case err != nil:
		return 0, 0, err
	case lastMoved != moved: // lines came or went inside the range
		return 0, 0, fmt.Errorf("%s to %s: %w", c.From, c.To, ErrStale)
	case last < first:
		return 0, 0, errors.New("to comes before from; swap them")
	}
	return first, last + 1, nil
}

// find returns an anchor's line, and how far that is from the number it gives.
func find(lines []sums, anchor string) (at, moved int, err error) {
	anchor, _, _ = strings.Cut(anchor, "|")
	number, hex, _ := strings.Cut(strings.TrimSpace(anchor), "#")
	stated, badNumber := strconv.ParseUint(number, 10, 31)
	sum, badSum := strconv.ParseUint(hex, 16, 24)
	if badNumber != nil || badSum != nil {
		return 0, 0, fmt.Errorf("%.40q is not an anchor; copy one such as 12#a3f09c from the start of the line", anchor)
	}
	matches := func(at int) bool { return lines[at].alone == uint32(sum) || lines[at].among == uint32(sum) }
	if at = int(stated) - 1; at >= 0 && at < len(lines) && matches(at) {
		return at, 0, nil
	}
	if at, err = only(lines, func(at int, _ sums) bool { return matches(at) }); err != nil {
		return 0, 0, fmt.Errorf("%s: %w", anchor, err)
	}
	return at, at + 1 - int(stated), nil
}
