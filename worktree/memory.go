package worktree

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"troika/worktree/index"
)

const (
	// forgetAfter is how long an unused repository's lists of files stay in memory.
	forgetAfter = 2 * time.Minute
	// Past both limits, the list that was used longest ago goes.
	minLists, maxListedFiles = 3, 10_000
	maxFacts                 = 4096
)

// memory saves work between commands. All of it can be worked out again.
type memory struct {
	refs atomic.Pointer[refList]
	// trees maps a commit to its revision.
	trees facts[string, Revision]
	// covers maps a revision to the commit that holds whatever the store lacks of it.
	covers facts[Revision, string]

	mu        sync.Mutex
	lists     []fileList // the most recently used is last
	checkouts map[string]*checkoutMemory
	idle      *time.Timer
}

type fileList struct {
	rev   Revision
	files []index.Entry
}

func (m *memory) list(rev Revision) ([]index.Entry, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	at := slices.IndexFunc(m.lists, func(list fileList) bool { return list.rev == rev })
	if at < 0 {
		return nil, false
	}
	found := m.lists[at]
	m.lists = append(slices.Delete(m.lists, at, at+1), found)
	return found.files, true
}

func (m *memory) remember(rev Revision, files []index.Entry) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.lists = append(slices.DeleteFunc(m.lists, func(list fileList) bool { return list.rev == rev }), fileList{rev, files})
	total := 0
	for at, list := range slices.Backward(m.lists) {
		if total += len(list.files); total > maxListedFiles && len(m.lists)-at > minLists {
			m.lists = slices.Delete(m.lists, 0, at+1)
			break
		}
	}
	m.postponeForgetting()
}

// checkout returns the memory of one checkout, locked. A new layout starts afresh.
func (m *memory) checkout(l *layout) *checkoutMemory {
	m.mu.Lock()
	known := m.checkouts[l.root]
	if known == nil || known.layout != l {
		known = &checkoutMemory{layout: l}
		if m.checkouts == nil {
			m.checkouts = map[string]*checkoutMemory{}
		}
		m.checkouts[l.root] = known
	}
	m.postponeForgetting()
	m.mu.Unlock()
	known.Lock()
	return known
}

func (m *memory) postponeForgetting() {
	if m.idle == nil {
		m.idle = time.AfterFunc(forgetAfter, m.forget)
	}
	m.idle.Reset(forgetAfter)
}

func (m *memory) forget() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.lists = nil
	m.refs.Store(nil)
	for _, checkout := range m.checkouts {
		if checkout.TryLock() {
			checkout.tracked, checkout.listings = nil, nil
			checkout.Unlock()
		}
	}
}

// facts is a map that starts again when it grows large.
type facts[K comparable, V any] struct {
	mu    sync.Mutex
	known map[K]V
}

func (f *facts[K, V]) get(key K) (V, bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	value, ok := f.known[key]
	return value, ok
}

func (f *facts[K, V]) set(key K, value V) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.known == nil || len(f.known) >= maxFacts {
		f.known = map[K]V{}
	}
	f.known[key] = value
}
