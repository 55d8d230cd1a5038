package hashline

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// entry is a file or a link. Nil stands for none.
type entry struct {
	content string
	mode    fs.FileMode
}

// stage holds a patch's result in memory until all of it is known to apply.
type stage struct {
	root          *os.Root
	before, after map[string]*entry
	undo          []func() error
}

func checkName(name string) error {
	if _, err := filepath.Localize(name); err != nil || name == "." {
		return errors.New("the path leaves the working tree; give it from the top of the repository")
	}
	for part := range strings.SplitSeq(name, "/") {
		// Windows and macOS ignore case, and some characters, in a name.
		part = strings.Map(func(r rune) rune {
			if r >= 0x200c && r <= 0x206f || r == 0xfeff {
				return -1
			}
			return r
		}, strings.ToLower(strings.TrimRight(part, ". ")))
		if part == ".git" || part == "git~1" {
			return errors.New("the path is inside .git; leave it out")
		}
	}
	return nil
}

func (s *stage) current(name string) (*entry, error) {
	original, err := s.original(name)
	if staged, ok := s.after[name]; ok {
		return staged, err
	}
	return original, err
}

// original reads what is on disk. A folder, or a path behind a link, is no file.
func (s *stage) original(name string) (*entry, error) {
	if known, ok := s.before[name]; ok {
		return known, nil
	}
	if err := checkName(name); err != nil {
		return nil, err
	}
	for _, folder := range foldersOf(name) {
		if info, err := s.root.Lstat(folder); err != nil || !info.IsDir() {
			return nil, nil
		}
	}
	info, err := s.root.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir():
		return nil, nil
	case err != nil:
		return nil, err
	case info.Mode().Type() == fs.ModeSymlink:
		target, err := s.root.Readlink(name)
		s.before[name] = &entry{filepath.ToSlash(target), fs.ModeSymlink}
		return s.before[name], err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file; leave it out")
	}
	content, err := s.root.ReadFile(name)
	s.before[name] = &entry{string(content), info.Mode().Perm()}
	return s.before[name], err
}

// foldersOf lists the folders above a file, outermost first.
func foldersOf(name string) (folders []string) {
	for i, char := range name {
		if char == '/' {
			folders = append(folders, name[:i])
		}
	}
	return folders
}

// commit moves the old files aside before it writes, so that a failure, even a
// full disk, can be undone by renaming alone.
func (s *stage) commit() error {
	aside := ".troika-patch-" + rand.Text()
	if err := s.root.Mkdir(aside, 0o700); err != nil {
		return err
	}
	err := s.swap(aside)
	if err != nil {
		for _, undo := range slices.Backward(s.undo) {
			if failed := undo(); failed != nil {
				return fmt.Errorf("%w; undoing it failed too (%w), and the old files are in %s", err, failed, aside)
			}
		}
	}
	return errors.Join(err, s.root.RemoveAll(aside))
}

func (s *stage) swap(aside string) error {
	names := slices.Sorted(maps.Keys(s.after))
	for i, name := range names {
		if s.before[name] == nil {
			continue
		}
		kept := path.Join(aside, strconv.Itoa(i))
		if err := s.root.Rename(name, kept); err != nil {
			return err
		}
		s.undo = append(s.undo, func() error { return errors.Join(s.root.MkdirAll(path.Dir(name), 0o755), s.root.Rename(kept, name)) })
		if s.after[name] == nil {
			for _, folder := range slices.Backward(foldersOf(name)) {
				_ = s.root.Remove(folder) // goes only when empty, as with git
			}
		}
	}
	for _, name := range names {
		if s.after[name] == nil {
			continue
		}
		if err := s.create(name, s.after[name]); err != nil {
			return fmt.Errorf("the patch does not apply to %q: %w", name, err)
		}
	}
	return nil
}

func (s *stage) create(name string, e *entry) error {
	made := func(name string) { s.undo = append(s.undo, func() error { return s.root.Remove(name) }) }
	for _, folder := range foldersOf(name) {
		if s.root.Mkdir(folder, 0o755) == nil {
			made(folder)
		} else if info, err := s.root.Lstat(folder); err != nil || !info.IsDir() {
			return fmt.Errorf("%q is a link or a file, not a folder; name the real path", folder)
		}
	}
	if e.mode == fs.ModeSymlink {
		err := s.root.Symlink(e.content, name)
		if err == nil {
			made(name)
		}
		return err
	}
	file, err := s.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, e.mode)
	if err != nil {
		return err
	}
	made(name)
	_, err = file.WriteString(e.content)
	return errors.Join(err, file.Close())
}
