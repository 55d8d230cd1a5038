package router

import (
	"context"
	"errors"
	"fmt"
	"time"

	"troika/router/store"
	"troika/router/task"
	"troika/worktree"
	"troika/worktree/land"
)

// Recover puts right what the last engine left when it died: each landing is made
// whole or absent, each live task's work is saved, and the task is interrupted.
// One repository's trouble does not hold up the others.
func (s *Service) Recover(ctx context.Context, caller Caller) error {
	roots, err := s.store.Repos()
	if err != nil {
		return err
	}
	var troubles []error
	for _, root := range roots {
		if repo, gone := s.openRepo(ctx, caller, root); gone == nil {
			troubles = append(troubles, s.recoverLandings(ctx, repo))
		}
	}
	live, err := s.store.InState(task.Queued, task.Running, task.Checking, task.Waiting)
	for _, record := range live {
		troubles = append(troubles, s.recoverTask(ctx, caller, record))
	}
	return errors.Join(append(troubles, err)...)
}

func (s *Service) recoverLandings(ctx context.Context, repo *worktree.Repo) error {
	steps, err := land.Recover(ctx, repo)
	if err != nil {
		return fmt.Errorf("recover the landings in %s: %w", repo.Root, err)
	}
	for _, step := range steps {
		id := task.ID(step.Landing.ID)
		_, err := s.move(id, func(r *store.Record) {
			if r.Private.Resting = ""; !step.Undone {
				markLanded(r, step.Landing)
			} else if r.State == task.Landed {
				markUndone(r, "")
			}
		})
		if err != nil {
			return err
		}
		if err := s.acknowledge(repo, id); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) recoverTask(ctx context.Context, caller Caller, record *store.Record) error {
	var unfinished []int
	for _, a := range record.Attempts {
		if a.Outcome == "" {
			unfinished = append(unfinished, a.Number)
		}
	}
	repo, unsaved := s.openRepo(ctx, caller, record.Repo)
	for _, number := range unfinished {
		if unsaved == nil {
			unsaved = s.saveLeftWork(ctx, repo, record.ID, number)
		}
	}
	record, err := s.store.Update(record.ID, func(r *store.Record) error {
		// The engine's last sign of life is the best guess at when work stopped.
		if !r.WorkingSince.IsZero() {
			r.WorkedMS += r.Updated.Sub(r.WorkingSince).Milliseconds()
		}
		r.State, r.Error, r.Approval, r.WorkingSince = task.Interrupted, errInterrupted.Error(), nil, time.Time{}
		if r.Private.Resting != "" {
			r.State, r.Error, r.Private.Resting = r.Private.Resting, "", ""
		}
		for _, number := range unfinished {
			r.Attempt(number).Outcome = task.OutcomeInterrupted
		}
		return nil
	})
	for _, number := range unfinished {
		if err == nil && unsaved == nil {
			err = s.writeArtifacts(repo, record, number)
		}
	}
	return errors.Join(unsaved, err)
}

func (s *Service) saveLeftWork(ctx context.Context, repo *worktree.Repo, id task.ID, number int) error {
	tree, err := repo.Tree(ctx, owner(id, number))
	if errors.Is(err, worktree.ErrNoTree) {
		return nil
	} else if err != nil {
		return err
	}
	return s.capture(ctx, repo, tree, id, number)
}
