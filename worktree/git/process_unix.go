//go:build unix

package git

import (
	"os/exec"
	"syscall"
)

// prepare stops git with a signal that lets it remove its lock files. The signal
// goes to its whole session, so that no hook or filter holds the output open;
// a session also has no terminal for ssh or gpg to wait on.
func prepare(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
}
