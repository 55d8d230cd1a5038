//go:build unix

package artifact

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLinksAndPipesAreRefused(t *testing.T) {
	tree := leave(t, ResultFile, `{"status": "failed"}`)
	require.NoError(t, os.Symlink(ResultFile, filepath.Join(tree, Dir, TimelineFile)))
	require.NoError(t, syscall.Mkfifo(filepath.Join(tree, Dir, PatchFile), 0o644))
	report, err := Read(tree)
	require.ErrorContains(t, err, "timeline.md: it is not a regular file")
	require.ErrorContains(t, err, "diff.patch: it is not a regular file")
	require.Equal(t, Report{Result: &Result{Status: Failed}}, report)

	linked := t.TempDir()
	require.NoError(t, os.Symlink(filepath.Join(tree, Dir), filepath.Join(linked, Dir)))
	_, err = Read(linked)
	require.ErrorContains(t, err, "not a folder")
	require.NoError(t, Clear(linked))
	require.FileExists(t, filepath.Join(tree, Dir, ResultFile))
}
