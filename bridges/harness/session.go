package harness

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"troika/router/approval"
	"troika/router/cost"
	"troika/router/run"
)

// Protocol is a vendor's side of a Session.
type Protocol interface {
	Handler
	// Drive opens the conversation, gives it the prompt, and returns when the work has come to rest.
	Drive(ctx context.Context) error
	// Interrupt has the harness end its commands and save its conversation. ctx lasts for Grace.
	Interrupt(ctx context.Context)
}

// Session is one server, behind a Peer, that answers one prompt. An adapter
// embeds it, sets the first three fields and calls Run.
type Session struct {
	Title   string
	Request run.Request
	Host    run.Host
	Peer    *Peer
	// Stop interrupts the harness. The first cause given is the run's error.
	Stop    context.CancelCauseFunc
	changed chan struct{}

	// Mutex guards the rest, and the adapter's own state. Replied, Retrying and StopAtTurnLimit need it held.
	sync.Mutex
	Answer  string
	Retries Retries
	usage   cost.Usage
}

// Run starts the server and returns when protocol has driven it and nothing of it is left.
func (s *Session) Run(ctx context.Context, command run.Command, protocol Protocol) (run.Result, error) {
	child, err := Start(ctx, s.Host, s.Title, command)
	if err != nil {
		return run.Result{}, err
	}
	ctx, s.Stop = context.WithCancelCause(ctx)
	defer s.Stop(nil)
	s.changed, s.Peer = make(chan struct{}, 1), newPeer(child, protocol)
	s.Peer.listen(ctx)
	if err = protocol.Drive(ctx); ctx.Err() != nil {
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), Grace)
		defer cancel()
		protocol.Interrupt(grace)
		err = context.Cause(ctx)
	}
	s.Peer.close()
	if _, refused := errors.AsType[*RemoteError](err); refused {
		err = Failed(s.Title, 0, err.Error())
	}
	return run.Result{Answer: s.Answer}, err
}

// Wake ends the current Await, or the next.
func (s *Session) Wake() {
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

// Await returns nil after a Wake, and else why none can come.
func (s *Session) Await(ctx context.Context) error {
	select {
	case <-s.changed:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-s.Peer.done:
		if len(s.changed) > 0 {
			<-s.changed
			return nil
		}
		return s.Peer.Err()
	}
}

// Ask puts a request to the router, and ends the run when no answer can be had.
func (s *Session) Ask(ctx context.Context, request approval.Request) (approval.Answer, error) {
	answer, err := s.Host.Ask(ctx, request)
	if err != nil && ctx.Err() == nil {
		s.Stop(err)
	}
	return answer, err
}

// Replied bills one reply of a model.
func (s *Session) Replied(model string, tokens cost.Tokens) {
	s.Retries, s.usage = Retries{}, WithReply(s.usage, model, tokens)
	s.Host.Spend(s.usage)
}

// Retrying counts a request that the harness means to repeat, and ends a run that is going nowhere.
func (s *Session) Retrying(failure *run.Failure, delay time.Duration) {
	if err := s.Retries.Note(s.Host, s.Title, failure, delay); err != nil {
		s.Stop(err)
	}
}

// StopAtTurnLimit ends the run if one more reply would be too many.
func (s *Session) StopAtTurnLimit() {
	if limit := s.Request.MaxTurns; limit > 0 && s.usage.Turns >= limit {
		s.Stop(run.TurnLimit(limit))
	}
}

// WithReply returns usage with one more reply. It shares nothing with the old one, which a Host may hold.
func WithReply(usage cost.Usage, model string, tokens cost.Tokens) cost.Usage {
	usage.Turns++
	if tokens != (cost.Tokens{}) {
		byModel := map[string]cost.Tokens{}
		maps.Copy(byModel, usage.Tokens)
		byModel[model] = byModel[model].Plus(tokens)
		usage.Tokens = byModel
	}
	return usage
}
