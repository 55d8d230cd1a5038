package rig

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	diskSize = 8 << 20
	disks    = 4
)

// freeDisks hands out the numbers of the small disks.
var freeDisks = func() chan int {
	free := make(chan int, disks)
	for number := range disks {
		free <- number
	}
	return free
}()

func diskPath(number int) string {
	return filepath.Join(os.Getenv(baseVariable), "disk"+strconv.Itoa(number))
}

// mountSmallDisks is the supervisor's job, since the tests may have no right to mount.
func mountSmallDisks() error {
	for number := range disks {
		if err := os.Mkdir(diskPath(number), 0o700); err != nil {
			return err
		}
		if err := syscall.Mount("tmpfs", diskPath(number), "tmpfs", 0, fmt.Sprint("size=", diskSize)); err != nil {
			return err
		}
	}
	return nil
}

// SmallDisk returns an empty folder on a file system of 8 MB that is the test's alone.
func SmallDisk(t testing.TB) string {
	number := <-freeDisks
	dir := filepath.Join(diskPath(number), "test")
	require.NoError(t, os.Mkdir(dir, 0o700))
	t.Cleanup(func() {
		require.NoError(t, os.RemoveAll(dir))
		freeDisks <- number
	})
	return dir
}

// Fill writes a file that takes all but free bytes of a small disk.
func Fill(t testing.TB, file string, free int64) {
	t.Helper()
	require.ErrorIs(t, os.WriteFile(file, make([]byte, diskSize), 0o600), syscall.ENOSPC)
	info, err := os.Stat(file)
	require.NoError(t, err)
	require.NoError(t, os.Truncate(file, info.Size()-free))
}
