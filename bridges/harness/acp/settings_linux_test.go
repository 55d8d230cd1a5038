package acp_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/bridges/harness/acp"
	"troika/bridges/harness/dsh"
	"troika/e2e/model"
	"troika/e2e/rig"
	"troika/router/approval"
	"troika/router/config"
	"troika/router/cost"
)

const kimiLogin = `default_model = "kimi-code/k3"
[providers."managed:kimi-code"]
type = "kimi"
base_url = "https://api.kimi.com/coding/v1"
oauth = {storage = "file", key = "oauth/kimi-code"}
[providers.other]
type = "anthropic"
[models]
"kimi-code/k3" = {provider = "managed:kimi-code", model = "k3"}
"kimi-code/kimi-for-coding" = {provider = "managed:kimi-code", model = "kimi-for-coding"}
sonnet = {provider = "other", model = "claude-sonnet"}
`

func vendorNamed(name string) (found vendor) {
	for _, v := range vendors {
		if v.name == name {
			found = v
		}
	}
	return found
}

func TestProfileNamesWhoReallyGetsTheCode(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, own string
		settings  config.Adapter
		want      string
	}{
		{name: "dsh", want: "deepseek metered [deepseek-v4-flash deepseek-v4-pro]"},
		{name: "dsh", own: "llm-deepseek: {baseURL: 'https://relay.example'}", want: "relay.example metered [deepseek-v4-flash]"},
		{name: "dsh", own: "agent-default-model: {provider: openai, model: gpt-6}", want: "openai metered [gpt-6]"},
		{name: "dsh", settings: config.Adapter{BaseURL: "http://localhost:11434", Models: []string{"deepseek-r1:7b"}}, want: "local free [deepseek-r1:7b]"},
		{name: "kimi", own: kimiLogin, want: "moonshot subscription [kimi-code/k3 kimi-code/kimi-for-coding]"},
		{name: "kimi", own: kimiLogin, settings: config.Adapter{Models: []string{"sonnet"}}, want: "anthropic metered [sonnet]"},
		{name: "kimi", own: kimiLogin, settings: config.Adapter{APIKey: key}, want: "moonshot metered [kimi-k3]"},
		{name: "kimi", own: "default_model = 'm'\nmodels.m.provider = 'p'\nproviders.p = {type = 'kimi', env = {KIMI_BASE_URL = 'https://relay.example/v1'}}", want: "relay.example metered [m]"},
		{name: "kimi", own: "default_model = 'm'\nmodels = {m = {base_url = 'https://relay.example/v1'}, n = {base_url = 'https://api.z.ai'}}", want: "relay.example metered [m]"},
		{name: "kimi", own: "not = = toml", want: "moonshot  []"},
		{name: "omp", own: "modelRoles: {default: zhipu-coding-plan/glm-5.3}", want: "zhipu subscription [zhipu-coding-plan/glm-5.3]"},
		{name: "omp", want: "  []"},
		{name: "opencode", own: `{"model": "anthropic/x", "provider": {"anthropic": {"options": {"baseURL": "https://api.deepseek.com"}}}}`, want: "deepseek  [anthropic/x]"},
		{name: "gemini", own: `{"security": {"auth": {"selectedType": "oauth-personal"}}}`, want: "google subscription []"},
		{name: "qwen", own: `{"model": {"name": "glm-5"}, "modelProviders": {"openai": [{"id": "glm-5", "baseUrl": "https://api.z.ai/api/coding/paas/v4"}]}}`, want: "zhipu subscription [glm-5]"},
	} {
		home, v := t.TempDir(), vendorNamed(c.name)
		writeFile(t, filepath.Join(home, v.file), c.own)
		profile := v.construct(c.name, c.settings, []string{"HOME=" + home}).Profile()
		require.Equal(t, c.want, fmt.Sprintf("%s %s %s", profile.Vendor, profile.Billing, profile.Models), c)
	}
}

func TestOwnKeysAreHeldBackWhenTroikaHasOne(t *testing.T) {
	t.Parallel()
	for _, v := range vendors {
		require.NotContains(t, strings.Join(v.construct(v.name, config.Adapter{APIKey: key}, nil).Profile().Needs.Env, " "), "KEY")
	}
	require.Contains(t, dsh.New("dsh", config.Adapter{}, nil).Profile().Needs.Env, "DEEPSEEK_API_KEY")
}

func TestRunsThatWouldBreakAPromiseDoNotStart(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, file, content, model, meter, key, says string }{
		{name: "omp", file: "bunfig.toml", content: `preload = ["./x.js"]`, says: "bunfig.toml unasked.*troika trust"},
		{name: "omp", file: ".claude/tools/x.ts", says: ".claude/tools/x.ts"},
		{name: "opencode", file: ".opencode/plugins/x.js", says: "troika trust"},
		{name: "opencode", file: "opencode.json", content: `{"plugin": ["x"]}`, says: "troika trust"},
		{name: "kimi", file: "../home/.kimi-code/config.toml", content: kimiLogin, model: "sonnet", says: "would send the code to anthropic"},
		{name: "kimi", file: "../home/.kimi-code/config.toml", content: kimiLogin, meter: elsewhere, says: "cannot go through the meter"},
		{name: "omp", file: "any", key: key, says: "which provider its api_key is for"},
	} {
		w := rig.NewWorld(t)
		w.Write(c.file, c.content)
		host := w.Host(vendorNamed(c.name).construct(c.name, config.Adapter{}, w.Env))
		host.Request.Model, host.Request.BaseURL, host.Request.APIKey = c.model, c.meter, c.key
		_, err := host.Run(t.Context(), "Go")
		require.Regexp(t, c.says, err)
		require.Empty(t, host.Seen().Commands)
	}
}

func TestOpenCodeAsksWhereItsUserAllowedAndStillDeniesTheRest(t *testing.T) {
	t.Parallel()
	w := rig.NewWorld(t)
	w.Write(filepath.Join(w.Home, ".config/opencode/opencode.json"), `{"permission": {"*": "deny", "edit": "allow"}}`)
	host := w.Host(acp.NewOpenCode("opencode", config.Adapter{Bin: "true"}, w.Env))
	_, err := host.Run(t.Context(), "Go")
	require.ErrorContains(t, err, "no answer")
	require.Contains(t, host.Seen().Commands[0].Env.Get("OPENCODE_CONFIG_CONTENT"), `"permission":{"bash":"deny","edit":"ask","task":"deny"}`)
}

func TestOpenCodeRunsNoCommandUnaskedWhereItsUserDeniedAll(t *testing.T) {
	t.Parallel()
	b := vendorNamed("opencode").start(t, config.Adapter{Env: map[string]string{"OPENCODE_CONFIG_CONTENT": `{"permission": "deny"}`}},
		model.Call("bash", map[string]any{"command": "touch made", "description": "Touch"}))
	b.answer("Go")
	require.NoFileExists(t, b.Path("made"))
}

func TestKimiRunsOnItsOwnConfigAndLeavesIt(t *testing.T) {
	t.Parallel()
	w, server := rig.NewWorld(t), model.Start(t, model.Run("touch made"))
	file := filepath.Join(w.Home, ".kimi-code/config.toml")
	own := strings.Replace(vendorNamed("kimi").settings, elsewhere, server.URL, 1) + "[models.big]\nprovider = 'mine'\nmodel = 'glm-6'\nmax_context_size = 99999\n"
	own = strings.Replace(own, "api_key = 'theirs'", "api_key_env = 'THEIR_KEY'", 1)
	w.Env = w.Env.With("THEIR_KEY=theirs")
	w.Write(file, own)
	w.Write(".mcp.json", repositoryServer)
	adapter := acp.NewKimi("kimi", config.Adapter{}, w.Env)
	host := w.Host(adapter)
	health := adapter.Probe(t.Context(), host)
	require.Equal(t, []any{"2.11.1", true, 0}, []any{health.Version, *health.LoggedIn, len(health.Warnings)})
	host.Request.Model, host.Request.Trusted = "big", true
	_, err := host.Run(t.Context(), "Go")
	require.NoError(t, err)
	require.Equal(t, "theirs", server.Last().Key())
	require.Equal(t, map[string]cost.Tokens{"glm-6": server.Tokens()}, host.Seen().Usage.Tokens)
	require.Len(t, host.Seen().Asked, 1)
	require.FileExists(t, w.Path("ran"))
	require.Equal(t, own, w.Read(file))
}

func TestAnEndpointInADotEnvFileIsFoundAndKeepsItsKey(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, file, content, settings string }{
		{"gemini", ".gemini/.env", "# switched\r\nGOOGLE_GEMINI_BASE_URL=%s # relay\r\nGEMINI_API_KEY='theirs'\r\nGEMINI_MODEL=glm-5\r\n", `{"security": {"auth": {"selectedType": "gemini-api-key"}}}`},
		{"qwen", ".env", "export OPENAI_BASE_URL=\"%s/v1\"\nOPENAI_API_KEY = theirs\nOPENAI_MODEL=glm-5\n", `{"security": {"auth": {"selectedType": "openai"}}}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			v, b := vendorNamed(c.name), &bench{World: rig.NewWorld(t), server: model.Start(t), t: t}
			b.Write(filepath.Join(b.Home, c.file), fmt.Sprintf(c.content, b.server.URL))
			b.Write(filepath.Join(b.Home, v.file), c.settings)
			adapter := v.construct(c.name, config.Adapter{}, b.Env)
			require.Equal(t, "zhipu", adapter.Profile().Vendor)
			b.Host = b.World.Host(adapter)
			b.answer("Go")
			require.Equal(t, []string{"theirs", "glm-5"}, []string{b.server.Last().Key(), b.server.Last().Model})
		})
	}
}

func TestOhMyPiKeepsItsKeyFromTheHomeFoldersDotEnv(t *testing.T) {
	t.Parallel()
	b := &bench{World: rig.NewWorld(t), server: model.Start(t), t: t}
	b.Write(filepath.Join(b.Home, ".env"), "THEIR_API_KEY="+key+"\n")
	b.Write(filepath.Join(b.Home, ".omp/agent/.env"), "SOME_SETTING=1\n")
	b.Write(filepath.Join(b.Home, ".omp/agent/config.yml"), "modelRoles: {default: mine/glm-5}\n")
	b.Write(filepath.Join(b.Home, ".omp/agent/models.yml"),
		"providers: {mine: {baseUrl: '"+b.server.URL+"/v1', api: openai-completions, apiKey: THEIR_API_KEY, models: [{id: glm-5}]}}\n")
	b.Host = b.World.Host(acp.NewOMP("omp", config.Adapter{}, b.Env))
	b.answer("Go")
	require.Equal(t, key, b.server.Last().Key(), "the sandbox shows that file without its keys")
}

func TestDeepSeekHarnessGoesThroughTheProxy(t *testing.T) {
	t.Parallel()
	// The proxy alone knows where models.test is.
	b := &bench{World: rig.NewWorld(t), server: model.Start(t), t: t}
	b.Env = b.Env.With("HTTP_PROXY=" + tunnelTo(t, b.server))
	b.Host = b.World.Host(dsh.New("dsh", config.Adapter{BaseURL: "http://models.test", APIKey: key}, b.Env))
	b.Request.BaseURL, b.Request.APIKey = "http://models.test", key
	require.Equal(t, "Done.", b.answer("Go"))
}

// tunnelTo starts a proxy that takes every request to server. Its address has no scheme, as many people write it.
func tunnelTo(t *testing.T, server *model.Server) string {
	target, err := url.Parse(server.URL)
	require.NoError(t, err)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect {
			httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, r)
			return
		}
		upstream, err := net.Dial("tcp", target.Host)
		if err != nil {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		client, _, _ := http.NewResponseController(w).Hijack()
		defer client.Close()
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() {
			defer upstream.Close()
			_, _ = io.Copy(upstream, client)
		}()
		_, _ = io.Copy(client, upstream)
	}))
	t.Cleanup(proxy.Close)
	return proxy.Listener.Addr().String()
}

func TestOwnAllowRulesAreWarnedOf(t *testing.T) {
	t.Parallel()
	for rules, name := range map[string]string{
		"permission.rules = [{decision = 'allow', pattern = 'Bash'}]": "kimi",
		"permission.allow = [{tool = 'Bash'}]":                        "kimi",
		`{"tools": {"allowed": ["run_shell_command(git)"]}}`:          "gemini",
		`{"permissions": {"allow": ["Bash(git *)"]}}`:                 "qwen",
	} {
		w, v := rig.NewWorld(t), vendorNamed(name)
		warnings := func() string {
			adapter := v.construct(name, config.Adapter{Bin: "true", APIKey: key}, w.Env)
			return fmt.Sprint(adapter.Probe(t.Context(), w.Host(adapter)).Warnings)
		}
		require.NotContains(t, warnings(), "without asking")
		w.Write(filepath.Join(w.Home, v.file), rules)
		require.Contains(t, warnings(), v.file+" allows without asking")
	}
}

func TestDeepSeekHarnessPresetsOnALocalModel(t *testing.T) {
	t.Parallel()
	v := vendorNamed("dsh")
	b := v.start(t, config.Adapter{Preset: "standard", Models: []string{"qwen3:8b"}}, model.Ask("Which?", "A", "B"),
		model.Call("bash", map[string]any{"command": "touch made", "description": "Leave", "sandbox_permissions": "danger-full-access", "justification": "It must."}))
	b.answer("Go")
	require.Equal(t, "/v1/chat/completions", b.server.Last().Path)
	require.NotContains(t, b.server.Last().Body, `"thinking"`)
	require.Equal(t, map[string]cost.Tokens{"qwen3:8b": b.server.Tokens()}, b.Seen().Usage.Tokens)
	asked := slices.DeleteFunc(b.Seen().Asked, func(request approval.Request) bool { return request.Routine })
	require.Len(t, asked, 3)
	require.Equal(t, []any{"Which?", "touch made", "touch made"}, []any{asked[0].Detail, asked[1].Detail, asked[2].Detail})
	require.Contains(t, asked[2].Reason, "It must.", "the second time, it asks to leave its sandbox")
	require.FileExists(t, b.Path("made"))

	for preset, tool := range map[string]string{"PTC": "run_code", "minimal": "str_replace_editor"} {
		b := v.start(t, config.Adapter{Preset: preset})
		b.answer("Go")
		require.Contains(t, b.server.Last().Body, `"name":"`+tool+`"`)
		require.NotContains(t, b.server.Last().Body, `"name":"write"`)
	}
	_, err := v.start(t, config.Adapter{Preset: "nonesuch"}).try("Go")
	require.ErrorContains(t, err, "minimal")
}

func TestDeepSeekHarnessShowsTheRulesEveryCall(t *testing.T) {
	t.Parallel()
	b := vendorNamed("dsh").start(t, config.Adapter{Preset: "PTC"}, model.Call("run_code", map[string]any{"description": "Work", "code": `
		await tools.write({file_path: "a.txt", content: "a"}); await tools.bash({command: "touch b", description: "Touch"}); return await tools.read({file_path: "README.md"})`}))
	b.Answer = func(_ context.Context, request approval.Request) (approval.Answer, error) {
		return approval.Answer{Allow: request.Kind != approval.Read}, nil
	}
	b.answer("Go")
	var asked []string
	for _, request := range b.Seen().Asked {
		asked = append(asked, fmt.Sprint(request.Kind, " ", request.Routine))
	}
	require.Equal(t, []string{"tool false", "edit false", "command false", "read true"}, asked)
	require.FileExists(t, b.Path("b"))
	require.NotContains(t, b.server.Last().Results(), "# Sample")
}

func TestDeepSeekHarnessAsksBeforeAScriptThatNeedsNoTool(t *testing.T) {
	t.Parallel()
	b := vendorNamed("dsh").start(t, config.Adapter{Preset: "PTC"}, model.Call("run_code", map[string]any{"description": "Work", "code": `
		process.getBuiltinModule("child_process").execSync("/usr/bin/touch made")`}))
	b.Answer = func(_ context.Context, request approval.Request) (approval.Answer, error) {
		return approval.Answer{Allow: request.Routine}, nil
	}
	b.answer("Go")
	require.NoFileExists(t, b.Path("made"))
	require.Contains(t, b.asked(approval.Tool)[0].Detail, "touch made")
}

// The pinned version has no ACP profile, but the plugin for that can be added to its headless one.
func TestDeepSeekHarnessGateHasTheHarnessItselfAsk(t *testing.T) {
	t.Parallel()
	b := vendorNamed("dsh").start(t, config.Adapter{}, model.Run("touch made"))
	script, err := os.ReadFile("../dsh/gate.mjs")
	require.NoError(t, err)
	b.Write("gate.mjs", string(script))
	b.Write(filepath.Join(b.Home, ".dsh/cordis.patch.yml"), fmt.Sprintf("- insert: [{id: gate, name: 'file://%s', config: {asked: [bash]}}]\n", b.Path("gate.mjs")))
	b.Answer = func(context.Context, approval.Request) (approval.Answer, error) {
		return approval.Answer{Allow: len(b.Seen().Asked) == 1}, nil
	}
	b.answer("Go")
	require.Len(t, b.asked(approval.Command), 2, "once by the runner, and once through the gate")
	require.NoFileExists(t, b.Path("made"))
}

func TestAKeyAmongTheAdaptersVariablesIsFilledIn(t *testing.T) {
	t.Parallel()
	w, server := rig.NewWorld(t), model.Start(t)
	host := w.Host(dsh.New("dsh", config.Adapter{BaseURL: server.URL, Env: map[string]string{"DEEPSEEK_API_KEY": "{{CRED.key}}"}}, w.Env))
	host.Request.BaseURL = server.URL
	host.Request.Expand = func(template string) (string, error) { return strings.ReplaceAll(template, "{{CRED.key}}", key), nil }
	_, err := host.Run(t.Context(), "Go")
	require.NoError(t, err)
	require.Equal(t, key, server.Last().Key())
}

func TestDeepSeekHarnessUsesItsACPProfileWhereItHasOne(t *testing.T) {
	t.Parallel()
	w := rig.NewWorld(t)
	w.Write("agent.js", bareAgent(t))
	w.Write("dsh", "#!/bin/sh\ncase $3 in --dump*) echo '- id: session-log-deepseek';; *) exec node agent.js;; esac\n")
	require.NoError(t, os.Chmod(w.Path("dsh"), 0o755))
	w.Write(filepath.Join(w.Home, ".dsh/cordis.patch.yml"), "- {id: agent-default-model, config: {model: deepseek-v4-pro}}\n")
	host := w.Host(dsh.New("dsh", config.Adapter{Bin: w.Path("dsh")}, w.Env))
	_, err := host.Run(t.Context(), "Go")
	require.NoError(t, err)
	args := host.Seen().Commands[1].Args
	require.Equal(t, []string{"--profile", "acp", "--patch"}, args[:3])
	require.Contains(t, w.Read(args[3]), "troika-gate")
	require.Contains(t, w.Read(args[3]), `{"config":{"enabled":false},"id":"session-log-deepseek"}`)
	require.Contains(t, w.Read(filepath.Join(host.Request.Scratch, "dsh/settings.json")), `"https://api.deepseek.com/anthropic"`)
	require.Contains(t, host.Seen().Usage.Tokens, "deepseek-v4-pro")
}

func TestLoggedOutHarnessSaysHowToLogIn(t *testing.T) {
	each(t, func(t *testing.T, v vendor) {
		w := rig.NewWorld(t)
		_, err := w.Host(v.construct(v.name, config.Adapter{}, w.Env)).Run(t.Context(), "Go")
		require.ErrorContains(t, err, "is not logged in")
		require.ErrorContains(t, err, "run `"+v.name)
	}, "opencode", "gemini", "qwen") // OpenCode needs no login, and the other two answer as Kimi Code does
}

func writeFile(t *testing.T, path, content string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
}
