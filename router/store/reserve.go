package store

import (
	"errors"
	"os"
	"slices"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

const reserveSize = 512 << 10

// reserve is a file that holds a little of the disk back. Given up when the disk
// fills, it makes room to record that the tasks were interrupted.
type reserve string

// keep takes the room only where as much again is left.
func (r reserve) keep() {
	if _, err := os.Stat(string(r)); err == nil {
		return
	}
	if os.WriteFile(string(r), make([]byte, 2*reserveSize), 0o600) != nil || os.Truncate(string(r), reserveSize) != nil {
		_ = os.Remove(string(r))
	}
}

// spendOn gives the room up if err is for the lack of it, and reports whether it did.
func (r reserve) spendOn(err error) bool { return outOfRoom(err) && os.Remove(string(r)) == nil }

func outOfRoom(err error) bool {
	failure, ok := errors.AsType[*sqlite.Error](err)
	return ok && slices.Contains([]int{codes.SQLITE_FULL, codes.SQLITE_IOERR_SHMSIZE}, failure.Code())
}
