//go:build unix

package worktree_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"troika/worktree"
	"troika/worktree/gittest"
	"troika/worktree/index"
)

func TestOpenSaysWhatIsMissing(t *testing.T) {
	t.Parallel()
	b := benchOn(t, gittest.Init(t))
	for dir, want := range map[string]error{
		b.Path: worktree.ErrNoCommits, gittest.TempDir(t): worktree.ErrNotRepository, b.Join("absent"): worktree.ErrNotRepository,
	} {
		_, err := b.manager.Open(t.Context(), dir, b.Env)
		require.ErrorIs(t, err, want, dir)
	}
	require.NoDirExists(t, b.data)
}

func TestOpenDoesNotAdviseGitInitInABareRepository(t *testing.T) {
	b := newBench(t, map[string]string{"a": "a"})
	bare := gittest.TempDir(t)
	b.Git("clone", "-q", "--bare", ".", bare)
	for _, dir := range []string{bare, b.Join(".git")} {
		_, err := b.manager.Open(t.Context(), dir, b.Env)
		require.ErrorContains(t, err, "no working files", dir)
	}
}

func TestSubfolderAndLinkedWorktree(t *testing.T) {
	b := newBench(t, map[string]string{"sub/dir/a": "a"})
	linked := b.At(filepath.Join(gittest.TempDir(t), "linked"))
	b.Git("worktree", "add", "-q", "-b", "feature/功能", linked.Path)
	linked.Write("sub/dir/a", "linked")

	repo, err := b.manager.Open(t.Context(), linked.Join("sub/dir"), b.Env)
	require.NoError(t, err)
	base, err := repo.Snapshot(t.Context(), "")
	require.NoError(t, err)

	require.Equal(t, []string{linked.Path, "sub/dir", b.Join(".git"), b.open().Data}, []string{repo.Root, repo.Subdir, repo.CommonDir, repo.Data})
	require.Equal(t, "feature/功能", base.Branch)
	require.Equal(t, "linked", b.show(base.Files, "sub/dir/a"))
	require.False(t, b.snapshot().Dirty)
}

func TestSnapshotFrom(t *testing.T) {
	b := newBench(t, map[string]string{"a": "old"})
	old := b.Git("rev-parse", "HEAD")
	b.Git("branch", "release")
	b.Git("tag", "-a", "-m", "One", "v1")
	b.Write("a", "new")
	b.Commit("New")
	b.Write("a", "dirty")
	b.Git("pack-refs", "--all")

	for from, branch := range map[string]string{"HEAD~": "main", "v1": "main", "release": "release"} {
		base, err := b.open().Snapshot(t.Context(), from)
		require.NoError(t, err)
		require.Equal(t, worktree.Base{Branch: branch, Head: old, Files: worktree.Revision(b.Git("rev-parse", old+"^{tree}"))}, base)
	}
	for _, from := range []string{"nowhere", "--all"} {
		_, err := b.open().Snapshot(t.Context(), from)
		require.ErrorContains(t, err, "is not a commit")
	}
	b.Git("checkout", "-q", "--detach")
	require.Empty(t, b.snapshot().Branch)
}

func TestSnapshotWritesNothingOfTheUsers(t *testing.T) {
	b := newBench(t, map[string]string{"a": "a", "b": "b"})
	b.Write("a", "staged")
	b.Git("add", "a")
	b.WriteAll(map[string]string{"a": "unstaged", "new": "new"})
	everything := func() map[string]string {
		files := map[string]string{}
		require.NoError(t, fs.WalkDir(os.DirFS(b.Path), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				files[name] = b.Read(name)
			}
			return err
		}))
		return files
	}
	before := everything()

	base := b.snapshot()

	require.True(t, base.Dirty)
	require.Equal(t, before, everything())
}

func TestOnlyTheNewestStartCommitIsPinnedInTheUsersRepository(t *testing.T) {
	b := newBench(t, map[string]string{"a": "a"})
	b.fork("one")
	head := b.Commit("Next")
	b.Write("secret", "untracked")
	b.fork("two")
	require.Eventually(t, func() bool {
		return b.Git("for-each-ref", "--format=%(refname)") == "refs/heads/main\nrefs/troika/"+head
	}, time.Minute, 50*time.Millisecond)
	require.NotContains(t, b.Git("log", "--all", "--name-only"), "secret")
}

// The count of git processes is what makes a fork fast, so it is part of the contract.
func TestAWarmForkRunsGitOnlyForWhatChanged(t *testing.T) {
	b := newBench(t, map[string]string{"a": "a", "dir/b": "b"})
	trace := filepath.Join(gittest.TempDir(t), "trace")
	b.Env = b.Env.With("GIT_TRACE=" + trace)
	cycle := func() (commands []string) {
		require.NoError(t, os.WriteFile(trace, nil, 0o600))
		b.release(b.fork("task"))
		for line := range strings.Lines(b.At(filepath.Dir(trace)).Read("trace")) {
			if _, command, ok := strings.Cut(line, "built-in: git "); ok {
				commands = append(commands, strings.Fields(command)[0])
			}
		}
		time.Sleep(index.Tick)
		return commands
	}
	require.Eventually(t, func() bool { return len(cycle()) == 0 }, time.Minute, time.Millisecond)

	b.Write("a", "edited")
	require.Subset(t, []string{"checkout-index", "for-each-ref"}, cycle())
}

func TestSnapshotReadsEveryFormOfIndex(t *testing.T) {
	for name, prepare := range map[string]func(b *bench){
		"version 4": func(b *bench) { b.Git("update-index", "--index-version=4") },
		"split":     func(b *bench) { b.Git("update-index", "--split-index") },
		"intent":    func(b *bench) { b.Write("later", "x"); b.Git("add", "-N", "later") },
		"untracked and ignored": func(b *bench) {
			b.Git("rm", "-q", "--cached", "dir/b")
			b.Write(".git/info/exclude", "b\n")
		},
		"tracked though ignored": func(b *bench) {
			b.Write(".gitignore", "dir/\n")
			b.WriteAll(map[string]string{"dir/b": "x", "dir/c": "y"})
		},
		"global ignore": func(b *bench) { b.At(b.Env.Home()).Write(".config/git/ignore", "*.swp\n"); b.Write("a.swp", "") },
		"no file mode":  func(b *bench) { b.Git("config", "core.filemode", "false"); b.WriteExecutable("dir/b", "b") },
		"conflict": func(b *bench) {
			b.Write("dir/b", "stashed")
			b.Git("stash", "-q")
			b.Write("dir/b", "committed")
			b.Commit("Other")
			require.Error(b.t, b.Dir().Run(b.t.Context(), "stash", "pop"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, map[string]string{"a": "a", "dir/b": "b", "dir/" + strings.Repeat("long", 50): "c", "dir/z": "z"})
			b.snapshot()
			prepare(b)
			b.Write("a", "edited")
			require.Equal(t, gitWouldSave(t, b.Repo), b.snapshot().Files)
		})
	}
}

func TestSnapshotLeavesHiddenEditsAsGitDoes(t *testing.T) {
	b := newBench(t, map[string]string{"skipped": "shared", "assumed": "shared"})
	b.Git("update-index", "--skip-worktree", "skipped")
	b.Git("update-index", "--assume-unchanged", "assumed")
	b.WriteAll(map[string]string{"skipped": "my password", "assumed": "my password"})
	require.Equal(t, map[string]string{"skipped": "shared", "assumed": "shared"}, b.fork("one").Files())
}

func TestDataFolderInsideTheCheckoutIsLeftOut(t *testing.T) {
	b := newBench(t, map[string]string{"a": "a"})
	b.data = b.Join(".local/troika")
	b.restart()
	b.fork("one")
	require.False(t, b.snapshot().Dirty)
}

func TestACommitCannotWriteOutsideItsTree(t *testing.T) {
	b := newBench(t, map[string]string{"config": "x"})
	for _, name := range []string{"..", ".git", ".GIT.", "git~1"} {
		tree, err := b.Dir().Feed(t.Context(), strings.NewReader("040000 tree "+b.Git("rev-parse", "HEAD^{tree}")+"\t"+name+"\n"), "mktree")
		require.NoError(t, err)
		base, err := b.open().Snapshot(t.Context(), b.Git("commit-tree", "-m", "Odd", tree))
		require.NoError(t, err)
		_, err = b.open().Fork(t.Context(), worktree.Fork{Owner: "one", Base: base})
		require.ErrorContains(t, err, "which git forbids")
	}
}

// Random edits to the checkout and to a tree, with git as the oracle. Everything
// is long-lived, so that the caches and recycled trees are what is tested.
func TestSnapshotForkAndCaptureAgreeWithGit(t *testing.T) {
	b := newBench(t, map[string]string{"a/b": "start"})
	names := rapid.SampledFrom([]string{"a", "a.b", "a-", "a0", "b", "中文", "x.log"})
	paths := rapid.Custom(func(t *rapid.T) string { return strings.Join(rapid.SliceOfN(names, 1, 3).Draw(t, "names"), "/") })
	edit := func(t *rapid.T, folder *gittest.Repo) {
		for range rapid.IntRange(0, 5).Draw(t, "edits") {
			name, content := paths.Draw(t, "path"), fmt.Sprint(rapid.IntRange(0, 3).Draw(t, "content"))
			parts := strings.Split(name, "/")
			for i := 1; i < len(parts); i++ {
				if info, err := os.Lstat(folder.Join(strings.Join(parts[:i], "/"))); err == nil && !info.IsDir() {
					folder.Remove(strings.Join(parts[:i], "/"))
				}
			}
			if info, err := os.Lstat(folder.Join(name)); err == nil && !info.Mode().IsRegular() {
				folder.Remove(name)
			}
			switch rapid.IntRange(0, 5).Draw(t, "kind") {
			case 0:
				folder.Remove(name)
			case 1:
				folder.Remove(name)
				folder.Symlink(content, name)
			case 2:
				folder.WriteExecutable(name, content)
			case 3:
				folder.Write(filepath.Join(filepath.Dir(name), ".gitignore"), rapid.SampledFrom([]string{"", "*.log", "b/\n!x.log", "/a*\n!a0"}).Draw(t, "rules"))
			default:
				folder.Write(name, content)
			}
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		edit(t, b.Repo)
		switch rapid.IntRange(0, 7).Draw(t, "then") {
		case 0:
			b.Commit("Step")
		case 1:
			b.Git("add", "--all")
		case 2:
			time.Sleep(index.Tick)
		}
		listed, err := b.open().Files(t.Context())
		require.NoError(t, err)
		h := b.fork("task")
		require.Equal(t, gitWouldSave(t, b.Repo), h.base.Files)
		require.Equal(t, strings.Join(b.names(h.base.Files), "\n"), strings.Join(listed, "\n"))
		require.Len(t, h.Files(), len(listed))
		h.Git("read-tree", string(h.base.Files))
		edit(t, h.Repo)
		require.Equal(t, gitWouldSave(t, h.Repo), b.capture(h))
		b.release(h)
	})
}
