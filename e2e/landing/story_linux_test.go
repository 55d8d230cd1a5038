package landing

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/e2e/rig"
	"troika/router/task"
	"troika/worktree/gittest"
)

func TestMain(m *testing.M) { rig.Main(m, "hooks", "gh") }

// shellHarness runs the last line of its brief that starts with "do: ".
const shellHarness = `adapters:
  shell:
    kind: cli-stdin
    bin: sh
    args: ["-c", "sed -n 's/^do: //p' | tail -n 1 | sh -e"]
`

// story is a world whose repository holds the file a, of twenty numbered lines.
type story struct {
	*rig.World
	t *testing.T
}

func begin(t *testing.T, config string) story {
	t.Parallel()
	s := story{rig.NewWorld(t), t}
	s.Config(shellHarness + config)
	s.Write("a", numbered())
	s.Commit("Add a")
	return s
}

func brief(script string) string { return "Change a file\ndo: " + script }

// review runs a task whose harness runs script, and returns its id.
func (s story) review(script string) string {
	s.t.Helper()
	return string(s.Expect(task.Review, "run", "--adapter", "shell", brief(script)).ID)
}

// then gives a command that returns at once, and waits for the task to be in review again.
func (s story) then(args ...string) task.Task {
	s.t.Helper()
	sent, code := s.Task(args...)
	require.Zero(s.t, code, sent.Error)
	return s.Expect(task.Review, "wait", string(sent.ID))
}

// refused expects a command to exit 1 with words in its error, and to leave the user's things and the task's state alone.
func (s story) refused(words string, args ...string) {
	s.t.Helper()
	before := s.possessions()
	was, _ := s.Task("show", args[1])
	printed, code := s.Task(args...)
	require.Contains(s.t, printed.Error, words)
	require.Equal(s.t, 1, code)
	require.Equal(s.t, before, s.possessions())
	s.Expect(was.State, "show", args[1])
}

// possessions describes all that the user has: commits, staged and unstaged lines, other files, stashes and locks.
func (s story) possessions() string {
	s.t.Helper()
	parts := []string{s.Git("rev-parse", "HEAD", "--branches"), s.uncommitted()}
	for _, pattern := range []string{".git/*.lock", ".git/refs/heads/*.lock", ".git/troika*"} {
		left, _ := filepath.Glob(s.Path(pattern))
		parts = append(parts, left...)
	}
	return strings.Join(parts, "\n")
}

// uncommitted reads the same whatever has been committed under it.
func (s story) uncommitted() string {
	s.t.Helper()
	var text strings.Builder
	for _, diff := range []string{s.Git("diff", "--cached", "-U0"), s.Git("diff", "-U0")} {
		for line := range strings.Lines(diff + "\n") {
			if line[0] == '+' || line[0] == '-' {
				text.WriteString(line)
			}
		}
		text.WriteString("and\n")
	}
	for name := range strings.Lines(s.Git("ls-files", "--others")) {
		content, _ := os.ReadFile(s.Path(strings.TrimSpace(name)))
		fmt.Fprintf(&text, "%s: %s\n", strings.TrimSpace(name), content)
	}
	return text.String() + s.Git("stash", "list", "--format=%H")
}

// makeBusy gives the checkout work of every kind, some of it in the file a.
func (s story) makeBusy() {
	s.Write(".gitignore", "*.log\n")
	s.Commit("Ignore logs")
	s.Write("README.md", "stashed\n")
	s.Git("stash")
	s.Write("a", numbered("1 staged"))
	s.Git("add", "a")
	s.Write("a", numbered("1 staged", "20 unstaged"))
	s.Write("notes.txt", "untracked")
	s.Write("debug.log", "ignored")
}

func (s story) hook(name, script string) {
	s.Write(".git/hooks/"+name, "#!/bin/sh\n"+script+"\n")
	require.NoError(s.t, os.Chmod(s.Path(".git/hooks/"+name), 0o755))
}

// gate configures a check that notes each run's files in a shared folder, and waits while that holds "closed".
func (s story) gate(check string) (dir string) {
	dir = filepath.Join(s.Root, "gate")
	s.Write(filepath.Join(dir, "runs"), "")
	s.Config(shellHarness + fmt.Sprintf("sandbox: {write: [%s]}\nchecks: [%q]\n", dir,
		fmt.Sprintf("echo $(ls) >>%s/runs; while [ -e %[1]s/closed ]; do sleep 0.05; done; %s", dir, check)))
	return dir
}

var numbered = gittest.Numbered

// editLine is a harness's script that makes an edit like those of numbered.
func editLine(edit string) string {
	return fmt.Sprintf("sed -i '%ss/.*/%s/' a", strings.Fields(edit)[0], edit)
}
