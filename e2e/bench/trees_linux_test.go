package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"troika/e2e/rig"
	"troika/router/task"
)

// Each harness prints the time: one as it starts, the other as it ends.
const clockAdapters = `adapters:
  starter: {kind: headless-subprocess, bin: date, args: ["+%s%N"]}
  editor: {kind: headless-subprocess, bin: sh, args: [-c, "sleep 0.2; ` + edit + `; exec date +%s%N"]}
`

const edit = "date +%N >> README.md; date +%N >> src/archive/tar/reader.go; date +%N > src/archive/new.go"

func BenchmarkTrees(b *testing.B) {
	for _, size := range []struct {
		files int
		start float64
	}{{1000, 0.6}, {15000, 0.1}} {
		b.Run(fmt.Sprint(size.files, "-files"), func(b *testing.B) {
			w := trees{worldOf(b, size.files), b}
			w.Config(clockAdapters)
			b.Run("start", func(b *testing.B) { compare(b, size.start, w.startWithSpare, w.addWorktree) })
			b.Run("capture", func(b *testing.B) { compare(b, 2, w.capture, w.addAndDiff()) })
			b.Run("start-after-an-edit", func(b *testing.B) {
				compare(b, size.start, func() time.Duration {
					w.Write("src/archive/tar/writer.go", time.Now().String())
					return w.startWithSpare()
				}, w.addWorktree)
			})
			b.Run("start-without-a-spare", func(b *testing.B) {
				compare(b, 1.2, func() time.Duration {
					require.Zero(b, w.Troika("gc").Code)
					return w.start()
				}, w.addWorktree)
			})
		})
	}
}

type trees struct {
	*rig.World
	b *testing.B
}

// start is the time from typing `troika run` to the harness's first instruction, in its sandbox.
func (w trees) start() time.Duration {
	typed := time.Now()
	done := w.Expect(task.Answered, "run", "--adapter", "starter", "Say when you started")
	defer w.quieten(done)
	return w.printedTime(done).Sub(typed)
}

func (w trees) startWithSpare() time.Duration {
	time.Sleep(100 * time.Millisecond) // A person is not this quick after saving a file.
	return w.start()
}

// capture is the time from the harness's exit until `troika run` has returned with the change to review.
func (w trees) capture() time.Duration {
	done := w.Expect(task.Review, "run", "--adapter", "editor", "Edit three files")
	defer w.quieten(done)
	return time.Since(w.printedTime(done))
}

func (w trees) printedTime(done task.Task) time.Time {
	nanoseconds, err := strconv.ParseInt(done.Summary, 10, 64)
	require.NoError(w.b, err)
	return time.Unix(0, nanoseconds)
}

// quieten discards a task and waits for the engine's background work, which would slow the other side.
func (w trees) quieten(done task.Task) {
	w.Expect(task.Discarded, "discard", string(done.ID))
	w.awaitIdle()
}

func (w trees) awaitIdle() {
	stat := fmt.Sprintf("/proc/%d/stat", w.EnginePID())
	w.Until("the engine is idle", func() bool {
		before := w.Read(stat)
		time.Sleep(250 * time.Millisecond)
		return len(w.Processes()) == 1 && w.Read(stat) == before
	})
}

func (w trees) addWorktree() time.Duration {
	dir := filepath.Join(w.Root, "worktree")
	defer w.Git("worktree", "remove", "--force", dir)
	return timed(func() { w.Git("worktree", "add", "--quiet", "--detach", dir) })
}

// addAndDiff times git on the same edit, in a worktree whose index is up to date.
func (w trees) addAndDiff() func() time.Duration {
	dir, err := os.MkdirTemp(w.Root, "edited")
	require.NoError(w.b, err)
	w.Git("worktree", "add", "--quiet", "--detach", dir)
	time.Sleep(time.Second) // Git reads again every file that is as new as its index.
	return func() time.Duration {
		w.Git("-C", dir, "reset", "--quiet", "--hard")
		shell := exec.Command("sh", "-c", edit)
		shell.Dir = dir
		require.NoError(w.b, shell.Run())
		return timed(func() {
			w.Git("-C", dir, "add", "-A")
			w.Git("-C", dir, "diff", "--cached")
		})
	}
}
