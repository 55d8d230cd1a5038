package diff

import (
	"slices"
	"unicode"
	"unicode/utf16"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// maxMarkedLine is the length past which a line, likely minified, gets no marks.
const maxMarkedLine = 1000

// markWords pairs each run of removed lines with the added lines after it, in order.
func markWords(lines []Line) {
	run := func(op string) []Line {
		end := slices.IndexFunc(lines, func(line Line) bool { return line.Op != op })
		if end < 0 {
			end = len(lines)
		}
		taken := lines[:end]
		lines = lines[end:]
		return taken
	}
	for len(lines) > 0 {
		run(" ")
		removed, added := run("-"), run("+")
		for i := range min(len(removed), len(added)) {
			if max(len(removed[i].Text), len(added[i].Text)) <= maxMarkedLine {
				markPair(&removed[i], &added[i])
			}
		}
	}
}

// markPair marks the words that differ, unless the lines have too little in common for that to help.
func markPair(old, next *Line) {
	var words vocabulary
	var oldMarks, nextMarks [][2]int
	oldAt, nextAt, shared := 0, 0, 0
	for _, part := range diffmatchpatch.New().DiffMainRunes(words.encode(old.Text), words.encode(next.Text), false) {
		width := words.width(part.Text)
		switch part.Type {
		case diffmatchpatch.DiffEqual:
			oldAt, nextAt, shared = oldAt+width, nextAt+width, shared+width
		case diffmatchpatch.DiffDelete:
			oldMarks, oldAt = extend(oldMarks, oldAt, width), oldAt+width
		case diffmatchpatch.DiffInsert:
			nextMarks, nextAt = extend(nextMarks, nextAt, width), nextAt+width
		}
	}
	if 3*shared >= min(oldAt, nextAt) && shared > 0 {
		old.Marks, next.Marks = oldMarks, nextMarks
	}
}

// extend adds a mark, joining it to the last across a single space or sign.
func extend(marks [][2]int, start, width int) [][2]int {
	if last := len(marks) - 1; last >= 0 && start-marks[last][1] <= 1 {
		marks[last][1] = start + width
		return marks
	}
	return append(marks, [2]int{start, start + width})
}

// vocabulary gives each word a rune, so that a character diff compares whole words.
type vocabulary struct {
	runes  map[string]rune
	widths []int
}

// encode splits text into words. Chinese has no spaces, so each character is one.
func (v *vocabulary) encode(text string) []rune {
	if v.runes == nil {
		v.runes = map[string]rune{}
	}
	inWord := func(c rune) bool {
		return c == '_' || unicode.IsDigit(c) || unicode.IsLetter(c) && !unicode.In(c, unicode.Han, unicode.Hiragana, unicode.Katakana)
	}
	var encoded []rune
	for rest := []rune(text); len(rest) > 0; {
		length := 1
		for inWord(rest[0]) && length < len(rest) && inWord(rest[length]) {
			length++
		}
		word := string(rest[:length])
		if _, known := v.runes[word]; !known {
			v.runes[word] = rune(len(v.widths))
			v.widths = append(v.widths, len(utf16.Encode(rest[:length])))
		}
		encoded, rest = append(encoded, v.runes[word]), rest[length:]
	}
	return encoded
}

// width is the length in UTF-16 units of the words that encoded stands for.
func (v *vocabulary) width(encoded string) (width int) {
	for _, word := range encoded {
		width += v.widths[word]
	}
	return width
}
