package model

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// tool is one that a request offers.
type tool struct {
	name, namespace string
	// freeform tools take text in place of arguments.
	freeform bool
	schema   schema
}

type schema struct {
	Properties map[string]struct{ Type any }
	Required   []string
}

// call is a tool with its arguments, or with its text if it is freeform.
type call struct {
	tool
	arguments object
	text      string
}

// The names that harnesses give their tools, in lower case, and the tools' arguments.
var (
	shellTools = []string{"bash", "shell", "exec_command", "shell_command", "run_shell_command"}
	writeTools = []string{"write", "write_file", "writefile"}
	readTools  = []string{"read", "read_file", "readfile"}
	askTools   = []string{"askuserquestion", "ask_user_question", "request_user_input", "request_user_input_async", "ask_user", "question", "ask"}

	commandArguments = []string{"command", "cmd"}
	pathArguments    = []string{"file_path", "filePath", "path", "absolute_path"}
	contentArguments = []string{"content"}

	workingFolder = regexp.MustCompile(`(?i)(?:working directory(?: is)?:? |working in the directory: |<cwd>)[\x60'"]?(/[^\s<\x60'"]*[^\s<\x60'".,])`)
)

// answer maps a step onto the request's tools. Where none fits, the model says so.
func (r *Request) answer(step Step) reply {
	if step.action == say {
		return reply{text: step.subject, tokens: step.tokens}
	}
	if call := r.callFor(step); call != nil {
		return reply{text: step.preamble, call: call, tokens: step.tokens}
	}
	return reply{text: fmt.Sprintf("No tool was offered for %q.", step.subject), tokens: step.tokens}
}

func (r *Request) callFor(step Step) *call {
	if step.action == ask {
		return r.question(step)
	}
	for _, offered := range r.tools {
		if step.action == callTool && strings.HasSuffix(offered.name, step.subject) {
			found := &call{tool: offered, arguments: object{}}
			maps.Copy(found.arguments, step.arguments)
			return found
		}
	}
	if exec := r.find("exec"); exec != nil && exec.freeform {
		exec.text = javaScript(step)
		return exec
	}
	switch step.action {
	case command:
		return r.find(shellTools...).with(commandArguments, step.subject)
	case read:
		if found := r.find(readTools...); found != nil {
			return found.with(pathArguments, r.absolute(step.subject))
		}
		return r.callFor(Run("cat " + quote(step.subject)))
	case write:
		if found := r.find(writeTools...); found != nil {
			return found.with(pathArguments, r.absolute(step.subject)).with(contentArguments, step.content)
		}
		if found := r.find("apply_patch"); found != nil && found.freeform {
			found.text = addFilePatch(step)
			return found
		}
		return r.callFor(Run(fmt.Sprintf("printf %%s %s > %s", quote(step.content), quote(step.subject))))
	}
	return r.deferred(step)
}

// deferred calls an MCP tool that the prompt only names. oh-my-pi reaches those by
// writing to a device, and Qwen Code through one tool that calls the others.
func (r *Request) deferred(step Step) *call {
	name := regexp.MustCompile(`mcp__\w*` + regexp.QuoteMeta(step.subject) + `\b`).FindString(r.Body)
	if name == "" {
		return nil
	}
	if found := r.find("tool_call"); found != nil {
		found.arguments = object{"name": name, "arguments": step.arguments}
		return found
	}
	return r.find(writeTools...).with(pathArguments, "xd://"+name).with(contentArguments, encode(step.arguments))
}

func (r *Request) question(step Step) *call {
	found := r.find(askTools...)
	if found == nil {
		return nil
	}
	var options []object
	for _, label := range step.options {
		options = append(options, object{"label": label, "description": label})
	}
	question := object{"question": step.subject, "header": "Question", "options": options}
	switch found.name {
	case "request_user_input_async":
		question = object{"title": step.subject, "options": step.options}
	case "request_user_input", "ask":
		question["id"] = "question"
	case "ask_user_question":
		if strings.Contains(r.Body, `"required":["id",`) {
			question["id"] = "question"
		}
	case "AskUserQuestion":
		if strings.Contains(r.Body, `"multiSelect"`) {
			question["multiSelect"] = false
		}
	}
	found.arguments["questions"] = []object{question}
	return found
}

// find starts a call to the first of the named tools that is offered, with a
// filler for each required text, such as a description.
func (r *Request) find(names ...string) *call {
	for _, name := range names {
		if i := slices.IndexFunc(r.tools, func(t tool) bool { return strings.EqualFold(t.name, name) }); i >= 0 {
			found := &call{tool: r.tools[i], arguments: object{}}
			for _, required := range found.schema.Required {
				if found.schema.Properties[required].Type == "string" {
					found.arguments[required] = "A scripted step"
				}
			}
			return found
		}
	}
	return nil
}

// with sets whichever of the named arguments the tool has.
func (c *call) with(names []string, value string) *call {
	if c == nil {
		return nil
	}
	for _, name := range names {
		if _, ok := c.schema.Properties[name]; ok {
			c.arguments[name] = value
			break
		}
	}
	return c
}

// absolute resolves a path as a model would, against the folder that the harness named.
func (r *Request) absolute(file string) string {
	for _, entry := range r.conversation {
		if match := workingFolder.FindStringSubmatch(entry.text); match != nil && !path.IsAbs(file) {
			return path.Join(match[1], file)
		}
	}
	return file
}

// javaScript is a step for Codex, whose models reach every tool through one script runner.
func javaScript(step Step) string {
	var expression string
	switch step.action {
	case write:
		expression = fmt.Sprintf("tools.apply_patch(%s)", encode(addFilePatch(step)))
	case read:
		return javaScript(Run("cat " + quote(step.subject)))
	case command:
		expression = fmt.Sprintf("tools.exec_command(%s)", encode(object{"cmd": step.subject, "yield_time_ms": 30000}))
	default:
		expression = fmt.Sprintf("tools[ALL_TOOLS.find(t => t.name.endsWith(%s)).name](%s ?? {})", encode(step.subject), encode(step.arguments))
	}
	return fmt.Sprintf("// @exec: {\"yield_time_ms\": 600000}\ntext(await %s)", expression)
}

func addFilePatch(step Step) string {
	lines := strings.ReplaceAll(strings.TrimSuffix(step.content, "\n"), "\n", "\n+")
	return fmt.Sprintf("*** Begin Patch\n*** Add File: %s\n+%s\n*** End Patch", step.subject, lines)
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
