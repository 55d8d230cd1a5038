package codex

import (
	"os"
	"path/filepath"
	"slices"

	starlark "go.starlark.net/syntax"
	"mvdan.cc/sh/v3/syntax"

	"troika/router/approval"
	"troika/router/config"
)

// mostPatterns bounds what one rule's alternatives may multiply to.
const mostPatterns = 1000

// ownRules are the user's rules for Codex. It would run what they allow without a
// word, past the deny rules, and its app-server has no switch against that. So a
// file that allows anything is withheld from it, and applied here.
type ownRules struct {
	approval.Rules
	withheld []string
	// programs are the files that do more than list rules. They stay Codex's.
	programs []string
}

func readOwnRules(home string) (own ownRules) {
	entries, _ := os.ReadDir(filepath.Join(home, "rules")) // most users have none
	for _, entry := range entries {
		file := filepath.Join(home, "rules", entry.Name())
		if filepath.Ext(file) != ".rules" || !entry.Type().IsRegular() {
			continue
		}
		content, _ := os.ReadFile(file) // Codex cannot read it either
		text, _ := config.Text(content)
		rules, ok := parseRules(text)
		if !ok {
			own.programs = append(own.programs, file)
			continue
		}
		if len(rules.Allow) > 0 {
			own.withheld = append(own.withheld, file)
		}
		own.Allow, own.Ask, own.Deny = append(own.Allow, rules.Allow...), append(own.Ask, rules.Ask...), append(own.Deny, rules.Deny...)
	}
	return own
}

// parseRules gives a file's rules as Troika's patterns. ok is false unless it is all calls with literal arguments.
func parseRules(text string) (rules approval.Rules, ok bool) {
	file, err := new(starlark.FileOptions).Parse("", text, 0)
	if err != nil {
		return rules, false
	}
	byDecision := map[string]*[]string{"allow": &rules.Allow, "prompt": &rules.Ask, "forbidden": &rules.Deny}
	for _, statement := range file.Stmts {
		function, arguments := asCall(statement)
		decision := "allow"
		if given := arguments["decision"]; given != nil {
			decision, _ = asText(given)
		}
		patterns := asPatterns(arguments["pattern"])
		switch {
		case function == "prefix_rule" && byDecision[decision] != nil && patterns != nil:
			*byDecision[decision] = append(*byDecision[decision], patterns...)
		case function == "host_executable", function == "network_rule" && decision == "allow":
			// Without these, Codex only asks more.
		default:
			return approval.Rules{}, false
		}
	}
	return rules, true
}

// asCall reads a call whose arguments are all named. function is empty for any other statement.
func asCall(statement starlark.Stmt) (function string, arguments map[string]starlark.Expr) {
	expression, _ := statement.(*starlark.ExprStmt)
	if expression == nil {
		return "", nil
	}
	call, _ := expression.X.(*starlark.CallExpr)
	if call == nil {
		return "", nil
	}
	arguments = map[string]starlark.Expr{}
	for _, argument := range call.Args {
		named, _ := argument.(*starlark.BinaryExpr)
		if named == nil || named.Op != starlark.EQ {
			return "", nil
		}
		arguments[asName(named.X)] = named.Y
	}
	return asName(call.Fn), arguments
}

func asName(expression starlark.Expr) string {
	if name, ok := expression.(*starlark.Ident); ok {
		return name.Name
	}
	return ""
}

func asText(expression starlark.Expr) (text string, ok bool) {
	if literal, isLiteral := expression.(*starlark.Literal); isLiteral {
		text, ok = literal.Value.(string)
	}
	return text, ok
}

// asPatterns reads a prefix: a list of words, where an inner list gives alternatives. It is nil for anything else.
func asPatterns(expression starlark.Expr) []string {
	prefix, _ := expression.(*starlark.ListExpr)
	if prefix == nil || len(prefix.List) == 0 {
		return nil
	}
	patterns := []string{"*"}
	for _, place := range slices.Backward(prefix.List) {
		alternatives := []starlark.Expr{place}
		if list, ok := place.(*starlark.ListExpr); ok {
			alternatives = list.List
		}
		var longer []string
		for _, alternative := range alternatives {
			word, ok := asText(alternative)
			quoted, err := syntax.Quote(word, syntax.LangBash)
			if !ok || err != nil || len(longer)+len(patterns) > mostPatterns {
				return nil
			}
			for _, rest := range patterns {
				longer = append(longer, quoted+" "+rest)
			}
		}
		patterns = longer
	}
	return patterns
}

// decide says what Codex, with its rules, would have done about a command.
func (r ownRules) decide(tree string, request approval.Request) (approval.Verdict, string) {
	if request.Kind != approval.Command || len(r.withheld) == 0 {
		return approval.Ask, ""
	}
	return approval.Policy{Rules: r.Rules, Tree: tree}.Decide(request)
}

// warnings name the files whose allowed commands Troika's rules never see. withholds is whether the sandbox can keep a file from Codex.
func (r ownRules) warnings(withholds bool) (warnings []string) {
	for _, file := range r.programs {
		warnings = append(warnings, product.Unseen(file, "write it as plain prefix_rule calls"))
	}
	for _, file := range r.withheld {
		if !withholds {
			warnings = append(warnings, product.Unseen(file, "take out any that they should cover"))
		}
	}
	return warnings
}
