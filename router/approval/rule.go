package approval

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"troika/router/glob"
)

// match is how surely a deny or ask rule covers something.
type match int

const (
	none match = iota
	possible
	certain
)

func certainIf(ok bool) match {
	if ok {
		return certain
	}
	return none
}

func possibleIf(ok bool) match { return min(certainIf(ok), possible) }

// rule is one pattern: of files, of one command or tool, or of a whole command line.
type rule struct {
	text string
	// files is Edit or Read for a rule over the paths that glob matches.
	files Kind
	glob  string
	// anchored says that glob starts at the top, of the tree or of the machine, and has no other reading.
	anchored bool
	call     call
}

func parseRules(patterns []string) (rules []rule) {
	for _, pattern := range patterns {
		r := rule{text: strings.TrimSpace(pattern)}
		name, inner, ok := bracketed(r.text)
		if !ok || !listed("Edit Read", name) {
			r.call, _ = loneCall(r.text)
			rules = append(rules, r)
			continue
		}
		for _, one := range glob.Alternatives(filepath.ToSlash(strings.TrimSpace(inner))) {
			r.files, r.glob = Kind(strings.ToLower(name)), strings.TrimPrefix(one, "./")
			// Claude Code spells an absolute path so. On Windows it names a share.
			if r.anchored = strings.HasPrefix(one, "//") && filepath.VolumeName(one) == ""; r.anchored {
				r.glob = one[1:]
			}
			rules = append(rules, r)
		}
	}
	return rules
}

// bracketed splits Name(inner).
func bracketed(text string) (name, inner string, ok bool) {
	name, inner, _ = strings.Cut(text, "(")
	inner, ok = strings.CutSuffix(inner, ")")
	return name, inner, ok && name != "" && !strings.ContainsAny(name, " $<>=")
}

// Validate refuses a pattern that could never match, since a deny rule must not fail silently.
func (r Rules) Validate() error {
	for _, rule := range parseRules(slices.Concat(r.Deny, r.Ask, r.Allow)) {
		_, _, foreign := bracketed(rule.text)
		statements, parses := parseShell(rule.text)
		switch {
		case rule.files != "":
			if rule.glob == "" || rule.glob == "." || rule.glob[0] == '~' || !doublestar.ValidatePattern(rule.glob) {
				return fmt.Errorf("%q needs a path pattern that is absolute or within the repository, such as Edit(docs/**)", rule.text)
			}
			if err := glob.Vet(rule.glob); err != nil {
				return err
			}
		case strings.HasPrefix(rule.text, "Edit（") || strings.HasPrefix(rule.text, "Read（"):
			return fmt.Errorf("%q has a full-width bracket; type a plain one", rule.text)
		case strings.ContainsAny(rule.text, "\u00a0\u3000") && !strings.ContainsAny(rule.text, `'"`):
			return fmt.Errorf("%q has a non-breaking or full-width space; type a plain one, or quote it if it is meant", rule.text)
		case foreign:
			return fmt.Errorf(`%q is not a rule here; write the command alone, such as "git push *", or Edit(PATH) or Read(PATH)`, rule.text)
		case !parses:
			return fmt.Errorf("%q cannot be read as a command; check its quotes and brackets", rule.text)
		case len(statements) == 0:
			return errors.New("a rule is empty; fill it in or remove it")
		}
	}
	return nil
}

// RestrictedEdits tells whether a deny or ask rule covers editing a path of the tree. It is nil when none could.
func (r Rules) RestrictedEdits(checkout string) func(path string) bool {
	rules := slices.DeleteFunc(parseRestrictions(slices.Concat(r.Deny, r.Ask), checkout), func(each rule) bool { return each.files != Edit })
	if len(rules) == 0 {
		return nil
	}
	return func(path string) bool {
		return slices.ContainsFunc(rules, func(each rule) bool { return each.covers(Edit, location{real: path}) })
	}
}

func (r rule) isLine() bool { return r.files == "" && len(r.call.words) == 0 }

// foundIn looks for a rule such as "curl * | sh" in the text of a line.
func (r rule) foundIn(line string) bool {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	return r.isLine() && r.text != "" && fits(star+strings.ReplaceAll(squeeze(r.text), "*", star)+star, squeeze(line))
}

func (r rule) matchesTool(name string) bool {
	return name != "" && len(r.call.words) == 1 && len(r.call.settings) == 0 && fits(r.call.words[0].mask, name)
}

// matchesFile reads the pattern as .gitignore would: with no slash it holds at any
// depth of the tree, and a folder covers what is in it.
func (r rule) matchesFile(kind Kind, path string) bool {
	if r.files != kind || path == "" || isRooted(r.glob) != isRooted(path) {
		return false
	}
	pattern := strings.TrimSuffix(r.glob, "/")
	if !r.anchored && !strings.Contains(pattern, "/") {
		pattern = "**/" + pattern
	}
	return glob.Covers(pattern, path)
}

// covers ignores case, as macOS and Windows do, and goes by both of a link's names.
func (r rule) covers(kind Kind, file location) bool {
	return r.files == kind && slices.ContainsFunc(glob.Readings(strings.ToLower(r.glob)), func(reading string) bool {
		r.glob = reading
		return r.matchesFile(kind, strings.ToLower(file.real)) || r.matchesFile(kind, strings.ToLower(file.named))
	})
}

// allows matches strictly: word for word, with a lone * for any number of arguments.
func (r rule) allows(c call) bool {
	if len(r.call.words) == 0 {
		return false
	}
	words := c.spelled()
	// reached[i] says that the pattern so far matches the first i words.
	reached := make([]bool, len(words)+1)
	reached[0] = true
	for _, want := range r.call.spelled() {
		next := make([]bool, len(reached))
		for i := range next {
			if want.mask == star {
				next[i] = reached[i] || i > 0 && next[i-1]
			} else if i > 0 && reached[i-1] {
				next[i] = want.admits(words[i-1])
			}
		}
		reached = next
	}
	return reached[len(words)]
}

// admits keeps a pattern such as src/* from matching src/../../secret.
func (w word) admits(arg word) bool {
	if !strings.Contains(w.mask, star) {
		return !arg.unknown && w.mask == arg.mask
	}
	return !arg.unknown && fits(w.mask, arg.text) && !slices.Contains(strings.Split(strings.ReplaceAll(arg.text, `\`, "/"), "/"), "..")
}

// restricts matches loosely, so that no other spelling gets round a deny rule: the
// program by any path, the rule's flags in any place, and its other words in order.
func (r rule) restricts(c call) match {
	if len(r.call.words) == 0 {
		return none
	}
	if group := c.cmdlet(); group != "" && group == groupOf(r.call.anyProgram()) {
		r.call, c = r.call.asAlias(), c.asAlias()
	}
	if !fits(strings.ReplaceAll(r.call.anyProgram(), "*", star), c.anyProgram()) {
		return none
	}
	result := certain
	var wanted []word
	for _, want := range r.call.words[1:] {
		if want.isFlag() {
			result = min(result, hasFlag(c.words[1:], want))
		} else {
			wanted = append(wanted, want)
		}
	}
	// A star for the program, as in "* publish", may stand for several words.
	return min(result, inOrder(wanted, c.words[1:], r.call.words[0].mask == star, c.anyProgram() != "git"))
}

// hasFlag also finds -rf in -fr and in -r -f.
func hasFlag(args []word, want word) match {
	var letters strings.Builder
	for _, arg := range args {
		if name, _, _ := strings.Cut(arg.text, "="); fits(want.mask, arg.text) || name == want.text {
			return certain
		}
		if arg.isFlag() && arg.text[1] != '-' {
			letters.WriteString(arg.text[1:])
		}
	}
	if cluster := want.text[1:]; cluster[0] != '-' && len(cluster) <= 3 && strings.Trim(cluster, letters.String()) == "" {
		return certain
	}
	return possibleIf(slices.ContainsFunc(args, func(arg word) bool { return arg.unknown || arg.glob && strings.IndexAny(arg.text, "*?-") == 0 }))
}

// inOrder finds the wanted words among the arguments. The first must be the first
// operand, unless it is preceded by a star; a flag before it may have a value.
func inOrder(wanted, args []word, anywhere, flagsTakeValues bool) match {
	afterFlag := false
	for _, arg := range args {
		for len(wanted) > 0 && wanted[0].mask == star {
			wanted, anywhere = wanted[1:], true
		}
		switch {
		case len(wanted) == 0:
			return certain
		case fits(wanted[0].mask, arg.text) && arg.unknown == wanted[0].unknown:
			wanted, anywhere = wanted[1:], true
		case arg.unknown || arg.glob && fits(strings.ReplaceAll(arg.mask, "?", star), wanted[0].text):
			return possible
		case !anywhere && !arg.isFlag() && (!afterFlag || !flagsTakeValues):
			return none
		}
		afterFlag = arg.isFlag()
	}
	return certainIf(!slices.ContainsFunc(wanted, func(w word) bool { return w.mask != star }))
}
