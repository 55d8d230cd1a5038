package dsh

import (
	_ "embed"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"troika/bridges/harness"
	"troika/bridges/harness/acp"
	"troika/router/run"
)

//go:embed runner.mjs
var runner []byte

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
func nativeRows(l *acp.Launch, dump string) (rows []object) {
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
	return rows
}

// headlessRows put Troika's runner in the headless profile, with the preset and the MCP servers.
func headlessRows(l *acp.Launch) ([]object, error) {
	path, err := l.Write("dsh/runner.mjs", runner)
	if err != nil {
		return nil, err
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	added := []object{{"id": "troika-runner", "name": address.String(), "config": object{"preset": preset(l)}}}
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
	return rows, nil
}
