package approval

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// powerShellReader reads plain PowerShell: commands with literal arguments, in lists and
// pipes. In anything else it still finds the commands, for deny and ask rules, and the line asks.
type powerShellReader struct {
	*script
	rest   string
	tokens []token
	// piped says that the command being read is fed by another, and invoked that & stands before it.
	piped, invoked bool
}

// token is a word, with what PowerShell's commands make of its spelling.
type token struct {
	word
	// quoted says that it starts with a quote, and listed that a comma stands before it.
	quoted, listed bool
}

const (
	notPlain = "only plain PowerShell commands can be judged"
	// wordEnds end a word that is not in quotes.
	wordEnds = " \t\r\n;|&(){},"
	// powerShellLaunchers run what their arguments spell or name.
	powerShellLaunchers = ". return throw invoke-expression iex invoke-command icm start-process start saps start-job sajb " +
		"invoke-item ii set-alias sal new-alias nal"
)

// plainMarks maps the typographic marks that PowerShell takes for quotes and dashes.
func plainMarks(r rune) rune {
	switch {
	case r >= '‘' && r <= '‛':
		return '\''
	case r >= '“' && r <= '„':
		return '"'
	case r >= '–' && r <= '―':
		return '-'
	case r == 0 || r != '\t' && r != '\n' && r != '\r' && unicode.IsSpace(r):
		return ' '
	}
	return r
}

func (s *script) parsePowerShell(line string) {
	if s.nesting > maxNesting || len(line) > maxLine {
		s.cannotTell(tooLong)
		return
	}
	r := powerShellReader{script: s, rest: strings.Map(plainMarks, line)}
	if r.rest != line {
		s.cannotTell(notPlain)
	}
	s.nesting++
	for r.rest != "" {
		r.next()
	}
	r.end(";")
	s.nesting--
}

// take consumes the first of the prefixes that is there, and returns it.
func (r *powerShellReader) take(prefixes ...string) string {
	for _, prefix := range prefixes {
		if rest, ok := strings.CutPrefix(r.rest, prefix); ok {
			r.rest = rest
			return prefix
		}
	}
	return ""
}

func (r *powerShellReader) next() {
	if mark := r.take(";", "\r", "\n", "&&", "||", "|"); mark != "" {
		r.end(mark)
		return
	}
	switch {
	case r.take(" ", "\t", "`\r\n", "`\n") != "", len(r.tokens) > 0 && r.takeQuietRedirection():
	case r.take("#") != "":
		r.rest = strings.TrimLeftFunc(r.rest, func(c rune) bool { return c != '\n' && c != '\r' })
	case len(r.tokens) == 0 && r.take("&") != "":
		r.invoked = true
	case r.take("&", "(", ")", "{", "}") != "":
		r.cannotTell(notPlain)
		r.end(";")
	case r.take(",") != "":
		r.rest = strings.TrimLeft(r.rest, " \t\r\n")
		r.tokens = append(r.tokens, token{word: r.word().word, listed: true})
	default:
		r.tokens = append(r.tokens, r.word())
	}
}

// takeQuietRedirection consumes a redirection that writes no file.
func (r *powerShellReader) takeQuietRedirection() bool {
	for _, quiet := range []string{"2>&1", "*>&1", "2>$null", "2> $null", "*>$null", ">$null", "> $null"} {
		if rest, ok := strings.CutPrefix(r.rest, quiet); ok && (rest == "" || strings.IndexByte(" \t\r\n;|", rest[0]) >= 0) {
			r.rest = rest
			return true
		}
	}
	return false
}

func (r *powerShellReader) word() (t token) {
	if open := r.take("@'", `@"`); open != "" {
		r.cannotTell(notPlain)
		_, r.rest, _ = strings.Cut(r.rest, "\n"+open[1:]+"@")
		return token{word: word{unknown: true}}
	}
	var mask strings.Builder
	for start := true; r.rest != "" && strings.IndexByte(wordEnds, r.rest[0]) < 0; start = false {
		char := r.rest[0]
		r.rest = r.rest[1:]
		quote := char == '\'' || char == '"'
		// Both 'a'b and .'b' are two words, and --a='b' is one.
		if t.quoted || quote && !start && !strings.HasSuffix(mask.String(), "=") {
			r.cannotTell(notPlain)
		}
		switch {
		case quote:
			text, expands := r.quote(char)
			mask.WriteString(text)
			t.quoted, t.unknown = start, t.unknown || expands
		case char == '`' && r.rest != "":
			r.cannotTell(notPlain)
			mask.WriteByte(r.rest[0])
			r.rest = r.rest[1:]
		case char == '*':
			mask.WriteString(star)
			t.glob = true
		case char == '=' && (len(r.tokens) == 0 || r.tokens[0].unknown):
			// What is assigned is a command of its own.
			r.cannotTell(notPlain)
			r.tokens, r.rest = nil, strings.TrimLeft(r.rest, " \t=")
			return r.word()
		default:
			expands := char == '$' || start && (char == '@' || char == '~')
			if expands || strings.IndexByte("#[]<>`", char) >= 0 {
				r.cannotTell(notPlain)
			}
			t.unknown = t.unknown || expands || char == '['
			t.glob = t.glob || char == '?'
			mask.WriteByte(char)
		}
	}
	t.mask = mask.String()
	t.text = strings.ReplaceAll(t.mask, star, "*")
	return t
}

// quote reads a string up to its closing mark, which stands for itself when it is doubled.
func (r *powerShellReader) quote(mark byte) (text string, expands bool) {
	var content strings.Builder
	for closed := false; !closed; {
		switch {
		case r.rest == "":
			r.cannotTell("the command cannot be parsed")
			closed = true
		case r.take(string([]byte{mark, mark})) != "":
			content.WriteByte(mark)
		case r.take(string(mark)) != "":
			closed = true
		default:
			if mark == '"' && (r.rest[0] == '$' || r.rest[0] == '`') {
				r.cannotTell(notPlain)
				expands = true
				if r.take("`") != "" && r.rest == "" {
					continue
				}
			}
			content.WriteByte(r.rest[0])
			r.rest = r.rest[1:]
		}
	}
	if _, inner, ok := strings.Cut(content.String(), "$("); ok && expands {
		r.parsePowerShell(inner)
	}
	return content.String(), expands
}

// end records the command that has been read, which the mark ends.
func (r *powerShellReader) end(mark string) {
	if len(r.tokens) == 0 {
		// A pipe goes on past the end of a line.
		r.piped = r.piped || mark == "|"
		return
	}
	c := powerShellCall(r.tokens)
	c.dirs = r.here
	// A string or a number is a value, not a command, and most cmdlets take paths from a pipe.
	first := r.tokens[0]
	value := !r.invoked && (first.quoted || strings.IndexAny(first.text, "0123456789+-!") == 0)
	if known, isCmdlet := cmdlets[c.cmdlet()]; value || first.listed || isCmdlet && r.piped && !known.filter {
		r.cannotTell(notPlain)
	}
	if c.cmdlet() == "" && slices.ContainsFunc(c.words[1:], func(w word) bool { return w.text == "--%" || mayBeBatch(c) && strings.ContainsAny(w.text, "&|<>") }) {
		r.cannotTell("cmd.exe may take an argument for another command")
	}
	if listed(powerShellLaunchers, c.anyProgram()) {
		r.cannotTell(notPlain)
		r.guessArguments(c, c.words[1:], r.parsePowerShell)
	}
	r.runHere(c)
	if mark != "&&" || r.piped {
		r.here = r.visited
	}
	r.tokens, r.piped, r.invoked = nil, mark == "|", false
}

// powerShellCall marks as unknown each word that would not reach the command as it is written.
func powerShellCall(tokens []token) call {
	c := call{powerShell: true, words: []word{tokens[0].word}}
	name := c.cmdlet()
	if name == "cd" {
		c.words[0] = literal(name)
	} else if program := c.anyProgram(); name == "" && !strings.ContainsAny(tokens[0].text, `/\`) && groupOf(program) == "" && tokens[0].fixed() {
		c.words[0] = literal(program)
	}
	special := `"`
	if mayBeBatch(c) {
		special += "%&|<>^!"
	}
	for _, t := range tokens[1:] {
		if name != "" {
			t.unknown = t.unknown || t.quoted && t.isFlag()
		} else {
			// PowerShell splits -a.b in two, and its older versions quote a closing backslash wrongly.
			splits := t.isFlag() && t.text[1] != '-' && !t.quoted && strings.ContainsAny(t.text, ".:")
			misquoted := strings.Contains(t.text, " ") && strings.HasSuffix(t.text, `\`)
			t.unknown = t.unknown || t.listed || splits || misquoted || t.text == "" || strings.ContainsAny(t.text, special)
		}
		if name == "cd" {
			t.word = cmdletPath(t.word)
		}
		c.words = append(c.words, t.word)
	}
	return c
}

// mayBeBatch reports whether the program may be a batch file, as npm is on Windows. cmd.exe reads the arguments of one again.
func mayBeBatch(c call) bool { return !listed("git rg go cargo dotnet", c.words[0].text) }

// powerShellScript returns the script of a plain pwsh -Command, run from where PowerShell is installed.
func powerShellScript(c call) (text string, ok bool) {
	folder, name := path.Split(strings.ToLower(strings.ReplaceAll(c.program(), `\`, "/")))
	installed := slices.ContainsFunc([]string{
		"", "c:/windows/system32/windowspowershell/v1.0/", "c:/program files/powershell/7/", "c:/program files/windowsapps/microsoft.powershell_*/",
	}, func(pattern string) bool { matched, _ := path.Match(pattern, folder); return matched })
	last := len(c.words) - 1
	if !installed || !listed(powerShells, strings.TrimSuffix(name, ".exe")) || len(c.settings) > 0 || last < 2 || !allFixed(c.words) {
		return "", false
	}
	for _, flag := range c.words[1 : last-1] {
		if !listed("-noprofile -nologo -noninteractive", strings.ToLower(flag.text)) {
			return "", false
		}
	}
	return c.words[last].text, listed("-command -c", strings.ToLower(c.words[last-1].text))
}

// encodesScript finds -EncodedCommand, which may be shortened as far as -e.
func encodesScript(w word) bool {
	whole, name := "encodedcommand", strings.TrimLeft(w.text, "-/")
	return name != "" && name != w.text && (strings.EqualFold(name, "ec") || strings.HasPrefix(whole, strings.ToLower(name)))
}
