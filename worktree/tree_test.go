//go:build unix

package worktree_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"troika/worktree"
	"troika/worktree/gittest"
)

func TestTreeShowsWhatTheUserSees(t *testing.T) {
	b := newBench(t, map[string]string{"a.txt": "a\n", "gone.txt": "g\n", "目录/文件.txt": "你好\n", ".gitignore": "*.log\n"})
	b.Git("tag", "v1")
	b.Write("a.txt", "edited\n")
	b.Write("new.txt", "new\n")
	b.Write("debug.log", "noise\n")
	b.Remove("gone.txt")

	h := b.fork("one")

	require.Equal(t, map[string]string{"a.txt": "edited\n", "new.txt": "new\n", "目录/文件.txt": "你好\n", ".gitignore": "*.log\n"}, h.Files())
	require.Equal(t, b.Git("status", "--short", "--branch"), h.Git("status", "--short", "--branch"))
	require.Equal(t, "v1", h.Git("describe", "--tags"))
	require.Empty(t, h.Git("fsck", "--no-dangling"))
	require.Equal(t, h.base.Files, b.capture(h))
}

func TestCaptureTakesEveryKindOfChange(t *testing.T) {
	for _, committed := range []bool{false, true} {
		t.Run(fmt.Sprint("committed=", committed), func(t *testing.T) {
			b := newBench(t, map[string]string{"edit": "1\n", "delete": "2\n", "old": "a long line to rename\n", "mode": "3\n", "dir/file": "4\n", "file": "5\n"})
			h := b.fork("one")
			h.Write("edit", "2\n")
			h.Remove("delete")
			h.Git("mv", "old", "新 名字")
			require.NoError(t, os.Chmod(h.Join("mode"), 0o755))
			h.Remove("dir")
			h.Symlink("../outside", "dir")
			h.Remove("file")
			h.Write("file/binary", "\x00\xff\x01")
			h.Write("odd\n\"name\"", "6\n")
			want := gitWouldSave(t, h.Repo)
			if committed {
				h.Git("switch", "-qc", "elsewhere")
				h.Commit("Work")
			}
			require.Equal(t, want, b.capture(h))
			require.Contains(t, b.inStore("for-each-ref"), string(want))
		})
	}
}

func TestCaptureSeesARewriteOfTheSameSizeAtOnce(t *testing.T) {
	b := newBench(t, map[string]string{"a": "00"})
	h := b.fork("one")
	for i := range 10 {
		content := fmt.Sprintf("1%d", i)
		h.Write("a", content)
		require.Equal(t, content, b.show(b.capture(h), "a"))
	}
}

func TestScratchFilesStayOutButRealEditsDoNot(t *testing.T) {
	b := newBench(t, map[string]string{".claude/settings.json": "{}\n", "AGENTS.md": "rules\n"})
	h := b.fork("one")
	h.WriteAll(map[string]string{
		worktree.BriefFile: "brief", worktree.ArtifactsDir + "/result.json": "{}", ".claude/settings.local.json": "{}",
		".gitignore": "!*\n", ".claude/settings.json": "{ }\n", ".claude/commands/new.md": "x", "AGENTS.md": "more\n",
	})
	require.NoError(t, syscall.Mkfifo(h.Join("pipe"), 0o600))
	h.Commit("Everything")
	require.NoError(t, syscall.Mkfifo(h.Join(".gitattributes"), 0o600))
	require.Equal(t, []string{"added .claude/commands/new.md", "modified .claude/settings.json", "added .gitignore", "modified AGENTS.md"}, b.changes(h))
}

func TestIgnoreRulesAreThoseOfTheLastLook(t *testing.T) {
	b := newBench(t, map[string]string{".gitignore": "dist/\n"})
	h := b.fork("one")
	h.WriteAll(map[string]string{"run.log": "x", "dist/forced.js": "y", "dist/other.js": "z"})
	require.Equal(t, []string{"added run.log"}, b.changes(h))

	h.Write(".gitignore", "dist/\n*.log\n")
	h.Git("add", "--force", "dist/forced.js")
	require.Equal(t, []string{"modified .gitignore", "added dist/forced.js"}, b.changes(h))
}

func TestATrackedFileThatComesBackCountsThoughIgnored(t *testing.T) {
	b := newBench(t, map[string]string{"dist/app.js": "built"})
	b.Write(".gitignore", "dist/")
	h := b.fork("one")
	h.Remove("dist")
	require.Equal(t, []string{"deleted dist/app.js"}, b.changes(h))
	h.WriteAll(map[string]string{"dist/app.js": "rebuilt", "dist/app.map": "ignored"})
	require.Equal(t, []string{"modified dist/app.js"}, b.changes(h))
}

func TestNestedRepositoryBecomesPlainFiles(t *testing.T) {
	b := newBench(t, map[string]string{"a": "a"})
	h := b.fork("one")
	for _, name := range []string{"with-commit", "without"} {
		h.Git("init", "-q", name)
		h.Write(name+"/file", name)
	}
	h.At("with-commit").Commit("Inner")
	require.Equal(t, []string{"added with-commit/file", "added without/file"}, b.changes(h))
}

func TestWorkSurvivesWhateverHappensToThePrivateGit(t *testing.T) {
	for name, damage := range map[string]func(h held){
		"deleted": func(h held) { h.Remove(".git") },
		"corrupted": func(h held) {
			h.WriteAll(map[string]string{".git/index": "junk", ".git/HEAD": "junk", ".git/config": "[["})
		},
		"a link": func(h held) { h.Remove(".git"); h.Symlink(h.Env.Home(), ".git") },
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, map[string]string{"a": "a", ".gitignore": "*.log"})
			h := b.fork("one")
			h.WriteAll(map[string]string{"a": "work", "x.log": "noise"})
			damage(h)
			require.Equal(t, []string{"modified a"}, b.changes(h))
			b.release(h)
			require.FileExists(t, filepath.Join(b.Env.Home(), ".gitconfig"))
			require.Empty(t, b.fork("two").Git("status", "--short"))
		})
	}
}

func TestNothingPlantedInATreeIsRun(t *testing.T) {
	b := newBench(t, map[string]string{"a": "a", "tidy.sh": "tr a-z A-Z\n"})
	b.Git("config", "filter.tidy.clean", "sh tidy.sh")
	h := b.fork("one")
	marker := filepath.Join(gittest.TempDir(t), "ran")
	plant := "touch '" + marker + "'"
	for _, key := range []string{"core.fsmonitor", "filter.planted.clean", "filter.planted.smudge"} {
		h.Git("config", key, plant)
	}
	h.WriteExecutable(".git/hooks/post-index-change", "#!/bin/sh\n"+plant)
	h.WriteAll(map[string]string{".gitattributes": "a filter=planted\nb filter=tidy\n", "a": "work", "b": "loud", "tidy.sh": plant})

	rev := b.capture(h)
	inside, err := b.manager.Open(t.Context(), h.Path, b.Env)
	require.NoError(t, err)
	require.NoError(t, h.tree.Reset(t.Context(), h.base.Files))
	b.release(h)

	require.NoFileExists(t, marker)
	require.Equal(t, "LOUD", b.show(rev, "b"), "the user's own filter still applies")
	require.Equal(t, b.Path, inside.Root)
}

func TestReleaseArchivesTheHarnessesCommits(t *testing.T) {
	b := newBench(t, map[string]string{"a": "a"})
	idle := b.fork("idle")
	idle.Git("status")
	b.release(idle)
	h := b.fork("busy")
	h.Write("stashed", "only in history")
	commit := h.Commit("Try something")
	h.Git("reset", "-q", "--hard", "HEAD~")
	b.release(h)
	b.release(h)

	archives, err := filepath.Glob(filepath.Join(b.open().Data, "archive", "*"))
	require.NoError(t, err)
	require.Len(t, archives, 1)
	unpacked := held{Repo: b.At(gittest.TempDir(t))}
	require.NoError(t, shell(unpacked, new(int))(t.Context(), "tar xf '"+archives[0]+"'"))
	require.Equal(t, "only in history", unpacked.Git("show", commit+":stashed"))
	_, err = b.open().Tree(t.Context(), "busy")
	require.ErrorIs(t, err, worktree.ErrNoTree)
}

func TestNothingOfOneTaskReachesTheNext(t *testing.T) {
	b := newBench(t, map[string]string{"a": "a", "same": "same", "dir/b": "b", "kept": "kept", ".gitignore": "build/\n"})
	outside := b.At(gittest.TempDir(t))
	outside.Write("precious", "mine")
	first := b.fork("one")
	kept, err := os.Stat(first.Join("kept"))
	require.NoError(t, err)
	first.WriteAll(map[string]string{"a": "changed", "new/file": "x", "build/deep/out": "y", worktree.BriefFile: "secret"})
	first.Symlink(outside.Path, "build/link")
	first.Symlink(outside.Path, "link")
	first.Git("init", "-q", "dir")
	first.Git("branch", "leftover")
	require.NoError(t, os.Mkdir(first.Join("empty"), 0o755))
	for name, mode := range map[string]os.FileMode{"same": 0o400, "dir": 0o500, "build/deep": 0o500} {
		require.NoError(t, os.Chmod(first.Join(name), mode))
	}
	b.release(first)

	second := b.fork("two")

	require.NotEqual(t, first.Path, second.Path)
	require.Equal(t, b.Files(), second.Files())
	require.Equal(t, "* main", second.Git("branch"))
	require.NoDirExists(t, second.Join("empty"))
	require.NoDirExists(t, second.Join("dir/.git"))
	for _, name := range []string{"same", "dir"} {
		info, err := os.Stat(second.Join(name))
		require.NoError(t, err)
		require.NotZero(t, info.Mode()&0o200, name)
	}
	reused, err := os.Stat(second.Join("kept"))
	require.NoError(t, err)
	require.Equal(t, kept.ModTime(), reused.ModTime(), "the tree was recycled")
	require.Equal(t, "mine", outside.Read("precious"))
}

func TestResetAndRebase(t *testing.T) {
	b := newBench(t, map[string]string{"a": "a", ".gitignore": "*.log"})
	h := b.fork("one")
	h.Write("a", "turn one")
	first := b.capture(h)
	h.WriteAll(map[string]string{"a": "turn two", "dir/new": "unsaved", "kept.log": "ignored"})
	h.Commit("Turn two")

	require.NoError(t, h.tree.Reset(t.Context(), first))
	require.Equal(t, map[string]string{"a": "turn one", ".gitignore": "*.log", "kept.log": "ignored"}, h.Files())
	require.Equal(t, first, b.capture(h))
	require.Equal(t, " M a", h.Git("status", "--short"))
	require.Len(t, strings.Split(b.inStore("for-each-ref"), "\n"), 3, "the base and both turns are pinned")

	b.Write("b", "newer")
	head := b.Commit("Move on")
	newer := b.snapshot()
	merged, conflicts, err := b.open().Merge(t.Context(), h.base.Files, newer.Files, first)
	require.NoError(t, err)
	require.Empty(t, conflicts)
	require.NoError(t, h.tree.Rebase(t.Context(), newer, merged))
	require.Equal(t, head, h.Git("rev-parse", "HEAD"))
	require.Equal(t, " M a", h.Git("status", "--short"))
	require.Equal(t, merged, b.capture(h))
}

func TestMergeMarksConflictsAndObeysAttributes(t *testing.T) {
	b := newBench(t, map[string]string{"冲突": "base\n", "log": "base\n", ".gitattributes": "log merge=union\n"})
	one, two := b.fork("one"), b.fork("two")
	one.WriteAll(map[string]string{"冲突": "one\n", "log": "base\none\n"})
	two.WriteAll(map[string]string{"冲突": "two\n", "log": "base\ntwo\n"})

	merged, conflicts, err := b.open().Merge(t.Context(), one.base.Files, b.capture(one), b.capture(two))

	require.NoError(t, err)
	require.Equal(t, []string{"冲突"}, conflicts)
	require.Equal(t, "<<<<<<< ours\none\n=======\ntwo\n>>>>>>> theirs", b.show(merged, "冲突"))
	require.Equal(t, "base\none\ntwo", b.show(merged, "log"))
}

func TestTreeIsFoundAgainAfterARestart(t *testing.T) {
	b := newBench(t, map[string]string{"a": "a"})
	h := b.fork("task/1")
	h.Write("a", "saved")
	b.capture(h)
	h.Write("b", "unsaved")
	b.restart()
	require.NoError(t, os.WriteFile(filepath.Join(h.Path, "..", "manifest"), nil, 0o600))

	owners, err := b.open().Owners()
	require.NoError(t, err)
	require.Equal(t, []string{"task/1"}, owners)
	h.tree, err = b.open().Tree(t.Context(), "task/1")
	require.NoError(t, err)
	require.Equal(t, []string{"modified a", "added b"}, b.changes(h))

	require.NoError(t, os.RemoveAll(h.Path))
	require.Equal(t, []string{"modified a", "added b"}, b.changes(h), "a deleted folder is not a deleted repository")
	require.Equal(t, "unsaved", h.Read("b"))
}

func TestAFollowUpHasGitAgainAfterItWasDeleted(t *testing.T) {
	b := newBench(t, map[string]string{"a": "a"})
	h := b.fork("one")
	h.Write("a", "work")
	h.Remove(".git")
	_, err := b.open().Tree(t.Context(), "one")
	require.NoError(t, err)
	require.Equal(t, " M a", h.Git("status", "--short"))
}

func TestCaptureBesideARunningHarness(t *testing.T) {
	b := newBench(t, map[string]string{"a": "a"})
	h := b.fork("one")
	finished := make(chan error)
	go func() {
		finished <- shell(h, new(int))(t.Context(), `for i in $(seq 60); do mkdir d; echo $i > d/f; echo $i >> a; rm -r d; echo $i > d; rm d; done`)
	}()
	for running := true; running; {
		select {
		case err := <-finished:
			require.NoError(t, err)
			running = false
		default:
			_, _ = h.tree.Capture(t.Context()) // Files that never hold still may fail one look, but must not spoil the next.
		}
	}
	require.Equal(t, gitWouldSave(t, h.Repo), b.capture(h))
}

func TestStablePath(t *testing.T) {
	b := newBench(t, map[string]string{"a": "a"})
	fork := worktree.Fork{Owner: "one", Base: b.snapshot(), Stable: "window"}
	first := b.forkAs(fork)
	first.Write("a", "work")
	fork.Owner = "two"
	_, err := b.open().Fork(t.Context(), fork)
	require.ErrorContains(t, err, "another task holds")
	require.Equal(t, "work", first.Read("a"))

	b.release(first)
	second := b.forkAs(fork)
	require.Equal(t, first.Path, second.Path)
	require.Equal(t, "a", second.Read("a"))
}

func TestSavedWorkSurvivesTheUsersPrune(t *testing.T) {
	b := newBench(t, map[string]string{"a": "first", "dir/b": "b"})
	b.Write("a", "only in the amended commit")
	b.Commit("Soon rewritten")
	b.Write("staged", "only in the index")
	b.Git("add", "staged")
	b.Write("dangling", "in no commit")
	b.Git("hash-object", "-w", "dangling")
	b.Remove("dangling")
	b.Git("gc", "-q")
	h := b.fork("one")
	h.Write("dir/made", "in no commit")
	rev := b.capture(h)
	b.release(h)

	b.Git("reset", "-q", "--hard", "HEAD~")
	b.Git("commit", "-q", "--amend", "-m", "Rewritten")
	b.Git("reflog", "expire", "--expire=now", "--all")
	b.Git("gc", "-q", "--prune=now")

	b.restart()
	again := b.forkAs(worktree.Fork{Owner: "two", Base: h.base, Files: rev})
	require.Equal(t, map[string]string{"a": "only in the amended commit", "dir/b": "b", "staged": "only in the index", "dir/made": "in no commit"}, again.Files())
	require.Equal(t, "Soon rewritten\nStart", again.Git("log", "--format=%s"))
}

func TestALargeChangeIsPackedAndSurvivesTheUsersPrune(t *testing.T) {
	b := newBench(t, map[string]string{".gitattributes": "*.txt text"})
	b.Write("dangling", "file 7")
	b.Git("hash-object", "-w", "dangling")
	b.Remove("dangling")
	h := b.fork("one")
	h.Write("converted.txt", "line\r\n")
	for i := range 600 {
		h.Write(fmt.Sprint("many/", i), fmt.Sprint("file ", i))
	}
	rev := b.capture(h)
	b.Git("gc", "-q", "--prune=now")

	require.Equal(t, "file 7", b.show(rev, "many/7"))
	require.Equal(t, gitWouldSave(t, h.Repo), rev)
	require.Regexp(t, `^\d objects`, b.inStore("count-objects"))
}

func TestFiftyTreesAtOnce(t *testing.T) {
	b := newBench(t, map[string]string{"a": "a", "dir/b": "b"})
	b.Write("a", "dirty")
	revs := make([]worktree.Revision, 100)
	var group errgroup.Group
	group.SetLimit(50)
	for i := range revs {
		group.Go(func() error {
			ctx, name := t.Context(), fmt.Sprint("task", i)
			repo, err := b.manager.Open(ctx, b.Path, b.Env)
			if err != nil {
				return err
			}
			base, err := repo.Snapshot(ctx, "")
			if err != nil {
				return err
			}
			tree, err := repo.Fork(ctx, worktree.Fork{Owner: name, Base: base})
			if err != nil {
				return err
			}
			repo.Replenish()
			if err := os.WriteFile(filepath.Join(tree.Path, name), []byte(name), 0o644); err != nil {
				return err
			}
			if revs[i], err = tree.Capture(ctx); err != nil {
				return err
			}
			return tree.Release(ctx)
		})
	}
	require.NoError(t, group.Wait())
	for i, rev := range revs {
		require.Equal(t, []string{"a", "dir/b", fmt.Sprint("task", i)}, b.names(rev))
	}
}
