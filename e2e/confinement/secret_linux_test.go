package confinement

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/e2e/rig"
	"troika/router/task"
)

const secret = "密钥-0123456789"

func setSecret(w *rig.World, name, input string) rig.Output {
	cmd := w.Command("secret", "set", name)
	cmd.Stdin = strings.NewReader(input)
	return w.Run(cmd)
}

func requireSecretOnNoDisk(t *testing.T, w *rig.World) {
	require.NoError(t, filepath.WalkDir(w.Root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			content, _ := os.ReadFile(path)
			require.False(t, bytes.Contains(content, []byte(secret)), path)
		}
		return nil
	}))
}

func TestAKeyringSecretReachesItsHarnessAndNoRecord(t *testing.T) {
	t.Parallel()
	w := rig.NewWorld(t)
	w.StartKeyring()
	stored := setSecret(w, "work", "\uFEFF"+secret+"\r\n")
	require.Zero(t, stored.Code, stored)
	var names []string
	w.JSON(&names, "secret", "ls")
	require.Equal(t, []string{"work"}, names)

	useScript(w, `echo "my key is $KEY"; echo "and $KEY" >&2; printf %s "$KEY" | wc -c >length.txt`,
		"    env: {KEY: '{{CRED.key}}'}\ncredentials: {key: {from_keyring: work}}\n")
	done := w.Expect(task.Review, "run", "Say your key")
	require.Equal(t, "17\n", w.Read(filepath.Join(done.Worktree, "length.txt")))
	require.Contains(t, w.Troika("logs").Stdout, "my key is [redacted]")
	requireSecretOnNoDisk(t, w)

	require.Zero(t, w.Troika("secret", "rm", "work").Code)
	require.NotZero(t, w.Troika("secret", "rm", "work").Code)
	require.Equal(t, "[]", strings.TrimSpace(w.Troika("secret", "ls", "--json").Stdout))
	refused, code := w.Task("run", "Say your key")
	require.NotZero(t, code)
	require.Contains(t, refused.Error, "troika secret set work")
}

func TestWithoutAKeyringNothingIsStored(t *testing.T) {
	t.Parallel()
	w := rig.NewWorld(t)
	w.Env = w.Env.With("DBUS_SESSION_BUS_ADDRESS=unix:path=" + filepath.Join(w.Root, "no-bus"))
	refused := setSecret(w, "work", secret)
	require.NotZero(t, refused.Code)
	require.Contains(t, refused.Stderr, "keyring is locked or not running")
	requireSecretOnNoDisk(t, w)
}

func TestADiffThatHoldsASecretDoesNotLandUnasked(t *testing.T) {
	t.Parallel()
	w := rig.NewWorld(t)
	w.Env = w.Env.With("WORK_KEY=" + secret)
	useScript(w, `echo "key = $KEY" >settings.ini`, "    env: {KEY: '{{CRED.key}}'}\ncredentials: {key: {from_env: WORK_KEY}}\n")
	w.Expect(task.Review, "run", "--land", "Write the settings")
	refused := w.Troika("land")
	require.Equal(t, 1, refused.Code, refused)
	require.NotContains(t, refused.String(), secret)
	require.NoFileExists(t, w.Path("settings.ini"))
	w.Expect(task.Landed, "land", "--anyway")
}
