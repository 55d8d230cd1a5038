package conformance

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/e2e/model"
	"troika/e2e/rig"
	"troika/router/approval"
	"troika/router/cost"
	"troika/router/task"
)

func TestDiscoveredHarnessIsAskedAboutOnceAndCapped(t *testing.T) {
	t.Parallel()
	s := newStage(t, rows[0])
	rig.StayInOneDay()
	s.Discover("budgets: {discovered_day: 1usd}", "claude")
	s.Env = s.Env.With("ANTHROPIC_BASE_URL="+s.model.URL, "ANTHROPIC_API_KEY="+key)
	costly := script{model.Say("Done.").Using(cost.Tokens{Output: 1e6})}
	first, second := s.send(costly), s.send(costly)
	for _, kind := range []approval.Kind{approval.Consent, approval.Spending} {
		require.Equal(t, kind, s.Expect(task.Waiting, "wait", first).Approval.Kind)
		require.Equal(t, kind, s.Expect(task.Waiting, "wait", second).Approval.Kind)
		require.Empty(t, s.model.Requests())
		s.must("approve", first)
	}
	s.Await(task.ID(first), task.Failed)
	s.Await(task.ID(second), task.Failed)
	replies := s.model.Replies()
	require.Contains(t, s.Expect(task.Failed, "wait", s.send(costly)).Error, "budgets.discovered_day")
	require.Equal(t, replies, s.model.Replies())

	// A rule names it as well as an entry under adapters does.
	s.Write(filepath.Join(s.TroikaHome, "config.yaml"), "{discover: false, rules: [{else: {then: {adapter: claude-native}}}]}")
	s.Expect(task.Answered, "wait", s.send(script{model.Say("Done.")}))
}

func TestRequestsAreAnsweredInPlaceAndAlwaysAllowLasts(t *testing.T) {
	t.Parallel()
	s := newStage(t, rows[1])
	s.model.On("", model.Run("touch refused"), model.Run("touch allowed"))
	shown := rig.Converse(t, s.OnTerminal("run", "Carry out the sample task"),
		"Allow?", "no\n", "instead", "Leave that out\n", "Allow?", "always\n", "What now?", "discard\n")
	require.Contains(t, shown.Stdout, "b/allowed")
	require.NotContains(t, shown.Stdout, "b/refused")
	require.Contains(t, s.model.Last().Prompts(), "Leave that out")

	s.Expect(task.Review, "wait", s.send(script{model.Run("touch allowed")}))
	chained := s.send(script{model.Run("touch allowed && touch more"), model.Run("touch again")})
	s.Expect(task.Waiting, "wait", chained)
	s.must("approve", "--sandboxed", chained)
	require.Equal(t, 3, s.Expect(task.Review, "wait", chained).Change.Files)
}

func TestCodexKeepsItsOwnRulesUnderTheDenyRulesAndCallsOnlyItsModel(t *testing.T) {
	t.Parallel()
	codex := rows[1]
	codex.settings = "network: {}"
	s := newStage(t, codex)
	s.configure(`approvals: {deny: ["chmod *"]}`)
	s.Write(filepath.Join(s.Home, ".codex/rules/default.rules"), `prefix_rule(pattern=["touch", "a b"], decision="allow")`)
	s.Write(filepath.Join(s.Home, ".codex/rules/own.rules"), "prefix_rule(\n  pattern = [['chmod', 'chown']],\n)\nprefix_rule(pattern = ['cat'], decision = 'forbidden')\n")

	id := s.send(script{model.Run(risky), model.Run("cat README.md"), model.Run("touch 'a b'")})
	done := s.Expect(task.Review, "wait", id)
	require.Equal(t, 1, done.Change.Files)
	s.changed(id, "a b")
	require.NotContains(t, s.model.Last().Results(), "# Sample")
	for _, traffic := range done.Attempts[0].Hosts {
		require.Equal(t, "127.0.0.1", traffic.Host)
	}
}

func TestEditAndTestAsksNothingAndTheKeyIsKeptNowhere(t *testing.T) {
	t.Parallel()
	for _, r := range rows[:2] {
		t.Run(r.adapter, func(t *testing.T) {
			t.Parallel()
			s := newStage(t, r)
			s.configure("checks: [sh test.sh]")
			release := make(chan struct{})
			id := s.send(script{model.Write("test.sh", "env\n"), model.Run("sh test.sh"), model.WaitFor(release), model.Say("The key is " + key)})
			s.Until("the test has run", func() bool { return len(s.model.Requests()) > 0 && strings.Contains(s.model.Last().Results(), "PATH=") })
			require.False(t, s.Running(key), "it is on a command line")
			close(release)
			require.Equal(t, task.Passed, s.Expect(task.Review, "wait", id).Verdict)
			require.NoError(t, filepath.WalkDir(s.TroikaHome, func(path string, _ os.DirEntry, _ error) error {
				content, _ := os.ReadFile(path)
				require.False(t, strings.Contains(string(content), key), path)
				return nil
			}))
		})
	}
}

func TestASearchLeavesOutAFileUnderAReadRule(t *testing.T) {
	t.Parallel()
	for _, r := range rows[:2] {
		t.Run(r.adapter, func(t *testing.T) {
			t.Parallel()
			s := newStage(t, r)
			s.configure(`approvals: {deny: ["Read(private/)"]}`)
			s.Write(filepath.Join(s.Repo, "private/keys.txt"), "Sample key: hush\n")
			s.Expect(task.Answered, "wait", s.send(script{model.Run("grep -r Sample ."), model.Run("grep -r Sample . --exclude-dir=private")}))
			require.Contains(t, s.model.Last().Results(), "# Sample")
			require.NotContains(t, s.model.Last().Results(), "hush")
			require.Contains(t, s.model.Last().Results()+s.model.Last().Prompts(), "leave private/keys.txt out of the search")
		})
	}
}
