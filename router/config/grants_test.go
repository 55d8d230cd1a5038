package config

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAGrantThatWouldNameNothingIsRefused(t *testing.T) {
	for grant, refused := range map[string]bool{
		"write: [$HOME/.cache]": true, "read: ['~/.aws/*']": true, "env: [URL=hunter2]": true, "setup_env: [$TOKEN]": true,
		"write: [~/.cache]": false, "env: [MYAPP_*]": false,
	} {
		_, err := Read(saved(t, "sandbox: {"+grant+"}"))
		require.Equal(t, refused, err != nil, "%s: %v", grant, err)
		if refused {
			require.NotContains(t, err.Error(), "hunter2")
		}
	}
}
