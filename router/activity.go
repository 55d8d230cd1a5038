package router

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"troika/router/approval"
	"troika/router/clock"
	"troika/router/config"
	"troika/router/store"
	"troika/router/task"
)

// activity is one strand of a job's work. A task's state is derived from its
// strands and those of its leaves, so none has to know of the others.
type activity struct {
	job *job
	// adapter is whose slots the activity takes, besides the engine's.
	adapter string
	// places is how many of those there are, where the config does not say. 0 is no limit.
	places int
	// vet, if set, can refuse an answer to the activity's question, which then stays open.
	vet func(approval.Answer) error
	// topic, if set, is shared by questions that one answer settles together.
	topic string

	mu       sync.Mutex
	state    task.State
	question *question
	// timers run only while the activity works.
	timers  []*clock.Timer
	release func()
	worked  time.Duration
	since   time.Time
}

// shownState is what was last written to the task.
type shownState struct {
	state    task.State
	question *question
	working  bool
}

// inLine is the state of an activity that waits for another task's checks to end. Its task shows as checking.
const inLine task.State = "in line"

func working(state task.State) bool { return state == task.Running || state == task.Checking }

// work waits for a slot, unless the activity has one, and goes on in this state.
func (a *activity) work(ctx context.Context, state task.State) error {
	a.mu.Lock()
	held := a.release != nil
	a.mu.Unlock()
	if !held {
		release, err := a.takeSlots(ctx)
		if err != nil {
			return err
		}
		a.mu.Lock()
		a.release = release
		a.mu.Unlock()
	}
	a.become(state, nil)
	return context.Cause(ctx)
}

// takeSlots waits for a place among its adapter's, its plan's and the engine's: in
// that order, so that waiting for the narrower holds up nobody else in the wider.
func (a *activity) takeSlots(ctx context.Context) (release func(), err error) {
	type slots struct {
		name  string
		limit func(*config.Loaded) int
	}
	j := a.job
	wanted := []slots{{"adapter/" + a.adapter, func(c *config.Loaded) int { return cmp.Or(c.Adapters[a.adapter].Concurrency, a.places) }}}
	if root := j.root(); root.conducts {
		wanted = append(wanted, slots{"plan/" + string(root.id), func(c *config.Loaded) int { return c.Plans.Concurrency }})
	}
	var taken []func()
	release = func() {
		for _, leave := range slices.Backward(taken) {
			leave()
		}
	}
	for _, kind := range append(wanted, slots{"engine", func(c *config.Loaded) int { return c.Concurrency }}) {
		leave, err := j.gates.EnterIf(ctx, kind.name, func(held int) bool { return j.fitsUnder(kind.limit, held) }, a.queue)
		if err != nil {
			release()
			return nil, err
		}
		taken = append(taken, leave)
	}
	return release, nil
}

// fitsUnder goes by the job's own config, unless the limit has been raised since that was read.
func (j *job) fitsUnder(limit func(*config.Loaded) int, held int) bool {
	if own := limit(j.config); own == 0 || held < own {
		return true
	}
	latest := j.latest()
	return held < limit(latest) && j.requireTrust(&site{j.Caller, j.repo, latest}) == nil
}

func (a *activity) queue() { a.become(task.Queued, nil) }

// pause gives up the slot, and any request that is still open. The task keeps its state until another is set.
func (a *activity) pause() {
	a.mu.Lock()
	open := a.question
	a.mu.Unlock()
	if open != nil {
		open.withdraw()
	}
	a.become("", nil)
}

// become changes the activity's state. Only working states keep a slot.
func (a *activity) become(state task.State, asked *question) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !working(state) && a.release != nil {
		a.release()
		a.release = nil
	}
	if working(a.state) {
		a.worked += time.Since(a.since)
	}
	a.since = time.Now()
	a.job.clock.Set(working(state), a.timers...)
	for j := a.job; j != nil; j = j.parent {
		j.shift(a.state, state, a.question, asked)
	}
	a.state, a.question = state, asked
}

// time runs timers whenever the activity works, until its result is called.
func (a *activity) time(timers ...*clock.Timer) (stop func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.timers = timers
	a.job.clock.Set(working(a.state), timers...)
	return func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.timers = nil
		a.job.clock.Set(false, timers...)
	}
}

// takeWorked returns the working time up to the last change of state, and starts over.
func (a *activity) takeWorked() time.Duration {
	a.mu.Lock()
	defer a.mu.Unlock()
	worked := a.worked
	a.worked = 0
	return worked
}

// shift notes that one strand changed state, and shows the task's state if that changed too.
func (j *job) shift(from, to task.State, answered, asked *question) {
	j.showing.Lock()
	defer j.showing.Unlock()
	j.doing[from]--
	j.doing[to]++
	j.asking = slices.DeleteFunc(j.asking, func(q *question) bool { return q == answered })
	if asked != nil {
		j.asking = append(j.asking, asked)
	}

	next := shownState{working: j.doing[task.Running]+j.doing[task.Checking] > 0}
	j.clock.Set(next.working, j.deadline)
	if j.idles != nil {
		j.idles(!next.working && j.doing[task.Waiting]+j.doing[inLine] > 0)
	}
	switch {
	case j.doing[task.Waiting] > 0:
		next.state = task.Waiting
	case j.doing[task.Running] > 0:
		next.state = task.Running
	case j.doing[task.Checking]+j.doing[inLine] > 0:
		next.state = task.Checking
	case j.doing[task.Queued] > 0 || j.shown.state == task.Waiting:
		next.state = task.Queued
	default:
		return // between two steps
	}
	if len(j.asking) > 0 {
		next.question = j.asking[0]
	}
	if next == j.shown {
		return
	}
	j.shown = next
	j.set(func(r *store.Record) {
		r.State, r.Approval = next.state, nil
		if next.question != nil {
			r.Approval = &next.question.Approval
		}
		if stopClock(r); next.working {
			r.WorkingSince = time.Now()
		}
	})
}

func stopClock(r *store.Record) {
	if !r.WorkingSince.IsZero() {
		r.WorkedMS += time.Since(r.WorkingSince).Milliseconds()
		r.WorkingSince = time.Time{}
	}
}
