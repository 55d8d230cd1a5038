package bench

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"troika/router/task"
)

// BenchmarkLanding times `troika land`, from typed to returned, against applying and committing the same patch by hand.
func BenchmarkLanding(b *testing.B) {
	for _, files := range []int{1000, 15000} {
		b.Run(fmt.Sprint(files, "-files"), func(b *testing.B) {
			w := trees{worldOf(b, files), b}
			w.Config(clockAdapters)
			patch := filepath.Join(w.Root, "change.patch")
			// Git reads again every file that is as new as its index, which would slow either side.
			rest := func() {
				w.awaitIdle()
				time.Sleep(time.Second)
				w.Git("update-index", "--refresh")
			}
			compare(b, 1.5, func() time.Duration {
				id := string(w.Expect(task.Review, "run", "--adapter", "editor", "Edit three files").ID)
				w.Write(patch, w.Troika("diff", id).Stdout)
				rest()
				return timed(func() { require.Zero(b, w.Troika("land", id).Code) })
			}, func() time.Duration {
				w.Git("reset", "--quiet", "--hard", "HEAD~")
				rest()
				return timed(func() {
					w.Git("apply", "--3way", patch)
					w.Git("add", "-A")
					w.Git("commit", "--quiet", "--message", "Edit three files")
				})
			})
		})
	}
}
