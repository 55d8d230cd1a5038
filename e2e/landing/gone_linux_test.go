package landing

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/router"
	"troika/router/task"
)

func (s story) changes(id string) (changes router.Changes) {
	s.t.Helper()
	require.Zero(s.t, s.JSON(&changes, "diff", id))
	return changes
}

func TestAChangeCanBeReviewedWhileItsCheckoutIsAway(t *testing.T) {
	s := begin(t, "")
	id := s.review(editLine("3 task") + "; echo new > b")
	before := s.changes(id)
	require.NoError(t, os.Rename(s.Repo, s.Repo+"-moved"))
	s.Repo += "-moved"

	require.Equal(t, before.Files, s.changes(id).Files)
	for _, command := range []string{"land", "open", "retry"} {
		printed, code := s.Task(command, id)
		require.Contains(t, printed.Error, "`troika diff "+id+" | git apply`")
		require.Equal(t, 1, code)
	}
}

func TestAnotherRepositoryAtTheSamePathIsNamedAsTheCause(t *testing.T) {
	s := begin(t, "")
	id := s.review(editLine("3 task"))
	patch := s.Troika("diff", id).Stdout
	require.NoError(t, os.RemoveAll(s.Path(".git")))
	s.Git("init", "--initial-branch=main")
	s.Write("a", "unrelated")
	s.Commit("Start again")

	s.refused("no longer has the commit that the task started from", "land", id)
	require.Equal(t, patch, s.Troika("diff", id).Stdout)
	require.Len(t, s.changes(id).Files, 1)
}

func TestCleanUpFreesTheTreesOfARemovedWorktree(t *testing.T) {
	s := begin(t, "")
	linked := filepath.Join(s.Root, "linked")
	s.Git("worktree", "add", linked)
	dropped := s.Expect(task.Review, "run", "--repo", linked, brief("touch dropped"))
	open := s.Expect(task.Review, "run", "--repo", linked, brief("touch open"))
	s.Git("worktree", "remove", linked)
	s.Expect(task.Discarded, "discard", string(dropped.ID))

	require.Zero(t, s.Troika("gc").Code)

	require.NoDirExists(t, dropped.Worktree)
	require.DirExists(t, open.Worktree)
	s.Git("worktree", "add", linked)
	s.Expect(task.Review, "undo", string(dropped.ID))
	s.Expect(task.Landed, "land", string(dropped.ID))
	require.FileExists(t, filepath.Join(linked, "dropped"))
}
