package land

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"troika/worktree"
	"troika/worktree/ondisk"
)

// Settled is a landing or an undo that took effect.
type Settled struct {
	Landing Landing `json:"landing"`
	// Undone says that Landing was taken back. Its Notice then tells how.
	Undone bool `json:"undone"`
}

// Recover finishes or rolls back whatever a crash interrupted, and returns
// every landing and undo that took effect but was not acknowledged.
func Recover(ctx context.Context, repo *worktree.Repo) ([]Settled, error) {
	s := newSession(repo)
	if !ondisk.Exists(s.journal()) {
		return nil, nil
	}
	unlock, err := s.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	failed := s.settleAll(ctx)
	records, err := s.records(done)
	var settled []Settled
	for _, r := range records {
		settled = append(settled, r.Settled)
	}
	return settled, errors.Join(failed, err)
}

// Unacknowledged returns the landing or undo of id that took effect last, unless it has been acknowledged.
func Unacknowledged(repo *worktree.Repo, id string) (Settled, bool) {
	r, err := readRecord(newSession(repo).recordFile(id, done))
	if err != nil {
		return Settled{}, false
	}
	return r.Settled, true
}

// Acknowledge forgets a landing or an undo whose outcome the caller has stored.
func Acknowledge(repo *worktree.Repo, id string) error {
	if err := os.Remove(newSession(repo).recordFile(id, done)); !absent(err) {
		return err
	}
	return nil
}

func (s *session) settleAll(ctx context.Context) error {
	interrupted, err := s.records(pending)
	if err != nil {
		return err
	}
	for _, r := range interrupted {
		if r.NewTip != "" {
			r.breakRefLocks()
		}
		if _, err := s.settle(ctx, r); err != nil {
			return fmt.Errorf("recover the interrupted landing of %s: %w", r.Landing.ID, err)
		}
	}
	// A crash may also have come between marking a record done and clearing up.
	finished, err := s.records(done)
	for _, r := range finished {
		if s.holdsIndex(r) || !ondisk.Exists(r.indexLock()) {
			err = errors.Join(err, s.release(r))
		}
	}
	return err
}

// settle makes an interrupted step whole or absent, and reports which.
func (s *session) settle(ctx context.Context, r *record) (happened bool, err error) {
	if happened, err = s.happened(ctx, r); err != nil {
		return false, err
	}
	if happened {
		if err := s.finishIndex(ctx, r); err != nil {
			return true, err
		}
		return true, s.conclude(r)
	}
	if r.Files != nil && ondisk.Exists(r.stage().fresh("")) {
		if err := r.stage().swapOut(r.Files); err != nil {
			return false, err
		}
		// Half a stage would read as half a swap, so it goes in one step.
		if err := os.Rename(r.stage().fresh(""), r.stage().fresh("")+".dropped"); err != nil {
			return false, err
		}
	}
	if err := s.release(r); err != nil {
		return false, err
	}
	return false, os.Remove(s.recordFile(r.Landing.ID, pending))
}

// happened reports whether the step passed its point of no return.
func (s *session) happened(ctx context.Context, r *record) (bool, error) {
	if r.NewTip == "" {
		return !ondisk.Exists(s.recordFile(r.Landing.ID, pending)), nil
	}
	dir := s.user
	if r.Branch == "" {
		dir = s.in(r.Root)
	}
	tip, err := dir.Output(ctx, "rev-parse", "--revs-only", refName(r.Branch))
	if err != nil || tip == "" || tip == r.OldTip || tip == r.NewTip {
		return tip == r.NewTip, err
	}
	// The user has moved the branch since, so only its log can tell.
	log, err := dir.Output(ctx, "log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", refName(r.Branch), "--")
	return slices.Contains(strings.Split(log, "\n"), r.NewTip+" "+r.reason()), err
}

// finishIndex brings the index up to a branch that has moved without it.
func (s *session) finishIndex(ctx context.Context, r *record) error {
	if r.Root == "" || !ondisk.Exists(r.stage().index()) {
		return nil
	}
	at := target{branch: r.Branch, root: r.Root, gitDir: r.GitDir, commonDir: r.CommonDir, tip: r.OldTip}
	file := r.stage().index() + ".replanned"
	if s.holdsIndex(r) && !ondisk.Exists(file) {
		return os.Rename(r.stage().index(), at.indexFile())
	}
	// The user removed the stale lock and may have staged more, so the prepared index is out of date.
	_ = os.Remove(file + ".lock")
	if err := os.WriteFile(file, nil, 0o666); err != nil {
		return err
	}
	if err := s.lockIndex(ctx, r); err != nil {
		return err
	}
	ref, err := s.currentRef(ctx, at)
	if err != nil || ref != refName(r.Branch) {
		return err
	}
	plan, err := s.planIndex(ctx, at, r.Index, "")
	if errors.Is(err, errStagedConflict) {
		return nil // What they staged since was made from the landed files.
	} else if err != nil {
		return err
	}
	if err := s.export(ctx, at, plan.objects); err != nil {
		return err
	}
	if err := plan.write(ctx, s.in(r.Root), at, file); err != nil {
		return err
	}
	if err := os.Remove(r.stage().index()); err != nil {
		return err
	}
	return os.Rename(file, at.indexFile())
}

// conclude clears up after a step that has happened.
func (s *session) conclude(r *record) error {
	if err := os.Rename(s.recordFile(r.Landing.ID, pending), s.recordFile(r.Landing.ID, done)); err != nil && !absent(err) {
		return err
	}
	if r.NewTip == "" {
		s.flushJournal() // No branch bears witness to this step.
	}
	return s.release(r)
}
