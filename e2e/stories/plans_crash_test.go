package stories

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"troika/router/plan"
	"troika/router/task"
)

var (
	graphs    = flag.Int("graphs", 3, "how many random plans to run through failures and kills")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first of them")
)

// Each leaf notes which leaves' files it was given. Those must be exactly its ancestors.
func TestRandomPlansSurviveFailuresAndKills(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+uint64(*graphs); seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 8))
			w, shared := planWorld(t, "")
			var written plan.Plan
			ancestors, expected := map[string]map[string]bool{}, map[string]task.LeafState{}
			for i := range 10 + random.IntN(10) {
				leaf := plan.Leaf{ID: fmt.Sprintf("n%02d", i)}
				leaf.Prompt = fmt.Sprintf("echo %s >> $SHARED/runs; mkdir -p out; rm -f out/%[1]s; SAW=$(ls out); echo $SAW > out/%[1]s", leaf.ID)
				ancestors[leaf.ID], expected[leaf.ID] = map[string]bool{}, task.LeafDone
				if random.IntN(7) == 0 && i > 0 { // one leaf passes, so that there is something to land
					leaf.Checks, expected[leaf.ID] = []string{"false"}, task.LeafFailed
				}
				for _, earlier := range written.Leaves {
					if random.IntN(5) != 0 {
						continue
					}
					leaf.Needs, ancestors[leaf.ID][earlier.ID] = append(leaf.Needs, earlier.ID), true
					if maps.Copy(ancestors[leaf.ID], ancestors[earlier.ID]); expected[earlier.ID] != task.LeafDone {
						expected[leaf.ID] = task.LeafPending
					}
				}
				written.Leaves = append(written.Leaves, leaf)
			}
			text, err := json.Marshal(written)
			require.NoError(t, err)
			runs := func(id string) int { return strings.Count(w.Read(filepath.Join(shared, "runs")), id) }

			w.Task("plan", "run", "-d", planFile(w, string(text)))
			runsWhenDone := map[string]int{}
			for range 4 {
				// Going by progress and not by time, the kills are as spread out on a slow machine as on a fast one.
				due := runs("\n") + random.IntN(6)
				w.Until("more leaves have run, or the last", func() bool {
					shown, _ := w.Task("show")
					return runs("\n") >= due || !shown.State.UnderWay()
				})
				time.Sleep(time.Duration(random.IntN(20)) * time.Millisecond)
				w.KillEngine()
				after, _ := w.Task("show")
				require.Contains(t, []task.State{task.Interrupted, task.Failed, task.Review}, after.State, after.Error)
				for _, leaf := range after.Leaves {
					require.NotEqual(t, task.LeafRunning, leaf.State)
					if _, seen := runsWhenDone[leaf.ID]; leaf.State == task.LeafDone && !seen {
						runsWhenDone[leaf.ID] = runs(leaf.ID)
					}
				}
				if after.State == task.Interrupted {
					w.Expect(task.Queued, "resume")
				}
			}

			final, _ := w.Task("wait")
			var done []string
			for _, leaf := range final.Leaves {
				require.Equal(t, expected[leaf.ID], leaf.State, "%s: %s; the plan is %s: %s", leaf.ID, leaf.Error, final.State, final.Error)
				if leaf.State == task.LeafDone {
					done = append(done, "out/"+leaf.ID)
				}
			}
			for id, count := range runsWhenDone {
				require.Equal(t, count, runs(id), "%s ran again after it was done", id)
			}
			w.Expect(task.Landed, "land", "--anyway")
			require.Equal(t, done, strings.Fields(w.Git("show", "--format=", "--name-only")))
			for _, file := range done {
				require.Equal(t, strings.Join(slices.Sorted(maps.Keys(ancestors[filepath.Base(file)])), " ")+"\n", w.Read(file), file)
			}
		})
	}
}
