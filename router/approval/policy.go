package approval

import (
	"fmt"
	"slices"
	"strings"
)

// Verdict is how a request is settled.
type Verdict int

// The verdicts. The zero value approves nothing.
const (
	Ask Verdict = iota
	Deny
	Allow
)

func (v Verdict) String() string { return [...]string{Ask: "ask", Deny: "deny", Allow: "allow"}[v] }

// Policy answers the requests of one attempt that need no person.
type Policy struct {
	Rules Rules
	// Tree is the absolute path of the attempt's working tree.
	Tree string
	// Checks are the configured check commands.
	Checks []string
	// Sandboxed says that the user allowed sandboxed commands for this task.
	Sandboxed bool
	// ReadOnly denies every edit.
	ReadOnly bool
}

// Decide settles a request and says why. Each command and path in it is judged
// alone, and deny beats ask beats allow.
func (p Policy) Decide(request Request) (Verdict, string) {
	if !slices.Contains([]Kind{Command, Edit, Read, Tool}, request.Kind) {
		return Ask, "only a person can answer this"
	}
	if request.Kind == Edit && p.ReadOnly {
		return Deny, "this run is read-only"
	}
	j := judge{Policy: p, tree: openTree(p.Tree), routine: request.Routine,
		deny: parseRules(p.Rules.Deny), ask: parseRules(p.Rules.Ask), allow: parseRules(p.Rules.Allow)}
	j.restrict(func(r rule) match { return certainIf(r.matchesTool(request.Tool)) })
	switch request.Kind {
	case Command:
		j.command(request)
	case Tool:
		if !j.permit(func(r rule) bool { return r.matchesTool(request.Tool) }) {
			j.needsLeave("no rule allows the tool " + request.Tool)
		}
	default:
		j.files(request)
	}
	return j.result()
}

// judge gathers the findings on one request.
type judge struct {
	Policy
	tree             tree
	deny, ask, allow []rule
	routine          bool
	reasons          [3][]string
}

func (j *judge) note(verdict Verdict, reason string) {
	const mostReasons = 3
	if len(j.reasons[verdict]) < mostReasons && !slices.Contains(j.reasons[verdict], reason) {
		j.reasons[verdict] = append(j.reasons[verdict], reason)
	}
}

func (j *judge) result() (Verdict, string) {
	for _, verdict := range []Verdict{Deny, Ask, Allow} {
		if reasons := j.reasons[verdict]; len(reasons) > 0 {
			return verdict, strings.Join(reasons, "; ")
		}
	}
	return Ask, "the request does not say what it would do"
}

// restrict applies the deny and ask rules. One that may match asks.
func (j *judge) restrict(matches func(rule) match) {
	for verdict, rules := range [...][]rule{Ask: j.ask, Deny: j.deny} {
		for _, r := range rules {
			switch matches(r) {
			case certain:
				j.note(Verdict(verdict), "rule: "+r.text)
			case possible:
				j.note(Ask, "it may fall under the rule "+r.text)
			}
		}
	}
}

// permit applies the allow rules, and reports whether one matched.
func (j *judge) permit(matches func(rule) bool) bool {
	index := slices.IndexFunc(j.allow, matches)
	if index >= 0 {
		j.note(Allow, "rule: "+j.allow[index].text)
	}
	return index >= 0
}

// needsLeave records something that nothing allows by name.
func (j *judge) needsLeave(reason string) {
	if j.routine {
		j.note(Allow, "the harness does this unasked")
	} else {
		j.note(Ask, reason)
	}
}

func (j *judge) files(request Request) {
	if len(request.Paths) == 0 {
		j.restrict(func(r rule) match { return possibleIf(r.files == request.Kind) })
		j.needsLeave("the request names no file")
	}
	for _, path := range request.Paths {
		file := j.tree.locate(request.Dir, path)
		j.restrictFile(request.Kind, file)
		switch {
		case j.permit(func(r rule) bool { return r.matchesFile(request.Kind, file.real) }):
		case !file.inside:
			j.needsLeave(fmt.Sprintf("%q is outside the working tree", path))
		case request.Kind == Edit && j.tree.guards(file):
			j.needsLeave(fmt.Sprintf("%q holds settings or hooks that can run code", path))
		default:
			j.note(Allow, "inside the working tree")
		}
	}
}

// restrictFile ignores case, as macOS and Windows do, and goes by both of a link's names.
func (j *judge) restrictFile(kind Kind, file location) {
	j.restrict(func(r rule) match {
		r.glob = strings.ToLower(r.glob)
		return certainIf(r.matchesFile(kind, strings.ToLower(file.real)) || r.matchesFile(kind, strings.ToLower(file.named)))
	})
}
