package land

import (
	"os"
	"path/filepath"

	"troika/worktree"
	"troika/worktree/git"
)

// session is one call's view of a repository.
type session struct {
	repo *worktree.Repo
	// user runs git in the checkout that the task started in, and store in Troika's store.
	user, store git.Dir
	// dir holds the journal, for all checkouts of the repository.
	dir    string
	deltas map[[2]worktree.Revision]delta
	// confine, if set, runs the user's hooks.
	confine Shell
}

func newSession(repo *worktree.Repo) *session {
	s := &session{repo: repo, store: repo.Store(), dir: filepath.Join(repo.Data, "landing"), deltas: map[[2]worktree.Revision]delta{}}
	s.user = s.in(repo.Root)
	return s
}

// in runs git in a checkout. Hooks are off, and are run one by one where they are due.
func (s *session) in(root string) git.Dir { return withoutHooks(git.In(root, s.repo.Env())) }

func withHooks(dir git.Dir, folder string) git.Dir {
	return dir.WithOptions("-c", "core.hooksPath="+folder)
}

// withoutHooks names a file, under which not even git-lfs can install one.
func withoutHooks(dir git.Dir) git.Dir { return withHooks(dir, os.DevNull) }

func (s *session) objects() string { return filepath.Join(s.store.Path(), "objects") }

// borrowing lets git read objects from another folder, for one command.
func borrowing(dir git.Dir, objects string) git.Dir {
	return dir.WithEnv("GIT_ALTERNATE_OBJECT_DIRECTORIES=" + git.Quote(objects))
}
