package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"troika/worktree/ondisk"
)

// largeFilesBeside is where git-lfs keeps the contents that go with an object folder.
func largeFilesBeside(objects string) string {
	return filepath.Join(filepath.Dir(objects), "lfs", "objects")
}

// LendLargeFiles gives the user's repository the Git LFS contents that only the
// store has. Until then, a commit of a task's large file would be a bare pointer.
func (r *Repo) LendLargeFiles() error {
	from := largeFilesBeside(r.path(storeDir, "objects"))
	to := filepath.Join(resolve(r.CommonDir, cmp.Or(r.layout.get("lfs.storage"), "lfs")), "objects")
	err := filepath.WalkDir(from, func(source string, entry fs.DirEntry, err error) error {
		target := to + source[len(from):]
		if err != nil || entry.IsDir() || ondisk.Exists(target) {
			return err
		}
		if withParents(target, func() error { return os.Link(source, target) }) == nil {
			return nil
		}
		// Across file systems it takes a copy, which must not be seen half made.
		draft := filepath.Join(filepath.Dir(to), "tmp", randomID())
		defer os.RemoveAll(draft)
		if err := copyAll(context.Background(), filepath.Dir(source), draft, []string{entry.Name()}, copier{}); err != nil {
			return err
		}
		return os.Rename(filepath.Join(draft, entry.Name()), target)
	})
	if err != nil && (ondisk.Exists(from) || !errors.Is(err, fs.ErrNotExist)) {
		return fmt.Errorf("hand over Git LFS files: %w", err)
	}
	return nil
}
