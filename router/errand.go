package router

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"troika/router/config"
	"troika/router/run"
	"troika/router/store"
	"troika/router/task"
	"troika/worktree"
)

// errand is a task that another sends: a leaf, or a read-only run of a conductor, judge or verifier.
// It is routed, confined and billed like any task, within its parent's budget and deadline.
type errand struct {
	id    task.ID
	title string
	text  string
	// about is the text that routing goes by, where the errand's own is Troika's wording.
	about   string
	files   worktree.Revision
	options task.Options
	// checks must pass besides the repository's, whether or not they do on files.
	checks   []string
	readOnly bool
	// lane, if set, names the path of the first attempt's tree.
	lane string
	// idles, if set, is told whether the errand only waits.
	idles func(bool)
	// barred says why a harness may not have the errand, or is nil.
	barred func(run.Profile) string
}

// send runs an errand to its rest and returns it. One that was begun before goes
// on where it stopped, and one that had finished is not run again.
func (j *job) send(ctx context.Context, e errand) (*store.Record, error) {
	record, err := j.store.Get(e.id)
	if errors.Is(err, store.ErrNotFound) {
		record, err = j.createErrand(e)
	}
	if err != nil || succeeded(record) {
		return record, err
	}
	child := j.childFor(e, record)
	if record.State != task.Queued {
		if err := child.requeue(); err != nil {
			return nil, err
		}
	}
	child.start(ctx, child.flow)
	<-child.done
	if record, err = j.store.Get(e.id); err != nil {
		return nil, err
	}
	for _, notice := range record.Notices {
		j.notify(notice) // nobody looks at an errand's own
	}
	return record, nil
}

// requeue readies an errand that had stopped to go on, as a person's resume would.
func (j *job) requeue() error {
	if err := j.mayRestart(); err != nil {
		return err
	}
	if j.draft.Verdict == task.Rejected {
		j.nudge = repairPrompt(*j.draft.Attempt(j.draft.Chosen))
	}
	defer j.lock(j.id)() // its trees may be being freed
	_, err := j.move(j.id, func(r *store.Record) { r.State, r.Error, r.Notices = task.Queued, "", nil })
	return err
}

func (j *job) childFor(e errand, record *store.Record) *job {
	loaded := *j.config
	if e.readOnly {
		loaded.Setup, loaded.Checks, loaded.Plans.Verify = nil, nil, false
	}
	loaded.Checks = slices.Clone(loaded.Checks)
	for _, command := range e.checks {
		loaded.Checks = append(loaded.Checks, config.Check{Run: command})
	}
	child := j.jobFor(&site{j.Caller, j.repo, &loaded}, record, e.text, j.candidates)
	child.parent, child.about, child.readOnly, child.vital = j, cmp.Or(e.about, e.text), e.readOnly, e.checks
	child.lane, child.idles = e.lane, e.idles
	if e.barred != nil {
		for _, harness := range j.candidates {
			child.declined[harness.Profile().Name] = e.barred(harness.Profile())
		}
	}
	return child
}

func (j *job) createErrand(e errand) (*store.Record, error) {
	parent, err := j.record()
	if err != nil {
		return nil, err
	}
	base := parent.Base
	base.Files, base.Dirty = e.files, base.Dirty || e.files != base.Files
	e.options.Tags = parent.Options.Tags
	record := &store.Record{
		Task: task.Task{
			ID: e.id, Parent: j.id, State: task.Queued, Repo: parent.Repo, Via: parent.Via, Created: time.Now(),
			Title: j.Mask(e.title), Options: e.options, Base: base,
		},
		Private: store.Private{Subdir: parent.Private.Subdir, Images: parent.Private.Images},
	}
	return record, j.store.Create(record, e.text, j.event(e.id, task.EventPrompt, e.text))
}

func succeeded(record *store.Record) bool {
	return record.State == task.Review || record.State == task.Answered || record.State == task.Landed
}

// consult has a harness answer a question about files, which it cannot change.
func (j *job) consult(ctx context.Context, e errand) (*store.Record, error) {
	e.id, e.readOnly, e.about = task.ID(newID()), true, j.about
	noted := j.event(j.id, task.EventNoted, e.title)
	noted.Call = string(e.id)
	j.log(noted)
	record, err := j.send(ctx, e)
	if err != nil {
		return nil, err
	}
	logFailure("free an errand's trees", e.id, j.dismiss(j.repo, e.id))
	if !succeeded(record) {
		return nil, cmp.Or(context.Cause(ctx), errors.New(cmp.Or(record.Error, "it was cancelled")))
	}
	return record, nil
}

// dismiss frees the trees of an errand, unless it is live.
func (s *Service) dismiss(repo *worktree.Repo, id task.ID) error {
	return s.release(repo, id, reopenable...)
}
