package main

import (
	"context"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/e2e/rig"
)

func TestDemo(t *testing.T) {
	demo := filepath.Join(t.TempDir(), "demo")
	built, err := exec.Command("go", "build", "-o", demo, ".").CombinedOutput()
	require.NoError(t, err, string(built))
	for name, command := range map[string][]string{
		"with no terminal": {demo},
		"on a terminal":    {"script", "--quiet", "--return", "--command", demo, "/dev/null"},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), 2*rig.Patience)
			defer cancel()
			shown := rig.Converse(t, exec.CommandContext(ctx, command[0], command[1:]...), "Allow?", "yes\n", "What now?", "land\n")
			require.Zero(t, shown.Code, shown.Stdout)
			rest := shown.Stdout
			for _, text := range []string{"SCRIPTED", "FAIL: got", "chmod +x slug.sh", "[:punct:]", "one commit", "Drop punctuation and capitals", "PASS"} {
				var found bool
				_, rest, found = strings.Cut(rest, text)
				require.True(t, found, "%q is missing or out of order in:\n%s", text, shown)
			}
		})
	}
}
