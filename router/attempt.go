package router

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"strconv"
	"time"

	"troika/router/artifact"
	"troika/router/route"
	"troika/router/run"
	"troika/router/store"
	"troika/router/task"
	"troika/worktree"
	"troika/worktree/diff"
)

// attempt is one pair at work on a task.
type attempt struct {
	*job
	number   int
	model    string
	harness  run.Harness
	profile  run.Profile
	activity *activity
	tree     *worktree.Tree

	// prompt is Troika's own next message to the harness, if it has one.
	prompt    string
	mayRepair bool
	repairing bool
	// inherits is the attempt whose files this one was handed, or 0.
	inherits int
	// dispatched says that the harness was reached, so a failure may be its own.
	dispatched bool
	// fresh says that the attempt has not yet taught the learner anything.
	fresh bool
}

func (j *job) attempt(stored task.Attempt) (*attempt, error) {
	harness, err := j.harness(stored.Adapter)
	if err != nil {
		return nil, err
	}
	a := &attempt{
		job: j, number: stored.Number, model: stored.Model, harness: harness, profile: harness.Profile(),
		activity: &activity{job: j, adapter: stored.Adapter},
	}
	if a.profile.Outside {
		a.activity.places = 1 // a busy program may drop a second message
	}
	return a, nil
}

// addAttempt records a new attempt, and makes it the one on show.
func (j *job) addAttempt(decision route.Decision, harness run.Harness) (*attempt, error) {
	profile := harness.Profile()
	stored := task.Attempt{
		Adapter: decision.Adapter, Model: decision.Model, Vendor: profile.Vendor, Billing: profile.Billing,
		Reason: decision.Reason, Checks: []task.Check{}, Started: time.Now(),
	}
	routed := j.event(j.id, task.EventRouted, decision.Reason)
	routed.Tool = decision.String()
	events := []task.Event{routed}
	err := j.update(func(r *store.Record) {
		stored.Number = len(r.Attempts) + 1
		stored.Base, stored.Revision = r.Base, r.Base.Files
		stored.Artifacts = j.folder(j.id, strconv.Itoa(stored.Number), "artifacts")
		r.Attempts, r.Chosen = append(r.Attempts, stored), stored.Number
		r.Private.Fingerprint, r.Private.Limits = decision.Fingerprint, decision.Limits
		events[0].Attempt = stored.Number
	}, events...)
	if err != nil {
		return nil, err
	}
	a, err := j.attempt(stored)
	if err != nil {
		return nil, err
	}
	a.mayRepair, a.fresh = decision.Repair, true
	return a, nil
}

// owner names an attempt's tree and saved work.
func owner(id task.ID, number int) string { return fmt.Sprintf("%s-%d", id, number) }

func (a *attempt) stored() (task.Attempt, error) {
	record, err := a.record()
	if err != nil {
		return task.Attempt{}, err
	}
	return *record.Attempt(a.number), nil
}

// change alters the stored attempt. A failure stops the job.
func (a *attempt) change(change func(*task.Attempt), events ...task.Event) {
	a.set(func(r *store.Record) { change(r.Attempt(a.number)) }, events...)
}

func (a *attempt) event(kind task.EventKind, text string) task.Event {
	event := a.job.event(a.id, kind, text)
	event.Attempt = a.number
	return event
}

// fork gives the attempt its tree: the one that it had, or a new one with its saved files.
func (a *attempt) fork(ctx context.Context) error {
	if err := a.affordable(a.profile); err != nil {
		return err
	}
	if err := a.activity.work(ctx, task.Running); err != nil || a.tree != nil {
		return err
	}
	stored, err := a.stored()
	if err != nil {
		return err
	}
	var place worktree.Fork
	if a.profile.StableTree {
		place.Stable = a.profile.Name
	} else if a.number == 1 && !a.profile.Outside {
		place.Lane = a.lane
	}
	if a.tree, err = treeOf(ctx, a.site, a.id, stored, place); err != nil {
		return fmt.Errorf("make a working tree: %w", err)
	}
	a.change(func(stored *task.Attempt) {
		moveTo(stored, a.tree)
		stored.Sandbox = confinement(a.profile)
	})
	return a.setUp(ctx, a.tree)
}

// treeOf returns an attempt's tree. If it has none, one is made where fork says.
func treeOf(ctx context.Context, at *site, id task.ID, stored task.Attempt, fork worktree.Fork) (*worktree.Tree, error) {
	fork.Owner, fork.Base, fork.Files, fork.Copy = owner(id, stored.Number), stored.Base, stored.Revision, at.config.Copy
	tree, err := at.repo.Tree(ctx, fork.Owner)
	if errors.Is(err, worktree.ErrNoTree) {
		return at.repo.Fork(ctx, fork)
	}
	return tree, err
}

func moveTo(stored *task.Attempt, tree *worktree.Tree) {
	if stored.Worktree != tree.Path {
		// A harness finds its conversations by folder.
		stored.Worktree, stored.Conversation = tree.Path, ""
	}
}

// collect saves the tree's files. It runs to the end even when the task is being stopped.
func (a *attempt) collect(ctx context.Context) error {
	err := a.capture(context.WithoutCancel(ctx), a.repo, a.tree, a.id, a.number)
	if err != nil {
		err = fmt.Errorf("could not save the work, which is still in %s (%w): %w", a.tree.Path, err, errInterrupted)
		a.stop(err)
	}
	return err
}

// capture records a tree's files as an attempt's revision.
func (s *Service) capture(ctx context.Context, repo *worktree.Repo, tree *worktree.Tree, id task.ID, number int) error {
	revision, err := tree.Capture(ctx)
	if err != nil {
		return err
	}
	return s.revise(ctx, repo, id, number, revision)
}

// revise makes revision an attempt's work. Checks of other files no longer speak for it.
func (s *Service) revise(ctx context.Context, repo *worktree.Repo, id task.ID, number int, revision worktree.Revision) error {
	record, err := s.store.Get(id)
	if err != nil || record.Attempt(number).Revision == revision {
		return err
	}
	files, err := s.changedFiles(ctx, work{repo, record, string(record.Attempt(number).Base.Files), string(revision)})
	if err != nil {
		return err
	}
	_, err = s.store.Update(id, func(r *store.Record) error {
		stored := r.Attempt(number)
		stored.Revision, stored.Change = revision, diff.Sum(files)
		stored.Checkpoints = append(stored.Checkpoints, revision)
		stored.Checks, stored.Verdict, stored.Findings = []task.Check{}, "", nil
		return nil
	})
	return err
}

// repair has the harness mend its own work, once.
func (a *attempt) repair(prompt string) {
	a.prompt, a.mayRepair, a.repairing = prompt, false, true
	a.change(func(stored *task.Attempt) { stored.Repairs++ }, a.event(task.EventNoted, "Asking "+a.profile.Title+" to repair its change."))
}

// conclude records how the attempt ended, writes its artifacts and learns from it.
func (a *attempt) conclude(failure error) {
	var events []task.Event
	message := a.explain(failure)
	if failure != nil && !errors.Is(failure, errCancelled) {
		noted := a.event(task.EventNoted, message)
		noted.Failed = true
		events = append(events, noted)
	}
	a.set(func(r *store.Record) {
		r.Private.Blameless = slices.DeleteFunc(r.Private.Blameless, func(number int) bool { return number == a.number })
		if !a.dispatched || causeOf(failure) == run.Transient {
			r.Private.Blameless = append(r.Private.Blameless, a.number)
		}
		stored := r.Attempt(a.number)
		stored.Outcome, stored.Error = outcomeOf(failure), message
		stored.WorkedMS += a.activity.takeWorked().Milliseconds()
	}, events...)
	record, err := a.record()
	if err == nil {
		err = errors.Join(a.writeArtifacts(a.repo, record, a.number), a.restAdapter(a.profile.Name, failure))
	}
	if err == nil && a.fresh && !a.readOnly {
		err = a.learnFromAttempt(a.repo, record, a.number)
	}
	if a.fresh = false; err != nil {
		slog.Error("conclude an attempt", "task", a.id, "error", err)
		a.notify("The attempt's files could not all be written: " + err.Error())
	}
}

// explain words a failure for the user, with the next step where there is one.
func (a *attempt) explain(failure error) string {
	switch {
	case failure == nil:
		return ""
	case causeOf(failure) == run.Login:
		return clip(a.Mask(failure.Error()), 2000) + "; after that, `troika resume` goes on"
	}
	return clip(a.Mask(failure.Error()), 2000)
}

func outcomeOf(failure error) task.Outcome {
	switch {
	case failure == nil:
		return task.OutcomeSuccess
	case errors.Is(failure, errChecksFailed):
		return task.OutcomeChecksFailed
	case errors.Is(failure, errCancelled):
		return task.OutcomeCancelled
	case errors.Is(failure, errInterrupted):
		return task.OutcomeInterrupted
	}
	byCause := map[run.Cause]task.Outcome{run.Login: task.OutcomeLogin, run.Quota: task.OutcomeQuota, run.Limit: task.OutcomeLimit}
	return cmp.Or(byCause[causeOf(failure)], task.OutcomeError)
}

func (s *Service) writeArtifacts(repo *worktree.Repo, record *store.Record, number int) error {
	stored := *record.Attempt(number)
	if err := os.MkdirAll(stored.Artifacts, 0o700); err != nil {
		return err
	}
	var unread error
	events := func(yield func(task.Event) bool) {
		for event, err := range s.store.Events(record.ID) {
			if unread = err; err != nil || (event.Attempt == 0 || event.Attempt == number) && !yield(event) {
				return
			}
		}
	}
	err := artifact.Write(stored.Artifacts, stored, events, func(w io.Writer) error {
		return s.writePatch(context.Background(), work{repo, record, string(stored.Base.Files), string(stored.Revision)}, w)
	})
	return errors.Join(err, unread)
}
