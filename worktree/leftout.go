package worktree

import (
	"path/filepath"
	"slices"
)

// LeftOut lists the work that the last capture found and no revision can hold: names
// that git forbids, paths too long to open, and files in a submodule that is not checked
// out. It stays in the tree, and goes to the repository's Archive before the tree does.
func (t *Tree) LeftOut() []string {
	t.slot.mu.Lock()
	defer t.slot.mu.Unlock()
	return slices.Clone(t.slot.record.LeftOut)
}

func (t *Tree) noteLeftOut(unrecordable []string) error {
	record := &t.slot.record
	work := slices.DeleteFunc(slices.Clone(unrecordable), func(name string) bool {
		made, ok := record.Unrecordable[name]
		return ok && made == t.contentSignature(name)
	})
	if slices.Equal(work, record.LeftOut) {
		return nil
	}
	record.LeftOut = work
	return t.slot.save()
}

// disown takes for no work the unrecordable paths that were none when the freeze began.
func (t *Tree) disown(unrecordable []string) {
	record := &t.slot.record
	record.Unrecordable = map[string]string{}
	for _, name := range unrecordable {
		if !within(record.LeftOut, name) {
			record.Unrecordable[name] = t.contentSignature(name)
		}
	}
}

// contentSignature leaves out a submodule's .git file, which a reset removes.
func (t *Tree) contentSignature(name string) string {
	return signature(filepath.Join(t.Path, name), ".git")
}
