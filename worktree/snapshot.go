package worktree

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"troika/worktree/git"
	"troika/worktree/ignore"
	"troika/worktree/index"
	"troika/worktree/scan"
)

// scanTries is how often files are read before giving up on a folder that is being written.
const scanTries = 3

// checkoutMemory lets a snapshot read only what changed since the last one.
type checkoutMemory struct {
	sync.Mutex
	layout *layout

	// tracked is the user's index as it was at indexStamp.
	tracked    []index.Entry
	indexStamp index.Stamp
	// hashed are the files for which that index is wrong or silent.
	hashed   []index.Entry
	listings *scan.Listings
	// ignored is from the last scan, and nil before the first.
	ignored []string
}

// Snapshot records what a task would start from: HEAD and the uncommitted,
// unignored work, or else the commit that from names. A task started from
// another local branch lands there. It writes only in the store.
func (r *Repo) Snapshot(ctx context.Context, from string) (Base, error) {
	branch, head, err := r.head(ctx)
	if err != nil {
		return Base{}, err
	}
	if from != "" {
		named, commit, err := r.resolve(ctx, from)
		if git.Exited(err, 1) {
			return Base{}, fmt.Errorf("%q is not a commit in this repository: give --from a branch, tag or commit id", from)
		}
		if err != nil {
			return Base{}, err
		}
		branch, head = cmp.Or(named, branch), commit
	}
	committed, err := r.treeOf(ctx, head)
	if err != nil {
		return Base{}, err
	}
	r.home.memory.covers.set(committed, head)
	base := Base{Branch: branch, Head: head, Files: committed}
	if from == "" {
		if base.Files, err = r.saveCheckout(ctx, head, committed); err != nil {
			return Base{}, fmt.Errorf("snapshot %s: %w", r.Root, err)
		}
		base.Dirty = base.Files != committed
	}
	return base, nil
}

func (r *Repo) saveCheckout(ctx context.Context, head string, committed Revision) (Revision, error) {
	memory := r.home.memory.checkout(r.layout)
	defer memory.Unlock()
	var known []index.Entry
	changes, err := r.readChanges(ctx, r.Root, func() (found scan.Result, err error) {
		known, found, err = r.scanCheckout(ctx, memory, false)
		return found, err
	})
	if err != nil {
		return "", err
	}
	if r.Subdir != "" && len(index.Under(known, r.Subdir+"/")) == 0 && r.isHome() {
		return "", fmt.Errorf("your home folder's repository tracks nothing in %s, so that is %w", r.Subdir, ErrNotRepository)
	}
	memory.hashed = index.Apply(memory.hashed, changes)
	// With nothing staged, the index saves asking git for the commit's files.
	if _, ok := r.home.memory.list(committed); !ok && r.hashTree(memory.tracked) == committed {
		r.home.memory.remember(committed, memory.tracked)
	}
	before, err := r.filesOf(ctx, committed)
	if err != nil {
		return "", err
	}
	return r.saveRevision(ctx, fileList{committed, before}, index.Apply(known, changes), head)
}

// readChanges stores what a scan of dir finds, and returns it as changes.
func (r *Repo) readChanges(ctx context.Context, dir string, look func() (scan.Result, error)) (changes []index.Entry, err error) {
	for range scanTries {
		var found scan.Result
		if found, err = look(); err != nil {
			continue
		}
		if changes, err = r.readIn(ctx, dir, found.Suspects); err == nil {
			changes = append(changes, found.Gone...)
			index.Sort(changes)
			return changes, nil
		}
	}
	return nil, err
}

func (r *Repo) scanCheckout(ctx context.Context, memory *checkoutMemory, namesOnly bool) ([]index.Entry, scan.Result, error) {
	if err := r.readUserIndex(ctx, memory); err != nil {
		return nil, scan.Result{}, err
	}
	if memory.listings == nil {
		memory.listings = new(scan.Listings)
	}
	scratch, own, isHome := scratchPatterns(), r.ownFolderInCheckout(), r.isHome()
	folder := r.folder(r.Root, index.Apply(memory.tracked, memory.hashed))
	folder.Skip = func(path string, _ index.Stamp) bool { return isHome || path == own || scratch.Match(path) }
	folder.FoldCase, folder.Listings, folder.NamesOnly = r.layout.foldsCase(), memory.listings, namesOnly
	found, err := folder.Scan(ctx)
	if err == nil {
		memory.ignored = append([]string{}, found.Ignored...)
	}
	return folder.Known, found, err
}

// isHome reports whether the checkout is the user's home folder, as with a repository
// of dotfiles. What that does not track is their keys, logins and other projects.
func (r *Repo) isHome() bool { return r.env.Home() != "" && r.Root == realPath(r.env.Home()) }

// ownFolderInCheckout is the manager's folder as the checkout sees it. A
// repository of dotfiles may hold it, and trees must not be copied into trees.
func (r *Repo) ownFolderInCheckout() string {
	inside, _ := filepath.Rel(r.Root, r.home.manager.dir)
	return filepath.ToSlash(inside) + "/"
}

// folder describes a scan of dir under the user's settings and ignore rules.
func (r *Repo) folder(dir string, known []index.Entry) scan.Folder {
	return scan.Folder{
		Root: dir, Known: known, Rules: ignore.New(r.userIgnores, r.layout.foldsCase()),
		ExecBit: r.layout.enabled("core.filemode", true), Precompose: r.layout.enabled("core.precomposeunicode", false),
	}
}

// userIgnores is the ignore rules that are in no .gitignore.
func (r *Repo) userIgnores() string {
	local := readText(filepath.Join(r.CommonDir, "info", "exclude"))
	return readText(r.layout.globalIgnore) + "\n" + strings.TrimPrefix(local, "\ufeff") + "\n"
}

func (r *Repo) readUserIndex(ctx context.Context, memory *checkoutMemory) error {
	path := filepath.Join(r.layout.gitDir, "index")
	stamp := scan.Stamp(path)
	if stamp == memory.indexStamp && memory.tracked != nil {
		return nil
	}
	entries, err := r.ReadIndex(ctx, r.Root, path)
	if err != nil {
		return err
	}
	written, sparse := time.Unix(int64(stamp.ModifiedSec), int64(stamp.ModifiedNano)), r.layout.sparse()
	for i := range entries {
		entry := &entries[i]
		if !entry.Stamp.Settled(written) {
			entry.Marks |= index.Doubtful
		}
		if entry.Is(index.Absent) && !sparse {
			entry.Marks |= index.Assumed
		}
	}
	if stamp != memory.indexStamp {
		memory.hashed = index.Filter(memory.hashed, func(entry index.Entry) bool {
			_, tracked := index.Find(entries, entry.Path)
			return entry.Is(index.Untracked) && !tracked
		})
	}
	memory.tracked, memory.indexStamp = entries, stamp
	return nil
}

// Files lists the checkout's unignored files, sorted and with slashes. It reads
// only the folders that changed since the last look.
func (r *Repo) Files(ctx context.Context) ([]string, error) {
	memory := r.home.memory.checkout(r.layout)
	defer memory.Unlock()
	known, found, err := r.scanCheckout(ctx, memory, true)
	if err != nil {
		return nil, err
	}
	names := make([]string, 0, len(known)+len(found.Suspects))
	index.Join(index.Apply(known, found.Gone), found.Suspects, func(old, next index.Entry) {
		names = append(names, cmp.Or(old.Path, next.Path))
	})
	return names, nil
}

// Ignored lists the checkout's topmost ignored paths as of the last look. A folder ends in a slash.
func (r *Repo) Ignored(ctx context.Context) ([]string, error) {
	memory := r.home.memory.checkout(r.layout)
	defer memory.Unlock()
	if memory.ignored == nil {
		if _, _, err := r.scanCheckout(ctx, memory, true); err != nil {
			return nil, err
		}
	}
	return slices.Clone(memory.ignored), nil
}

// sparseRule tells which files a tree goes without because the checkout does.
func (r *Repo) sparseRule(ctx context.Context) (func(index.Entry) bool, error) {
	if !r.layout.sparse() {
		return func(index.Entry) bool { return false }, nil
	}
	memory := r.home.memory.checkout(r.layout)
	defer memory.Unlock()
	err := r.readUserIndex(ctx, memory)
	tracked := memory.tracked
	return func(entry index.Entry) bool {
		theirs, _ := index.Find(tracked, entry.Path)
		return theirs.Is(index.Absent) && theirs.Same(entry)
	}, err
}
