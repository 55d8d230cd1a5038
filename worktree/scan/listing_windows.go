package scan

import (
	"io/fs"
	"os"
	"syscall"
	"time"

	"troika/worktree/index"
)

const maxPath = syscall.MAX_LONG_PATH

// readFolder lists path. Windows gives each item's status with its name, so an
// earlier listing saves nothing. A junction counts as irregular, and is never entered.
func readFolder(path string, _ listing, _ bool) (listing, error) {
	self, err := os.Lstat(path)
	if err != nil {
		return listing{}, err
	}
	if !self.IsDir() {
		return listing{}, &fs.PathError{Op: "open", Path: path, Err: fs.ErrInvalid}
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return listing{}, err
	}
	now := listing{self: describe(self), items: make([]item, len(entries))}
	for i, entry := range entries {
		info, err := entry.Info()
		if err != nil {
			return listing{}, err
		}
		now.items[i] = describe(info)
	}
	return now, nil
}

func statPath(path string) (item, error) {
	info, err := os.Stat(path)
	if err != nil {
		return item{}, err
	}
	return describe(info), nil
}

// describe fills the stamp as Git for Windows does, with the creation time as the change time.
func describe(info fs.FileInfo) item {
	created := time.Unix(0, info.Sys().(*syscall.Win32FileAttributeData).CreationTime.Nanoseconds())
	return item{name: info.Name(), mode: info.Mode(), stamp: index.Stamp{
		ChangedSec: uint32(created.Unix()), ChangedNano: uint32(created.Nanosecond()),
		ModifiedSec: uint32(info.ModTime().Unix()), ModifiedNano: uint32(info.ModTime().Nanosecond()),
		Size: uint32(info.Size()),
	}}
}
