package sandbox

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// guardScript reads bwrap's status lines, the first of which is { "child-pid": N, ... }.
// When they end it kills that child, or its own process group if it learnt of none.
const guardScript = `IFS=' ,' read _ _ child _; while read _; do :; done; kill -9 ${child:-0}`

// guard closes the two gaps in bwrap's --die-with-parent: its child sets the death
// signal only after starting the program, and before that can wait for ever for a
// parent that has gone. bwrap joins the guard's process group.
type guard struct {
	cmd    *exec.Cmd
	status *os.File
}

func startGuard() (guard, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return guard{}, err
	}
	defer reader.Close()
	cmd := exec.Command("/bin/sh", "-c", guardScript)
	cmd.Stdin, cmd.Env, cmd.Dir, cmd.SysProcAttr = reader, []string{}, "/", &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		writer.Close()
		return guard{}, fmt.Errorf("start the sandbox's guard: %w", err)
	}
	return guard{cmd, writer}, nil
}

func (g guard) dismiss() {
	_ = g.cmd.Process.Kill()
	_ = g.cmd.Wait()
}

// onOwnThread runs work on a thread that ends with it. That is never the main
// thread, which cannot end and whose restrictions stand for the whole process.
func onOwnThread(work func()) {
	runtime.LockOSThread()
	if unix.Gettid() != os.Getpid() {
		work()
		return
	}
	defer runtime.UnlockOSThread()
	moved := make(chan struct{})
	go onOwnThread(func() {
		close(moved)
		work()
	})
	<-moved
}

// namespace is the sandbox's first process. All the others die with it.
type namespace struct{ pid, pidfd int }

func openNamespace(info *os.File) namespace {
	var report struct {
		Pid int `json:"child-pid"`
	}
	if json.NewDecoder(info).Decode(&report) != nil {
		return namespace{pidfd: -1}
	}
	pidfd, _ := unix.PidfdOpen(report.Pid, 0)
	return namespace{pid: report.Pid, pidfd: pidfd}
}

func (n namespace) interrupt() {
	if n.pid > 0 {
		_ = syscall.Kill(-n.pid, syscall.SIGINT)
	}
}

// end returns when the kernel has emptied the namespace, which bwrap does not wait for.
func (n namespace) end() {
	if n.pidfd < 0 {
		return
	}
	defer unix.Close(n.pidfd)
	_ = unix.PidfdSendSignal(n.pidfd, unix.SIGKILL, nil, 0)
	for {
		if _, err := unix.Poll([]unix.PollFd{{Fd: int32(n.pidfd), Events: unix.POLLIN}}, -1); err != unix.EINTR {
			return
		}
	}
}
