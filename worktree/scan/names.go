package scan

import (
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"
)

// finder returns a function that gives the position of the item that the file system would open for a name, or -1.
func (w *walk) finder(items []item) func(name string) int {
	folded := sync.OnceValue(func() map[string]int {
		positions := make(map[string]int, len(items))
		for at, it := range slices.Backward(items) {
			positions[w.fold(w.spell(it.name))] = at
		}
		return positions
	})
	return func(name string) int {
		at, found := slices.BinarySearchFunc(items, name, func(it item, name string) int { return strings.Compare(it.name, name) })
		if !found && (w.FoldCase || w.Precompose) {
			at, found = folded()[w.fold(name)]
		}
		if !found {
			return -1
		}
		return at
	}
}

// pathOf is the path that git would give an item of dir.
func (w *walk) pathOf(dir string, it item) string {
	if it.mode.IsDir() {
		return dir + w.spell(it.name) + "/"
	}
	return dir + w.spell(it.name)
}

func (w *walk) spell(name string) string {
	if w.Precompose {
		return norm.NFC.String(name)
	}
	return name
}

func (w *walk) fold(name string) string {
	if w.FoldCase {
		return strings.ToLower(name)
	}
	return name
}
