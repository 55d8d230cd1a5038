// Package index holds a set of files as git does: a list sorted by path. It
// reads and writes git's index format and computes tree ids, so that the common
// cases need no git process.
package index

import (
	"slices"
	"sort"
	"strings"
	"time"
)

// The modes that git records.
const (
	Regular    uint32 = 0o100644
	Executable uint32 = 0o100755
	Symlink    uint32 = 0o120000
	Gitlink    uint32 = 0o160000
)

// Mark is a set of facts about an entry's file on disk.
type Mark uint8

const (
	// Absent files are left out on purpose, as in a sparse checkout.
	Absent Mark = 1 << iota
	// Assumed files count as unchanged whatever is on disk.
	Assumed
	// Doubtful files may have changed although their stamp has not.
	Doubtful
	// Untracked files belong to the set only while no rule ignores them.
	Untracked
	// Touched files were written by someone else after they were checked out.
	Touched
	// Unmerged files have a conflict that is not resolved.
	Unmerged
)

// Entry is one file. In a list of changes, a zero Mode removes the path.
type Entry struct {
	Path string
	// ID is the object's hash, as raw bytes.
	ID    string
	Stamp Stamp
	Mode  uint32
	Marks Mark
}

// Is reports whether the entry has any of the marks.
func (e Entry) Is(marks Mark) bool { return e.Marks&marks != 0 }

// Same reports whether two entries have the same content and mode.
func (e Entry) Same(other Entry) bool { return e.ID == other.ID && e.Mode == other.Mode }

// Bare returns the entry without what it knows about a file on disk.
func (e Entry) Bare() Entry { return Entry{Path: e.Path, ID: e.ID, Mode: e.Mode} }

// Stamp is the part of a file's status that changes when the file does.
type Stamp struct {
	ChangedSec, ChangedNano   uint32
	ModifiedSec, ModifiedNano uint32
	Inode, Size               uint32
}

// Tick is the longest step of a file system clock that counts fractions of a second.
const Tick = 20 * time.Millisecond

// Settled reports whether any write after now must give another stamp. It is
// false for a file written so recently that the file system's clock may not have moved.
func (s Stamp) Settled(now time.Time) bool {
	tick := Tick
	if s.ChangedNano == 0 && s.ModifiedNano == 0 {
		tick = 2 * time.Second
	}
	limit := now.Add(-tick)
	return time.Unix(int64(s.ChangedSec), int64(s.ChangedNano)).Before(limit) &&
		time.Unix(int64(s.ModifiedSec), int64(s.ModifiedNano)).Before(limit)
}

// Sort puts entries in git's order.
func Sort(entries []Entry) {
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
}

// Find returns the entry at path.
func Find(entries []Entry, path string) (Entry, bool) {
	if at := start(entries, path); at < len(entries) && entries[at].Path == path {
		return entries[at], true
	}
	return Entry{}, false
}

// Under returns the entries whose path starts with prefix.
func Under(entries []Entry, prefix string) []Entry {
	entries = entries[start(entries, prefix):]
	return entries[:sort.Search(len(entries), func(i int) bool { return !strings.HasPrefix(entries[i].Path, prefix) })]
}

func start(entries []Entry, path string) int {
	return sort.Search(len(entries), func(i int) bool { return entries[i].Path >= path })
}

// Filter returns a new list of the entries that keep accepts.
func Filter(entries []Entry, keep func(Entry) bool) []Entry {
	var kept []Entry
	for _, entry := range entries {
		if keep(entry) {
			kept = append(kept, entry)
		}
	}
	return kept
}

// Join visits each path of two sorted lists once. The side that lacks it gets a zero Entry.
func Join(left, right []Entry, visit func(left, right Entry)) {
	for len(left) > 0 || len(right) > 0 {
		switch {
		case len(left) > 0 && len(right) > 0 && left[0].Path == right[0].Path:
			visit(left[0], right[0])
			left, right = left[1:], right[1:]
		case len(right) == 0 || len(left) > 0 && left[0].Path < right[0].Path:
			visit(left[0], Entry{})
			left = left[1:]
		default:
			visit(Entry{}, right[0])
			right = right[1:]
		}
	}
}

// Diff returns the changes that turn one list's contents into another's.
func Diff(from, to []Entry) []Entry {
	var changes []Entry
	Join(from, to, func(old, next Entry) {
		if next.Path == "" {
			changes = append(changes, Entry{Path: old.Path})
		} else if !old.Same(next) {
			changes = append(changes, next)
		}
	})
	return changes
}

// Apply returns entries with sorted changes made. It leaves both lists as they are.
func Apply(entries, changes []Entry) []Entry {
	if len(changes) == 0 {
		return entries
	}
	result := make([]Entry, 0, len(entries)+len(changes))
	for _, change := range changes {
		at := start(entries, change.Path)
		result, entries = append(result, entries[:at]...), entries[at:]
		if len(entries) > 0 && entries[0].Path == change.Path {
			entries = entries[1:]
		}
		if change.Mode != 0 {
			result = append(result, change)
		}
	}
	return append(result, entries...)
}

// Collide reports whether two paths differ only in case.
func Collide(entries []Entry) bool {
	seen := make(map[string]struct{}, len(entries))
	for _, entry := range entries {
		seen[strings.ToLower(entry.Path)] = struct{}{}
	}
	return len(seen) < len(entries)
}
