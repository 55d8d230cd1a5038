package code

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sourcegraph/jsonrpc2"

	"troika/bridges/harness"
	"troika/router/config"
	"troika/router/run"
	"troika/worktree/index"
	"troika/worktree/ondisk"
)

// mostOpen bounds the files that a server is made to hold.
const mostOpen = 300

// BuiltIn returns the language servers that need no config.
func BuiltIn() map[string]config.LanguageServer {
	return map[string]config.LanguageServer{
		"go": {Command: "gopls", Extensions: []string{".go"}},
		"typescript": {
			Command: "typescript-language-server", Args: []string{"--stdio"},
			Extensions: []string{".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"},
		},
	}
}

// startOptions are a server's initializationOptions. TypeScript's syntax server
// would answer from one file alone while the project loads, and its typings come from the network.
func startOptions(name string) object {
	if name == "typescript" {
		return object{"disableAutomaticTypingAcquisition": true, "tsserver": object{"useSyntaxServer": "never"}}
	}
	return object{}
}

// languageID is the server's own name, but where one server has several languages.
func languageID(server, file string) string {
	return cmp.Or(map[string]string{
		".tsx": "typescriptreact", ".jsx": "javascriptreact", ".js": "javascript", ".mjs": "javascript", ".cjs": "javascript",
		".c": "c", ".cc": "cpp", ".cpp": "cpp", ".hpp": "cpp",
	}[path.Ext(file)], server)
}

// server is a running language server, and what it has been told of the tree.
type server struct {
	*Index
	name    string
	process run.Process
	conn    *jsonrpc2.Conn
	// told holds each file as the server last heard of it. open holds the text of those that it was sent.
	told    map[string]index.Entry
	open    map[string]string
	version int
}

// consult runs a query on the named server, once that knows the tree as it is and has the wanted files open.
// A server that hangs or dies is stopped, and what it said is dropped. One that died since the last query starts again at once.
func (q *query) consult(name string, wanted []string, ask func(context.Context, *server) error) error {
	ctx, cancel := context.WithTimeoutCause(q.ctx, q.Timeout, fmt.Errorf("it gave no answer within %s", q.Timeout))
	defer cancel()
	s := q.running[name]
	fresh, before := s == nil, len(q.said)
	if fresh {
		process, err := q.Start(ctx, q.Servers[name])
		if err != nil {
			return err
		}
		s = &server{Index: q.Index, name: name, process: process, conn: dial(process), open: map[string]string{}}
		q.running[name] = s
	}
	defer context.AfterFunc(ctx, s.process.Stop)() // this also frees a write that it does not read
	var err error
	if fresh {
		err = s.initialize(ctx)
	}
	if err == nil {
		err = s.catchUp(ctx, q.entries, wanted)
	}
	if err == nil {
		if err = ask(ctx, s); err != nil {
			q.said = q.said[:before]
		}
		if err == nil || refusal(err) {
			return err
		}
	}
	s.process.Stop()
	delete(q.running, name)
	if !fresh && ctx.Err() == nil {
		return q.consult(name, wanted, ask)
	}
	if said := harness.Tail(s.process.Stderr(), 300); ctx.Err() == nil && !refusal(err) && said != "" {
		return errors.New(said)
	}
	return cmp.Or(context.Cause(ctx), err)
}

// refusal reports whether an error is the server's own answer.
func refusal(err error) bool {
	_, ok := errors.AsType[*jsonrpc2.Error](err)
	return ok
}

func (s *server) initialize(ctx context.Context) error {
	root := ondisk.URL(string(s.Tree))
	err := s.conn.Call(ctx, "initialize", object{
		"processId": nil, "rootUri": root, "workspaceFolders": []object{{"uri": root, "name": path.Base(root)}},
		"initializationOptions": startOptions(s.name),
		"capabilities": object{"textDocument": object{
			"documentSymbol": object{"hierarchicalDocumentSymbolSupport": true},
			"hover":          object{"contentFormat": []string{"plaintext"}},
		}},
	}, nil)
	if err != nil {
		return err
	}
	return s.conn.Notify(ctx, "initialized", object{})
}

// catchUp reports what has changed on disk, by any tool, and sends the text of the files in use.
func (s *server) catchUp(ctx context.Context, entries []index.Entry, wanted []string) error {
	var err error
	tell := func(method string, params object) { err = cmp.Or(err, s.conn.Notify(ctx, method, params)) }
	if changes := s.changesIn(entries); len(changes) > 0 {
		tell("workspace/didChangeWatchedFiles", object{"changes": changes})
	}
	names := slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Clone(wanted), maps.Keys(s.open)))))
	for _, name := range names {
		s.version++
		document := object{"uri": ondisk.URL(s.Tree.Path(name)), "version": s.version}
		sent, isOpen := s.open[name]
		text, unread := s.Tree.Text(name)
		switch {
		case unread != nil || len(names) > mostOpen && !slices.Contains(wanted, name):
			if delete(s.open, name); isOpen {
				tell("textDocument/didClose", s.about(name))
			}
			continue
		case !isOpen:
			document["languageId"], document["text"] = languageID(s.name, name), text
			tell("textDocument/didOpen", object{"textDocument": document})
		case text != sent:
			tell("textDocument/didChange", object{"textDocument": document, "contentChanges": []object{{"text": text}}})
		}
		s.open[name] = text
	}
	return err
}

func (s *server) changesIn(entries []index.Entry) (changes []object) {
	const created, changed, deleted = 1, 2, 3
	note := func(name string, how int) {
		changes = append(changes, object{"uri": ondisk.URL(s.Tree.Path(name)), "type": how})
	}
	before := s.told
	s.told = make(map[string]index.Entry, len(entries))
	for _, entry := range entries {
		s.told[entry.Path] = entry
		if old, known := before[entry.Path]; !known && before != nil {
			note(entry.Path, created)
		} else if known && (old.Stamp != entry.Stamp || old.Is(index.Doubtful)) {
			note(entry.Path, changed)
		}
		delete(before, entry.Path)
	}
	for name := range before {
		note(name, deleted)
	}
	return changes
}

func (s *server) about(name string) object {
	return object{"textDocument": object{"uri": ondisk.URL(s.Tree.Path(name))}}
}

func (s *server) at(where place) object {
	params := s.about(where.file)
	params["position"] = where.position
	return params
}

// declarations flattens a file's symbols.
func (s *server) declarations(ctx context.Context, name string) ([]declaration, error) {
	var symbols []documentSymbol
	err := s.conn.Call(ctx, "textDocument/documentSymbol", s.about(name), &symbols)
	lines := strings.Split(s.open[name], "\n")
	var all []declaration
	var add func(symbols []documentSymbol, within string)
	add = func(symbols []documentSymbol, within string) {
		for _, symbol := range symbols {
			found := declaration{place: place{file: name}, kind: kindName(symbol.Kind), name: qualified(cmp.Or(within, symbol.ContainerName), symbol.Name)}
			found.position = cmp.Or(symbol.SelectionRange, &symbol.Location.Range).Start
			found.position = onName(lines, found.position, lastPart(found.name))
			all = append(all, found)
			add(symbol.Children, found.name)
		}
	}
	add(symbols, "")
	slices.SortStableFunc(all, func(a, b declaration) int { return a.compare(b.place) })
	return all, err
}

// locate asks for the definitions or the references of what is at a place.
func (s *server) locate(ctx context.Context, method string, where place) ([]place, error) {
	params := s.at(where)
	params["context"] = object{"includeDeclaration": true}
	var found locations
	err := s.conn.Call(ctx, "textDocument/"+method, params, &found)
	places := make([]place, len(found))
	for i, each := range found {
		if each.TargetURI != "" {
			each.URI, each.Range = each.TargetURI, each.TargetSelectionRange
		}
		places[i] = place{pathOf(each.URI), each.Range.Start}
		if name, outside := s.Tree.Name(places[i].file); outside == nil {
			places[i].file = name
		}
	}
	return places, err
}

// signature is a courtesy, and empty where the server has none.
func (s *server) signature(ctx context.Context, where place) string {
	var hover struct{ Contents any }
	_ = s.conn.Call(ctx, "textDocument/hover", s.at(where), &hover)
	return harness.Head(strings.TrimSpace(hoverText(hover.Contents)), 800)
}
