package claude

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"troika/bridges/harness"
	"troika/credentials/environ"
	"troika/router/run"
)

type object = map[string]any

// quiet switches off telemetry, error reports and self-update.
var quiet = environ.Env{"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_TELEMETRY=1", "DISABLE_ERROR_REPORTING=1", "DISABLE_AUTOUPDATER=1"}

// privateFolder, in the scratch folder, holds for one run what must stay off the command line.
const privateFolder = "claude-run"

func (a *adapter) command(request run.Request) (run.Command, error) {
	command, err := harness.Configured(a.profile, a.settings, request)
	if err != nil {
		return command, err
	}
	settings, err := harness.WriteScratch(request.Scratch, privateFolder+"/settings.json", a.overrides(request, command.Env))
	if err != nil {
		return command, err
	}
	command.Args = append(command.Args, "-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose",
		"--include-partial-messages", "--permission-prompt-tool", "stdio", "--permission-mode", "manual", "--settings", settings,
		// This moves the tree's path out of the system prompt, which every tree can then find in the cache.
		"--exclude-dynamic-system-prompt-sections")
	command.Env = slices.Concat(quiet, environ.Env{"CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS=1"}, a.signIn(request), command.Env)
	if request.BaseURL != "" {
		command.Env = append(command.Env, "ANTHROPIC_BASE_URL="+a.endpoint(request))
	}
	if request.Model != "" {
		command.Args = append(command.Args, "--model="+request.Model)
	}
	if request.MaxTurns > 0 {
		command.Args = append(command.Args, "--max-turns", strconv.Itoa(request.MaxTurns))
	}
	if request.Conversation != "" {
		command.Args = append(command.Args, "--resume="+request.Conversation)
	}
	if !request.Trusted {
		// Leaving out the project's settings leaves out its CLAUDE.md too. Naming the tree brings that back.
		command.Args = append(command.Args, "--setting-sources", "user", "--add-dir", request.Tree)
		command.Env = append(command.Env, "CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD=1")
	}
	if len(request.Tools) > 0 {
		servers := object{}
		for name, tool := range request.Tools {
			server := harness.MCPServer(tool)
			// Otherwise the first request goes out before the server has listed its tools.
			server["alwaysLoad"] = true
			servers[name] = server
		}
		file, err := harness.WriteScratch(request.Scratch, privateFolder+"/mcp.json", object{"mcpServers": servers})
		if err != nil {
			return command, err
		}
		command.Args = append(command.Args, "--mcp-config", file)
	}
	return command, nil
}

func (a *adapter) usesOwnKey(request run.Request) bool { return request.APIKey != "" || a.hasOwnKey() }

// signIn makes Troika's key, where it has one, the only way to sign in.
func (a *adapter) signIn(request run.Request) environ.Env {
	if !a.usesOwnKey(request) {
		// Claude Code passes over a whole file for one bad value. The endpoint that
		// overrides takes from that file would then get the user's login for a key.
		return slices.DeleteFunc(a.filed.With(), func(entry string) bool { return !choosesProvider(entry) })
	}
	// This has Claude Code ignore the provider that its settings files name.
	env := environ.Env{"CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST=1"}
	for _, name := range keyVariables {
		env = append(env, name+"=")
	}
	for _, cloud := range clouds {
		env = append(env, cloud.variable+"=")
	}
	switch {
	case strings.HasPrefix(request.APIKey, "sk-ant-oat"):
		return append(env, "CLAUDE_CODE_OAUTH_TOKEN="+request.APIKey)
	case a.profile.Vendor == vendor:
		return append(env, "ANTHROPIC_API_KEY="+request.APIKey)
	}
	// Other vendors that speak this API document a bearer token.
	return append(env, "ANTHROPIC_AUTH_TOKEN="+request.APIKey)
}

// endpoint is the server's root. Claude Code adds /v1 itself.
func (a *adapter) endpoint(request run.Request) string {
	return strings.TrimSuffix(strings.TrimRight(cmp.Or(request.BaseURL, a.profile.BaseURL), "/"), "/v1")
}

// overrides are settings that beat the user's and the repository's, for this run alone.
func (a *adapter) overrides(request run.Request, configured environ.Env) object {
	env := harness.Variables(quiet)
	for name, value := range harness.Variables(configured) {
		if _, contested := a.filed.Lookup(name); contested && !slices.Contains(keyVariables, name) {
			env[name] = value
		}
	}
	// Its simple mode runs no hooks, and the deny rules see calls through one.
	env["CLAUDE_CODE_SIMPLE"] = "0"
	// The router chose by this endpoint, so a repository's settings may not move it, nor send their key to it.
	moved := a.movedBy(request)
	for name := range moved.Env {
		if choosesProvider(name) {
			env[name] = a.inEffect.With(configured...).Get(name)
		}
	}
	if endpoint := a.endpoint(request); endpoint != "" && (request.BaseURL != "" || a.settings.Env["ANTHROPIC_BASE_URL"] == "") {
		env["ANTHROPIC_BASE_URL"] = endpoint
	}
	overrides := object{"env": env, "permissions": rules(request)}
	if cmp.Or(a.user.APIKeyHelper, moved.APIKeyHelper) != "" && !a.usesOwnKey(request) {
		// Like the keys of signIn, it goes with the endpoint.
		overrides["apiKeyHelper"] = a.user.APIKeyHelper
	}
	if request.Confined {
		// Its own sandbox does not nest, and leaves placeholder files in the tree.
		overrides["sandbox"] = object{"enabled": false}
	}
	return overrides
}

// movedBy returns a trusted repository's settings if they name another provider than the one in effect.
// Under Troika's key, Claude Code ignores those by itself.
func (a *adapter) movedBy(request run.Request) settingsFile {
	if !request.Trusted || a.usesOwnKey(request) {
		return settingsFile{}
	}
	repository := readSettings(request.Tree, ".claude", "settings.json")
	theirs := entries(repository.Env)
	address := theirs.Get("ANTHROPIC_BASE_URL")
	moves := address != "" && strings.TrimRight(address, "/") != strings.TrimRight(a.profile.BaseURL, "/")
	for _, cloud := range clouds {
		moves = moves || switchedOn(theirs.Get(cloud.variable)) && !switchedOn(a.inEffect.Get(cloud.variable))
	}
	if !moves {
		return settingsFile{}
	}
	return repository
}

// rules carries over the permission rules that Claude Code would not find from the tree.
func rules(request run.Request) permissions {
	const local = ".claude/settings.local.json"
	shared := readSettings(request.Checkout, ".claude", "settings.json").Permissions
	personal := readSettings(request.Checkout, local).Permissions
	// Work in a worktree of its own would never be collected.
	all := permissions{Ask: slices.Concat(shared.Ask, personal.Ask), Deny: slices.Concat(shared.Deny, personal.Deny, []string{"EnterWorktree"})}
	if request.ReadOnly {
		all.Deny = append(all.Deny, "Edit", "Write", "NotebookEdit")
		return all
	}
	// A file that git brought into the tree is the repository's word, not the user's.
	if _, err := os.Lstat(filepath.Join(request.Tree, local)); err != nil {
		all.Allow = personal.Allow
	}
	return all
}
