package credentials

import (
	"bufio"
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"troika/credentials/environ"
)

// busConfig starts no service by itself, so the test decides when there is a keyring.
const busConfig = `<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`

func daemon(t *testing.T, env []string, input, program string, args ...string) *bufio.Reader {
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Env, cmd.Stdin = env, strings.NewReader(input)
	output, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	return bufio.NewReader(output)
}

func TestRealKeyring(t *testing.T) {
	const secret = "密钥-0123456789"
	home := t.TempDir()
	env := environ.Env{"HOME=" + home, "XDG_RUNTIME_DIR=" + home}
	require.NoError(t, os.WriteFile(filepath.Join(home, "bus.conf"), []byte(busConfig), 0o600))
	address, err := daemon(t, env, "", "dbus-daemon", "--print-address", "--config-file", filepath.Join(home, "bus.conf")).ReadString('\n')
	require.NoError(t, err)
	address = strings.TrimSpace(address)
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", address)
	t.Setenv("HOME", home)

	require.ErrorContains(t, Set("work", secret), "keyring is locked or not running")
	_, err = Source{FromKeyring: "work"}.Read(t.Context(), env)
	require.ErrorContains(t, err, "from_env")
	require.NotErrorIs(t, err, ErrNotFound)

	daemon(t, env.With("DBUS_SESSION_BUS_ADDRESS="+address), "password", "gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets")
	require.Eventually(t, func() bool { return Set("work", "first") == nil }, time.Minute, 20*time.Millisecond)
	require.NoError(t, Set("work", secret+"\n"))
	require.NoError(t, Set("飞书", "other"))
	require.ErrorContains(t, Set("two words", secret), "name")
	require.ErrorContains(t, Set("blank", " "), "empty")
	got, err := Source{FromKeyring: "work"}.Read(t.Context(), env)
	require.NoError(t, err)
	require.Equal(t, secret, got)
	names, err := Names()
	require.NoError(t, err)
	require.Equal(t, []string{"work", "飞书"}, names)

	require.NoError(t, filepath.WalkDir(home, func(path string, entry fs.DirEntry, _ error) error {
		if entry.Type().IsRegular() {
			content, _ := os.ReadFile(path)
			require.NotContains(t, string(content), secret, path)
		}
		return nil
	}))

	require.NoError(t, Delete("work"))
	require.NoError(t, Delete("飞书"))
	require.ErrorIs(t, Delete("work"), ErrNotFound)
	_, err = Source{FromKeyring: "work"}.Read(t.Context(), env)
	require.ErrorIs(t, err, ErrNotFound)
	require.ErrorContains(t, err, "troika secret set work")
	names, err = Names()
	require.NoError(t, err)
	require.Equal(t, []string{}, names)
}

// The real op needs a paid account, so a script stands in for it.
func Test1Password(t *testing.T) {
	bin := t.TempDir()
	script := `#!/bin/sh
[ "$OP_ACCOUNT" = slow ] && exec /bin/sleep 600
[ "$OP_ACCOUNT" = mine ] || { echo '[ERROR] account is not signed in' >&2; exit 1; }
printf '%s|' "$@"`
	require.NoError(t, os.WriteFile(filepath.Join(bin, "op"), []byte(script), 0o755))
	source, env := Source{From1Password: "op://My Vault/$(item)/key"}, environ.Env{"PATH=" + bin}

	got, err := source.Read(t.Context(), env.With("OP_ACCOUNT=mine"))
	require.NoError(t, err)
	require.Equal(t, "read|--no-newline|op://My Vault/$(item)/key|", got)
	_, err = source.Read(t.Context(), env)
	require.ErrorContains(t, err, "account is not signed in")

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err = source.Read(ctx, env.With("OP_ACCOUNT=slow"))
	require.ErrorContains(t, err, "unlock it")
}
