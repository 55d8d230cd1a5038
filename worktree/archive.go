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

// signature changes when a file at or below path does, except the one named, directly in it.
func signature(path, except string) string {
	var parts []string
	_ = filepath.WalkDir(path, func(file string, entry fs.DirEntry, err error) error {
		if name := file[len(path):]; err == nil && !entry.IsDir() && name != string(filepath.Separator)+except {
			if info, err := entry.Info(); err == nil {
				parts = append(parts, fmt.Sprint(name, info.Size(), info.ModTime().UnixNano()))
			}
		}
		return nil
	})
	return digest(parts...)
}

// historySignature leaves out the index, which even `git status` rewrites.
func historySignature(gitDir string) string { return signature(gitDir, "index") }

// Archive is the folder that keeps, as tar files, what trees held and no revision can.
func (r *Repo) Archive() string { return r.path(archiveDir) }

// archive saves, in one tar file, the work that was left out and each .git that a harness
// made or wrote to. They are read as bytes, since git would obey what was planted there.
func (t *Tree) archive(repositories []string) error {
	record := &t.slot.record
	used := slices.DeleteFunc(slices.Clone(repositories), func(name string) bool {
		return within(record.LeftOut, name) || record.Repositories[name] == historySignature(filepath.Join(t.Path, name))
	})
	if used = append(used, record.LeftOut...); len(used) == 0 {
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
			if err := addToArchive(writer, root, "", strings.TrimSuffix(name, "/")); err != nil {
				return err
			}
		}
		return errors.Join(writer.Close(), buffered.Flush())
	})
	if err != nil {
		return fmt.Errorf("archive %s: %w", t.Path, err)
	}
	return nil
}

// addToArchive adds the folders, files and links at name in root, whose own path is prefix. It follows no link.
func addToArchive(writer *tar.Writer, root *os.Root, prefix, name string) error {
	info, err := root.Lstat(name)
	if err != nil {
		return err
	}
	header := &tar.Header{Name: prefix + name, Mode: 0o644 | int64(info.Mode()&0o111), ModTime: info.ModTime()}
	need, add := fs.FileMode(0o400), addFile
	switch info.Mode().Type() {
	case 0:
		header.Size = info.Size()
	case fs.ModeDir:
		header.Name, header.Mode, need, add = header.Name+"/", 0o755, 0o500, addChildren
	case fs.ModeSymlink:
		header.Typeflag = tar.TypeSymlink
		if header.Linkname, err = root.Readlink(name); err != nil {
			return err
		}
		return writer.WriteHeader(header)
	default:
		return nil
	}
	if info.Mode()&need != need {
		_ = root.Chmod(name, 0o700)
	}
	if err := writer.WriteHeader(header); err != nil {
		return err
	}
	return add(writer, root, name, header)
}

func addFile(writer *tar.Writer, root *os.Root, name string, header *tar.Header) error {
	file, err := root.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.CopyN(writer, file, header.Size)
	return err
}

func addChildren(writer *tar.Writer, root *os.Root, name string, header *tar.Header) error {
	folder, err := root.OpenRoot(name)
	if err != nil {
		return err
	}
	defer folder.Close()
	children, err := fs.ReadDir(folder.FS(), ".")
	for _, child := range children {
		if err := addToArchive(writer, folder, header.Name, child.Name()); err != nil {
			return err
		}
	}
	return err
}
