// Package scan finds how a folder differs from a list of files, from file
// status alone. It follows no link and runs nothing.
package scan

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"troika/worktree/ignore"
	"troika/worktree/index"
)

// maxIgnoreFile is the size past which git, too, passes over an ignore file.
const maxIgnoreFile = 100 << 20

// Folder says what to compare, and how.
type Folder struct {
	Root  string
	Known []index.Entry
	// Rules hold beneath the folder's own .gitignore files.
	Rules *ignore.Rules
	// Skip ignores an untracked path whatever the rules say.
	Skip func(path string, stamp index.Stamp) bool
	// Forced, if set, names untracked files, and folders that hold them, which count whatever the rules say.
	Forced func(path string) bool
	// ExecBit, FoldCase and Precompose are git's core.fileMode, core.ignoreCase and core.precomposeUnicode.
	ExecBit, FoldCase, Precompose bool
	// Own says that the folder is Troika's, so what cannot be read is made readable.
	Own bool
	// Listings, if set, saves reading folders whose names have not changed.
	Listings *Listings
	// NamesOnly trusts Listings for the files too: the result tells only what came and went.
	NamesOnly bool
}

// Result is what a scan found. Each list is sorted, and a folder's path ends in a slash.
type Result struct {
	// Suspects may have changed. Each has its present stamp, and the content known before, if any.
	Suspects []index.Entry
	// Gone are the known paths that left, as changes that remove them.
	Gone []index.Entry
	// Ignored holds the topmost ignored paths, and what is neither a file, a link nor a folder.
	Ignored []string
	// Unrecordable holds the topmost paths that count, but that no revision can hold: names that git
	// forbids, paths too long to open, and submodule folders that Troika left empty and someone has filled.
	Unrecordable []string
	// Repositories are the .git files and folders.
	Repositories []string
	// Restyled are the folders whose permissions differ from those of the root's parent.
	Restyled []string
	// Empty are the unignored folders that hold nothing.
	Empty []string
}

type walk struct {
	Folder
	ctx     context.Context
	began   time.Time
	perm    fs.FileMode
	workers errgroup.Group

	mu     sync.Mutex
	result Result
}

// Scan compares the folder with its known files.
func (f Folder) Scan(ctx context.Context) (Result, error) {
	w := &walk{Folder: f, ctx: ctx, began: time.Now()}
	if f.Own {
		parent, err := os.Stat(filepath.Dir(f.Root))
		if err != nil {
			return Result{}, err
		}
		w.perm = parent.Mode().Perm()
	}
	w.workers.SetLimit(runtime.GOMAXPROCS(0))
	err := w.folder("", f.Known, f.Rules)
	if err := errors.Join(err, w.workers.Wait()); err != nil {
		return Result{}, err
	}
	index.Sort(w.result.Suspects)
	index.Sort(w.result.Gone)
	slices.Sort(w.result.Ignored)
	slices.Sort(w.result.Unrecordable)
	slices.Sort(w.result.Repositories)
	slices.Sort(w.result.Restyled)
	slices.Sort(w.result.Empty)
	return w.result, nil
}

func (w *walk) descend(dir string, known []index.Entry, rules *ignore.Rules) error {
	visit := func() error { return w.folder(dir, known, rules) }
	if w.workers.TryGo(visit) {
		return nil
	}
	return visit()
}

func (w *walk) folder(dir string, known []index.Entry, rules *ignore.Rules) error {
	if err := context.Cause(w.ctx); err != nil {
		return err
	}
	items, err := w.list(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist) && dir != "":
	case errors.Is(err, fs.ErrPermission) && dir != "" && !w.Own:
		return nil
	case err != nil:
		return err
	case len(items) == 0 && dir != "":
		w.note(&w.result.Empty, dir)
	}
	find := w.finder(items)
	rules = rules.Enter(dir, func() string {
		if at := find(".gitignore"); at >= 0 {
			return w.readIgnoreFile(dir, items[at])
		}
		return ""
	})
	seen := make([]bool, len(items))
	for len(known) > 0 {
		name, _, nested := strings.Cut(known[0].Path[len(dir):], "/")
		path, group := known[0].Path, known[:1]
		if nested {
			path = path[:len(dir)+len(name)+1]
			group = index.Under(known, path)
		}
		known = known[len(group):]
		at := find(name)
		switch {
		case at < 0:
			w.lose(group, index.Absent|index.Assumed)
		case !items[at].fits(nested || group[0].Mode == index.Gitlink), items[at].isForbiddenLink():
			w.lose(group, 0)
		case nested:
			seen[at] = true
			if err := w.descend(path, group, rules); err != nil {
				return err
			}
		default:
			seen[at] = true
			w.compare(group[0], items[at], rules)
		}
	}
	for at, item := range items {
		if !seen[at] {
			if err := w.discover(dir, item, rules); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *walk) compare(entry index.Entry, found item, rules *ignore.Rules) {
	switch {
	case entry.Is(index.Assumed):
	case entry.Is(index.Untracked) && w.ignores(entry.Path, found, rules):
		w.lose([]index.Entry{entry}, 0)
		w.note(&w.result.Ignored, entry.Path)
	case entry.Mode == index.Gitlink && w.Own:
		w.checkEmpty(entry.Path + "/")
	// A submodule's commit is not in its folder's stamp.
	case entry.Mode == index.Gitlink, entry.Stamp != found.stamp, entry.Is(index.Doubtful | index.Absent),
		w.ExecBit && (entry.Mode == index.Executable) != (found.mode.IsRegular() && found.mode&0o100 != 0):
		w.suspect(entry, found)
	}
}

// checkEmpty looks into the folder of a submodule that is not checked out.
func (w *walk) checkEmpty(dir string) {
	items, err := w.list(dir)
	if err != nil || len(items) > 0 {
		w.note(&w.result.Unrecordable, dir)
	}
	if at := w.finder(items)(".git"); at >= 0 && items[at].name == ".git" {
		w.note(&w.result.Repositories, w.pathOf(dir, items[at]))
	}
}

func (w *walk) discover(dir string, found item, rules *ignore.Rules) error {
	path := w.pathOf(dir, found)
	switch {
	case found.name == ".git":
		w.note(&w.result.Repositories, path)
	case w.Own && !found.fits(found.mode.IsDir()) && slices.Contains([]string{".gitattributes", ".gitmodules", ".lfsconfig"}, found.name):
		// Git would wait for ever on a pipe by this name.
		return os.RemoveAll(filepath.Join(w.Root, path))
	case !found.fits(found.mode.IsDir()) || w.ignores(path, found, rules):
		w.note(&w.result.Ignored, path)
	case !index.SafePath(found.name), found.isForbiddenLink(), len(w.Root)+1+len(path) >= maxPath:
		w.note(&w.result.Unrecordable, path)
	case found.mode.IsDir():
		return w.descend(path, nil, rules)
	default:
		w.suspect(index.Entry{Path: path, Marks: index.Untracked}, found)
	}
	return nil
}

func (w *walk) ignores(path string, found item, rules *ignore.Rules) bool {
	return w.Skip(path, found.stamp) || rules.Ignores(path) && (w.Forced == nil || !w.Forced(path))
}

func (w *walk) suspect(entry index.Entry, found item) {
	if w.Own && found.mode.IsRegular() && found.mode&0o400 == 0 {
		// If this fails, git names the file when it cannot read it.
		_ = os.Chmod(filepath.Join(w.Root, entry.Path), found.mode|0o400)
	}
	if entry.Stamp != found.stamp {
		entry.Marks |= index.Touched
	}
	entry.Stamp = found.stamp
	entry.Marks &^= index.Doubtful | index.Absent
	if !found.stamp.Settled(w.began) {
		entry.Marks |= index.Doubtful
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.result.Suspects = append(w.result.Suspects, entry)
}

// lose reports entries as gone, except those with one of the marks.
func (w *walk) lose(entries []index.Entry, except index.Mark) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, entry := range entries {
		if !entry.Is(except) {
			w.result.Gone = append(w.result.Gone, index.Entry{Path: entry.Path})
		}
	}
}

func (w *walk) note(list *[]string, path string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	*list = append(*list, path)
}

func (w *walk) readIgnoreFile(dir string, file item) string {
	if !file.mode.IsRegular() || file.stamp.Size > maxIgnoreFile {
		return ""
	}
	content, _ := os.ReadFile(filepath.Join(w.Root, dir, file.name))
	return string(content)
}
