package router

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"troika/credentials"
	"troika/credentials/environ"
	"troika/router/artifact"
	"troika/router/clock"
	"troika/router/config"
	"troika/router/memory"
	"troika/router/run"
	"troika/router/store"
	"troika/router/task"
	"troika/worktree"
	"troika/worktree/land"
	"troika/worktree/sandbox"
)

// ampleTurns fills {{MAX_TURNS}} when there is no cap, since a program may take 0 at its word.
const ampleTurns = 1000

// Attachment equips one run of a harness before it starts, as the meter and the
// toolbox do. detach, which may be nil, is called once the harness has gone.
type Attachment func(ctx context.Context, launch *Launch) (detach func(), err error)

// Launch is a run about to start. An attachment may change Request and Policy, and wrap Host.
type Launch struct {
	Request run.Request
	Policy  sandbox.Policy
	Host    run.Host

	Task     task.ID
	Repo     *worktree.Repo
	Config   *config.Config
	Settings config.Adapter
	Profile  run.Profile
	// Env is the sender's, with the configured proxy.
	Env environ.Env
	// Toolbox says that the matched rule, or else the adapter, opts in.
	Toolbox bool
	// Workbench describes the tree to the toolbox. Artifacts is the attempt's folder of them.
	Workbench func() Workbench
	Artifacts string
	// Secrets learns the credentials that an attachment reads.
	Secrets *credentials.Masker
	// Stop ends the run with a cause. Record changes the stored attempt.
	Stop   func(cause error)
	Record func(change func(*task.Attempt))
}

// dispatch gives the harness its prompt and waits for its answer. A harness that
// was stopped to wait for a person is resumed with what they said.
func (a *attempt) dispatch(ctx context.Context) error {
	record, err := a.record()
	if err != nil {
		return err
	}
	if a.profile.Outside {
		a.outlastEngine()
	} else if record.Attempt(a.number).Outcome != task.OutcomeInterrupted {
		// Only a crash leaves artifacts unread. Any others were committed, and are no result of this run.
		if err := artifact.Clear(a.tree.Path); err != nil {
			return err
		}
	}
	sent := len(record.Private.FollowUps)
	a.change(func(stored *task.Attempt) { stored.Outcome, stored.Error = "", "" })
	limit := time.Duration(record.Private.Limits.TimeoutSec) * time.Second
	timeout := &clock.Timer{Limit: limit}

	var granted *grant
	for {
		// Others may have spent the budget while this one queued or waited, or the user barred its vendor.
		if err := a.mayRun(a.profile); err != nil {
			return err
		}
		session := &session{attempt: a, granted: granted, started: time.Now()}
		result, err := session.run(ctx, record, timeout)
		if session.suspended == nil || ctx.Err() != nil {
			return a.receive(record, sent, session, result, err)
		}
		if err := a.collect(ctx); err != nil {
			return err
		}
		if granted, err = session.suspended(ctx); err != nil {
			return err
		}
		if err := a.activity.work(ctx, task.Running); err != nil {
			return err
		}
		if record, err = a.record(); err != nil {
			return err
		}
		record.Private.Delivered, sent = sent, len(record.Private.FollowUps)
	}
}

// run is one process of the harness, from its brief to its end.
func (s *session) run(ctx context.Context, record *store.Record, timeout *clock.Timer) (run.Result, error) {
	ctx, s.end = context.WithCancelCause(ctx)
	defer s.end(nil)
	s.ended = ctx
	timeout.Expire = func() { s.end(limitReached("the time limit of %s ran out", timeout.Limit)) }
	slot, release := s.numbers.Take()
	defer release()
	if err := s.prepare(ctx, record, slot); err != nil {
		return run.Result{}, err
	}
	for _, attach := range s.options.Attachments {
		detach, err := attach(ctx, s.launch)
		if err != nil {
			return run.Result{}, err
		}
		if detach != nil {
			defer detach()
		}
	}
	if s.profile.Outside {
		return run.Result{}, s.runOutside(ctx, record, timeout)
	}
	if err := writeBrief(s.tree.Path, s.launch.Request.Prompt); err != nil {
		return run.Result{}, fmt.Errorf("write the brief: %w", err)
	}

	s.silence = &clock.Timer{Limit: time.Duration(s.config.StallSec) * time.Second, Expire: func() {
		s.end(&run.Failure{Cause: run.Transient, Message: fmt.Sprintf(
			"%s gave no sign of life for %s and was stopped; `troika resume` continues it, and stall_sec sets the limit", s.profile.Title, s.silence.Limit)})
	}}
	defer s.activity.time(timeout, s.silence)()

	s.dispatched = true
	settingsChanged := sandbox.WatchSettings(s.launch.Policy)
	result, err := s.harness.Run(ctx, s.launch.Request, s.launch.Host)
	if warning := settingsChanged(); warning != "" {
		s.notify(warning)
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	} else if err != nil {
		s.explainDenial(s.launch.Policy, err.Error())
	}
	return result, err
}

// prepare builds the request and the confinement for one run.
func (s *session) prepare(ctx context.Context, record *store.Record, slot int) error {
	stored := record.Attempt(s.number)
	s.spentBefore, s.turnsBefore, s.maxTurns = stored.Cost, stored.Turns, record.Private.Limits.MaxTurns
	scratch := s.scratch(s.id, s.number)
	if err := os.MkdirAll(scratch, 0o700); err != nil {
		return err
	}
	trusted, err := s.trustsTree()
	if err != nil {
		return err
	}
	request := run.Request{
		RunID: string(s.id), Title: record.Title, Prompt: s.brief(record), Images: record.Private.Images,
		BriefFile: filepath.Join(s.tree.Path, worktree.BriefFile), Model: s.model, Conversation: stored.Conversation,
		Tree: s.tree.Path, Checkout: s.repo.Root, Scratch: scratch, MaxTurns: s.maxTurns,
		ReadOnly: s.readOnly, Goal: record.Options.Goal, Trusted: trusted, Confined: sandbox.Available().Confines(),
	}
	if stored.Conversation != "" {
		request.Images = nil // it has seen them
	}
	if s.granted != nil && record.Private.Delivered < len(record.Private.FollowUps) {
		request.Prompt = s.prompt + "\n\n" + request.Prompt // a message sent while it was parked must not hide the answer
	}
	if s.profile.Outside {
		request.Prompt += reportingTerms(s.id, request.Tree)
	}
	vars := map[string]string{
		"PROMPT_CONTENT": request.Prompt, "MODEL": request.Model,
		"RUN_ID": request.RunID, "TASK_TITLE": request.Title, "MAX_TURNS": strconv.Itoa(cmp.Or(request.MaxTurns, ampleTurns)),
	}
	request.Expand, request.Conceal, request.Env = s.expander(ctx, s.site, vars), s.secrets.Add, s.proxied(s.profile.Name)
	maps.Copy(vars, folderVars(request.Tree))
	settings := s.config.Adapters[s.profile.Name]
	settings.Network = s.network(s.profile.Name)
	if request.BaseURL, err = request.Expand(settings.BaseURL); err != nil {
		return err
	}
	if request.APIKey, err = request.Expand(settings.APIKey); err != nil {
		return err
	}
	s.secrets.Add(request.APIKey)
	vars["BASE_URL"], vars["API_KEY"] = request.BaseURL, request.APIKey

	policy := s.harnessPolicy(s.site, s.candidates, s.profile, s.tree.Path, scratch)
	policy.ReadOnlyTree = s.readOnly
	policy.Read = append(policy.Read, record.Private.Images...)
	policy.Read = append(policy.Read, memory.In(s.repo.Data).Folder())
	withSlot(&policy, slot)
	s.launch = &Launch{
		Request: request, Policy: policy, Host: s,
		Task: s.id, Repo: s.repo, Config: &s.config.Config, Settings: settings, Profile: s.profile, Env: policy.Env,
		Toolbox:   *cmp.Or(record.Private.Limits.Toolbox, &settings.Toolbox),
		Workbench: func() Workbench { return s.workbench(s.site, s.candidates, s.tree.Path) }, Artifacts: stored.Artifacts, Secrets: &s.secrets,
		Stop: s.end, Record: func(change func(*task.Attempt)) { s.change(change) },
	}
	return nil
}

// receive takes in the harness's answer, and whatever it wrote as artifacts.
func (a *attempt) receive(record *store.Record, sent int, s *session, result run.Result, failure error) error {
	a.repo.Replenish()
	if s.launch == nil || a.profile.Outside && s.arrived == nil {
		return failure
	}
	before := record.Attempt(a.number).Revision
	if s.arrived != nil {
		before, sent = s.handover.Files, s.handover.FollowUps
	}
	summary, err := s.readReport(before)
	if failure == nil {
		failure = err
	}
	if summary == "" {
		summary = result.Answer
	}
	summary = a.job.event(a.id, task.EventSaid, strings.TrimSpace(land.Printable(summary))).Text
	keep := a.repairing || summary == ""
	a.prompt, a.repairing, a.inherits = "", false, 0
	a.set(func(r *store.Record) {
		stored := r.Attempt(a.number)
		if !keep {
			stored.Summary = summary
		}
		// A message that never reached the model is sent again.
		if failure == nil || !slices.Contains([]run.Cause{run.Login, run.Quota, run.Transient}, causeOf(failure)) && s.turns() > 0 {
			stored.FollowUps += sent - r.Private.Delivered
			r.Private.Delivered = sent
		}
		if s.arrived != nil {
			closeHandover(r, a.number, failure == nil)
		}
	})
	if s.arrived != nil {
		return cmp.Or(failure, artifact.Clear(a.tree.Path))
	}
	return failure
}
