package approval

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// star stands for an unquoted * in a word's mask. No argument can hold it.
const star = "\x00"

// word is one argument with its quotes removed.
type word struct {
	text string
	// mask is text with star for each unquoted *.
	mask string
	// glob says that the shell matches it against file names.
	glob bool
	// unknown says that its value, and how many words it makes, shows only when it runs.
	unknown bool
	// maybeText marks an operand that may be a pattern or a revision, not a file.
	maybeText bool
}

func literal(text string) word { return word{text: text, mask: text} }

func (w word) fixed() bool  { return !w.glob && !w.unknown }
func (w word) isFlag() bool { return len(w.text) > 1 && w.text[0] == '-' }

func allFixed(words []word) bool {
	return !slices.ContainsFunc(words, func(w word) bool { return !w.fixed() })
}

func texts(words []word) []string {
	all := make([]string, len(words))
	for i, w := range words {
		all[i] = w.text
	}
	return all
}

// wordReader removes quotes as the shell would, and notes what the shell would expand.
type wordReader struct {
	word
	mask, bare strings.Builder
}

func readWord(node *syntax.Word) word {
	var r wordReader
	r.parts(node.Parts, false)
	r.word.mask = r.mask.String()
	r.text = strings.ReplaceAll(r.word.mask, star, "*")
	bare := r.bare.String()
	braces := strings.Contains(bare, "{") && (strings.Contains(bare, ",") || strings.Contains(bare, ".."))
	// A leading = is a program's path in zsh.
	home := strings.HasPrefix(bare, "~") || strings.Contains(bare, "=~") || len(bare) > 2 && bare[0] == '='
	r.glob = strings.ContainsAny(bare, "*?")
	r.unknown = r.unknown || braces || home || strings.Contains(bare, "[") && r.text != "["
	return r.word
}

func (r *wordReader) parts(parts []syntax.WordPart, quoted bool) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			r.unescape(part.Value, quoted)
		case *syntax.SglQuoted:
			r.mask.WriteString(part.Value)
			r.unknown = r.unknown || part.Dollar && strings.Contains(part.Value, `\`)
		case *syntax.DblQuoted:
			r.parts(part.Parts, true)
			r.unknown = r.unknown || part.Dollar
		case *syntax.ParamExp:
			if part.Short && part.Param != nil && part.Param.Value == "?" {
				r.mask.WriteString("0") // an exit status, which is some small number
				continue
			}
			r.expansion()
		default:
			r.expansion()
		}
	}
}

func (r *wordReader) expansion() {
	r.unknown = true
	r.mask.WriteString("$…")
}

func (r *wordReader) unescape(text string, quoted bool) {
	for i := 0; i < len(text); i++ {
		switch char := text[i]; {
		case char == '\\' && i+1 < len(text) && (!quoted || strings.IndexByte("$`\"\\", text[i+1]) >= 0):
			i++
			r.mask.WriteByte(text[i])
		case quoted:
			r.mask.WriteByte(char)
		case char == '*':
			r.mask.WriteString(star)
			r.bare.WriteByte(char)
		default:
			r.mask.WriteByte(char)
			r.bare.WriteByte(char)
		}
	}
}

// fits reports whether text matches a mask, whose stars stand for any characters.
func fits(mask, text string) bool {
	pieces := strings.Split(mask, star)
	text, ok := strings.CutPrefix(text, pieces[0])
	if len(pieces) == 1 || !ok {
		return ok && text == ""
	}
	for _, piece := range pieces[1 : len(pieces)-1] {
		if _, text, ok = strings.Cut(text, piece); !ok {
			return false
		}
	}
	return strings.HasSuffix(text, pieces[len(pieces)-1])
}
