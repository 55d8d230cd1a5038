package approval

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// interpreters run code that comes from their input or their flags.
const interpreters = "python python3 node deno bun perl ruby php lua osascript source ."

// neverAlways do too much harm for one click to settle every later use.
const neverAlways = "rm rmdir dd shred chmod chown kill pkill killall curl wget ssh scp rsync nc"

// Narrow returns the allow rules that "always allow" stores for a request: a test
// runner with any arguments, any other command exactly as it is, or a tool by name.
// It returns none where no narrow rule would cover the request safely.
func Narrow(request Request) []string {
	switch request.Kind {
	case Tool:
		if c, ok := loneCall(request.Tool); ok && c.String() == request.Tool && len(c.spelled()) == 1 && c.words[0].fixed() {
			return []string{request.Tool}
		}
	case Command:
		return narrowCommand(parseScript(request.Detail, "", request.Shell))
	}
	return nil
}

func narrowCommand(line script) (rules []string) {
	if line.unknown != "" || line.effect != "" {
		return nil
	}
	for _, c := range line.calls {
		if c.guessed || c.program() == "cd" || readsNearby(c) {
			continue
		}
		rule, ok := narrowCall(c)
		if !ok {
			return nil
		}
		if !slices.Contains(rules, rule) {
			rules = append(rules, rule)
		}
	}
	return rules
}

func readsNearby(c call) bool {
	files, ok := readOnly(c)
	return ok && !slices.ContainsFunc(files, func(w word) bool { return !w.maybeText && !filepath.IsLocal(w.text) })
}

func narrowCall(c call) (rule string, ok bool) {
	if runner := testRunner(c); runner != "" {
		return runner + " *", true
	}
	name := c.anyProgram()
	interprets := listed(interpreters+" "+shells+" "+otherShells, name)
	runsFile := len(c.words) > 1 && (!strings.HasPrefix(c.words[1].text, "-") || c.words[1].text == "-m") && !strings.HasPrefix(c.words[1].text, "/dev/")
	launches := listed(launchers, name) && !listed("npx bunx uvx", name)
	if !allFixed(c.spelled()) || launches || listed(neverAlways, name) || listed(neverAlways, groupOf(name)) || interprets && !runsFile {
		return "", false
	}
	var words []string
	for i, w := range c.spelled() {
		prefix := ""
		if i < len(c.settings) {
			variable, value, _ := strings.Cut(w.text, "=")
			prefix, w.text = variable+"=", value
		}
		quoted, err := syntax.Quote(w.text, syntax.LangPOSIX)
		if err != nil {
			return "", false
		}
		words = append(words, prefix+quoted)
	}
	rule = strings.Join(words, " ")
	return rule, parseRules([]string{rule})[0].allows(c)
}
