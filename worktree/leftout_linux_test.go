package worktree_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/worktree/gittest"
)

// archived unpacks every archive, oldest first, and returns the files outside .git.
func (b *bench) archived() map[string]string {
	b.t.Helper()
	unpacked := held{Repo: b.At(gittest.TempDir(b.t))}
	archives, err := filepath.Glob(filepath.Join(b.open().Archive(), "*"))
	require.NoError(b.t, err)
	for _, archive := range archives {
		require.NoError(b.t, shell(unpacked, new(int))(b.t.Context(), "tar xf '"+archive+"'"))
	}
	return unpacked.Files()
}

func TestNamesThatGitForbidsAreNamedAndArchived(t *testing.T) {
	b := newBench(t, map[string]string{"a": "a", ".gitmodules": "", ".gitignore": "build/"})
	h := b.fork("one")
	forbidden := map[string]string{".GIT/deep/notes": "1", "dir/git~1": "2", "dir/.git.": "3", `a\..\b`: "4", ".g\u200cit": "5"}
	h.WriteAll(forbidden)
	h.WriteAll(map[string]string{"dir/fine": "6", "build/.GIT": "ignored"})
	h.Remove(".gitmodules")
	h.Symlink("a", ".gitmodules")
	want := []string{".GIT/", ".gitmodules", ".g\u200cit", `a\..\b`, "dir/.git.", "dir/git~1"}

	require.Equal(t, []string{"deleted .gitmodules", "added dir/fine"}, b.changes(h))
	require.Equal(t, want, h.tree.LeftOut())

	require.NoError(t, h.tree.Unrecorded(t.Context(), func() error {
		h.Write("fixtures/.Git/HEAD", "a check's")
		return nil
	}))
	b.restart()
	var err error
	h.tree, err = b.open().Tree(t.Context(), "one")
	require.NoError(t, err)
	b.capture(h)
	require.Equal(t, want, h.tree.LeftOut())

	b.release(h)
	forbidden[".gitmodules"] = "-> a"
	require.Equal(t, forbidden, b.archived())
	require.Equal(t, b.Files(), b.fork("two").Files())
}

func TestAPathTooLongToOpenDoesNotKeepTheRestFromBeingSaved(t *testing.T) {
	b := newBench(t, map[string]string{"a": "a"})
	h := b.fork("one")
	h.Write("a", "work")
	root, err := os.OpenRoot(h.Path)
	require.NoError(t, err)
	defer root.Close()
	deep := strings.Repeat(strings.Repeat("d", 200)+"/", 25)
	require.NoError(t, root.MkdirAll(deep, 0o755))
	require.NoError(t, root.WriteFile(deep+"file", []byte("at the bottom"), 0o644))

	require.Equal(t, []string{"modified a"}, b.changes(h))
	require.Len(t, h.tree.LeftOut(), 1)
	b.release(h)

	archives, err := filepath.Glob(filepath.Join(b.open().Archive(), "*"))
	require.NoError(t, err)
	require.Len(t, archives, 1)
	require.Contains(t, b.At(b.open().Archive()).Read(filepath.Base(archives[0])), "at the bottom")
}

func benchWithoutItsSubmodule(t *testing.T) *bench {
	b := newBench(t, map[string]string{"a": "a"})
	b.Git("submodule", "-q", "add", gittest.New(t, map[string]string{"code": "one"}).Path, "lib")
	b.Commit("Add a submodule")
	b.Git("submodule", "-q", "deinit", "lib")
	b.Remove(".git/modules")
	return b
}

func TestEditsInASubmoduleThatIsNotCheckedOutAreNamedAndArchived(t *testing.T) {
	b := benchWithoutItsSubmodule(t)
	h := b.fork("one")
	require.Empty(t, b.changes(h))
	require.Empty(t, h.tree.LeftOut())

	h.Git("submodule", "-q", "update", "--init")
	h.WriteAll(map[string]string{"a": "work", "lib/code": "two"})
	require.Equal(t, []string{"modified a"}, b.changes(h))
	require.Equal(t, []string{"lib/"}, h.tree.LeftOut())

	require.NoError(t, h.tree.Reset(t.Context(), h.base.Files))
	require.Equal(t, map[string]string{"lib/code": "two"}, b.archived())
	require.Empty(t, h.Git("status", "--short"), "git still works beside it")
	h.Write("lib/code", "three")
	b.release(h)
	require.Equal(t, map[string]string{"lib/code": "three"}, b.archived())
	require.Equal(t, b.Files(), b.fork("two").Files())
}

func TestASubmoduleThatSetupChecksOutIsInEveryTreeAndIsWorkOnceEdited(t *testing.T) {
	b := benchWithoutItsSubmodule(t)
	for _, owner := range []string{"one", "two"} {
		h := b.fork(owner)
		require.NoError(t, h.tree.Setup(t.Context(), []string{"git submodule -q update --init"}, shell(h, new(int))))
		require.Equal(t, "one", h.Read("lib/code"))
		b.capture(h)
		require.Empty(t, h.tree.LeftOut())
		h.Write("lib/code", "edited")
		b.capture(h)
		require.Equal(t, []string{"lib/"}, h.tree.LeftOut())
	}
}
