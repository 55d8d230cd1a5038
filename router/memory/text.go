package memory

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The limits of a note, and of what a brief is told of all of them.
const (
	LargestNote  = 4 << 10
	LargestIndex = 4 << 10
	longestName  = 48
)

// Name is a note's name as it is kept: in lower case, with hyphens for spaces.
func Name(typed string) string { return strings.Join(strings.Fields(strings.ToLower(typed)), "-") }

// cleanName allows nothing that could lead out of the folder, or pass for another name.
func cleanName(name string) (string, error) {
	cleaned := Name(name)
	foreign := func(r rune) bool {
		return hidden(r) || !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_'
	}
	if !filepath.IsLocal(cleaned) || cleaned[0] == '-' || utf8.RuneCountInString(cleaned) > longestName || strings.ContainsFunc(cleaned, foreign) {
		return "", fmt.Errorf("%.60q cannot name a note; use up to %d letters, digits and hyphens, such as release-steps", name, longestName)
	}
	return cleaned, nil
}

func clean(text string) (string, error) {
	if text = visible(text); text == "" {
		return "", errors.New("the note is empty; write what should be remembered")
	}
	return text, checkSize(len(text))
}

func checkSize(size int) error {
	if size > LargestNote {
		return fmt.Errorf("the note has %d bytes, and the limit is %d; shorten it or make it two", size, LargestNote)
	}
	return nil
}

// visible drops the characters that a model would read and the user would not see.
func visible(text string) string {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if hidden(r) {
			return -1
		}
		return r
	}, text))
}

func hidden(r rune) bool {
	return r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// Summary is the start of a note's first line.
func (n Note) Summary() string {
	first, _, _ := strings.Cut(n.Text, "\n")
	return fmt.Sprintf("%.120s", strings.TrimLeft(first, "# "))
}

// Index is what a harness is told of the notes: all of them while they fit in
// LargestIndex, and else a line for each. It is empty when there are none. The error is that of Notes.
func (b Book) Index() (string, error) {
	notes, err := b.Notes()
	if len(notes) == 0 {
		return "", err
	}
	const heading = "Notes that the user keeps on this repository"
	var index strings.Builder
	index.WriteString(heading + ":")
	for _, note := range notes {
		fmt.Fprintf(&index, "\n- %s: %s", note.Name, strings.ReplaceAll(note.Text, "\n", "\n  "))
	}
	if index.Len() <= LargestIndex {
		return index.String(), err
	}

	index.Reset()
	fmt.Fprintf(&index, "%s (each is whole in %s):", heading, filepath.Join(b.Folder(), "NAME.md"))
	for i, note := range notes {
		line, rest := fmt.Sprintf("\n- %s: %s", note.Name, note.Summary()), fmt.Sprintf("\n- and %d more", len(notes)-i)
		if index.Len()+len(line)+len(rest) > LargestIndex {
			return index.String() + rest, err
		}
		index.WriteString(line)
	}
	return index.String(), err
}
