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
	discarded, err := s.move(record.ID, func(r *store.Record) { r.State, r.Conflicts = task.Discarded, nil })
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
		logFailure("free a task's trees", id, errors.Join(s.release(repo, id, task.Landed, task.Discarded), s.dismissStranded(repo)))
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
		restored, err := s.move(record.ID, func(r *store.Record) { r.State = task.Review })
		if repo, gone := s.openRepo(ctx, caller, record.Repo); err == nil && gone == nil {
			logFailure("learn from a task", record.ID, s.learnFromFate(repo, record.ID, false))
		}
		return restored, err
	}
	if record.State != task.Landed {
		return task.Task{}, Errorf(Stale, "task %s is in state %s; only a landing or a discard can be undone", record.ID, record.State)
	}
	repo, err := s.openRepo(ctx, caller, record.Repo)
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

// ChooseRequest names one of a task's attempts, or one of the chosen attempt's checkpoints. Both count from 1.
type ChooseRequest struct {
	Ref
	Number int `json:"number"`
}

// Choose puts another of the task's attempts up for review.
func (s *Service) Choose(ctx context.Context, caller Caller, request ChooseRequest) (task.Task, error) {
	record, unlock, err := s.seize(ctx, caller, request.Ref, reopenable...)
	if err != nil {
		return task.Task{}, err
	}
	defer unlock()
	if err := errors.Join(requireState(record, reopenable...), requireAttempt(record, request.Number)); err != nil {
		return task.Task{}, err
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
	if number < 1 || number > len(record.Attempts) {
		return Errorf(Invalid, "task %s has %d attempts, so there is no attempt %d", record.ID, len(record.Attempts), number)
	}
	return nil
}

// Rewind returns the files to how they were after an earlier prompt. The later checkpoints are kept.
func (s *Service) Rewind(ctx context.Context, caller Caller, request ChooseRequest) (task.Task, error) {
	record, unlock, err := s.seize(ctx, caller, request.Ref, reopenable...)
	if err != nil {
		return task.Task{}, err
	}
	defer unlock()
	if err := errors.Join(requireState(record, reopenable...), requireAttempt(record, record.Chosen)); err != nil {
		return task.Task{}, err
	}
	checkpoints := record.Attempt(record.Chosen).Checkpoints
	if request.Number < 1 || request.Number > len(checkpoints) {
		return task.Task{}, Errorf(Invalid, "task %s has %d checkpoints, so there is no checkpoint %d", record.ID, len(checkpoints), request.Number)
	}
	repo, err := s.openRepo(ctx, caller, record.Repo)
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
	tree, err := repo.Tree(ctx, name)
	if err == nil {
		err = tree.Reset(ctx, files)
	}
	if err != nil && !errors.Is(err, worktree.ErrNoTree) {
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
	at, err := s.visitTrusted(ctx, caller, record.Repo)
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
