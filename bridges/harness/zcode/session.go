package zcode

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"troika/bridges/harness"
	"troika/router/cost"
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
	*adapter
	request run.Request
	host    run.Host
	peer    *harness.Peer
	stop    context.CancelCauseFunc
	// changed wakes the driver when the work may have come to rest.
	changed chan struct{}

	mu sync.Mutex
	id string
	// working is true from a prompt until its turn has ended, and pursuing until a goal's last turn has.
	working, pursuing bool
	answer, thought   string
	usage             cost.Usage
	retries           harness.Retries
	calls             map[string]call
	answers           map[string]func() (any, error)
}

// Run implements run.Harness.
func (a *adapter) Run(ctx context.Context, request run.Request, host run.Host) (run.Result, error) {
	request.Model = cmp.Or(request.Model, a.profile.Models[0])
	command, personal, err := a.serverCommand(request)
	if err != nil {
		return run.Result{}, err
	}
	defer os.Remove(personal)
	child, err := harness.Start(ctx, host, product.Title, command)
	if err != nil {
		return run.Result{}, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	s := &session{
		adapter: a, request: request, host: host, stop: stop, changed: make(chan struct{}, 1),
		usage: cost.Usage{Tokens: map[string]cost.Tokens{}}, calls: map[string]call{}, answers: map[string]func() (any, error){},
	}
	s.peer = harness.NewPeer(ctx, child, s)
	if err = s.open(ctx); err == nil {
		err = s.drive(ctx)
	}
	if ctx.Err() != nil {
		s.interrupt(ctx)
		err = context.Cause(ctx)
	}
	s.peer.Close()
	if _, refused := errors.AsType[*harness.RemoteError](err); refused {
		err = harness.Failed(product.Title, 0, err.Error())
	}
	if request.APIKey != "" {
		err = harness.Advise(err, a.profile, request)
	}
	return run.Result{Answer: s.answer}, err
}

// open creates or resumes the session, in the mode that asks before an edit or a command.
func (s *session) open(ctx context.Context) error {
	workspace := object{"workspacePath": s.request.Tree, "workspaceKey": s.request.Tree}
	params := object{"workspace": workspace, "mcpServers": s.servers()}
	if s.request.ReadOnly {
		params["toolDenylist"] = []string{"Write", "Edit"}
	}
	var opened struct{ Session struct{ SessionID string } }
	if s.request.Conversation != "" {
		err := s.peer.Call(ctx, "session/resume", params.With(object{"sessionId": s.request.Conversation}), &opened)
		if refusedWith(err, sessionUnavailable) {
			s.request = harness.StartOver(s.request, s.host)
		} else if err != nil {
			return err
		}
	}
	if s.request.Conversation == "" {
		if err := s.peer.Call(ctx, "session/create", params.With(object{"mode": "build", "titleGenerationEnabled": false}), &opened); err != nil {
			return err
		}
	}
	s.mu.Lock()
	s.id = opened.Session.SessionID
	s.mu.Unlock()
	s.host.Remember(s.id)
	// Or ZCode answers its own questions after a while. A version without the method does not do that.
	_ = s.peer.Call(ctx, "workspace/updateInteractionPreferences", object{"workspace": workspace, "preferences": object{"askUserQuestionAutoResolutionEnabled": false}}, nil)
	return s.call(ctx, "session/subscribe", object{"deliveryKind": "desktop-continuous"}, nil)
}

func (s *session) call(ctx context.Context, method string, params object, result any) error {
	return s.peer.Call(ctx, method, params.With(object{"sessionId": s.id}), result)
}

func refusedWith(err error, code int) bool {
	remote, ok := errors.AsType[*harness.RemoteError](err)
	return ok && remote.Code == code
}

func (s *session) servers() []object {
	servers := []object{}
	for _, name := range slices.Sorted(maps.Keys(s.request.Tools)) {
		tool, env := s.request.Tools[name], []object{}
		for variable, value := range harness.Variables(tool.Env) {
			env = append(env, object{"name": variable, "value": value})
		}
		servers = append(servers, object{"name": name, "command": tool.Path, "args": append([]string{}, tool.Args...), "env": env})
	}
	return servers
}

func (s *session) begin(ctx context.Context) error {
	if s.request.Goal && s.request.Conversation == "" {
		objective := s.request.Prompt
		if len(objective) > maxObjective {
			objective = s.request.Title + "\nThe whole brief is in " + s.request.BriefFile
		}
		for _, path := range s.request.Images {
			objective += "\nSee the image " + path
		}
		return s.pursue(ctx, object{"action": "set", "objective": objective})
	}
	attachments := []object{}
	for _, path := range s.request.Images {
		attachments = append(attachments, object{"kind": "image", "localPath": path, "filename": filepath.Base(path)})
	}
	s.mark(&s.working, true)
	return s.call(ctx, "session/send", object{"content": s.request.Prompt, "attachments": attachments}, nil)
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
	s.mu.Lock()
	defer s.mu.Unlock()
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

// drive returns when the session has come to rest.
func (s *session) drive(ctx context.Context) error {
	err := s.begin(ctx)
	pursued := s.request.Conversation == ""
	for err == nil || refusedWith(err, sessionBusy) {
		var state projection
		if state, err = s.awaitRest(ctx); err != nil {
			return err
		}
		switch {
		case !s.request.Goal || state.Target == nil || state.Target.Status == "complete":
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
		select {
		case <-s.changed:
		case <-ctx.Done():
			return projection{}, context.Cause(ctx)
		case <-s.peer.Done():
			return projection{}, s.peer.Err()
		}
		s.mu.Lock()
		active := s.working || s.pursuing
		s.mu.Unlock()
		if active {
			continue
		}
		var snapshot struct{ Projection projection }
		if err := s.call(ctx, "session/read", object{"messageLimit": 1}, &snapshot); err != nil || !snapshot.Projection.busy() {
			return snapshot.Projection, err
		}
	}
}

// interrupt lets ZCode end its commands. A goal is paused first, or it would go on.
func (s *session) interrupt(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), harness.Grace)
	defer cancel()
	if s.id == "" {
		return
	}
	if s.request.Goal {
		_ = s.call(ctx, "session/goal", object{"action": "pause"}, nil)
	}
	_ = s.call(ctx, "session/stop", nil, nil) // the process is stopped next in any case
}

type call struct {
	tool  string
	input json.RawMessage
}
