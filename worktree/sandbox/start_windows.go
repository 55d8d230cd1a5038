package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"troika/credentials/environ"
)

// killedCode is what the other systems report for a killed program.
const killedCode = 137

// Init does nothing on Windows, which needs no helper. Call it first in main.
func Init() {}

// Shell returns the command that runs script with Git for Windows' sh, or else PowerShell.
func Shell(env environ.Env, script string) Command { return windowsShell(env, script) }

func candidates() []Kind { return []Kind{{mechanism: jobObject}} }

func (Kind) start(job *launch) (*Process, error) {
	cmd, err := job.windowsCommand()
	if err != nil {
		return nil, err
	}
	object, err := newJobObject(job.policy.MemoryMB)
	if err != nil {
		return nil, fmt.Errorf("create a job object: %w", err)
	}
	p, err := newProcess(cmd, job.merge)
	if err != nil {
		_ = windows.CloseHandle(object)
		return nil, err
	}
	if err = cmd.Start(); err == nil {
		if err = resumeInside(object, cmd.Process.Pid); err != nil {
			_ = cmd.Process.Kill()
		}
	}
	closeAll(p.childEnds...)
	// A hidden console takes no Ctrl+C from outside; the end of stdin is the only polite signal.
	p.interrupt, p.kill = func() {}, func() { _ = cmd.Process.Kill() }
	go func() {
		_ = cmd.Wait()
		endJob(object)
		p.finish(cmd.ProcessState.ExitCode())
	}()
	if err != nil {
		return nil, err
	}
	return p, nil
}

func (job *launch) windowsCommand() (*exec.Cmd, error) {
	argv, line := job.argv, ""
	if isBatchFile(argv[0]) {
		if direct, ok := shimCommand(argv[0], job.env); ok {
			argv = append(direct, argv[1:]...)
		} else {
			system, err := windows.GetSystemDirectory()
			if err != nil {
				return nil, err
			}
			if line, err = batchLine(argv); err != nil {
				return nil, err
			}
			argv = []string{filepath.Join(system, "cmd.exe")}
		}
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = workingFolder(job.policy.Tree)
	cmd.Env = job.env
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: line, HideWindow: true, CreationFlags: windows.CREATE_SUSPENDED | windows.CREATE_NO_WINDOW}
	return cmd, nil
}

// workingFolder gives a long path's short name, since no process starts in a folder past MAX_PATH.
func workingFolder(path string) string {
	const prefix = `\\?\`
	long, err := windows.UTF16FromString(prefix + path)
	if err != nil || len(long) < windows.MAX_PATH {
		return path
	}
	short := make([]uint16, len(long))
	if n, err := windows.GetShortPathName(&long[0], &short[0], uint32(len(short))); err != nil || int(n) >= len(short) {
		return path
	}
	return windows.UTF16ToString(short[len(prefix):])
}

// newJobObject returns a job that dies with its handle, and so with the engine.
func newJobObject(memoryMB int) (windows.Handle, error) {
	object, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | windows.JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION
	if memoryMB > 0 {
		limits.BasicLimitInformation.LimitFlags |= windows.JOB_OBJECT_LIMIT_JOB_MEMORY
		limits.JobMemoryLimit = uintptr(memoryMB) << 20
	}
	_, err = windows.SetInformationJobObject(object, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		_ = windows.CloseHandle(object)
	}
	return object, err
}

// resumeInside lets a suspended process run only once it is in the job, so no child of it escapes.
func resumeInside(object windows.Handle, pid int) error {
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE|windows.PROCESS_SUSPEND_RESUME, false, uint32(pid))
	if err != nil {
		return err
	}
	defer windows.CloseHandle(process) //nolint:errcheck // nothing to do about it
	if err := windows.AssignProcessToJobObject(object, process); err != nil {
		return fmt.Errorf("join the job object: %w", err)
	}
	if status, _, _ := windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess").Call(uintptr(process)); status != 0 {
		return fmt.Errorf("resume the program: %w", windows.NTStatus(status))
	}
	return nil
}

// endJob kills what is left, and returns when it is gone and its files are free.
func endJob(object windows.Handle) {
	defer windows.CloseHandle(object) //nolint:errcheck // nothing to do about it
	_ = windows.TerminateJobObject(object, killedCode)
	var accounting struct {
		_               [4]int64
		_, _, active, _ uint32
	}
	for {
		err := windows.QueryInformationJobObject(object, windows.JobObjectBasicAccountingInformation, uintptr(unsafe.Pointer(&accounting)), uint32(unsafe.Sizeof(accounting)), nil)
		if err != nil || accounting.active == 0 {
			return
		}
		time.Sleep(5 * time.Millisecond)
	}
}

// readWaiting has nothing to add: these pipes take no deadline, and end with the job.
func readWaiting(*os.File, []byte) int { return 0 }
