package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"troika/worktree/index"
	"troika/worktree/ondisk"
	"troika/worktree/scan"
)

// What Troika itself puts in a tree. Neither reaches a diff.
const (
	BriefFile    = ".router-brief.md"
	ArtifactsDir = ".router-artifacts"
)

// Tree is one owner's working tree. It is safe for concurrent use.
type Tree struct {
	// Path stays the same until Release.
	Path string

	repo *Repo
	slot *slot
}

// locked runs step while the tree is whole and nothing else changes its record.
func (t *Tree) locked(ctx context.Context, step func() error) error {
	t.slot.mu.Lock()
	defer t.slot.mu.Unlock()
	if t.slot.released {
		return ErrNoTree
	}
	if err := t.mend(ctx); err != nil {
		return fmt.Errorf("restore %s: %w", t.Path, err)
	}
	return step()
}

// mend finishes what a crash cut short, and brings back a tree whose folder is gone.
func (t *Tree) mend(ctx context.Context) error {
	record := &t.slot.record
	if info, err := os.Lstat(t.Path); err != nil || !info.IsDir() {
		last, err := t.manifest(ctx)
		if err != nil {
			return err
		}
		if err := errors.Join(removeAll(t.Path), os.MkdirAll(t.Path, 0o777)); err != nil {
			return err
		}
		record.Setup, record.Made = "", nil
		return t.start(ctx, manifest{flavor: t.repo.layout.flavor()}, record.Base, last.rev, nil)
	}
	if record.Frozen == "" || t.slot.unrecorded > 0 {
		return nil
	}
	return t.thaw(ctx)
}

// manifest reads the tree's manifest. A lost one costs only time: every file is read again.
func (t *Tree) manifest(ctx context.Context) (manifest, error) {
	r, start := t.repo, t.slot.record.Start
	if last, err := r.readManifest(t.slot.dir); err == nil && last.rev != "" {
		return last, nil
	}
	files, err := r.filesOf(ctx, start)
	if err != nil {
		return manifest{}, err
	}
	if files, _, err = r.expand(ctx, files); err != nil {
		return manifest{}, err
	}
	leaveOut, err := r.sparseRule(ctx)
	if err != nil {
		return manifest{}, err
	}
	files = slices.Clone(files)
	for i := range files {
		if files[i] = files[i].Bare(); leaveOut(files[i]) {
			files[i].Marks = index.Absent
		}
	}
	return manifest{fileList{start, files}, r.layout.flavor()}, nil
}

// Reset saves the tree, then makes its files equal rev. Ignored and left-out files stay, and
// the private git starts again from the base.
func (t *Tree) Reset(ctx context.Context, rev Revision) error {
	return t.locked(ctx, func() error { return t.reset(ctx, t.slot.record.Base, rev) })
}

// Rebase is Reset onto another base. Empty files means base.Files.
func (t *Tree) Rebase(ctx context.Context, base Base, files Revision) error {
	return t.locked(ctx, func() error { return t.reset(ctx, base, cmp.Or(files, base.Files)) })
}

// reset keeps the files as they are when rev is empty.
func (t *Tree) reset(ctx context.Context, base Base, rev Revision) error {
	if t.slot.unrecorded > 0 {
		return errors.New("checks are running in the tree: wait for them, or cancel the task")
	}
	saved, found, err := t.capture(ctx)
	if err != nil {
		return err
	}
	rev = cmp.Or(rev, saved.rev)
	if _, err := t.repo.filesOf(ctx, rev); err != nil {
		return err
	}
	if err := t.archive(found.Repositories); err != nil {
		return err
	}
	// Cut short from here on, the tree goes back to the saved work.
	t.slot.record.Frozen = saved.rev
	if err := t.slot.save(); err != nil {
		return err
	}
	if err := removeWithin(t.Path, found.Repositories); err != nil {
		return err
	}
	return t.start(context.WithoutCancel(ctx), saved, base, rev, nil)
}

// Release saves the tree's work and private history, then gives the tree up. It may be repeated.
func (t *Tree) Release(ctx context.Context) error {
	err := t.locked(ctx, func() error {
		t.slot.listings = &scan.Listings{}
		defer func() { t.slot.listings = nil }()
		saved, found, err := t.capture(ctx)
		if err != nil {
			return err
		}
		if err := t.archive(found.Repositories); err != nil {
			return err
		}
		if err := os.Remove(filepath.Join(t.slot.dir, recordFile)); err != nil && ondisk.Exists(filepath.Join(t.slot.dir, recordFile)) {
			return err
		}
		t.slot.released = true
		pool := &t.repo.home.pool
		return errors.Join(t.repo.recycle(context.WithoutCancel(ctx), t.slot.dir, saved, t.slot.listings),
			pool.update(func() { delete(pool.held, t.slot.record.Owner) }))
	})
	if errors.Is(err, ErrNoTree) {
		return nil
	}
	return err
}
