package rig

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"troika/router/task"
)

// Patience bounds every wait. It is generous because test machines are busy.
const Patience = 3 * time.Minute

// Output is what one command printed, and how it exited.
type Output struct {
	Stdout, Stderr string
	Code           int
}

func (o Output) String() string {
	return fmt.Sprintf("exit %d\nstdout: %s\nstderr: %s", o.Code, o.Stdout, o.Stderr)
}

// Command is troika with args, in the repository, not yet started.
func (w *World) Command(args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	w.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, Program(), args...)
	cmd.Dir, cmd.Env = w.Repo, w.Env
	return cmd
}

// Run runs a command from Command to its end.
func (w *World) Run(cmd *exec.Cmd) Output {
	w.t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	code, err := exitCode(cmd.Run())
	require.NoError(w.t, err)
	return Output{stdout.String(), stderr.String(), code}
}

// Troika runs the CLI in the repository.
func (w *World) Troika(args ...string) Output {
	w.t.Helper()
	return w.Run(w.Command(args...))
}

// JSON runs the CLI with --json, decodes what it prints into document and returns its exit code.
func (w *World) JSON(document any, args ...string) int {
	w.t.Helper()
	output := w.Troika(append([]string{"--json"}, args...)...)
	require.NoError(w.t, json.Unmarshal([]byte(output.Stdout), document), "troika %q: %s", args, output)
	return output.Code
}

// Task runs a command that prints a task, and returns the task and the exit code.
// A refused command gives a task that has only its Error.
func (w *World) Task(args ...string) (task.Task, int) {
	w.t.Helper()
	var printed task.Task
	code := w.JSON(&printed, args...)
	return printed, code
}

// Expect runs a command that prints a task, which must be in state.
func (w *World) Expect(state task.State, args ...string) task.Task {
	w.t.Helper()
	printed, _ := w.Task(args...)
	if printed.State != state {
		var timeline string
		if printed.ID != "" {
			timeline = w.Troika("logs", string(printed.ID)).Stdout
		}
		w.t.Fatalf("troika %.200q: the task is %q, want %q\nerror: %s\napproval: %+v\n%.5000s", args, printed.State, state, printed.Error, printed.Approval, timeline)
	}
	return printed
}

// Await shows a task again and again until it is in one of the states.
func (w *World) Await(id task.ID, states ...task.State) (shown task.Task) {
	w.t.Helper()
	w.Until(fmt.Sprintf("task %s to be %v", id, states), func() bool {
		shown, _ = w.Task("show", string(id))
		return slices.Contains(states, shown.State)
	})
	return shown
}

// Until waits for a condition, and fails the test when Patience runs out.
func (w *World) Until(what string, condition func() bool) {
	w.t.Helper()
	if !within(Patience, condition) {
		w.t.Fatalf("gave up waiting for %s", what)
	}
}

// StayInOneDay waits out a midnight that is near, at which a day's budget would start anew.
func StayInOneDay() {
	year, month, day := time.Now().Date()
	if left := time.Until(time.Date(year, month, day+1, 0, 0, 0, 0, time.Local)); left < Patience {
		time.Sleep(left + time.Second)
	}
}

func within(limit time.Duration, condition func() bool) bool {
	deadline := time.Now().Add(limit)
	for pause := 10 * time.Millisecond; !condition(); pause = min(2*pause, 400*time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}
