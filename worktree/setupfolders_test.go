//go:build unix

package worktree_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAFolderThatSetupMadeComesWithTheCacheAndHidesNoWork(t *testing.T) {
	b := newBench(t, map[string]string{".gitignore": "*.db"})
	const setup = "mkdir -p data logs/today; touch data/dev.db"
	require.Equal(t, 1, b.setUp(b.fork("first"), setup))
	h := b.fork("second")
	require.Zero(t, b.setUp(h, setup))
	require.FileExists(t, h.Join("data/dev.db"))
	require.DirExists(t, h.Join("logs/today"))
	h.WriteAll(map[string]string{"data/seed.sql": "work", "logs/today/README": "work"})
	require.Equal(t, []string{"added data/seed.sql", "added logs/today/README"}, b.changes(h))
}
