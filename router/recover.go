package router

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"troika/credentials/environ"
	"troika/router/store"
	"troika/router/task"
	"troika/worktree"
	"troika/worktree/land"
	"troika/worktree/sandbox"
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
			troubles = append(troubles, s.insist(func() error { return s.recoverLandings(ctx, repo) }))
		}
	}
	live, err := s.store.InState(task.Queued, task.Running, task.Checking, task.Waiting)
	for _, record := range live {
		troubles = append(troubles, s.insist(func() error { return s.recoverTask(ctx, caller, record.ID) }))
	}
	return errors.Join(append(troubles, err)...)
}

// insist returns the error of a repair that cannot be made now, as on a full
// disk, and then keeps trying in the background for as long as the engine runs.
func (s *Service) insist(repair func() error) error {
	err := repair()
	if err != nil {
		err = repair() // a failed write has the database give up its reserve
	}
	if err != nil {
		s.background.Go(func() {
			const longest = 30 * time.Second
			for pause := time.Second; s.sleep(pause) && repair() != nil; {
				pause = min(pause+time.Second, longest)
			}
		})
	}
	return err
}

// recordLater is the error for a landing or an undo that happened but could not be stored. Its journal lets the task catch up.
func (s *Service) recordLater(repo *worktree.Repo, happened string, cause error) error {
	// The caller holds the task's lock, which catching up needs.
	s.background.Go(func() { _ = s.insist(func() error { return s.recoverLandings(context.Background(), repo) }) })
	return Errorf(Refused, "%s, but the task will show that only once it can be stored: %v", happened, cause)
}

func (s *Service) recoverLandings(ctx context.Context, repo *worktree.Repo) error {
	steps, err := land.Recover(ctx, repo)
	for _, step := range steps {
		err = errors.Join(err, s.catchUp(repo, task.ID(step.Landing.ID)))
	}
	if err != nil {
		return fmt.Errorf("recover the landings in %s: %w", repo.Root, err)
	}
	return nil
}

// catchUp makes a task agree with its last landing or undo, then lets the journal forget that.
func (s *Service) catchUp(repo *worktree.Repo, id task.ID) error {
	defer s.lock(id)()
	step, found := land.Unacknowledged(repo, string(id))
	record, err := s.store.Get(id)
	switch {
	case !found || s.job(id) != nil:
		return nil // a job stores its own outcome
	case errors.Is(err, store.ErrNotFound):
	case err != nil:
		return err
	case step.Undone && record.State == task.Landed:
		if _, err := s.move(id, func(r *store.Record) { markUndone(r, step.Landing.Notice) }); err != nil {
			return err
		}
		logFailure("learn from a task", id, s.learnFromFate(repo, id, true))
	case !step.Undone && record.State != task.Landed && record.State.CanBecome(task.Landed):
		if _, err := s.move(id, func(r *store.Record) { markLanded(r, step.Landing) }); err != nil {
			return err
		}
		s.finish(repo, id)
	}
	if err := s.store.Sync(); err != nil {
		return err
	}
	return land.Acknowledge(repo, string(id))
}

func (s *Service) recoverTask(ctx context.Context, caller Caller, id task.ID) error {
	defer s.lock(id)()
	record, err := s.store.Get(id)
	if err != nil || !record.State.Live() || s.job(id) != nil {
		return err
	}
	var unfinished []int
	for _, a := range record.Attempts {
		if a.Outcome == "" {
			unfinished = append(unfinished, a.Number)
		}
	}
	s.dropPlaceholders(ctx, caller, record)
	repo, unsaved := s.openRepo(ctx, caller, record.Repo)
	for _, number := range unfinished {
		if unsaved == nil {
			unsaved = s.saveLeftWork(ctx, repo, record.ID, number)
		}
	}
	record, err = s.store.Update(record.ID, func(r *store.Record) {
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
	})
	if err == nil && record.Private.Planned {
		err = s.reviveLeaves(record.ID, false, task.LeafRunning) // their leases died with the engine
	}
	for _, number := range unfinished {
		if err == nil && unsaved == nil {
			err = s.writeArtifacts(repo, record, number)
		}
	}
	return errors.Join(unsaved, err)
}

// dropPlaceholders removes the stand-ins for settings that a dead engine's sandboxes
// left. If the config cannot be read now, the harness's next run does it.
func (s *Service) dropPlaceholders(ctx context.Context, caller Caller, record *store.Record) {
	at, err := s.visit(ctx, caller, record.Repo)
	if err != nil {
		return
	}
	harnesses, _ := s.harnesses(at)
	for _, harness := range harnesses {
		sandbox.DropPlaceholders(sandbox.Policy{Tree: record.Worktree, Env: at.Env, Protect: harness.Profile().Needs.Settings})
	}
}

// lastingPrefix marks the tasks that wait for a program outside the engine.
const lastingPrefix = "lasting/"

// outlastEngine has the task go on by itself after a restart, if that interrupts it.
func (j *job) outlastEngine() {
	if j.parent == nil {
		_ = j.stopOn(j.store.Put(lastingPrefix+string(j.id), j.id))
	}
}

// Continue resumes goals and the tasks that outlast the engine. Their senders' environments
// died with it, so they go on in that of the login shell.
func (s *Service) Continue(ctx context.Context, loginEnv func() environ.Env) error {
	lasting, err := store.Facts[task.ID](s.store, lastingPrefix)
	interrupted, unread := s.store.InState(task.Interrupted)
	err = errors.Join(err, unread, s.store.DeleteAll(lastingPrefix))
	for _, record := range interrupted {
		if record.Options.Goal || slices.Contains(lasting, record.ID) {
			caller := Caller{Env: loginEnv(), Who: "Troika", Via: record.Via}
			_, failure := s.Resume(ctx, caller, Order{Ref: Ref{ID: string(record.ID)}, unasked: true})
			err = errors.Join(err, failure)
		}
	}
	return err
}
