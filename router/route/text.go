package route

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// fold lowers case, narrows full-width letters and squeezes white space. Beside a
// Chinese character it drops spaces, which writers there add or omit at will.
func fold(text string) string {
	out := make([]byte, 0, len(text))
	gap, wide := false, true
	for _, c := range text {
		switch {
		case c < utf8.RuneSelf:
		case c >= '！' && c <= '～':
			c -= '！' - '!'
		case c < firstWide:
			c = unicode.ToLower(c)
		}
		if c <= ' ' || c == '\u00a0' || c == '\u3000' || c == '\ufeff' {
			gap = true
			continue
		}
		if c >= 'A' && c <= 'Z' {
			c += 'a' - 'A'
		}
		if gap && !wide && c < firstWide {
			out = append(out, ' ')
		}
		out, gap, wide = utf8.AppendRune(out, c), false, c >= firstWide
	}
	return string(out)
}

// firstWide is where the scripts that are written without spaces begin.
const firstWide = '\u2e80'

func isAlphanumeric(c byte) bool {
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9'
}

// inWord reports whether a character is part of a word, in a script that is written with spaces.
func inWord(c rune) bool {
	if c < utf8.RuneSelf {
		return isAlphanumeric(byte(c))
	}
	return c < firstWide && (unicode.IsLetter(c) || unicode.IsMark(c))
}

func firstRune(text string) rune {
	c, _ := utf8.DecodeRuneInString(text)
	return c
}

func lastRune(text string) rune {
	c, _ := utf8.DecodeLastRuneInString(text)
	return c
}

// hasKeyword finds a folded keyword at the start of a word, so that auth finds
// authentication. One of up to three letters must be the whole word, or its plural.
func hasKeyword(text, keyword string) bool {
	return startsWord(text, keyword, utf8.RuneCountInString(keyword) <= 3)
}

func startsWord(text, keyword string, whole bool) bool {
	if keyword == "" {
		return false
	}
	for from := 0; ; {
		i := strings.Index(text[from:], keyword)
		if i < 0 {
			return false
		}
		start := from + i
		rest := strings.TrimPrefix(text[start+len(keyword):], "s")
		starts := !inWord(lastRune(text[:start])) || !inWord(firstRune(keyword))
		ends := !whole || !inWord(firstRune(rest)) || !inWord(lastRune(keyword))
		if starts && ends {
			return true
		}
		from = start + 1
	}
}

// hasRuleKeyword also takes db* for the start of a word, and *auth* for any part of one.
// Any other star is a plain one, as in "select *" and *args.
func hasRuleKeyword(text, keyword string) bool {
	stem, open := strings.CutSuffix(keyword, "*")
	if last := lastRune(stem); !open || !unicode.IsLetter(last) && !unicode.IsDigit(last) && last != '_' && last != '-' {
		return hasKeyword(text, keyword)
	}
	if part, anywhere := strings.CutPrefix(stem, "*"); anywhere {
		return strings.Contains(text, part)
	}
	return startsWord(text, stem, false)
}

// phrase is folded text with each run of letters and digits set off by single spaces,
// and no Western punctuation, so that " word " finds a whole word in either language.
type phrase string

func newPhrase(text string) phrase {
	out := append(make([]byte, 0, len(text)+16), ' ')
	within := false
	for _, c := range spellOut(fold(text)) {
		word := inWord(c)
		if word != within && out[len(out)-1] != ' ' {
			out = append(out, ' ')
		}
		if within = word; word || c >= firstWide {
			out = utf8.AppendRune(out, c)
		}
	}
	return phrase(append(out, ' '))
}

// spellOut keeps the meaning of the punctuation in C++, C# and 1,000.
func spellOut(folded string) string {
	out := make([]byte, 0, len(folded))
	for i := 0; i < len(folded); i++ {
		rest := folded[i:]
		switch {
		case strings.HasPrefix(rest, "c++"):
			out = append(out, "cpp"...)
		case strings.HasPrefix(rest, "c#"):
			out = append(out, "csharp"...)
		case rest[0] != ',' || !unicode.IsDigit(lastRune(folded[:i])) || len(rest)-len(strings.TrimLeft(rest[1:], "0123456789")) != len(",000"):
			out = append(out, rest[0])
		}
	}
	return string(out)
}

// cues lists words and phrases, set apart by commas. An English one matches whole
// words, or their beginnings when it ends in *. One that starts with ^ must open the text.
type cues string

// first is where the earliest cue starts, or -1.
func (p phrase) first(list cues) int {
	earliest := -1
	for cue := range strings.FieldsFuncSeq(string(list), func(c rune) bool { return c == ',' }) {
		if at := p.find(strings.TrimSpace(cue)); at >= 0 && (earliest < 0 || at < earliest) {
			earliest = at
		}
	}
	return earliest
}

func (p phrase) find(cue string) int {
	cue, opens := strings.CutPrefix(cue, "^")
	cue, stem := strings.CutSuffix(cue, "*")
	for from := 0; ; {
		i := strings.Index(string(p[from:]), cue)
		start := from + i
		if i < 0 || opens && start > 1 {
			return -1
		}
		if (!isAlphanumeric(cue[0]) || p[start-1] == ' ') && (stem || !isAlphanumeric(cue[len(cue)-1]) || p[start+len(cue)] == ' ') {
			return start
		}
		from = start + 1
	}
}

// after drops the cues that open the phrase. They come in the order in which they are said.
func (p phrase) after(list cues) phrase {
	for cue := range strings.SplitSeq(string(list), ", ") {
		if p.find(cue) == 1 {
			p = " " + phrase(strings.TrimPrefix(string(p[1+len(cue):]), " "))
		}
	}
	return p
}

func (p phrase) has(list cues) bool { return p.first(list) >= 0 }

// head is the start of the text, cut between characters.
func head(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:size]
}
