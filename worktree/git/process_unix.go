//go:build unix

package git

import (
	"fmt"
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

// runTethered runs cmd beside a guard, which ends cmd's session when its own input
// ends. Only this process's death does that: otherwise the guard is killed first.
func runTethered(cmd *exec.Cmd) error {
	guard := exec.Command("/bin/sh", "-c", `read group && ! read _ && kill -s TERM -- "-$group"`)
	guard.Env, guard.SysProcAttr = []string{}, &syscall.SysProcAttr{Setsid: true}
	input, err := guard.StdinPipe()
	if err != nil {
		return err
	}
	if err := guard.Start(); err != nil {
		return err
	}
	defer func() {
		_ = guard.Process.Kill()
		_ = guard.Wait()
	}()
	if err := cmd.Start(); err != nil {
		return err
	}
	fmt.Fprintln(input, cmd.Process.Pid)
	return cmd.Wait()
}
