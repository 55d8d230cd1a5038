// Package atomicfile replaces a file in one step, so that a crash or a full disk
// leaves the old content or the new.
package atomicfile

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"
)

// File is a path, and what writes its new content.
type File struct {
	Path string
	Fill func(io.Writer) error
}

// WriteAll fills the files side by side, so that they wait for the disk together,
// and then replaces each in order. If a Fill fails, every path is untouched.
func WriteAll(mode fs.FileMode, files ...File) error {
	drafts := make([]string, len(files))
	var group errgroup.Group
	for i, file := range files {
		group.Go(func() (err error) {
			drafts[i], err = draft(file, mode)
			return err
		})
	}
	err := group.Wait()
	for i, name := range drafts {
		if err == nil {
			err = os.Rename(name, files[i].Path)
		}
		if err != nil && name != "" {
			_ = os.Remove(name)
		}
	}
	return err
}

func draft(file File, mode fs.FileMode) (string, error) {
	temp, err := os.CreateTemp(filepath.Dir(file.Path), "."+filepath.Base(file.Path)+".*")
	if err != nil {
		return "", err
	}
	buffer := bufio.NewWriter(temp)
	if err = file.Fill(buffer); err == nil {
		err = errors.Join(buffer.Flush(), temp.Chmod(mode), temp.Sync())
	}
	return temp.Name(), errors.Join(err, temp.Close())
}

// Write replaces path with what fill writes. If fill fails, path is untouched.
func Write(path string, mode fs.FileMode, fill func(io.Writer) error) error {
	return WriteAll(mode, File{path, fill})
}

// WriteFile replaces path with data.
func WriteFile(path string, data []byte, mode fs.FileMode) error {
	return Write(path, mode, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}
