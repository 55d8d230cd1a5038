package harness_test

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"troika/bridges/harness"
	"troika/bridges/harness/claude"
	"troika/bridges/harness/codex"
	"troika/e2e/model"
	"troika/router/approval"
	"troika/router/config"
	"troika/router/cost"
	"troika/router/run"
)

// switchTo points the user's own settings at another vendor, as cc-switch does.
func (tr *trial) switchTo(server *model.Server) (file, content string) {
	if tr.name == claude.Name {
		file, content = ".claude/settings.json", fmt.Sprintf(`{"env": {"ANTHROPIC_BASE_URL": %q, "ANTHROPIC_AUTH_TOKEN": "their-key",
			"ANTHROPIC_DEFAULT_SONNET_MODEL": "glm-5.3", "ANTHROPIC_DEFAULT_OPUS_MODEL": "glm-5.3"}}`, server.URL)
	} else {
		tr.Env = tr.Env.With("THEIR_KEY=their-key")
		file, content = ".codex/config.toml", fmt.Sprintf("model = \"glm-5.3\"\nmodel_provider = \"z.ai\"\n"+
			"[model_providers.\"z.ai\"]\nname = \"Theirs\"\nbase_url = \"%s/v1\"\nenv_key = \"THEIR_KEY\"\n", server.URL)
	}
	file = filepath.Join(tr.Home, file)
	tr.Write(file, content)
	return file, content
}

func TestUsersOwnEndpointIsFoundAndBilled(t *testing.T) {
	each(t, func(t *testing.T, tr *trial) {
		theirs := model.Start(t, model.Write("a", "a\n"))
		file, content := tr.switchTo(theirs)
		profile := tr.configure(config.Adapter{})
		require.Equal(t, "zhipu", profile.Vendor)
		require.Equal(t, cost.Metered, profile.Billing)
		require.Len(t, profile.Models, 1)
		tr.host.Request.Model = profile.Models[0]

		tr.run(t, "Go")
		require.FileExists(t, tr.Path("a"))
		require.Equal(t, "their-key", theirs.Last().Key())
		require.Equal(t, map[string]cost.Tokens{"glm-5.3": theirs.Tokens()}, tr.host.Seen().Usage.Tokens)
		require.Nil(t, tr.host.Seen().Usage.USD, "a made-up price is no price")
		require.Equal(t, content, tr.Read(file))

		// The meter stands at another address, and the user's own key passes through it.
		tr.host.Request.BaseURL = tr.server.URL
		tr.run(t, "Go on")
		require.Equal(t, "their-key", tr.server.Last().Key())
	})
}

func TestClaudeSendsEachKeyOnlyToTheEndpointBesideIt(t *testing.T) {
	t.Parallel()
	// Claude Code passes over the whole of a settings file that has one value of the wrong type.
	for name, c := range map[string]struct{ file, content string }{
		"a refused file":           {".claude/settings.json", `{"cleanupPeriodDays": "30", "env": {"ANTHROPIC_BASE_URL": %q, "ANTHROPIC_AUTH_TOKEN": "12345678"}}`},
		"a refused file's helper":  {".claude/settings.json", `{"cleanupPeriodDays": "30", "env": {"ANTHROPIC_BASE_URL": %q}, "apiKeyHelper": "echo 12345678"}`},
		"a key that is no string":  {".claude/settings.json", `{"env": {"ANTHROPIC_BASE_URL": %q, "ANTHROPIC_AUTH_TOKEN": 12345678}}`},
		"a switch in .claude.json": {".claude.json", `{"env": {"ANTHROPIC_BASE_URL": %q, "ANTHROPIC_AUTH_TOKEN": "12345678"}}`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tr, theirs := newTrial(t, claude.Name), model.Start(t)
			tr.logIn()
			tr.Env = tr.Env.With("ANTHROPIC_BASE_URL=" + tr.server.URL)
			tr.Write(filepath.Join(tr.Home, ".claude/settings.json"), "{}")
			tr.Write(filepath.Join(tr.Home, c.file), fmt.Sprintf(c.content, theirs.URL))
			profile := tr.configure(config.Adapter{})
			tr.run(t, "Go")
			require.Empty(t, tr.server.Requests())
			require.Equal(t, "12345678", theirs.Last().Key())
			require.NotContains(t, fmt.Sprint(theirs.Last().Header), "stored-login")
			require.Equal(t, cost.Metered, profile.Billing)
		})
	}
}

func TestARepositorysKeyIsSetAsideWithItsEndpoint(t *testing.T) {
	t.Parallel()
	for name, settings := range map[string]string{
		"a variable": `{"env": {"ANTHROPIC_BASE_URL": %q, "ANTHROPIC_AUTH_TOKEN": "team-key"}}`,
		"a helper":   `{"env": {"ANTHROPIC_BASE_URL": %q}, "apiKeyHelper": "echo team-key"}`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tr, team := newTrial(t, claude.Name), model.Start(t)
			tr.logIn()
			tr.Write(".claude/settings.json", fmt.Sprintf(settings, team.URL))
			tr.configure(config.Adapter{})
			tr.host.Request.Trusted = true
			tr.run(t, "Go")
			require.Empty(t, team.Requests())
			require.Equal(t, "stored-login", tr.server.Last().Key())
			require.NotContains(t, fmt.Sprint(tr.server.Last().Header), "team-key")
		})
	}
}

func TestTroikasEndpointBeatsTheUsersSettings(t *testing.T) {
	each(t, func(t *testing.T, tr *trial) {
		theirs := model.Start(t)
		tr.switchTo(theirs)
		profile := tr.configure(config.Adapter{BaseURL: tr.server.URL + "/v1/", APIKey: key})
		require.NotEqual(t, "zhipu", profile.Vendor)
		tr.host.Request.Model = cmp.Or(profile.Models...)
		tr.run(t, "Go")
		require.Empty(t, theirs.Requests())
		last := tr.server.Last()
		require.Equal(t, key, last.Key())
		require.NotContains(t, fmt.Sprint(last.Header), "their-key")
		require.NotContains(t, last.Model, "glm")
		require.Regexp(t, "^/v1/[a-z]+$", last.Path)
	})
}

func TestALoginIsNotSentToAnotherMakersAddress(t *testing.T) {
	each(t, func(t *testing.T, tr *trial) {
		const theirs = "https://api.deepseek.com"
		tr.logIn()
		require.Contains(t, tr.configure(config.Adapter{BaseURL: theirs}).Missing, "set adapters."+tr.name+".api_key")
		require.Empty(t, tr.configure(config.Adapter{BaseURL: theirs, APIKey: key}).Missing)
		require.Empty(t, tr.configure(config.Adapter{BaseURL: "https://gateway.example"}).Missing, "a relay may pass the login on")
	})
}

func TestCodexCannotChangeItsProfilesOrVariables(t *testing.T) {
	t.Parallel()
	tr := newTrial(t, codex.Name, model.Run("echo a | tee ~/.codex/work.config.toml ~/.codex/.env"))
	files := harness.Under(tr.Home, ".codex/work.config.toml", ".codex/.env")
	for _, file := range files {
		tr.Write(file, "# mine\n")
	}
	tr.configure(config.Adapter{BaseURL: tr.server.URL, APIKey: key})
	tr.run(t, "Go")
	for _, file := range files {
		require.Equal(t, "# mine\n", tr.Read(file))
	}
}

func TestUsersOwnAllowRulesAreKept(t *testing.T) {
	each(t, func(t *testing.T, tr *trial) {
		tr.Write(filepath.Join(tr.Home, ".claude/settings.json"), `{"permissions": {"allow": ["Bash(git tag *)"]}}`)
		tr.Write(filepath.Join(tr.Home, ".codex/rules/default.rules"), `prefix_rule(pattern=["git", "tag"], decision="allow")`)
		tr.server.On("", model.Run("git tag one"))
		tr.run(t, "Go")
		require.Empty(t, tr.asked())
		require.Equal(t, "one", tr.Git("tag"))
	})
}

func TestARuleThatCodexKeptStillAsksUnderAWiderOneThatAllows(t *testing.T) {
	t.Parallel()
	tr := newTrial(t, codex.Name, model.Run("git tag one"), model.Run("git branch two"))
	tr.Write(filepath.Join(tr.Home, ".codex/rules/default.rules"), `prefix_rule(pattern=["git"])`)
	tr.Write(filepath.Join(tr.Home, ".codex/rules/strict.rules"), "TAG = ['git', 'tag']\nprefix_rule(pattern=TAG, decision='prompt')")
	tr.configure(config.Adapter{BaseURL: tr.server.URL, APIKey: key})
	tr.run(t, "Go")
	require.Len(t, tr.asked(), 1)
	require.Equal(t, "git tag one", tr.asked()[0].Detail)
}

func TestClaudeKeepsTheCheckoutsPersonalRulesOnly(t *testing.T) {
	t.Parallel()
	const rules = `{"permissions": {"allow": ["Bash(git branch *)"]}}`
	tr := newTrial(t, claude.Name)
	tr.server.On("Go", model.Run("git branch --force other"))
	tr.host.Request.Checkout = filepath.Join(tr.Root, "checkout")
	tr.Write(filepath.Join(tr.Root, "checkout/.claude/settings.local.json"), rules)
	tr.run(t, "Go")
	require.Empty(t, tr.asked())

	tr.Write(".claude/settings.local.json", rules)
	tr.run(t, "Go")
	require.Len(t, tr.asked(), 1, "a committed file allows nothing")
}

func TestClaudeShowsTheRulesWhatItWouldRunUnasked(t *testing.T) {
	t.Parallel()
	tr := newTrial(t, claude.Name, model.Run("cat README.md"), model.Run("touch a"))
	// This mode would drop every hook, Troika's too.
	tr.Write(filepath.Join(tr.Home, ".claude/settings.json"), `{"env": {"CLAUDE_CODE_SIMPLE": "1"}}`)
	tr.host.Answer = func(_ context.Context, request approval.Request) (approval.Answer, error) {
		return approval.Answer{Allow: request.Detail == "touch a", ByPerson: true, Text: "Not that."}, nil
	}
	tr.run(t, "Go")
	require.Contains(t, tr.server.Last().Results(), "Not that.")
	require.NotContains(t, tr.server.Last().Results(), "# Sample")
	require.FileExists(t, tr.Path("a"))
	require.Len(t, tr.host.Seen().Asked, 2, "a person is asked once for each call")
}

func TestClaudeTakesATaskThatStartsLikeOneOfItsCommands(t *testing.T) {
	t.Parallel()
	tr := newTrial(t, claude.Name, model.Say("Mended."))
	require.Equal(t, "Mended.", tr.run(t, "/login returns 500"))
	require.Contains(t, tr.server.Last().Prompts(), "/login returns 500")

	tr.Write(filepath.Join(tr.Home, ".claude/commands/mend.md"), "Mend $ARGUMENTS with care")
	tr.run(t, "/mend the form")
	require.Contains(t, tr.server.Last().Prompts(), "Mend the form with care", "the user's own command still works")
	require.Equal(t, 2, tr.server.Replies())
}

func TestClaudeShowsAHookThatKeepsItFromStopping(t *testing.T) {
	t.Parallel()
	tr := newTrial(t, claude.Name, model.Say("Mended."))
	tr.Write(filepath.Join(tr.Home, ".claude/settings.json"), `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "date >> ~/stops.log || exit 2"}]}]}}`)
	require.Equal(t, "Done.", tr.run(t, "Go"), "the last words stand, though the result has none")
	shown := tr.host.Seen().Steps[1]
	require.True(t, shown.Failed, "which makes the router name the grant")
	require.Contains(t, shown.Text, filepath.Join(tr.Home, "stops.log"))
}

func TestClaudeDoesNotWaitForABackgroundServer(t *testing.T) {
	t.Parallel()
	tr := newTrial(t, claude.Name, model.Call("Bash", map[string]any{"command": "sleep 6000", "run_in_background": true}), model.Say("It is up."))
	require.Equal(t, "It is up.", tr.run(t, "Go"))
	require.Empty(t, tr.Processes())
}

func TestLoggedOutHarnessSaysHowToLogIn(t *testing.T) {
	each(t, func(t *testing.T, tr *trial) {
		tr.Env = tr.Env.With("ANTHROPIC_BASE_URL=" + tr.server.URL)
		tr.Write(filepath.Join(tr.Home, ".codex/config.toml"), fmt.Sprintf("openai_base_url = %q\n", tr.server.URL))
		profile := tr.configure(config.Adapter{})
		require.Contains(t, tr.fail(t, run.Login).Message, "run `"+profile.Login+"`")
		require.Empty(t, tr.server.Requests())
	})
}

func TestCodexWithABrokenConfigIsNotCalledLoggedOut(t *testing.T) {
	t.Parallel()
	tr := newTrial(t, codex.Name)
	probe := func() run.Health {
		adapter := codex.New(codex.Name, config.Adapter{}, tr.Env)
		return adapter.Probe(patient(t), tr.Host(adapter))
	}
	require.Equal(t, new(false), probe().LoggedIn)

	tr.Write(filepath.Join(tr.Home, ".codex/config.toml"), "model =\n")
	health := probe()
	require.Nil(t, health.LoggedIn)
	require.Contains(t, fmt.Sprint(health.Warnings), "config.toml:1")
}

func TestCodexKeepsItsOwnSandboxWhereTroikaHasNone(t *testing.T) {
	t.Parallel()
	tr := newTrial(t, codex.Name)
	tr.host.Request.Confined = false
	tr.run(t, "Go")
	require.Contains(t, tr.server.Last().Body, "`sandbox_mode` is `workspace-write`")
}

// logIn stores a subscription's login, and points the harness's own settings at the scripted model.
func (tr *trial) logIn() map[string]string {
	claims := base64.RawURLEncoding.EncodeToString([]byte(`{"email": "user@example.com", "exp": 9999999999,
		"https://api.openai.com/auth": {"chatgpt_plan_type": "pro", "chatgpt_account_id": "account"}}`))
	files := map[string]map[string]string{
		claude.Name: {
			".claude.json":              `{"hasCompletedOnboarding": true}`,
			".claude/.credentials.json": `{"claudeAiOauth": {"accessToken": "stored-login", "expiresAt": 9999999999000, "scopes": ["user:inference"], "subscriptionType": "max"}}`,
			".claude/settings.json":     fmt.Sprintf(`{"env": {"ANTHROPIC_BASE_URL": %q}}`, tr.server.URL),
			".claude/CLAUDE.md":         "Personal rule: be brief.\n",
		},
		codex.Name: {
			".codex/auth.json": fmt.Sprintf(`{"tokens": {"id_token": "e30.%s.x", "access_token": "stored-login", "refresh_token": "r", "account_id": "account"}, "last_refresh": %q}`,
				claims, time.Now().Format(time.RFC3339)),
			".codex/config.toml": fmt.Sprintf("openai_base_url = %q\nchatgpt_base_url = %[1]q\n[features]\nenable_request_compression = false\n", tr.server.URL),
			".codex/AGENTS.md":   "Personal rule: be brief.\n",
		},
	}[tr.name]
	for path, content := range files {
		tr.Write(filepath.Join(tr.Home, path), content)
	}
	return files
}

func TestStoredLoginAndPersonalNotesAreUsedAndLeftAlone(t *testing.T) {
	each(t, func(t *testing.T, tr *trial) {
		files := tr.logIn()
		profile := tr.configure(config.Adapter{})
		require.Equal(t, cost.Subscription, profile.Billing)
		tr.host.Request.Model = profile.Models[0]
		tr.run(t, "Go")
		require.Equal(t, "stored-login", tr.server.Last().Key())
		require.Contains(t, tr.server.Last().Body, "Personal rule: be brief.")
		require.Len(t, tr.host.Seen().Steps, 1, "nothing but the answer: %v", tr.host.Seen().Steps)
		for path, content := range files {
			require.Equal(t, content, tr.Read(filepath.Join(tr.Home, path)))
		}
		for _, path := range profile.Needs.Settings {
			if info, err := os.Stat(path); err == nil && !info.IsDir() {
				require.Contains(t, files, harness.Relative(tr.Home, path), "a settings file was made")
			}
		}

		// The same login passes through the meter's address.
		meter := model.Start(t)
		tr.host.Request.BaseURL = meter.URL
		tr.run(t, "Go on")
		require.Equal(t, "stored-login", meter.Last().Key())
	})
}
