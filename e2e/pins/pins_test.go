package pins

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEverySetIsPinnedAndNamesNoHost(t *testing.T) {
	names, err := Names()
	require.NoError(t, err)
	require.Contains(t, names, "claude")
	for _, name := range names {
		set, err := Find(name)
		require.NoError(t, err)
		require.Subset(t, names, set.needs)
		for _, spec := range set.conda {
			require.Contains(t, spec, "=", "%s has no version", spec)
		}
		if set.conda == nil {
			lock, err := os.ReadFile(filepath.Join(set.source, "package-lock.json"))
			require.NoError(t, err)
			require.NotContains(t, string(lock), `"resolved": "http`, name)
		}
	}
}

func TestUnknownSetIsNamed(t *testing.T) {
	_, err := Install(t.Context(), "nothing")
	require.ErrorContains(t, err, `no pinned set is named "nothing"`)
}
