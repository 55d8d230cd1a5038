// Package ignore matches paths against patterns in the syntax of .gitignore.
// Paths use slashes, and a folder's path ends in one.
package ignore

import (
	"path"
	"slices"
	"strings"
)

// Patterns is the content of one ignore file.
type Patterns struct {
	list     []pattern
	foldCase bool
}

type pattern struct {
	glob string
	// ending is the plain text that the glob ends in, which rules out most names at once.
	ending string
	// anchored patterns match the whole path, and others only its last name.
	anchored, negated, folderOnly bool
}

// Parse reads patterns, one on each line.
func Parse(text string, foldCase bool) Patterns {
	if foldCase {
		text = strings.ToLower(text)
	}
	patterns := Patterns{foldCase: foldCase}
	for line := range strings.SplitSeq(strings.TrimPrefix(text, "\ufeff"), "\n") {
		line = trimSpaces(strings.TrimSuffix(line, "\r"))
		if line == "" || line[0] == '#' {
			continue
		}
		var p pattern
		line, p.negated = strings.CutPrefix(line, "!")
		line, p.folderOnly = strings.CutSuffix(line, "/")
		p.glob, p.anchored = strings.TrimPrefix(line, "/"), strings.Contains(line, "/")
		p.ending = p.glob[strings.LastIndexAny(p.glob, `*?]\/`)+1:]
		patterns.list = append(patterns.list, p)
	}
	return patterns
}

// trimSpaces drops trailing spaces, except one that a backslash quotes.
func trimSpaces(line string) string {
	trimmed := strings.TrimRight(line, " ")
	if backslashes := len(trimmed) - len(strings.TrimRight(trimmed, `\`)); backslashes%2 == 1 && trimmed != line {
		return trimmed + " "
	}
	return trimmed
}

// Literal returns the pattern that matches just this path.
func Literal(name string) string {
	var quoted strings.Builder
	quoted.WriteByte('/')
	for _, c := range []byte(name) {
		if strings.IndexByte(`\*?[ `, c) >= 0 {
			quoted.WriteByte('\\')
		}
		if c == '\n' || c == '\r' {
			c = '?'
		}
		quoted.WriteByte(c)
	}
	return quoted.String()
}

// decide gives the verdict of the last pattern that matches name itself, if any does.
func (p Patterns) decide(name string) (matched, decided bool) {
	name, folder := strings.CutSuffix(p.fold(name), "/")
	base := name[strings.LastIndexByte(name, '/')+1:]
	for _, pattern := range slices.Backward(p.list) {
		subject := base
		if pattern.anchored {
			subject = name
		}
		if (folder || !pattern.folderOnly) && strings.HasSuffix(subject, pattern.ending) && matchGlob(pattern.glob, subject) {
			return !pattern.negated, true
		}
	}
	return false, false
}

// Match reports whether the patterns cover name or a folder above it.
func (p Patterns) Match(name string) bool {
	for end := range len(name) {
		if name[end] == '/' || end == len(name)-1 {
			if matched, _ := p.decide(name[:end+1]); matched {
				return true
			}
		}
	}
	return false
}

// Reaches reports whether a pattern spells out a way into the folder. A bare
// name or a leading ** does not, or every dependency folder would be searched.
func (p Patterns) Reaches(folder string) bool {
	names := strings.Split(path.Clean(p.fold(folder)), "/")
	return slices.ContainsFunc(p.list, func(pattern pattern) bool {
		if !pattern.anchored || pattern.negated {
			return false
		}
		globs := strings.Split(pattern.glob, "/")
		if globs[0] == "**" {
			return len(globs) > 2 && slices.ContainsFunc(names, func(name string) bool { return matchGlob(globs[1], name) })
		}
		for i, name := range names {
			if globs[i] == "**" {
				return true
			}
			if i == len(globs)-1 || !matchGlob(globs[i], name) {
				return false
			}
		}
		return true
	})
}

func (p Patterns) fold(name string) string {
	if p.foldCase {
		return strings.ToLower(name)
	}
	return name
}
