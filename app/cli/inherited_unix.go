//go:build unix

package cli

import (
	"os"
	"strconv"
	"syscall"
)

// sealInherited keeps a script's locks and pipes from the engine, which would hold them long after the command.
func sealInherited() {
	entries, _ := os.ReadDir("/dev/fd")
	for _, entry := range entries {
		if fd, _ := strconv.Atoi(entry.Name()); fd > 2 {
			syscall.CloseOnExec(fd)
		}
	}
}
