package claude

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"time"

	"troika/bridges/harness"
	"troika/router/approval"
)

const questionTool = "AskUserQuestion"

// arguments are those of Claude Code's own tools that say what a call does.
type arguments struct {
	Command, Description string
	FilePath             string `json:"file_path"`
	NotebookPath         string `json:"notebook_path"`
	Path, Pattern, Glob  string
	URL, Query, Plan     string
	Content              string
	Old                  string `json:"old_string"`
	New                  string `json:"new_string"`
	All                  bool   `json:"replace_all"`
	Questions            []harness.Question
}

func parseArguments(input json.RawMessage) (parsed arguments) {
	// Another tool may use one of these names for something else.
	_ = json.Unmarshal(input, &parsed)
	return parsed
}

// Account says in one line what a call does.
func Account(tree, tool string, input json.RawMessage) string {
	if harness.ToolName(tool) != tool {
		return harness.Line(string(input))
	}
	given := parseArguments(input)
	if len(given.Questions) > 0 {
		return harness.Line(given.Questions[0].Question)
	}
	path := harness.Relative(tree, cmp.Or(given.FilePath, given.NotebookPath, given.Path))
	return harness.Line(cmp.Or(given.Command, given.Pattern, path, given.URL, given.Query, given.Description, string(input)))
}

// Describe puts a tool call in the router's terms. ZCode's tools have the same names and arguments.
func Describe(tree, tool string, input json.RawMessage, reason string) approval.Request {
	given := parseArguments(input)
	path := cmp.Or(given.FilePath, given.NotebookPath, given.Path, tree)
	described := approval.Request{Kind: approval.Tool, Tool: harness.ToolName(tool), Detail: string(input), Reason: reason}
	switch tool {
	case "Bash", "PowerShell", "Monitor":
		if given.Command != "" {
			described.Kind, described.Detail, described.Reason = approval.Command, given.Command, cmp.Or(given.Description, reason)
		}
		if tool == "PowerShell" {
			described.Shell = approval.PowerShell
		}
	case "Read", "Glob", "Grep":
		described.Kind, described.Paths, described.Detail = approval.Read, []string{path}, harness.Relative(tree, path)
		if tool == "Grep" {
			described.Search = approval.Ripgrep(globs(given.Glob)...)
		}
	case "Write", "Edit", "MultiEdit", "NotebookEdit":
		described.Kind, described.Paths, described.Detail = approval.Edit, []string{path}, harness.Relative(tree, path)
		described.Patch = preview(tool, described.Detail, harness.TreeFile(tree, path), given)
	case "WebFetch", "WebSearch", "ExitPlanMode":
		described.Detail = cmp.Or(given.URL, given.Query, given.Plan, described.Detail)
	}
	return described
}

// globs splits a list such as "*.go,*.md *.{ts,tsx}", which Grep takes as one argument.
func globs(list string) []string {
	var all []string
	for glob := range strings.FieldsSeq(list) {
		all = append(all, strings.FieldsFunc(glob, func(c rune) bool { return c == ',' && !strings.Contains(glob, "{") })...)
	}
	return all
}

func preview(tool, path, before string, given arguments) string {
	switch {
	case tool == "Write":
		return harness.Patch(path, before, given.Content)
	case tool != "Edit":
		return ""
	case given.Old == "" || !strings.Contains(before, given.Old):
		return harness.Patch(path, given.Old, given.New)
	case given.All:
		return harness.Patch(path, before, strings.ReplaceAll(before, given.Old, given.New))
	}
	return harness.Patch(path, before, strings.Replace(before, given.Old, given.New, 1))
}

// answer settles one control request. Its suggested rules are never returned:
// Claude Code would write them into the user's own checkout.
func (s *session) answer(ctx context.Context, id string, asked request) {
	response := object{"subtype": "success", "request_id": id}
	var err error
	switch {
	case asked.Subtype == "elicitation":
		response["response"] = object{"action": "decline"}
	case asked.Subtype == "hook_callback":
		response["response"], err = s.screen(ctx, asked.Input)
	case asked.Subtype != "can_use_tool":
		response["subtype"], response["error"] = "error", "Troika does not handle "+asked.Subtype
	case asked.Tool == questionTool:
		response["response"], err = s.relayQuestions(ctx, asked)
	default:
		answer := approval.Answer{Allow: true}
		if _, approved := s.approved.LoadAndDelete(asked.Call); !approved {
			answer, err = s.host.Ask(ctx, Describe(s.request.Tree, asked.Tool, asked.Input, asked.Reason))
		}
		response["response"] = decision(answer, asked.Input)
	}
	switch {
	case ctx.Err() != nil:
	case err != nil:
		s.stop(err)
	default:
		s.send(object{"type": "control_response", "response": response})
	}
}

// initialize asks to see every tool call first. Claude Code runs many unasked, by
// its own judgement or the user's allow rules, and Troika's deny rules must still hold.
func initialize() object {
	const patience = 20 * 24 * time.Hour
	hook := object{"hookCallbackIds": []string{"screen"}, "timeout": patience.Seconds()}
	return object{"type": "control_request", "request_id": "initialize", "request": object{"subtype": "initialize", "hooks": object{"PreToolUse": []object{hook}}}}
}

// screen can only refuse a call. One that passes still meets Claude Code's own rules.
func (s *session) screen(ctx context.Context, input json.RawMessage) (object, error) {
	var call struct {
		request
		Arguments json.RawMessage `json:"tool_input"`
	}
	if err := json.Unmarshal(input, &call); err != nil || call.Tool == questionTool {
		return object{}, err
	}
	call.Input = call.Arguments
	described := Describe(s.request.Tree, call.Tool, call.Input, call.Reason)
	described.Routine = true
	answer, err := s.host.Ask(ctx, described)
	if !answer.Allow {
		return object{"hookSpecificOutput": object{"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": harness.Refusal(answer)}}, err
	}
	if answer.ByPerson {
		s.approved.Store(call.Call, true)
	}
	return object{}, err
}

func decision(answer approval.Answer, input any) object {
	if answer.Allow {
		return object{"behavior": "allow", "updatedInput": input}
	}
	return object{"behavior": "deny", "message": harness.Refusal(answer)}
}

func (s *session) relayQuestions(ctx context.Context, asked request) (object, error) {
	answers := map[string]string{}
	for _, each := range parseArguments(asked.Input).Questions {
		answer, err := s.host.Ask(ctx, each.Request(asked.Tool))
		if err != nil || !answer.Allow {
			return decision(approval.Answer{Text: answer.Text}, nil), err
		}
		answers[each.Question] = harness.Reply(answer)
	}
	return decision(approval.Answer{Allow: true}, harness.ParseSettings(asked.Input).With(object{"answers": answers})), nil
}
