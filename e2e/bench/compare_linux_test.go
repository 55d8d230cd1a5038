package bench

import (
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"troika/e2e/rig"
)

var rounds = flag.Int("rounds", 9, "how many times each side of a ratio is timed")

func TestMain(m *testing.M) { rig.Main(m, "mcp", "claude") }

// compare times both sides in turns, after one round that warms them up, and
// reports the ratio of their medians beside the most that it should be.
func compare(b *testing.B, target float64, troika, baseline func() time.Duration) {
	b.Helper()
	var ours, theirs []time.Duration
	for range *rounds + 1 {
		ours, theirs = append(ours, troika()), append(theirs, baseline())
	}
	took, usual := median(ours[1:]), median(theirs[1:])
	b.ReportMetric(took.Seconds()*1000, "troika-ms")
	b.ReportMetric(usual.Seconds()*1000, "baseline-ms")
	reportRatio(b, target, took.Seconds()/usual.Seconds())
}

func reportRatio(b *testing.B, target, ratio float64) {
	b.Helper()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ratio, "ratio")
	b.ReportMetric(target, "target")
	if ratio > target {
		b.Log("missed the target")
	}
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

func timed(work func()) time.Duration {
	began := time.Now()
	work()
	return time.Since(began)
}

// worldOf makes a world whose repository holds the first files of Go's own src
// and test folders, which have about 15,000 between them.
func worldOf(b *testing.B, files int) *rig.World {
	b.Helper()
	w := rig.NewWorld(b)
	output, err := exec.Command("go", "env", "GOROOT").Output()
	require.NoError(b, err)
	source := os.DirFS(strings.TrimSpace(string(output)))
	for _, dir := range []string{"src", "test"} {
		require.NoError(b, fs.WalkDir(source, dir, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || files == 0 || !entry.Type().IsRegular() {
				return err
			}
			content, err := fs.ReadFile(source, name)
			w.Write(filepath.FromSlash(name), string(content))
			files--
			return err
		}))
	}
	w.Git("config", "gc.auto", "0")
	w.Git("add", "--all", "--force")
	w.Git("commit", "--quiet", "--message", "Add the sources")
	return w
}
