package router

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"troika/router/approval"
	"troika/router/artifact"
	"troika/router/clock"
	"troika/router/excerpt"
	"troika/router/run"
	"troika/router/store"
	"troika/router/task"
)

// longestOutsideWait applies where neither a rule nor the adapter sets a time limit.
const longestOutsideWait = 12 * time.Hour

// cannotStop starts the notice on a task that gave up waiting.
const cannotStop = "Troika cannot stop"

// runOutside has a program that Troika does not start work on the prompt: it sends
// the prompt, unless that was done before a stop, and waits for the result.
func (s *session) runOutside(ctx context.Context, record *store.Record, timeout *clock.Timer) error {
	handover := record.Private.Handovers[s.number]
	news := len(record.Private.FollowUps)
	if handover != nil && handover.Answered && s.prompt == "" && news == record.Private.Delivered {
		s.dispatched = true
		return nil // it was the checks that were cut short
	}
	// A reply to a task that was given up on is no use behind a result that may never come.
	if handover.Open() && news > handover.FollowUps && record.Attempt(s.number).Outcome != task.OutcomeInterrupted {
		if err := cmp.Or(s.awaitStop(ctx, s.id, s.number), s.activity.work(ctx, task.Running)); err != nil {
			return err
		}
		current, err := s.record()
		if err != nil {
			return err
		}
		handover = current.Private.Handovers[s.number]
	}

	if own := time.Duration(s.launch.Settings.TimeoutSec) * time.Second; own > 0 {
		timeout.Limit = min(cmp.Or(timeout.Limit, own), own)
	}
	timeout.Limit = cmp.Or(timeout.Limit, longestOutsideWait)

	var err error
	if handover.Open() {
		s.dispatched, s.handover = true, handover
		if artifact.Peek(s.tree.Path, expectation(s.id, handover)).Result == nil {
			timeout.Restart(handover.Waited)
		}
		s.note("Waiting again for %s. Nothing is sent a second time.", s.profile.Title)
		if !handover.Confirmed {
			s.doubtDelivery("Troika could not confirm that the message went.")
		}
	} else {
		err = s.handOver(ctx, news)
	}
	if s.handover == nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	defer s.reportCheckout(context.WithoutCancel(ctx))
	// The time is the program's, so sending takes none of it.
	defer s.activity.time(timeout)()
	if err == nil {
		err = s.awaitResult(ctx, timeout)
	}
	if err != nil && !errors.Is(err, errInterrupted) {
		s.changeHandover(func(h *store.Handover) { h.Waited = 0 }) // a resume is a new wait
		s.root().notify(fmt.Sprintf(cannotStop+" %s, which may still be working in %s. `troika resume` waits for it again; once you have stopped it, say so with `troika outside stopped %s`.",
			s.profile.Title, s.tree.Path, s.profile.Name))
	}
	return err
}

// handOver has the adapter deliver the prompt. s.handover is set afterwards if it may have arrived.
func (s *session) handOver(ctx context.Context, followUps int) error {
	if err := writeBrief(s.tree.Path, s.launch.Request.Prompt); err != nil {
		return fmt.Errorf("write the brief: %w", err)
	}
	s.dispatched = true
	_, err := s.harness.Run(ctx, s.launch.Request, dispatchHost{s.launch.Host, s, followUps})
	unconfirmed, mayArrive := errors.AsType[*run.Unconfirmed](err)
	switch {
	case s.handover == nil:
		return cmp.Or(err, errors.New("the adapter sent nothing"))
	case err == nil:
		s.changeHandover(func(h *store.Handover) { h.Confirmed = true }, s.event(task.EventNoted, "Sent to "+s.profile.Title+". Waiting for its result."))
		return nil
	case mayArrive && (!unconfirmed.ByHand || ctx.Err() != nil):
		s.doubtDelivery(unconfirmed.Message)
		return nil
	case mayArrive:
		request := approval.Request{Kind: approval.Dispatch, Tool: "send by hand", Detail: unconfirmed.Message, Reason: "Allow this once you have sent it. Deny it if you will not."}
		expected := expectation(s.id, s.handover)
		answer, err := s.askUnless(ctx, request, func() bool { return artifact.Peek(s.tree.Path, expected).Result != nil })
		if err != nil || answer == nil || answer.Allow {
			return cmp.Or(err, s.activity.work(ctx, task.Running))
		}
		s.dispatched = false
	}
	s.handover = nil
	s.set(func(r *store.Record) { delete(r.Private.Handovers, s.number) })
	if mayArrive {
		return fmt.Errorf("the task was not sent to %s; `troika resume` tries again", s.profile.Title)
	}
	return err
}

func (s *session) doubtDelivery(why string) {
	notice := fmt.Sprintf("%s It is not sent again: if %s is not at work, use `troika cancel`, then `troika retry`.", why, s.profile.Title)
	s.note("%s", notice)
	s.root().notify(notice)
}

// dispatchHost records the hand-over between the leave to send and the sending.
type dispatchHost struct {
	run.Host
	session   *session
	followUps int
}

func (h dispatchHost) Ask(ctx context.Context, request approval.Request) (approval.Answer, error) {
	s := h.session
	answer, err := h.Host.Ask(ctx, request)
	if s.dispatched = err == nil && answer.Allow; !s.dispatched {
		return answer, err
	}
	handover := &store.Handover{FollowUps: h.followUps}
	// The folder is there for a program that only writes files.
	if err := cmp.Or(artifact.Clear(s.tree.Path), os.Mkdir(filepath.Join(s.tree.Path, artifact.Dir), 0o755)); err != nil {
		return answer, err
	}
	if handover.Files, err = s.tree.Capture(ctx); err != nil {
		return answer, err
	}
	if handover.Checkout, err = s.repo.Snapshot(ctx, ""); err != nil {
		return answer, err
	}
	handover.Sent, s.handover = time.Now(), handover
	err = s.update(func(r *store.Record) {
		if r.Private.Handovers == nil {
			r.Private.Handovers = map[int]*store.Handover{}
		}
		r.Private.Handovers[s.number] = handover
	})
	return answer, cmp.Or(err, s.store.Sync())
}

func (s *session) changeHandover(change func(*store.Handover), events ...task.Event) {
	change(s.handover)
	s.set(func(r *store.Record) { r.Private.Handovers[s.number] = s.handover }, events...)
}

// closeHandover notes that a result was taken in. After a failed one, a resume asks the program anew.
func closeHandover(r *store.Record, number int, succeeded bool) {
	if r.Private.Handovers[number].Answered = true; !succeeded {
		delete(r.Private.Handovers, number)
	}
}

func expectation(id task.ID, handover *store.Handover) artifact.Expected {
	return artifact.Expected{RunID: string(id), Since: handover.Sent}
}

// askUnless asks the user, and withdraws the question with no answer once it is moot.
func (a *attempt) askUnless(ctx context.Context, request approval.Request, moot func() bool) (*approval.Answer, error) {
	q := a.activity.ask(request)
	for {
		answer, unanswered, err := q.waitUntil(ctx, time.After(time.Second))
		if !unanswered {
			return &answer, err
		}
		if moot() {
			q.withdraw()
			a.activity.queue()
			return nil, nil
		}
	}
}

// reportCheckout tells the user if their own files changed, since nothing kept the program out of them.
func (s *session) reportCheckout(ctx context.Context) {
	before := s.handover.Checkout
	now, err := s.repo.Snapshot(ctx, "")
	var changes []string
	if err == nil {
		changes, err = s.pathsBetween(ctx, before.Files, now.Files)
	}
	if err != nil {
		s.root().notify(fmt.Sprintf("Troika could not tell whether %s left your own checkout alone: %v", s.profile.Title, err))
		return
	}
	if now.Head != before.Head || now.Branch != before.Branch {
		changes = slices.Insert(changes, 0, "HEAD moved")
	}
	if len(changes) > 0 {
		s.root().notify(fmt.Sprintf("Your own checkout changed while %s was at work outside the sandbox: %s. If that was not you, look at `git status` and `git log` there.", s.profile.Title, excerpt.Some(changes)))
	}
}
