package rig

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
)

// Process is a running program that belongs to a world.
type Process struct {
	PID     int
	Command string
}

// Processes lists the programs whose folder or environment lies in this world.
func (w *World) Processes() []Process {
	entries, err := os.ReadDir("/proc")
	require.NoError(w.t, err)
	var found []Process
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil || pid == os.Getpid() {
			continue
		}
		// A process that ends while it is being read has none of these.
		dir, _ := os.Readlink(fmt.Sprintf("/proc/%d/cwd", pid))
		env, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
		command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
		if strings.Contains(dir+"/"+string(env), w.Root+"/") {
			found = append(found, Process{pid, strings.TrimSpace(strings.ReplaceAll(string(command), "\x00", " "))})
		}
	}
	return found
}

// Running reports whether a program of this world has text in its command line.
func (w *World) Running(text string) bool {
	return slices.ContainsFunc(w.Processes(), func(p Process) bool { return strings.Contains(p.Command, text) })
}

// Started reports whether a program of this world has exactly this command line.
func (w *World) Started(command string) bool {
	return slices.ContainsFunc(w.Processes(), func(p Process) bool { return p.Command == command })
}

// EnginePID returns the engine's process id.
func (w *World) EnginePID() int {
	w.t.Helper()
	var status struct{ PID int }
	w.JSON(&status, "status")
	require.Positive(w.t, status.PID)
	return status.PID
}

// KillEngine ends the engine as a crash would, and waits until nothing of it is left.
func (w *World) KillEngine() {
	w.t.Helper()
	engine, err := os.FindProcess(w.EnginePID())
	require.NoError(w.t, err)
	require.NoError(w.t, engine.Kill())
	// Its socket stays open, unseen, for as long as one of its threads waits for the disk.
	w.Until("the engine has ended", func() bool {
		threads, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", engine.Pid))
		return len(threads) <= 1
	})
	w.awaitGone(func(Process) bool { return true })
}

// OnlyEngineLeft fails the test unless every other program of this world ends.
func (w *World) OnlyEngineLeft() {
	w.t.Helper()
	engine := w.EnginePID()
	w.awaitGone(func(p Process) bool { return p.PID != engine })
}

func (w *World) awaitGone(counts func(Process) bool) {
	w.t.Helper()
	var left []Process
	within(time.Minute, func() bool {
		left = slices.DeleteFunc(w.Processes(), func(p Process) bool { return !counts(p) })
		return len(left) == 0
	})
	require.Empty(w.t, left, "processes were left running")
}
