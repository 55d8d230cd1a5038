package router

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"troika/router/check"
	"troika/router/config"
	"troika/router/store"
	"troika/router/task"
	"troika/worktree"
	"troika/worktree/diff"
	"troika/worktree/sandbox"
)

var errTimedOut = errors.New("timed out")

// check runs the checks on the attempt's change. The diff can be read meanwhile.
func (a *attempt) check(ctx context.Context, repaired bool) error {
	stored, err := a.stored()
	if err != nil {
		return err
	}
	unchanged := stored.Revision == stored.Base.Files && len(a.vital) == 0
	if unchanged && repaired {
		// Nothing fails any more, but neither is the task done.
		return fmt.Errorf("%w; the repair took the whole change back", errChecksFailed)
	}
	if unchanged || len(a.config.Checks) == 0 {
		return nil
	}
	if err := a.activity.work(ctx, task.Checking); err != nil {
		return err
	}
	results, err := a.runChecks(ctx, a.activity, a.number, a.tree, stored.Base, stored.Revision)
	if err != nil {
		return err
	}
	verdict := check.Verdict(results)
	if slices.ContainsFunc(results, func(result task.Check) bool { return !result.OK && slices.Contains(a.vital, result.Command) }) {
		verdict = task.Rejected
	}
	a.change(func(stored *task.Attempt) { stored.Checks, stored.Verdict = results, verdict })
	if verdict == task.Rejected {
		return checksFailed(results)
	}
	return nil
}

// awaitChecks gives up the activity's slot while it waits for its turn. It takes none
// afterwards: the turn is limit enough, and would lie unused behind every queued task.
// A landing has no activity, and so nothing to give up.
func (a *activity) awaitChecks(waiting bool) {
	switch {
	case a == nil:
	case waiting:
		a.become(inLine, nil)
	default:
		a.become(task.Checking, nil)
	}
}

func checksFailed(results []task.Check) error {
	var commands []string
	for _, result := range results {
		if !result.OK && !result.RedOnBase {
			commands = append(commands, "`"+result.Command+"`")
		}
	}
	return fmt.Errorf("%w: %s", errChecksFailed, strings.Join(commands, ", "))
}

func (j *job) checked(result task.Check, attempt int) task.Event {
	event := j.event(j.id, task.EventChecked, result.Output)
	event.Attempt, event.Tool, event.Failed = attempt, result.Command, !result.OK
	return event
}

// runChecks judges files against their base, and logs the results as those of an attempt, or of
// none for 0. The files are in tree, or else get a tree of their own.
func (j *job) runChecks(ctx context.Context, checker *activity, attempt int, tree *worktree.Tree, base worktree.Base, files worktree.Revision) ([]task.Check, error) {
	paths, err := j.pathsFor(ctx, j.config.Checks, base.Files, files)
	if err != nil {
		return nil, err
	}
	changed, release := j.subject(tree, base, files)
	defer release()
	unchanged, releaseBase := j.subject(nil, base, base.Files)
	defer releaseBase()
	suite := check.Suite{
		Repo: repoKey(j.repo), Checks: j.config.Checks, Changed: paths, Change: changed, Base: unchanged, Vital: j.vital,
		Setting: fmt.Sprint(j.config.Setup, j.config.Copy, j.config.Sandbox, j.Env.Get("PATH")),
		Report:  func(result task.Check) { j.log(j.checked(result, attempt)) },
		Waits:   checker.awaitChecks,
	}
	return j.checks.Run(ctx, suite)
}

// unrunChecks returns those of the checks that the task's change calls for, and that came after its verdict.
func (j *job) unrunChecks(ctx context.Context, checks []config.Check, record *store.Record) ([]string, error) {
	paths, err := j.pathsFor(ctx, checks, record.Base.Files, record.Revision)
	if err != nil {
		return nil, err
	}
	return check.Unrun(checks, record.Checks, paths), nil
}

// pathsFor lists a change's paths, old and new, if any of the checks goes by them.
func (j *job) pathsFor(ctx context.Context, checks []config.Check, from, to worktree.Revision) (paths []string, err error) {
	if !slices.ContainsFunc(checks, func(c config.Check) bool { return len(c.Paths) > 0 }) {
		return nil, nil
	}
	changes, err := diff.Files(ctx, j.repo.Store(), string(from), string(to))
	for _, file := range changes {
		if paths = append(paths, file.Path); file.OldPath != "" {
			paths = append(paths, file.OldPath)
		}
	}
	return paths, err
}

// subject runs checks on files. With no tree given, it forks one when a check first really runs.
func (j *job) subject(tree *worktree.Tree, base worktree.Base, files worktree.Revision) (subject check.Subject, release func()) {
	borrowed := tree != nil
	run := func(ctx context.Context, c config.Check) (result task.Check, err error) {
		if tree == nil {
			fork := worktree.Fork{Owner: fmt.Sprintf("%s-checks-%s", j.id, newID()), Base: base, Files: files, Copy: j.config.CopyPatterns()}
			if tree, err = j.repo.Fork(ctx, fork); err != nil {
				return result, err
			}
			if err := j.setUp(ctx, tree); err != nil {
				return result, err
			}
		}
		err = tree.Unrecorded(ctx, func() (err error) {
			result, err = j.runCheck(ctx, tree.Path, c)
			return err
		})
		return result, err
	}
	// A person may have started a database before going on, and a harness may have installed a dependency.
	mended := func(ctx context.Context, failed time.Time) bool {
		return failed.Before(j.root().reopened) || borrowed && tree.IgnoredChangedSince(ctx, failed)
	}
	return check.Subject{Files: files, Run: run, Mended: mended}, func() {
		if !borrowed && tree != nil {
			logFailure("release a tree of checks", j.id, tree.Release(context.Background()))
		}
	}
}

func (j *job) runCheck(ctx context.Context, tree string, c config.Check) (task.Check, error) {
	limited, stop := j.clock.Limit(ctx, c.Limit(), errTimedOut)
	defer stop()
	started := time.Now()
	output, ok, err := j.shell(limited, tree, sandbox.StopAtFailure(j.Env, c.Run), nil)
	result := task.Check{Command: c.Run, OK: ok, Output: output, TookMS: time.Since(started).Milliseconds()}
	if errors.Is(err, errTimedOut) {
		result.OK, result.TimedOut, err = false, true, nil
		result.Output += fmt.Sprintf("\n(stopped after %s)", c.Limit())
	}
	return result, err
}
