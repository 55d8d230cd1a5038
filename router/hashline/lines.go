// Package hashline places edits by the content of lines, not by their numbers. A wrong
// number is corrected when exactly one place matches, and otherwise nothing changes.
package hashline

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Why an edit has no place.
var (
	ErrStale     = errors.New("its lines are not in the file; read the file again")
	ErrAmbiguous = errors.New("its lines are in several places; read the file again and name more of the lines around them")
)

func split(content string) []string { return slices.Collect(strings.Lines(content)) }

func trimEnd(line string) string { return strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r") }

// lineEnd is CRLF only for a file in which every line has it.
func lineEnd(content string) string {
	if count := strings.Count(content, "\r\n"); count > 0 && count == strings.Count(content, "\n") {
		return "\r\n"
	}
	return "\n"
}

// only returns the index of the one place that matches.
func only[P any](places []P, matches func(i int, place P) bool) (int, error) {
	found := -1
	for i, place := range places {
		if !matches(i, place) {
			continue
		}
		if found >= 0 {
			return 0, ErrAmbiguous
		}
		found = i
	}
	if found < 0 {
		return 0, ErrStale
	}
	return found, nil
}

// splice replaces the lines from start up to end.
type splice struct {
	start, end int
	lines      []string
}

func applySplices(lines []string, splices []splice) (string, error) {
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	var result []string
	done := 0
	for _, s := range splices {
		if s.start < done {
			return "", fmt.Errorf("two edits overlap at line %d; make them one", s.start+1)
		}
		result = append(append(result, lines[done:s.start]...), s.lines...)
		done = s.end
	}
	return strings.Join(append(result, lines[done:]...), ""), nil
}
