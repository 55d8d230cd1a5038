// Package turns lets tasks share what is scarce. The zero value of each type is ready to use.
package turns

import (
	"context"
	"slices"
	"sync"
)

// Gates admit a limited number of holders under each name, in the order that they
// came. Each brings its own limit, since config is read afresh for each task.
type Gates struct{ byName Keyed[string, gate] }

// Enter takes a place, calling queued first if it must wait. A limit of 0 is none.
func (g *Gates) Enter(ctx context.Context, name string, limit int, queued func()) (leave func(), err error) {
	return g.EnterIf(ctx, name, func(held int) bool { return limit == 0 || held < limit }, queued)
}

// EnterIf is Enter for a limit that may change. The first in line is asked whenever anyone comes or goes.
func (g *Gates) EnterIf(ctx context.Context, name string, fits func(held int) bool, queued func()) (leave func(), err error) {
	named, done := g.byName.Use(name)
	if err := named.enter(ctx, fits, queued); err != nil {
		done()
		return nil, err
	}
	return func() { named.leave(); done() }, nil
}

// Reconsider asks the first in each line again.
func (g *Gates) Reconsider() {
	for _, named := range g.byName.values() {
		named.mu.Lock()
		named.admit()
		named.mu.Unlock()
	}
}

// Locks are a mutex for each name.
type Locks struct{ byName Keyed[string, sync.Mutex] }

// Lock waits for the name's mutex. unlock may be called more than once.
func (l *Locks) Lock(name string) (unlock func()) {
	mutex, done := l.byName.Use(name)
	mutex.Lock()
	return sync.OnceFunc(func() { mutex.Unlock(); done() })
}

type gate struct {
	mu    sync.Mutex
	held  int
	queue []*gateTicket
}

type gateTicket struct {
	fits     func(held int) bool
	admitted chan struct{}
}

func (g *gate) enter(ctx context.Context, fits func(held int) bool, queued func()) error {
	ticket := &gateTicket{fits, make(chan struct{})}
	g.mu.Lock()
	g.queue = append(g.queue, ticket)
	g.admit()
	waiting := len(g.queue) > 0
	g.mu.Unlock()
	if !waiting {
		return nil
	}
	queued()
	select {
	case <-ticket.admitted:
		return nil
	case <-ctx.Done():
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if i := slices.Index(g.queue, ticket); i >= 0 {
		g.queue = slices.Delete(g.queue, i, i+1)
	} else {
		g.held--
	}
	g.admit()
	return context.Cause(ctx)
}

func (g *gate) leave() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.held--
	g.admit()
}

func (g *gate) admit() {
	for len(g.queue) > 0 && g.queue[0].fits(g.held) {
		g.held++
		close(g.queue[0].admitted)
		g.queue = g.queue[1:]
	}
}

// Keyed holds one value for each key that is in use.
type Keyed[K comparable, V any] struct {
	mu      sync.Mutex
	entries map[K]*keyedEntry[V]
}

type keyedEntry[V any] struct {
	value V
	users int
}

// Use returns the key's value, which lives until its last user is done.
func (k *Keyed[K, V]) Use(key K) (value *V, done func()) {
	k.mu.Lock()
	defer k.mu.Unlock()
	entry := k.entries[key]
	if entry == nil {
		if entry = new(keyedEntry[V]); k.entries == nil {
			k.entries = map[K]*keyedEntry[V]{}
		}
		k.entries[key] = entry
	}
	entry.users++
	return &entry.value, func() {
		k.mu.Lock()
		defer k.mu.Unlock()
		if entry.users--; entry.users == 0 {
			delete(k.entries, key)
		}
	}
}

func (k *Keyed[K, V]) values() (values []*V) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, entry := range k.entries {
		values = append(values, &entry.value)
	}
	return values
}

// Numbers hands out the smallest free number, from 1. Checks derive ports and
// database names from theirs.
type Numbers struct {
	mu    sync.Mutex
	taken []bool
}

// Take returns a number that nobody else has until release is called.
func (n *Numbers) Take() (number int, release func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	i := slices.Index(n.taken, false)
	if i < 0 {
		i, n.taken = len(n.taken), append(n.taken, false)
	}
	n.taken[i] = true
	return i + 1, func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		n.taken[i] = false
	}
}
