package worktree

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"
)

// copier copies files with their modes and times, and links as links. It never
// makes a hard link, so no copy can change another, and writes only below to.
type copier struct {
	to *os.Root
	// skipFolder, if set, leaves out a folder by its name below to.
	skipFolder func(name string) bool
	// oldID, if set, becomes newID in links and in the files that mentions accepts.
	// Both are tree ids, of one length, so this is safe in any kind of file.
	oldID, newID string
	mentions     func(name string) bool
	// seen, if set, is told of each file that holds oldID. It is called concurrently.
	seen func(name string)
}

func (c copier) copy(ctx context.Context, source, name string) error {
	info, err := os.Lstat(source)
	if err != nil {
		return err
	}
	if err := c.to.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	into, err := c.to.OpenRoot(path.Dir(name))
	if err != nil {
		return err
	}
	defer into.Close()
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(2 * runtime.GOMAXPROCS(0))
	workers.Go(func() error { return c.copyEntry(ctx, workers, source, into, name, info.Mode()) })
	return workers.Wait()
}

// copyEntry makes name in into, its folder. With that open, no file's path is walked again.
func (c copier) copyEntry(ctx context.Context, workers *errgroup.Group, from string, into *os.Root, name string, kind fs.FileMode) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case kind.IsRegular():
		return c.copyFile(from, into, name)
	case kind&(fs.ModeSymlink|fs.ModeIrregular) != 0: // Windows calls a junction irregular.
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return into.Symlink(strings.ReplaceAll(target, c.oldID, c.newID), path.Base(name))
	case !kind.IsDir() || c.skipFolder != nil && c.skipFolder(name):
		return nil
	}
	if err := into.Mkdir(path.Base(name), 0o777); err != nil {
		return err
	}
	folder, err := into.OpenRoot(path.Base(name))
	if err != nil {
		return err
	}
	fill := func() error {
		defer folder.Close()
		entries, err := os.ReadDir(from)
		for _, entry := range entries {
			if err := c.copyEntry(ctx, workers, filepath.Join(from, entry.Name()), folder, name+"/"+entry.Name(), entry.Type()); err != nil {
				return err
			}
		}
		return err
	}
	if workers.TryGo(fill) {
		return nil
	}
	return fill()
}

func (c copier) copyFile(from string, into *os.Root, name string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	target, err := into.OpenFile(path.Base(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	if c.mentions != nil && c.mentions(name) {
		err = c.relocate(name, target, source, info.Size())
	} else {
		// Between files this is copy_file_range, which shares blocks where the file system can.
		_, err = io.Copy(target, source)
	}
	if err := errors.Join(err, target.Close()); err != nil {
		return err
	}
	return into.Chtimes(path.Base(name), info.ModTime(), info.ModTime())
}

// relocate copies a file in pieces, holding back the bytes that could begin an id.
func (c copier) relocate(name string, target io.Writer, source io.Reader, size int64) error {
	buffer, held := make([]byte, min(size, 1<<20)+digestLength), 0
	for {
		read, err := io.ReadFull(source, buffer[held:])
		piece := buffer[:held+read]
		if bytes.Contains(piece, []byte(c.oldID)) {
			copy(piece, bytes.ReplaceAll(piece, []byte(c.oldID), []byte(c.newID)))
			if c.seen != nil {
				c.seen(name)
			}
		}
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			_, err = target.Write(piece)
			return err
		}
		if err != nil {
			return err
		}
		keep := len(piece) - (digestLength - 1)
		if _, err := target.Write(piece[:keep]); err != nil {
			return err
		}
		held = copy(buffer, piece[keep:])
	}
}
