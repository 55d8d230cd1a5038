package code

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"troika/bridges/toolbox/files"
)

// largestSource leaves out bundles and data, which a search of names does not want.
const largestSource = 1 << 20

// search says which mentions a query starts from.
type search struct {
	// within is a file or folder, and onLine, if not 0, one line of it.
	within string
	onLine int
	// find returns the byte offset of a mention in a text, or -1.
	find func(text string) int
	// owner is what encloses the symbol, if the query said: Server in Server.Close.
	owner string
	// declarations says that only those are wanted. everywhere says that the answer lies outside within too.
	declarations, everywhere bool
}

// mentions counts the lines of one file that hold a name. Their places are found again
// for the few files that an answer shows, since a common name has millions.
type mentions struct {
	name string
	// declaring counts those of the lines that look like a declaration.
	lines, declaring int
	// likelihood grows with each sign that the file declares the symbol.
	likelihood int
}

// mention is one line that holds a name, at a byte offset.
type mention struct {
	line       string
	number, at int
}

func (m mention) in(file string) place { return place{file, position{m.number, units(m.line[:m.at])}} }

// mentioned searches the tree's text, and sorts the files by their server, the likeliest first.
func (q *query) mentioned() (byServer map[string][]mentions, err error) {
	found, err := q.candidates()
	if err != nil {
		return nil, err
	}
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for some := range slices.Chunk(found, 64) {
		readers.Go(func() error {
			for i := 0; i < len(some) && q.ctx.Err() == nil; i++ {
				q.count(&some[i])
			}
			return context.Cause(q.ctx)
		})
	}
	if err := readers.Wait(); err != nil {
		return nil, err
	}
	found = slices.DeleteFunc(found, func(file mentions) bool { return file.lines == 0 })
	slices.SortStableFunc(found, func(a, b mentions) int { return b.likelihood - a.likelihood })
	byServer = map[string][]mentions{}
	servers := q.serversByExtension()
	for _, file := range found {
		server := servers[strings.ToLower(path.Ext(file.name))]
		byServer[server] = append(byServer[server], file)
	}
	return byServer, nil
}

// candidates lists the files to search, with nothing counted yet.
func (q *query) candidates() (all []mentions, err error) {
	if q.within, err = q.Tree.Name(cmp.Or(q.within, ".")); err != nil {
		return nil, err
	}
	if q.entries, err = q.Tree.List(q.ctx); err != nil {
		return nil, err
	}
	for _, entry := range q.entries {
		if entry.Stamp.Size <= largestSource && (q.everywhere || q.covers(entry.Path)) {
			all = append(all, mentions{name: entry.Path})
		}
	}
	if q.within == "." || slices.ContainsFunc(all, func(file mentions) bool { return q.covers(file.name) }) {
		return all, nil
	}
	// It is ignored or large, but asked for by name.
	if _, err = q.Tree.Text(q.within); errors.Is(err, files.ErrNotPlain) {
		err = errors.New(q.within + " holds no file that is searched; name an ignored or a large file by its own path")
	}
	return append(all, mentions{name: q.within}), err
}

func (q *query) count(file *mentions) {
	const declared, namesOwner, declaredWithOwner = 1, 2, 4
	text, err := q.Tree.Text(file.name)
	if err != nil || q.find(text) < 0 || q.Hidden(file.name) {
		return
	}
	if wordAt(text, q.owner) >= 0 {
		file.likelihood = namesOwner
	}
	for each := range q.mentionsIn(file.name, text) {
		if file.lines++; !each.declares() {
			continue
		}
		file.declaring++
		if file.likelihood |= declared; wordAt(each.line, q.owner) >= 0 {
			file.likelihood |= declaredWithOwner
		}
	}
}

func (q *query) mentionsIn(file, text string) iter.Seq[mention] {
	return func(yield func(mention) bool) {
		number := -1
		for line := range strings.SplitSeq(text, "\n") {
			if number++; q.onLine != 0 && number+1 != q.onLine && q.covers(file) {
				continue
			}
			// A change of case may have moved the offset.
			if at := min(q.find(line), len(line)); at >= 0 && !yield(mention{line, number, at}) {
				return
			}
		}
	}
}

// everyMention reads the files again, for as long as more is asked for.
func (q *query) everyMention(found []mentions) iter.Seq2[string, mention] {
	return func(yield func(string, mention) bool) {
		for _, file := range found {
			text, _ := q.Tree.Text(file.name) // one that has gone holds none
			for each := range q.mentionsIn(file.name, text) {
				if !yield(file.name, each) {
					return
				}
			}
		}
	}
}

// declares guesses from the first words of a line, before the name, in most languages.
func (m mention) declares() bool {
	before := strings.TrimSpace(m.line[:m.at])
	if m.at == 0 {
		before = strings.TrimSpace(m.line) // an outline has no name to stop at
	} else if strings.ContainsAny(before, "={") || strings.Count(before, "(") > strings.Count(before, ")") {
		return false
	}
	if before == "" || strings.ContainsAny(before[:1], "/#*-|>") {
		return strings.HasPrefix(before, "#define")
	}
	wordsLeft := 4
	for word := range strings.FieldsSeq(before) {
		switch word {
		case "func", "fn", "fun", "def", "function", "class", "struct", "interface", "type", "enum", "trait", "impl",
			"const", "let", "var", "val", "record", "module", "namespace", "object", "define":
			return true
		}
		if wordsLeft--; wordsLeft == 0 {
			break
		}
	}
	return false
}

func (s search) covers(name string) bool {
	rest, inside := strings.CutPrefix(name, s.within)
	return s.within == "." || inside && (rest == "" || rest[0] == '/')
}

// serversByExtension lets a configured server beat a built-in one.
func (x *Index) serversByExtension() map[string]string {
	servers, builtIn := map[string]string{}, BuiltIn()
	for _, name := range slices.Sorted(maps.Keys(x.Servers)) {
		_, stock := builtIn[name]
		for _, extension := range x.Servers[name].Extensions {
			if extension = "." + strings.ToLower(strings.TrimLeft(extension, "*.")); servers[extension] == "" || !stock {
				servers[extension] = name
			}
		}
	}
	return servers
}
