//go:build unix

package sandbox

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"sync"
	"syscall"

	"troika/credentials/environ"
)

// Shell returns the command that runs script with sh.
func Shell(_ environ.Env, script string) Command {
	return Command{Path: "/bin/sh", Args: []string{"-c", script}}
}

// announced wraps the command in the last step of every confinement: a line on
// descriptor 3. The line tells Start that the confinement is in place, and if the
// engine has died meanwhile the write fails and the program never begins.
func (job *launch) announced() []string {
	script := `echo >&3 && exec "$@" 3>&-`
	if job.policy.MemoryMB > 0 && runtime.GOOS == "linux" {
		// The data limit, unlike the address-space one, spares the ranges that V8 and Go only reserve.
		script = fmt.Sprintf("ulimit -d %d && %s", job.policy.MemoryMB<<10, script)
	}
	return append([]string{"/bin/sh", "-c", script, "sh"}, job.argv...)
}

// awaitAnnouncement returns p once its confinement is in place.
func (p *Process) awaitAnnouncement(ready *os.File) (*Process, error) {
	if n, _ := ready.Read(make([]byte, 1)); n == 0 {
		return nil, p.failure()
	}
	return p, nil
}

// SealInherited keeps from every program the descriptors that this process was
// itself started with: an open file reaches past any sandbox.
func SealInherited() { sealOnce() }

var sealOnce = sync.OnceFunc(func() {
	entries, _ := os.ReadDir("/dev/fd")
	for _, entry := range entries {
		if fd, _ := strconv.Atoi(entry.Name()); fd > 2 {
			syscall.CloseOnExec(fd)
		}
	}
})

// readWaiting reads what a non-blocking pipe holds right now.
func readWaiting(file *os.File, buffer []byte) (n int) {
	if raw, err := file.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { n, _ = syscall.Read(int(fd), buffer) })
	}
	return max(n, 0)
}

func exitCode(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}

func stateCode(state *os.ProcessState) int {
	if state == nil {
		return 1
	}
	return exitCode(state.Sys().(syscall.WaitStatus))
}
