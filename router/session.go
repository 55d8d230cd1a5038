package router

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"troika/router/artifact"
	"troika/router/clock"
	"troika/router/cost"
	"troika/router/excerpt"
	"troika/router/run"
	"troika/router/store"
	"troika/router/task"
	"troika/worktree/sandbox"
)

// These bound the timeline of one run, so that a harness that prints without end
// cannot fill the disk. A step takes about stepBytes besides its text.
const (
	timelineBytes = 64 << 20
	stepBytes     = 640
)

// errSuspended stops a harness that will be resumed once a person has answered.
var errSuspended = errors.New("stopped to wait for an answer")

// session is one process of an attempt's harness. It is the run.Host that the harness talks to.
type session struct {
	*attempt
	launch *Launch
	// started fixes the prices, some of which depend on the hour.
	started time.Time
	end     context.CancelCauseFunc
	ended   context.Context
	// silence restarts at each sign of life.
	silence *clock.Timer
	logged  atomic.Int64
	// handover is the prompt that a program outside Troika has, and arrived its result.
	handover *store.Handover
	arrived  *artifact.Result

	// asks lets one request wait for a person at a time, and guards granted.
	asks    sync.Mutex
	granted *grant

	state sync.Mutex
	// suspended, once set, waits for the person and prepares the next session.
	suspended   func(context.Context) (*grant, error)
	remembered  bool
	usage       cost.Usage
	billed      cost.Cost
	spentBefore cost.Cost
	turnsBefore int
	maxTurns    int
}

// Start runs a program in the tree, confined.
func (s *session) Start(_ context.Context, command run.Command) (run.Process, error) {
	return startConfined(s.launch.Policy, command)
}

// Alive holds off the stall limit.
func (s *session) Alive() {
	if s.silence != nil {
		s.silence.Restart(0)
	}
}

// Emit adds a step to the timeline.
func (s *session) Emit(step run.Step) {
	s.Alive()
	if s.logged.Load() > timelineBytes {
		return
	}
	event := s.event(task.EventKind(step.Kind), step.Text)
	event.Call, event.Tool, event.Failed = excerpt.Clip(step.Call, 256), s.Mask(excerpt.Clip(step.Tool, 256)), step.Failed
	if s.logged.Add(int64(stepBytes+len(event.Text))) > timelineBytes {
		s.note("The timeline stops here, at %d MiB. The harness goes on.", timelineBytes>>20)
		return
	}
	s.log(event)
	if step.Failed {
		s.explainDenial(s.launch.Policy, event.Text)
	}
}

// explainDenial names the grant that would lift a denial by the sandbox, if output shows one.
func (j *job) explainDenial(policy sandbox.Policy, output string) {
	if advice := sandbox.Explain(policy, output); advice != "" {
		j.notify(advice)
	}
}

// Remember stores the harness's conversation.
func (s *session) Remember(conversation string) {
	s.Alive()
	s.state.Lock()
	s.remembered = conversation != ""
	s.state.Unlock()
	s.change(func(stored *task.Attempt) { stored.Conversation = conversation })
}

// Spend bills the harness's usage, and stops it at a limit.
func (s *session) Spend(total cost.Usage) {
	s.Alive()
	s.bill(total)
	if s.maxTurns > 0 && total.Turns > s.maxTurns {
		s.end(run.TurnLimit(s.maxTurns))
	} else if err := s.affordable(s.profile); err != nil {
		s.end(err)
	}
}

// Quota notes a subscription's state, and asks before use beyond it is paid for.
func (s *session) Quota(quota cost.Quota) {
	s.Alive()
	s.change(func(stored *task.Attempt) { stored.Quota = &quota })
	_ = s.stopOn(s.changeStanding(s.profile.Name, func(seen *standing) { seen.Quota = &quota }))
	if !quota.Overage {
		return
	}
	if record, err := s.record(); err == nil && record.Private.Metered {
		s.change(func(stored *task.Attempt) { stored.Billing = cost.Metered })
		return
	}
	s.suspend(func(ctx context.Context) (*grant, error) {
		detail := fmt.Sprintf("%s has used up its subscription quota. Go on with extra usage, which is billed?", s.profile.Title)
		allowed, err := s.askSpending(ctx, s.activity, s.profile, detail)
		if err == nil && !allowed {
			err = &run.Failure{Cause: run.Quota, ResetAt: quota.ResetAt, Message: s.profile.Title + " is out of quota, and you declined extra usage"}
		}
		s.prompt = resumePrompt
		return nil, err
	})
}

// suspend stops the harness. Once it has gone, wait runs in its place.
func (s *session) suspend(wait func(context.Context) (*grant, error)) {
	s.state.Lock()
	defer s.state.Unlock()
	if s.ended.Err() == nil {
		s.suspended = wait
		s.end(errSuspended)
	}
}

// parkAfter fires when a harness has waited long enough to be stopped, if it can be resumed.
func (s *session) parkAfter() <-chan time.Time {
	s.state.Lock()
	defer s.state.Unlock()
	if !s.profile.Abilities.Resume || !s.remembered && s.launch.Request.Conversation == "" {
		return nil
	}
	return time.After(time.Duration(s.config.ParkSec) * time.Second)
}

func (s *session) usageSoFar() cost.Usage {
	s.state.Lock()
	defer s.state.Unlock()
	return s.usage
}

func (s *session) turns() int { return s.usageSoFar().Turns }
