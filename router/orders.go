package router

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"troika/router/approval"
	"troika/router/route"
	"troika/router/store"
	"troika/router/task"
)

// reopenable are the states from which a task can be set going again.
var reopenable = []task.State{task.Review, task.Conflict, task.Failed, task.Interrupted, task.Cancelled, task.Answered}

// Order sets a resting task going again, with new limits if they are given.
type Order struct {
	Ref
	Budget   string `json:"budget,omitempty"`
	Deadline string `json:"deadline,omitempty"`

	// unasked says that the order is Troika's own, after a restart.
	unasked bool
}

// ReplyRequest is a follow-up.
type ReplyRequest struct {
	Order
	Text     string         `json:"text"`
	Comments []task.Comment `json:"comments,omitempty"`
}

// Reply follows up in the harness's own conversation, and returns at once. It
// answers a harness's question; otherwise a live task gets it after its current prompt.
func (s *Service) Reply(ctx context.Context, caller Caller, request ReplyRequest) (task.Task, error) {
	text := withComments(request.Text, request.Comments)
	if strings.TrimSpace(text) == "" {
		return task.Task{}, Errorf(Invalid, "the reply is empty; say what should change")
	}
	if err := checkText(text); err != nil {
		return task.Task{}, err
	}
	record, unlock, err := s.seizeWork(ctx, caller, request.Ref, slices.Concat([]task.State{task.Waiting, task.Running}, reopenable)...)
	if err != nil {
		return task.Task{}, err
	}
	defer unlock()
	if asked := record.Approval; asked != nil && asked.Kind == approval.Question {
		return s.Answer(ctx, caller, AnswerRequest{Ref: Ref{ID: asked.ID}, Answer: approval.Answer{Allow: true, Text: text}})
	}
	add := func(r *store.Record) {
		r.Private.FollowUps, r.Private.Rounds = append(r.Private.FollowUps, text), store.Rounds{}
	}
	if live := s.job(record.ID); live != nil {
		if record.Private.Resting != "" {
			return task.Task{}, Errorf(Stale, "task %s is being landed; cancel that first", record.ID)
		}
		if request.Deadline != "" {
			return task.Task{}, Errorf(Invalid, "task %s is under way, so its deadline stands; reply without one, or cancel it first", record.ID)
		}
		if err := checkOptions(task.Options{Budget: request.Budget}); err != nil {
			return task.Task{}, err
		}
		err := live.update(func(r *store.Record) {
			add(r)
			r.Options.Budget = cmp.Or(request.Budget, r.Options.Budget)
		}, s.event(record.ID, task.EventPrompt, text))
		if err != nil {
			return task.Task{}, err
		}
		return s.view(record.ID)
	}
	j, err := s.reopen(ctx, caller, record, request.Order, reopenable...)
	if err != nil {
		return task.Task{}, err
	}
	if record.State == task.Conflict {
		return j.handBack(ctx, text)
	}
	// Masked only now, since a new engine learns the secrets as it reopens the task.
	return j.restart(ctx, add, s.event(record.ID, task.EventPrompt, text))
}

// Resume continues a task that was interrupted, cancelled or stopped by a limit.
func (s *Service) Resume(ctx context.Context, caller Caller, order Order) (task.Task, error) {
	stopped := []task.State{task.Interrupted, task.Cancelled, task.Failed}
	record, unlock, err := s.seize(ctx, caller, order.Ref, stopped...)
	if err != nil {
		return task.Task{}, err
	}
	defer unlock()
	if record.State == task.Conflict {
		unlock()
		return s.Resolve(ctx, caller, order)
	}
	if record.State.Live() && record.Options.Goal {
		return s.view(record.ID) // a goal resumes by itself
	}
	j, err := s.reopen(ctx, caller, record, order, stopped...)
	if err != nil {
		return task.Task{}, err
	}
	if j.unasked = order.unasked; runsLeaves(record) {
		return j.resumePlan(ctx)
	}
	if record.Verdict == task.Rejected {
		j.nudge = repairPrompt(*record.Attempt(record.Chosen))
	}
	return j.restart(ctx, nil)
}

// RetryRequest tries another pair: the one named, or the router's next best.
type RetryRequest struct {
	Order
	route.Pair
}

// Retry starts a new attempt on a fresh tree. The earlier attempts stay reviewable.
func (s *Service) Retry(ctx context.Context, caller Caller, request RetryRequest) (task.Task, error) {
	record, unlock, err := s.seizeWork(ctx, caller, request.Ref, reopenable...)
	if err != nil {
		return task.Task{}, err
	}
	defer unlock()
	j, err := s.reopen(ctx, caller, record, request.Order, reopenable...)
	if err != nil {
		return task.Task{}, err
	}
	if runsLeaves(record) && request.Pair == (route.Pair{}) {
		return j.retryPlan(ctx)
	}
	tried := triedPairs(record.Attempts)
	if request.Pair != (route.Pair{}) {
		record.Options.Adapter, record.Options.Model, tried = request.Adapter, request.Model, nil
	}
	decision, err := j.decide(ctx, record, tried)
	if err == nil && !decision.Available {
		// With every pair tried, or the task bound to one, a retry is another go at the best.
		decision, err = j.decide(ctx, record, nil)
	}
	if err != nil {
		return task.Task{}, err
	}
	j.first = &decision
	return j.restart(ctx, nil)
}

// Resolve hands a conflict back to the harness, on the branch as it is now.
func (s *Service) Resolve(ctx context.Context, caller Caller, order Order) (task.Task, error) {
	record, unlock, err := s.seizeWork(ctx, caller, order.Ref, task.Conflict)
	if err != nil {
		return task.Task{}, err
	}
	defer unlock()
	j, err := s.reopen(ctx, caller, record, order, task.Conflict)
	if err != nil {
		return task.Task{}, err
	}
	return j.handBack(ctx, "")
}

// reopen makes the job that goes on with a resting task, in the caller's environment.
func (s *Service) reopen(ctx context.Context, caller Caller, record *store.Record, order Order, allowed ...task.State) (*job, error) {
	if err := requireState(record, allowed...); err != nil {
		return nil, err
	}
	record.Options.Budget, record.Options.Deadline = cmp.Or(order.Budget, record.Options.Budget), cmp.Or(order.Deadline, record.Options.Deadline)
	if err := checkOptions(record.Options); err != nil {
		return nil, err
	}
	at, err := s.revisit(ctx, caller, record)
	if err != nil {
		return nil, err
	}
	text, err := s.store.Text(record.ID)
	if err != nil {
		return nil, err
	}
	s.learnSecrets(ctx, at)
	j, err := s.newJob(at, record, text)
	j.reopened = time.Now()
	return j, err
}

// restart queues the task with one more change, and starts its job. The caller holds the task's lock.
func (j *job) restart(ctx context.Context, change func(*store.Record), events ...task.Event) (task.Task, error) {
	if err := j.mayRestart(); err != nil {
		return task.Task{}, err
	}
	if err := j.takeBackPlan(ctx); err != nil {
		return task.Task{}, err
	}
	record, err := j.store.Update(j.id, func(r *store.Record) {
		r.State, r.Options, r.Error, r.Conflicts, r.Notices = task.Queued, j.draft.Options, "", nil, nil
		if !j.unasked {
			r.Private.DeadlineFromMS, r.Private.Rounds = r.WorkedMS, store.Rounds{}
		}
		if limits, known := r.Private.LimitsOf[r.Chosen]; known && j.first == nil {
			r.Private.Limits = limits
		}
		// A race is run once. After it, only a stop in its middle is taken up again.
		r.Private.Judged = r.Private.Judged || len(r.Attempts) > 0 && (j.first != nil || j.draft.State == task.Failed || change != nil)
		if change != nil {
			change(r)
		}
	}, events...)
	if err != nil {
		return task.Task{}, err
	}
	restarted, err := j.withLeaves(record)
	j.draft = record
	j.start(context.WithoutCancel(ctx), j.flow)
	return restarted, err
}

// mayRestart checks that the job has a harness to go on with.
func (j *job) mayRestart() error {
	if j.first != nil && !j.first.Available {
		return Errorf(NoHarness, "%s", j.first.Reason)
	}
	if j.first == nil && j.draft.Chosen > 0 && !j.draft.Attempt(j.draft.Chosen).MergesLeaves() {
		return j.stillAllowed(j.draft.Attempt(j.draft.Chosen))
	}
	return nil
}

// stillAllowed checks that an attempt's harness is there, and that the config has not since barred its vendor.
func (j *job) stillAllowed(stored *task.Attempt) error {
	harness, err := j.harness(stored.Adapter)
	if err != nil {
		return err
	}
	return j.barredBy(j.latest(), harness.Profile())
}

// Cancel stops a live task and returns once its processes are gone and its work is saved.
func (s *Service) Cancel(ctx context.Context, caller Caller, ref Ref) (task.Task, error) {
	record, err := s.find(ctx, caller, ref, task.Running, task.Waiting, task.Checking, task.Queued)
	if err != nil {
		return task.Task{}, err
	}
	if !s.halt(ctx, record.ID) && record.State != task.Cancelled {
		return task.Task{}, Errorf(Stale, "task %s is in state %s, so there is nothing to cancel", record.ID, record.State)
	}
	return s.view(record.ID)
}

// halt cancels a task's job and waits until the task rests. It reports whether there was one.
func (s *Service) halt(ctx context.Context, id task.ID) bool {
	live := s.job(id)
	if live == nil {
		return false
	}
	live.stop(errCancelled)
	select {
	case <-live.done:
	case <-ctx.Done():
	}
	return true
}
