package worktree_test

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLargeFilesAreSavedExactlyAndShrunkOnlyIfTheyCanBe(t *testing.T) {
	const size = 2 << 20
	b := newBench(t, map[string]string{"a.txt": "a\n"})
	h := b.fork("task")
	noise := make([]byte, size)
	rand.Read(noise)
	files := map[string]string{"video.bin": string(noise) + "end", "z.csv": strings.Repeat("1,2\n", size/4) + "end"}
	for name, content := range files {
		require.NoError(t, os.WriteFile(filepath.Join(h.tree.Path, name), []byte(content), 0o644))
	}
	rev := b.capture(h)
	for name, content := range files {
		require.True(t, content == b.show(rev, name), name) //nolint:testifylint // A failure would print megabytes.
	}
	packs, err := filepath.Glob(filepath.Join(b.open().Store().Path(), "objects", "pack", "*.pack"))
	require.NoError(t, err)
	require.Len(t, packs, 1)
	info, err := os.Stat(packs[0])
	require.NoError(t, err)
	require.InEpsilon(t, size, info.Size(), 0.01)
}
