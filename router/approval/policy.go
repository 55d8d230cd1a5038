package approval

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"troika/worktree/index"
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
	// Checkout is the user's own, where Tree is a copy of it.
	Checkout string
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
	if !request.Kind.IsAction() {
		return Ask, "only a person can answer this"
	}
	if request.Kind == Edit && p.ReadOnly {
		return Deny, "this run is read-only"
	}
	checkout := cmp.Or(p.Checkout, p.Tree)
	j := judge{Policy: p, tree: openTree(p.Tree), routine: request.Routine, listings: map[bool][]index.Entry{},
		deny: parseRestrictions(p.Rules.Deny, checkout), ask: parseRestrictions(p.Rules.Ask, checkout), allow: parseRules(p.Rules.Allow)}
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
	// listings holds the tree's files, with the ignored ones and without.
	listings map[bool][]index.Entry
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

// restrictions holds the rules by the verdict that they give.
func (j *judge) restrictions() [2][]rule { return [...][]rule{Ask: j.ask, Deny: j.deny} }

// restrict applies the deny and ask rules. One that may match asks.
func (j *judge) restrict(matches func(rule) match) {
	for verdict, rules := range j.restrictions() {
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
	at := slices.IndexFunc(j.allow, matches)
	if at >= 0 {
		j.note(Allow, "rule: "+j.allow[at].text)
	}
	return at >= 0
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
		if request.Search != nil {
			j.restrictSearch(request.Search, file)
		}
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

func (j *judge) restrictFile(kind Kind, file location) {
	j.restrict(func(r rule) match { return certainIf(r.covers(kind, file)) })
}
