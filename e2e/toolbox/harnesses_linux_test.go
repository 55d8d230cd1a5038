package toolbox

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/e2e/model"
	"troika/e2e/rig"
	"troika/router/task"
)

func call(tool string, arguments object) model.Step {
	return model.Call("call", object{"tool": tool, "arguments": arguments})
}

// worldFor makes a world with one real harness, whose model follows steps.
func worldFor(t *testing.T, adapter, settings, config string, steps ...model.Step) (*rig.World, *model.Server) {
	w, scripted := newWorld(t, ""), model.Start(t, steps...)
	w.Config(fmt.Sprintf("adapters:\n  %s: {base_url: %q, api_key: scripted-key-1234, toolbox: true, %s}\n%s", adapter, scripted.URL, settings, config))
	return w, scripted
}

func TestRealHarnessesUseTheToolboxFromTheSandbox(t *testing.T) {
	for _, adapter := range []string{"claude-native", "codex-native", "kimi-native"} {
		t.Run(adapter, func(t *testing.T) {
			w, scripted := worldFor(t, adapter, "", filesystem+"approvals: {allow: [troika.*], deny: [fs.move_file]}",
				model.Call("describe", object{"tool": "fs.write_file"}),
				call("fs.write_file", object{"path": "made.txt", "content": "by the gateway\n"}),
				call("fs.move_file", object{"source": "README.md", "destination": "moved"}),
				call("code.references", object{"symbol": "Cart.Total"}),
				call("file.edit", editOf("README.md", object{"op": "insert_after", "text": "Anchored."})),
				model.Say("Done."))
			addGoModule(w)

			waiting := w.Expect(task.Waiting, "run", "Use the toolbox")
			require.Equal(t, "fs.write_file", waiting.Approval.Tool, "allowing the gateway allows nothing behind it")
			require.JSONEq(t, `{"path": "made.txt", "content": "by the gateway\n"}`, waiting.Approval.Detail)
			require.Zero(t, w.Troika("approve").Code)
			done := w.Expect(task.Review, "wait") // so nobody was asked twice
			require.Equal(t, "bubblewrap", done.Attempts[0].Sandbox)

			results, patch := scripted.Last().Results(), w.Troika("diff").Stdout
			require.Contains(t, results, "Refused by the user's rules")
			require.Contains(t, results, "账.go:3:45")
			require.NotContains(t, results, "By text search")
			require.Contains(t, patch, "+by the gateway")
			require.Contains(t, patch, "+Anchored.")
			require.NotContains(t, patch, "moved")

			timeline := w.Troika("logs").Stdout
			require.Equal(t, 1, strings.Count(timeline, "code.references"), timeline)
			require.NotRegexp(t, `troika.call`, timeline)
			audit := w.Read(filepath.Join(done.Artifacts, "toolbox", "audit.jsonl"))
			require.Equal(t, 5, strings.Count(audit, fmt.Sprintf(`"task":%q`, done.ID)), audit)
		})
	}
}

// These name an MCP tool in ways of their own.
func TestOnlyTheRealNameIsAskedAndShown(t *testing.T) {
	for adapter, form := range map[string]struct{ settings, prefix string }{
		"omp-native": {"models: [glm-5.3]", "troika_"}, "gemini-native": {"", "troika_"}, "qwen-native": {"", "troika__"},
	} {
		t.Run(adapter, func(t *testing.T) {
			w, _ := worldFor(t, adapter, form.settings, "",
				model.Call(form.prefix+"search", object{"query": "script"}),
				model.Call(form.prefix+"call", object{"tool": "script.run", "arguments": object{"language": "sh", "code": "echo $((6 * 7))"}}),
				model.Say("Done."))
			require.Equal(t, "script.run", w.Expect(task.Waiting, "run", "Use the toolbox").Approval.Tool)
			require.Zero(t, w.Troika("approve").Code)
			w.Expect(task.Answered, "wait")
			timeline := w.Troika("logs").Stdout
			require.Contains(t, timeline, "troika.search")
			require.Equal(t, 1, strings.Count(timeline, "exit code 0"), timeline)
		})
	}
}

func TestAParkedHarnessGetsItsAnswerAndNoSecondQuestion(t *testing.T) {
	script := call("script.run", object{"language": "sh", "code": "echo $((6 * 7))"})
	w, scripted := worldFor(t, "claude-native", "", "park_sec: 1", script)
	scripted.On("The user allowed it", script, model.Say("Done."))
	w.Expect(task.Waiting, "run", "Use the toolbox")
	w.Until("the harness is parked", func() bool { return strings.Contains(w.Troika("logs").Stdout, "parked") })
	w.OnlyEngineLeft()
	require.Zero(t, w.Troika("approve").Code)
	w.Expect(task.Answered, "wait")
	require.Contains(t, scripted.Last().Results(), "exit code 0\n42")
}

func TestAnAdaptersLimitOnTheNetworkHoldsForItsTools(t *testing.T) {
	unlisted := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(unlisted.Close)
	w, scripted := worldFor(t, "claude-native", "network: {allow: [example.com]}",
		"mcp_servers: {moody: {command: node, args: [moody.js]}}\napprovals: {allow: [moody.*]}",
		call("moody.get", object{"url": unlisted.URL}), model.Say("Done."))
	addMoody(t, w)
	w.Expect(task.Answered, "run", "Use the toolbox")
	require.Contains(t, scripted.Last().Results(), "unreachable")
}
