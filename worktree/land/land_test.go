package land_test

import (
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/worktree/gittest"
	"troika/worktree/land"
)

func TestEveryKindOfFileLandsExactly(t *testing.T) {
	f := start(t, map[string]string{"gone": "x", "old name": numbered(), "run.sh": "echo\n", "file": "f", "dir/only": "d", "deep/er/last": "l"})
	var want map[string]string
	change := f.task(func(tree *gittest.Repo) {
		for _, name := range []string{"gone", "old name", "file", "dir", "deep"} {
			tree.Remove(name)
		}
		tree.WriteAll(map[string]string{"新 名字.txt": numbered(), "blob.bin": "\x00\xff\r\n", "file/inside": "i", "dir": "now a file",
			"-rf": "dash", "*": "star", "a\"b\nc": "odd", "caf\xe9": "latin", "empty": ""})
		tree.WriteExecutable("run.sh", "echo\n")
		tree.Symlink("run.sh", "link")
		want = tree.Files()
	})
	before := f.state()

	landing := f.land(change)

	require.Equal(t, want, f.Files())
	require.Equal(t, string(change.Files), f.Git("rev-parse", "HEAD^{tree}"))
	require.Equal(t, landing.Commit, f.Git("rev-parse", "main"))
	require.Empty(t, landing.Notice)
	require.Empty(t, f.Git("diff-files", "--name-only"), "the index knows the new files without a refresh")
	require.Empty(t, f.Git("status", "--porcelain"))
	require.NoDirExists(t, f.Join("deep"))
	require.Equal(t, "Test User <user@example.com>|Make the change", f.Git("log", "-1", "--format=%an <%ae>|%s"))
	f.Git("fsck", "--strict", "--full")

	require.Contains(t, f.undo(landing), "Removed commit")
	require.Equal(t, before, f.state())
}

func TestTheUsersWorkStaysAsItWas(t *testing.T) {
	f := start(t, map[string]string{"shared": numbered(), "other": "o\n", ".gitignore": "*.log\n"})
	f.Write("other", "stashed\n")
	f.Git("stash")
	f.Write("shared", numbered("2 staged"))
	f.Git("add", "shared")
	f.WriteAll(map[string]string{"shared": numbered("2 staged", "8 unstaged"), "notes": "private", "debug.log": "ignored", "planned": "p"})
	f.Git("add", "--intent-to-add", "planned")
	require.NoError(t, os.Chmod(f.Join("shared"), 0o600))
	change := f.task(func(tree *gittest.Repo) { tree.Write("shared", numbered("2 staged", "8 unstaged", "14 task")) })
	f.Write("shared", numbered("2 staged", "8 unstaged", "20 later"))
	before, status := f.state(), f.Git("status", "--porcelain", "--ignored")

	landing := f.land(change)

	require.Equal(t, numbered("14 task"), f.blob("HEAD:shared"))
	require.Equal(t, numbered("2 staged", "14 task"), f.blob(":shared"))
	require.Equal(t, numbered("2 staged", "8 unstaged", "14 task", "20 later"), f.Read("shared"))
	require.Equal(t, "shared", f.Git("show", "--format=", "--name-only"))
	require.Equal(t, status, f.Git("status", "--porcelain", "--ignored"))
	require.Equal(t, before.Stashes, f.state().Stashes)
	info, err := os.Stat(f.Join("shared"))
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o600), info.Mode())
	require.Error(t, f.Dir().Run(t.Context(), "cat-file", "-e", f.Git("hash-object", "notes")), "untracked content stays out of the repository")
	f.Git("fsck", "--full")

	f.undo(landing)
	require.Equal(t, before, f.state())
}

func TestAChangeThatBuildsOnUncommittedWorkGoesToTheFilesOnly(t *testing.T) {
	for name, edits := range map[string]struct{ user, task map[string]string }{
		"the same line":     {map[string]string{"a": numbered("5 mine")}, map[string]string{"a": numbered("5 mine, improved"), "b": "new"}},
		"an untracked file": {map[string]string{"draft": "one\n"}, map[string]string{"draft": "one\ntwo\n"}},
		"taking a line out": {map[string]string{"a": numbered("5 mine")}, map[string]string{"a": numbered()}},
	} {
		t.Run(name, func(t *testing.T) {
			f := start(t, map[string]string{"a": numbered()})
			f.WriteAll(edits.user)
			change := f.write(edits.task)
			before := f.state()

			landing := f.land(change)

			require.Empty(t, landing.Commit)
			require.Contains(t, landing.Notice, "nothing was committed")
			require.Subset(t, f.Files(), edits.task)
			require.Equal(t, before.Refs, f.state().Refs)
			require.Equal(t, before.Index, f.state().Index)

			f.undo(landing)
			require.Equal(t, before, f.state())
		})
	}
}

func TestAMovedBranchIsMerged(t *testing.T) {
	f := start(t, map[string]string{"a": numbered()})
	first, second := f.write(map[string]string{"a": numbered("3 task")}), f.write(map[string]string{"c": "c\n"})
	preview, err := land.Preview(t.Context(), f.repo(), first)
	require.NoError(t, err)
	require.False(t, preview.Moved)
	f.Remove("a")
	f.Write("b", numbered("18 newer"))
	newer := f.Commit("Rename and edit")
	before := f.state()

	preview, err = land.Preview(t.Context(), f.repo(), first, second)
	require.NoError(t, err)
	require.True(t, preview.Moved)
	require.Equal(t, newer, preview.Base.Head)
	require.Equal(t, before, f.state())

	f.land(first)
	f.land(second)
	require.Equal(t, map[string]string{"b": numbered("3 task", "18 newer"), "c": "c\n"}, f.Files())
	require.Equal(t, string(preview.Files), f.Git("rev-parse", "HEAD^{tree}"))
	require.Equal(t, newer, f.Git("rev-parse", "HEAD~2"))
}

func TestAConflictTouchesNothingAndCarriesMarkers(t *testing.T) {
	for _, committed := range []bool{true, false} {
		f := start(t, map[string]string{"a": numbered()})
		change := f.write(map[string]string{"a": numbered("3 task"), "b": "fine"})
		f.Write("a", numbered("3 user"))
		if committed {
			f.Commit("Edit")
		}

		_, previewed := land.Preview(t.Context(), f.repo(), change)
		for _, err := range []error{previewed, f.refusal(change, "conflicts")} {
			var conflict *land.ConflictError
			require.ErrorAs(t, err, &conflict)
			require.Equal(t, []string{"a"}, conflict.Paths)
			require.Equal(t, change.ID, conflict.ID)
			require.Equal(t, f.Git("rev-parse", "HEAD"), conflict.Base.Head)
			require.Regexp(t, "(?s)<<<<<<<.*3 user.*3 task.*>>>>>>>", f.stored(conflict.Files, "a"))
		}
	}
}

func TestAFileInTheWayIsRefused(t *testing.T) {
	for name, c := range map[string]struct{ mine, theirs string }{
		"untracked":            {"new", "new"},
		"ignored":              {"out.log", "out.log"},
		"in place of a folder": {"out.log", "out.log/x"},
		"inside a folder":      {"new/out.log", "new"},
	} {
		t.Run(name, func(t *testing.T) {
			f := start(t, map[string]string{"a": "a"})
			change := f.write(map[string]string{"a": "changed", c.theirs: "task"})
			f.WriteAll(map[string]string{c.mine: "mine", ".git/info/exclude": "*.log\n"})
			f.refused(change, c.mine+" is in the way")
		})
	}
}

func TestNothingIsWrittenThroughALink(t *testing.T) {
	f := start(t, map[string]string{"a": "a"})
	change := f.write(map[string]string{"out/x": "task"})
	elsewhere := f.At(gittest.TempDir(t))
	f.Symlink(elsewhere.Path, "out")
	f.Write(".git/info/exclude", "out\n")
	f.refused(change, "out is in the way")
	require.Empty(t, elsewhere.Files())
}

func TestItLandsOnTheBranchThatItStartedFrom(t *testing.T) {
	t.Run("switched", func(t *testing.T) {
		f := start(t, map[string]string{"a": "a"})
		change := f.write(map[string]string{"a": "task"})
		f.Git("switch", "--create", "other")
		before := f.state()
		landing := f.land(change)
		require.Contains(t, landing.Notice, "not checked out")
		require.Equal(t, "task", f.blob("main:a"))
		require.Equal(t, before.Files, f.Files())
		require.Equal(t, before.Index, f.state().Index)

		f.Git("switch", "main")
		f.undo(landing)
		require.Equal(t, before.Files, f.Files())
		require.Empty(t, f.Git("status", "--porcelain"))
	})
	t.Run("in another worktree", func(t *testing.T) {
		f := start(t, map[string]string{"a": numbered()})
		change := f.write(map[string]string{"a": numbered("3 task")})
		f.Git("switch", "--create", "other")
		there := f.At(gittest.TempDir(t))
		f.Git("worktree", "add", there.Path, "main")
		there.Write("a", numbered("15 mine"))
		require.Contains(t, f.land(change).Notice, there.Path)
		require.Equal(t, map[string]string{"a": numbered("3 task", "15 mine")}, there.Files())
		require.Equal(t, " M a", there.Git("status", "--porcelain", "--ignored"))
		require.Equal(t, numbered(), f.Read("a"))
	})
	t.Run("deleted", func(t *testing.T) {
		f := start(t, map[string]string{"a": "a"})
		change := f.write(map[string]string{"a": "task"})
		f.Git("branch", "--move", "renamed")
		f.refused(change, "git branch main "+change.Base.Head[:12])
	})
	t.Run("detached", func(t *testing.T) {
		f := start(t, map[string]string{"a": "a"})
		f.Git("switch", "--detach")
		change := f.write(map[string]string{"a": "task"})
		f.Git("switch", "main")
		f.refused(change, "git switch --detach")
		f.Git("switch", "--detach")
		landing := f.land(change)
		require.Equal(t, landing.Commit, f.Git("rev-parse", "HEAD"))
		require.Equal(t, "a", f.blob("main:a"))
		f.undo(landing)
		require.Equal(t, "a", f.Read("a"))
	})
}

func TestAnUnfinishedOperationIsRefused(t *testing.T) {
	for command, want := range map[string]string{
		"merge side": "a merge is in progress", "rebase side": "a rebase is in progress",
		"cherry-pick side": "a cherry-pick is in progress", "merge --squash side": "a has an unresolved conflict",
	} {
		f := start(t, map[string]string{"a": "a\n"})
		f.Git("switch", "--create", "side")
		f.Write("a", "side\n")
		f.Commit("Side")
		f.Git("switch", "main")
		f.Write("a", "main\n")
		f.Commit("Main")
		change := f.write(map[string]string{"b": "task"})
		require.Error(t, f.Dir().Run(t.Context(), strings.Fields(command)...))
		f.refused(change, want)
	}
}

func TestAnotherGitCommandsLockIsRespected(t *testing.T) {
	f := start(t, map[string]string{"a": "a"})
	change := f.write(map[string]string{"a": "task"})
	f.Write(".git/index.lock", "")
	f.refused(change, "another git command is at work")
	f.Remove(".git/index.lock")
	f.land(change)
}

func TestLandingsQueueAndNoneHappensTwice(t *testing.T) {
	f := start(t, map[string]string{"a": "a"})
	var changes []land.Change
	for name := range strings.FieldsSeq("b c d e") {
		changes = append(changes, f.write(map[string]string{name: name}))
	}
	var group sync.WaitGroup
	errs := make([]error, 2*len(changes))
	for i := range errs {
		group.Go(func() { _, errs[i] = land.Land(t.Context(), f.repo(), changes[i/2]) })
	}
	group.Wait()
	require.Equal(t, make([]error, len(errs)), errs)
	require.Equal(t, "5", f.Git("rev-list", "--count", "HEAD"))
	require.Empty(t, f.Git("status", "--porcelain"))

	settled, err := land.Recover(t.Context(), f.repo())
	require.NoError(t, err)
	require.Len(t, settled, len(changes))
	for _, change := range changes {
		require.NoError(t, land.Acknowledge(f.repo(), change.ID))
	}
	settled, err = land.Recover(t.Context(), f.repo())
	require.NoError(t, err)
	require.Empty(t, settled)
}

func TestUndoRevertsWhatOthersMayHave(t *testing.T) {
	for why, after := range map[string]func(*fixture){
		"it has been pushed": func(f *fixture) {
			f.addRemote()
			f.Git("push", "origin", "main")
		},
		"later commits follow it": func(f *fixture) { f.Commit("Later") },
	} {
		f := start(t, map[string]string{"a": numbered()})
		landing := f.land(f.write(map[string]string{"a": numbered("3 task"), "b": "b"}))
		after(f)
		tip := f.Git("rev-parse", "HEAD")
		f.Write("a", numbered("3 task", "15 mine"))

		require.Contains(t, f.undo(landing), why)

		require.Equal(t, tip+` Revert "Make the change"`, f.Git("log", "-1", "--format=%P %s"))
		require.Equal(t, numbered(), f.blob("HEAD:a"))
		require.Equal(t, map[string]string{"a": numbered("15 mine")}, f.Files())
		require.Equal(t, " M a", f.Git("status", "--porcelain"))
	}
}

func TestUndoKeepsWorkThatBuildsOnTheChange(t *testing.T) {
	f := start(t, map[string]string{"a": "a"})
	landing := f.land(f.write(map[string]string{"b": "task\n"}))
	f.Write("b", "task\nmine\n")
	before := f.state()
	_, err := land.Undo(t.Context(), f.repo(), landing)
	require.ErrorContains(t, err, "later work in b")
	require.Equal(t, before, f.state())

	f.Git("reset", "--hard", "HEAD~")
	require.Contains(t, f.undo(landing), "already gone")
}

func TestUndoLeavesStagedWhatTheUserHadStagedOfTheSameChange(t *testing.T) {
	t.Parallel()
	for name, staged := range map[string]string{"and more": numbered("2 both", "10 user"), "alone": numbered("2 both")} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := start(t, map[string]string{"a": numbered()})
			change := f.task(func(tree *gittest.Repo) {
				tree.WriteExecutable("a", numbered("2 both", "18 task"))
			})
			f.WriteExecutable("a", staged)
			f.Git("add", "a")
			before := f.state()

			landing := f.land(change)
			f.Git("gc", "--quiet", "--prune=now")
			f.undo(landing)

			require.Equal(t, before, f.state())
			require.Equal(t, staged, f.blob(":a"))
		})
	}
}

func TestFoldersThatAChangeEmptiesGoAndOthersStay(t *testing.T) {
	t.Parallel()
	f := start(t, map[string]string{"old/a/b/c": "1", "old/a/d": "2", "old/a.e/f": "3", "kept/g/h": "4"})
	change := f.task(func(tree *gittest.Repo) {
		tree.Git("mv", "old", "new")
		tree.Remove("kept")
	})
	f.Write("kept/mine", "mine")

	landing := f.land(change)
	require.NoDirExists(t, f.Join("old"))
	require.NoDirExists(t, f.Join("kept/g"))
	require.Equal(t, "mine", f.Read("kept/mine"))

	f.undo(landing)
	require.NoDirExists(t, f.Join("new"))
	require.Equal(t, "1", f.Read("old/a/b/c"))
}
