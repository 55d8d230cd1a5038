package main

import (
	"bufio"
	"context"
	"io"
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
			shown := play(t, command, "Allow?", "yes", "What now?", "land")
			rest := shown
			for _, text := range []string{"SCRIPTED", "FAIL: got", "chmod +x slug.sh", "[:punct:]", "one commit", "Drop punctuation and capitals", "PASS"} {
				var found bool
				_, rest, found = strings.Cut(rest, text)
				require.True(t, found, "%q is missing or out of order in:\n%s", text, shown)
			}
		})
	}
}

// play runs a command and returns what it showed. dialogue is a prompt, then what to type at it, and so on.
func play(t *testing.T, command []string, dialogue ...string) string {
	ctx, cancel := context.WithTimeout(t.Context(), 2*rig.Patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	keyboard, err := cmd.StdinPipe()
	require.NoError(t, err)
	screen, err := cmd.StdoutPipe()
	require.NoError(t, err)
	cmd.Stderr = cmd.Stdout
	require.NoError(t, cmd.Start())
	var shown strings.Builder
	for bytes := bufio.NewReader(screen); ; {
		next, err := bytes.ReadByte()
		if err != nil {
			break
		}
		shown.WriteByte(next)
		if len(dialogue) > 0 && strings.HasSuffix(shown.String(), dialogue[0]) {
			_, err := io.WriteString(keyboard, dialogue[1]+"\n")
			require.NoError(t, err)
			dialogue = dialogue[2:]
		}
	}
	require.NoError(t, cmd.Wait(), shown.String())
	return shown.String()
}
