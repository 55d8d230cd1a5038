package scan

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"troika/worktree/index"
)

// item is one name in a folder.
type item struct {
	name  string
	mode  fs.FileMode
	stamp index.Stamp
}

// fits reports whether the item can stand for a folder, or else for a file.
func (it item) fits(folder bool) bool {
	if folder {
		return it.mode.IsDir()
	}
	return it.mode.IsRegular() || it.mode.Type() == fs.ModeSymlink
}

// isForbiddenLink reports whether git refuses the item for being a link.
func (it item) isForbiddenLink() bool {
	return it.mode.Type() == fs.ModeSymlink && strings.EqualFold(it.name, ".gitmodules")
}

// listing is a folder and its items, sorted by name.
type listing struct {
	self  item
	items []item
}

// Listings remembers the names in folders, for one scan at a time. The zero value is ready.
type Listings struct{ byDir sync.Map }

func (w *walk) list(dir string) ([]item, error) {
	var before listing
	if w.Listings != nil {
		if cached, ok := w.Listings.byDir.Load(dir); ok {
			before = cached.(listing)
		}
	}
	path := filepath.Join(w.Root, dir)
	now, err := readFolder(path, before, w.NamesOnly)
	if w.Own && errors.Is(err, fs.ErrPermission) && os.Chmod(path, w.perm) == nil {
		now, err = readFolder(path, before, w.NamesOnly)
	}
	if err != nil {
		return nil, err
	}
	if w.Own && now.self.mode.Perm() != w.perm {
		w.note(&w.result.Restyled, dir)
	}
	if stamp := now.self.stamp; w.Listings != nil && stamp != before.self.stamp && stamp.Settled(w.began) {
		w.Listings.byDir.Store(dir, now)
	}
	return now.items, nil
}

// Stamp returns the stamp of what path leads to, or a zero stamp when there is nothing.
func Stamp(path string) index.Stamp {
	found, _ := statPath(path)
	return found.stamp
}
