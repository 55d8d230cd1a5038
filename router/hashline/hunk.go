package hashline

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// hunk is a fragment as the lines that it expects and the lines that it leaves.
type hunk struct {
	stated        int
	before, after []string
	// lead and trail count the lines of context, which other hunks may share.
	lead, trail int
}

func hunkOf(fragment *gitdiff.TextFragment, end string) hunk {
	h := hunk{stated: int(fragment.OldPosition) - 1, lead: int(fragment.LeadingContext), trail: int(fragment.TrailingContext)}
	// Git writes a patch with LF for a checkout that has CRLF.
	convert := end != "\n" && !slices.ContainsFunc(fragment.Lines, func(line gitdiff.Line) bool { return strings.HasSuffix(line.Line, end) })
	for _, line := range fragment.Lines {
		if convert {
			line.Line = strings.Replace(line.Line, "\n", end, 1)
		}
		if line.Old() {
			h.before = append(h.before, line.Line)
		}
		if line.New() {
			h.after = append(h.after, line.Line)
		}
	}
	return h
}

func (h hunk) fits(lines []string, at int) bool {
	if at < 0 || at > len(lines)-len(h.before) {
		return false
	}
	end := at + len(h.before)
	endsFile := len(h.after) > 0 && !strings.HasSuffix(h.after[len(h.after)-1], "\n")
	return (!endsFile || end == len(lines)) && slices.Equal(lines[at:end], h.before)
}

// search finds the hunk's one place among those of its rarest line. places lists where each line is.
func (h hunk) search(lines []string, places map[string][]int) (int, error) {
	if len(h.before) == 0 {
		return 0, nil // the file is empty
	}
	rarest := slices.MinFunc(h.before, func(a, b string) int { return len(places[a]) - len(places[b]) })
	offset := slices.Index(h.before, rarest)
	i, err := only(places[rarest], func(_, at int) bool { return h.fits(lines, at-offset) })
	if err != nil {
		return 0, err
	}
	return places[rarest][i] - offset, nil
}

func applyHunks(content string, fragments []*gitdiff.TextFragment) (string, error) {
	lines, end := split(content), lineEnd(content)
	hunks := make([]hunk, len(fragments))
	// Once one number is wrong, another that fits may do so by chance.
	numbersHold := true
	for i, fragment := range fragments {
		hunks[i] = hunkOf(fragment, end)
		numbersHold = numbersHold && hunks[i].fits(lines, hunks[i].stated)
	}
	places := map[string][]int{}
	if !numbersHold {
		for at, line := range lines {
			places[line] = append(places[line], at)
		}
	}
	splices := make([]splice, len(hunks))
	for i, h := range hunks {
		at := h.stated
		var err error
		if len(h.before) == 0 && len(lines) > 0 {
			err = errors.New("it has no line to anchor it; make the patch with context lines")
		} else if !numbersHold {
			at, err = h.search(lines, places)
		}
		if err != nil {
			return "", fmt.Errorf("hunk %d: %w", i+1, err)
		}
		splices[i] = splice{at + h.lead, at + len(h.before) - h.trail, h.after[h.lead : len(h.after)-h.trail]}
	}
	return applySplices(lines, splices)
}
