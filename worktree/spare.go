package worktree

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"troika/worktree/index"
	"troika/worktree/ondisk"
	"troika/worktree/scan"
)

// settleDelay is the head start that a task gets over background work.
const settleDelay = 100 * time.Millisecond

// Replenish makes spare trees in the background, once no task is starting or ending.
// A failure only makes the next fork slower, and that fork reports the cause.
func (r *Repo) Replenish() {
	pool := &r.home.pool
	running := true
	if err := pool.update(func() { running, pool.replenishing = pool.replenishing, true }); err != nil || running {
		return
	}
	r.home.manager.spawn(func(ctx context.Context) {
		if !r.knowsLatest(ctx) {
			_ = pool.update(func() { pool.replenishing = false })
			return
		}
		for delay, more := settleDelay, true; more && pause(ctx, delay); {
			delay, more = r.replenishOnce(ctx)
		}
	})
}

// knowsLatest gives spares something to hold when there has been no fork yet.
func (r *Repo) knowsLatest(ctx context.Context) bool {
	pool, known := &r.home.pool, false
	if _ = pool.update(func() { known = pool.latest != "" }); known {
		return true
	}
	base, err := r.Snapshot(ctx, "")
	return err == nil && pool.update(func() { pool.latest = cmp.Or(pool.latest, base.Files) }) == nil
}

// replenishOnce readies one spare, and reports whether and when to look for more to do.
func (r *Repo) replenishOnce(ctx context.Context) (delay time.Duration, more bool) {
	pool := &r.home.pool
	var next spare
	var rev Revision
	var setup string
	done := make(chan struct{})
	_ = pool.update(func() {
		more, rev, setup = true, pool.latest, pool.setup
		if pool.urgent > 0 || time.Since(pool.lastUrgent) < settleDelay {
			return
		}
		// Forks take from the end of the list.
		first := max(len(pool.spares)-readySpares, 0)
		at := slices.IndexFunc(pool.spares[first:], func(s spare) bool { return s.rev != rev || r.lacksStaged(s.dir, setup) })
		switch {
		case at >= 0:
			next = pool.spares[first+at]
			pool.spares = slices.Delete(pool.spares, first+at, first+at+1)
		case len(pool.spares) < readySpares:
			next.dir = filepath.Join(pool.dir, randomID())
		default:
			more, pool.replenishing = false, false
			return
		}
		pool.building = done
	})
	if next.dir == "" {
		return settleDelay / 2, more
	}
	err := r.readySpare(ctx, next, rev, setup)
	if err == nil {
		err = pool.put(next.dir, rev)
	} else if ctx.Err() == nil {
		// After Close, what is there stays for the next manager to check.
		_ = removeAll(next.dir)
	}
	_ = pool.update(func() { pool.building, pool.replenishing = nil, err == nil })
	close(done)
	return 0, err == nil
}

func (r *Repo) readySpare(ctx context.Context, s spare, rev Revision, setup string) error {
	have, err := r.openSpare(ctx, s)
	if err != nil {
		return err
	}
	filled, _, err := r.fill(ctx, s.dir, have, rev)
	if err != nil {
		return err
	}
	outwaitDoubt(ctx, filled.files)
	if err := r.writeManifest(s.dir, filled); err != nil || !r.lacksStaged(s.dir, setup) {
		return err
	}
	return r.stageSetup(ctx, s.dir, setup)
}

// openSpare returns what a spare holds. One that cannot be vouched for is checked, or emptied.
func (r *Repo) openSpare(ctx context.Context, s spare) (manifest, error) {
	have, err := r.readManifest(s.dir)
	if err == nil && have.flavor == r.layout.flavor() {
		// The wall clock, which unlike the monotonic one runs while the machine sleeps.
		if time.Since(s.checked.Round(0)) < trustSpareFor && ondisk.Exists(filepath.Join(s.dir, treeDir)) {
			return have, nil
		}
		if have, err = r.scrub(ctx, s.dir, have, nil); err == nil || ctx.Err() != nil {
			return have, err
		}
	}
	if err := removeAll(s.dir); err != nil {
		return manifest{}, err
	}
	return manifest{flavor: r.layout.flavor()}, os.MkdirAll(filepath.Join(s.dir, treeDir), 0o777)
}

// scrub deletes everything from a slot's tree but the files that are exactly as
// git wrote them, and returns the manifest of those. seen, if not nil, is from a scan just before.
func (r *Repo) scrub(ctx context.Context, dir string, have manifest, seen *scan.Listings) (manifest, error) {
	tree := filepath.Join(dir, treeDir)
	folder := r.folder(tree, slices.DeleteFunc(slices.Clone(have.files), func(entry index.Entry) bool {
		return entry.Is(index.Touched|index.Untracked|index.Absent) || entry.Mode == index.Gitlink
	}))
	folder.Own, folder.Skip = true, func(string, index.Stamp) bool { return true }
	folder.Listings, folder.NamesOnly = seen, true
	found, err := folder.Scan(ctx)
	if err != nil {
		return manifest{}, err
	}
	parent, err := os.Stat(dir)
	if err != nil {
		return manifest{}, err
	}
	for _, name := range found.Restyled {
		if err := os.Chmod(filepath.Join(tree, name), parent.Mode().Perm()); err != nil {
			return manifest{}, err
		}
	}
	unwanted, dropped := slices.Concat(found.Ignored, found.Repositories), found.Gone
	for _, suspect := range found.Suspects {
		if suspect.Is(index.Touched) {
			unwanted, dropped = append(unwanted, suspect.Path), append(dropped, index.Entry{Path: suspect.Path})
		}
	}
	index.Sort(dropped)
	return manifest{fileList{files: index.Apply(folder.Known, dropped)}, have.flavor}, removeWithin(tree, unwanted)
}

// recycle turns a slot that has lost its record into a spare. The new path keeps
// an editor left open, or a harness's notes about the old one, from the next task.
func (r *Repo) recycle(ctx context.Context, dir string, have manifest, seen *scan.Listings) error {
	if isStable(dir) {
		return r.sweepStable(ctx, dir, have)
	}
	moved := filepath.Join(filepath.Dir(dir), randomID())
	if err := os.Rename(dir, moved); err != nil {
		return removeAll(dir)
	}
	have, err := r.scrub(ctx, moved, have, seen)
	if err != nil || removeAll(filepath.Join(moved, stagedDir)) != nil || r.writeManifest(moved, have) != nil {
		return removeAll(moved)
	}
	return r.home.pool.put(moved, "")
}
