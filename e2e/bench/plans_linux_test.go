package bench

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"troika/router/plan"
	"troika/router/task"
)

var leaves = flag.Int("leaves", 256, "the size of a plan; its growth is measured at ten times that")

// Each leaf adds a line to the file that its prompt names.
const leafAdapter = `concurrency: 4
adapters:
  writer: {kind: cli-stdin, bin: sh, args: [-c, 'while read -r line || [ -n "$line" ]; do file=$line; done; echo $file >> $file']}
`

// shellLoop does by hand what a plan's leaves do, four at a time. Merges take turns.
const shellLoop = `xargs -P 4 -I FILE sh -ec '
	tree=$0/$$
	flock $0/lock git worktree add --quiet --detach --no-checkout $tree $1
	git -C $tree reset --quiet --hard
	echo FILE > $tree/FILE
	git -C $tree add FILE
	git -C $tree commit --quiet --message FILE
	flock $0/lock git merge --quiet --no-edit $(git -C $tree rev-parse HEAD)
	git worktree remove $tree' "$0" "$1"`

// shape says which earlier leaves a leaf needs.
type shape struct {
	name string
	// files, if not 0, makes leaves share that many, or the cost would be that of a growing repository.
	files int
	needs func(leaf, count int) (from, to int)
}

var shapes = []shape{
	{"wide", 0, func(int, int) (int, int) { return 0, 0 }},
	{"chain", 16, func(leaf, _ int) (int, int) { return max(leaf-1, 0), leaf }},
	// Each sixteenth leaf joins the fifteen before it, and the last joins all.
	{"fan-in", 0, func(leaf, count int) (int, int) {
		switch {
		case leaf == count-1:
			return 0, leaf
		case leaf%16 == 15:
			return leaf - 15, leaf
		}
		return 0, 0
	}},
}

// BenchmarkPlan times a plan of trivial leaves against the same work in a shell loop.
func BenchmarkPlan(b *testing.B) {
	w := planWorld(b)
	start, file := w.Git("rev-parse", "HEAD"), w.writePlan(*leaves, shapes[0])
	defer func(usual int) { *rounds = usual }(*rounds)
	*rounds = min(*rounds, 3) // each is long
	compare(b, 0.5, func() time.Duration {
		took := timed(func() { require.Equal(b, *leaves, w.Expect(task.Review, "plan", "run", file).Change.Files) })
		w.awaitIdle()
		return took
	}, func() time.Duration {
		defer w.Git("reset", "--quiet", "--hard", start)
		loop := exec.Command("sh", "-c", shellLoop, w.Root, start)
		loop.Dir, loop.Env, loop.Stdin = w.Repo, w.Env, strings.NewReader(strings.Join(w.newFiles(*leaves), "\n"))
		return timed(func() {
			output, err := loop.CombinedOutput()
			require.NoError(b, err, string(output))
		})
	})
}

// BenchmarkPlanGrowth reports the cost of each leaf in a plan, and in one ten times its size.
func BenchmarkPlanGrowth(b *testing.B) {
	for _, shape := range shapes {
		for _, count := range []int{*leaves, 10 * *leaves} {
			b.Run(fmt.Sprint(shape.name, "/", count), func(b *testing.B) {
				w := planWorld(b)
				file := w.writePlan(count, shape)
				engine := w.EnginePID()
				took := timed(func() {
					w.Expect(task.Queued, "plan", "run", "--detach", file)
					// The largest plans outlast one command's patience.
					for w.Troika("wait").Code < 0 {
						continue
					}
				})
				own, children, peakKB := w.engineUse(engine)
				require.Equal(b, cmp.Or(shape.files, count), w.Expect(task.Review, "show").Change.Files)
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(took.Seconds()*1000/float64(count), "ms/leaf")
				b.ReportMetric(own/float64(count), "engine-cpu-ms/leaf")
				b.ReportMetric(children/float64(count), "children-cpu-ms/leaf")
				b.ReportMetric(peakKB/1024, "peak-MB")
			})
		}
	}
}

func planWorld(b *testing.B) trees {
	w := trees{worldOf(b, 1000), b}
	w.Config(leafAdapter)
	return w
}

// newFiles names files that are spread over the repository's folders.
func (w trees) newFiles(count int) []string {
	folders := strings.Fields(w.Git("ls-tree", "-r", "-d", "--name-only", "HEAD"))
	files := make([]string, count)
	for i := range files {
		files[i] = fmt.Sprintf("%s/leaf%d.txt", folders[i%len(folders)], i)
	}
	return files
}

func (w trees) writePlan(count int, of shape) string {
	var written plan.Plan
	files := w.newFiles(cmp.Or(of.files, count))
	for i := range count {
		leaf := plan.Leaf{ID: strconv.Itoa(i), Prompt: files[i%len(files)]}
		for from, to := of.needs(i, count); from < to; from++ {
			leaf.Needs = append(leaf.Needs, strconv.Itoa(from))
		}
		written.Leaves = append(written.Leaves, leaf)
	}
	text, err := json.Marshal(written)
	require.NoError(w.b, err)
	file := filepath.Join(w.Root, "plan.yaml")
	w.Write(file, string(text))
	return file
}

// engineUse returns the CPU milliseconds of the engine and of the programs that it ran, and its peak memory.
func (w trees) engineUse(pid int) (own, children, peakKB float64) {
	const millisecondsPerTick = 10
	proc := fmt.Sprint("/proc/", pid)
	var user, system, childUser, childSystem float64
	_, err := fmt.Sscan(strings.Join(strings.Fields(w.Read(proc + "/stat"))[13:17], " "), &user, &system, &childUser, &childSystem)
	require.NoError(w.b, err)
	_, peak, _ := strings.Cut(w.Read(proc+"/status"), "VmHWM:")
	_, err = fmt.Sscan(peak, &peakKB)
	require.NoError(w.b, err)
	return (user + system) * millisecondsPerTick, (childUser + childSystem) * millisecondsPerTick, peakKB
}
