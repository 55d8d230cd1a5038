package bench

import (
	"fmt"
	"io"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"troika/e2e/rig"
	"troika/router/task"
)

// BenchmarkScale times each kind of large input against a tenth of it, each on a
// new engine, and gives that engine's peak memory. Ten times the input should cost
// at most about ten times the time.
func BenchmarkScale(b *testing.B) {
	for _, input := range []struct {
		name string
		size int
		// prepare readies a world and returns what to time.
		prepare func(w *rig.World, size int) func()
	}{
		{"files", 100_000, func(w *rig.World, files int) func() {
			scatter(w, files)
			w.Git("config", "gc.auto", "0")
			w.Commit("Add many files")
			return wholeLoop(b, w, "echo x >> README.md")
		}},
		{"moved-files", 50_000, func(w *rig.World, files int) func() {
			for i := range files {
				w.Write(fmt.Sprintf("flat/%d.txt", i), fmt.Sprintln("file", i))
			}
			w.Git("config", "gc.auto", "0")
			w.Commit("Add one large folder")
			return wholeLoop(b, w, "mv flat moved")
		}},
		{"untracked-files", 20_000, func(w *rig.World, files int) func() {
			scatter(w, files)
			return wholeLoop(b, w, "echo x >> README.md")
		}},
		{"changed-files", 20_000, func(w *rig.World, files int) func() {
			return wholeLoop(b, w, fmt.Sprintf("for a in $(seq %d); do mkdir $a; for b in $(seq 100); do echo $a $b > $a/$b; done; done", files/100))
		}},
		{"line-MB", 100, func(w *rig.World, megabytes int) func() {
			return wholeLoop(b, w, fmt.Sprintf("head -c %dM /dev/zero | tr -c x x; echo x >> README.md", megabytes))
		}},
		{"log-MB", 100, func(w *rig.World, megabytes int) func() {
			return wholeLoop(b, w, fmt.Sprintf("yes a line of a harness that has a great deal to say | head -c %dM; echo; echo x >> README.md", megabytes))
		}},
		{"claude-log-MB", 100, claudeStream.log(b)},
		{"acp-log-MB", 100, acpStream.log(b)},
		{"claude-message-MB", 60, claudeStream.message(b)},
		{"acp-message-MB", 60, acpStream.message(b)},
		{"binary-MB", 500, func(w *rig.World, megabytes int) func() {
			return wholeLoop(b, w, fmt.Sprintf("head -c %dM /dev/urandom > big.bin", megabytes))
		}},
		{"tasks-at-once", 70, func(w *rig.World, tasks int) func() {
			w.Config("concurrency: 70\nadapters: {mine: {kind: cli-stdin, bin: touch, args: ['{{RUN_ID}}']}}")
			return func() {
				var all sync.WaitGroup
				for range tasks {
					all.Go(func() { w.Expect(task.Landed, "run", "--land", "Make a file") })
				}
				all.Wait()
			}
		}},
	} {
		b.Run(fmt.Sprint(input.size, "-", input.name), func(b *testing.B) {
			measure := func(size int) (took time.Duration, peak float64) {
				w := rig.NewWorld(b)
				work, pid := input.prepare(w, size), w.EnginePID()
				defer w.Troika("stop")
				syscall.Sync() // or writing out the input would be timed too
				return timed(work), engineMiB(w, pid, "VmHWM")
			}
			var tenths, wholes []time.Duration
			var tenthPeak, peak float64
			for range min(*rounds, 3) {
				took, used := measure(input.size / 10)
				tenths, tenthPeak = append(tenths, took), max(tenthPeak, used)
				took, used = measure(input.size)
				wholes, peak = append(wholes, took), max(peak, used)
			}
			reportRatio(b, 10, median(wholes).Seconds()/median(tenths).Seconds())
			b.ReportMetric(median(wholes).Seconds(), "s")
			b.ReportMetric(peak, "peak-MiB")
			b.ReportMetric(tenthPeak, "tenth-peak-MiB")
		})
	}
}

func scatter(w *rig.World, files int) {
	for i := range files {
		w.Write(fmt.Sprintf("many/%d/%d/%d.txt", i/2500, i/50, i), fmt.Sprintln("file", i))
	}
}

// wholeLoop is a first task from run to land, with its diff and timeline read on the way.
func wholeLoop(b *testing.B, w *rig.World, script string) func() {
	return loopOf(b, w, "cli-stdin", script)
}

// loopOf is wholeLoop with a script that plays this kind of adapter.
func loopOf(b *testing.B, w *rig.World, kind, script string) func() {
	w.Config(fmt.Sprintf("adapters: {mine: {kind: %s, bin: sh, args: [-c, %q]}}", kind, script))
	return func() {
		w.Expect(task.Review, "run", "Do it")
		for _, look := range []string{"diff", "logs"} {
			cmd := w.Command(look)
			cmd.Stdout = io.Discard
			require.NoError(b, cmd.Run())
		}
		w.Expect(task.Landed, "land", "-m", "Do it")
	}
}
