package landing

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/router/task"
)

// queue starts a landing and waits until it stands in line for the checks.
func (s story) queue(id string) *exec.Cmd {
	land := s.Command("land", id)
	require.NoError(s.t, land.Start())
	s.Await(task.ID(id), task.Checking)
	// It shows so before it joins the line. A reply waits for the task's lock, which is held until then.
	require.Contains(s.t, s.Troika("reply", id, "Wait").Stderr, "is being landed")
	return land
}

func (s story) commitFile(name string) {
	s.Write(name, name)
	s.Commit("Add " + name)
}

func TestTheChecksRunAgainOnlyAfterAMerge(t *testing.T) {
	s := begin(t, "")
	gate := s.gate("! [ -e oil -a -e water ]")
	first, second := s.review("touch first"), s.review("touch oil")
	s.Write(gate+"/runs", "")

	s.Expect(task.Landed, "land", first)
	require.Empty(t, s.Read(gate+"/runs"))

	s.commitFile("water")
	s.refused("merged with the newer commits", "land", second)
	require.Contains(t, s.Read(gate+"/runs"), "first oil water")
	s.Expect(task.Landed, "land", second, "--now")
}

func TestQueuedLandingsAreCheckedAsOneBatch(t *testing.T) {
	s := begin(t, "")
	gate := s.gate("true")
	ids := []string{s.review("touch x"), s.review("touch y"), s.review("touch z")}
	s.commitFile("newer")
	s.Write(gate+"/runs", "")
	s.Write(gate+"/closed", "")
	landings := []*exec.Cmd{s.queue(ids[0])}
	s.Until("the first check", func() bool { return s.Read(gate+"/runs") != "" })
	landings = append(landings, s.queue(ids[1]), s.queue(ids[2]))

	require.NoError(t, os.Remove(gate+"/closed"))

	for _, land := range landings {
		require.NoError(t, land.Wait())
	}
	require.Equal(t, "README.md a newer x\nREADME.md a newer x y z\n", s.Read(gate+"/runs"))
	require.Equal(t, "6", s.Git("rev-list", "--count", "HEAD"))
}

func TestOneBadLandingDoesNotHoldUpItsBatch(t *testing.T) {
	s := begin(t, "")
	gate := s.gate("! [ -e oil -a -e water ]")
	ids := []string{s.review("touch x"), s.review("touch oil"), s.review("touch z")}
	s.commitFile("water")
	s.Write(gate+"/closed", "")
	first, bad, good := s.queue(ids[0]), s.queue(ids[1]), s.queue(ids[2])

	require.NoError(t, os.Remove(gate+"/closed"))

	require.NoError(t, first.Wait())
	require.Error(t, bad.Wait())
	require.NoError(t, good.Wait())
	require.Equal(t, "README.md a water x z", strings.Join(strings.Fields(s.Git("ls-files")), " "))
	s.Expect(task.Review, "show", ids[1])
}

func TestALandingThatWaitsForChecksCanBeHurriedOrSurviveACrash(t *testing.T) {
	s := begin(t, "")
	gate := s.gate("true")
	id := s.review("touch x")
	s.commitFile("newer")
	s.Write(gate+"/closed", "")

	s.crash(s.EnginePID(), false, s.queue(id))
	s.Expect(task.Review, "show", id)

	waiting := s.queue(id)
	s.Expect(task.Landed, "land", id, "--now")
	_ = waiting.Wait()
	require.Equal(t, "4", s.Git("rev-list", "--count", "HEAD"))
	s.OnlyEngineLeft()
}

// The branch moves after Troika has seen it unmoved, as when two tasks land at once.
func TestACommitMadeDuringALandingIsChecked(t *testing.T) {
	s := begin(t, "")
	s.gate("! [ -e oil -a -e water ]")
	id := s.review("touch oil")
	s.hook("pre-commit", `unset GIT_INDEX_FILE; cd `+s.Repo+`; [ -e water ] || { touch water; git add water; git commit -qnm Water; }`)

	printed, _ := s.Task("land", id)

	require.Contains(t, printed.Error, "merged with the newer commits")
	require.NoFileExists(t, s.Path("oil"))
}

func TestFiftyTasksAtOnceAllLand(t *testing.T) {
	s := begin(t, "concurrency: 50\n")
	s.makeBusy()
	mine := s.uncommitted()
	runs, printed := make([]*exec.Cmd, 50), make([]strings.Builder, 50)
	for i := range runs {
		runs[i] = s.Command("run", "--land", "--adapter", "shell", brief(fmt.Sprintf("echo %d >task%[1]d", i)))
		runs[i].Stdout, runs[i].Stderr = &printed[i], &printed[i]
		require.NoError(t, runs[i].Start())
	}
	for i, run := range runs {
		require.NoError(t, run.Wait(), &printed[i])
	}
	require.Len(t, strings.Fields(s.Git("log", "-50", "--format=", "--name-only", "--", "task*")), 50)
	require.Equal(t, "53", s.Git("rev-list", "--count", "HEAD"))
	require.Equal(t, mine, s.uncommitted())
}
