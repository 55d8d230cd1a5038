package router

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"troika/router/store"
	"troika/router/task"
	"troika/worktree"
	"troika/worktree/diff"
	"troika/worktree/land"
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
	// Anyway lands work that failed, was stopped, or holds a configured secret.
	Anyway bool `json:"anyway,omitempty"`
	// Now skips the checks that follow a merge with newer commits.
	Now bool `json:"now,omitempty"`
}

// Land commits a task's change on the branch that it started from. It returns the
// task landed, or in conflict; any other refusal is an error and changes nothing.
func (s *Service) Land(ctx context.Context, caller Caller, request LandRequest) (task.Task, error) {
	if waiting, err := s.find(ctx, caller, request.Ref, landable...); err == nil && request.Now && waiting.Private.Resting != "" {
		s.halt(ctx, waiting.ID)
	}
	record, unlock, err := s.seize(ctx, caller, request.Ref, landable...)
	if err != nil {
		return task.Task{}, err
	}
	defer unlock()
	if err := mayLand(record, request); err != nil {
		return task.Task{}, err
	}
	j, err := s.reopen(ctx, caller, record, Order{}, landable...)
	if err != nil {
		return task.Task{}, err
	}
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
	change, err := j.changeToLand(ctx, record, request)
	moved := false
	if err == nil && len(j.config.Checks) > 0 && !request.Now && !request.Anyway {
		moved, err = land.Moved(ctx, j.repo, change.Base)
	}
	switch {
	case err != nil:
	case moved:
		j.set(func(r *store.Record) { r.State, r.Private.Resting = task.Checking, fallback })
		j.note("The branch has newer commits, so the checks run again on the merged result. `troika land --now` skips them.")
		unlock()
		landing, err = j.landInTurn(ctx, change)
		unlock = j.lock(j.id)
	default:
		landing, err = land.Land(context.WithoutCancel(ctx), j.repo, change)
	}
	defer unlock()

	ctx = context.WithoutCancel(ctx)
	conflict, conflicted := errors.AsType[*land.ConflictError](err)
	if rewritten, ok := errors.AsType[*land.RewrittenError](err); ok && len(request.Picks) == 0 {
		err, fallback = errors.Join(err, j.rewind(ctx, j.repo, record, rewritten.Files)), task.Review
	}
	j.rest(func(r *store.Record) {
		r.Private.Resting, r.Conflicts = "", nil
		switch {
		case err == nil:
			markLanded(r, landing)
		case conflicted:
			r.State, r.Conflicts, r.Error = task.Conflict, conflict.Paths, err.Error()
		case errors.Is(err, errCancelled):
			r.State = fallback
		case fallback == task.Review || fallback == task.Conflict:
			r.State, r.Error = task.Review, j.Mask(err.Error())
		default:
			r.State = fallback
		}
	})
	if conflicted {
		return nil
	} else if err != nil {
		return &Error{CodeOf(err), j.Mask(err.Error())}
	}
	logFailure("acknowledge a landing", j.id, j.acknowledge(j.repo, j.id))
	j.finish(j.repo, j.id)
	return nil
}

func markLanded(r *store.Record, landing land.Landing) {
	r.State, r.Error, r.Commit, r.Private.Landing = task.Landed, "", nil, &landing
	if landing.Commit != "" {
		r.Commit = &landing.Commit
	}
	r.Notices = nil
	addNotice(r, landing.Notice)
}

// acknowledge lets the landing journal forget a step, once the database cannot.
func (s *Service) acknowledge(repo *worktree.Repo, id task.ID) error {
	if err := s.store.Sync(); err != nil {
		return err
	}
	return land.Acknowledge(repo, string(id))
}

// changeToLand works out exactly what would be committed.
func (j *job) changeToLand(ctx context.Context, record *store.Record, request LandRequest) (land.Change, error) {
	change := land.Change{ID: string(record.ID), Base: record.Base, Files: record.Revision}
	if len(request.Picks) > 0 {
		picked, err := diff.Select(ctx, j.repo.Store(), string(record.Base.Files), string(record.Revision), request.Picks)
		if err != nil {
			return change, Errorf(Invalid, "%v", err)
		}
		change.Files = worktree.Revision(picked)
	}
	if !request.Anyway {
		if err := j.refuseSecrets(ctx, record, change); err != nil {
			return change, err
		}
	}
	message := strings.TrimSpace(request.Message)
	if message == "" {
		var err error
		if message, err = proposedMessage(ctx, j.repo, record); err != nil {
			return change, err
		}
	}
	if change.Message = strings.TrimSpace(message) + "\n"; j.config.Trailers == nil || *j.config.Trailers {
		change.Message += "\n" + trailers(record)
	}
	return change, nil
}

// proposedMessage words the commit from the harness's summary, or from the task where that says nothing.
func proposedMessage(ctx context.Context, repo *worktree.Repo, record *store.Record) (string, error) {
	summary := record.Summary
	switch strings.ToLower(strings.Trim(headline(summary), ".!。！ *")) {
	case "", "done", "ok", "finished", "all done", "summary", "完成", "已完成", "好的":
		summary = record.Title
	}
	return land.Message(ctx, repo, summary, nil)
}

func trailers(record *store.Record) string {
	lines := "Troika-Run: " + string(record.ID) + "\n"
	add := func(name, value string) {
		if value != "" {
			lines += "Troika-" + name + ": " + value + "\n"
		}
	}
	add("Adapter", record.Adapter)
	add("Model", record.Model)
	if record.Cost.USD != nil {
		add("Cost", record.Cost.String())
	}
	if record.Chosen > 0 && record.Attempt(record.Chosen).Turns > 0 {
		add("Turns", strconv.Itoa(record.Attempt(record.Chosen).Turns))
	}
	return lines
}

// refuseSecrets fails when the change adds a line that holds a configured secret.
func (j *job) refuseSecrets(ctx context.Context, record *store.Record, change land.Change) error {
	if len(j.config.Credentials) == 0 && len(j.config.Adapters) == 0 {
		return nil
	}
	// The engine may have restarted since the harness was given its secrets.
	expand := j.expander(ctx, j.site, nil)
	for _, a := range record.Attempts {
		settings := j.config.Adapters[a.Adapter]
		key, _ := expand(settings.APIKey) // a secret that cannot be read cannot be looked for
		j.secrets.Add(key)
		for _, value := range settings.Env {
			_, _ = expand(value)
		}
	}
	if j.secrets.Empty() {
		return nil
	}
	patch, writer := io.Pipe()
	defer patch.Close()
	go func() {
		writer.CloseWithError(diff.Patch(ctx, j.repo.Store(), string(change.Base.Files), string(change.Files), writer))
	}()
	holds, err := j.secrets.Holds(&addedLines{patch: bufio.NewReader(patch)})
	if holds {
		return Errorf(Unchecked, "the change holds one of your configured secrets; have it taken out with `troika reply`, or `troika land --anyway`")
	}
	if err != nil {
		return fmt.Errorf("look for secrets in the change: %w", err)
	}
	return nil
}

// addedLines reads the lines that a patch adds.
type addedLines struct {
	patch   *bufio.Reader
	pending []byte
	midLine bool
	adding  bool
}

func (a *addedLines) Read(p []byte) (int, error) {
	for len(a.pending) == 0 {
		piece, err := a.patch.ReadSlice('\n')
		if len(piece) == 0 {
			return 0, err
		}
		if !a.midLine {
			piece, a.adding = bytes.CutPrefix(piece, []byte("+"))
		}
		if a.midLine = errors.Is(err, bufio.ErrBufferFull); a.adding {
			a.pending = piece
		}
	}
	n := copy(p, a.pending)
	a.pending = a.pending[n:]
	return n, nil
}
