package claude

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"troika/bridges/harness"
	"troika/router/run"
)

// errForgotten is a conversation that Claude Code no longer has.
var errForgotten = errors.New("the conversation is gone")

// errUnheard is a prompt that Claude Code took for one of its own commands, so that no model saw it.
var errUnheard = errors.New("the model never saw the task")

func (a *adapter) Run(ctx context.Context, request run.Request, host run.Host) (run.Result, error) {
	result, err := a.converse(ctx, request, host)
	if errors.Is(err, errUnheard) {
		// Not at first, since the user's own commands and skills start with a slash too.
		request.Prompt = harness.AsWords(request.Prompt)
		result, err = a.converse(ctx, request, host)
	}
	if errors.Is(err, errForgotten) {
		result, err = a.converse(ctx, harness.StartOver(request, host), host)
	}
	return result, harness.Advise(err, a.profile, request)
}

// session is one Claude Code process answering one prompt.
type session struct {
	request run.Request
	host    run.Host
	child   *harness.Child
	// stop interrupts the harness. The first cause given is the run's error.
	stop context.CancelCauseFunc

	asking sync.WaitGroup
	// open holds a context.CancelFunc for each open request, by its id. Claude Code may take one back.
	open sync.Map
	// approved holds the ids of the calls that a person allowed before Claude Code asked.
	approved sync.Map

	ledger    *ledger
	retries   harness.Retries
	streaming message
	limit     rateLimit
	// said is the text of the latest reply. The result lacks it where a hook would not let the turn end.
	said string
	// repeated says that a refused request has had its one retry.
	repeated bool
	// errorKind is Claude Code's name for the latest failed request.
	errorKind string
	// busy is true from a turn's start until its background agents have finished too.
	busy   bool
	result *event
}

func (a *adapter) converse(ctx context.Context, request run.Request, host run.Host) (run.Result, error) {
	prompt, err := promptMessage(request)
	if err != nil {
		return run.Result{}, err
	}
	defer os.RemoveAll(filepath.Join(request.Scratch, privateFolder))
	command, err := a.command(request)
	if err != nil {
		return run.Result{}, err
	}
	child, err := harness.Start(ctx, host, product.Title, command)
	if err != nil {
		return run.Result{}, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	s := &session{request: request, host: host, child: child, stop: stop, ledger: newLedger()}
	defer s.asking.Wait()
	defer child.Close()
	defer stop(nil)
	defer context.AfterFunc(ctx, s.interrupt)()
	go func() {
		s.send(initialize())
		s.send(prompt)
	}()

	for e := range harness.Messages[event](child) {
		s.handle(ctx, e)
		if s.result != nil && (!s.busy || s.result.IsError || ctx.Err() != nil) {
			break
		}
	}
	switch {
	case ctx.Err() != nil:
		return run.Result{}, context.Cause(ctx)
	case s.result == nil:
		return run.Result{}, child.Died()
	case s.result.IsError || s.result.Subtype != "success":
		return run.Result{}, s.failure()
	case s.ledger.unused() && harness.AsWords(request.Prompt) != request.Prompt:
		return run.Result{}, errUnheard
	}
	return run.Result{Answer: cmp.Or(s.result.Result, s.said)}, nil
}

func promptMessage(request run.Request) (object, error) {
	var content []object
	for _, path := range request.Images {
		mediaType, data, err := harness.Image(path)
		if err != nil {
			return nil, err
		}
		content = append(content, object{"type": "image", "source": object{"type": "base64", "media_type": mediaType, "data": data}})
	}
	return userMessage(append(content, object{"type": "text", "text": request.Prompt})), nil
}

func userMessage(content any) object {
	return object{"type": "user", "message": object{"role": "user", "content": content}}
}

// send ignores a failed write: the harness is gone, which the reader finds too.
func (s *session) send(message object) { _ = s.child.Send(message) }

// interrupt has Claude Code end its command, save the conversation and report its usage.
func (s *session) interrupt() {
	time.AfterFunc(harness.Grace, s.child.Stop)
	s.send(object{"type": "control_request", "request_id": "interrupt", "request": object{"subtype": "interrupt"}})
}

func (s *session) handle(ctx context.Context, e *event) {
	switch e.Type {
	case "system":
		s.system(e)
	case "stream_event":
		s.stream(e)
	case "assistant":
		s.assistant(e)
	case "user":
		if e.HookFeedback != nil {
			// A hook that the sandbox refuses a write costs a reply each time, so the user has to see why.
			s.host.Emit(run.Step{Kind: run.Noted, Text: harness.Excerpt(e.Message.Content.text()), Failed: true})
		}
		for _, block := range e.Message.Content {
			if block.Type == "tool_result" {
				s.host.Emit(run.Step{Kind: run.ToolResult, Call: block.Call, Text: harness.Excerpt(block.Content.text()), Failed: block.IsError})
			}
		}
	case "control_request":
		ctx, withdraw := context.WithCancel(ctx)
		s.open.Store(e.RequestID, withdraw)
		s.asking.Go(func() {
			defer withdraw()
			defer s.open.Delete(e.RequestID)
			s.answer(ctx, e.RequestID, e.Request)
		})
	case "control_cancel_request":
		if withdraw, ok := s.open.Load(e.RequestID); ok {
			withdraw.(context.CancelFunc)()
		}
	case "rate_limit_event":
		s.limit = e.Limit
		s.host.Quota(e.Limit.quota())
	case "result":
		s.result = e
		s.ledger.settle(e.Used)
		s.host.Spend(s.ledger.total())
		// Claude Code does not repeat a refused request that carried Troika's key.
		if e.ResultStatus == http.StatusUnauthorized && ctx.Err() == nil && !s.repeated {
			s.result, s.repeated = nil, true
			go s.send(userMessage("Continue."))
		}
	}
}

func (s *session) system(e *event) {
	switch e.Subtype {
	case "init":
		s.host.Remember(e.SessionID)
	case "session_state_changed":
		s.busy = e.State != "idle"
	case "model_fallback":
		s.host.Emit(run.Step{Kind: run.Noted, Text: harness.Line(e.Content)})
	case "compact_boundary":
		s.host.Emit(run.Step{Kind: run.Noted, Text: "Claude Code compacted its conversation."})
	case "api_retry":
		text := "the connection failed"
		if e.Status != 0 {
			text = fmt.Sprintf("HTTP %d, %s", e.Status, e.Error)
		}
		if err := s.retries.Note(s.host, product.Title, s.withReset(harness.Retried(e.Status, text)), time.Duration(e.Delay)*time.Millisecond); err != nil {
			s.stop(err)
		}
	}
}

// stream counts a reply. Only the stream's end has the true output count.
func (s *session) stream(e *event) {
	switch e.Event.Type {
	case "message_start":
		s.streaming, s.said, s.retries, s.repeated = e.Event.Message, "", harness.Retries{}, false
		s.ledger.count(s.streaming.ID, s.streaming.Model, s.streaming.Usage)
	case "message_delta":
		s.ledger.count(s.streaming.ID, s.streaming.Model, e.Event.Usage)
		s.host.Spend(s.ledger.total())
	}
}

func (s *session) assistant(e *event) {
	if e.Message.Model == synthetic {
		s.errorKind = e.Error
		return
	}
	if e.Message.ID != s.streaming.ID {
		// A sub-agent's replies are not streamed. Each block comes as a message, with the same usage.
		s.retries = harness.Retries{}
		if s.ledger.count(e.Message.ID, e.Message.Model, e.Message.Usage) {
			s.host.Spend(s.ledger.total())
		}
	}
	for _, block := range e.Message.Content {
		switch {
		case block.Type == "tool_use":
			s.host.Emit(run.Step{Kind: run.Called, Call: block.ID, Tool: harness.ToolName(block.Name), Text: Account(s.request.Tree, block.Name, block.Input)})
		case strings.TrimSpace(block.Text) != "":
			if e.Message.ID == s.streaming.ID {
				s.said = block.Text
			}
			s.host.Emit(run.Step{Kind: run.Said, Text: block.Text})
		case strings.TrimSpace(block.Thinking) != "":
			s.host.Emit(run.Step{Kind: run.Thought, Text: block.Thinking})
		}
	}
}

// failure explains a result that is an error, whatever its subtype says.
func (s *session) failure() error {
	text := cmp.Or(s.result.Result, strings.Join(s.result.Errors, "; "), s.result.Subtype)
	if s.request.Conversation != "" && strings.Contains(text, "No conversation found") {
		return errForgotten
	}
	failure := cmp.Or(harness.Classify(s.result.ResultStatus, text), harness.Classify(0, s.errorKind))
	switch s.result.Subtype {
	case "error_max_turns":
		return run.TurnLimit(s.request.MaxTurns)
	case "error_max_budget_usd":
		failure = &run.Failure{Cause: run.Limit}
	}
	if failure == nil {
		return harness.Failed(product.Title, 0, text)
	}
	failure.Message = harness.Line(text)
	return harness.Explain(product.Title, s.withReset(failure))
}

func (s *session) withReset(failure *run.Failure) *run.Failure {
	if failure.Cause == run.Quota && s.limit.Status == "rejected" {
		failure.ResetAt = s.limit.quota().ResetAt
	}
	return failure
}
