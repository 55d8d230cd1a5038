package router

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"troika/router/approval"
	"troika/router/config"
	"troika/router/excerpt"
	"troika/router/task"
	"troika/worktree/sandbox"
)

// question is a request while it waits for a person.
type question struct {
	task.Approval
	asker *activity
	// answered receives the one answer.
	answered chan approval.Answer
}

// grant is an answer given while the harness was parked. It settles the same request, once.
type grant struct {
	request approval.Request
	answer  approval.Answer
}

// Ask settles a harness's request by the rules, or else waits for a person.
func (s *session) Ask(ctx context.Context, request approval.Request) (approval.Answer, error) {
	s.Alive()
	defer s.Alive()
	s.asks.Lock()
	defer s.asks.Unlock()
	if s.ended.Err() != nil {
		return approval.Answer{}, context.Cause(s.ended)
	}
	if g := s.granted; g != nil && g.request.Kind == request.Kind && g.request.Detail == request.Detail && g.request.Patch == request.Patch {
		s.granted = nil
		return g.answer, nil
	}
	policy, err := s.approvalPolicy()
	if err != nil {
		return approval.Answer{}, err
	}
	verdict, reason := policy.Decide(request)
	if request.Kind == approval.Dispatch && s.launch.Settings.Unattended {
		verdict, reason = approval.Allow, "the adapter is unattended"
	}
	if verdict == approval.Ask {
		return s.askPerson(ctx, request)
	}
	if verdict == approval.Allow && request.Routine {
		return approval.Answer{Allow: true}, nil // nothing was really asked
	}
	logged := s.event(task.EventAnswered, request.Detail)
	logged.Tool, logged.Failed, logged.By = s.Mask(request.Tool), verdict == approval.Deny, "rule: "+s.Mask(strings.TrimPrefix(reason, "rule: "))
	s.log(logged)
	if verdict == approval.Deny {
		return approval.Answer{Text: "Refused by the user's rules: " + reason}, nil
	}
	return approval.Answer{Allow: true}, nil
}

func (s *session) approvalPolicy() (approval.Policy, error) {
	record, err := s.root().record()
	if err != nil {
		return approval.Policy{}, err
	}
	// "Always allow" counts at once, for every running task.
	local, err := config.Read(localConfigFile(s.repo))
	if err != nil {
		return approval.Policy{}, err
	}
	policy := approval.Policy{Rules: s.approvalRules(), Tree: s.tree.Path, Checkout: s.repo.Root, Sandboxed: record.Private.Sandboxed && s.confined(), ReadOnly: s.readOnly}
	policy.Rules.Allow = slices.Concat(policy.Rules.Allow, local.Approvals.Allow)
	for _, check := range s.config.Checks {
		policy.Checks = append(policy.Checks, check.Run)
	}
	return policy, nil
}

func (a *attempt) confined() bool { return !a.profile.Outside && sandbox.Available().Confines() }

func (s *session) askPerson(ctx context.Context, request approval.Request) (approval.Answer, error) {
	s.change(func(stored *task.Attempt) { stored.Approvals++ })
	q := s.activity.offer(task.Approval{
		Attempt: s.number, Request: request, Always: approval.Narrow(request), Sandboxed: request.Kind == approval.Command && s.confined(),
	})
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.ended, cancel)()
	answer, parked, err := q.waitUntil(ctx, s.parkAfter())
	if !parked {
		// Also after a withdrawn request, which the harness may outlive.
		return answer, cmp.Or(s.activity.work(s.ended, task.Running), err)
	}
	s.note("%s has waited long, so it is parked until you answer.", s.profile.Title)
	s.suspend(func(ctx context.Context) (*grant, error) {
		answer, err := q.wait(ctx)
		s.prompt = answerPrompt(request, answer)
		return &grant{request, answer}, err
	})
	return approval.Answer{}, errSuspended
}

// ask puts one of Troika's own questions to the user.
func (a *activity) ask(request approval.Request) *question {
	return a.offer(task.Approval{Request: request})
}

// offer stores a request and makes the task wait for it.
func (a *activity) offer(request task.Approval) *question {
	j := a.job
	request.ID, request.Task, request.Asked = newID(), j.id, time.Now()
	request.Request = j.maskRequest(request.Request)
	// A rule is stored as text, so one that holds a secret is not offered.
	if slices.ContainsFunc(request.Always, func(rule string) bool { return j.Mask(rule) != rule }) {
		request.Always = nil
	}
	q := &question{Approval: request, asker: a, answered: make(chan approval.Answer, 1)}
	asked := j.event(j.id, task.EventAsked, request.Detail)
	asked.Attempt, asked.Call, asked.Tool = request.Attempt, request.ID, request.Tool
	_ = j.stopOn(j.store.PutApproval(request))
	j.log(asked)

	defer j.locks.Lock(q.ID)() // an answer waits until the task shows the request
	j.mu.Lock()
	j.questions[q.ID] = q
	j.mu.Unlock()
	a.become(task.Waiting, q)
	return q
}

// maskRequest returns a request as it may be stored and shown. What is to be allowed is never cut.
func (s *Service) maskRequest(request approval.Request) approval.Request {
	const longestPatch = 1 << 20
	request.Paths, request.Options = slices.Clone(request.Paths), slices.Clone(request.Options)
	request.Patch = excerpt.Clip(request.Patch, longestPatch)
	for _, text := range []*string{&request.Tool, &request.Detail, &request.Dir, &request.Reason, &request.Patch} {
		*text = s.Mask(*text)
	}
	for _, list := range [][]string{request.Paths, request.Options} {
		for i, text := range list {
			list[i] = s.Mask(text)
		}
	}
	return request
}

// wait returns the answer. If ctx ends first, the request is withdrawn.
func (q *question) wait(ctx context.Context) (approval.Answer, error) {
	answer, _, err := q.waitUntil(ctx, nil)
	return answer, err
}

func (q *question) waitUntil(ctx context.Context, patience <-chan time.Time) (answer approval.Answer, timedOut bool, err error) {
	select {
	case answer = <-q.answered:
		return answer, false, nil
	case <-patience:
		return answer, true, nil
	case <-ctx.Done():
		q.withdraw()
		return answer, false, context.Cause(ctx)
	}
}

func (q *question) withdraw() {
	j := q.asker.job
	defer j.locks.Lock(q.ID)()
	j.forgetQuestion(q.ID)
}

func (s *Service) forgetQuestion(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.questions, id)
}
