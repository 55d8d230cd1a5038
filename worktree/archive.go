package worktree

import (
	"archive/tar"
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// signature changes when a file below dir does, unless skip accepts its name.
func signature(dir string, skip func(name string) bool) string {
	var parts []string
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if name := strings.TrimPrefix(path, dir); err == nil && !entry.IsDir() && !skip(name) {
			if info, err := entry.Info(); err == nil {
				parts = append(parts, fmt.Sprint(name, info.Size(), info.ModTime().UnixNano()))
			}
		}
		return nil
	})
	return digest(parts...)
}

// historySignature leaves out the index, which even `git status` rewrites.
func historySignature(gitDir string) string {
	return signature(gitDir, func(name string) bool { return name == string(filepath.Separator)+"index" })
}

// archive saves, in one tar file, each .git that a harness made or wrote to.
// They are read as bytes, since git would obey what was planted there.
func (t *Tree) archive(repositories []string) error {
	record := &t.slot.record
	used := slices.DeleteFunc(slices.Clone(repositories), func(name string) bool {
		return record.Repositories[name] == historySignature(filepath.Join(t.Path, name))
	})
	if len(used) == 0 {
		return nil
	}
	root, err := os.OpenRoot(t.Path)
	if err != nil {
		return err
	}
	defer root.Close()
	name := safeName(record.Owner) + time.Now().UTC().Format("-20060102-150405.000000") + ".tar"
	err = t.repo.publish(t.repo.path(archiveDir, name), true, func(file *os.File) error {
		buffered := bufio.NewWriter(file)
		writer := tar.NewWriter(buffered)
		for _, name := range used {
			if err := addToArchive(writer, root, strings.TrimSuffix(name, "/")); err != nil {
				return err
			}
		}
		return errors.Join(writer.Close(), buffered.Flush())
	})
	if err != nil {
		return fmt.Errorf("save the git history of %s: %w", t.Path, err)
	}
	return nil
}

// addToArchive adds the folders and regular files at name. Links are left out.
func addToArchive(writer *tar.Writer, root *os.Root, name string) error {
	info, err := root.Lstat(name)
	if err != nil || !info.IsDir() && !info.Mode().IsRegular() {
		return err
	}
	header := &tar.Header{Name: name, Mode: 0o644, ModTime: info.ModTime(), Size: info.Size()}
	need := fs.FileMode(0o400)
	if info.IsDir() {
		header.Name, header.Mode, header.Size, need = name+"/", 0o755, 0, 0o500
	}
	if info.Mode()&need != need {
		_ = root.Chmod(name, 0o700)
	}
	file, err := root.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := writer.WriteHeader(header); err != nil {
		return err
	}
	if !info.IsDir() {
		_, err := io.CopyN(writer, file, info.Size())
		return err
	}
	children, err := file.Readdirnames(-1)
	for _, child := range children {
		if err := addToArchive(writer, root, name+"/"+child); err != nil {
			return err
		}
	}
	return err
}
