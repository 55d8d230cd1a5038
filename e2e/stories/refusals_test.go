package stories

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/e2e/rig"
	"troika/router"
	"troika/router/task"
)

func refused(t *testing.T, w *rig.World, says string, args ...string) {
	t.Helper()
	var failure router.Error
	require.Equal(t, 2, w.JSON(&failure, args...), failure.Message)
	require.Contains(t, failure.Message, says)
	require.NotContains(t, failure.Message, "\n")
}

func TestBadInputIsRefusedAndLeavesNothing(t *testing.T) {
	w := worldWith(t, `touch new`, "")
	empty, plain := filepath.Join(w.Root, "empty"), filepath.Join(w.Root, "plain")
	w.Git("init", "-q", empty)
	require.NoError(t, os.Mkdir(plain, 0o700))
	w.Write(filepath.Join(plain, "huge.md"), strings.Repeat("x", router.MaxText+1))

	refused(t, w, "repository", "run", "--repo", plain, "go")
	refused(t, w, "commit", "run", "--repo", empty, "go")
	refused(t, w, "empty", "run", " \n")
	refused(t, w, "4 MiB", "run", "-f", filepath.Join(plain, "huge.md"))
	refused(t, w, "missing.md", "run", "-f", "missing.md")
	refused(t, w, "budget", "run", "--budget", "5", "go")
	refused(t, w, "deadline", "run", "--deadline", "soon", "go")
	refused(t, w, "nowhere", "run", "--from", "nowhere", "go")
	refused(t, w, "theirs", "run", "--adapter", "theirs", "go")
	refused(t, w, "not a PNG", "run", "--image", filepath.Join(w.TroikaHome, "config.yaml"), "go")
	refused(t, w, "unknown command", "secret", "sett", "key")
	refused(t, w, "unknown flag", "run", "--colour", "go")
	w.Config("adapters:\n  mine: {kind: cli-stdin, bin: no-such-program}")
	refused(t, w, "no-such-program", "run", "go")
	w.Config("cheks: [x]")
	refused(t, w, "checks", "run", "go")
	w.Discover("")
	refused(t, w, "install", "run", "go")

	var rows []task.Row
	require.Equal(t, 0, w.JSON(&rows, "ls", "--all"))
	require.Equal(t, []task.Row{}, rows)
	require.NoDirExists(t, filepath.Join(w.TroikaHome, "tasks"))
}

func TestRepositoryConfigRunsNothingUntilThatContentIsTrusted(t *testing.T) {
	w := worldWith(t, `touch new`, "")
	w.Write(router.RepoConfigFile, "checks: [test -e new]\n")
	refused(t, w, "troika trust", "run", "go")
	require.Equal(t, 0, w.Troika("route", "go").Code)

	require.Equal(t, 0, w.Troika("trust", "--json").Code)
	require.Equal(t, task.Passed, w.Expect(task.Review, "run", "go").Verdict)

	w.Write(router.RepoConfigFile, "checks: [test -e other]\n")
	refused(t, w, "troika trust", "run", "go")
	refused(t, w, "troika trust", "reply", "more")
}

func TestTaskFileAsNotepadSavesIt(t *testing.T) {
	w := worldWith(t, `cat > asked.txt`, "")
	file := filepath.Join(w.Root, "my task.txt")
	w.Write(file, "\xff\xfe\x60\x4f\x7d\x59\r\x00\n\x00") // 你好 in UTF-16
	w.Expect(task.Landed, "run", "--land", "-f", file)
	require.Equal(t, "你好\n", w.Read("asked.txt"))
}

func TestHarnessTextCannotDriveTheTerminal(t *testing.T) {
	w := worldWith(t, `printf 'safe\342\200\256txet\n'`, "")
	output := w.Troika("run", "title \x1b[2J").Stdout + w.Troika("ls").Stdout + w.Troika("logs").Stdout
	require.NotContains(t, output, "\x1b")
	require.NotContains(t, output, "\u202e")
	require.Contains(t, output, "title <U+001B>[2J")
}
