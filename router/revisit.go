package router

import (
	"context"
	"errors"

	"troika/router/store"
	"troika/router/task"
	"troika/worktree"
)

// ChooseRequest names one of a task's attempts, or one of the chosen attempt's checkpoints. Both count from 1.
type ChooseRequest struct {
	Ref
	Number int `json:"number"`
}

// Choose puts another of the task's attempts up for review.
func (s *Service) Choose(ctx context.Context, caller Caller, request ChooseRequest) (task.Task, error) {
	record, unlock, err := s.seizeWork(ctx, caller, request.Ref, reopenable...)
	if err != nil {
		return task.Task{}, err
	}
	defer unlock()
	if err := errors.Join(requireState(record, reopenable...), requireAttempt(record, request.Number)); err != nil {
		return task.Task{}, err
	}
	if request.Number == record.Chosen && record.Attempt(record.Chosen).Outcome != task.OutcomeSuccess {
		return s.withLeaves(record) // it is on show, with the state and the reason that it stopped in
	}
	return s.move(record.ID, func(r *store.Record) {
		chosen := r.Attempt(request.Number)
		r.Chosen, r.Conflicts, r.Error, r.State = request.Number, nil, chosen.Error, task.Review
		if chosen.Outcome != task.OutcomeSuccess {
			r.State = task.Failed
		}
	})
}

func requireAttempt(record *store.Record, number int) error {
	if len(record.Attempts) == 0 {
		return Errorf(Stale, "no harness has worked on task %s yet, so it has no files", record.ID)
	}
	if number < 1 || number > len(record.Attempts) {
		return Errorf(Invalid, "task %s has no attempt %d; it has %d, counted from 1", record.ID, number, len(record.Attempts))
	}
	return nil
}

// Rewind returns the files to an earlier checkpoint. The later ones are kept.
func (s *Service) Rewind(ctx context.Context, caller Caller, request ChooseRequest) (task.Task, error) {
	record, unlock, err := s.seizeWork(ctx, caller, request.Ref, reopenable...)
	if err != nil {
		return task.Task{}, err
	}
	defer unlock()
	if err := errors.Join(requireState(record, reopenable...), requireAttempt(record, record.Chosen)); err != nil {
		return task.Task{}, err
	}
	checkpoints := record.Attempt(record.Chosen).Checkpoints
	if request.Number < 1 || request.Number > len(checkpoints) {
		return task.Task{}, Errorf(Invalid, "task %s has no checkpoint %d; it has %d, counted from 1", record.ID, request.Number, len(checkpoints))
	}
	repo, err := s.checkoutOf(ctx, caller, record)
	if err != nil {
		return task.Task{}, err
	}
	if err := s.rewind(ctx, repo, record, checkpoints[request.Number-1]); err != nil {
		return task.Task{}, err
	}
	return s.move(record.ID, func(r *store.Record) {
		// The conversation remembers files that are now gone.
		r.Attempt(r.Chosen).Conversation = ""
		r.State, r.Error, r.Conflicts = task.Review, "", nil
	}, s.event(record.ID, task.EventNoted, "Rewound to an earlier checkpoint."))
}

// rewind makes files the work of the chosen attempt, in its tree too if it still has one.
func (s *Service) rewind(ctx context.Context, repo *worktree.Repo, record *store.Record, files worktree.Revision) error {
	name := owner(record.ID, record.Chosen)
	if err := repo.Keep(ctx, name+"-"+string(files), files); err != nil {
		return err
	}
	err := withTree(ctx, repo, name, func(tree *worktree.Tree) error { return tree.Reset(ctx, files) })
	if err != nil {
		return err
	}
	if err := s.revise(ctx, repo, record.ID, record.Chosen, files); err != nil {
		return err
	}
	if record, err = s.store.Get(record.ID); err != nil {
		return err
	}
	return s.writeArtifacts(repo, record, record.Chosen)
}

// TakeOver returns the task with a tree to edit by hand. Edits made there show in its diff.
func (s *Service) TakeOver(ctx context.Context, caller Caller, ref Ref) (task.Task, error) {
	record, unlock, err := s.seize(ctx, caller, ref)
	if err != nil {
		return task.Task{}, err
	}
	defer unlock()
	if err := requireAttempt(record, record.Chosen); err != nil || record.State.Live() {
		return record.Task, err
	}
	if err := requireState(record, reopenable...); err != nil {
		return task.Task{}, err
	}
	at, err := s.revisit(ctx, caller, record)
	if err != nil {
		return task.Task{}, err
	}
	if record, err = s.leaveStableTree(at.repo, record); err != nil {
		return task.Task{}, err
	}
	tree, err := treeOf(ctx, at, record.ID, *record.Attempt(record.Chosen), worktree.Fork{})
	if err != nil {
		return task.Task{}, err
	}
	return s.move(record.ID, func(r *store.Record) {
		r.Private.TakenOver = true
		moveTo(r.Attempt(r.Chosen), tree)
	})
}
