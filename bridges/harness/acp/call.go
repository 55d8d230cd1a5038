package acp

import (
	"cmp"
	"encoding/json"
	"maps"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"troika/bridges/harness"
	"troika/router/approval"
)

// toolCall is a call, or an update to one. Agents spread its details over several
// updates and the request for permission, each in an order of its own.
type toolCall struct {
	ToolCallID, Title, Kind, Status string
	Content                         []struct {
		Type                   string
		Content                struct{ Text string }
		Path, OldText, NewText string
	}
	Locations []struct{ Path string }
	RawInput  harness.Settings
	RawOutput any
	Meta      struct {
		ToolName, Reason string
		// Routine comes from Troika's own plugin for DeepSeek Harness.
		Routine bool
	} `json:"_meta"`

	name, command, dir string
	announced          bool
}

func (t *toolCall) merge(change toolCall) {
	t.Title, t.Kind, t.Status = cmp.Or(change.Title, t.Title), cmp.Or(change.Kind, t.Kind), cmp.Or(change.Status, t.Status)
	t.RawOutput, t.Meta = change.RawOutput, change.Meta
	if change.Content != nil || t.finished() {
		t.Content = change.Content
	}
	if len(change.Locations) > 0 {
		t.Locations = change.Locations
	}
	if change.RawInput == nil && t.Status == "pending" && len(change.Content) == 1 {
		_ = json.Unmarshal([]byte(change.Content[0].Content.Text), &change.RawInput) // Kimi Code streams the input as text
	}
	if change.RawInput != nil {
		t.RawInput = t.RawInput.With(change.RawInput)
	}
	// Qwen Code reaches an MCP tool through one of its own, and names the real one later.
	if t.name == "" || strings.HasPrefix(t.Meta.ToolName, "mcp__") {
		t.name = toolName(t)
	}
}

// toolName is the agent's own name for the tool where it gives one, and server.tool for an MCP tool.
func toolName(t *toolCall) string {
	name := t.Meta.ToolName
	if word, _, _ := strings.Cut(t.Title, ": "); name == "" && !strings.ContainsAny(word, " ./\\") && word != t.text("command") {
		name = word
	}
	if tool, server, ok := strings.Cut(strings.TrimSuffix(t.Title, " MCP Server)"), " ("); ok && strings.HasSuffix(t.Title, " MCP Server)") {
		name = server + "." + tool
	}
	// With arguments, Gemini CLI's title is tool(...), and only the id names the server.
	tool, _, _ := strings.Cut(t.Title, "(")
	if server, _, ok := strings.Cut(t.ToolCallID, "_"+tool+"__"); ok && strings.HasPrefix(server, "mcp_") {
		name = strings.TrimPrefix(server, "mcp_") + "." + tool
	}
	// oh-my-pi writes an MCP tool's arguments to a device.
	if device, ok := strings.CutPrefix(t.text("path"), "xd://"); ok && strings.HasPrefix(device, "mcp__") && t.Kind == "execute" && t.shell() == "" {
		name = device
	}
	return cmp.Or(harness.ToolName(name), t.Kind, "tool")
}

func (t *toolCall) finished() bool { return t.Status == "completed" || t.Status == "failed" }

// described reports whether enough is known to say what the call does.
func (t *toolCall) described() bool {
	if t.Kind == "execute" && t.Status == "pending" {
		return t.shell() != ""
	}
	return t.Status != "pending" || len(t.RawInput) > 0
}

// text returns the first of the named inputs that is given.
func (t *toolCall) text(names ...string) string {
	for _, name := range names {
		if value := t.RawInput.Text(name); value != "" {
			return value
		}
	}
	return ""
}

// shell is the command as a person would type it, with the variables that the call sets.
func (t *toolCall) shell() string {
	command := cmp.Or(t.text("command", "cmd"), t.command)
	if argv, ok := t.RawInput["command"].([]any); ok {
		for _, arg := range argv {
			word, _ := arg.(string)
			command = strings.TrimSpace(command + " " + quote(word))
		}
	}
	if command == "" {
		return ""
	}
	variables := t.RawInput.Section("env")
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(variables))) {
		command = quote(name) + "=" + quote(variables.Text(name)) + " " + command
	}
	return command
}

func quote(word string) string {
	quoted, _ := syntax.Quote(strings.ReplaceAll(word, "\x00", ""), syntax.LangBash) // only a NUL cannot be quoted
	return quoted
}

func (t *toolCall) paths() []string {
	var paths []string
	for _, location := range t.Locations {
		paths = append(paths, location.Path)
	}
	for _, content := range t.Content {
		if content.Path != "" && !slices.Contains(paths, content.Path) {
			paths = append(paths, content.Path)
		}
	}
	if path := t.text("file_path", "filePath", "path"); len(paths) == 0 && path != "" {
		paths = []string{path}
	}
	return paths
}

// request describes the call to the rules and to a person. What cannot be told to
// be a command or an edit is a tool, which no rule for those lets through.
func (t *toolCall) request(tree string) approval.Request {
	request := approval.Request{Kind: approval.Tool, Tool: t.name, Detail: t.Title, Reason: cmp.Or(t.Meta.Reason, t.text("description")), Routine: t.Meta.Routine}
	switch paths := t.paths(); {
	case t.Kind == "execute" && t.shell() != "", t.command != "":
		request.Kind, request.Detail, request.Dir = approval.Command, t.shell(), cmp.Or(t.text("cwd", "workdir", "directory", "dir_path"), t.dir)
		if t.name == "pwsh" {
			request.Shell = approval.PowerShell
		} else if runtime.GOOS == "windows" {
			request.Shell = approval.AnyShell // even a tool named bash may run PowerShell or cmd.exe there
		}
	case len(paths) > 0 && slices.Contains([]string{"edit", "delete", "move"}, t.Kind):
		request.Kind, request.Detail, request.Paths, request.Patch = approval.Edit, listed(tree, paths), paths, t.patch(tree, paths[0])
	case len(paths) > 0 && t.Kind == "read":
		request.Kind, request.Detail, request.Paths = approval.Read, listed(tree, paths), paths
	case len(t.RawInput) > 0:
		request.Detail = harness.Compact(t.RawInput)
	default:
		request.Detail = strings.TrimSpace(t.Title + "\n" + t.output())
	}
	return request
}

func listed(tree string, paths []string) string {
	short := make([]string, len(paths))
	for i, path := range paths {
		short[i] = harness.Relative(tree, path)
	}
	return strings.Join(short, ", ")
}

func (t *toolCall) patch(tree, path string) (patch string) {
	for _, content := range t.Content {
		if content.Type == "diff" {
			patch += harness.Patch(harness.Relative(tree, content.Path), content.OldText, content.NewText)
		}
	}
	if after := t.text("content", "new_string"); patch == "" && after != "" {
		return harness.Patch(harness.Relative(tree, path), cmp.Or(t.text("old_string"), harness.TreeFile(tree, path)), after)
	}
	return patch
}

func (t *toolCall) output() string {
	var texts []string
	for _, content := range t.Content {
		if text := content.Content.Text; text != "" && text != "$ "+t.text("command") {
			texts = append(texts, text)
		}
	}
	if raw, ok := t.RawOutput.(string); ok && texts == nil {
		return raw
	}
	return strings.Join(texts, "\n")
}
