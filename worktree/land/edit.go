package land

import (
	"context"
	"crypto"
	"encoding/hex"
	"fmt"
	"iter"
	"path"
	"slices"
	"strconv"
	"strings"

	"troika/worktree"
	"troika/worktree/git"
	"troika/worktree/index"
)

const (
	modeFile       = "100644"
	modeExecutable = "100755"
	modeLink       = "120000"
	modeSubmodule  = "160000"
	modeFolder     = "040000"
	modeNone       = "000000"
)

// entry is one version of a path. The zero entry means that there is none.
type entry struct {
	Mode string `json:"mode,omitempty"`
	ID   string `json:"id,omitempty"`
}

func newEntry(mode, id string) entry {
	if mode == modeNone {
		return entry{}
	}
	return entry{mode, id}
}

func (e entry) exists() bool { return e != entry{} }

// at returns the entry as an index lists it.
func (e entry) at(name string) index.Entry {
	mode, _ := strconv.ParseUint(e.Mode, 8, 32)
	id, _ := hex.DecodeString(e.ID)
	return index.Entry{Path: name, Mode: uint32(mode), ID: string(id)}
}

// hashOf returns the hash that an object id was made with.
func hashOf(id string) crypto.Hash {
	if len(id) == 2*crypto.SHA256.Size() {
		return crypto.SHA256
	}
	return crypto.SHA1
}

// edit is a path going from one version to another.
type edit struct {
	path     string
	old, new entry
}

// delta is all that differs between two revisions.
type delta struct {
	edits []edit
	// objects are the blobs and trees that the second revision brings.
	objects []string
}

func (s *session) diff(ctx context.Context, from, to worktree.Revision) (delta, error) {
	key := [2]worktree.Revision{from, to}
	if known, ok := s.deltas[key]; ok || from == to {
		return known, nil
	}
	found, err := diffIn(ctx, s.store, from, to)
	if err == nil {
		s.deltas[key] = found
	}
	return found, err
}

func diffIn(ctx context.Context, dir git.Dir, from, to worktree.Revision) (delta, error) {
	fields, err := dir.Fields(ctx, "diff-tree", "-r", "-t", "-z", "--no-renames", "--ignore-submodules=none", string(from), string(to))
	if err != nil {
		return delta{}, err
	}
	found := delta{objects: []string{string(to)}}
	had := map[string]bool{}
	for ; len(fields) > 1; fields = fields[2:] {
		raw := strings.Fields(strings.TrimPrefix(fields[0], ":"))
		e := edit{path: fields[1], old: newEntry(raw[0], raw[2]), new: newEntry(raw[1], raw[3])}
		had[e.old.ID] = true
		if e.new.exists() && e.new.Mode != modeSubmodule {
			found.objects = append(found.objects, e.new.ID)
		}
		if e.old.Mode != modeFolder && e.new.Mode != modeFolder {
			found.edits = append(found.edits, e)
		}
	}
	found.objects = slices.DeleteFunc(found.objects, func(id string) bool { return had[id] }) // only moved
	return found, nil
}

// refuseSubmodules names a submodule that the change touches. Its commits
// belong to another repository, which a landing does not write to.
func (s *session) refuseSubmodules(ctx context.Context, change Change) error {
	changed, err := s.diff(ctx, change.Base.Files, change.Files)
	for _, e := range changed.edits {
		if e.old.Mode == modeSubmodule || e.new.Mode == modeSubmodule {
			return fmt.Errorf("the change edits the submodule %s, which cannot land from here: land the other files by name", e.path)
		}
	}
	return err
}

func paths(edits []edit) []string {
	names := make([]string, len(edits))
	for i, e := range edits {
		names[i] = e.path
	}
	return names
}

// parents yields the folders above a slash-separated path, nearest first.
func parents(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for dir := path.Dir(name); dir != "." && yield(dir); dir = path.Dir(dir) {
		}
	}
}

// terminated joins the input of a git command that was given -z.
func terminated(items []string) *strings.Reader {
	return strings.NewReader(strings.Join(items, "\x00") + "\x00")
}
