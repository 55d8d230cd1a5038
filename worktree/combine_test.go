package worktree_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"troika/worktree"
)

func TestCombineAgreesWithGit(t *testing.T) {
	const lines = "1\n2\n3\n4\n5\n6\n7\n"
	b := newBench(t, map[string]string{"text": lines, "dir/a": "a", "dir/b": "b"})
	var base worktree.Revision
	var sides []worktree.Revision
	for _, change := range []func(held){
		func(h held) { h.Write("text", "first\n"+lines) },
		func(h held) { h.Write("text", lines+"last\n") },
		func(h held) { h.Git("mv", "text", "moved") },
		func(h held) { h.Git("rm", "-r", "dir") },
		func(h held) { h.Write("dir/c", "c") },
		func(h held) { h.Write("new", "a file") },
		func(h held) { h.Write("new/inside", "a folder") },
	} {
		h := b.fork("side")
		change(h)
		base, sides = h.base.Files, append(sides, b.capture(h))
	}
	repo := b.open()
	for i, ours := range sides {
		for j, theirs := range sides {
			combined, conflicts, err := repo.Combine(t.Context(), base, ours, theirs)
			require.NoError(t, err)
			b.inStore("ls-tree", "-r", string(combined))
			merged, expected, err := repo.Merge(t.Context(), base, ours, theirs)
			require.NoError(t, err)
			require.Equal(t, merged, combined, "sides %d and %d", i, j)
			require.Equal(t, expected, conflicts)
		}
	}
}
