package worktree

import (
	"context"
	"slices"

	"troika/credentials/environ"
	"troika/worktree/git"
)

const ownCacheDir = "own-cache"

// OwnCache is like Cache, but for Troika alone: no harness or check may write there.
func (r *Repo) OwnCache() string { return r.path(ownCacheDir) }

// Env is the environment of the sender who opened the checkout.
func (r *Repo) Env() environ.Env { return r.env }

// Other opens the checkout at dir, such as a linked worktree, for the same sender.
func (r *Repo) Other(ctx context.Context, dir string) (*Repo, error) {
	return r.home.manager.Open(ctx, dir, r.env)
}

// GitDir is the checkout's own git folder, which holds its index and HEAD.
func (r *Repo) GitDir() string { return r.layout.gitDir }

// Settings is the checkout's whole git configuration, with includes resolved. A later entry wins.
func (r *Repo) Settings() []git.Setting { return slices.Clone(r.layout.settings) }

// Setting returns a key's value, or "". Its section and name must be in lower case.
func (r *Repo) Setting(key string) string { return r.layout.get(key) }

// Enabled is Setting for a boolean.
func (r *Repo) Enabled(key string, otherwise bool) bool { return r.layout.enabled(key, otherwise) }

// ConfigFile returns the configuration of a new repository that can borrow this one's objects.
func (r *Repo) ConfigFile(settings []git.Setting) string {
	return formatConfig(slices.Concat(settings, r.layout.formatSettings(), noUpkeep))
}
