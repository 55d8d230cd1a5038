package git

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// prepare keeps git from flashing a console window.
func prepare(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
}

// runTethered only runs cmd: Windows has no session to end.
func runTethered(cmd *exec.Cmd) error { return cmd.Run() }
