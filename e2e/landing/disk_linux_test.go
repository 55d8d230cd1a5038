package landing

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/e2e/rig"
	"troika/router/task"
)

// onSmallDisk is a story whose repository and Troika's data share one small file system.
func onSmallDisk(t *testing.T) (s story, filler string) {
	s = begin(t, "")
	disk := rig.SmallDisk(t)
	s.Git("clone", "-q", ".", disk+"/repo")
	s.Repo, s.TroikaHome = disk+"/repo", disk+"/troika"
	s.Env = s.Env.With("TROIKA_HOME=" + s.TroikaHome)
	s.Config(shellHarness + fmt.Sprintf("sandbox: {read: [%s/signals]}\n", s.Root))
	s.Write(s.Root+"/signals/none", "")
	t.Cleanup(func() {
		s.Troika("stop")
		s.Repo = s.Root // The disk is emptied before the world ends.
	})
	return s, disk + "/filler"
}

func TestOnAFullDiskALandingAndItsUndoAreWholeOrAbsent(t *testing.T) {
	s, filler := onSmallDisk(t)
	s.makeBusy()
	id, before, mine := s.review(editLine("10 task")+"; seq 3000 >b"), s.possessions(), s.uncommitted()
	for _, command := range []string{"land", "undo"} {
		was := s.possessions()
		for free := int64(0); s.possessions() == was; free += 8 << 10 {
			rig.Fill(t, filler, free)
			printed, code := s.Task(command, id)
			if s.possessions() == was {
				require.Equal(t, 1, code)
				require.Regexp(t, "disk is full|o space left", printed.Error)
			}
			require.Equal(t, mine, s.uncommitted())
		}
		require.NoError(t, os.Remove(filler))
		if command == "land" {
			s.Await(task.ID(id), task.Landed)
			require.Equal(t, numbered("1 staged", "10 task", "20 unstaged"), s.Read("a"))
		}
	}
	s.Await(task.ID(id), task.Review)
	require.Equal(t, before, s.possessions())
	s.Git("fsck", "--full")
}

func TestADiskThatFillsDuringARunInterruptsIt(t *testing.T) {
	s, filler := onSmallDisk(t)
	full := s.Root + "/signals/full"
	sent, _ := s.Task("run", "--detach", "--adapter", "shell", brief("[ -e b ] || seq 3000 >b; sleep 886 >/dev/null 2>&1 & until [ -e "+full+" ]; do sleep 0.05; done"))
	id := string(sent.ID)
	s.Until("the harness's work", func() bool { return s.Started("sleep 886") })
	rig.Fill(t, filler, 0)
	s.Write(full, "")
	s.OnlyEngineLeft()

	require.Regexp(t, "disk is full|o space left", s.Expect(task.Interrupted, "wait", id).Error)
	require.NoError(t, os.Remove(filler))
	require.Contains(t, s.Troika("diff", id).Stdout, "+3000")
	s.then("resume", id)
}

func TestTheEngineRecoversOnAFullDisk(t *testing.T) {
	s, filler := onSmallDisk(t)
	sent, _ := s.Task("run", "--detach", "--adapter", "shell", brief("seq 3000 >b; sleep 885"))
	s.Until("the harness's work", func() bool { return s.Started("sleep 885") })
	s.KillEngine()
	rig.Fill(t, filler, 0)

	s.Expect(task.Interrupted, "show", string(sent.ID))
	s.Troika("stop")
	rig.Fill(t, filler, 0)
	out := s.Troika("ls")
	require.Regexp(t, "interrupted|disk is full", out.Stdout+out.Stderr)

	require.NoError(t, os.Remove(filler))
	s.Expect(task.Landed, "land", string(sent.ID), "--anyway")
	require.Contains(t, s.Read("b"), "3000")
}
