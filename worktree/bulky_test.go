package worktree_test

import (
	"crypto/rand"
	"fmt"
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

func TestALargeFileIsReadOnceThoughItWasJustWritten(t *testing.T) {
	b := newBench(t, map[string]string{"a.txt": "a\n"})
	trace := b.At(b.Env.Home())
	b.Env = b.Env.With("GIT_TRACE=" + trace.Join("trace"))
	h := b.fork("task")
	h.Write("large", strings.Repeat("x", 8<<20))
	b.capture(h)
	b.release(h)
	require.Equal(t, 1, strings.Count(trace.Read("trace"), "git update-index"))
}

func TestMovedFilesAreNotStoredAgainAndManyStagedOnesArePacked(t *testing.T) {
	files := map[string]string{}
	for i := range 100 {
		files[fmt.Sprint("old/", i)] = fmt.Sprint("committed ", i)
	}
	b := newBench(t, files)
	h := b.fork("mover")
	h.Git("mv", "old", "new")
	b.capture(h)
	require.Regexp(t, `(?s)^count: 2\n.*in-pack: 0\n`, b.inStore("count-objects", "-v"), "two trees, and no file")

	for i := range 100 {
		b.Write(fmt.Sprint("staged/", i), fmt.Sprint("staged ", i))
	}
	b.Git("add", "staged")
	base := b.snapshot()
	require.Contains(t, b.inStore("count-objects", "-v"), "in-pack: 100\n")
	b.Git("reset", "-q", "--hard")
	b.Git("gc", "-q", "--prune=now")
	require.Equal(t, "staged 7", b.show(base.Files, "staged/7"))
}
