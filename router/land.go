package router

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"troika/router/store"
	"troika/router/task"
	"troika/worktree"
	"troika/worktree/diff"
	"troika/worktree/land"
	"troika/worktree/sandbox"
)

// landable are the states that hold work which can land. All but the first two need Anyway.
var landable = []task.State{task.Review, task.Conflict, task.Failed, task.Interrupted, task.Cancelled}

// LandRequest lands a task's change, or part of it.
type LandRequest struct {
	Ref
	// Revision, when given, is the work that was reviewed. Any other is refused.
	Revision worktree.Revision `json:"revision,omitempty"`
	// Message replaces the proposed one. Trailers are added to either.
	Message string      `json:"message,omitempty"`
	Picks   []diff.Pick `json:"picks,omitempty"`
	// Anyway lands work that failed, was stopped, or holds a configured secret or conflict markers.
	Anyway bool `json:"anyway,omitempty"`
	// Now skips the checks that follow a merge with newer commits, a pick or a rewrite.
	Now bool `json:"now,omitempty"`
	// NoVerify skips the user's pre-commit and commit-msg hooks.
	NoVerify bool `json:"no_verify,omitempty"`
}

// Land commits a task's change on the branch that it started from. It returns the
// task landed, or in conflict; any other refusal is an error and changes nothing.
func (s *Service) Land(ctx context.Context, caller Caller, request LandRequest) (task.Task, error) {
	if waiting, err := s.find(ctx, caller, request.Ref, landable...); err == nil && request.Now && waiting.Private.Resting != "" {
		s.halt(ctx, waiting.ID)
	}
	j, unlock, err := s.handOn(ctx, caller, request)
	if err != nil {
		return task.Task{}, err
	}
	defer unlock()
	record := j.draft
	// A landing is not the caller's to abandon halfway, so it is a job of its own.
	var refusal error
	j.draft.Options.Deadline = ""
	j.start(context.WithoutCancel(ctx), func(ctx context.Context) { refusal = j.land(ctx, record, request, record.State, unlock) })
	<-j.done
	if refusal != nil {
		return task.Task{}, refusal
	}
	return s.view(record.ID)
}

// handOn locks a task whose change may be landed or pushed, and returns the job to do that.
func (s *Service) handOn(ctx context.Context, caller Caller, request LandRequest) (*job, func(), error) {
	record, err := s.find(ctx, caller, request.Ref, landable...)
	if err == nil && editedOutside(record) {
		_, err = s.work(ctx, caller, ChangesRequest{Ref: Ref{ID: string(record.ID)}})
	}
	if err != nil {
		return nil, nil, err
	}
	record, unlock, err := s.seize(ctx, caller, Ref{ID: string(record.ID)})
	if err != nil {
		return nil, nil, err
	}
	var j *job
	if err = mayLand(record, request); err == nil {
		j, err = s.reopen(ctx, caller, record, Order{}, landable...)
	}
	if err != nil {
		unlock()
	}
	return j, unlock, err
}

func mayLand(record *store.Record, request LandRequest) error {
	if err := requireChange(record, request.Revision); err != nil {
		return err
	}
	if record.State != task.Review && record.State != task.Conflict && !request.Anyway {
		return Errorf(Unchecked, "task %s ended %s; `troika land --anyway` lands its work as it is", record.ID, record.State)
	}
	return nil
}

// requireChange checks that a task holds work to hand on, and that it is the work that was reviewed.
func requireChange(record *store.Record, reviewed worktree.Revision) error {
	if record.State == task.Answered || !record.State.Live() && cmp.Or(record.Revision, record.Base.Files) == record.Base.Files {
		return Errorf(Refused, "task %s changed no file", record.ID)
	}
	if reviewed != "" && reviewed != record.Revision {
		return Errorf(Stale, "the work of task %s has changed since you saw it; review it again", record.ID)
	}
	return requireState(record, landable...)
}

// land takes the job's task to its resting state: landed, conflict, or on a
// refusal, which it returns, fallback. It is called with the task's lock held.
func (j *job) land(ctx context.Context, record *store.Record, request LandRequest, fallback task.State, unlock func()) error {
	var landing land.Landing
	live := record.State.Live()
	change, err := j.changeToLand(ctx, record, request)
	checked := len(j.config.Checks) > 0 && !request.Now && !request.Anyway
	if checked {
		change.Onto = change.Base.Head
	}
	if live && sandbox.Available().Confines() {
		change.Confine = j.confinedHook
	}
	// Neither a part of the change, nor a hook's rewrite or a person's edit, is what the checks saw.
	unvouched := err == nil && checked && !live && (change.Files != record.Revision || record.Verdict == "")
	if err == nil && !unvouched {
		landing, err = land.Land(ctx, j.repo, change)
	}
	if unvouched || errors.Is(err, land.ErrMoved) {
		why := "The branch has newer commits, so the checks run again on the merged result."
		if unvouched {
			why = "The checks have not seen exactly these files, so they run first."
		}
		err = j.update(func(r *store.Record) { r.State, r.Private.Resting = task.Checking, fallback })
		if err == nil {
			j.note("%s `troika land --now` skips them.", why)
			unlock()
			landing, err = j.landInTurn(ctx, change)
			unlock, live = j.lock(j.id), true
		}
	}
	defer unlock()

	ctx = context.WithoutCancel(ctx)
	stopped := errors.Is(err, errCancelled) || errors.Is(err, errInterrupted)
	conflict, conflicted := errors.AsType[*land.ConflictError](err)
	if rewritten, ok := errors.AsType[*land.RewrittenError](err); ok {
		err, fallback = errors.Join(err, j.adoptRewrite(ctx, record, change.Files, rewritten.Files)), task.Review
	}
	outcome := func(r *store.Record) {
		r.Private.Resting, r.Conflicts = "", nil
		switch {
		case err == nil:
			markLanded(r, landing)
		case conflicted:
			r.State, r.Conflicts, r.Error, r.Notices = task.Conflict, conflict.Paths, err.Error(), nil
		case stopped, CodeOf(err) == Invalid && !live:
			r.State = fallback // a mistyped path is no fault of the task's
		case fallback == task.Review || fallback == task.Conflict:
			r.State, r.Error = task.Review, j.Mask(err.Error())
		default:
			r.State = fallback
		}
	}
	var unrecorded error
	if live {
		j.rest(outcome)
	} else {
		// The task never looked live, so there is no need to wait out a full disk.
		unrecorded = j.update(outcome)
		j.retire()
	}
	switch {
	case err == nil && unrecorded != nil:
		return j.recordLater(j.repo, "the change has landed", unrecorded)
	case conflicted && unrecorded == nil:
		return nil
	case stopped:
		return Errorf(Refused, "the landing was stopped, and nothing was changed")
	case err != nil:
		return &Error{CodeOf(err), j.Mask(err.Error())}
	}
	j.acknowledge(j.repo, j.id)
	j.finish(j.repo, j.id)
	return nil
}

// confinedHook runs a hook of the user's for --land, where it may run code that nobody has reviewed.
func (j *job) confinedHook(ctx context.Context, dir, script string) (string, bool, error) {
	return j.shell(ctx, dir, script, func(policy *sandbox.Policy) {
		policy.Read = append(policy.Read, j.repo.CommonDir)
		// Only the private copy may be written, never a checkout.
		policy.ReadOnlyTree = !strings.HasPrefix(dir, j.repo.OwnCache())
	})
}

// adoptRewrite adds what a hook made of the offered files to the task's work, for another review.
func (j *job) adoptRewrite(ctx context.Context, record *store.Record, offered, rewritten worktree.Revision) error {
	files, conflicts, err := j.repo.Merge(ctx, offered, record.Revision, rewritten)
	if err == nil && len(conflicts) > 0 {
		err = errors.New("the rewrite overlaps hunks that you left out, so it was dropped: land whole files")
	}
	if err != nil {
		return err
	}
	return j.rewind(ctx, j.repo, record, files)
}

func markLanded(r *store.Record, landing land.Landing) {
	r.State, r.Error, r.Commit, r.Private.Landing = task.Landed, "", nil, &landing
	if landing.Commit != "" {
		r.Commit = &landing.Commit
	}
	r.Conflicts, r.Private.Resting = nil, ""
	r.Notices = slices.DeleteFunc(r.Notices, func(notice string) bool { return !strings.HasPrefix(notice, leftOut) })
	stopClock(r)
	addNotice(r, landing.Notice)
	if landing.Files != r.Revision {
		addNotice(r, "The rest of the change stays saved: `troika diff` shows it, and `troika undo` reopens it.")
	}
}

// acknowledge lets the landing journal forget a step, once the database cannot.
// Nobody need wait for that: until then, a crash only has the step stored again.
func (s *Service) acknowledge(repo *worktree.Repo, id task.ID) {
	s.background.Go(func() { logFailure("acknowledge a landing", id, s.catchUp(repo, id)) })
}
