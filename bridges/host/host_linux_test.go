package host

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"
	"github.com/stretchr/testify/require"

	"troika/credentials/environ"
)

func newHome(t *testing.T) environ.Env {
	home := t.TempDir()
	return environ.Env{"HOME=" + home, "PATH=" + filepath.Join(home, "bin"), "SHELL=/bin/bash", "GSETTINGS_BACKEND=keyfile"}
}

func write(t *testing.T, env environ.Env, name, content string) string {
	path := filepath.Join(env.Home(), name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o755))
	return path
}

// recorder installs a program that writes down how it was called, and returns the reader of that.
func recorder(t *testing.T, env environ.Env, name string) func() string {
	record := filepath.Join(env.Home(), "record")
	write(t, env, "bin/"+name, "#!/bin/sh\nprintf '%s|' \"${0##*/}\" \"$PWD\" \"$@\" >~/draft; /bin/mv ~/draft ~/record")
	return func() string {
		require.Eventually(t, func() bool { _, err := os.Stat(record); return err == nil }, time.Minute, 5*time.Millisecond)
		content, err := os.ReadFile(record)
		require.NoError(t, err)
		require.NoError(t, os.Remove(record))
		return string(content)
	}
}

func TestLoginEnvIsTheInteractiveShells(t *testing.T) {
	own := newHome(t)
	write(t, own, ".bash_profile", "echo 'Welcome=back'; . ~/.bashrc")
	write(t, own, ".bashrc", "case $- in *i*) ;; *) return;; esac\nexport PATH=~/.nvm/bin:/usr/bin NOTE='两\n行'\nread answer\nprintf 'no newline'")
	env := loginEnv(t.Context(), own)
	require.Equal(t, own.Home()+"/.nvm/bin:/usr/bin:"+own.Get("PATH"), env.Get("PATH"))
	require.Equal(t, "两\n行", env.Get("NOTE"))
	require.Empty(t, env.Get("Welcome")+env.Get(resolvingVariable))
}

func TestABrokenShellLeavesOurOwnEnvironment(t *testing.T) {
	own := newHome(t)
	for _, profile := range []string{"export NOTE=1; exec /bin/sleep 600", "export NOTE=1; exit 3"} {
		write(t, own, ".bash_profile", profile)
		ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
		env := loginEnv(ctx, own)
		cancel()
		require.Equal(t, own.Get("PATH"), env.Get("PATH"))
		require.Empty(t, env.Get("NOTE"))
	}
}

func TestTheDesktopsProxyAppliesWhereNoneIsSet(t *testing.T) {
	own := newHome(t)
	write(t, own, ".bash_profile", "export PATH=/usr/bin")
	write(t, own, ".config/glib-2.0/settings/keyfile", "[system/proxy]\nmode='manual'\nignore-hosts=['*.corp.example']\n[system/proxy/https]\nhost='127.0.0.1'\nport=7890\n")
	env := loginEnv(t.Context(), own)
	require.Equal(t, "http://127.0.0.1:7890", env.Get("https_proxy"))
	require.Equal(t, "localhost,127.0.0.1,::1,.corp.example", env.Get("NO_PROXY"))
	require.Empty(t, loginEnv(t.Context(), own.With("ALL_PROXY=socks5://mine.example:1")).Get("https_proxy"))
}

func TestOpenShowsAndNeverRuns(t *testing.T) {
	env := newHome(t)
	require.ErrorContains(t, Open(t.Context(), env, env.Home()), "xdg-open is not installed")
	opened := recorder(t, env, "xdg-open")
	notes := write(t, env, "tree/笔记 1.md", "")
	require.NoError(t, os.Chmod(notes, 0o644))
	for target, want := range map[string]string{
		"https://example.com/?a=1&b=$(x)":     "https://example.com/?a=1&b=$(x)",
		notes:                                 notes,
		write(t, env, "tree/run.desktop", ""): filepath.Dir(notes),
	} {
		require.NoError(t, Open(t.Context(), env, target))
		require.Equal(t, "xdg-open|/|"+want+"|", opened())
	}
	for _, target := range []string{"--help", "javascript:alert(1)", "file:///etc", notes + ".absent"} {
		require.Error(t, Open(t.Context(), env, target))
	}
}

func TestEditPrefersTheUsersEditor(t *testing.T) {
	env := newHome(t)
	tree := filepath.Dir(write(t, env, "my tree/file", ""))
	edit := func(called func() string, variables ...string) string {
		require.NoError(t, Edit(t.Context(), env.With(variables...), tree))
		return called()
	}
	require.Equal(t, "xdg-open|/|"+tree+"|", edit(recorder(t, env, "xdg-open")))
	require.Equal(t, "zed|"+tree+"|"+tree+"|", edit(recorder(t, env, "zed"), "EDITOR=vim"), "vim needs a terminal")
	require.Equal(t, "my editor|"+tree+"|-n|"+tree+"|", edit(recorder(t, env, "my editor"), "EDITOR=nano", `VISUAL="$HOME/bin/my editor" --wait -n`))
	require.ErrorContains(t, Edit(t.Context(), env.With("VISUAL=absent"), tree), "absent is not installed")
}

func TestAutostart(t *testing.T) {
	env := newHome(t)
	started := recorder(t, env, "三驾 desktop")
	require.False(t, Autostart(env))
	require.Error(t, SetAutostart(env, true, "troika"))
	require.NoError(t, SetAutostart(env, true, filepath.Join(env.Home(), "bin/三驾 desktop"), `100% "$odd" \`))
	require.True(t, Autostart(env))

	entry, _ := loginItem(env)
	launcher := exec.Command("gio", "launch", entry)
	launcher.Env, launcher.Dir = env.With("LC_ALL=C.UTF-8", "DBUS_SESSION_BUS_ADDRESS=disabled:"), "/"
	output, err := launcher.CombinedOutput()
	require.NoError(t, err, string(output))
	require.Equal(t, `三驾 desktop|/|100% "$odd" \|`, started())

	for range 2 {
		require.NoError(t, SetAutostart(env, false, ""))
		require.False(t, Autostart(env))
	}
	write(t, env, ".config/autostart/troika.desktop", "[Desktop Entry]\nHidden=true\n")
	require.False(t, Autostart(env))
}

// logind hands out locks as the real one does: each is held until its pipe is closed.
type logind struct{ locks chan [2]*os.File }

func (l logind) Inhibit(what, _, _, mode string) (dbus.UnixFD, *dbus.Error) {
	reader, writer, err := os.Pipe()
	if err != nil || what != "sleep" || mode != "block" {
		return 0, &dbus.ErrMsgInvalidArg
	}
	fd := dbus.UnixFD(writer.Fd())
	l.locks <- [2]*os.File{reader, writer}
	return fd, nil
}

func TestKeepAwakeHoldsOneLockUntilTheLastRelease(t *testing.T) {
	daemon := exec.CommandContext(t.Context(), "dbus-daemon", "--session", "--nofork", "--print-address")
	printed, err := daemon.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, daemon.Start())
	t.Cleanup(func() { _ = daemon.Wait() })
	address, err := bufio.NewReader(printed).ReadString('\n')
	require.NoError(t, err)
	t.Setenv("DBUS_SYSTEM_BUS_ADDRESS", strings.TrimSpace(address))
	bus, err := dbus.ConnectSystemBus()
	require.NoError(t, err)
	defer bus.Close()
	service := logind{make(chan [2]*os.File, 2)}
	require.NoError(t, bus.Export(service, "/org/freedesktop/login1", "org.freedesktop.login1.Manager"))
	_, err = bus.RequestName("org.freedesktop.login1", 0)
	require.NoError(t, err)

	first, second := KeepAwake(), KeepAwake()
	lock := <-service.locks
	// The client leaves the bus once it has the lock, and only the daemon and the service remain.
	require.Eventually(t, func() bool {
		var names []string
		return bus.BusObject().Call("org.freedesktop.DBus.ListNames", 0).Store(&names) == nil && len(names) == 3
	}, time.Minute, 5*time.Millisecond)
	lock[1].Close()
	first()
	first()
	require.NoError(t, lock[0].SetReadDeadline(time.Now().Add(50*time.Millisecond)))
	_, err = lock[0].Read(make([]byte, 1))
	require.ErrorIs(t, err, os.ErrDeadlineExceeded)

	second()
	require.NoError(t, lock[0].SetReadDeadline(time.Now().Add(time.Minute)))
	_, err = lock[0].Read(make([]byte, 1))
	require.ErrorIs(t, err, io.EOF)
	require.Empty(t, service.locks)
}
