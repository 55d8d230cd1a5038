package code

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"troika/bridges/harness"
	"troika/worktree/index"
)

const (
	// mostFiles bounds the files that one server is asked about in a query.
	mostFiles = 100
	// largestSource leaves out bundles and data, which a search of names does not want.
	largestSource = 1 << 20
	mostTextLines = 200
)

// declaringWords tell a likely declaration in a search of the text, in most languages.
const declaringWords = " func fn fun def function class struct interface type enum trait impl const let var val record module namespace object define "

// search says which mentions a query starts from.
type search struct {
	// within is a file or folder, and onLine, if not 0, one line of it.
	within string
	onLine int
	// find returns the byte offset of a mention in a text, or -1.
	find func(text string) int
	// declarations says that only those are wanted. everywhere says that the answer lies outside within too.
	declarations, everywhere bool
}

// mentions are the places in one file that hold a name.
type mentions struct {
	name   string
	places []place
	// declaring are those of the places whose line looks like a declaration.
	declaring []place
}

// query is one question while it is being answered.
type query struct {
	*Index
	search
	ctx     context.Context
	entries []index.Entry
	lines   map[string][]string
	said    []string
	notes   []string
}

// answer asks each language's server about its files. Where there is none, or it fails, the text has to do.
func (x *Index) answer(ctx context.Context, wanted search, ask func(context.Context, *query, *server, []mentions) error) (string, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	q := &query{Index: x, search: wanted, ctx: ctx, lines: map[string][]string{}}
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
		before := len(q.said)
		err := q.consult(name, open, func(ctx context.Context, s *server) error { return ask(ctx, q, s, asked) })
		if err != nil {
			q.said = q.said[:before]
			q.byText(fmt.Sprintf("the language server %s cannot be used (%s)", x.Servers[name].Command, harness.Line(err.Error())), byServer[name])
		} else if len(inside) > mostFiles {
			q.note(fmt.Sprintf("%d files hold this text, and the %d likeliest were looked at; a path narrows it.", len(inside), mostFiles))
		}
	}
	// Prose and data mention names too, and would bury an exact answer.
	if others := byServer[""]; len(q.said) == 0 {
		q.byText("no language server is configured for these files", others)
	} else if declaring := slices.DeleteFunc(others, func(file mentions) bool { return file.declaring == nil }); len(declaring) > 0 {
		q.byText("no language server is configured for these files", declaring)
	}
	if len(q.said) == 0 {
		q.say("Nothing was found.")
	}
	return strings.Join(append(q.said, q.notes...), "\n"), context.Cause(ctx)
}

// mentioned searches the tree's text, and sorts the files by their server, the likeliest first.
func (q *query) mentioned() (byServer map[string][]mentions, err error) {
	if q.within, err = q.Tree.Name(cmp.Or(q.within, ".")); err != nil {
		return nil, err
	}
	if q.entries, err = q.Tree.List(q.ctx); err != nil {
		return nil, err
	}
	var names []string
	for _, entry := range q.entries {
		if entry.Stamp.Size <= largestSource && (q.everywhere || q.covers(entry.Path)) {
			names = append(names, entry.Path)
		}
	}
	if q.within != "." && !slices.ContainsFunc(names, q.covers) {
		if _, err := q.text(q.within); err != nil {
			return nil, err
		}
		names = append(names, q.within) // ignored or large, but asked for by name
	}
	byServer = map[string][]mentions{}
	for _, name := range names {
		if found := q.mentionsIn(name); len(found.places) > 0 && !q.Hidden(name) {
			server := q.serverOf(name)
			byServer[server] = append(byServer[server], found)
		}
	}
	for _, found := range byServer {
		slices.SortStableFunc(found, func(a, b mentions) int { return min(len(b.declaring), 1) - min(len(a.declaring), 1) })
	}
	return byServer, context.Cause(q.ctx)
}

func (q *query) mentionsIn(name string) mentions {
	found := mentions{name: name}
	text, err := q.text(name)
	if err != nil || q.ctx.Err() != nil || q.find(text) < 0 {
		return found
	}
	for number, line := range strings.Split(text, "\n") {
		at := min(q.find(line), len(line))
		if at < 0 || q.onLine != 0 && q.covers(name) && number+1 != q.onLine {
			continue
		}
		mention := place{name, position{number, units(line[:at])}}
		if found.places = append(found.places, mention); declares(line, at) {
			found.declaring = append(found.declaring, mention)
		}
	}
	return found
}

// declares guesses from the first words of a line, before the name.
func declares(line string, at int) bool {
	const firstWords = 4
	before := line[:at]
	if at == 0 {
		before = line // an outline has no name to stop at
	}
	words := strings.Fields(strings.Replace(before, "#define", "define", 1))
	inner := strings.ContainsAny(before, "={") || strings.Count(before, "(") > strings.Count(before, ")")
	if len(words) == 0 || at > 0 && inner || strings.ContainsAny(words[0][:1], "/#*-|>") {
		return false
	}
	return slices.ContainsFunc(words[:min(len(words), firstWords)], func(word string) bool { return strings.Contains(declaringWords, " "+word+" ") })
}

func (q *query) covers(name string) bool {
	return q.within == "." || strings.HasPrefix(name+"/", q.within+"/")
}

// serverOf returns "" for a file that no server answers for. A configured server beats a built-in one.
func (q *query) serverOf(file string) (best string) {
	builtIn := BuiltIn()
	for _, name := range slices.Sorted(maps.Keys(q.Servers)) {
		handles := slices.ContainsFunc(q.Servers[name].Extensions, func(extension string) bool {
			return strings.EqualFold("."+strings.TrimLeft(extension, "*."), path.Ext(file))
		})
		if _, stock := builtIn[name]; handles && (best == "" || !stock) {
			best = name
		}
	}
	return best
}

// byText answers from the mentions alone, and says so.
func (q *query) byText(why string, found []mentions) {
	var all, declaring []place
	for _, file := range found {
		all, declaring = append(all, file.places...), append(declaring, file.declaring...)
	}
	if q.declarations && len(declaring) > 0 {
		all = declaring
	}
	if len(all) == 0 {
		return
	}
	q.say("By text search, which may be wrong or miss some, since " + why + ":")
	for _, mention := range all[:min(len(all), mostTextLines)] {
		q.print(mention, "")
	}
	if len(all) > mostTextLines {
		q.say(fmt.Sprintf("and %d more", len(all)-mostTextLines))
	}
}

func (x *Index) text(name string) (string, error) {
	file, err := x.Tree.Read(name)
	return strings.TrimPrefix(file.Text, "\uFEFF"), err
}

// line is empty for a file outside the tree, which the engine does not read on a server's word.
func (q *query) line(where place) string {
	if q.lines[where.file] == nil {
		text, _ := q.text(where.file)
		q.lines[where.file] = strings.Split(text, "\n")
	}
	if lines := q.lines[where.file]; where.Line >= 0 && where.Line < len(lines) {
		return lines[where.Line]
	}
	return ""
}

// where counts lines and characters from 1, as an editor does.
func (q *query) where(at place) string {
	column := at.Character
	if line := q.line(at); line != "" {
		column = utf8.RuneCountInString(line[:offsetOf(line, column)])
	}
	return fmt.Sprintf("%s:%d:%d", at.file, at.Line+1, column+1)
}

// print adds a place, with a label or else its line.
func (q *query) print(at place, label string) {
	if !q.Hidden(at.file) {
		q.say(strings.TrimSuffix(q.where(at)+": "+harness.Head(cmp.Or(label, strings.TrimSpace(q.line(at))), 200), ": "))
	}
}

func (q *query) say(line string) { q.said = append(q.said, line) }

func (q *query) note(line string) { q.notes = append(q.notes, line) }
