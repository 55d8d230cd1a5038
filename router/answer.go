package router

import (
	"context"
	"slices"
	"strings"

	"troika/router/approval"
	"troika/router/config"
	"troika/router/store"
	"troika/router/task"
)

// Scope is how far an approval reaches beyond the request itself.
type Scope string

// The scopes of an approval. The zero value allows the request once.
const (
	// Always stores the request's narrow rules for this repository.
	Always Scope = "always"
	// Sandboxed allows every command inside the sandbox, for this task.
	Sandboxed Scope = "sandboxed"
)

// AnswerRequest settles a pending request.
type AnswerRequest struct {
	// Ref names the request, or the task that waits for it.
	Ref
	approval.Answer
	Scope Scope `json:"scope,omitempty"`
}

// Answer settles a request and returns its task. The first answer wins; a later
// one fails as Stale and says who answered.
func (s *Service) Answer(ctx context.Context, caller Caller, request AnswerRequest) (task.Task, error) {
	id, err := s.findRequest(ctx, caller, request.Ref)
	if err != nil {
		return task.Task{}, err
	}
	q, err := s.answerOne(caller, id, request)
	if err != nil {
		return task.Task{}, err
	}
	for _, twin := range s.questionsOn(q.asker.topic) {
		_, _ = s.answerOne(caller, twin, request) // it fails when that one was settled meanwhile
	}
	return s.view(q.asker.job.root().id)
}

// questionsOn returns the open requests that ask the same thing, as tasks sent side by side do.
func (s *Service) questionsOn(topic string) (ids []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for id, q := range s.questions {
		if topic != "" && q.asker.topic == topic {
			ids = append(ids, id)
		}
	}
	return ids
}

func (s *Service) answerOne(caller Caller, id string, request AnswerRequest) (*question, error) {
	defer s.locks.Lock(id)()
	s.mu.Lock()
	q := s.questions[id]
	s.mu.Unlock()
	if q == nil {
		return nil, s.whyNotPending(id)
	}
	if q.Kind == approval.Question && request.Allow && strings.TrimSpace(request.Text) == "" {
		return nil, Errorf(Invalid, "this is a question, so it needs words: answer it with `troika reply`")
	}
	if vet := q.asker.vet; vet != nil {
		if err := vet(request.Answer); err != nil {
			return nil, err
		}
	}
	if request.Allow {
		if err := q.widen(request.Scope); err != nil {
			return nil, err
		}
	}

	j, settled := q.asker.job, q.Approval
	settled.Answer, settled.By, settled.Via = &approval.Answer{Allow: request.Allow, Text: s.Mask(request.Text)}, caller.Who, caller.Via
	if err := s.store.PutApproval(settled); err != nil {
		return nil, err
	}
	s.forgetQuestion(id)
	logged := s.event(j.id, task.EventAnswered, strings.TrimSpace(q.Detail+"\n"+request.Text))
	logged.Call, logged.Tool, logged.Failed, logged.By = id, q.Tool, !request.Allow, caller.Who+", "+caller.Via
	j.log(logged)
	// The task stops waiting before this returns, or a `wait` straight after it would end at once.
	q.asker.become(task.Running, nil)
	request.ByPerson = true
	q.answered <- request.Answer
	return q, nil
}

// findRequest returns the id of the request that ref names, directly or through its task.
func (s *Service) findRequest(ctx context.Context, caller Caller, ref Ref) (string, error) {
	record, err := s.find(ctx, caller, ref, task.Waiting)
	if CodeOf(err) == NotFound && ref.ID != "" {
		if requests, _ := s.store.Approvals(ref.ID); len(requests) == 1 {
			return requests[0].ID, nil
		}
	}
	if err != nil {
		return "", err
	}
	if record.Approval == nil {
		return "", Errorf(Stale, "task %s is in state %s and has no request waiting", record.ID, record.State)
	}
	return record.Approval.ID, nil
}

func (s *Service) whyNotPending(id string) error {
	requests, err := s.store.Approvals(id)
	if err != nil {
		return err
	}
	if len(requests) == 0 || requests[0].Answer == nil {
		return Errorf(Stale, "that request was withdrawn, since its harness has stopped")
	}
	verb := "denied"
	if requests[0].Answer.Allow {
		verb = "allowed"
	}
	return Errorf(Stale, "that request was already %s by %s (%s)", verb, requests[0].By, requests[0].Via)
}

// widen stores what a scope allows from now on.
func (q *question) widen(scope Scope) error {
	j := q.asker.job
	switch {
	case scope == "":
		return nil
	case scope == Sandboxed && q.Sandboxed:
		return j.root().update(func(r *store.Record) { r.Private.Sandboxed = true })
	case scope == Always && len(q.Always) > 0:
		file := localConfigFile(j.repo)
		defer j.locks.Lock(file)()
		local, err := config.Read(file)
		if err != nil {
			return err
		}
		rules := slices.Compact(slices.Sorted(slices.Values(slices.Concat(local.Approvals.Allow, q.Always))))
		return config.Set(file, map[string]any{"approvals.allow": rules})
	}
	return Errorf(Invalid, "this request can only be allowed once")
}
