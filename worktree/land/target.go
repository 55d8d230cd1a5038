package land

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"troika/worktree"
	"troika/worktree/git"
	"troika/worktree/ondisk"
)

// target is a branch as it is now, and the checkout that has it.
type target struct {
	// branch is empty on a detached HEAD.
	branch  string
	tip     string
	tipTree worktree.Revision
	// root and gitDir are empty when the branch is not checked out.
	root, gitDir string
	commonDir    string
	// hooks is the hooks folder of the checkout that the task started in.
	hooks string
}

func refName(branch string) string {
	if branch == "" {
		return "HEAD"
	}
	return "refs/heads/" + branch
}

func (t target) name() string {
	if t.branch == "" {
		return "HEAD"
	}
	return "branch " + t.branch
}

// committed is the branch without anybody's uncommitted work.
func (t target) committed() worktree.Base {
	return worktree.Base{Branch: t.branch, Head: t.tip, Files: t.tipTree}
}

// current is the branch with the uncommitted work of the checkout that has it.
func (s *session) current(ctx context.Context, at target) (worktree.Base, error) {
	if at.root == "" {
		return at.committed(), nil
	}
	checkout, err := s.repo.Other(ctx, at.root)
	if err != nil {
		return worktree.Base{}, err
	}
	return checkout.Snapshot(ctx, "")
}

// locateWith finds where a change would land, and refuses one that cannot.
func (s *session) locateWith(ctx context.Context, change Change) (target, error) {
	var group errgroup.Group
	group.Go(func() error { return s.refuseSubmodules(ctx, change) })
	at, err := s.locate(ctx, change.Base.Branch, change.Base.Head)
	return at, cmp.Or(group.Wait(), err)
}

// describe returns the repository as the task's own checkout sees it, with the branch at revision.
func (s *session) describe(ctx context.Context, branch, revision string) (target, error) {
	at := target{branch: branch, root: s.repo.Root, gitDir: s.repo.GitDir(), commonDir: s.repo.CommonDir}
	out, err := s.repo.Checkout().Output(ctx, "rev-parse", "--path-format=absolute", "--git-path", "hooks", "--revs-only", revision, revision+"^{tree}")
	lines := strings.Split(out, "\n")
	if err != nil || len(lines) < 3 {
		return at, cmp.Or(err, errGone)
	}
	at.hooks, at.tip, at.tipTree = filepath.Clean(lines[0]), lines[1], worktree.Revision(lines[2])
	return at, nil
}

// locate finds a branch that once was at commit known. It refuses while the
// user is in the middle of a merge, a rebase or the like.
func (s *session) locate(ctx context.Context, branch, known string) (target, error) {
	ref := refName(branch)
	at, err := s.describe(ctx, branch, ref)
	if errors.Is(err, errGone) && branch != "" {
		return at, fmt.Errorf("branch %s, which the task started from, is gone: bring it back with `git branch %[1]s %.12s`", branch, known)
	} else if err != nil {
		return at, err
	}
	if err := refuseUnfinished(at.root, at.gitDir); err != nil {
		return at, err
	}
	switch current, err := s.currentRef(ctx, at); {
	case err != nil:
		return at, err
	case branch == "" && (current != ref || !s.contains(ctx, at.tip, known)):
		return at, fmt.Errorf("the task started on a detached HEAD that you have left: go back with `git switch --detach %.12s`", known)
	case current == ref:
		return at, nil
	}
	return s.locateElsewhere(ctx, at)
}

// locateElsewhere looks for the branch in the repository's other worktrees.
func (s *session) locateElsewhere(ctx context.Context, at target) (target, error) {
	if err := refuseRebaseOf(at); err != nil {
		return at, err
	}
	var err error
	at.gitDir = ""
	if at.root, err = s.holder(ctx, at.branch); err != nil || at.root == "" {
		return at, err
	}
	if _, err := os.Stat(filepath.Join(at.root, ".git")); err != nil {
		return at, fmt.Errorf("%s is checked out in %s, which is missing: restore it, or run `git worktree prune`", at.name(), at.root)
	}
	if at.gitDir, err = s.in(at.root).Output(ctx, "rev-parse", "--absolute-git-dir"); err != nil {
		return at, err
	}
	at.gitDir = filepath.Clean(at.gitDir)
	return at, refuseUnfinished(at.root, at.gitDir)
}

// holder returns the worktree that has the branch checked out, if any has.
func (s *session) holder(ctx context.Context, branch string) (string, error) {
	lines, err := s.user.Fields(ctx, "worktree", "list", "--porcelain", "-z")
	var root string
	for _, line := range lines {
		if dir, ok := strings.CutPrefix(line, "worktree "); ok {
			root = filepath.Clean(dir)
		} else if line == "branch "+refName(branch) {
			return root, nil
		}
	}
	return "", err
}

// currentRef returns the branch that is checked out, or HEAD when none is.
func (s *session) currentRef(ctx context.Context, at target) (string, error) {
	// The usual answer needs no process.
	if head, _ := os.ReadFile(filepath.Join(at.gitDir, "HEAD")); string(head) == "ref: "+refName(at.branch)+"\n" {
		return refName(at.branch), nil
	}
	ref, err := s.in(at.root).Output(ctx, "symbolic-ref", "--quiet", "HEAD")
	if git.Exited(err, 1) {
		return "HEAD", nil
	}
	return ref, err
}

// contains reports whether commit is tip or one of its ancestors.
func (s *session) contains(ctx context.Context, tip, commit string) bool {
	return tip == commit || s.user.Run(ctx, "merge-base", "--is-ancestor", commit, tip) == nil
}

func refuseUnfinished(root, gitDir string) error {
	for _, operation := range []struct{ marker, name, way string }{
		{"rebase-merge", "a rebase", "git rebase --abort"},
		{"rebase-apply/applying", "git am", "git am --abort"},
		{"rebase-apply", "a rebase", "git rebase --abort"},
		{"MERGE_HEAD", "a merge", "git merge --abort"},
		{"CHERRY_PICK_HEAD", "a cherry-pick", "git cherry-pick --abort"},
		{"REVERT_HEAD", "a revert", "git revert --abort"},
		{"sequencer", "a cherry-pick or revert", "git cherry-pick --quit"},
		{"BISECT_LOG", "a bisect", "git bisect reset"},
	} {
		if ondisk.Exists(filepath.Join(gitDir, operation.marker)) {
			return fmt.Errorf("%s is in progress in %s: finish it or run `%s`, then try again", operation.name, root, operation.way)
		}
	}
	return nil
}

// refuseRebaseOf finds a rebase of the branch in any worktree. It detaches HEAD
// there, so the branch looks free, but moving it would make the rebase fail.
func refuseRebaseOf(at target) error {
	dirs := []string{at.commonDir}
	linked, _ := os.ReadDir(filepath.Join(at.commonDir, "worktrees"))
	for _, dir := range linked {
		dirs = append(dirs, filepath.Join(at.commonDir, "worktrees", dir.Name()))
	}
	for _, dir := range dirs {
		for _, state := range []string{"rebase-merge", "rebase-apply"} {
			name, _ := os.ReadFile(filepath.Join(dir, state, "head-name"))
			if strings.TrimSpace(string(name)) == refName(at.branch) {
				return fmt.Errorf("a rebase of %s is in progress in another worktree: finish it, then try again", at.branch)
			}
		}
	}
	return nil
}
