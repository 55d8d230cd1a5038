package land

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"troika/worktree/ondisk"
)

const stageName = "troika-landing"

// stage is where a step keeps the new files until they are swapped in, and the
// old ones until it has happened.
type stage struct{ root, gitDir string }

// own holds the new index, on the file system of the old one.
func (s stage) own() string { return filepath.Join(s.gitDir, stageName) }

func (s stage) index() string { return filepath.Join(s.own(), "index") }

// files is on the file system of the checkout, which a linked worktree's git folder may not be.
func (s stage) files() string {
	if filepath.Dir(s.gitDir) == s.root {
		return s.own()
	}
	return filepath.Join(s.root, "."+stageName)
}

func (s stage) fresh(name string) string { return filepath.Join(s.files(), "new", name) }

func (s stage) aside(i int) string { return filepath.Join(s.files(), "old", strconv.Itoa(i)) }

func (s stage) create() error {
	if err := errors.Join(s.remove(), os.MkdirAll(s.own(), 0o777), os.MkdirAll(s.files(), 0o777)); err != nil {
		return err
	}
	return errors.Join(os.WriteFile(filepath.Join(s.files(), ".gitignore"), []byte("*\n"), 0o666),
		os.MkdirAll(filepath.Dir(s.aside(0)), 0o777), os.MkdirAll(s.fresh(""), 0o777))
}

func (s stage) remove() error { return errors.Join(os.RemoveAll(s.files()), os.RemoveAll(s.own())) }

// stagedFile is what a rollback must know of one swap.
type stagedFile struct {
	// Path is bytes, since JSON would mangle a name that is not UTF-8.
	Path []byte `json:"path"`
	// Written is the new file's exact state, by which a later edit of the user's is told from it.
	Written entry `json:"written"`
}

// swapIn moves each old file aside and its new one in. It never overwrites, and
// checks what it moved aside, so a save in the user's editor at any moment survives.
func (s stage) swapIn(files []swap, like string) error {
	// Deletions go first, to make room where a file becomes a folder or a folder a file.
	var gone []string
	for i, file := range files {
		if file.new.exists() {
			continue
		}
		if err := s.setAside(i, file); err != nil {
			return err
		}
		gone = append(gone, file.path)
	}
	foldersOf(s.root).prune(gone)
	checkout := foldersOf(s.root)
	for i, file := range files {
		if !file.new.exists() {
			continue
		}
		if err := s.setAside(i, file); err != nil {
			return err
		}
		if err := checkout.put(s.fresh(file.path), file.path); errors.Is(err, fs.ErrExist) {
			return &movedError{file.path}
		} else if err != nil {
			return fmt.Errorf("write %s: %w", file.path, err)
		}
	}
	for i, file := range files {
		if found, err := onDisk(s.aside(i), like); err != nil {
			return err
		} else if found != file.found {
			return &movedError{file.path}
		}
	}
	return nil
}

func (s stage) setAside(i int, file swap) error {
	if !file.old.exists() {
		return nil
	}
	if err := os.Rename(filepath.Join(s.root, file.path), s.aside(i)); absent(err) {
		return &movedError{file.path}
	} else if err != nil {
		return fmt.Errorf("replace %s: %w", file.path, errors.Unwrap(err))
	}
	return nil
}

// swapOut reverses as much of swapIn as happened. It can be repeated, and
// leaves alone a file that the user has saved since.
func (s stage) swapOut(files []stagedFile) error {
	checkout := foldersOf(s.root)
	var added []string
	for i, file := range files {
		name := string(file.Path)
		if !ondisk.Exists(s.aside(i)) {
			added = append(added, name)
		}
		if !file.Written.exists() || ondisk.Exists(s.fresh(name)) || checkout.behindLink(name) {
			continue
		}
		found, err := onDisk(filepath.Join(s.root, name), file.Written.ID)
		if err == nil && found == file.Written {
			err = os.Rename(filepath.Join(s.root, name), s.fresh(name))
		}
		if err != nil {
			return err
		}
	}
	checkout.prune(added)
	checkout = foldersOf(s.root)
	for i, file := range files {
		if !ondisk.Exists(s.aside(i)) {
			continue
		}
		name := filepath.Join(s.root, string(file.Path))
		if info, err := os.Lstat(name); err == nil && !info.IsDir() {
			continue
		}
		if err := checkout.put(s.aside(i), string(file.Path)); err != nil {
			return fmt.Errorf("put %s back as %s: %w", s.aside(i), name, err)
		}
	}
	return nil
}

// renameIfFree is renameNew for a file system that cannot check and rename in one step.
func renameIfFree(from, to string) error {
	if ondisk.Exists(to) {
		return fs.ErrExist
	}
	return os.Rename(from, to)
}

func copyFile(from, to string, mode fs.FileMode) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	copied, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	return errors.Join(err, copied.Close())
}
