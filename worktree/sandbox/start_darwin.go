package sandbox

import (
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

func candidates() []Kind { return []Kind{{mechanism: seatbelt, program: "/usr/bin/sandbox-exec"}} }

func (k Kind) start(job *launch) (*Process, error) {
	SealInherited()
	if k.mechanism != seatbelt {
		return job.startReaped(nil)
	}
	return job.withGatewayPort(func(port int) (*Process, error) {
		return job.startReaped([]string{k.program, "-p", job.seatbeltProfile(port)})
	})
}

func selfProgram() (string, error) { return os.Executable() }

func runSystemHelper(mode string, _ []string) (int, error) {
	return 1, fmt.Errorf("macOS has no helper %q", mode)
}

// adoptOrphans can do nothing here: launchd adopts them, and only their process group finds them.
func adoptOrphans(*syscall.SysProcAttr) error { return nil }

// parents maps each running process to its parent.
func parents() map[int]int {
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	table := map[int]int{}
	for _, process := range processes {
		table[int(process.Proc.P_pid)] = int(process.Eproc.Ppid)
	}
	return table
}
