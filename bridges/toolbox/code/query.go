package code

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"troika/bridges/harness"
	"troika/worktree/index"
)

const (
	// mostFiles bounds the files that one server is asked about in a query.
	mostFiles     = 100
	mostTextLines = 200
)

// query is one question while it is being answered.
type query struct {
	*Index
	search
	ctx     context.Context
	entries []index.Entry
	viewed  viewed
	said    []string
	notes   []string
}

// viewed is the one file that is held at a time. An answer goes file by file.
type viewed struct {
	name   string
	lines  []string
	hidden bool
}

// answer asks each language's server about its files. Where there is none, or it fails, the text has to do.
func (x *Index) answer(ctx context.Context, wanted search, ask func(context.Context, *query, *server, []mentions) error) (string, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	q := &query{Index: x, search: wanted, ctx: ctx}
	byServer, err := q.mentioned()
	if err != nil {
		return "", err
	}
	for _, name := range slices.Sorted(maps.Keys(byServer)) {
		inside := slices.DeleteFunc(slices.Clone(byServer[name]), func(file mentions) bool { return !q.covers(file.name) })
		if name == "" || len(inside) == 0 {
			continue
		}
		// A server with no project file knows only the files that are open.
		var open []string
		asked := inside[:min(len(inside), mostFiles)]
		for _, file := range slices.Concat(asked, byServer[name][:min(len(byServer[name]), mostFiles)]) {
			open = append(open, file.name)
		}
		err := q.consult(name, open, func(ctx context.Context, s *server) error { return ask(ctx, q, s, asked) })
		switch {
		case ctx.Err() != nil:
			return "", context.Cause(ctx)
		case err != nil:
			q.byText(fmt.Sprintf("the language server %s cannot be used (%s)", x.Servers[name].Command, harness.Line(err.Error())), byServer[name])
		case len(inside) > mostFiles:
			q.note(fmt.Sprintf("%d files match, and the %d likeliest were looked at; a path narrows it.", len(inside), mostFiles))
		}
	}
	// Prose and data mention names too, and would bury an exact answer.
	others := byServer[""]
	if len(q.said) > 0 {
		others = declaring(others)
	}
	q.byText("no language server is configured for these files", others)
	if len(q.said) == 0 {
		q.say("Nothing was found.")
	}
	return strings.Join(append(q.said, q.notes...), "\n"), nil
}

// byText answers from the mentions alone, and says so.
func (q *query) byText(why string, found []mentions) {
	onlyDeclaring := q.declarations && len(declaring(found)) > 0
	if onlyDeclaring {
		found = declaring(found)
	}
	if len(found) == 0 {
		return
	}
	q.say("By text search, which may be wrong or miss some, since " + why + ":")
	total, shown := 0, 0
	for _, file := range found {
		if total += file.declaring; !onlyDeclaring {
			total += file.lines - file.declaring
		}
	}
	for file, each := range q.everyMention(found) {
		if onlyDeclaring && !each.declares() {
			continue
		}
		if shown == mostTextLines {
			q.say(fmt.Sprintf("and %d more; a path narrows it", total-shown))
			break
		}
		q.print(each.in(file), "")
		shown++
	}
}

func declaring(found []mentions) []mentions {
	return slices.DeleteFunc(slices.Clone(found), func(file mentions) bool { return file.declaring == 0 })
}

// look makes a file the one in view. One outside the tree has no lines, since the engine does not read it on a server's word.
func (q *query) look(file string) *viewed {
	if q.viewed.name != file {
		text, _ := q.Tree.Text(file)
		q.viewed = viewed{file, strings.Split(text, "\n"), q.Hidden(file)}
	}
	return &q.viewed
}

func (q *query) line(where place) string {
	if lines := q.look(where.file).lines; where.Line >= 0 && where.Line < len(lines) {
		return lines[where.Line]
	}
	return ""
}

// where counts lines and characters from 1, as an editor does.
func (q *query) where(at place) string {
	if q.look(at.file).hidden {
		return "a place that a rule hides"
	}
	column := at.Character
	if line := q.line(at); line != "" {
		column = utf8.RuneCountInString(line[:offsetOf(line, column)])
	}
	return fmt.Sprintf("%s:%d:%d", at.file, at.Line+1, column+1)
}

// print adds a place, with a label or else its line.
func (q *query) print(at place, label string) {
	if !q.look(at.file).hidden {
		q.say(strings.TrimSuffix(q.where(at)+": "+harness.Head(cmp.Or(label, strings.TrimSpace(q.line(at))), 200), ": "))
	}
}

func (q *query) say(line string) { q.said = append(q.said, line) }

func (q *query) note(line string) { q.notes = append(q.notes, line) }
