package land

import (
	"context"
	"errors"
	"fmt"
	"os"

	"golang.org/x/sync/errgroup"

	"troika/worktree"
)

// tries is how often a step is planned anew because the user changed something under it.
const tries = 5

// transact plans and applies one step, alone in its repository.
func (s *session) transact(ctx context.Context, id string, files worktree.Revision, undo bool, plan func() (*step, error)) (Settled, error) {
	unlock, err := s.lock(ctx)
	if err != nil {
		return Settled{}, err
	}
	defer unlock()
	if err := s.settleAll(ctx); err != nil {
		return Settled{}, err
	}
	if earlier, err := readRecord(s.recordFile(id, done)); err == nil && earlier.Undone == undo && earlier.Landing.Files == files {
		return earlier.Settled, nil
	}
	for try := 1; ; try++ {
		var outcome Settled
		next, err := plan()
		if err == nil {
			outcome, err = s.apply(ctx, next, undo)
		}
		if _, moved := errors.AsType[*movedError](err); moved && try < tries {
			continue
		}
		if conflict, ok := errors.AsType[*ConflictError](err); ok {
			conflict.ID = id
		}
		if diskFull(err) {
			err = fmt.Errorf("the disk is full, so nothing was changed: free some space and try again (%w)", err)
		}
		return outcome, err
	}
}

// apply takes a step. Moving the branch is the moment at which it has happened;
// for a step that moves none, it is marking the record done. Up to then a
// failure or a crash rolls it back, and from then on it is finished. Both take
// renames only, so they work on a full disk.
func (s *session) apply(ctx context.Context, next *step, undo bool) (Settled, error) {
	r := newRecord(next, undo)
	if err := s.save(r, false); err != nil {
		return Settled{}, err
	}
	err := s.advance(ctx, next, r)
	ctx = context.WithoutCancel(ctx)
	if err != nil {
		happened, settleErr := s.settle(ctx, r)
		if settleErr != nil {
			return Settled{}, fmt.Errorf("%s; cleaning up failed too, and will be tried again: %w", err.Error(), settleErr)
		}
		if !happened {
			return Settled{}, err
		}
	}
	if next.root != "" {
		if notice := s.runPostCommit(ctx, next); notice != "" {
			r.Landing.Notice = joinSentences(r.Landing.Notice, notice)
		}
	}
	return r.Settled, nil
}

func (s *session) advance(ctx context.Context, next *step, r *record) error {
	if next.root != "" {
		if err := s.lockIndex(ctx, r); err != nil {
			return err
		}
		if err := r.stage().create(); err != nil {
			return err
		}
	}
	var group errgroup.Group
	var move *refMove
	if next.newTip != "" {
		group.Go(func() (err error) { move, err = s.prepareMove(ctx, next, r); return err })
	}
	err := s.prepareCheckout(ctx, next, r)
	err = errors.Join(err, group.Wait())
	defer move.abandon()
	if err != nil {
		return err
	}
	if err := s.save(r, true); err != nil {
		return err
	}
	if err := s.checkStillHeld(ctx, next); err != nil {
		return err
	}
	if err := r.stage().swapIn(next.files, next.tip); err != nil {
		return err
	}
	if move != nil {
		s.refresh(ctx, next, r.stage().index())
		if err := move.commit(); err != nil {
			return err
		}
		if next.root != "" {
			if err := os.Rename(r.stage().index(), next.indexFile()); err != nil {
				return err
			}
		}
	}
	return s.conclude(r)
}

// prepareCheckout writes the new index and files beside the checkout, while the index is locked.
func (s *session) prepareCheckout(ctx context.Context, next *step, r *record) (err error) {
	if next.root == "" {
		return nil
	}
	var indexing errgroup.Group
	if next.tree != "" {
		if !next.index.current(next.target) {
			if next.index, err = s.planIndex(ctx, next.target, next.index.shift, next.tree); errors.Is(err, errStagedConflict) {
				return &movedError{"the index"}
			} else if err != nil {
				return err
			}
		}
		if !r.Undone {
			r.Landing.Staged = next.index.merged
		}
		if err := s.export(ctx, next.target, next.index.objects); err != nil {
			return err
		}
		indexing.Go(func() error { return next.index.write(ctx, s.in(next.root), next.target, r.stage().index()) })
	}
	r.Files, err = s.writeFiles(ctx, next, r.stage())
	return errors.Join(indexing.Wait(), err)
}

// checkStillHeld makes sure, with the locks taken, that the user has not switched branches since planning.
func (s *session) checkStillHeld(ctx context.Context, next *step) error {
	if next.root == "" {
		root, err := s.holder(ctx, next.branch)
		if err == nil && root != "" {
			return &movedError{"HEAD"}
		}
		return err
	}
	ref, err := s.currentRef(ctx, next.target)
	if err == nil && ref != refName(next.branch) {
		return &movedError{"HEAD"}
	}
	if err != nil {
		return err
	}
	return refuseUnfinished(next.root, next.gitDir)
}

func joinSentences(first, second string) string {
	if first == "" {
		return second
	}
	return first + " " + second
}
