//go:build unix

package scan

import (
	"errors"
	"io/fs"
	"slices"

	"golang.org/x/sys/unix"

	"troika/worktree/index"
)

const maxPath = unix.PathMax

// readFolder lists path. While the folder's stamp is as before, it reuses those
// items, and refreshes their status unless namesOnly.
func readFolder(path string, before listing, namesOnly bool) (listing, error) {
	if namesOnly && before.items != nil {
		if self, err := statPath(path); err == nil && self.stamp == before.self.stamp {
			return before, nil
		}
	}
	var fd int
	err := uninterrupted(func() (err error) {
		fd, err = unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
		return err
	})
	if err != nil {
		return listing{}, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	defer unix.Close(fd)
	now, err := readOpenFolder(fd, before)
	if err != nil {
		return listing{}, &fs.PathError{Op: "list", Path: path, Err: err}
	}
	return now, nil
}

func readOpenFolder(fd int, before listing) (listing, error) {
	var status unix.Stat_t
	if err := uninterrupted(func() error { return unix.Fstat(fd, &status) }); err != nil {
		return listing{}, err
	}
	now := listing{self: describe("", &status), items: before.items}
	if now.self.stamp != before.self.stamp {
		var err error
		if now.items, err = readNames(fd); err != nil {
			return listing{}, err
		}
	}
	for i, it := range now.items {
		err := uninterrupted(func() error { return unix.Fstatat(fd, it.name, &status, unix.AT_SYMLINK_NOFOLLOW) })
		switch {
		case err == nil:
			now.items[i] = describe(it.name, &status)
		case errors.Is(err, unix.ENOENT):
			now.items[i].mode = fs.ModeIrregular
		default:
			return listing{}, err
		}
	}
	return now, nil
}

func readNames(fd int) ([]item, error) {
	var buffer [8192]byte
	var names []string
	for size := -1; size != 0; {
		err := uninterrupted(func() (err error) {
			size, err = unix.ReadDirent(fd, buffer[:])
			return err
		})
		if err != nil {
			return nil, err
		}
		_, _, names = unix.ParseDirent(buffer[:size], -1, names)
	}
	slices.Sort(names)
	// A name can be read twice while the folder is being written.
	names = slices.Compact(names)
	items := make([]item, len(names))
	for i, name := range names {
		items[i].name = name
	}
	return items, nil
}

func statPath(path string) (item, error) {
	var status unix.Stat_t
	if err := uninterrupted(func() error { return unix.Stat(path, &status) }); err != nil {
		return item{}, err
	}
	return describe("", &status), nil
}

func describe(name string, status *unix.Stat_t) item {
	mode := fs.FileMode(status.Mode & 0o777)
	switch status.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		mode |= fs.ModeDir
	case unix.S_IFLNK:
		mode |= fs.ModeSymlink
	default:
		mode |= fs.ModeIrregular
	}
	return item{name: name, mode: mode, stamp: index.Stamp{
		ChangedSec: uint32(status.Ctim.Sec), ChangedNano: uint32(status.Ctim.Nsec),
		ModifiedSec: uint32(status.Mtim.Sec), ModifiedNano: uint32(status.Mtim.Nsec),
		Inode: uint32(status.Ino), Size: uint32(status.Size),
	}}
}

func uninterrupted(call func() error) error {
	for {
		if err := call(); err == nil || !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}
