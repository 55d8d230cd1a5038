package confinement

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m, "claude", "codex") }

// eachSandbox tells a story twice. Landlock is what a machine gets whose bwrap cannot run.
func eachSandbox(t *testing.T, story func(t *testing.T, w *rig.World, sandbox string)) {
	t.Parallel()
	for _, sandbox := range []string{"bubblewrap", "Landlock"} {
		t.Run(sandbox, func(t *testing.T) {
			t.Parallel()
			w := rig.NewWorld(t)
			if sandbox == "Landlock" {
				installBwrap(t, w, "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1")
			}
			story(t, w, sandbox)
		})
	}
}

func installBwrap(t *testing.T, w *rig.World, script string) {
	program := filepath.Join(w.Root, "bin", "bwrap")
	w.Write(program, "#!/bin/sh\n"+script)
	require.NoError(t, os.Chmod(program, 0o755))
	w.Env = w.Env.With("PATH=" + filepath.Dir(program) + ":" + w.Env.Get("PATH"))
}

// useScript makes a shell script the only harness. It gets the checkout as $1 and
// Troika's folder as $2. more continues the adapter's settings, or the file's.
func useScript(w *rig.World, script, more string) {
	args, _ := json.Marshal([]string{"-c", script, "sh", w.Repo, w.TroikaHome})
	w.Config("max_attempts: 1\nadapters:\n  script:\n    kind: cli-stdin\n    bin: sh\n    args: " + string(args) + "\n" + more)
}
