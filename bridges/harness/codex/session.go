package codex

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"troika/bridges/harness"
	"troika/router/cost"
	"troika/router/run"
)

// session is one app-server answering one prompt.
type session struct {
	request run.Request
	host    run.Host
	peer    *harness.Peer
	rules   savedRules
	// stop interrupts the harness. The first cause given is the run's error.
	stop context.CancelCauseFunc
	// changed wakes the driver after a turn has ended or a question was asked.
	changed chan struct{}

	mu     sync.Mutex
	thread string
	// turn is the main thread's latest. It runs while its status is inProgress.
	turn    turn
	answer  string
	retries harness.Retries
	quota   *cost.Quota
	// edits holds what each proposed edit would change, since its approval does not say.
	edits map[string][]change
	// questions have been put by the model, and not yet to the user.
	questions []item
	usage     cost.Usage
	// models and totals are by thread, as sub-agents have their own.
	models map[string]string
	totals map[string]tokens
}

const inProgress = "inProgress"

func (a *adapter) Run(ctx context.Context, request run.Request, host run.Host) (run.Result, error) {
	command, err := harness.Configured(a.profile, a.settings, request)
	if err != nil {
		return run.Result{}, err
	}
	command.Args = append(command.Args, serverArgs...)
	if !a.hasPlugins {
		// Nothing less stops it from fetching its plugin catalogue at each start.
		command.Args = append(command.Args, "-c", "features.plugins=false")
	}
	child, err := harness.Start(ctx, host, product.Title, command)
	if err != nil {
		return run.Result{}, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	s := &session{
		request: request, host: host, rules: a.rules, stop: stop, changed: make(chan struct{}, 1),
		edits: map[string][]change{}, models: map[string]string{}, totals: map[string]tokens{},
		usage: cost.Usage{Tokens: map[string]cost.Tokens{}},
	}
	s.peer = harness.NewPeer(ctx, child, s)
	defer s.peer.Close()

	if err = s.open(ctx, a); err == nil {
		err = s.drive(ctx)
	}
	if ctx.Err() != nil {
		s.interrupt(ctx)
		err = context.Cause(ctx)
	}
	if _, refused := errors.AsType[*harness.RemoteError](err); refused {
		err = harness.Failed(product.Title, 0, err.Error())
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return run.Result{Answer: s.answer}, harness.Advise(err, a.profile, request)
}

// open starts the thread, or resumes the one of an earlier run.
func (s *session) open(ctx context.Context, a *adapter) error {
	if err := s.peer.Call(ctx, "initialize", object{"clientInfo": object{"name": "troika", "version": "1"}}, nil); err != nil {
		return err
	}
	if err := s.peer.Notify("initialized", nil); err != nil {
		return s.peer.Err()
	}
	if a.usesLogin && s.request.APIKey == "" {
		// Left to itself, a logged-out Codex would retry for half a minute.
		var login struct {
			Account            *struct{}
			RequiresOpenaiAuth bool
		}
		if err := s.peer.Call(ctx, "account/read", object{}, &login); err == nil && login.Account == nil && login.RequiresOpenaiAuth {
			return harness.Explain(product.Title, &run.Failure{Cause: run.Login, Message: "it has no account"})
		}
	}

	if a.guessedModels && (s.request.Model == "" || slices.Contains(usualModels, s.request.Model)) {
		s.confirmModel(ctx)
	}

	var opened struct {
		Thread struct{ ID string }
		Model  string
	}
	if s.request.Conversation != "" {
		params := a.threadParams(s.request)
		params["threadId"], params["excludeTurns"] = s.request.Conversation, true
		if err := s.peer.Call(ctx, "thread/resume", params, &opened); err != nil {
			// A thread is lost when it is pruned, and when a key or the meter has changed its provider.
			if text := err.Error(); !strings.Contains(text, "no rollout found") && !strings.Contains(text, "thread's model provider") {
				return err
			}
			s.request = harness.StartOver(s.request, s.host)
		}
	}
	if s.request.Conversation == "" {
		if err := s.peer.Call(ctx, "thread/start", a.threadParams(s.request), &opened); err != nil {
			return err
		}
	}
	s.mu.Lock()
	s.thread, s.models[opened.Thread.ID] = opened.Thread.ID, opened.Model
	s.mu.Unlock()
	s.host.Remember(opened.Thread.ID)
	return nil
}

// confirmModel swaps an assumed model for Codex's first, where this version or account lacks it.
func (s *session) confirmModel(ctx context.Context) {
	type offer struct{ Model string }
	var listed struct{ Data []offer }
	if s.peer.Call(ctx, "model/list", object{}, &listed) != nil || len(listed.Data) == 0 || slices.Contains(listed.Data, offer{s.request.Model}) {
		return
	}
	if s.request.Model != "" {
		s.host.Emit(run.Step{Kind: run.Noted, Text: fmt.Sprintf("Codex does not offer %s, so it uses %s.", s.request.Model, listed.Data[0].Model)})
	}
	s.request.Model = listed.Data[0].Model
}

// drive runs turns until the model has finished and none of its questions is open.
func (s *session) drive(ctx context.Context) error {
	if err := s.say(ctx, promptInput(s.request)); err != nil {
		return err
	}
	for {
		s.mu.Lock()
		current, questions, quota := s.turn, s.questions, s.quota
		s.questions = nil
		s.mu.Unlock()
		switch {
		case current.Status == "failed":
			return failed(current.Error, quota)
		case len(questions) > 0:
			if err := s.relayQuestions(ctx, questions); err != nil {
				return err
			}
		case current.Status == "completed":
			return nil
		case current.Status != inProgress:
			return fmt.Errorf("%s ended its turn as %q", product.Title, current.Status)
		default:
			if err := s.await(ctx); err != nil {
				return err
			}
		}
	}
}

func (s *session) await(ctx context.Context) error {
	select {
	case <-s.changed:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-s.peer.Done():
		if len(s.changed) > 0 {
			<-s.changed
			return nil
		}
		return s.peer.Err()
	}
}

func (s *session) current() (thread string, latest turn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.thread, s.turn
}

// steer adds the user's words to the running turn, and reports whether one took them.
func (s *session) steer(ctx context.Context, input []object) bool {
	thread, latest := s.current()
	return latest.Status == inProgress && s.peer.Call(ctx, "turn/steer", object{"threadId": thread, "expectedTurnId": latest.ID, "input": input}, nil) == nil
}

// say gives the model the user's words, in a new turn unless one is running.
func (s *session) say(ctx context.Context, input []object) error {
	if s.steer(ctx, input) {
		return nil
	}
	thread, _ := s.current()
	var started struct{ Turn turn }
	if err := s.peer.Call(ctx, "turn/start", turnParams(s.request, thread, input), &started); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.turn.ID != started.Turn.ID {
		s.turn = started.Turn
	}
	return nil
}

// interrupt ends the running turn, so that Codex saves it and reports its usage.
func (s *session) interrupt(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), harness.Grace)
	defer cancel()
	thread, latest := s.current()
	if latest.Status != inProgress || s.peer.Call(ctx, "turn/interrupt", object{"threadId": thread, "turnId": latest.ID}, nil) != nil {
		return
	}
	for _, latest = s.current(); latest.Status == inProgress && s.await(ctx) == nil; {
		_, latest = s.current()
	}
}

func failed(problem turnError, quota *cost.Quota) error {
	failure := problem.failure()
	if failure == nil {
		return harness.Failed(product.Title, 0, problem.text())
	}
	if failure.Cause == run.Quota && quota != nil && quota.UsedPercent >= 100 {
		failure.ResetAt = quota.ResetAt
	}
	return harness.Explain(product.Title, failure)
}
