package code

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// place is a position in a file, which is named as the tree knows it or else by its whole path.
type place struct {
	file string
	position
}

func (p place) compare(other place) int {
	return cmp.Or(cmp.Compare(p.file, other.file), p.Line-other.Line, p.Character-other.Character)
}

// declaration is a symbol with its full name, such as Server.Close.
type declaration struct {
	place
	kind, name string
}

// qualified joins names with dots. Go's (*List[T]).Push and C++'s List::push become List.Push and List.push.
func qualified(within, name string) string {
	if before, generic, ok := strings.Cut(name, "["); ok && strings.HasPrefix(name, "(") {
		_, after, _ := strings.Cut(generic, "]")
		name = before + after
	}
	if before, _, ok := strings.Cut(name, "("); ok && before != "" && !strings.Contains(before, " ") && !strings.HasSuffix(before, ".") {
		name = before // some servers add the parameters, and so do models
	}
	name = strings.NewReplacer("(*", "", "(", "", ")", "", "::", ".").Replace(name)
	return strings.TrimPrefix(within+"."+name, ".")
}

func lastPart(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// isCalled reports whether a declaration answers to a name, with or without what encloses it.
func (d declaration) isCalled(name string) bool { return strings.HasSuffix("."+d.name, "."+name) }

// wordAt returns the byte offset of the first whole word in line, or -1.
func wordAt(line, word string) int {
	inWord := func(r rune) bool { return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	for from := 0; word != ""; {
		at := strings.Index(line[from:], word)
		if at < 0 {
			break
		}
		at += from
		before, _ := utf8.DecodeLastRuneInString(line[:at])
		after, _ := utf8.DecodeRuneInString(line[at+len(word):])
		if !inWord(before) && !inWord(after) {
			return at
		}
		from = at + len(word)
	}
	return -1
}

// units is the length of text as a language server counts it.
func units(text string) (count int) {
	for _, r := range text {
		count += utf16.RuneLen(r)
	}
	return count
}

// offsetOf turns a language server's column into a byte offset.
func offsetOf(line string, character int) int {
	for at, r := range line {
		if character <= 0 {
			return at
		}
		character -= utf16.RuneLen(r)
	}
	return len(line)
}

// onName moves a position from the start of a declaration to its name, which a query must point at.
func onName(lines []string, start position, name string) position {
	if start.Line < 0 || start.Line >= len(lines) {
		return start
	}
	line := lines[start.Line]
	from := offsetOf(line, start.Character)
	if at := wordAt(line[from:], name); at > 0 {
		start.Character = units(line[:from+at])
	}
	return start
}
