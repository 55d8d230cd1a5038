package router

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"troika/credentials/environ"
	"troika/router/config"
	"troika/router/route"
	"troika/router/run"
	"troika/router/store"
	"troika/worktree"
)

// RepoConfigFile is the repository's own config, relative to its root.
const RepoConfigFile = ".router/harness-router.yaml"

// site is where a command happens: a sender, a repository, and the config in force there.
type site struct {
	Caller
	// repo is nil for a command that needs none and was given none.
	repo   *worktree.Repo
	config *config.Loaded
}

// visit reads the repository at dir, or at the caller's folder, and its config. It trusts nothing yet.
func (s *Service) visit(ctx context.Context, caller Caller, dir string) (*site, error) {
	repo, err := s.openRepo(ctx, caller, dir)
	if err != nil {
		return nil, err
	}
	return s.siteAt(caller, repo)
}

func (s *Service) siteAt(caller Caller, repo *worktree.Repo) (*site, error) {
	loaded, err := config.Load(s.configFiles(repo))
	if err == nil {
		loaded.Notices = append(loaded.Notices, loaded.Approvals.Doubts(repo.Root)...)
	}
	return &site{caller, repo, loaded}, err
}

// visitTrusted is visit for a command that runs what the config says.
func (s *Service) visitTrusted(ctx context.Context, caller Caller, dir string) (*site, error) {
	at, err := s.visit(ctx, caller, dir)
	if err != nil {
		return nil, err
	}
	return at, s.requireTrust(at)
}

// revisit is visitTrusted for the checkout of a task.
func (s *Service) revisit(ctx context.Context, caller Caller, record *store.Record) (*site, error) {
	repo, err := s.checkoutOf(ctx, caller, record)
	if err != nil {
		return nil, err
	}
	at, err := s.siteAt(caller, repo)
	if err != nil {
		return nil, err
	}
	return at, s.requireTrust(at)
}

// visitHome is the site of a command that has no repository.
func (s *Service) visitHome(caller Caller) (*site, error) {
	loaded, err := config.Load(config.Files{User: s.options.ConfigFile})
	return &site{Caller: caller, config: loaded}, err
}

func (s *Service) openRepo(ctx context.Context, caller Caller, dir string) (*worktree.Repo, error) {
	if dir = cmp.Or(dir, caller.Dir); dir == "" {
		return nil, Errorf(Invalid, "no repository was given; choose one first")
	}
	return s.trees.Open(ctx, caller.Env.ExpandHome(dir), caller.Env)
}

func (s *Service) configFiles(repo *worktree.Repo) config.Files {
	return config.Files{User: s.options.ConfigFile, Local: localConfigFile(repo), Repo: sharedConfigFile(repo)}
}

// localConfigFile holds what the user set for one repository, outside it.
func localConfigFile(repo *worktree.Repo) string { return filepath.Join(repo.Data, "config.yaml") }

func sharedConfigFile(repo *worktree.Repo) string { return filepath.Join(repo.Root, RepoConfigFile) }

// repoKey names a repository in stored facts. Its linked worktrees share it.
func repoKey(repo *worktree.Repo) string { return filepath.Base(repo.Data) }

// harnesses returns every harness that the config allows, installed or not.
func (s *Service) harnesses(at *site) ([]run.Harness, error) {
	if err := at.config.CheckAdapters(s.options.Catalog.BuiltIn); err != nil {
		return nil, err
	}
	if err := route.CheckLanguages(at.config.Rules); err != nil {
		return nil, Errorf(BadConfig, "%v", err)
	}
	named := at.config.WithRuledAdapters()
	for name, adapter := range named.Adapters {
		if bin := filepath.ToSlash(adapter.Bin); at.repo != nil && strings.HasPrefix(bin, "./") {
			adapter.Bin = filepath.Join(at.repo.Root, bin)
			named.Adapters[name] = adapter
		}
	}
	harnesses, err := s.options.Catalog.Harnesses(named, at.Env)
	if err != nil {
		return nil, Errorf(BadConfig, "%v", err)
	}
	return harnesses, nil
}

// UserSite is the user's own settings as they hold for one sender, outside any repository.
type UserSite struct {
	Config *config.Config
	// Env is the sender's, with the configured proxy.
	Env environ.Env
	// Expand fills a template's credentials, which are masked from then on.
	Expand func(template string) (string, error)
}

// UserSite reads the user's config for a part of the engine that talks to the outside.
func (s *Service) UserSite(ctx context.Context, caller Caller) (UserSite, error) {
	at, err := s.visitHome(caller)
	if err != nil {
		return UserSite{}, err
	}
	s.learnSecrets(ctx, at)
	return UserSite{&at.config.Config, at.proxied(""), s.expander(ctx, at, nil)}, nil
}
