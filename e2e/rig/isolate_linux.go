package rig

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// isolate starts cmd as the first process of new network and process namespaces.
// The stage that it is given is the user to go back to.
func isolate(cmd *exec.Cmd) {
	cmd.Env = append(cmd.Env, stageVariable+"="+strconv.Itoa(os.Getuid()))
	cmd.SysProcAttr = becoming(0)
	cmd.SysProcAttr.Cloneflags |= unix.CLONE_NEWNET | unix.CLONE_NEWPID | unix.CLONE_NEWNS
	cmd.SysProcAttr.Pdeathsig = unix.SIGKILL
}

// becoming runs a child as user, through a user namespace when that is not who we are.
func becoming(user int) *syscall.SysProcAttr {
	if user == os.Getuid() {
		return &syscall.SysProcAttr{}
	}
	return &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: user, HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: user, HostID: os.Getgid(), Size: 1}},
	}
}

// supervise is the namespaces' init: it readies them, runs the program and reaps orphans.
func supervise() (int, error) {
	user, err := strconv.Atoi(os.Getenv(stageVariable))
	if err != nil {
		return 0, err
	}
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return 0, fmt.Errorf("make mounts private: %w", err)
	}
	if err := unix.Mount("proc", "/proc", "proc", 0, ""); err != nil {
		return 0, fmt.Errorf("mount /proc: %w", err)
	}
	if err := mountSmallDisks(); err != nil {
		return 0, fmt.Errorf("mount small disks: %w", err)
	}
	if err := raiseLoopback(); err != nil {
		return 0, fmt.Errorf("raise loopback: %w", err)
	}
	cmd, err := again()
	if err != nil {
		return 0, err
	}
	cmd.Env, cmd.SysProcAttr = append(os.Environ(), stageVariable+"="+stageInside), becoming(user)
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	for {
		var status unix.WaitStatus
		pid, err := unix.Wait4(-1, &status, 0, nil)
		if err != nil && !errors.Is(err, unix.EINTR) {
			return 0, err
		}
		if pid == cmd.Process.Pid {
			return status.ExitStatus(), nil
		}
	}
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
