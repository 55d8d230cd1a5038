package router

import (
	"context"
	"slices"
	"sync"
)

// gate admits a limited number of holders, in the order that they came. Each
// brings its own limit, since config is read afresh for each task.
type gate struct {
	mu    sync.Mutex
	held  int
	queue []*gateTicket
}

type gateTicket struct {
	limit    int
	admitted chan struct{}
}

// enter takes a place, calling queued first if it must wait. A limit of 0 is none.
func (g *gate) enter(ctx context.Context, limit int, queued func()) error {
	ticket := &gateTicket{limit, make(chan struct{})}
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
	for len(g.queue) > 0 && (g.queue[0].limit == 0 || g.held < g.queue[0].limit) {
		g.held++
		close(g.queue[0].admitted)
		g.queue = g.queue[1:]
	}
}

// keyed holds one value for each key that is in use.
type keyed[K comparable, V any] struct {
	mu      sync.Mutex
	entries map[K]*keyedEntry[V]
}

type keyedEntry[V any] struct {
	value V
	users int
}

// use returns the key's value, which lives until its last user is done.
func (k *keyed[K, V]) use(key K) (value *V, done func()) {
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

// numbers hands out the smallest free number, from 1. Checks derive ports and
// database names from theirs.
type numbers struct {
	mu    sync.Mutex
	taken []bool
}

func (n *numbers) take() (number int, release func()) {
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
