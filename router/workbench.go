package router

import (
	"context"

	"troika/router/config"
	"troika/router/run"
	"troika/worktree/sandbox"
)

// Workbench is what tools need to work on a repository, in a task's tree or in the user's checkout.
type Workbench struct {
	// Config holds the servers, the toolbox's settings, the approval rules and the credentials' sources.
	Config *config.Config
	// Policy confines a tool's programs as it would a harness, but with no vendor's login. It has no Temp.
	Policy sandbox.Policy
	// Data is Troika's folder for the repository.
	Data string
	// Notice, if any, says what was left out of Config.
	Notice string
}

// Workbench readies the user's own checkout for tools that run outside any task.
// Of a repository's file that is not trusted, only the approval rules count.
func (s *Service) Workbench(ctx context.Context, caller Caller, request RepoRequest) (Workbench, error) {
	at, err := s.visit(ctx, caller, request.Repo)
	if err != nil {
		return Workbench{}, err
	}
	var notice string
	if err := s.requireTrust(at); CodeOf(err) == Untrusted {
		rules := at.config.Approvals
		if at.config, err = config.Load(config.Files{User: s.options.ConfigFile, Local: localConfigFile(at.repo)}); err != nil {
			return Workbench{}, err
		}
		at.config.Approvals = rules
		notice = "The servers and settings of " + RepoConfigFile + " were left out, since it is new or has changed; the user can accept it with `troika trust`."
	} else if err != nil {
		return Workbench{}, err
	}
	harnesses, err := s.harnesses(at)
	if err != nil {
		return Workbench{}, err
	}
	bench := s.workbench(at, harnesses, at.repo.Root)
	// Here the checkout is the tree, so it is writable, but for what git would run.
	bench.Policy.Checkout, bench.Policy.Protect = "", []string{".git", at.repo.CommonDir}
	bench.Notice = notice
	return bench, nil
}

func (s *Service) workbench(at *site, harnesses []run.Harness, tree string) Workbench {
	all := at.config
	needed := &config.Config{MCPServers: all.MCPServers, Toolbox: all.Toolbox, Approvals: all.Approvals, Credentials: all.Credentials}
	return Workbench{Config: needed, Policy: s.basePolicy(at, harnesses, tree, ""), Data: at.repo.Data}
}
