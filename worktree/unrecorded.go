package worktree

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"troika/worktree/index"
	"troika/worktree/scan"
)

// Unrecorded runs work, such as checks, whose effects never enter a diff. Files
// that it changes or deletes are put back, and files that it makes stay unseen.
// Calls may overlap.
func (t *Tree) Unrecorded(ctx context.Context, work func() error) error {
	if err := t.locked(ctx, func() error { return t.freeze(ctx) }); err != nil {
		return err
	}
	return errors.Join(work(), t.unfreeze(ctx, t.thaw))
}

// IgnoredChangedSince reports whether anything that no revision holds, such as a
// dependency, was written after a time. A tree that cannot be read counts as changed.
func (t *Tree) IgnoredChangedSince(ctx context.Context, since time.Time) bool {
	var found scan.Result
	err := t.locked(ctx, func() error {
		last, err := t.manifest(ctx)
		if err == nil {
			found, err = t.scan(ctx, last.files)
		}
		return err
	})
	return err != nil || slices.ContainsFunc(found.Ignored, func(path string) bool {
		_, written := measure(filepath.Join(t.Path, path))
		return written.After(since) && !isOurs(index.Entry{Path: path})
	})
}

func (t *Tree) freeze(ctx context.Context) error {
	if t.slot.unrecorded == 0 {
		saved, found, err := t.capture(ctx)
		if err != nil {
			return err
		}
		t.slot.record.Frozen, t.slot.record.Ignored = saved.rev, found.Ignored
		if err := t.slot.save(); err != nil {
			return err
		}
	}
	t.slot.unrecorded++
	return nil
}

// unfreeze runs thaw when the last unrecorded work ends, even if that was cancelled.
func (t *Tree) unfreeze(ctx context.Context, thaw func(context.Context) error) error {
	t.slot.mu.Lock()
	defer t.slot.mu.Unlock()
	if t.slot.unrecorded--; t.slot.unrecorded > 0 || t.slot.released || t.slot.record.Frozen == "" {
		return nil
	}
	if err := thaw(context.WithoutCancel(ctx)); err != nil {
		return fmt.Errorf("restore %s: %w", t.Path, err)
	}
	return nil
}

// thaw ends a freeze as after checks.
func (t *Tree) thaw(ctx context.Context) error {
	_, found, err := t.restoreFrozen(ctx)
	if err != nil {
		return err
	}
	record := &t.slot.record
	for _, made := range found.Suspects {
		if record.Leftovers == nil {
			record.Leftovers = map[string]index.Stamp{}
		}
		record.Leftovers[made.Path] = made.Stamp
	}
	return t.endFreeze(t.newlyIgnored(found), found.Unrecordable)
}

// newlyIgnored lists the ignored paths that appeared during the freeze.
func (t *Tree) newlyIgnored(found scan.Result) []string {
	record := &t.slot.record
	return slices.DeleteFunc(slices.Clone(found.Ignored), func(path string) bool {
		_, leftover := record.Leftovers[path]
		return leftover || within(record.Ignored, path)
	})
}

func (t *Tree) endFreeze(made, unrecordable []string) error {
	t.disown(unrecordable)
	t.slot.record.Frozen, t.slot.record.Ignored = "", nil
	return t.exclude(made)
}

// exclude keeps paths out of every later capture.
func (t *Tree) exclude(made []string) error {
	t.slot.record.Made = union(t.slot.record.Made, made)
	return t.slot.save()
}

// restoreFrozen puts the frozen revision's files back, and returns a scan whose
// suspects are the files that are new. What it overwrites is pinned first, in
// case a person was editing.
func (t *Tree) restoreFrozen(ctx context.Context) (manifest, scan.Result, error) {
	last, err := t.manifest(ctx)
	if err != nil {
		return manifest{}, scan.Result{}, err
	}
	var found scan.Result
	isNew := func(entry index.Entry) bool { return entry.ID == "" }
	last, err = t.record(ctx, last, func() (scan.Result, error) {
		found, err = t.scan(ctx, last.files)
		return scan.Result{Gone: found.Gone, Suspects: slices.DeleteFunc(slices.Clone(found.Suspects), isNew)}, err
	})
	if frozen := t.slot.record.Frozen; err == nil && last.rev != frozen {
		if last, _, err = t.repo.fill(ctx, t.slot.dir, last, frozen); err == nil {
			err = t.repo.writeManifest(t.slot.dir, last)
		}
		if err == nil {
			found, err = t.scan(ctx, last.files)
		}
	}
	found.Suspects = index.Filter(found.Suspects, isNew)
	return last, found, err
}
