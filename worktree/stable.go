package worktree

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"troika/worktree/ondisk"
)

// stablePrefix marks the slots that are never moved or lent to others: a program
// that has such a folder open must find its next task in that very folder.
const stablePrefix = "stable-"

func isStable(dir string) bool { return strings.HasPrefix(filepath.Base(dir), stablePrefix) }

func (r *Repo) stableSlot(name string) string {
	return filepath.Join(r.home.pool.dir, stablePrefix+digest(name))
}

// StableOwner returns who holds the stable tree of this name, or "".
func (r *Repo) StableOwner(name string) (owner string, err error) {
	dir := r.stableSlot(name)
	err = r.home.pool.update(func() {
		for holder, slot := range r.home.pool.held {
			if slot.dir == dir {
				owner = holder
			}
		}
	})
	return owner, err
}

// StablePath returns the stable tree of this name, making it from the user's files if it is new.
func (r *Repo) StablePath(ctx context.Context, name string) (string, error) {
	dir := r.stableSlot(name)
	if ondisk.Exists(dir) {
		return filepath.Join(dir, treeDir), nil
	}
	base, err := r.Snapshot(ctx, "")
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, treeDir), r.readySpare(ctx, spare{dir: dir}, base.Files, "")
}

func (r *Repo) claimStable(ctx context.Context, name string) (string, manifest, error) {
	dir := r.stableSlot(name)
	if ondisk.Exists(filepath.Join(dir, recordFile)) {
		return "", manifest{}, fmt.Errorf("another task holds the tree of %s: land or discard it first", name)
	}
	have, err := r.openSpare(ctx, spare{dir: dir})
	return dir, have, err
}

// sweepStable clears a released stable slot of its task's files, where it stands.
func (r *Repo) sweepStable(ctx context.Context, dir string, have manifest) error {
	have, err := r.scrub(ctx, dir, have, nil)
	if err != nil {
		return removeAll(dir)
	}
	return errors.Join(removeAll(filepath.Join(dir, stagedDir)), r.writeManifest(dir, have))
}
