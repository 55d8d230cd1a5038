package config

import (
	"fmt"
	"strings"
)

// Error is a fault in a file that a user wrote.
type Error struct {
	// File is empty for a change that was refused.
	File string
	// Line counts from 1, and is 0 for a fault of the whole file.
	Line int
	// Problem says what is wrong and what to do.
	Problem string
	// Nearest is the known name most like an unknown one.
	Nearest string
}

func (e *Error) Error() string {
	where := ""
	if e.Line > 0 {
		where = fmt.Sprintf("%s:%d: ", e.File, e.Line)
	} else if e.File != "" {
		where = e.File + ": "
	}
	if e.Nearest != "" {
		return fmt.Sprintf("%s%s; the nearest known one is %q", where, e.Problem, e.Nearest)
	}
	return where + e.Problem
}

// place is where something stands in a file.
type place struct {
	file string
	line int
}

func (p place) errorf(format string, args ...any) *Error {
	return &Error{File: p.file, Line: p.line, Problem: fmt.Sprintf(format, args...)}
}

// unknown reports a name that is not among the known ones.
func (p place) unknown(what, name, within string, known []string) *Error {
	err := p.errorf("unknown %s %.80q", what, name)
	if within != "" {
		err.Problem += " in " + within
	}
	err.Nearest = Nearest(name, known)
	return err
}

// Nearest returns the known name that is most like the given one, or "" when none is known.
func Nearest(name string, known []string) string {
	typed := fmt.Sprintf("%.80s", strings.ToLower(name))
	best, least := "", 0
	for _, candidate := range known {
		lower := strings.ToLower(candidate)
		far := distance([]rune(typed), []rune(lower))
		if len(typed) > 2 && strings.Contains(lower, typed) {
			far = min(far, 2) // timeout for timeout_sec
		}
		if best == "" || far < least {
			best, least = candidate, far
		}
	}
	return best
}

// distance counts the insertions, deletions and replacements that turn a into b.
func distance(a, b []rune) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0]++
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
