package worktree

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"
)

const (
	// readySpares are made ahead. Up to maxSpares are kept from released trees.
	readySpares, maxSpares = 2, 8
	// trustSpareFor is how long a spare is taken to be as it was left.
	trustSpareFor = 5 * time.Minute
)

// pool knows a repository's held trees and spares.
type pool struct {
	dir string

	mu     sync.Mutex
	held   map[string]*slot // by owner, and nil until loaded
	spares []spare          // the most recently used is last
	// building is closed when the spare that is being made ready is done.
	building     chan struct{}
	replenishing bool
	// urgent counts the forks and captures under way, and lastUrgent is when one last ended.
	urgent     int
	lastUrgent time.Time
	// latest is the base of the last fork.
	latest Revision
	// setup is the key of the last setup that was cached.
	setup string
}

// spare is a slot that nobody holds.
type spare struct {
	dir     string
	checked time.Time
	// rev is what it holds, when that is a whole revision.
	rev Revision
}

// lock locks the pool, reading it from disk the first time.
func (p *pool) lock() error {
	p.mu.Lock()
	if p.held != nil {
		return nil
	}
	entries, err := os.ReadDir(p.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		p.mu.Unlock()
		return err
	}
	p.held = map[string]*slot{}
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		found := &slot{dir: filepath.Join(p.dir, entry.Name())}
		// A slot with a damaged record may hold work, so it is left alone.
		switch err := readJSON(filepath.Join(found.dir, recordFile), &found.record); {
		case err == nil:
			p.held[found.record.Owner] = found
		case errors.Is(err, fs.ErrNotExist) && !isStable(found.dir):
			p.spares = append(p.spares, spare{dir: found.dir})
		}
	}
	return nil
}

// update runs change with the pool locked.
func (p *pool) update(change func()) error {
	if err := p.lock(); err != nil {
		return err
	}
	defer p.mu.Unlock()
	change()
	return nil
}

// hurry keeps background work from starting until done is called, and a little after.
func (p *pool) hurry() (done func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.urgent++
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.urgent, p.lastUrgent = p.urgent-1, time.Now()
	}
}

// take returns a spare that holds rev, or any, or an empty
// slot's path. It waits for one that is being made, which is sooner than starting another.
func (p *pool) take(ctx context.Context, rev Revision) (spare, error) {
	taken := spare{dir: filepath.Join(p.dir, randomID())}
	var building chan struct{}
	pick := func() {
		building = nil
		at := len(p.spares) - 1
		for i, candidate := range p.spares {
			if candidate.rev == rev {
				at = i
			}
		}
		if at < 0 {
			building = p.building
			return
		}
		taken = p.spares[at]
		p.spares = append(p.spares[:at], p.spares[at+1:]...)
	}
	if err := p.update(pick); err != nil || building == nil {
		return taken, err
	}
	select {
	case <-building:
		err := p.update(pick)
		return taken, err
	case <-ctx.Done():
		return spare{}, context.Cause(ctx)
	}
}

// put adds a spare, or deletes it when there are enough.
func (p *pool) put(dir string, rev Revision) error {
	kept := false
	err := p.update(func() {
		if kept = len(p.spares) < maxSpares; kept {
			p.spares = append(p.spares, spare{dir: dir, checked: time.Now(), rev: rev})
		}
	})
	if err != nil || kept {
		return err
	}
	return removeAll(dir)
}
