package router

import (
	"context"
	"errors"
	"slices"

	"troika/router/store"
	"troika/router/task"
	"troika/worktree"
	"troika/worktree/land"
)

// Discard drops a task's change. Its work stays saved, so Undo brings it back.
func (s *Service) Discard(ctx context.Context, caller Caller, ref Ref) (task.Task, error) {
	record, err := s.find(ctx, caller, ref, reopenable...)
	if err != nil {
		return task.Task{}, err
	}
	if ref.ID != "" && record.Parent == "" {
		s.halt(ctx, record.ID)
	}
	record, unlock, err := s.seize(ctx, caller, Ref{ID: string(record.ID)})
	if err != nil {
		return task.Task{}, err
	}
	defer unlock()
	if err := requireState(record, reopenable...); err != nil {
		return task.Task{}, err
	}
	discarded, err := s.move(record.ID, func(r *store.Record) { r.State, r.Error, r.Conflicts = task.Discarded, "", nil })
	// A task can be discarded even when its repository is gone.
	if repo, gone := s.openRepo(ctx, caller, record.Repo); err == nil && gone == nil {
		s.finish(repo, record.ID)
	}
	return discarded, err
}

// finish learns from a task that is over, and frees its trees in the background.
func (s *Service) finish(repo *worktree.Repo, id task.ID) {
	logFailure("learn from a task", id, s.learnFromFate(repo, id, false))
	s.background.Go(func() {
		logFailure("free a task's trees", id, errors.Join(s.release(repo, id, task.Landed, task.Discarded), s.releaseUnwanted(repo, keptTrees)))
	})
}

// Undo returns a landed or discarded task to review. It removes the commit if
// that is the unpushed tip, and else reverts it.
func (s *Service) Undo(ctx context.Context, caller Caller, ref Ref) (task.Task, error) {
	record, unlock, err := s.seizeLatest(ctx, caller, ref, task.Landed, task.Discarded)
	if err != nil {
		return task.Task{}, err
	}
	defer unlock()
	if record.State == task.Discarded {
		restored, err := s.move(record.ID, func(r *store.Record) { r.State, r.Options.Land = task.Review, false })
		if repo, gone := s.openRepo(ctx, caller, record.Repo); err == nil && gone == nil {
			logFailure("learn from a task", record.ID, s.learnFromFate(repo, record.ID, false))
		}
		return restored, err
	}
	if record.State != task.Landed {
		return task.Task{}, Errorf(Stale, "task %s is in state %s; only a landing or a discard can be undone", record.ID, record.State)
	}
	repo, err := s.checkoutOf(ctx, caller, record)
	if err != nil {
		return task.Task{}, err
	}
	notice, err := land.Undo(context.WithoutCancel(ctx), repo, *record.Private.Landing)
	if err != nil {
		return task.Task{}, err
	}
	undone, err := s.move(record.ID, func(r *store.Record) { markUndone(r, notice) })
	if err != nil {
		return task.Task{}, s.recordLater(repo, "the landing has been undone", err)
	}
	logFailure("learn from a task", record.ID, s.learnFromFate(repo, record.ID, true))
	s.acknowledge(repo, record.ID)
	return undone, nil
}

// seizeLatest is seize where the obvious task is the one that last came to one of the states.
func (s *Service) seizeLatest(ctx context.Context, caller Caller, ref Ref, states ...task.State) (*store.Record, func(), error) {
	if ref.ID == "" {
		listing, err := s.List(ctx, caller, ListRequest{States: states})
		if err != nil {
			return nil, nil, err
		}
		if len(listing.Tasks) > 0 {
			ref.ID = string(slices.MaxFunc(listing.Tasks, func(a, b task.Row) int { return a.Updated.Compare(b.Updated) }).ID)
		}
	}
	return s.seize(ctx, caller, ref)
}

func markUndone(r *store.Record, notice string) {
	r.State, r.Commit, r.Private.Landing, r.Notices = task.Review, nil, nil, nil
	r.Options.Land = false // what a follow-up makes of work that was taken back is for review
	addNotice(r, notice)
}

// PullRequest pushes the task's change alone to a branch of its own, and opens a pull request.
func (s *Service) PullRequest(ctx context.Context, caller Caller, request LandRequest) (task.Task, error) {
	j, unlock, err := s.handOn(ctx, caller, request)
	if err != nil {
		return task.Task{}, err
	}
	defer unlock()
	record := j.draft
	change, err := j.changeToLand(ctx, record, request)
	if err != nil {
		return task.Task{}, err
	}
	url, err := land.PullRequest(ctx, j.repo, change, j.proxied(""))
	if rewritten, ok := errors.AsType[*land.RewrittenError](err); ok {
		err = errors.Join(err, j.adoptRewrite(ctx, record, change.Files, rewritten.Files))
	}
	if err != nil {
		return task.Task{}, &Error{CodeOf(err), s.Mask(err.Error())}
	}
	return s.move(record.ID, func(r *store.Record) { r.PullRequest = url }, s.event(record.ID, task.EventNoted, "Opened "+url))
}
