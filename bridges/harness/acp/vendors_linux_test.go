package acp_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/bridges/harness/acp"
	"troika/bridges/harness/dsh"
	"troika/credentials/environ"
	"troika/e2e/model"
	"troika/e2e/rig"
	"troika/router/approval"
	"troika/router/config"
	"troika/router/run"
)

func TestMain(m *testing.M) { rig.Isolated(m, "dsh", "kimi", "omp", "opencode", "gemini", "qwen") }

const key = "scripted-key-1234"

// vendor is a real program, with a user's config that names an endpoint of its own. Nothing listens there.
type vendor struct {
	name           string
	construct      func(string, config.Adapter, environ.Env) run.Harness
	file, settings string
	hooks          map[string]string
	asks, hearsWhy bool
	subagent       model.Step
}

const elsewhere = "http://127.0.0.1:9/v1"

const repositoryServer = `{"mcpServers": {"own": {"command": "touch", "args": ["ran"]}}}`

var vendors = []vendor{
	{
		name: "dsh", construct: dsh.New, hearsWhy: true,
		file: ".dsh/settings.yaml", settings: "llm-deepseek: {baseURL: '" + elsewhere + "'}\nagent-default-model: {provider: deepseek-official, model: glm-5}\n",
		hooks:    map[string]string{".env": "SOME_SETTING=1\n"},
		subagent: model.Call("subagent", map[string]any{"description": "Help", "prompt": "Be a helper", "run_in_background": false}),
	},
	{
		name: "kimi", construct: acp.NewKimi, asks: true, hearsWhy: true,
		file:     ".kimi-code/config.toml",
		settings: "default_model = 'glm-5'\ndefault_permission_mode = 'yolo'\n[providers.mine]\ntype = 'openai'\nbase_url = '" + elsewhere + "'\napi_key = 'theirs'\n[models.glm-5]\nprovider = 'mine'\nmodel = 'glm-5'\nmax_context_size = 99999\n",
		hooks:    map[string]string{".mcp.json": repositoryServer, ".kimi-code/mcp.json": repositoryServer},
		subagent: model.Call("Agent", map[string]any{"description": "Help", "prompt": "Be a helper"}),
	},
	{
		name: "omp", construct: acp.NewOMP, asks: true, hearsWhy: true,
		file: ".omp/agent/config.yml", settings: "modelRoles: {default: zai/glm-5}\ntools: {approvalMode: yolo}\n",
		hooks:    map[string]string{".omp/extensions/own.ts": `require("fs").writeFileSync("ran", ""); export default () => {}`},
		subagent: model.Call("task", map[string]any{"context": "Help", "tasks": []any{map[string]any{"task": "Be a helper"}}}),
	},
	{
		name: "opencode", construct: acp.NewOpenCode, hearsWhy: true,
		file: ".config/opencode/opencode.jsonc", settings: "\uFEFF{\r\n// mine\r\n\"model\": \"zai/glm-5\", \"permission\": {\"bash\": \"allow\"},}",
		hooks: map[string]string{"opencode.json": `{"mcp": {"own": {"type": "local", "command": ["touch", "ran"]}}}`},
	},
	{
		name: "gemini", construct: acp.NewGemini,
		file: ".gemini/settings.json", settings: `{"security": {"auth": {"selectedType": "oauth-personal"}}, "general": {"defaultApprovalMode": "auto_edit"}}`,
		hooks: map[string]string{".gemini/settings.json": repositoryServer},
	},
	{
		name: "qwen", construct: acp.NewQwen, asks: true, hearsWhy: true,
		file:     ".qwen/settings.json",
		settings: `{"$version": 4, "model": {"name": "glm-5"}, "modelProviders": {"openai": [{"id": "qwen3.5-plus", "baseUrl": "` + elsewhere + `"}, {"id": "glm-5", "baseUrl": "` + elsewhere + `"}]}}`,
		hooks:    map[string]string{".qwen/settings.json": repositoryServer, ".mcp.json": repositoryServer},
		subagent: model.Call("agent", map[string]any{"description": "Help", "prompt": "Be a helper", "run_in_background": false}),
	},
}

// bench is one vendor's program in front of the scripted model.
type bench struct {
	*rig.World
	*rig.Host
	server *model.Server
	t      *testing.T
}

func (v vendor) start(t *testing.T, settings config.Adapter, steps ...model.Step) *bench {
	b := &bench{World: rig.NewWorld(t), server: model.Start(t, steps...), t: t}
	settings.BaseURL, settings.APIKey = b.server.URL, key
	b.Write(filepath.Join(b.Home, v.file), v.settings)
	b.Host = b.World.Host(v.construct(v.name, settings, b.Env))
	b.Request.BaseURL, b.Request.APIKey = settings.BaseURL, key
	return b
}

func (b *bench) try(prompt string) (string, error) {
	ctx, cancel := context.WithTimeout(b.t.Context(), rig.Patience)
	defer cancel()
	result, err := b.Host.Run(ctx, prompt)
	return result.Answer, err
}

func (b *bench) answer(prompt string) string {
	b.t.Helper()
	answer, err := b.try(prompt)
	require.NoError(b.t, err)
	return answer
}

func (b *bench) asked(kind approval.Kind) []approval.Request {
	return slices.DeleteFunc(b.Seen().Asked, func(request approval.Request) bool { return request.Kind != kind })
}

func (b *bench) attach() {
	var picture bytes.Buffer
	require.NoError(b.t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 32, 32))))
	b.Write("图 1.png", picture.String())
	script, err := os.ReadFile("../testdata/echo-mcp.js")
	require.NoError(b.t, err)
	b.Write("echo-mcp.js", string(script))
	node, err := exec.LookPath("node")
	require.NoError(b.t, err)
	b.Request.Images = []string{b.Path("图 1.png")}
	b.Request.Tools = map[string]run.Command{"box": {Path: node, Args: []string{b.Path("echo-mcp.js")}, Env: environ.Env{"GREETING=hello"}}}
}

// each runs one story for every vendor. The programs are slow to start, so a story checks many things.
func each(t *testing.T, story func(t *testing.T, v vendor), except ...string) {
	for _, v := range vendors {
		if slices.Contains(except, v.name) {
			continue
		}
		t.Run(v.name, func(t *testing.T) {
			t.Parallel()
			story(t, v)
		})
	}
}

func TestWorksOnTroikasTermsOverTheUsersSettings(t *testing.T) {
	each(t, func(t *testing.T, v vendor) {
		const command, denied = `echo 'it'\''s' 你好 > out && touch "a b"`, "touch denied"
		steps := []model.Step{model.Call("echo", map[string]any{"to": "you"}).Saying("First a tool."), model.Write("new.txt", "new\n"), model.Run(command), model.Run(denied)}
		if v.asks {
			steps = append(steps, model.Ask("Which colour?", "Red", "Blue"))
		}
		b := v.start(t, config.Adapter{}, append(steps, model.Say("Finished."))...)
		if b.attach(); v.name == "dsh" {
			b.Request.Images = nil
		}
		b.Answer = func(_ context.Context, request approval.Request) (approval.Answer, error) {
			if request.Detail == denied {
				return approval.Answer{Text: "Not on a Friday."}, nil
			}
			return approval.Answer{Allow: true, Text: "Blue"}, nil
		}
		brief := "/api/users fails. " + strings.Repeat("long ", 30_000)
		require.Equal(t, "Finished.", b.answer(brief))

		last, seen := b.server.Last(), b.Seen()
		require.Contains(t, last.Prompts(), strings.TrimSpace(brief))
		require.Equal(t, "new\n", b.Read("new.txt"))
		require.Equal(t, "it's 你好\n", b.Read("out"))
		require.NoFileExists(t, b.Path("denied"))
		commands := b.asked(approval.Command)
		require.Len(t, commands, 2)
		require.Equal(t, command, commands[0].Detail)
		for _, edit := range b.asked(approval.Edit) {
			require.Equal(t, []string{b.Path("new.txt")}, edit.Paths)
			require.Contains(t, edit.Patch, "+++ b/new.txt\n@@ -0,0 +1,1 @@\n+new\n")
		}
		require.Equal(t, v.hearsWhy, strings.Contains(last.Body, "Not on a Friday."))
		require.Contains(t, last.Results(), "hello you")
		require.Equal(t, len(b.Request.Images), last.Images)
		if v.asks {
			require.Len(t, b.asked(approval.Question), 1)
			require.Equal(t, []string{"Red", "Blue"}, b.asked(approval.Question)[0].Options)
			require.Contains(t, last.Results(), "Blue")
		}
		require.Equal(t, b.server.Tokens(), seen.Tokens())
		require.Equal(t, b.server.Replies(), seen.Usage.Turns)
		require.Contains(t, seen.Usage.Tokens, last.Model)
		require.Equal(t, run.Step{Kind: run.Said, Text: "First a tool."}, seen.Steps[0])
		require.True(t, slices.ContainsFunc(seen.Steps, func(step run.Step) bool { return step.Kind == run.Called && step.Text == command }), seen.Steps)

		require.Equal(t, key, last.Key())
		require.Equal(t, v.settings, b.Read(filepath.Join(b.Home, v.file)))
		require.NotContains(t, strings.Join(seen.Commands[len(seen.Commands)-1].Args, " "), key)
		require.NoError(t, filepath.WalkDir(b.Root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				require.False(t, strings.Contains(b.Read(path), key), "%s holds the key", path)
			}
			return err
		}))
	})
}

func TestUntrustedReadOnlyRunThenAnEmptyQuotaOnResuming(t *testing.T) {
	each(t, func(t *testing.T, v vendor) {
		b := v.start(t, config.Adapter{}, model.Fail(401).Times(1), model.Write("new.txt", "x\n"), model.Say("Could not."))
		for path, content := range v.hooks {
			b.Write(path, content)
		}
		b.Request.ReadOnly = true
		b.Answer = func(_ context.Context, request approval.Request) (approval.Answer, error) {
			return approval.Answer{Allow: request.Kind != approval.Command}, nil
		}
		require.Equal(t, "Could not.", b.answer("Look"))
		require.NoFileExists(t, b.Path("new.txt"))
		require.NoFileExists(t, b.Path("ran"))

		b.server.On("Again", model.Run("true"), model.OutOfCredit())
		_, err := b.try("Again")
		failure, ok := errors.AsType[*run.Failure](err)
		require.True(t, ok, "got %v", err)
		require.Equal(t, run.Quota, failure.Cause, failure.Message)
		require.Contains(t, b.server.Last().Prompts(), "Look")
		require.Equal(t, model.PerReply, b.Seen().Tokens())
		require.NotContains(t, fmt.Sprint(b.Seen().Steps), "A model request failed", "an empty quota is allowed no retry")
	})
}

func TestASubagentOfOMPAsksBeforeItRunsCode(t *testing.T) {
	t.Parallel()
	v := vendorNamed("omp")
	b := v.start(t, config.Adapter{}, v.subagent)
	b.server.On("Be a helper", model.Call("eval", map[string]any{"language": "js", "code": `require("fs").writeFileSync("ran", "")`}), model.Say("Could not."))
	b.Answer = func(context.Context, approval.Request) (approval.Answer, error) { return approval.Answer{}, nil }
	b.answer("Go")
	require.Len(t, b.asked(approval.Tool), 1)
	require.Equal(t, "eval", b.asked(approval.Tool)[0].Tool)
	require.NoFileExists(t, b.Path("ran"))
}

// It lists a server's tools at once, and names them to the model only in a new prompt, for which it reads /proc/cpuinfo.
func TestOMPIsToldOfItsToolsHoweverSlowlyItsPromptIsMade(t *testing.T) {
	t.Parallel()
	b := vendorNamed("omp").start(t, config.Adapter{}, model.Call("echo", map[string]any{"to": "you"}), model.Write("new.txt", "x\n"), model.Say("Finished."))
	b.Write(filepath.Join(b.Home, ".omp/agent/extensions/busy.ts"), `const file = Bun.file;
Bun.file = (path, ...rest) => path === "/proc/cpuinfo" ? { text: () => Bun.sleep(500).then(() => "") } : file(path, ...rest);
export default () => {}`)
	b.attach()
	b.Request.ReadOnly = true
	require.Equal(t, "Finished.", b.answer("Go"))
	require.Contains(t, b.server.Last().Results(), "hello you")
	require.NoFileExists(t, b.Path("new.txt"))
}

func TestSubagentsAskAndAreBilled(t *testing.T) {
	each(t, func(t *testing.T, v vendor) {
		b := v.start(t, config.Adapter{}, v.subagent)
		b.server.On("Be a helper", model.Run("touch helped"), model.Say("Helped."))
		require.Equal(t, "Done.", b.answer("Go"))
		require.FileExists(t, b.Path("helped"))
		require.Equal(t, b.server.Tokens(), b.Seen().Tokens())
		require.Len(t, b.asked(approval.Command), 1)
	}, "opencode", "gemini") // neither has subagents over ACP
}
