package worktree

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"troika/worktree/index"
	"troika/worktree/scan"
)

// Capture saves the tree's work, on disk and pinned. It may run beside the
// harness. While checks run it returns the work that they were started on.
func (t *Tree) Capture(ctx context.Context) (rev Revision, err error) {
	defer t.repo.home.pool.hurry()()
	err = t.locked(ctx, func() error {
		if rev = t.slot.record.Frozen; rev != "" {
			return nil
		}
		saved, _, err := t.capture(ctx)
		rev = saved.rev
		return err
	})
	return rev, err
}

func (t *Tree) capture(ctx context.Context) (manifest, scan.Result, error) {
	last, err := t.manifest(ctx)
	if err != nil {
		return manifest{}, scan.Result{}, err
	}
	var found scan.Result
	saved, err := t.record(ctx, last, func() (scan.Result, error) {
		found, err = t.scan(ctx, last.files)
		found.Suspects, found.Gone = slices.DeleteFunc(found.Suspects, isOurs), slices.DeleteFunc(found.Gone, isOurs)
		return found, err
	})
	if err != nil {
		return manifest{}, scan.Result{}, err
	}
	return saved, found, t.noteLeftOut(found.Unrecordable)
}

// isOurs accepts the brief and the artifacts. Troika replaces them, which is no work even where a repository tracks them.
func isOurs(entry index.Entry) bool {
	top, _, _ := strings.Cut(entry.Path, "/")
	return top == BriefFile || top == ArtifactsDir
}

// record saves last with the changes that look finds.
func (t *Tree) record(ctx context.Context, last manifest, look func() (scan.Result, error)) (manifest, error) {
	r, record := t.repo, &t.slot.record
	changes, err := r.readChanges(ctx, t.Path, look)
	if err != nil {
		return manifest{}, fmt.Errorf("save the work in %s: %w", t.Path, err)
	}
	if len(changes) == 0 {
		return last, nil
	}
	if err := t.noteDeleted(last.files, changes); err != nil {
		return manifest{}, err
	}
	next := last
	next.files = index.Apply(last.files, changes)
	before := fileList{last.rev, r.collapse(last.files, record.Modules)}
	if next.rev, err = r.saveRevision(ctx, before, r.collapse(next.files, record.Modules), record.Base.Head); err == nil {
		err = r.pin(record.Owner, next.rev, true)
	}
	if err != nil {
		return manifest{}, fmt.Errorf("save the work in %s: %w", t.Path, err)
	}
	return next, r.writeManifest(t.slot.dir, next)
}

func (t *Tree) noteDeleted(files, changes []index.Entry) error {
	var deleted []string
	for _, change := range changes {
		if old, found := index.Find(files, change.Path); change.Mode == 0 && found && !old.Is(index.Untracked) {
			deleted = append(deleted, change.Path)
		}
	}
	if len(deleted) == 0 {
		return nil
	}
	t.slot.record.Deleted = union(t.slot.record.Deleted, deleted)
	return t.slot.save()
}

func (t *Tree) scan(ctx context.Context, known []index.Entry) (scan.Result, error) {
	record, scratch := &t.slot.record, scratchPatterns()
	folder := t.repo.folder(t.Path, known)
	folder.Own, folder.Listings = true, t.slot.listings
	folder.Skip = func(path string, stamp index.Stamp) bool {
		leftover, ok := record.Leftovers[path]
		return ok && leftover == stamp || within(record.Copied, path) || within(record.Made, path) || scratch.Match(path)
	}
	added := sync.OnceValue(t.stagedPaths)
	folder.Forced = func(path string) bool { return leadsTo(record.Deleted, path) || leadsTo(added(), path) }
	return folder.Scan(ctx)
}
