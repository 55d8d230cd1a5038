package approval

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Past these limits a command line is not read, so it asks.
const (
	maxLine    = 128 << 10
	maxCalls   = 1000
	maxFolders = 16
	maxNesting = 8

	tooLong = "the command is too long to judge"
)

// script is everything that a command line would do.
type script struct {
	// whole is the line, without a shell that only wraps it.
	whole string
	calls []call
	// inputs are the files that redirections read.
	inputs []call
	// effect says what the line does beyond its calls, such as writing a file.
	effect string
	// unknown says why the calls may not be all that it runs.
	unknown string

	// here are the folders that the next command may run in, and visited all so far.
	here, visited []string
	nesting       int
	guessing      bool
}

func parseScript(line, dir string, shell Shell) script {
	s := script{here: []string{dir}, visited: []string{dir}, whole: strings.TrimSpace(line)}
	if c, ok := loneCall(line); ok && shell == Bash {
		if text, parse := s.scriptOf(c); parse != nil {
			s.whole = strings.TrimSpace(text)
		}
	}
	if shell != PowerShell {
		s.parse(line)
	}
	if shell != Bash {
		s.parsePowerShell(line)
	}
	// To cmd.exe, single quotes, semicolons and # are ordinary characters, and % and ^ are not.
	if shell == AnyShell && (strings.ContainsAny(line, "%^;#") || strings.Contains(line, "'") && strings.ContainsAny(line, "&|<>")) {
		s.cannotTell("what it does depends on which shell runs it")
	}
	return s
}

func parseShell(line string) (statements []*syntax.Stmt, ok bool) {
	if len(line) > maxLine {
		return nil, false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err == nil {
		statements = file.Stmts
	}
	// The parser takes a carriage return for a space, and shells do not.
	return statements, err == nil && !strings.ContainsAny(line, "\x00\r")
}

// loneCall reads a line that is one call and nothing else.
func loneCall(line string) (call, bool) {
	statements, ok := parseShell(line)
	if !ok || len(statements) != 1 || len(statements[0].Redirs) > 0 || statements[0].Negated || statements[0].Background {
		return call{}, false
	}
	expression, ok := statements[0].Cmd.(*syntax.CallExpr)
	if !ok || len(expression.Args) == 0 {
		return call{}, false
	}
	return callOf(expression), true
}

func (s *script) cannotTell(why string) { s.unknown = cmp.Or(s.unknown, why) }
func (s *script) does(what string)      { s.effect = cmp.Or(s.effect, what) }

func (s *script) parse(line string) {
	if s.nesting > maxNesting {
		s.cannotTell("the command nests too deeply to judge")
		return
	}
	statements, ok := parseShell(line)
	if !ok {
		s.cannotTell("the command cannot be parsed")
	}
	s.nesting++
	for _, statement := range statements {
		s.statement(statement)
		s.here = s.visited
	}
	s.nesting--
}

// statement leaves in s.here the folders that the shell may be in if it succeeds.
func (s *script) statement(statement *syntax.Stmt) {
	for _, redirect := range statement.Redirs {
		s.redirect(redirect)
	}
	certain := !statement.Negated && !statement.Background
	switch command := statement.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		s.inside(command)
		s.simple(command)
	case *syntax.BinaryCmd:
		s.statement(command.X)
		if command.Op != syntax.AndStmt {
			s.here, certain = s.visited, false
		}
		before := len(s.calls)
		s.statement(command.Y)
		for i := before; i < len(s.calls) && (command.Op == syntax.Pipe || command.Op == syntax.PipeAll); i++ {
			s.calls[i].piped = true
		}
	case *syntax.Subshell, *syntax.Block, *syntax.IfClause, *syntax.TimeClause:
		s.inside(command)
		certain = false
	default:
		s.does("it uses a loop, a function or a variable")
		s.inside(command)
		certain = false
	}
	if !certain {
		s.here = s.visited
	}
}

// inside visits the statements and expansions within a node.
func (s *script) inside(node syntax.Node) {
	syntax.Walk(node, func(child syntax.Node) bool {
		switch child := child.(type) {
		case *syntax.Stmt:
			s.statement(child)
			s.here = s.visited
			return false
		case *syntax.ParamExp:
			if !child.Short && (child.Excl || child.Exp != nil || child.Index != nil || child.Slice != nil) {
				s.does("it has an expansion that can set a variable or run code")
			}
		case *syntax.ArithmExp:
			s.does("it has an expansion that can set a variable or run code")
		}
		return true
	})
}

func (s *script) redirect(redirect *syntax.Redirect) {
	s.inside(redirect)
	target := readWord(redirect.Word)
	duplicates := redirect.Op == syntax.DplIn || redirect.Op == syntax.DplOut
	switch {
	case redirect.N != nil && strings.HasPrefix(redirect.N.Value, "{"):
		s.does("it sets a variable")
	case redirect.Op == syntax.Hdoc || redirect.Op == syntax.DashHdoc:
		if redirect.Hdoc != nil && readWord(&syntax.Word{Parts: []syntax.WordPart{&syntax.DblQuoted{Parts: redirect.Hdoc.Parts}}}).unknown {
			s.does("its input is known only when it runs")
		}
	case redirect.Op == syntax.WordHdoc:
		if target.unknown {
			s.does("its input is known only when it runs")
		}
	case target.fixed() && (target.text == "/dev/null" || duplicates && slices.Contains([]string{"0", "1", "2", "-"}, target.text)):
	case redirect.Op == syntax.RdrIn:
		s.inputs = append(s.inputs, call{words: []word{target}, dirs: s.here})
	default:
		s.does("it writes to " + target.text)
	}
}

func (s *script) simple(expression *syntax.CallExpr) {
	c := callOf(expression)
	c.dirs = s.here
	if len(c.words) == 0 {
		if len(c.settings) > 0 {
			s.does("it sets a variable")
		}
		return
	}
	s.runHere(c)
}

// runHere records a call that the shell itself makes, which may change its folder.
func (s *script) runHere(c call) {
	s.run(c)
	if len(c.words) == 2 && c.words[0].text == "cd" && c.words[1].fixed() {
		s.changeFolder(c.words[1].text)
	}
}

func (s *script) changeFolder(path string) {
	s.here = below(s.here, path)
	if s.visited = slices.Concat(s.visited, s.here); len(s.visited) > maxFolders {
		s.cannotTell("it changes folder too often to follow")
		s.here, s.visited = s.here[:1], s.visited[:1]
	}
}

// below joins without cleaning, since what .. means depends on links.
func below(dirs []string, path string) []string {
	if isRooted(path) {
		return []string{path}
	}
	joined := make([]string, len(dirs))
	for i, dir := range dirs {
		joined[i] = cmp.Or(dir, ".") + string(filepath.Separator) + path
	}
	return joined
}
