// Package stories drives the real CLI and engine with command adapters, which
// makes each story fast. The conformance suite covers the vendors' own programs.
package stories

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"troika/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// shellAdapter is a line under `adapters:` for a harness that is this shell script.
func shellAdapter(name, script string) string {
	quoted, _ := json.Marshal(script)
	return fmt.Sprintf("  %s: {kind: cli-stdin, bin: sh, args: [-c, %s]}\n", name, quoted)
}

// worldWith makes a world whose one harness, mine, is script. more is the rest of its config.
func worldWith(t *testing.T, script, more string) *rig.World {
	t.Parallel()
	w := rig.NewWorld(t)
	w.Config("adapters:\n" + shellAdapter("mine", script) + more)
	return w
}

// awaitFile waits until the newest task's harness has made a file in its tree.
func awaitFile(w *rig.World, name string) {
	w.Until(name+" is in the tree", func() bool {
		shown, _ := w.Task("show")
		_, err := os.Stat(filepath.Join(shown.Worktree, name))
		return err == nil
	})
}
