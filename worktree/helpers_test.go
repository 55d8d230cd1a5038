package worktree_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/worktree"
	"troika/worktree/diff"
	"troika/worktree/gittest"
)

// bench is a user's checkout and a manager with a folder of its own.
type bench struct {
	*gittest.Repo
	t       *testing.T
	data    string
	manager *worktree.Manager
}

// held is a tree, the helpers for its files, and what it started from.
type held struct {
	*gittest.Repo
	tree *worktree.Tree
	base worktree.Base
}

func newBench(t *testing.T, files map[string]string) *bench {
	t.Parallel()
	return benchOn(t, gittest.New(t, files))
}

func benchOn(t *testing.T, checkout *gittest.Repo) *bench {
	b := &bench{Repo: checkout, t: t, data: filepath.Join(gittest.TempDir(t), "数据 dir")}
	b.manager = worktree.NewManager(b.data)
	t.Cleanup(func() { b.manager.Close() })
	return b
}

func (b *bench) restart() {
	b.manager.Close()
	b.manager = worktree.NewManager(b.data)
}

func (b *bench) open() *worktree.Repo {
	b.t.Helper()
	repo, err := b.manager.Open(b.t.Context(), b.Path, b.Env)
	require.NoError(b.t, err)
	return repo
}

func (b *bench) snapshot() worktree.Base {
	b.t.Helper()
	base, err := b.open().Snapshot(b.t.Context(), "")
	require.NoError(b.t, err)
	return base
}

func (b *bench) fork(owner string, copied ...string) held {
	b.t.Helper()
	return b.forkAs(worktree.Fork{Owner: owner, Base: b.snapshot(), Copy: copied})
}

func (b *bench) forkAs(fork worktree.Fork) held {
	b.t.Helper()
	tree, err := b.open().Fork(b.t.Context(), fork)
	require.NoError(b.t, err)
	return held{b.At(tree.Path), tree, fork.Base}
}

func (b *bench) capture(h held) worktree.Revision {
	b.t.Helper()
	rev, err := h.tree.Capture(b.t.Context())
	require.NoError(b.t, err)
	return rev
}

func (b *bench) release(h held) {
	b.t.Helper()
	require.NoError(b.t, h.tree.Release(b.t.Context()))
}

// changes captures a tree and lists its diff as "status path".
func (b *bench) changes(h held) []string {
	b.t.Helper()
	files, err := diff.Files(b.t.Context(), b.open().Store(), string(h.base.Files), string(b.capture(h)))
	require.NoError(b.t, err)
	var lines []string
	for _, file := range files {
		lines = append(lines, string(file.Status)+" "+file.Path)
	}
	return lines
}

func (b *bench) inStore(args ...string) string {
	b.t.Helper()
	output, err := b.open().Store().Output(b.t.Context(), args...)
	require.NoError(b.t, err)
	return output
}

func (b *bench) show(rev worktree.Revision, name string) string {
	b.t.Helper()
	return b.inStore("cat-file", "blob", string(rev)+":"+name)
}

func (b *bench) names(rev worktree.Revision) []string {
	b.t.Helper()
	return strings.Split(strings.TrimSuffix(b.inStore("ls-tree", "-r", "-z", "--name-only", string(rev)), "\x00"), "\x00")
}

// gitWouldSave is the oracle: the tree that `git add -A` gives, on a copy of the index with no stamps.
func gitWouldSave(t require.TestingT, checkout *gittest.Repo) worktree.Revision {
	ctx, index := context.Background(), filepath.Join(checkout.Env.Home(), "oracle-index")
	defer os.Remove(index)
	staged, err := checkout.Dir().Output(ctx, "ls-files", "--stage", "-z")
	require.NoError(t, err)
	door := checkout.Dir().WithEnv("GIT_INDEX_FILE=" + index)
	require.NoError(t, door.Stream(ctx, strings.NewReader(staged), nil, "update-index", "-z", "--index-info"))
	require.NoError(t, door.Run(ctx, "add", "--all"))
	tree, err := door.Output(ctx, "write-tree")
	require.NoError(t, err)
	return worktree.Revision(tree)
}

// shell runs setup commands in a tree and counts them.
func shell(h held, count *int) func(context.Context, string) error {
	return func(ctx context.Context, command string) error {
		*count++
		cmd := exec.CommandContext(ctx, "sh", "-ec", command)
		cmd.Dir, cmd.Env = h.Path, h.Env
		return cmd.Run()
	}
}
