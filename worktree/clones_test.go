//go:build unix

package worktree_test

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/worktree"
	"troika/worktree/diff"
	"troika/worktree/gittest"
)

// cloneBench works on a clone of a repository with two commits.
func cloneBench(t *testing.T, options ...string) *bench {
	t.Parallel()
	origin := gittest.New(t, map[string]string{"top": "old", "in/a": "a", "out/b": "b"})
	origin.Write("top", "new")
	origin.Commit("Second")
	origin.Git("config", "uploadpack.allowFilter", "true")
	clone := origin.At(filepath.Join(gittest.TempDir(t), "clone"))
	origin.Git(append([]string{"clone", "-q", "file://" + origin.Path, clone.Path}, options...)...)
	return benchOn(t, clone)
}

func TestShallowClone(t *testing.T) {
	b := cloneBench(t, "--depth=1")
	h := b.fork("one")
	h.Write("top", "work")
	h.Commit("Work")
	require.Equal(t, "Work\nSecond", h.Git("log", "--format=%s"))
	require.Equal(t, "top", h.Git("diff", "--name-only", "origin/main"))
	require.Equal(t, []string{"modified top"}, b.changes(h))
}

func TestPartialClone(t *testing.T) {
	b := cloneBench(t, "--filter=blob:none")
	require.Equal(t, "old", b.fork("one").Git("show", "HEAD~:top"), "the tree's git fetches what it lacks")
	base, err := b.open().Snapshot(t.Context(), "HEAD~")
	require.NoError(t, err)
	require.Equal(t, "old", b.forkAs(worktree.Fork{Owner: "two", Base: base}).Read("top"))
}

func TestSparseCheckout(t *testing.T) {
	for _, form := range []string{"--sparse-index", "--no-sparse-index"} {
		t.Run(form, func(t *testing.T) {
			b := cloneBench(t, "--filter=blob:none", "--sparse")
			b.Git("sparse-checkout", "set", form, "in")
			h := b.fork("one")
			require.False(t, h.base.Dirty)
			require.Equal(t, map[string]string{"top": "new", "in/a": "a"}, h.Files())
			require.Empty(t, h.Git("status", "--short"))
			require.Empty(t, b.changes(h))
			h.Git("sparse-checkout", "add", "out")
			h.Write("out/b", "work")
			require.Equal(t, []string{"modified out/b"}, b.changes(h))
			b.release(h)
			require.Equal(t, b.Files(), b.fork("two").Files())
		})
	}
}

func TestCloneThatBorrowsObjects(t *testing.T) {
	t.Parallel()
	origin := gittest.New(t, map[string]string{"a": "a"})
	clone := origin.At(filepath.Join(gittest.TempDir(t), "clone"))
	origin.Git("clone", "-q", "--shared", origin.Path, clone.Path)
	b := benchOn(t, clone)
	require.Equal(t, "a", b.fork("one").Git("show", "HEAD:a"))
	require.Equal(t, []string{filepath.Join(b.open().Data, "store/objects"), clone.Join(".git/objects"), origin.Join(".git/objects")}, b.open().Borrowed())
}

func TestSHA256Repository(t *testing.T) {
	t.Parallel()
	checkout := gittest.Init(t)
	checkout.Remove(".git")
	checkout.Git("init", "-q", "--object-format=sha256")
	checkout.Write("dir/a", "a")
	checkout.Commit("Start")
	checkout.Write("dirty", "d")
	b := benchOn(t, checkout)
	h := b.fork("one")
	h.Write("dir/a", "work")
	require.Equal(t, gitWouldSave(t, h.Repo), b.capture(h))
}

func TestLineEndings(t *testing.T) {
	b := newBench(t, map[string]string{"lf": "one\n", "committed-crlf": "one\r\n", "run.bat": "one\n"})
	b.release(b.fork("before"))
	b.Git("config", "core.autocrlf", "true")
	h := b.fork("one")
	require.Equal(t, "one\r\n", h.Read("lf"))
	require.Empty(t, h.Git("status", "--short"))
	h.WriteAll(map[string]string{"lf": "one\r\ntwo\r\n", "committed-crlf": "one\r\ntwo\r\n", "new": "new\r\n", "run.bat": "one\r\n"})
	rev := b.capture(h)
	require.Equal(t, []string{"modified committed-crlf", "modified lf", "added new"}, b.changes(h))
	require.Equal(t, []string{"one\ntwo", "one\r\ntwo\r", "new"}, []string{b.show(rev, "lf"), b.show(rev, "committed-crlf"), b.show(rev, "new")})

	b.Git("config", "core.autocrlf", "false")
	b.release(b.fork("plain"))
	b.Write(".gitattributes", "*.bat eol=crlf\n")
	require.Equal(t, "one\r\n", b.fork("two").Read("run.bat"), "a recycled tree follows new attributes")
}

func TestEveryKindOfAttributesFileIsObeyed(t *testing.T) {
	for _, name := range []string{".gitattributes", "dir/.gitattributes", ".git/info/attributes", "~/.config/git/attributes"} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, map[string]string{"a": "a"})
			if inHome, ok := strings.CutPrefix(name, "~/"); ok {
				b.At(b.Env.Home()).Write(inHome, "*.c ident\n")
			} else {
				b.Write(name, "*.c ident\n")
			}
			b.Write("dir/deep/a.c", "$Id: expanded $")
			require.Equal(t, "$Id$", b.show(b.snapshot().Files, "dir/deep/a.c"))
		})
	}
}

func TestLargeFiles(t *testing.T) {
	t.Parallel()
	checkout := gittest.Init(t)
	checkout.Git("lfs", "install", "--local")
	checkout.Git("lfs", "track", "*.bin")
	checkout.WriteAll(map[string]string{"kept.bin": "committed", "edited.bin": "committed too"})
	checkout.Write("unfetched.bin", "version https://git-lfs.github.com/spec/v1\noid sha256:"+string(bytes.Repeat([]byte("a"), 64))+"\nsize 5\n")
	checkout.Commit("Start")
	checkout.Write("dirty.bin", "uncommitted")
	b := benchOn(t, checkout)

	h := b.fork("one")
	require.Equal(t, b.Files(), h.Files())
	require.Equal(t, "?? dirty.bin", h.Git("status", "--short"))
	h.Write("edited.bin", "the task's")
	require.Equal(t, []string{"modified edited.bin"}, b.changes(h))
	pointer := b.show(b.capture(h), "edited.bin")
	require.Contains(t, pointer, "oid sha256:")

	require.NoError(t, b.open().LendLargeFiles())
	content, err := b.Dir().Feed(t.Context(), bytes.NewBufferString(pointer+"\n"), "lfs", "smudge")
	require.NoError(t, err)
	require.Equal(t, "the task's", content)
	require.Contains(t, b.open().Borrowed(), b.Join(".git/lfs/objects"))
}

func TestAMissingFilterFailsTheFork(t *testing.T) {
	b := newBench(t, map[string]string{".gitattributes": "a filter=needed", "a": "a"})
	base := b.snapshot()
	b.Git("config", "filter.needed.smudge", "no-such-program")
	b.Git("config", "filter.needed.required", "true")
	_, err := b.open().Fork(t.Context(), worktree.Fork{Owner: "one", Base: base})
	require.ErrorContains(t, err, "no-such-program")
	left, err := filepath.Glob(filepath.Join(b.open().Data, "trees", "*"))
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestSubmodules(t *testing.T) {
	b := newBench(t, map[string]string{"lib.txt": "sorts between lib and lib/"})
	inner := gittest.New(t, map[string]string{"deep": "deep"})
	library := gittest.New(t, map[string]string{"code": "one\n", "other": "other"})
	library.Git("submodule", "-q", "add", inner.Path, "inner")
	library.Commit("Add inner")
	for _, name := range []string{"lib", "unused"} {
		b.Git("submodule", "-q", "add", library.Path, name)
	}
	b.Commit("Add submodules")
	b.Git("submodule", "-q", "update", "--init", "--recursive")
	b.Git("submodule", "-q", "deinit", "unused")
	ctx, store := t.Context(), b.open().Store()

	h := b.fork("one")
	require.False(t, h.base.Dirty)
	require.Equal(t, b.Files(), h.Files())
	require.Empty(t, h.Git("status", "--short"))
	require.Equal(t, "Add inner", h.At("lib").Git("log", "-1", "--format=%s"))
	h.Write("top", "work")
	require.Equal(t, gitWouldSave(t, h.Repo), b.capture(h))

	h.WriteAll(map[string]string{"lib/code": "two\n", "lib/inner/deep": "deeper"})
	edited := b.capture(h)
	require.Equal(t, []string{"modified lib/code", "modified lib/inner/deep", "added top"}, b.changes(h))
	names, err := diff.Submodules(ctx, store, string(h.base.Files), string(edited))
	require.NoError(t, err)
	require.Equal(t, []string{"lib"}, names)
	rest, err := diff.Select(ctx, store, string(h.base.Files), string(edited), []diff.Pick{{Path: "top"}})
	require.NoError(t, err)
	b.release(h)

	again := b.forkAs(worktree.Fork{Owner: "two", Base: h.base, Files: edited})
	require.Equal(t, "two\n", again.Read("lib/code"))
	again.WriteAll(map[string]string{"lib/code": "one\n", "lib/inner/deep": "deep"})
	require.Equal(t, worktree.Revision(rest), b.capture(again), "an edit taken back leaves the submodule as it was")
}
