package toolbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strings"
	"sync"

	"troika/bridges/harness"
	"troika/bridges/toolbox/files"
	"troika/router/approval"
	"troika/router/hashline"
)

// editor reads files with an anchor on each line, and edits them by those anchors.
type editor struct {
	tree files.Tree
	page int
	// hidden says that a file may not be shown.
	hidden func(name string) bool

	mu   sync.Mutex
	seen map[string]*hashline.Seen
}

type readArguments struct {
	Path  string `json:"path"`
	Line  int    `json:"line,omitempty" jsonschema:"the first line, from 1"`
	Count int    `json:"count,omitempty" jsonschema:"the most lines"`
}

type editArguments struct {
	Path  string            `json:"path"`
	Edits []hashline.Change `json:"edits"`
}

func (b *Box) fileTools() []tool {
	e := &editor{tree: b.tree, page: b.inlineLimit(), hidden: b.deniesReading, seen: map[string]*hashline.Seen{}}
	tools := []tool{define("file.read", "Read a file with an anchor, such as 12#a3f09c, before each line, for file.edit.", e.prepareRead)}
	if b.Policy.ReadOnlyTree {
		return tools
	}
	return append(tools, define("file.edit", "Edit or create a file by the anchors that file.read gave. "+
		"Each edit has from (an anchor), text (the new lines, without anchors) and an op: replace (the default; with to, a range; with empty text, a deletion), "+
		"insert_before or insert_after (with no anchor, at the start or the end of the file). "+
		"All the edits apply or none: one whose lines have changed since they were read is refused.", e.prepareEdit))
}

func (e *editor) prepareRead(given readArguments) (action, error) {
	name, err := e.tree.Name(given.Path)
	request := approval.Request{Kind: approval.Read, Detail: name, Paths: []string{name}, Routine: true}
	return action{request, func(context.Context) (output, error) {
		e.mu.Lock()
		defer e.mu.Unlock()
		file, err := e.tree.Read(name)
		if err != nil {
			return output{}, err
		}
		return e.show(name, file.Text, max(given.Line, 1)-1, cmp.Or(max(given.Count, 0), math.MaxInt)), nil
	}}, err
}

func (e *editor) prepareEdit(given editArguments) (action, error) {
	name, err := e.tree.Name(given.Path)
	if err != nil {
		return action{}, err
	}
	request := approval.Request{Kind: approval.Edit, Detail: name, Paths: []string{name}}
	e.mu.Lock()
	defer e.mu.Unlock()
	// A failure waits for the run, since its words tell of a file that a rule may hide.
	if before, after, err := e.edited(name, given.Edits); err == nil {
		request.Patch = harness.Patch(name, before, after.Text)
	}
	return action{request, func(context.Context) (output, error) { return e.edit(name, given.Edits) }}, nil
}

// edit places the changes afresh, since the file may have changed while a person was asked.
func (e *editor) edit(name string, changes []hashline.Change) (output, error) {
	const around = 2
	e.mu.Lock()
	defer e.mu.Unlock()
	before, after, err := e.edited(name, changes)
	if err == nil {
		err = e.tree.Write(name, after)
	}
	if err != nil {
		return output{}, fmt.Errorf("nothing was written: %w", err)
	}
	if e.hidden(name) {
		return output{text: "Edited " + name + "."}, nil
	}
	first, last := changedSpan(before, after.Text)
	first = max(first-around, 0)
	shown := e.show(name, after.Text, first, min(last+around-first, 60))
	shown.text = "Edited " + name + ". It now reads:\n" + shown.text
	return shown, nil
}

func (e *editor) edited(name string, changes []hashline.Change) (before string, after files.File, err error) {
	if len(changes) == 0 {
		return "", after, errors.New("there are no edits")
	}
	anchored := slices.ContainsFunc(changes, func(change hashline.Change) bool { return change.From != "" })
	if after, err = e.tree.Read(name); err != nil && (anchored || !errors.Is(err, fs.ErrNotExist)) {
		return "", after, err
	}
	before = after.Text
	after.Text, err = e.seenOf(name).Edit(before, changes)
	return before, after, err
}

func (e *editor) seenOf(name string) *hashline.Seen {
	if e.seen[name] == nil {
		e.seen[name] = &hashline.Seen{}
	}
	return e.seen[name]
}

func (e *editor) show(name, content string, start, count int) output {
	lines, total := e.seenOf(name).Show(content, start, count, e.page)
	text := strings.Join(lines, "")
	if len(lines) == 0 {
		return output{text: fmt.Sprintf("[The file has %d lines.]", total)}
	}
	out := output{text: text, paged: len(text) <= e.page} // one line alone can be longer than a page
	if next := start + len(lines); next < total {
		out.text += fmt.Sprintf("[Of %d lines. The next is %d.]", total, next+1)
	}
	return out
}

// changedSpan returns the indexes of the first changed line of after, and of the one past the last.
func changedSpan(before, after string) (first, last int) {
	old, changed := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
	head, tail := harness.SharedEnds(old, changed)
	return head, len(changed) - tail
}
