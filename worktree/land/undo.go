package land

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"troika/worktree"
	"troika/worktree/ondisk"
)

// Undo takes a landing back, and says how. It removes the commit if that is the
// tip and has not been pushed, and else reverts it. The user's uncommitted work
// stays. On an error nothing has changed.
func Undo(ctx context.Context, repo *worktree.Repo, landing Landing) (notice string, err error) {
	s := newSession(repo)
	outcome, err := s.transact(ctx, landing.ID, landing.Files, true, func() (*step, error) {
		next, err := s.planUndo(ctx, landing)
		if err == nil {
			// The record names the landing that was undone, not the way back.
			landing.Notice = next.Notice
			next.Landing = landing
		}
		return next, err
	})
	if conflict, ok := errors.AsType[*ConflictError](err); ok {
		err = fmt.Errorf("later work in %s builds on this change, so it cannot be undone: take it back by hand", list(conflict.Paths))
	}
	return outcome.Landing.Notice, err
}

func (s *session) planUndo(ctx context.Context, landing Landing) (*step, error) {
	if landing.Commit == "" {
		return s.planUndoOfFiles(ctx, landing)
	}
	out, err := s.user.Output(ctx, "log", "-1", "--no-show-signature", "--encoding=UTF-8", "--format=%P%n%T%n%s", landing.Commit, "--")
	if err != nil {
		return nil, fmt.Errorf("commit %.12s is no longer in the repository: take the change back with `troika diff %s | git apply --reverse` (%w)", landing.Commit, landing.ID, err)
	}
	fields := strings.SplitN(out+"\n", "\n", 4)
	parent, landed, subject := fields[0], worktree.Revision(fields[1]), fields[2]
	original, err := s.user.Output(ctx, "rev-parse", parent+"^{tree}")
	if err != nil {
		return nil, err
	}
	at, err := s.locate(ctx, landing.Branch, parent)
	if err != nil {
		return nil, err
	}
	tree, conflicts, err := s.repo.Merge(ctx, landed, at.tipTree, worktree.Revision(original), everyFile)
	if err != nil {
		return nil, err
	}
	if len(conflicts) > 0 {
		return nil, &ConflictError{Paths: conflicts}
	}
	next := &step{target: at}
	if tree != at.tipTree {
		next.tree = tree
	}
	if at.root != "" {
		if next.tree != "" {
			back := cmp.Or(Shift{landing.Staged.To, landing.Staged.From}, Shift{at.tipTree, tree})
			if next.index, err = s.planIndex(ctx, at, back, tree); err != nil {
				return nil, err
			}
		}
		if err := s.planFiles(ctx, next, landing.After, landing.Before); err != nil {
			return nil, err
		}
	}
	return next, s.chooseWayBack(ctx, next, landing.Commit, parent, subject)
}

// chooseWayBack says where the branch goes: to the commit's parent, or to a new commit that reverts it.
func (s *session) chooseWayBack(ctx context.Context, next *step, commit, parent, subject string) (err error) {
	if next.tree == "" {
		next.Notice = fmt.Sprintf("Commit %.7s was already gone from %s.", commit, next.name())
		return nil
	}
	why := "later commits follow it"
	if next.tip == commit {
		shared, err := s.user.Output(ctx, "for-each-ref", "--count=1", "--contains", commit, "refs/remotes")
		if err != nil {
			return err
		}
		if shared == "" {
			next.newTip, next.Notice = parent, fmt.Sprintf("Removed commit %.7s from %s.", commit, next.name())
			return nil
		}
		why = "it has been pushed"
	}
	message := fmt.Sprintf("Revert \"%s\"\n\nThis reverts commit %s.\n", subject, commit)
	next.newTip, err = s.commit(ctx, next.target, next.tree, message)
	next.Notice = fmt.Sprintf("Reverted commit %.7s with %.7s, since %s.", commit, next.newTip, why)
	return err
}

// planUndoOfFiles follows the files, which stay in their checkout when the user switches branches.
func (s *session) planUndoOfFiles(ctx context.Context, landing Landing) (*step, error) {
	if !ondisk.Exists(landing.Checkout) {
		return nil, fmt.Errorf("the change was applied in %s, which is gone", landing.Checkout)
	}
	checkout, err := s.repo.Other(ctx, landing.Checkout)
	if err != nil {
		return nil, err
	}
	there := newSession(checkout)
	ref, err := s.currentRef(ctx, target{root: checkout.Root, gitDir: checkout.GitDir()})
	if err != nil {
		return nil, err
	}
	branch, _ := strings.CutPrefix(strings.TrimPrefix(ref, "HEAD"), "refs/heads/")
	at, err := there.locate(ctx, branch, "HEAD")
	if err != nil {
		return nil, err
	}
	next := &step{target: at}
	if next.Notice = "Took the change out of your working files."; landing.Before == landing.After {
		next.Notice = "The landing had changed nothing, so your files stay as they are."
	}
	return next, s.planFiles(ctx, next, landing.After, landing.Before)
}
