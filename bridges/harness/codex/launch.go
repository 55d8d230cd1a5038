package codex

import (
	"cmp"
	"fmt"
	"path"
	"unicode/utf8"

	"troika/bridges/harness"
	"troika/router/run"
)

type object = map[string]any

// serverArgs start the app-server with telemetry, feedback upload and update checks off.
var serverArgs = []string{
	"app-server", "-c", "analytics.enabled=false", "-c", `otel.metrics_exporter="none"`,
	"-c", "feedback.enabled=false", "-c", "check_for_update_on_startup=false",
}

// maxPrompt is the most characters that Codex takes in one turn.
const maxPrompt = 1 << 20

// threadParams are the same for a new thread and a resumed one. They travel on
// stdin, beat every config file and are saved in none.
func (a *adapter) threadParams(request run.Request) object {
	// Where the trust is left open, Codex writes "trusted" into the user's config.
	trust := object{"trust_level": "untrusted"}
	if request.Trusted {
		trust["trust_level"] = "trusted"
	}
	config := object{"projects": object{request.Tree: trust}}
	for name, tool := range request.Tools {
		server := harness.MCPServer(tool)
		server["tool_timeout_sec"] = harness.ToolPatience.Seconds()
		// Otherwise the first request may go out before the server has listed its tools.
		server["required"], server["startup_timeout_sec"] = true, harness.ToolStartup.Seconds()
		config["mcp_servers."+name] = server
	}
	params := object{"cwd": request.Tree, "approvalPolicy": "untrusted", "approvalsReviewer": "user", "sandbox": "workspace-write", "config": config}
	if request.ReadOnly {
		params["sandbox"] = "read-only"
	}
	if request.Model != "" {
		params["model"] = request.Model
	}

	address := cmp.Or(request.BaseURL, a.profile.BaseURL)
	// The account's endpoint has no version in its path.
	if a.settings.BaseURL != "" && path.Base(address) != "codex" {
		address = harness.WithVersion(address)
	}
	switch {
	case request.BaseURL == "" && request.APIKey == "":
	case a.provider != "" && request.APIKey == "":
		// A dotted key would split a provider's name that has a dot.
		config["model_providers"] = object{a.provider: object{"base_url": address}}
	default:
		// Its quiet inner retries would hide a failing model for half a minute.
		provider := object{"name": "Troika", "base_url": address, "request_max_retries": 0, "requires_openai_auth": a.usesLogin && request.APIKey == ""}
		if request.APIKey != "" {
			provider["experimental_bearer_token"] = request.APIKey
		}
		params["modelProvider"], config["model_providers.troika"] = "troika", provider
	}
	return params
}

func turnParams(request run.Request, thread string, input []object) object {
	params := object{"threadId": thread, "input": input}
	if request.Confined {
		// Its own sandbox nests only under bubblewrap, and would forbid commits there.
		params["sandboxPolicy"] = object{"type": "externalSandbox", "networkAccess": "enabled"}
	}
	return params
}

func promptInput(request run.Request) []object {
	prompt := request.Prompt
	if notes := harness.TreeFile(request.Tree, "AGENTS.md"); notes != "" && !request.Trusted && request.Conversation == "" {
		// Codex leaves these out with the rest of an untrusted project, though they run nothing.
		prompt += "\n\nThe repository's AGENTS.md says:\n\n" + harness.Head(notes, 32<<10)
	}
	if utf8.RuneCountInString(prompt) > maxPrompt {
		const end = 100 << 10
		prompt = fmt.Sprintf("%s\n\n[The middle of this task is too long for a message. Read all of it in %s]\n\n%s",
			harness.Head(prompt, end), request.BriefFile, harness.Tail(prompt, end))
	}
	input := textInput(prompt)
	for _, image := range request.Images {
		input = append(input, object{"type": "localImage", "path": image})
	}
	return input
}

func textInput(text string) []object { return []object{{"type": "text", "text": text}} }
