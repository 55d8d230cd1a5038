// Package code answers questions about symbols through language servers, by name
// and read-only. A search of the text finds the files that mention a name, and
// their server says which of those mentions are the symbol.
package code

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"troika/bridges/toolbox/files"
	"troika/router/config"
	"troika/router/run"
)

const (
	// mostSymbols bounds the namesakes that one query follows.
	mostSymbols = 10
	// mostTries bounds the mentions that are tried for a symbol that the tree does not declare.
	mostTries = 20
)

// Options say where an Index looks, and with what.
type Options struct {
	Tree    files.Tree
	Servers map[string]config.LanguageServer
	// Start runs a server, confined. Timeout bounds its part of one query.
	Start   func(context.Context, config.LanguageServer) (run.Process, error)
	Timeout time.Duration
	// Hidden says that a file may not be shown.
	Hidden func(name string) bool
}

// Index answers one query at a time, and starts each server when it is first needed.
type Index struct {
	Options
	mu      sync.Mutex
	running map[string]*server
}

// New returns an index with no server running. The caller must Close it.
func New(options Options) *Index { return &Index{Options: options, running: map[string]*server{}} }

// Close stops the servers.
func (x *Index) Close() {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, s := range x.running {
		s.process.Stop()
	}
}

// Outline asks for declarations.
type Outline struct {
	Path  string `json:"path,omitempty" jsonschema:"a file or folder"`
	Query string `json:"query,omitempty" jsonschema:"part of a name"`
}

// Symbol names what a query is about.
type Symbol struct {
	Symbol string `json:"symbol" jsonschema:"a name, such as Close or Server.Close"`
	Path   string `json:"path,omitempty" jsonschema:"a file or folder that declares or uses it, to tell namesakes apart"`
	Line   int    `json:"line,omitempty" jsonschema:"a line of that file that holds the name"`
}

// Symbols lists the declarations in a file or folder, or those whose name holds a text.
func (x *Index) Symbols(ctx context.Context, asked Outline) (string, error) {
	if asked == (Outline{}) {
		return "", errors.New("give a path, a query or both")
	}
	part := strings.ToLower(asked.Query)
	mention := func(text string) int { return strings.Index(strings.ToLower(text), lastPart(part)) }
	return x.answer(ctx, search{within: asked.Path, find: mention, declarations: true}, func(ctx context.Context, q *query, s *server, found []mentions) error {
		declared, err := declaredIn(ctx, s, found, func(d declaration) bool { return strings.Contains(strings.ToLower(d.name), part) })
		for _, each := range declared {
			q.print(each.place, each.kind+" "+each.name)
		}
		return err
	})
}

// Definition says where a symbol is defined, with its signature.
func (x *Index) Definition(ctx context.Context, asked Symbol) (string, error) {
	return x.follow(ctx, asked, true, func(ctx context.Context, q *query, s *server, symbol resolved) error {
		q.print(symbol.definition, "")
		if signature := s.signature(ctx, symbol.mention); signature != "" && !x.Hidden(symbol.definition.file) {
			q.say("    " + strings.ReplaceAll(signature, "\n", "\n    "))
		}
		return nil
	})
}

// References lists a symbol's uses, its declaration among them.
func (x *Index) References(ctx context.Context, asked Symbol) (string, error) {
	return x.follow(ctx, asked, false, func(ctx context.Context, q *query, s *server, symbol resolved) error {
		uses, err := s.locate(ctx, "references", symbol.mention)
		slices.SortFunc(uses, place.compare)
		q.say("Uses of the one at " + q.where(symbol.definition) + ":")
		for _, use := range slices.Compact(uses) {
			q.print(use, "")
		}
		return err
	})
}

// resolved is a symbol: a place in the tree to ask about it, and where it is defined.
type resolved struct{ mention, definition place }

// follow finds the symbols of a name, and reports on each.
func (x *Index) follow(ctx context.Context, asked Symbol, declarations bool, report func(context.Context, *query, *server, resolved) error) (string, error) {
	name := qualified("", strings.TrimSpace(asked.Symbol))
	if lastPart(name) == "" {
		return "", errors.New("name the symbol, such as Close or Server.Close")
	}
	if asked.Line != 0 && asked.Path == "" {
		return "", errors.New("a line needs the path of its file")
	}
	mention := func(text string) int { return wordAt(text, lastPart(name)) }
	owner := lastPart(strings.TrimSuffix(strings.TrimSuffix(name, lastPart(name)), "."))
	wanted := search{within: asked.Path, onLine: asked.Line, find: mention, owner: owner, declarations: declarations, everywhere: !declarations}
	return x.answer(ctx, wanted, func(ctx context.Context, q *query, s *server, found []mentions) error {
		symbols, err := resolve(ctx, q, s, found, name, asked.Line == 0)
		if err == nil && len(symbols) == 0 && owner != "" {
			symbols, err = resolveInPackage(ctx, q, s, found, name)
		}
		if len(symbols) > mostSymbols {
			symbols = symbols[:mostSymbols]
			q.note("More symbols have this name; give a path, or a name such as Type.Method.")
		}
		for _, symbol := range symbols {
			if err == nil {
				err = report(ctx, q, s, symbol)
			}
		}
		return err
	})
}

// resolve prefers the declarations of a name. With none, as for a library's function
// or a local variable, it asks where the mentions lead.
func resolve(ctx context.Context, q *query, s *server, found []mentions, name string, declared bool) (symbols []resolved, err error) {
	if declared {
		symbols, err = resolveDeclared(ctx, s, found, func(d declaration) bool { return d.isCalled(name) })
		if err != nil || len(symbols) > 0 {
			return symbols, err
		}
	}
	var spelled, others []place
	for file, each := range q.everyMention(found) {
		if start := wordAt(each.line, name); start >= 0 {
			if name != lastPart(name) {
				each.at = start + len(name) - len(lastPart(name))
			}
			if spelled = append(spelled, each.in(file)); len(spelled) == mostTries {
				break
			}
		} else if !declared {
			others = append(others, each.in(file))
		}
	}
	tries := slices.Concat(spelled, others)
	for _, mention := range tries[:min(len(tries), mostTries)] {
		targets, err := s.locate(ctx, "definition", mention)
		if err != nil && !refusal(err) { // a mention in a comment is refused
			return nil, err
		}
		for _, target := range targets {
			if !slices.ContainsFunc(symbols, func(known resolved) bool { return known.definition == target }) {
				symbols = append(symbols, resolved{mention, target})
			}
		}
	}
	return symbols, nil
}

// resolveInPackage takes the start of a name for a package, which no declaration's name holds.
// It prefers the declarations in a folder or file that is called so.
func resolveInPackage(ctx context.Context, q *query, s *server, found []mentions, name string) (symbols []resolved, err error) {
	parts := strings.Split(name, ".")
	for i := 1; i < len(parts); i++ {
		symbols, err = resolveDeclared(ctx, s, found, func(d declaration) bool { return d.name == strings.Join(parts[i:], ".") })
		if err != nil {
			return nil, err
		}
		inside := slices.DeleteFunc(slices.Clone(symbols), func(symbol resolved) bool {
			file := symbol.definition.file
			return path.Base(path.Dir(file)) != parts[i-1] && strings.TrimSuffix(path.Base(file), path.Ext(file)) != parts[i-1]
		})
		if len(inside) > 0 {
			return inside, nil
		}
		if len(symbols) > 0 {
			q.note("Nothing is called " + name + " in full, so " + parts[i-1] + " was taken for a package.")
			break
		}
	}
	return symbols, nil
}

func resolveDeclared(ctx context.Context, s *server, found []mentions, wanted func(declaration) bool) (symbols []resolved, err error) {
	all, err := declaredIn(ctx, s, found, wanted)
	for _, each := range all {
		symbols = append(symbols, resolved{each.place, each.place})
	}
	return symbols, err
}

// declaredIn passes over a file that the server refuses, such as one that is in no build, unless it refuses all.
func declaredIn(ctx context.Context, s *server, found []mentions, wanted func(declaration) bool) (all []declaration, err error) {
	answered := false
	for _, file := range found {
		var declared []declaration
		if declared, err = s.declarations(ctx, file.name); err != nil && !refusal(err) {
			return nil, err
		}
		answered = answered || err == nil
		all = append(all, slices.DeleteFunc(declared, func(d declaration) bool { return !wanted(d) })...)
	}
	if answered {
		err = nil
	}
	return all, err
}
