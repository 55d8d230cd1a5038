package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"troika/worktree/ondisk"
)

const (
	keptSetups = 3
	// A cached setup's folder holds these.
	setupFile, setupFilesDir = "setup.json", "files"
)

// cachedSetup describes a copy of what setup made, taken before any harness ran.
type cachedSetup struct {
	Made []string `json:"made"`
	// Empty are the folders that were made with nothing in them.
	Empty []string `json:"empty,omitempty"`
	// ID is that of the tree where it was made. A virtualenv, for one, spells out its own path.
	ID string `json:"id"`
	// Mentions are the files that hold ID, sorted.
	Mentions []string `json:"mentions"`
}

func (t *Tree) cacheSetup(ctx context.Context, key string, made, empty []string) error {
	r, draft := t.repo, t.repo.tempPath()
	defer removeAll(draft) //nolint:errcheck // Collect sweeps what is left.
	cached := cachedSetup{Made: made, Empty: empty, ID: filepath.Base(t.slot.dir)}
	var mu sync.Mutex
	err := copyAll(ctx, t.Path, filepath.Join(draft, setupFilesDir), made, copier{
		oldID: cached.ID, newID: cached.ID, mentions: func(string) bool { return true },
		seen: func(name string) {
			mu.Lock()
			defer mu.Unlock()
			cached.Mentions = append(cached.Mentions, name)
		},
	})
	if err != nil {
		return err
	}
	slices.Sort(cached.Mentions)
	if err := writeJSON(filepath.Join(draft, setupFile), cached); err != nil {
		return err
	}
	final := r.path(setupsDir, key)
	if err := withParents(final, func() error { return os.Rename(draft, final) }); err != nil {
		return err
	}
	r.useSetup(key)
	for _, old := range leastRecentFirst(r.path(setupsDir), keptSetups) {
		err = errors.Join(err, discard(r.Data, old))
	}
	return err
}

// useSetup notes that spares should have this setup ready.
func (r *Repo) useSetup(key string) {
	_ = os.Chtimes(r.path(setupsDir, key), time.Time{}, time.Now())
	_ = r.home.pool.update(func() { r.home.pool.setup = key })
}

func (r *Repo) lacksStaged(slotDir, key string) bool {
	return key != "" && !ondisk.Exists(filepath.Join(slotDir, stagedDir, key)) && ondisk.Exists(r.path(setupsDir, key))
}

// stageSetup copies a cached setup beside a slot's tree, fitted to its path.
func (r *Repo) stageSetup(ctx context.Context, slotDir, key string) error {
	var cached cachedSetup
	if err := readJSON(r.path(setupsDir, key, setupFile), &cached); err != nil {
		return err
	}
	staged := filepath.Join(slotDir, stagedDir)
	if err := removeAll(staged); err != nil {
		return err
	}
	draft := filepath.Join(staged, "draft")
	err := copyAll(ctx, r.path(setupsDir, key, setupFilesDir), draft, cached.Made, copier{
		oldID: cached.ID, newID: filepath.Base(slotDir),
		mentions: func(name string) bool {
			_, found := slices.BinarySearch(cached.Mentions, name)
			return found
		},
	})
	if err != nil {
		return err
	}
	return os.Rename(draft, filepath.Join(staged, key))
}

// restoreSetup moves a staged setup into the tree, or fails before it moves anything.
func (t *Tree) restoreSetup(ctx context.Context, key string) error {
	r, record := t.repo, &t.slot.record
	var cached cachedSetup
	if err := readJSON(r.path(setupsDir, key, setupFile), &cached); err != nil {
		return err
	}
	root, err := os.OpenRoot(t.slot.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range cached.Made {
		if parent := filepath.Join(t.Path, path.Dir(path.Clean(name))); ondisk.Exists(filepath.Join(t.Path, name)) || realPath(parent) != parent {
			return fmt.Errorf("%s is in the way of the cached setup", name)
		}
	}
	if r.lacksStaged(t.slot.dir, key) {
		if err := r.stageSetup(ctx, t.slot.dir, key); err != nil {
			return err
		}
	}
	record.Setup = setupUnfinished
	if err := t.exclude(cached.Made); err != nil {
		return err
	}
	for _, name := range cached.Made {
		target := path.Join(treeDir, name)
		if err := cmp.Or(root.MkdirAll(path.Dir(target), 0o777), root.Rename(path.Join(stagedDir, key, name), target)); err != nil {
			return err
		}
	}
	for _, name := range cached.Empty {
		if err := root.MkdirAll(path.Join(treeDir, name), 0o777); err != nil {
			return err
		}
	}
	record.Setup = key
	r.useSetup(key)
	return cmp.Or(t.slot.save(), root.RemoveAll(stagedDir))
}

// copyAll copies the named paths from one folder to a new one.
func copyAll(ctx context.Context, from, to string, names []string, c copier) (err error) {
	if err := os.MkdirAll(to, 0o777); err != nil {
		return err
	}
	if c.to, err = os.OpenRoot(to); err != nil {
		return err
	}
	defer c.to.Close()
	for _, name := range names {
		if err := c.copy(ctx, filepath.Join(from, name), strings.TrimSuffix(name, "/")); err != nil {
			return err
		}
	}
	return nil
}
