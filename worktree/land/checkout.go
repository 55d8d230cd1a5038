package land

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"

	"troika/worktree/index"
)

// writeFiles puts the new files into the stage, ready to be swapped in.
func (s *session) writeFiles(ctx context.Context, next *step, into stage) ([]stagedFile, error) {
	if err := s.checkOut(ctx, next, into); err != nil {
		return nil, err
	}
	// Where the files are the commit's, a crash cannot lose them.
	committed := next.tree != "" && next.index.objects == nil &&
		slices.EqualFunc(next.files, next.index.edits, func(file swap, e edit) bool { return file.edit == e })
	staged := make([]stagedFile, len(next.files))
	for i, file := range next.files {
		staged[i].Path = []byte(file.path)
		if !file.new.exists() {
			continue
		}
		err := finishFile(into.fresh(file.path), next.join(file.path), file.old.Mode == file.new.Mode, !committed)
		if err == nil {
			staged[i].Written, err = onDisk(into.fresh(file.path), next.tip)
		}
		if err != nil {
			return nil, err
		}
	}
	return staged, nil
}

// checkOut has git write the new files, through the user's filters and line endings.
// It reads an index of just those and the attributes, however large the user's is.
func (s *session) checkOut(ctx context.Context, next *step, into stage) error {
	var listed []index.Entry
	var names []string
	newAttributes := map[string]bool{}
	for _, file := range next.files {
		if isAttributes(file.path) {
			newAttributes[file.path] = true
		}
		if file.new.exists() {
			names, listed = append(names, file.path), append(listed, file.new.at(file.path))
		}
	}
	if len(names) == 0 {
		return nil
	}
	listed = append(listed, index.Filter(next.index.entries, func(e index.Entry) bool { return isAttributes(e.Path) && !newAttributes[e.Path] })...)
	index.Sort(listed)
	listing := filepath.Join(into.own(), "listing")
	if err := (index.File{Entries: listed}).Write(listing, 0o666, hashOf(next.tip)); err != nil {
		return err
	}
	dir, prefix := s.in(next.root), filepath.ToSlash(into.fresh(""))+"/"
	if len(newAttributes) > 0 {
		// Git prefers the attributes in its working tree, and the checkout still has the old ones.
		dir, prefix = s.in(into.fresh("")).WithOptions("--git-dir", next.gitDir, "--work-tree", "."), ""
	}
	_, err := withIndex(borrowing(dir, s.objects()), listing).WithOptions("-c", "index.sparse=false").
		Feed(ctx, terminated(names), "checkout-index", "--prefix="+prefix, "-z", "--stdin")
	if err != nil {
		// Git does not say why it could not write. A write of our own does, if the disk is full.
		return cmp.Or(os.WriteFile(filepath.Join(into.files(), "probe"), make([]byte, 64<<10), 0o600), err)
	}
	return nil
}

func isAttributes(name string) bool { return path.Base(name) == ".gitattributes" }

// finishFile keeps the old file's permissions, and flushes one that holds lines which no commit has.
func finishFile(fresh, old string, sameMode, flush bool) error {
	info, err := os.Lstat(fresh)
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	if flush {
		file, err := os.OpenFile(fresh, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		if err := errors.Join(file.Sync(), file.Close()); err != nil {
			return err
		}
	}
	was, err := os.Lstat(old)
	if err != nil || !was.Mode().IsRegular() || was.Mode() == info.Mode() {
		return nil
	}
	if sameMode {
		return os.Chmod(fresh, was.Mode().Perm()) // Without core.fileMode, only the file knows that it is executable.
	}
	perm := was.Mode().Perm() &^ 0o111
	if info.Mode()&0o100 != 0 {
		perm |= perm & 0o444 >> 2
	}
	return os.Chmod(fresh, perm)
}
