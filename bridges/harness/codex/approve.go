package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"troika/bridges/harness"
	"troika/router/approval"
)

// Codex's own names for its tools.
const (
	shellTool    = "exec_command"
	editTool     = "apply_patch"
	questionTool = "request_user_input"
)

// asked holds the parameters of any request. Its method says which are set.
type asked struct {
	ItemID, Reason         string
	Kind, Command, Cwd     string
	NetworkApprovalContext struct{ Host string }
	Permissions            json.RawMessage
	ServerName             string
	Meta                   struct {
		Kind      string          `json:"codex_approval_kind"`
		Tool      string          `json:"tool_name"`
		Arguments json.RawMessage `json:"tool_params"`
	} `json:"_meta"`
	Questions []harness.Question
}

// Requested implements harness.Handler.
func (s *session) Requested(ctx context.Context, method string, params json.RawMessage) (any, error) {
	var request asked
	if err := json.Unmarshal(params, &request); err != nil {
		return nil, err
	}
	accept, decline := object{"decision": "accept"}, object{"decision": "decline"}
	var described approval.Request
	switch method {
	case "item/commandExecution/requestApproval":
		described = describeCommand(request)
		verdict, why := s.adapter.rules.decide(s.Request.Tree, described)
		if verdict == approval.Deny {
			s.steer(ctx, textInput("The user's rules for Codex forbid this command: "+why))
			return decline, nil
		}
		// Codex gives a reason when a rule that it kept, such as an administrator's, says to ask.
		described.Routine = verdict == approval.Allow && request.Reason == ""
	case "item/fileChange/requestApproval":
		s.Lock()
		changes := s.edits[request.ItemID]
		s.Unlock()
		if s.Request.ReadOnly || len(changes) == 0 {
			return decline, nil
		}
		described = describeEdit(s.Request.Tree, changes)
	case "mcpServer/elicitation/request":
		accept, decline = object{"action": "accept", "content": object{}}, object{"action": "decline"}
		if request.Meta.Kind != "mcp_tool_call" {
			return decline, nil
		}
		described = approval.Request{Kind: approval.Tool, Tool: request.ServerName + "." + request.Meta.Tool, Detail: string(request.Meta.Arguments)}
	case "item/permissions/requestApproval":
		accept, decline = object{"permissions": request.Permissions, "scope": "turn"}, object{"permissions": object{}, "scope": "turn"}
		described = approval.Request{Kind: approval.Tool, Tool: "request_permissions", Detail: string(request.Permissions)}
	case "item/tool/requestUserInput":
		return s.answerForm(ctx, request)
	default:
		return nil, harness.ErrUnknownMethod
	}
	described.Reason = request.Reason
	answer, err := s.Ask(ctx, described)
	if err != nil {
		return nil, err
	}
	if answer.Allow {
		return accept, nil
	}
	if answer.Text != "" {
		// A decline has no room for the reason.
		s.steer(ctx, textInput(harness.Refusal(answer)))
	}
	return decline, nil
}

// answerForm answers questions that hold up the turn.
func (s *session) answerForm(ctx context.Context, request asked) (object, error) {
	answers := object{}
	for _, each := range request.Questions {
		answer, err := s.Ask(ctx, each.Request(questionTool))
		if err != nil {
			return nil, err
		}
		answers[each.ID] = object{"answers": []string{harness.Reply(answer)}}
	}
	return object{"answers": answers}, nil
}

// relayQuestions answers questions that the model works on past, as a message from the user.
func (s *session) relayQuestions(ctx context.Context, messages []item) error {
	var replies []string
	for _, message := range messages {
		for _, each := range message.Questions {
			answer, err := s.Ask(ctx, approval.Request{Kind: approval.Question, Tool: questionTool, Detail: each.Title, Options: each.Options})
			if err != nil {
				return err
			}
			replies = append(replies, fmt.Sprintf("> %s\n%s", each.Title, harness.Reply(answer)))
		}
	}
	return s.say(ctx, textInput(strings.Join(replies, "\n\n")))
}

func describeCommand(request asked) approval.Request {
	switch host := request.NetworkApprovalContext.Host; {
	case host != "":
		return approval.Request{Kind: approval.Tool, Tool: "network", Detail: host}
	case request.Kind == "writeStdin":
		return approval.Request{Kind: approval.Tool, Tool: "write_stdin", Detail: request.Command}
	}
	return approval.Request{Kind: approval.Command, Tool: shellTool, Detail: shellText(request.Command), Dir: request.Cwd}
}

func describeEdit(tree string, changes []change) approval.Request {
	described := approval.Request{Kind: approval.Edit, Tool: editTool}
	for _, each := range changes {
		described.Paths = append(described.Paths, each.Path)
		name := harness.Relative(tree, each.Path)
		switch each.Kind.Type {
		case "add":
			described.Patch += harness.Patch(name, harness.TreeFile(tree, each.Path), each.Diff)
		case "delete":
			described.Patch += harness.Patch(name, each.Diff, "")
		default:
			if each.Kind.MovePath != "" {
				described.Paths = append(described.Paths, each.Kind.MovePath)
			}
			described.Patch += harness.FilePatch(name, harness.Relative(tree, cmp.Or(each.Kind.MovePath, each.Path)), each.Diff)
		}
	}
	var names []string
	for _, each := range described.Paths {
		names = append(names, harness.Relative(tree, each))
	}
	described.Detail = strings.Join(names, ", ")
	return described
}

// systemFolders hold the shells that may be taken at their word. The model can
// name any program as its shell, and one in the tree must show in the approval.
var systemFolders = []string{"/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin", "/run/current-system/sw/bin"}

// shellText takes the script out of `/bin/bash -lc SCRIPT`. Any other command stays as it is.
func shellText(command string) string {
	var words []*syntax.Word
	for word, err := range syntax.NewParser().WordsSeq(strings.NewReader(command)) {
		if err != nil {
			return command
		}
		words = append(words, word)
	}
	fields, err := expand.Fields(nil, words...)
	if err != nil || len(fields) != 3 || fields[1] != "-lc" && fields[1] != "-c" ||
		!slices.Contains(systemFolders, path.Dir(fields[0])) || !slices.Contains([]string{"bash", "sh", "zsh"}, path.Base(fields[0])) {
		return command
	}
	return fields[2]
}
