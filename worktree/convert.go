package worktree

import (
	"context"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"troika/worktree/git"
	"troika/worktree/index"
)

// Only git turns files into objects and back, so line endings, filters and modes
// come out exactly as the user's would. Each call gets an index of just the
// files concerned, so its cost follows the change and not the repository.

// withIndex runs git over dir with an index of entries, and returns what the index holds afterwards.
func (r *Repo) withIndex(ctx context.Context, dir string, entries []index.Entry, setting git.Setting, stdin io.Reader, args ...string) ([]index.Entry, error) {
	file := r.tempPath()
	defer os.Remove(file)
	if err := os.WriteFile(file, index.File{Entries: entries}.Encode(r.layout.hash), 0o600); err != nil {
		return nil, err
	}
	door := r.storeOver(dir).WithEnv("GIT_INDEX_FILE="+file).WithConfig(git.Setting{Key: "core.fsync", Value: "loose-object"}, setting)
	if err := door.Stream(ctx, stdin, nil, args...); err != nil {
		return nil, err
	}
	after, err := index.Read(file, r.layout.hash)
	return after.Entries, err
}

// readIn stores the suspects' contents, and returns, unsorted, the changes that bring their list up to date.
func (r *Repo) readIn(ctx context.Context, dir string, suspects []index.Entry) ([]index.Entry, error) {
	var changes, known []index.Entry
	suspects = index.Filter(suspects, func(suspect index.Entry) bool {
		intact := r.intact(dir, suspect)
		if intact {
			changes = append(changes, suspect)
		}
		return !intact
	})
	if len(suspects) == 0 {
		return changes, nil
	}
	var paths strings.Builder
	for _, suspect := range suspects {
		paths.WriteString(suspect.Path + "\x00")
		if suspect.ID != "" {
			known = append(known, suspect.Bare())
		}
	}
	// One flush for all is quicker only when they are many.
	flush := git.Setting{Key: "core.fsyncMethod", Value: "fsync"}
	if len(suspects) > parallelWrites {
		flush.Value = "batch"
	}
	// Unlike `git add`, this reads the files of a nested repository and runs nothing in it.
	stored, err := r.withIndex(ctx, dir, known, flush, strings.NewReader(paths.String()), "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
	if err != nil {
		return nil, err
	}
	for _, suspect := range suspects {
		found, _ := index.Find(stored, suspect.Path)
		if !found.Same(suspect) {
			suspect.Marks |= index.Touched
		}
		suspect.ID, suspect.Mode = found.ID, found.Mode
		changes = append(changes, suspect)
	}
	return changes, nil
}

// intact reports whether a small file is byte for byte the object that it was,
// as most are that are suspect only for being new on disk. That takes no git.
func (r *Repo) intact(dir string, entry index.Entry) bool {
	const small = 256 << 10
	if entry.Mode != index.Regular && entry.Mode != index.Executable || entry.Stamp.Size > small {
		return false
	}
	name := filepath.Join(dir, entry.Path)
	info, err := os.Lstat(name)
	if err != nil || !info.Mode().IsRegular() || (info.Mode()&0o100 != 0) != (entry.Mode == index.Executable) {
		return false
	}
	// A running harness could put a pipe there at any moment.
	file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer file.Close()
	_ = file.SetReadDeadline(time.Now()) // Only a pipe has one.
	content := make([]byte, entry.Stamp.Size+1)
	size, err := io.ReadFull(file, content)
	return err != nil && size == int(entry.Stamp.Size) && index.HashObject(r.layout.hash, "blob", content[:size]) == entry.ID
}

// writeOut changes the files in dir from have to want, and returns want with its
// stamps. A file that leaveOut accepts is not created.
func (r *Repo) writeOut(ctx context.Context, dir string, have, want []index.Entry, leaveOut func(index.Entry) bool) ([]index.Entry, error) {
	var reconverted []string
	for _, change := range index.Diff(have, want) {
		if folder, name := path.Split(change.Path); name == ".gitattributes" {
			reconverted = append(reconverted, folder)
		}
	}
	var stale []string
	var fresh []index.Entry
	result := make([]index.Entry, 0, len(want))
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
	everyCore := git.Setting{Key: "checkout.workers", Value: "0"}
	written, err := r.withIndex(ctx, dir, fresh, everyCore, nil, "checkout-index", "--all", "--force", "--index")
	now := time.Now()
	for i := range written {
		if !written[i].Stamp.Settled(now) {
			written[i].Marks |= index.Doubtful
		}
	}
	return index.Apply(result, written), err
}
