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
	record, unlock, err := s.seizeWork(ctx, caller, request.Ref, landable...)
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

// lander is a job while it lands its task.
type lander struct {
	*job
	reviewed *store.Record
	// fallback is the state that a refusal leaves the task in.
	fallback task.State
	// live says that the task shows as under way.
	live   bool
	unlock func()
}

// land takes the job's task to its resting state: landed, conflict, or on a
// refusal, which it returns, fallback. It is called with the task's lock held, and unlocks it.
func (j *job) land(ctx context.Context, record *store.Record, request LandRequest, fallback task.State, unlock func()) error {
	l := &lander{j, record, fallback, record.State.Live(), unlock}
	defer func() { l.unlock() }()
	change, err := j.changeToLand(ctx, record, request)
	var landing land.Landing
	if err == nil {
		landing, err = l.commit(ctx, change, len(j.config.Checks) > 0 && !request.Now && !request.Anyway)
	}
	if rewritten, ok := errors.AsType[*land.RewrittenError](err); ok {
		err, l.fallback = errors.Join(err, j.adoptRewrite(context.WithoutCancel(ctx), record, change.Files, rewritten.Files)), task.Review
	}
	return l.conclude(landing, err)
}

// commit lands a change. If it is to be checked, only files that the checks have seen land.
func (l *lander) commit(ctx context.Context, change land.Change, checked bool) (land.Landing, error) {
	if l.live && sandbox.Available().Confines() {
		change.Confine = l.confinedHook
	}
	if !checked {
		return land.Land(ctx, l.repo, change)
	}
	change.Onto = change.Base.Head
	unrun, err := l.unrunChecks(ctx, l.config.Checks, l.reviewed)
	if err != nil {
		return land.Landing{}, err
	}
	// They never saw a part of the change, a hook's rewrite or a person's edit. An undo can bring back work that failed them.
	if verdict := l.reviewed.Verdict; !l.live && (change.Files != l.reviewed.Revision || verdict == "" || verdict == task.Rejected || len(unrun) > 0) {
		return l.checkFirst(ctx, change, "The checks have not passed on exactly these files, so they run first.")
	}
	landing, err := land.Land(ctx, l.repo, change)
	if errors.Is(err, land.ErrMoved) {
		return l.checkFirst(ctx, change, "The branch has newer commits, so the checks run again on the merged result.")
	}
	return landing, err
}

// checkFirst lands a change once the checks pass. Other commands can reach the task meanwhile.
func (l *lander) checkFirst(ctx context.Context, change land.Change, why string) (land.Landing, error) {
	if err := l.update(func(r *store.Record) { r.State, r.Private.Resting = task.Checking, l.fallback }); err != nil {
		return land.Landing{}, err
	}
	l.note("%s `troika land --now` skips them.", why)
	l.unlock()
	defer func() { l.unlock, l.live = l.lock(l.id), true }()
	return l.landInTurn(ctx, change)
}

const landingStopped = "the landing was stopped, and nothing was changed"

// conclude stores how the landing went, and returns its refusal, if any. A conflict is none.
func (l *lander) conclude(landing land.Landing, err error) error {
	stopped := errors.Is(err, errCancelled) || errors.Is(err, errInterrupted)
	conflict, conflicted := errors.AsType[*land.ConflictError](err)
	outcome := func(r *store.Record) {
		r.Private.Resting = ""
		switch {
		case err == nil:
			markLanded(r, landing)
		case conflicted:
			r.State, r.Conflicts, r.Error, r.Notices = task.Conflict, conflict.Paths, err.Error(), nil
		case stopped && l.reviewed.State.Live():
			r.State, r.Error = l.fallback, landingStopped // with --land, no command is there to be told
		case stopped, CodeOf(err) == Invalid && !l.live:
			r.State = l.fallback // a mistyped path is no fault of the task's
		case l.fallback == task.Review || l.fallback == task.Conflict:
			r.State, r.Conflicts, r.Error = task.Review, nil, l.Mask(err.Error())
		default:
			r.State = l.fallback
		}
	}
	var unrecorded error
	if l.live {
		l.rest(outcome)
	} else {
		// The task never looked live, so there is no need to wait out a full disk.
		unrecorded = l.update(outcome)
		l.retire()
	}
	switch {
	case err == nil && unrecorded != nil:
		return l.recordLater(l.repo, "the change has landed", unrecorded)
	case conflicted && unrecorded == nil:
		return nil
	case stopped:
		return Errorf(Refused, landingStopped)
	case err != nil:
		return &Error{CodeOf(err), l.Mask(err.Error())}
	}
	l.acknowledge(l.repo, l.id)
	l.finish(l.repo, l.id)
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
