package land

import (
	"errors"

	"golang.org/x/sys/unix"
)

// renameNew is a rename that fails with fs.ErrExist rather than replace a file.
func renameNew(from, to string) error {
	err := unix.Renameat2(unix.AT_FDCWD, from, unix.AT_FDCWD, to, unix.RENAME_NOREPLACE)
	if errors.Is(err, unix.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return renameIfFree(from, to)
	}
	return err
}
