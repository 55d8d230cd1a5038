package bench

import (
	"database/sql"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	_ "modernc.org/sqlite"

	"troika/e2e/model"
	"troika/e2e/rig"
	"troika/router/task"
)

// engineMiB reads one of the engine's memory figures: VmRSS for now, VmHWM for its peak.
func engineMiB(w *rig.World, pid int, figure string) float64 {
	kilobytes, _ := strconv.ParseFloat(regexp.MustCompile(figure + `:\s+(\d+)`).FindStringSubmatch(w.Read(fmt.Sprintf("/proc/%d/status", pid)))[1], 64)
	return kilobytes / 1024
}

func engineCPU(w *rig.World, pid int) (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	for _, thread := range threads {
		nanoseconds, _ := strconv.ParseInt(strings.Fields(w.Read(thread))[0], 10, 64)
		total += time.Duration(nanoseconds)
	}
	return total
}

// BenchmarkIdleEngine has eight real harnesses wait for an approval. They are not counted.
func BenchmarkIdleEngine(b *testing.B) {
	const window = 30 * time.Second
	w := worldOf(b, 1000)
	server := model.Start(b, model.Run("git tag idle"))
	w.Config(fmt.Sprintf("adapters: {claude-native: {base_url: %q, api_key: scripted-key}}", server.URL))
	for range 8 {
		w.Expect(task.Waiting, "run", "Tag it")
	}
	pid := w.EnginePID()
	time.Sleep(15 * time.Second)
	before := engineCPU(w, pid)
	time.Sleep(window)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(100*(engineCPU(w, pid)-before).Seconds()/window.Seconds(), "%core")
	b.ReportMetric(engineMiB(w, pid, "VmRSS"), "resident-MiB")
	// The rest is the program file itself, which every client shares and the system can drop.
	b.ReportMetric(engineMiB(w, pid, "RssAnon"), "private-MiB")
}

// withPastTasks makes a world that has had this many tasks, each a copy of one real one.
func withPastTasks(b *testing.B, count int) *rig.World {
	w := rig.NewWorld(b)
	w.Config("adapters: {mine: {kind: cli-stdin, bin: touch, args: [new]}}")
	id := w.Expect(task.Review, "run", "Make a file").ID
	w.Expect(task.Discarded, "discard")
	w.Troika("stop")
	db, err := sql.Open("sqlite", filepath.Join(w.TroikaHome, "troika.db"))
	require.NoError(b, err)
	defer db.Close()
	_, err = db.Exec(fmt.Sprintf(`
		CREATE TEMP TABLE copies AS WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d) SELECT lower(hex(randomblob(6))) AS copy FROM n;
		INSERT INTO tasks (id, parent, repo, state, title, version, row) SELECT copy, parent, repo, state, title, 1, replace(row, id, copy) FROM copies, tasks WHERE id = '%[2]s';
		INSERT INTO records SELECT copy, replace(record, id, copy) FROM copies, records WHERE id = '%[2]s';
		INSERT INTO events (task, event) SELECT copy, event FROM copies, events WHERE task = '%[2]s'`, count, id))
	require.NoError(b, err)
	return w
}

// BenchmarkHistory sets each command with 100,000 past tasks against the same with 100.
func BenchmarkHistory(b *testing.B) {
	many, few := withPastTasks(b, 100_000), withPastTasks(b, 100)
	command := func(w *rig.World, args ...string) func() time.Duration {
		return func() time.Duration { return timed(func() { require.Zero(b, w.Troika(args...).Code) }) }
	}
	for _, args := range [][]string{{"ls"}, {"show"}, {"stats"}, {"route", "Fix the test"}, {"run", "Make a file"}} {
		b.Run(args[0], func(b *testing.B) { compare(b, 2, command(many, args...), command(few, args...)) })
	}
	b.Run("search", func(b *testing.B) { compare(b, 1000, command(many, "ls", "nothing"), command(few, "ls", "nothing")) })
	b.Run("export", func(b *testing.B) { compare(b, 1000, command(many, "history"), command(few, "history")) })
	b.Run("engine-start", func(b *testing.B) {
		restart := func(w *rig.World) func() time.Duration {
			return func() time.Duration {
				w.Troika("stop")
				return command(w, "status")()
			}
		}
		compare(b, 2, restart(many), restart(few))
	})
	b.Run("ls-against-git-version", func(b *testing.B) {
		var ours, git []time.Duration
		for range 51 {
			ours = append(ours, command(many, "ls")())
			git = append(git, timed(func() { require.NoError(b, exec.Command("git", "--version").Run()) }))
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric((median(ours)-median(git)).Seconds()*1000, "extra-ms")
		b.ReportMetric(20, "target")
	})
}
