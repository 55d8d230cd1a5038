package rig

import (
	"bufio"
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"mvdan.cc/sh/v3/syntax"
)

// CtrlC is what a person types to interrupt.
const CtrlC = "\x03"

// OnTerminal is troika with args on a real terminal, not yet started.
func (w *World) OnTerminal(args ...string) *exec.Cmd {
	w.t.Helper()
	cmd, line := w.Command(args...), "exec"
	for _, arg := range cmd.Args {
		quoted, err := syntax.Quote(arg, syntax.LangBash)
		require.NoError(w.t, err)
		line += " " + quoted
	}
	script, err := exec.LookPath("script")
	require.NoError(w.t, err)
	cmd.Path, cmd.Args = script, []string{script, "--quiet", "--return", "--command", line, "/dev/null"}
	cmd.Env = w.Env.With("TERM=xterm")
	return cmd
}

// Converse runs a command to its end. dialogue is a text to wait for, then the keys to type, and so on.
func Converse(t testing.TB, cmd *exec.Cmd, dialogue ...string) Output {
	t.Helper()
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
			_, err := io.WriteString(keyboard, dialogue[1])
			require.NoError(t, err)
			dialogue = dialogue[2:]
		}
	}
	code, err := exitCode(cmd.Wait())
	require.NoError(t, err)
	return Output{Stdout: shown.String(), Code: code}
}
