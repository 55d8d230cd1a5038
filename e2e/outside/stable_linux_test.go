package outside

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/router/run"
	"troika/router/task"
)

const stable = "unattended: true, stable_tree: true"

func TestTasksTakeTurnsInOneFolder(t *testing.T) {
	b := newBot(t, stable, nil)
	var guide run.Guide
	require.Zero(t, b.JSON(&guide, "outside", "setup", "bot"))
	opened, err := os.Open(guide.Folder)
	require.NoError(t, err)
	defer opened.Close()

	first, tree := b.send("first")
	require.Equal(t, guide.Folder, tree)
	second, _ := b.Task("run", "--detach", "second")
	b.Expect(task.Queued, "show", string(second.ID))
	finish(b.World, tree, "first.txt")
	require.Equal(t, tree, b.nextTree())
	require.NoFileExists(t, filepath.Join(tree, "first.txt"))
	require.Empty(t, b.Expect(task.Review, "wait", first).Worktree)
	finish(b.World, tree, "second.txt")
	b.Expect(task.Review, "wait", string(second.ID))

	// The first task gets its files back there, with what was done by hand elsewhere.
	b.Env = b.Env.With("EDITOR=true")
	require.NotEqual(t, tree, b.Expect(task.Review, "open", string(second.ID)).Worktree)
	b.Write(filepath.Join(b.Expect(task.Review, "open", first).Worktree, "mine.txt"), "by hand\n")
	b.Task("reply", first, "more")
	require.Equal(t, tree, b.nextTree())
	finish(b.World, tree, "more.txt")
	b.Expect(task.Review, "wait", first)
	b.Expect(task.Landed, "land", first)
	require.Equal(t, "first.txt\nmine.txt\nmore.txt", b.Git("show", "--format=", "--name-only"))
	b.Expect(task.Landed, "land", string(second.ID))

	b.Troika("gc")
	before, err := opened.Stat()
	require.NoError(t, err)
	after, err := os.Stat(tree)
	require.NoError(t, err)
	require.True(t, os.SameFile(before, after), "the folder that the program has open was replaced")
}

func TestALentTreeIsReusedOnlyOnTheUsersWord(t *testing.T) {
	b := newBot(t, stable, nil)
	first, tree := b.send("first")
	require.Contains(t, b.Troika("outside", "stopped", "bot").Stderr, "still waiting")
	b.Expect(task.Cancelled, "cancel", first)
	b.Write(filepath.Join(tree, "late.txt"), "after the cancel\n")

	second := string(b.Expect(task.Waiting, "run", "second").ID)
	b.Task("deny", second)
	require.Contains(t, b.Expect(task.Failed, "wait", second).Error, "still at work")
	require.FileExists(t, filepath.Join(tree, "late.txt"))
	require.Empty(t, b.posts)

	b.Task("resume", second)
	require.Contains(t, b.Expect(task.Waiting, "wait", second).Approval.Detail, first)
	b.Task("approve", second)
	require.NoFileExists(t, filepath.Join(b.nextTree(), "late.txt"))
	require.Contains(t, b.Troika("diff", first).Stdout, "+after the cancel")

	b.Expect(task.Discarded, "discard", second)
	b.Troika("gc")
	require.Contains(t, brief(b.World, tree), "second")
	var freed []string
	b.JSON(&freed, "outside", "stopped", "bot")
	require.Equal(t, []string{second}, freed)
	b.send("third")
}

func TestALateResultFreesTheTreeAndIsKept(t *testing.T) {
	b := newBot(t, stable+", timeout_sec: 1", nil)
	first, tree := b.send("first")
	b.Expect(task.Failed, "wait", first)
	b.configure("/hook", stable)
	second := string(b.Expect(task.Waiting, "run", "second").ID)
	finish(b.World, tree, "late.txt")
	finish(b.World, b.nextTree(), "second.txt")
	b.Await(task.ID(second), task.Review)

	b.Task("resume", first)
	require.NotEmpty(t, b.Expect(task.Review, "wait", first).Summary)
	require.Contains(t, b.Troika("diff", first).Stdout, "late.txt")
	require.Empty(t, b.posts)
}

func TestAPlansLeavesShareTheFolder(t *testing.T) {
	b := newBot(t, stable, nil)
	plan := filepath.Join(b.Root, "plan.yaml")
	b.Write(plan, "leaves:\n  - {id: a, prompt: one}\n  - {id: b, prompt: two}\n")
	started, _ := b.Task("plan", "run", "--detach", plan)
	finish(b.World, b.nextTree(), "a.txt")
	finish(b.World, b.nextTree(), "b.txt")
	require.Equal(t, 2, b.Expect(task.Review, "wait", string(started.ID)).Change.Files)
}
