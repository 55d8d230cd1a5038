package conformance

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/e2e/model"
	"troika/router/task"
)

func TestBadInputIsRefusedAndLeavesNothing(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		spoil func(s *stage) (args []string)
		says  string
	}{
		"not a repository": {func(s *stage) []string {
			require.NoError(s.t, os.RemoveAll(s.Path(".git")))
			return []string{"Go"}
		}, "git init"},
		"no commits": {func(s *stage) []string {
			s.Git("update-ref", "-d", "HEAD")
			return []string{"Go"}
		}, "commit"},
		"an empty task": {func(*stage) []string { return []string{" \n"} }, "empty"},
		"a task past the limit": {func(s *stage) []string {
			s.Write(filepath.Join(s.Root, "task.md"), strings.Repeat("x", 20<<20))
			return []string{"-f", filepath.Join(s.Root, "task.md")}
		}, "limit"},
		"a broken config": {func(s *stage) []string {
			s.Config("max_atempts: 2\n")
			return []string{"Go"}
		}, "config.yaml:2.*max_attempts"},
		"no harness installed": {func(s *stage) []string {
			s.Discover("")
			return []string{"Go"}
		}, "^no coding harness is installed.*npm install -g @anthropic-ai/claude-code"},
		"a missing program": {func(s *stage) []string {
			s.Config("adapters: {claude-native: {bin: /nowhere/claude}}\n")
			return []string{"Go"}
		}, "/nowhere/claude.*adapters.claude-native.bin"},
		"a file that is no picture": {func(*stage) []string { return []string{"Go", "--image", "README.md"} }, "picture|image"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newStage(t, rows[0])
			refused, code := s.Task(append([]string{"run"}, c.spoil(s)...)...)
			require.Equal(t, 2, code, refused.Error)
			require.Regexp(t, c.says, refused.Error)
			require.NotContains(t, refused.Error, "\n")
			s.Config("")
			var listed []task.Row
			s.JSON(&listed, "ls", "--all")
			require.Empty(t, listed)
		})
	}
}

func TestMisbehavingHarnessFailsItsTask(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ adapter, says string }{
		"garbage":              {`claude-native: {bin: sh, args: [-c, "head -c 300000 /dev/urandom"]}`, "in place of an answer"},
		"silence":              {`codex-native: {bin: sh, args: [-c, "sleep 6000"]}`, "no sign of life"},
		"exit 0, with no word": {`claude-native: {bin: "true"}`, "exited with 0 and no answer"},
		"exit 0, having failed": {
			`mine: {kind: cli-stdin, bin: sh, args: [-c, "mkdir -p .router-artifacts; echo '{\"status\": \"failed\", \"summary\": \"No luck\"}' > .router-artifacts/result.json"]}`,
			"No luck",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newStage(t, rows[0])
			config := "max_attempts: 1\nadapters:\n  " + c.adapter + "\n"
			if name == "silence" {
				config += "stall_sec: 1\n"
			}
			s.Config(config)
			failed, code := s.Task("run", "Go")
			require.Equal(t, []any{task.Failed, 1}, []any{failed.State, code})
			require.Contains(t, failed.Error, c.says)
			s.OnlyEngineLeft()
			require.Empty(t, s.Git("status", "--porcelain", "--ignored"))
		})
	}
}

// With no config at all, the user's own settings are all that point at the scripted model.
func TestInstalledHarnessIsFoundWithNoConfig(t *testing.T) {
	t.Parallel()
	s := newStage(t, rows[0])
	s.Discover("", "claude")
	s.Env = s.Env.With("ANTHROPIC_BASE_URL=" + s.model.URL)
	loggedOut := s.finish(s.send(nil), task.Failed)
	require.Equal(t, task.OutcomeLogin, loggedOut.Attempts[0].Outcome)
	require.Contains(t, loggedOut.Error, "claude auth login")

	s.Write(filepath.Join(s.Home, ".claude/settings.json"), fmt.Sprintf(`{"env": {"ANTHROPIC_API_KEY": %q}}`, key))
	s.finish(s.send(script{model.Write("a.txt", "a\n")}), task.Review)
	require.Equal(t, key, s.model.Last().Key())
}

func TestEveryKindOfChangeLandsThoughTheHarnessCommittedIt(t *testing.T) {
	t.Parallel()
	for _, r := range rows[:2] {
		t.Run(r.pin, func(t *testing.T) {
			t.Parallel()
			s := newStage(t, r)
			s.Write("gone.txt", "gone\n")
			s.Write("old.txt", "moved\n")
			s.Commit("Add files")
			id := s.send(script{model.Run(`rm gone.txt && git mv old.txt 新名字.txt && printf '\000\377' > blob.bin && chmod +x README.md && ln -s README.md link && ` +
				`git add -A && git commit -qm Mine && git rev-parse 'HEAD^{tree}'`)})
			s.finish(id, task.Review)
			s.Expect(task.Landed, "land", id)
			require.Contains(t, s.model.Last().Results(), s.Git("rev-parse", "HEAD^{tree}"))
			require.Equal(t, "3", s.Git("rev-list", "--count", "HEAD"))
			require.Empty(t, s.Git("status", "--porcelain"))
		})
	}
}

func TestDenyRuleBeatsTheHarnessesOwnAllowRule(t *testing.T) {
	t.Parallel()
	s := newStage(t, rows[0])
	s.configure(`approvals: {deny: ["chmod *"]}`)
	s.Write(filepath.Join(s.Home, ".claude/settings.json"), `{"permissions": {"allow": ["Bash(chmod *)"]}}`)
	s.Expect(task.Answered, "wait", s.send(script{model.Run(risky)}))
	require.Contains(t, s.model.Last().Results(), "chmod *")
}
