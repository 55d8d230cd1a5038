package router

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"time"

	"troika/router/excerpt"
	"troika/router/route"
	"troika/router/run"
	"troika/router/store"
	"troika/router/task"
	"troika/worktree"
)

// attempt is one pair at work on a task.
type attempt struct {
	*job
	number   int
	model    string
	harness  run.Harness
	profile  run.Profile
	activity *activity
	tree     *worktree.Tree

	// prompt is Troika's own next message to the harness, if it has one.
	prompt    string
	mayRepair bool
	repairing bool
	// inherits is the attempt whose files this one was handed, or 0.
	inherits int
	// dispatched says that the harness was reached, so a failure may be its own.
	dispatched bool
	// rival says that the attempt runs in a best-of-N.
	rival bool
	// fresh says that the attempt has not yet taught the learner anything.
	fresh bool
}

func (j *job) attempt(stored task.Attempt) (*attempt, error) {
	harness, err := j.harness(stored.Adapter)
	if err != nil {
		return nil, err
	}
	a := &attempt{
		job: j, number: stored.Number, model: stored.Model, harness: harness, profile: harness.Profile(),
		activity: &activity{job: j, adapter: stored.Adapter},
	}
	if a.profile.Outside {
		a.activity.places = 1 // a busy program may drop a second message
	}
	return a, nil
}

// addAttempt records a new attempt, and makes it the one on show.
func (j *job) addAttempt(decision route.Decision, harness run.Harness) (*attempt, error) {
	profile := harness.Profile()
	stored := task.Attempt{
		Adapter: decision.Adapter, Model: decision.Model, Vendor: profile.Vendor, Billing: profile.Billing,
		Reason: decision.Reason, Checks: []task.Check{}, Started: time.Now(),
	}
	routed := j.event(j.id, task.EventRouted, decision.Reason)
	routed.Tool = decision.String()
	// The attempt's number is known only inside the change, which the store makes before it reads the events.
	events := []task.Event{routed}
	err := j.update(func(r *store.Record) {
		stored.Number = len(r.Attempts) + 1
		stored.Base, stored.Revision = r.Base, r.Base.Files
		stored.Artifacts = j.folder(j.id, strconv.Itoa(stored.Number), "artifacts")
		r.Attempts, r.Chosen = append(r.Attempts, stored), stored.Number
		r.Private.Fingerprint, r.Private.Limits = decision.Fingerprint, decision.Limits
		if r.Private.LimitsOf == nil {
			r.Private.LimitsOf = map[int]route.Limits{}
		}
		r.Private.LimitsOf[stored.Number] = decision.Limits
		events[0].Attempt = stored.Number
	}, events...)
	if err != nil {
		return nil, err
	}
	a, err := j.attempt(stored)
	if err != nil {
		return nil, err
	}
	a.mayRepair, a.fresh = decision.Repair, true
	return a, nil
}

// record returns the task as the attempt may know it. Rivals all answer the same
// brief, so a message that comes during their race is kept for its winner.
func (a *attempt) record() (*store.Record, error) {
	record, err := a.job.record()
	if err == nil && a.rival {
		record.Private.FollowUps = record.Private.FollowUps[:record.Private.Delivered]
	}
	return record, err
}

func (a *attempt) stored() (task.Attempt, error) {
	record, err := a.record()
	if err != nil {
		return task.Attempt{}, err
	}
	return *record.Attempt(a.number), nil
}

// change alters the stored attempt. A failure stops the job.
func (a *attempt) change(change func(*task.Attempt), events ...task.Event) {
	a.set(func(r *store.Record) { change(r.Attempt(a.number)) }, events...)
}

func (a *attempt) event(kind task.EventKind, text string) task.Event {
	event := a.job.event(a.id, kind, text)
	event.Attempt = a.number
	return event
}

// repair has the harness mend its own work, once.
func (a *attempt) repair(prompt string) {
	a.prompt, a.mayRepair, a.repairing = prompt, false, true
	a.change(func(stored *task.Attempt) { stored.Repairs++ }, a.event(task.EventNoted, "Asking "+a.profile.Title+" to repair its change."))
}

// conclude records how the attempt ended, writes its artifacts and learns from it.
func (a *attempt) conclude(failure error) {
	var events []task.Event
	message := a.explain(failure)
	if failure != nil && !errors.Is(failure, errCancelled) {
		noted := a.event(task.EventNoted, message)
		noted.Failed = true
		events = append(events, noted)
	}
	a.set(func(r *store.Record) {
		r.Private.Blameless = slices.DeleteFunc(r.Private.Blameless, func(number int) bool { return number == a.number })
		if !a.dispatched || causeOf(failure) == run.Transient {
			r.Private.Blameless = append(r.Private.Blameless, a.number)
		}
		stored := r.Attempt(a.number)
		stored.Outcome, stored.Error = outcomeOf(failure), message
		stored.WorkedMS += a.activity.takeWorked().Milliseconds()
	}, events...)
	record, err := a.record()
	if err == nil {
		err = errors.Join(a.writeArtifacts(a.repo, record, a.number), a.restAdapter(a.profile.Name, failure))
	}
	if err == nil && a.fresh && !a.readOnly {
		err = a.learnFromAttempt(a.repo, record, a.number)
	}
	if a.fresh = false; err != nil {
		logFailure("conclude an attempt", a.id, err)
		a.notify("The attempt's files could not all be written: " + err.Error())
	}
}

// explain words a failure for the user, with the next step where there is one.
func (a *attempt) explain(failure error) string {
	if failure == nil {
		return ""
	}
	message := excerpt.Clip(a.Mask(failure.Error()), 2000)
	if causeOf(failure) == run.Login {
		message += "; after that, `troika resume` goes on"
	}
	return message
}

func outcomeOf(failure error) task.Outcome {
	switch {
	case failure == nil:
		return task.OutcomeSuccess
	case errors.Is(failure, errChecksFailed):
		return task.OutcomeChecksFailed
	case errors.Is(failure, errCancelled):
		return task.OutcomeCancelled
	case errors.Is(failure, errInterrupted):
		return task.OutcomeInterrupted
	}
	byCause := map[run.Cause]task.Outcome{run.Login: task.OutcomeLogin, run.Quota: task.OutcomeQuota, run.Limit: task.OutcomeLimit}
	return cmp.Or(byCause[causeOf(failure)], task.OutcomeError)
}
