package land

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"troika/worktree/git"
)

func absent(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) }

// onDisk returns the entry that a file's bytes would make with no git filter
// applied, hashed like the object id `like`. A folder has only a mode.
func onDisk(name, like string) (entry, error) {
	info, err := os.Lstat(name)
	if absent(err) {
		return entry{}, nil
	} else if err != nil {
		return entry{}, err
	}
	sum := hashOf(like).New()
	if info.Mode().Type() == fs.ModeSymlink {
		to, err := os.Readlink(name)
		fmt.Fprintf(sum, "blob %d\x00%s", len(to), filepath.ToSlash(to))
		return entry{modeLink, hex.EncodeToString(sum.Sum(nil))}, err
	}
	if !info.Mode().IsRegular() {
		return entry{Mode: modeFolder}, nil
	}
	file, err := os.Open(name)
	if err != nil {
		return entry{}, err
	}
	defer file.Close()
	fmt.Fprintf(sum, "blob %d\x00", info.Size())
	// The limit sizes the buffer to the file, and its last byte tells of one that is growing.
	_, err = io.Copy(sum, io.LimitReader(file, info.Size()+1))
	mode := modeFile
	if info.Mode()&0o100 != 0 {
		mode = modeExecutable
	}
	return entry{mode, hex.EncodeToString(sum.Sum(nil))}, err
}

// differing returns a path whose working file is not the version that its edit
// starts from, or "" when all are. It notes each file's exact bytes for the swap to check.
func (s *session) differing(ctx context.Context, at target, files []swap) (string, error) {
	checkout, leaving := foldersOf(at.root), leaversOf(files)
	var filtered []edit
	for i, file := range files {
		if !file.old.exists() {
			if other := checkout.occupant(file.path, leaving); other != "" {
				return other, nil
			}
			continue
		}
		if checkout.behindLink(file.path) {
			return file.path, nil
		}
		found, err := onDisk(filepath.Join(at.root, file.path), at.tip)
		if err != nil {
			return "", err
		}
		files[i].found = found
		if !s.sameKind(found.Mode, file.old.Mode) || found.Mode == modeLink && found != file.old {
			return file.path, nil
		}
		if found.ID != file.old.ID {
			filtered = append(filtered, file.edit)
		}
	}
	return s.differingOnceFiltered(ctx, at, filtered)
}

// differingOnceFiltered allows for line endings, LFS and the like, which make the bytes differ from the blob.
func (s *session) differingOnceFiltered(ctx context.Context, at target, edits []edit) (string, error) {
	if len(edits) == 0 {
		return "", nil
	}
	var input strings.Builder
	for _, e := range edits {
		input.WriteString(git.Quote(e.path) + "\n")
	}
	out, err := s.in(at.root).Feed(ctx, strings.NewReader(input.String()), "hash-object", "--stdin-paths")
	if err != nil {
		return "", err
	}
	for i, id := range strings.Fields(out) {
		if id != edits[i].old.ID {
			return edits[i].path, nil
		}
	}
	return "", nil
}

// sameKind compares modes as git does where the file system has no links or no executable bit.
func (s *session) sameKind(found, recorded string) bool {
	switch {
	case found != modeFile && found != modeExecutable:
		return found == recorded
	case recorded == modeLink:
		return !s.repo.Enabled("core.symlinks", true)
	}
	return found == recorded || !s.repo.Enabled("core.filemode", true)
}
