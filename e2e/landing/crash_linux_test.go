package landing

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"troika/e2e/rig"
	"troika/router/task"
)

var (
	kills = flag.Int("kills", 24, "how often the engine is killed at a random moment")
	seed  = flag.Uint64("seed", 1, "the seed of those moments")
)

// crash kills the engine, or as a power cut would, every process of the world. It returns once they and the command are gone.
func (s story) crash(engine int, everything bool, command *exec.Cmd) {
	var killed []int
	for victims := []rig.Process{{PID: engine}}; len(victims) > 0; {
		for _, p := range victims {
			_ = syscall.Kill(p.PID, syscall.SIGKILL) // it may have ended by itself
			killed = append(killed, p.PID)
		}
		if victims = nil; everything {
			victims = s.Processes()
		}
	}
	_ = command.Wait() // it may have finished in time
	s.Until("the killed to be gone", func() bool {
		return !slices.ContainsFunc(killed, func(pid int) bool { return syscall.Kill(pid, 0) == nil })
	})
}

func TestACrashLeavesNoHarnessAndLosesNoWork(t *testing.T) {
	s := begin(t, "")
	sent, _ := s.Task("run", "--detach", "--adapter", "shell", brief("if [ -e half ]; then touch whole; else echo work >half; setsid sleep 888 & sleep 889; fi"))
	id := string(sent.ID)
	s.Until("the harness's children", func() bool { return s.Started("sleep 888") && s.Started("sleep 889") })

	s.KillEngine()

	s.Expect(task.Interrupted, "show", id)
	require.Contains(t, s.Troika("diff", id).Stdout, "+work")
	s.refused("--anyway", "land", id)
	s.then("resume", id)
	s.Expect(task.Landed, "land", id)
	require.Equal(t, "half\nwhole", s.Git("show", "--format=", "--name-only"))
}

// killer kills the engine somewhere within the time that a command usually takes.
type killer struct {
	story
	random *rand.Rand
	took   map[string]time.Duration
	// outcomes counts, by command, the states that the kills left.
	outcomes map[string]int
	count    int
}

// during runs a command and returns the newest task once the next engine has recovered.
// The first command of each kind is only timed.
func (k *killer) during(goal task.State, args ...string) task.Task {
	engine, command := k.EnginePID(), k.Command(append([]string{"--json"}, args...)...)
	started := time.Now()
	require.NoError(k.t, command.Start())
	if usual, timed := k.took[args[0]]; timed {
		time.Sleep(time.Duration(k.random.Float64() * float64(usual)))
		k.crash(engine, k.random.IntN(5) == 0, command)
		k.count++
	} else {
		require.NoError(k.t, command.Wait())
		k.took[args[0]] = time.Since(started)
	}
	var rows []task.Row
	k.JSON(&rows, "ls")
	newest := slices.MaxFunc(rows, func(a, b task.Row) int { return a.Created.Compare(b.Created) })
	// A command that had not yet reached the dead engine has started the next one.
	shown, _ := k.Task("wait", string(newest.ID))
	k.outcomes[args[0]+" "+string(shown.State)]++
	// However busy the machine gets, about two kills in three come before the command has had its effect.
	if shown.State == goal {
		k.took[args[0]] = k.took[args[0]] * 8 / 10
	} else {
		k.took[args[0]] = k.took[args[0]] * 11 / 10
	}
	k.Until("the harness to be gone", func() bool {
		return !slices.ContainsFunc(k.Processes(), func(p rig.Process) bool { return strings.Contains(p.Command, "sleep 999") })
	})
	return shown
}

func TestKillsAtRandomMomentsLoseNothingAndLandNothingTwice(t *testing.T) {
	k := &killer{story: begin(t, ""), random: rand.New(rand.NewPCG(*seed, 0)), took: map[string]time.Duration{}, outcomes: map[string]int{}}
	defer func() { t.Logf("-seed %d, %d kills: %v", *seed, k.count, k.outcomes) }()
	k.makeBusy()
	mine := k.uncommitted()
	k.Expect(task.Landed, "land", k.review("mkdir -p many; cd many; seq 60 | xargs touch"))
	for round := 1; k.count < *kills; round++ {
		mark, before, tip := fmt.Sprint("round ", round), k.possessions(), k.Git("rev-parse", "HEAD")
		// Every third change is to the user's own untracked file, so it goes to the working files only.
		filesOnly := round%3 == 0
		script := fmt.Sprintf("sleep 999 >/dev/null 2>&1 & echo %s | tee many/* >new%d; %s", mark, round, editLine("10 "+mark))
		if filesOnly {
			script += "; echo " + mark + " >notes.txt"
		}
		id := k.runToReview(script, mark)
		require.Equal(t, before, k.possessions())

		requireLanded := func(landed task.Task) {
			require.Equal(t, task.Landed, landed.State, landed.Error)
			require.Equal(t, numbered("1 staged", "10 "+mark, "20 unstaged"), k.Read("a"))
			require.Equal(t, strings.Repeat(mark+"\n", 2), k.Read("many/1")+k.Read("many/60"))
			if require.Equal(t, filesOnly, landed.Commit == nil); !filesOnly {
				require.Equal(t, *landed.Commit+"\n"+tip, k.Git("rev-parse", "HEAD", "HEAD~"))
				require.Equal(t, k.Git("rev-parse", "HEAD", "--branches")+"\n"+mine, k.possessions())
			}
		}
		shown := k.during(task.Landed, "land", id)
		if shown.State == task.Review {
			require.Equal(t, before, k.possessions())
			shown, _ = k.Task("land", id)
		}
		requireLanded(shown)

		if shown = k.during(task.Review, "undo", id); shown.State == task.Landed {
			requireLanded(shown)
			shown, _ = k.Task("undo", id)
		}
		require.Equal(t, task.Review, shown.State, shown.Error)
		require.Equal(t, before, k.possessions())
		if round%3 == 1 {
			requireLanded(k.Expect(task.Landed, "land", id))
		} else {
			k.Expect(task.Discarded, "discard", id)
		}
	}
	k.Git("fsck", "--full")
}

func (k *killer) runToReview(script, mark string) string {
	shown := k.during(task.Review, "run", "--adapter", "shell", brief(script))
	id := string(shown.ID)
	switch shown.State {
	case task.Landed, task.Discarded: // The kill came before the task was taken.
		return k.review(script)
	case task.Interrupted:
		if written, _ := os.ReadFile(filepath.Join(shown.Worktree, "many/1")); string(written) == mark+"\n" {
			require.Contains(k.t, k.Troika("diff", id).Stdout, "+"+mark)
		}
		shown = k.then("resume", id)
	}
	require.Equal(k.t, task.Review, shown.State, shown.Error)
	return id
}
