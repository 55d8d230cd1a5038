//go:build unix

package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"
)

const (
	helperFlag = "--troika-sandbox-helper"
	// lifelineFD carries a byte to interrupt the program. Its end of file, which
	// the engine's death gives too, kills the program.
	lifelineFD = 3
	// The reaper hands these on to its child as 3 and up.
	firstPassedFD = 4
)

var helpersReady bool

// Init runs this program as one of the sandbox's helpers when it was started as
// one, and then never returns. Call it first in main, and in TestMain.
func Init() {
	helpersReady = true
	if len(os.Args) < 4 || os.Args[1] != helperFlag {
		return
	}
	// Death signals and Landlock both belong to a thread.
	runtime.LockOSThread()
	code, err := runHelper(os.Args[2], os.Args[3:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "sandbox:", err)
	}
	os.Exit(code)
}

func runHelper(mode string, argv []string) (int, error) {
	switch mode {
	case "reaper":
		return runReaper(argv, 1)
	case "reaper-with-rules":
		return runReaper(argv, 2)
	}
	return runSystemHelper(mode, argv)
}

func helperProgram(find func() (string, error)) (string, error) {
	if !helpersReady {
		return "", errors.New("this program does not call sandbox.Init")
	}
	return find()
}

// startReaped runs the command, behind wrapper, as the child of a second copy of
// this program, which ends all its descendants when it or the engine ends.
func (job *launch) startReaped(wrapper []string, rules ...*os.File) (*Process, error) {
	self, err := helperProgram(selfProgram)
	if err != nil {
		return nil, err
	}
	mode := "reaper"
	if len(rules) > 0 {
		mode = "reaper-with-rules"
	}
	cmd := exec.Command(self, append(append([]string{helperFlag, mode}, wrapper...), job.announced()...)...)
	cmd.Env, cmd.Dir, cmd.SysProcAttr = job.env, job.policy.Tree, &syscall.SysProcAttr{Setsid: true}
	readers, writers, err := pipes(2)
	if err != nil {
		return nil, err
	}
	defer closeAll(readers...)
	lifeline, ready := writers[0], readers[1]
	cmd.ExtraFiles = append([]*os.File{readers[0], writers[1]}, rules...)
	p, err := newProcess(cmd, job.merge)
	if err != nil {
		closeAll(writers...)
		return nil, err
	}
	err = cmd.Start()
	closeAll(append(p.childEnds, writers[1])...)
	p.interrupt = func() { _, _ = lifeline.Write([]byte{0}) }
	p.kill = func() { lifeline.Close() }
	go func() {
		_ = cmd.Wait()
		lifeline.Close()
		p.finish(stateCode(cmd.ProcessState))
	}()
	if err != nil {
		return nil, err
	}
	return p.awaitAnnouncement(ready)
}

func runReaper(argv []string, passed int) (int, error) {
	syscall.CloseOnExec(lifelineFD)
	outliveSignals()
	attributes := &syscall.SysProcAttr{Setpgid: true}
	if err := adoptOrphans(attributes); err != nil {
		return 1, err
	}
	cmd, err := startChild(argv, inherited(firstPassedFD, passed), attributes)
	if err != nil {
		return 1, err
	}
	child := cmd.Process.Pid
	go func() {
		lifeline := os.NewFile(lifelineFD, "lifeline")
		for {
			if n, _ := lifeline.Read(make([]byte, 1)); n == 0 {
				killDescendants(child)
				return
			}
			_ = syscall.Kill(-child, syscall.SIGINT)
		}
	}()
	code := reapUntil(child)
	_ = syscall.Kill(-child, syscall.SIGKILL)
	for {
		pid, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil)
		if errors.Is(err, syscall.ECHILD) {
			return code, nil
		}
		if pid == 0 {
			killDescendants(child)
			_, _ = syscall.Wait4(-1, nil, 0, nil)
		}
	}
}

// reapUntil collects children, adopted ones too, until this one has ended.
func reapUntil(child int) int {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		if pid == child || errors.Is(err, syscall.ECHILD) {
			return exitCode(status)
		}
	}
}

func killDescendants(group int) {
	children := map[int][]int{}
	for pid, parent := range parents() {
		children[parent] = append(children[parent], pid)
	}
	_ = syscall.Kill(-group, syscall.SIGKILL)
	for queue := children[os.Getpid()]; len(queue) > 0; queue = queue[1:] {
		pid := queue[0]
		_ = syscall.Kill(pid, syscall.SIGKILL)
		queue = append(queue, children[pid]...)
		delete(children, pid)
	}
}

// outliveSignals catches them rather than ignoring them, which a child would inherit.
func outliveSignals() {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
}

// inherited returns descriptors that this helper was started with.
func inherited(first, count int) []*os.File {
	var files []*os.File
	for fd := first; fd < first+count; fd++ {
		syscall.CloseOnExec(fd)
		files = append(files, os.NewFile(uintptr(fd), "inherited"))
	}
	return files
}

// startChild hands this helper's streams and files over to argv.
func startChild(argv []string, files []*os.File, attributes *syscall.SysProcAttr) (*exec.Cmd, error) {
	defer closeAll(append(files, os.Stdin, os.Stdout)...)
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.ExtraFiles, cmd.SysProcAttr = files, attributes
	return cmd, cmd.Start()
}
