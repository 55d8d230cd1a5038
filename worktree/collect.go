package worktree

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"troika/worktree/ondisk"
)

// inUseFor is how long after its last write a cache or a draft may still be in use.
const inUseFor = time.Hour

// Usage is the bytes that Troika holds for a repository.
type Usage struct {
	// Saved is the store and the archived histories, which are never collected.
	Saved int64 `json:"saved"`
	// Trees are held by tasks that are not over.
	Trees  int64 `json:"trees"`
	Spares int64 `json:"spares"`
	// Caches are those of setup and of builds.
	Caches int64 `json:"caches"`
}

// Total is the sum of all parts.
func (u Usage) Total() int64 { return u.Saved + u.Trees + u.Spares + u.Caches }

// Usage measures the repository's data folder.
func (r *Repo) Usage() (Usage, error) {
	usage, _, err := r.home.survey(r.Data)
	return usage, err
}

// disposable is something that can be made again.
type disposable struct {
	size   int64
	used   time.Time
	remove func() (bool, error)
}

// Collect deletes spares and caches, the longest unused first, until all
// repositories together hold at most capBytes; 0 deletes them all. Those of a
// repository that is gone always go. Saved work and held trees never do.
func (m *Manager) Collect(ctx context.Context, capBytes int64) (freed int64, err error) {
	origins, err := m.origins()
	if err != nil {
		return 0, err
	}
	var total int64
	var candidates []disposable
	for data, from := range origins {
		usage, found, err := m.homeAt(data).survey(data)
		if err != nil {
			return 0, err
		}
		if !ondisk.Exists(from.CommonDir) {
			found = forDeadRepository(data, usage, found)
		}
		total, candidates = total+usage.Total(), append(candidates, found...)
	}
	slices.SortStableFunc(candidates, func(a, b disposable) int { return a.used.Compare(b.used) })
	var failures error
	for _, candidate := range candidates {
		if ctx.Err() != nil || capBytes > 0 && total-freed <= capBytes && !candidate.used.IsZero() {
			break
		}
		removed, err := candidate.remove()
		if failures = errors.Join(failures, err); removed && err == nil {
			freed += candidate.size
		}
	}
	return freed, errors.Join(failures, context.Cause(ctx))
}

// forDeadRepository marks everything disposable as garbage, and the store too if
// nothing was ever saved in it. The repository may be on a drive that comes back.
func forDeadRepository(data string, usage Usage, found []disposable) []disposable {
	if usage.Trees == 0 && !ondisk.Exists(filepath.Join(data, storeDir, "refs", "keep")) {
		found = append(found, disposable{size: usage.Saved, remove: func() (bool, error) {
			return true, errors.Join(os.Remove(filepath.Join(data, originFile)), removeAll(filepath.Join(data, storeDir)))
		}})
	}
	for i := range found {
		found[i].used = time.Time{}
	}
	return found
}

// survey measures a data folder and lists what could go. Garbage has a zero time of use.
func (h *home) survey(data string) (usage Usage, found []disposable, err error) {
	var held []*slot
	var spares []spare
	busy := false
	err = h.pool.update(func() {
		for _, slot := range h.pool.held {
			held = append(held, slot)
		}
		spares, busy = slices.Clone(h.pool.spares), len(held)+h.pool.urgent > 0
	})
	for _, name := range []string{storeDir, archiveDir} {
		size, _ := measure(filepath.Join(data, name))
		usage.Saved += size
	}
	for _, slot := range held {
		size, _ := measure(slot.dir)
		usage.Trees += size
	}
	for _, s := range spares {
		size, used := measure(s.dir)
		usage.Spares += size
		found = append(found, disposable{size, used, func() (bool, error) { return h.pool.drop(s) }})
	}
	for _, name := range []string{setupsDir, cacheDir, ownCacheDir, tempDir} {
		for _, path := range leastRecentFirst(filepath.Join(data, name), 0) {
			size, used := measure(path)
			usage.Caches += size
			if recent := time.Since(used) < inUseFor; recent && (name == tempDir || name != setupsDir && busy) {
				continue
			}
			if name == tempDir {
				used = time.Time{}
			}
			found = append(found, disposable{size, used, func() (bool, error) { return true, discard(data, path) }})
		}
	}
	return usage, found, err
}

// drop deletes a spare, unless a fork has taken it.
func (p *pool) drop(s spare) (dropped bool, err error) {
	err = p.update(func() {
		at := slices.Index(p.spares, s)
		if dropped = at >= 0; dropped {
			p.spares = slices.Delete(p.spares, at, at+1)
		}
	})
	if !dropped {
		return false, err
	}
	return true, removeAll(s.dir)
}

// discard moves a cache aside before deleting it, so that nobody finds half of it.
func discard(data, path string) error {
	aside := filepath.Join(data, tempDir, randomID())
	if err := os.Rename(path, aside); err != nil {
		return removeAll(path)
	}
	return removeAll(aside)
}

// measure returns the bytes at path and the time of the last write. It follows no link.
func measure(path string) (size int64, written time.Time) {
	_ = filepath.WalkDir(path, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil
		}
		if info, err := entry.Info(); err == nil {
			if !entry.IsDir() {
				size += info.Size()
			}
			if info.ModTime().After(written) {
				written = info.ModTime()
			}
		}
		return nil
	})
	return size, written
}

// leastRecentFirst lists the paths in dir, but for the newest few.
func leastRecentFirst(dir string, spared int) []string {
	entries, _ := os.ReadDir(dir)
	var paths []string
	written := map[string]time.Time{}
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			path := filepath.Join(dir, entry.Name())
			paths, written[path] = append(paths, path), info.ModTime()
		}
	}
	slices.SortFunc(paths, func(a, b string) int { return written[a].Compare(written[b]) })
	return paths[:max(len(paths)-spared, 0)]
}
