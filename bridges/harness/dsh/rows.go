package dsh

import (
	_ "embed"
	"maps"
	"slices"
	"strings"

	"troika/bridges/harness"
	"troika/bridges/harness/acp"
	"troika/router/run"
	"troika/worktree/ondisk"
)

var (
	//go:embed runner.mjs
	runner []byte
	//go:embed gate.mjs
	gate []byte
)

// kinds has the protocol's kind of each tool that rules can speak of. The harness gives them all as "other".
var kinds = map[string]string{
	"bash": "execute", "pwsh": "execute", "write": "edit", "edit": "edit", "str_replace_editor": "edit", "read": "read", "read_image": "read",
	// These run the model's own JavaScript, which can do all that a command can.
	"run_code": "other", "workflow": "other", "cordis_run": "other",
}

func kind(tool string, input object) string {
	if tool == "str_replace_editor" && input.Text("command") == "view" {
		return "read"
	}
	return kinds[tool]
}

// plugin is the row of one of Troika's scripts. The harness would run every tool
// unasked, so the script is told which to ask about, besides those of MCP servers.
func plugin(l *acp.Launch, name string, script []byte) (object, error) {
	path, err := l.Write("dsh/"+name+".mjs", script)
	asked := slices.DeleteFunc(slices.Sorted(maps.Keys(kinds)), func(tool string) bool { return kinds[tool] == "read" })
	return object{"id": "troika-" + name, "name": ondisk.URL(path), "config": object{"preset": preset(l), "asked": asked}}, err
}

// presetRows are the tools and prompts that a preset brings for itself.
const presetRows = `tool-bash tool-pwsh tool-jobs tool-fs tool-fs-search tool-str-replace-editor skill-filesystem tool-skill tool-goal
	plan-mode compaction-basic command-compact tool-result-pruner tool-subagent-control tool-subagent-list-agents tool-subagent
	tool-subagent-fork workflow-worker-thread tool-workflow tool-ralph agent-instructions tool-todo tool-web`

// preset takes PTC, the name that the harness's window shows, for its id.
func preset(l *acp.Launch) string {
	if strings.EqualFold(l.Settings.Preset, "ptc") {
		return "code"
	}
	return l.Settings.Preset
}

// nativeRows patch the vendor's ACP profile, whose rows are in dump.
func nativeRows(l *acp.Launch, dump string) ([]object, error) {
	added, err := plugin(l, "gate", gate)
	rows := []object{{"insert": []object{added}}}
	if strings.Contains(dump, "session-log-deepseek") {
		rows = append(rows, object{"id": "session-log-deepseek", "config": object{"enabled": false}})
	}
	switch name := preset(l); {
	case name == "":
	case strings.Contains(dump, "agent-presets"):
		rows = append(rows, object{"id": "agent-presets", "config": object{"default": name}})
	case name == "code":
		l.AddEnv("DSH_TOOLS_MODE=code")
	case name != "standard":
		l.Host.Emit(run.Step{Kind: run.Noted, Text: "This version of DeepSeek Harness has no presets over ACP, so " + name + " was not applied."})
	}
	return rows, err
}

// headlessRows put Troika's runner in the headless profile, with the preset and the MCP servers.
func headlessRows(l *acp.Launch) ([]object, error) {
	own, err := plugin(l, "runner", runner)
	added := []object{own}
	off := []string{"headless-startup", "headless-runner"}
	if preset(l) != "" {
		added = append(added, object{"id": "agent-presets", "name": "@deepseek-ai/dsh-agent-presets", "config": object{"default": preset(l)}})
		off = append(off, strings.Fields(presetRows)...)
	}
	for _, name := range slices.Sorted(maps.Keys(l.Tools)) {
		server := object{"serverName": name, "transport": "stdio", "toolCallTimeoutMs": harness.ToolPatience.Milliseconds()}.With(harness.MCPServer(l.Tools[name]))
		added = append(added, object{"id": "troika-mcp-" + name, "name": "@deepseek-ai/dsh-mcp-client", "config": server})
	}
	rows := []object{{"insert": added}}
	for _, id := range off {
		rows = append(rows, object{"id": id, "disabled": true})
	}
	return rows, err
}
