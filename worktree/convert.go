package worktree

import (
	"context"
	"errors"
	"io"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"troika/worktree/git"
	"troika/worktree/index"
)

// Only git converts files to objects and back, so line endings, filters and modes
// come out exactly as the user's would. Each call gets an index of just the
// files concerned, so its cost follows the change and not the repository.

const (
	// From packFrom files on, one pack is much quicker to write and flush than loose objects.
	packFrom = 500
	// packSize bounds a pack, since git's time to write one grows with its square.
	packSize = 4096
)

// withIndex runs git with an index of entries, and returns what the index holds afterwards.
func (r *Repo) withIndex(ctx context.Context, door git.Dir, entries []index.Entry, stdin io.Reader, args ...string) ([]index.Entry, error) {
	file := r.tempPath()
	defer os.Remove(file)
	if err := (index.File{Entries: entries}).Write(file, 0o600, r.layout.hash); err != nil {
		return nil, err
	}
	if err := door.WithEnv("GIT_INDEX_FILE="+file).Stream(ctx, stdin, nil, args...); err != nil {
		return nil, err
	}
	after, err := index.Read(file, r.layout.hash)
	return after.Entries, err
}

// readIn stores the suspects' contents, and returns, unsorted, the changes that bring their list up to date.
func (r *Repo) readIn(ctx context.Context, dir string, suspects []index.Entry) ([]index.Entry, error) {
	outwaitCostlyDoubt(ctx, suspects)
	settled, unknown, err := r.readPlainFiles(dir, suspects)
	if err != nil || len(unknown) == 0 {
		return settled, err
	}
	// Without the variables, glibc hands zlib's memory back after every file, which triples the time.
	door := r.storeOver(dir).WithConfig(flushSettings(len(unknown))...).WithEnv("MALLOC_TRIM_THRESHOLD_=8388608", "MALLOC_MMAP_THRESHOLD_=4194304")
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	bulky, others := splitBulky(dir, unknown)
	for part := range slices.Chunk(bulky, packSize) {
		group.Go(func() error { return r.hashFiles(ctx, dir, door.WithConfig(asTheyAre...), part) })
	}
	for part := range slices.Chunk(others, packSize) {
		group.Go(func() error { return r.hashFiles(ctx, dir, door, part) })
	}
	err = group.Wait()
	return slices.Concat(settled, bulky, others), err
}

// flushSettings have git put a number of files on disk in the quickest way.
func flushSettings(files int) []git.Setting {
	// A big file goes into a pack: git then never holds it whole, and a landing need not compress it again.
	settings := []git.Setting{{Key: "core.fsync", Value: "loose-object"}, {Key: "core.compression", Value: "1"}, {Key: "core.bigFileThreshold", Value: "32m"}}
	if files > parallelWrites {
		settings = append(settings, git.Setting{Key: "core.fsyncMethod", Value: "batch"})
	}
	if files >= packFrom {
		settings = append(settings, git.Setting{Key: "core.bigFileThreshold", Value: "1"})
	}
	return settings
}

// hashFiles gives each entry the id and mode that its file has now.
func (r *Repo) hashFiles(ctx context.Context, dir string, door git.Dir, entries []index.Entry) error {
	var known []index.Entry
	var paths strings.Builder
	for _, entry := range entries {
		paths.WriteString(entry.Path + "\x00")
		if entry.ID != "" {
			known = append(known, entry.Bare())
		}
	}
	// Unlike `git add`, this reads the files of a nested repository and runs nothing in it.
	stored, err := r.withIndex(ctx, door, known, strings.NewReader(paths.String()), "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
	if _, refused := errors.AsType[*git.Error](err); refused {
		return r.hashAroundMisencoded(ctx, dir, door, entries, err)
	}
	for i := range entries {
		found, _ := index.Find(stored, entries[i].Path)
		entries[i] = withContent(entries[i], found)
	}
	return err
}

// withContent returns entry with the id and mode that were found for it.
func withContent(entry, found index.Entry) index.Entry {
	if !found.Same(entry) {
		entry.Marks |= index.Touched
	}
	entry.ID, entry.Mode = found.ID, found.Mode
	return entry
}

// writeOut changes the files in dir from have to want, and returns want with its
// stamps. A file that leaveOut accepts is not created.
func (r *Repo) writeOut(ctx context.Context, dir string, have, want []index.Entry, leaveOut func(index.Entry) bool) ([]index.Entry, error) {
	var reconverted []string
	index.Join(have, want, func(old, next index.Entry) {
		if folder, name := path.Split(max(old.Path, next.Path)); name == ".gitattributes" && !old.Same(next) {
			reconverted = append(reconverted, folder)
		}
	})
	var stale []string
	kept := min(len(have), len(want))
	result, fresh := make([]index.Entry, 0, kept), make([]index.Entry, 0, len(want)-kept)
	index.Join(have, want, func(old, next index.Entry) {
		present := old.Path != "" && !old.Is(index.Absent)
		if present && old.Same(next) && !slices.ContainsFunc(reconverted, func(folder string) bool { return strings.HasPrefix(old.Path, folder) }) {
			old.Marks &^= index.Untracked
			result = append(result, old)
			return
		}
		if present {
			stale = append(stale, old.Path)
		}
		if next = next.Bare(); next.Path == "" {
			return
		}
		if !present && leaveOut(next) {
			next.Marks = index.Absent
			result = append(result, next)
		} else {
			fresh = append(fresh, next)
		}
	})
	if err := removeWithin(dir, stale); err != nil || len(fresh) == 0 {
		return result, err
	}
	onEveryCore := r.storeOver(dir).WithConfig(git.Setting{Key: "checkout.workers", Value: "0"})
	written, err := r.withIndex(ctx, onEveryCore, fresh, nil, "checkout-index", "--all", "--force", "--index")
	now := time.Now()
	for i := range written {
		if !written[i].Stamp.Settled(now) {
			written[i].Marks |= index.Doubtful
		}
	}
	if outwaitCostlyDoubt(ctx, written); len(result) == 0 {
		return written, err
	}
	return index.Apply(result, written), err
}
