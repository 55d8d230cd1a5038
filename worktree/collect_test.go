//go:build unix

package worktree_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/worktree"
	"troika/worktree/gittest"
)

func (b *bench) collect(capBytes int64) int64 {
	b.t.Helper()
	freed, err := b.manager.Collect(b.t.Context(), capBytes)
	require.NoError(b.t, err)
	return freed
}

func usage(t *testing.T, repo *worktree.Repo) worktree.Usage {
	t.Helper()
	usage, err := repo.Usage()
	require.NoError(t, err)
	return usage
}

func TestCollectTakesOnlyWhatCanBeMadeAgain(t *testing.T) {
	b := newBench(t, map[string]string{"a": strings.Repeat("a", 10_000)})
	repo, outside := b.open(), b.At(gittest.TempDir(t))
	outside.Write("precious", "mine")
	running, over := b.fork("running"), b.fork("over")
	running.Write("unsaved", "work")
	b.setUp(over, "ln -s '"+outside.Path+"' link; echo x > made")
	over.Write("saved", "work")
	saved := b.capture(over)
	b.release(over)
	cache := b.At(repo.Cache())
	cache.Write("go/mod/file", "cached")
	cache.Symlink(outside.Path, "go/link")
	require.NoError(t, os.Chmod(cache.Join("go/mod"), 0o500))
	before := usage(t, repo)

	require.Zero(t, b.collect(before.Total()))
	freed := b.collect(before.Total() - 1)
	require.Positive(t, freed)
	require.Less(t, freed, before.Spares+before.Caches, "it stops at the cap")
	freed += b.collect(0)
	require.Equal(t, before.Total()-freed, usage(t, repo).Total())
	require.Zero(t, usage(t, repo).Spares)
	require.Equal(t, "cached", cache.Read("go/mod/file"), "a running task may be building")
	require.Equal(t, []string{"added unsaved"}, b.changes(running))

	b.release(running)
	b.collect(0)
	require.Equal(t, usage(t, repo).Saved, usage(t, repo).Total())
	require.Equal(t, "work", b.show(saved, "saved"))
	require.Equal(t, "mine", outside.Read("precious"))
	require.Equal(t, 1, b.setUp(b.fork("next"), "ln -s '"+outside.Path+"' link; echo x > made"))
}

func TestCollectAfterARepositoryIsGone(t *testing.T) {
	b := newBench(t, map[string]string{"a": "a"})
	used := b.open()
	b.release(b.fork("one"))
	looked := gittest.New(t, map[string]string{"a": "a"})
	unused, err := b.manager.Open(t.Context(), looked.Path, looked.Env)
	require.NoError(t, err)
	b.Remove(".git")
	looked.Remove(".git")
	b.restart()

	require.Positive(t, b.collect(1<<40))

	require.NoDirExists(t, filepath.Join(unused.Data, "store"))
	require.DirExists(t, filepath.Join(used.Data, "store"))
	spares, err := os.ReadDir(filepath.Join(used.Data, "trees"))
	require.NoError(t, err)
	require.Empty(t, spares)
}
