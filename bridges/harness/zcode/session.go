package zcode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"troika/bridges/harness"
	"troika/router/run"
)

// The protocol's error codes.
const (
	sessionUnavailable = -32004
	sessionBusy        = -32010
)

// maxObjective is the longest brief that is set as a goal word for word.
const maxObjective = 4000

// session is one app-server answering one prompt.
type session struct {
	harness.Session
	adapter *adapter

	id string
	// working is true from a prompt until its turn has ended, and pursuing until a goal's last turn has.
	working, pursuing bool
	thought           harness.Streamed
	// calls are those that have not ended, and answers settle each request, both by id.
	calls   map[string]call
	answers map[string]func() (any, error)
}

// call is what the timeline says of a tool call.
type call struct{ tool, account string }

// Run implements run.Harness.
func (a *adapter) Run(ctx context.Context, request run.Request, host run.Host) (run.Result, error) {
	request.Model = cmp.Or(request.Model, a.profile.Models[0])
	command, personal, err := a.serverCommand(request)
	if err != nil {
		return run.Result{}, err
	}
	defer os.Remove(personal)
	s := &session{
		Session: harness.Session{Title: product.Title, Request: request, Host: host},
		adapter: a, calls: map[string]call{}, answers: map[string]func() (any, error){},
	}
	result, err := s.Run(ctx, command, s)
	if request.APIKey != "" {
		err = harness.Advise(err, a.profile, request)
	}
	return result, err
}

// open creates or resumes the session, in the mode that asks before an edit or a command.
func (s *session) open(ctx context.Context) error {
	workspace := object{"workspacePath": s.Request.Tree, "workspaceKey": s.Request.Tree}
	params := object{"workspace": workspace, "mcpServers": harness.MCPServerList(s.Request.Tools)}
	if s.Request.ReadOnly {
		params["toolDenylist"] = []string{"Write", "Edit"}
	}
	var opened struct{ Session struct{ SessionID string } }
	if s.Request.Conversation != "" {
		err := s.Peer.Call(ctx, "session/resume", params.With(object{"sessionId": s.Request.Conversation}), &opened)
		if refusedWith(err, sessionUnavailable) {
			s.Request = harness.StartOver(s.Request, s.Host)
		} else if err != nil {
			return err
		}
	}
	if s.Request.Conversation == "" {
		if err := s.Peer.Call(ctx, "session/create", params.With(object{"mode": "build", "titleGenerationEnabled": false}), &opened); err != nil {
			return err
		}
	}
	s.Lock()
	s.id = opened.Session.SessionID
	s.Unlock()
	s.Host.Remember(s.id)
	// Or ZCode answers its own questions after a while. A version without the method does not do that.
	_ = s.Peer.Call(ctx, "workspace/updateInteractionPreferences", object{"workspace": workspace, "preferences": object{"askUserQuestionAutoResolutionEnabled": false}}, nil)
	return s.call(ctx, "session/subscribe", object{"deliveryKind": "desktop-continuous"}, nil)
}

func (s *session) call(ctx context.Context, method string, params object, result any) error {
	return s.Peer.Call(ctx, method, params.With(object{"sessionId": s.id}), result)
}

func refusedWith(err error, code int) bool {
	remote, ok := errors.AsType[*harness.RemoteError](err)
	return ok && remote.Code == code
}

func (s *session) begin(ctx context.Context) error {
	if s.Request.Goal && s.Request.Conversation == "" {
		objective := s.Request.Prompt
		if len(objective) > maxObjective {
			objective = s.Request.Title + "\nThe whole brief is in " + s.Request.BriefFile
		}
		for _, path := range s.Request.Images {
			objective += "\nSee the image " + path
		}
		return s.pursue(ctx, object{"action": "set", "objective": objective})
	}
	attachments := []object{}
	for _, path := range s.Request.Images {
		attachments = append(attachments, object{"kind": "image", "localPath": path, "filename": filepath.Base(path)})
	}
	s.mark(&s.working, true)
	return s.call(ctx, "session/send", object{"content": s.Request.Prompt, "attachments": attachments}, nil)
}

// pursue sets ZCode working towards its goal, over as many turns as its own verifier asks for.
func (s *session) pursue(ctx context.Context, params object) error {
	var result struct {
		Response    string
		StartedTurn bool
	}
	s.mark(&s.pursuing, true)
	err := s.call(ctx, "session/goal", params, &result)
	if err == nil && !result.StartedTurn {
		err = fmt.Errorf("ZCode did not take up the goal: %s", harness.Line(result.Response))
	}
	if err != nil {
		s.mark(&s.pursuing, false)
	}
	return err
}

func (s *session) mark(flag *bool, value bool) {
	s.Lock()
	defer s.Unlock()
	*flag = value
}

// projection is the server's view of the session.
type projection struct {
	Status         string
	Target         *struct{ Status string }
	BackgroundJobs []struct{ TaskKind, Status string }
}

// busy counts subagents, which run in the background and start another turn when they finish.
func (p projection) busy() bool {
	return p.Status == "running" || slices.ContainsFunc(p.BackgroundJobs, func(job struct{ TaskKind, Status string }) bool {
		return job.TaskKind == "subagent" && job.Status == "running"
	})
}

// Drive returns when the session has come to rest.
func (s *session) Drive(ctx context.Context) error {
	if err := s.open(ctx); err != nil {
		return err
	}
	err := s.begin(ctx)
	pursued := s.Request.Conversation == ""
	for err == nil || refusedWith(err, sessionBusy) {
		var state projection
		if state, err = s.awaitRest(ctx); err != nil {
			return err
		}
		switch {
		case !s.Request.Goal || state.Target == nil || state.Target.Status == "complete":
			return nil
		case state.Target.Status == "budget_limited":
			return harness.Explain(product.Title, &run.Failure{Cause: run.Limit, Message: "its goal's token budget"})
		case pursued:
			return errors.New("ZCode stopped before its goal was met")
		}
		err = s.pursue(ctx, object{"action": "resume"})
		pursued = err == nil
	}
	return err
}

func (s *session) awaitRest(ctx context.Context) (projection, error) {
	for {
		if err := s.Await(ctx); err != nil {
			return projection{}, err
		}
		s.Lock()
		active := s.working || s.pursuing
		s.Unlock()
		if active {
			continue
		}
		var snapshot struct{ Projection projection }
		if err := s.call(ctx, "session/read", object{"messageLimit": 1}, &snapshot); err != nil || !snapshot.Projection.busy() {
			return snapshot.Projection, err
		}
	}
}

// Interrupt lets ZCode end its commands. A goal is paused first, or it would go on.
func (s *session) Interrupt(ctx context.Context) {
	if s.id == "" {
		return
	}
	if s.Request.Goal {
		_ = s.call(ctx, "session/goal", object{"action": "pause"}, nil)
	}
	_ = s.call(ctx, "session/stop", nil, nil) // the process is stopped next in any case
}
