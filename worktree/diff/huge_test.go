//go:build unix

package diff_test

import (
	"bytes"
	"crypto/rand"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/worktree/diff"
	"troika/worktree/gittest"
)

// huge is just past the size from which git is kept from loading a file. Most of it is quick to store.
func huge(extra int) string {
	noise := make([]byte, 4096+extra)
	rand.Read(noise)
	return strings.Repeat("\x00", 32<<20) + string(noise)
}

func TestHugeFilesAreInThePatchWithoutGitLoadingThem(t *testing.T) {
	c := newChange(t, map[string]string{"was a folder/gone": huge(1), "edit": "a\n"}, func(r *gittest.Repo) {
		r.Remove("was a folder")
		r.WriteAll(map[string]string{"edit": "b\n", "was a folder": "a file\n"})
		r.WriteExecutable("新 \"[x]\"\t.bin", huge(2))
	})
	frugal := c.Dir().WithEnv("GIT_ALLOC_LIMIT=8m")

	files, short, err := diff.Overview(t.Context(), c.Dir(), c.from, c.to)
	require.NoError(t, err)
	require.Equal(t, c.files(), files)
	require.Nil(t, short)

	var text strings.Builder
	require.NoError(t, diff.Text(t.Context(), frugal, c.from, c.to, &text))
	require.Contains(t, text.String(), "Binary files a/was a folder/gone and /dev/null differ\n")

	var patch bytes.Buffer
	require.NoError(t, diff.Patch(t.Context(), frugal, c.from, c.to, &patch))
	c.Git("read-tree", c.from)
	require.NoError(t, c.Dir().Stream(t.Context(), &patch, nil, "apply", "--cached"))
	require.Equal(t, c.to, c.Git("write-tree"))
}

func TestAHugeFileThatMovedHasNoDataInThePatch(t *testing.T) {
	c := newChange(t, map[string]string{"old": huge(0)}, func(r *gittest.Repo) { r.Git("mv", "old", "new") })
	var patch strings.Builder
	require.NoError(t, diff.Patch(t.Context(), c.Dir(), c.from, c.to, &patch))
	require.Equal(t, "diff --git a/old b/new\nsimilarity index 100%\nrename from old\nrename to new\n", patch.String()[:min(patch.Len(), 200)])
}
