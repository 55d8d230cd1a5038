package scan_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/worktree/ignore"
	"troika/worktree/index"
	"troika/worktree/scan"
)

func TestNamesAreFoundAsTheFileSystemWould(t *testing.T) {
	root := t.TempDir()
	for _, name := range []string{"README", "cafe\u0301", "ne\u0301w"} {
		require.NoError(t, os.WriteFile(filepath.Join(root, name), nil, 0o600))
	}
	found, err := scan.Folder{
		Root: root, FoldCase: true, Precompose: true,
		Known: []index.Entry{{Path: "caf\u00e9", Mode: index.Regular}, {Path: "gone", Mode: index.Regular}, {Path: "readme", Mode: index.Regular}},
		Rules: ignore.New(func() string { return "" }, true),
		Skip:  func(string, index.Stamp) bool { return false },
	}.Scan(t.Context())
	require.NoError(t, err)

	var suspects []string
	for _, entry := range found.Suspects {
		suspects = append(suspects, entry.Path)
	}
	require.Equal(t, []string{"caf\u00e9", "n\u00e9w", "readme"}, suspects)
	require.Equal(t, []index.Entry{{Path: "gone"}}, found.Gone)
}
