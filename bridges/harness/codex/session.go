package codex

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"troika/bridges/harness"
	"troika/router/cost"
	"troika/router/run"
)

// session is one app-server answering one prompt.
type session struct {
	harness.Session
	adapter *adapter

	thread string
	// turn is the main thread's latest. It runs while its status is inProgress.
	turn  turn
	quota *cost.Quota
	// edits holds what each proposed edit would change, since its approval does not say.
	edits map[string][]change
	// questions have been put by the model, and not yet to the user.
	questions []item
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
	s := &session{
		Session: harness.Session{Title: product.Title, Request: request, Host: host},
		adapter: a, edits: map[string][]change{}, models: map[string]string{}, totals: map[string]tokens{},
	}
	result, err := s.Run(ctx, command, s)
	return result, harness.Advise(err, a.profile, request)
}

// open starts the thread, or resumes the one of an earlier run.
func (s *session) open(ctx context.Context) error {
	a := s.adapter
	if err := s.Peer.Call(ctx, "initialize", object{"clientInfo": object{"name": "troika", "version": "1"}}, nil); err != nil {
		return err
	}
	if err := s.Peer.Notify("initialized", nil); err != nil {
		return s.Peer.Err()
	}
	if a.usesLogin && s.Request.APIKey == "" {
		// Left to itself, a logged-out Codex would retry for half a minute.
		var login struct {
			Account            *struct{}
			RequiresOpenaiAuth bool
		}
		if err := s.Peer.Call(ctx, "account/read", object{}, &login); err == nil && login.Account == nil && login.RequiresOpenaiAuth {
			return harness.Explain(product.Title, &run.Failure{Cause: run.Login, Message: "it has no account"})
		}
	}

	if a.guessedModels && (s.Request.Model == "" || slices.Contains(usualModels, s.Request.Model)) {
		s.confirmModel(ctx)
	}

	var opened struct {
		Thread struct{ ID string }
		Model  string
	}
	if s.Request.Conversation != "" {
		params := a.threadParams(s.Request)
		params["threadId"], params["excludeTurns"] = s.Request.Conversation, true
		if err := s.Peer.Call(ctx, "thread/resume", params, &opened); err != nil {
			// A thread is lost when it is pruned, and when a key or the meter has changed its provider.
			if text := err.Error(); !strings.Contains(text, "no rollout found") && !strings.Contains(text, "thread's model provider") {
				return err
			}
			s.Request = harness.StartOver(s.Request, s.Host)
		}
	}
	if s.Request.Conversation == "" {
		if err := s.Peer.Call(ctx, "thread/start", a.threadParams(s.Request), &opened); err != nil {
			return err
		}
	}
	s.Lock()
	s.thread, s.models[opened.Thread.ID] = opened.Thread.ID, opened.Model
	s.Unlock()
	s.Host.Remember(opened.Thread.ID)
	return nil
}

// confirmModel swaps an assumed model for Codex's first, where this version or account lacks it.
func (s *session) confirmModel(ctx context.Context) {
	type offer struct{ Model string }
	var listed struct{ Data []offer }
	if s.Peer.Call(ctx, "model/list", object{}, &listed) != nil || len(listed.Data) == 0 || slices.Contains(listed.Data, offer{s.Request.Model}) {
		return
	}
	if s.Request.Model != "" {
		s.Host.Emit(run.Step{Kind: run.Noted, Text: fmt.Sprintf("Codex does not offer %s, so it uses %s.", s.Request.Model, listed.Data[0].Model)})
	}
	s.Request.Model = listed.Data[0].Model
}

// Drive runs turns until the model has finished and none of its questions is open.
func (s *session) Drive(ctx context.Context) error {
	if err := s.open(ctx); err != nil {
		return err
	}
	if err := s.say(ctx, promptInput(s.Request)); err != nil {
		return err
	}
	for {
		s.Lock()
		current, questions, quota := s.turn, s.questions, s.quota
		s.questions = nil
		s.Unlock()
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
			if err := s.Await(ctx); err != nil {
				return err
			}
		}
	}
}

func (s *session) current() (thread string, latest turn) {
	s.Lock()
	defer s.Unlock()
	return s.thread, s.turn
}

// steer adds the user's words to the running turn, and reports whether one took them.
func (s *session) steer(ctx context.Context, input []object) bool {
	thread, latest := s.current()
	return latest.Status == inProgress && s.Peer.Call(ctx, "turn/steer", object{"threadId": thread, "expectedTurnId": latest.ID, "input": input}, nil) == nil
}

// say gives the model the user's words, in a new turn unless one is running.
func (s *session) say(ctx context.Context, input []object) error {
	if s.steer(ctx, input) {
		return nil
	}
	thread, _ := s.current()
	var started struct{ Turn turn }
	if err := s.Peer.Call(ctx, "turn/start", turnParams(s.Request, thread, input), &started); err != nil {
		return err
	}
	s.Lock()
	defer s.Unlock()
	if s.turn.ID != started.Turn.ID {
		s.turn = started.Turn
	}
	return nil
}

// Interrupt ends the running turn, so that Codex saves it and reports its usage.
func (s *session) Interrupt(ctx context.Context) {
	thread, latest := s.current()
	if latest.Status != inProgress || s.Peer.Call(ctx, "turn/interrupt", object{"threadId": thread, "turnId": latest.ID}, nil) != nil {
		return
	}
	for _, latest = s.current(); latest.Status == inProgress && s.Await(ctx) == nil; {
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
