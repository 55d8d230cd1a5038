package router

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"troika/router/clock"
	"troika/router/excerpt"
	"troika/router/route"
	"troika/router/run"
	"troika/router/store"
	"troika/router/task"
)

// job is a task while it is live: from a person's command until it next rests.
type job struct {
	*Service
	*site
	id task.ID
	// parent is the job whose budget, clock and approvals this one shares.
	parent *job
	// text is the task, and about is the part of it that routing goes by.
	text, about string
	// draft is the task as the command found it. Its options and base hold for the whole job.
	draft      *store.Record
	candidates []run.Harness

	// first routes a new attempt. Without it the chosen attempt goes on, with nudge
	// as its prompt unless the user has sent a message.
	first *route.Decision
	nudge string
	// conducts has the job run the task's plan, and not a harness.
	conducts bool
	// lane, if set, names the path of the first attempt's tree.
	lane string
	// idles, if set, is told whether the job only waits: for a person, or for its turn at the checks.
	idles func(bool)
	// unasked says that the job goes on by itself after a restart, so its deadline does not start anew.
	unasked bool
	// reopened is when a command took up the resting task. It is zero for a new one.
	reopened time.Time
	// tried counts the attempts of this job, against max_attempts.
	tried int
	// vital lists the checks whose failure counts even if they time out or are red on the base.
	vital    []string
	readOnly bool
	// unrecorded is a trial with no task behind it, which has no timeline.
	unrecorded bool
	// declined says why the user ruled an adapter out for this task.
	declined map[string]string

	stop context.CancelCauseFunc
	// untimed ends with stop, but outlasts the deadline.
	untimed  context.Context
	done     chan struct{}
	deadline *clock.Timer
	// dispatcher is set once a plan runs its leaves.
	dispatcher atomic.Pointer[dispatcher]

	// showing guards what the task's state is derived from.
	showing sync.Mutex
	doing   map[task.State]int
	asking  []*question
	shown   shownState
}

func (s *Service) newJob(at *site, record *store.Record, text string) (*job, error) {
	harnesses, err := s.harnesses(at)
	return s.jobFor(at, record, text, harnesses), err
}

func (s *Service) jobFor(at *site, record *store.Record, text string, harnesses []run.Harness) *job {
	j := &job{
		Service: s, site: at, id: record.ID, text: text, about: text, draft: record, candidates: harnesses,
		declined: map[string]string{}, done: make(chan struct{}), doing: map[task.State]int{},
	}
	if record.Options.Goal {
		for _, check := range at.config.Checks {
			j.vital = append(j.vital, check.Run)
		}
	}
	return j
}

// start runs work in the background. work must end by calling rest.
func (j *job) start(ctx context.Context, work func(context.Context)) {
	ctx, j.stop = context.WithCancelCause(ctx)
	j.untimed = ctx
	ctx, expire := context.WithCancelCause(ctx)
	limit, _ := time.ParseDuration(j.draft.Options.Deadline) // checked when it was sent
	j.deadline = &clock.Timer{Limit: limit, Expire: func() {
		expire(limitReached("the deadline of %s ran out", j.draft.Options.Deadline))
	}}
	if j.unasked {
		j.deadline.Restart(time.Duration(j.draft.WorkedMS-j.draft.Private.DeadlineFromMS) * time.Millisecond)
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.lifetime.Err() != nil {
		j.stop(errInterrupted)
	}
	j.jobs[j.id] = j
	j.background.Go(func() {
		defer close(j.done)
		defer j.stop(nil)
		work(ctx)
	})
}

// rest ends the job with the change that puts its task to rest. The caller holds the task's lock.
func (j *job) rest(change func(*store.Record)) {
	j.clock.Set(false, j.deadline)
	// A full disk must not leave the task looking live, so this outlasts one.
	for j.update(func(r *store.Record) {
		stopClock(r)
		r.Approval = nil
		change(r)
	}) != nil && j.sleep(time.Second) {
	}
	j.retire()
}

// retire has the engine forget the job.
func (j *job) retire() {
	j.mu.Lock()
	defer j.mu.Unlock()
	delete(j.jobs, j.id)
}

// root is the job of the task that the user sent.
func (j *job) root() *job {
	if j.parent == nil {
		return j
	}
	return j.parent.root()
}

func (j *job) record() (*store.Record, error) { return j.store.Get(j.id) }

// update changes the task. Work that cannot be recorded must not go on, so a failure also stops the job.
func (j *job) update(change func(*store.Record), events ...task.Event) error {
	if j.unrecorded {
		return nil
	}
	_, err := j.store.Update(j.id, change, events...)
	return j.stopOn(err)
}

// set is update for a caller that the stopped job will reach soon enough.
func (j *job) set(change func(*store.Record), events ...task.Event) { _ = j.update(change, events...) }

func (j *job) log(events ...task.Event) {
	if !j.unrecorded {
		_ = j.stopOn(j.store.Append(events...))
	}
}

func (j *job) stopOn(err error) error {
	if err != nil {
		logFailure("record a task", j.id, err)
		j.stop(fmt.Errorf("could not record the task (%w): %w", err, errInterrupted))
	}
	return err
}

// note adds a line of Troika's own to the timeline.
func (j *job) note(format string, args ...any) {
	j.log(j.event(j.id, task.EventNoted, fmt.Sprintf(format, args...)))
}

// notify adds something to know to the task, once.
func (j *job) notify(notice string) {
	j.set(func(r *store.Record) { addNotice(r, j.Mask(notice)) })
}

func addNotice(r *store.Record, notice string) {
	const most = 20 // a harness can meet any number of denials
	if notice != "" && !slices.Contains(r.Notices, notice) {
		r.Notices = append(r.Notices[max(0, len(r.Notices)+1-most):], notice)
	}
}

// event makes a log entry, masked and bounded.
func (s *Service) event(id task.ID, kind task.EventKind, text string) task.Event {
	limit := 16 << 10
	if kind == task.EventPrompt || kind == task.EventSaid {
		limit = 128 << 10
	}
	// Masking comes before the last cut, which could split a secret.
	return task.Event{Task: id, Kind: kind, Text: excerpt.Clip(s.Mask(excerpt.Clip(text, 2*limit)), limit)}
}
