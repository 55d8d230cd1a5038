// Package land turns a task's change into one commit on the user's branch, and
// takes it back again. It works the result out in the store, then applies it in
// one journalled step that is whole or absent after any crash.
package land

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"troika/worktree"
)

// Change is what a task made of its base.
type Change struct {
	ID   string
	Base worktree.Base
	// Files is the reviewed revision, with any picks already applied.
	Files worktree.Revision
	// Message is the user's own. Without one, the commit is worded from Summary.
	Message, Summary string
	Trailers         [][2]string
	// SkipHooks leaves out the pre-commit and commit-msg hooks, like `git commit --no-verify`.
	SkipHooks bool
	// Onto, if set, is the only commit to land on: the one that the change was checked with.
	Onto string
	// Confine, if set, runs the user's hooks in their place. They may run the change's code, which nobody has reviewed.
	Confine Shell `json:"-"`
}

// Shell runs a script of sh's in a folder, and returns its output and whether it succeeded.
type Shell func(ctx context.Context, dir, script string) (output string, ok bool, err error)

// Landing is a change that has landed, with all that Undo needs.
type Landing struct {
	ID string `json:"id"`
	// Commit is empty when the change went to the working files only.
	Commit string `json:"commit,omitempty"`
	// Notice tells the user what was unusual, if anything.
	Notice string `json:"notice,omitempty"`
	Branch string `json:"branch,omitempty"`
	// Checkout is the folder whose files changed, or empty if the branch was not checked out.
	Checkout string `json:"checkout,omitempty"`
	// Files is the revision that landed.
	Files worktree.Revision `json:"files"`
	// Before and After differ by exactly what happened to the working files.
	Before worktree.Revision `json:"before"`
	After  worktree.Revision `json:"after"`
	// Staged is what happened to the index, if the user had staged work in the same files.
	// Some of the commit may have been staged already, and an undo must leave that.
	Staged Shift `json:"staged,omitzero"`
}

// Shift is the difference of two revisions.
type Shift struct {
	From worktree.Revision `json:"from"`
	To   worktree.Revision `json:"to"`
}

// Land commits the change, and nothing else, on the branch that it started from.
// What the user has staged, unstaged or untracked stays so. A change that cannot
// be told apart from the user's uncommitted lines goes to the working files only.
// On an error nothing has changed. Until Acknowledge, landing the same change again
// only repeats the answer.
func Land(ctx context.Context, repo *worktree.Repo, change Change) (Landing, error) {
	if err := repo.LendLargeFiles(); err != nil {
		return Landing{}, err
	}
	s := newSession(repo)
	s.confine = change.Confine
	// Wording asks git for the repository's style, so it goes on beside the planning.
	var message string
	var wording errgroup.Group
	wording.Go(func() (err error) { message, err = change.message(ctx, repo); return err })
	var made sealed
	done, err := s.transact(ctx, change.ID, change.Files, false, func() (*step, error) {
		next, err := s.planLanding(ctx, change)
		if err := cmp.Or(wording.Wait(), err); err != nil || next.tree == "" {
			return next, err
		}
		// Hooks and signing may ask the user something, so a second try keeps their work.
		if made.parent != next.tip || made.tree != next.tree {
			if made, err = s.seal(ctx, next.target, next.tree, change, message); err != nil {
				return nil, err
			}
		}
		next.newTip, next.Commit, next.announce = made.commit, made.commit, true
		return next, nil
	})
	return done.Landing, err
}

// planLanding works out what becomes of the branch, the index and the working files.
func (s *session) planLanding(ctx context.Context, change Change) (*step, error) {
	at, err := s.locateWith(ctx, change)
	if err != nil {
		return nil, err
	}
	if change.Onto != "" && change.Onto != at.tip {
		return nil, ErrMoved
	}
	next := &step{target: at, Landing: Landing{ID: change.ID, Files: change.Files, Branch: at.branch, Checkout: at.root}}
	tree, conflicts, err := s.separate(ctx, at.tipTree, change)
	if err != nil {
		return nil, err
	}
	if at.root == "" {
		if len(conflicts) > 0 {
			return nil, &ConflictError{Paths: conflicts, Base: at.committed(), Files: tree}
		}
		next.Before, next.After = at.tipTree, tree
		if tree == at.tipTree {
			return nil, fmt.Errorf("%s would not change and is not checked out: switch to it and land again", at.name())
		}
		next.tree = tree
		next.Notice = fmt.Sprintf("Committed on %s, which is not checked out; your working files are unchanged.", at.branch)
		return next, nil
	}
	if len(conflicts) == 0 && tree != at.tipTree {
		next.tree = tree
		if next.index, err = s.planIndex(ctx, at, Shift{at.tipTree, tree}, tree); errors.Is(err, errStagedConflict) {
			next.tree = ""
		} else if err != nil {
			return nil, err
		}
	}
	if err := s.planFiles(ctx, next, change.Base.Files, change.Files); err != nil {
		return nil, err
	}
	leftOut, err := s.leftOut(ctx, next)
	next.Notice = s.landingNotice(next, leftOut)
	return next, err
}

func (s *session) landingNotice(next *step, leftOut []string) string {
	var notice string
	switch {
	case len(leftOut) > 0:
		notice = "It also changed your uncommitted work in " + list(leftOut) + ", which is not in the commit; `troika undo` brings that back."
	case next.tree != "":
	case len(next.files) == 0:
		notice = "Your files already hold this change, so nothing was committed."
	default:
		notice = "The change cannot be separated from your uncommitted work, so it was applied to your working files and nothing was committed."
	}
	if next.root != s.repo.Root {
		return joinSentences(notice, fmt.Sprintf("%s is checked out in %s, so it landed there.", next.branch, next.root))
	}
	return notice
}
