package land

import (
	"errors"

	"golang.org/x/sys/unix"
)

// renameNew is a rename that fails with fs.ErrExist rather than replace a file.
func renameNew(from, to string) error {
	err := unix.RenamexNp(from, to, unix.RENAME_EXCL)
	if errors.Is(err, errors.ErrUnsupported) {
		return renameIfFree(from, to)
	}
	return err
}
