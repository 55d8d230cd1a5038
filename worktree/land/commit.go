package land

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"troika/worktree"
	"troika/worktree/git"
)

// sealed is a commit that has passed the user's hooks and is in their repository, on no branch yet.
type sealed struct {
	parent, commit string
	tree           worktree.Revision
}

// seal makes the commit of tree on the tip.
func (s *session) seal(ctx context.Context, at target, tree worktree.Revision, change Change, message string) (sealed, error) {
	message, err := s.runCommitHooks(ctx, at, tree, change, message)
	if err != nil {
		return sealed{}, err
	}
	commit, err := s.commit(ctx, at, tree, message)
	return sealed{parent: at.tip, commit: commit, tree: tree}, err
}

// commit writes a commit with the user's identity and signature. All that it
// needs is copied too, so their repository never depends on the store.
func (s *session) commit(ctx context.Context, at target, tree worktree.Revision, message string) (string, error) {
	changed, err := s.diff(ctx, at.tipTree, tree)
	if err != nil {
		return "", err
	}
	// Both wait for the disk, so they wait together. Nothing points at the commit until both are done.
	var copying errgroup.Group
	copying.Go(func() error { return s.export(ctx, at, changed.objects) })
	args := []string{"commit-tree", string(tree), "-p", at.tip}
	if s.repo.Enabled("commit.gpgsign", false) {
		args = append(args, "--gpg-sign")
	}
	// Unlike a pack, a loose object is not flushed to disk unless git is told to. The message is always UTF-8.
	commit, err := borrowing(s.user, s.objects()).WithOptions("-c", "core.fsync=loose-object", "-c", "i18n.commitEncoding=UTF-8").
		Feed(ctx, strings.NewReader(message), args...)
	if err := copying.Wait(); err != nil {
		return "", err
	}
	if failure, ok := errors.AsType[*git.Error](err); ok {
		if strings.Contains(failure.Stderr, "user.email") {
			return "", errors.New("git does not know who you are: set user.name and user.email with `git config`, then try again")
		}
		return "", fmt.Errorf("git could not make the commit, so nothing was changed: %s", failure.Stderr)
	}
	return commit, err
}

// looseLimit is the number of objects from which git, too, keeps them as a pack.
const looseLimit = 100

// export gives the user's repository objects from the store. A few loose ones are
// linked, which waits for no disk and leaves no tiny pack to bring on a `git gc`.
func (s *session) export(ctx context.Context, at target, objects []string) error {
	to := filepath.Join(at.commonDir, "objects")
	// Only git knows the permissions that a shared repository wants.
	if len(objects) < looseLimit && s.repo.Setting("core.sharedrepository") == "" {
		objects = slices.DeleteFunc(slices.Clone(objects), func(id string) bool {
			_ = os.Mkdir(filepath.Join(to, id[:2]), 0o777)
			err := os.Link(filepath.Join(s.objects(), id[:2], id[2:]), filepath.Join(to, id[:2], id[2:]))
			return err == nil || errors.Is(err, fs.ErrExist)
		})
	}
	return pack(ctx, s.user, s.objects(), to, objects)
}

// pack copies objects from one objects folder to another, that of the repository dir.
func pack(ctx context.Context, dir git.Dir, from, to string, objects []string) error {
	if len(objects) == 0 {
		return nil
	}
	_, err := borrowing(dir, from).
		Feed(ctx, strings.NewReader(strings.Join(objects, "\n")+"\n"), "pack-objects", "--quiet", "--window=0", filepath.Join(to, "pack", "pack"))
	return err
}
