package rig

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/stretchr/testify/require"
)

// StartKeyring runs a session bus and an unlocked gnome-keyring, outside the world's own processes.
func (w *World) StartKeyring() {
	t := w.t
	home := t.TempDir()
	bus := "DBUS_SESSION_BUS_ADDRESS=unix:path=" + filepath.Join(home, "bus")
	ctx, stop := context.WithCancel(t.Context())
	command := func(argv ...string) *exec.Cmd {
		cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
		cmd.Env, cmd.Stdin = []string{"HOME=" + home, "XDG_RUNTIME_DIR=" + home, bus}, strings.NewReader("password")
		return cmd
	}
	start := func(argv ...string) {
		cmd := command(argv...)
		require.NoError(t, cmd.Start())
		t.Cleanup(func() { stop(); _ = cmd.Wait() })
	}
	start("dbus-daemon", "--session", "--address", "unix:path="+filepath.Join(home, "bus"))
	w.Until("the bus", func() bool { _, err := os.Stat(filepath.Join(home, "bus")); return err == nil })
	start("gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets")
	require.NoError(t, command("gdbus", "wait", "--session", "--timeout", "120", "org.freedesktop.secrets").Run())
	w.Env = w.Env.With(bus)
}
