// Package check decides what a repository's checks say of a change.
package check

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"
	"time"

	"troika/router/config"
	"troika/router/glob"
	"troika/router/store"
	"troika/router/task"
	"troika/router/turns"
	"troika/worktree"
)

// A verdict is trusted for this long. After that the world around the tree may have
// changed: above all, the database that a red check lacked may have been started.
const (
	passLife    = 24 * time.Hour
	failureLife = 10 * time.Minute
)

const verdictPrefix = "verdict/"

// Suites runs checks, one suite at a time in each repository, and remembers their verdicts.
type Suites struct {
	store *store.Store
	// turns lets in one suite of each repository, since suites share databases and ports.
	turns turns.Gates
	mu    sync.Mutex
	took  map[string]time.Duration
}

// NewSuites returns a runner that keeps its verdicts in db.
func NewSuites(db *store.Store) *Suites { return &Suites{store: db, took: map[string]time.Duration{}} }

// Subject is a set of files that checks can run on.
type Subject struct {
	Files worktree.Revision
	// Run runs one check there. Its error is for a check that could not run at all.
	Run func(ctx context.Context, check config.Check) (task.Check, error)
	// Mended reports whether something besides the files may have put right a failure of that time.
	Mended func(ctx context.Context, failed time.Time) bool
}

// Suite is the checks of one change.
type Suite struct {
	Repo   string
	Checks []config.Check
	// Setting stands for everything besides the files that a verdict depends on.
	Setting string
	Changed []string
	Change  Subject
	// Base is where a failed check is tried next, unless its command is in Vital. Those run whatever changed.
	Base  Subject
	Vital []string
	// Waits is told when the suite starts to wait for another, and when it has its turn.
	Waits func(bool)
	// Report is told each result as it comes.
	Report func(task.Check)
}

type verdict struct {
	task.Check
	At time.Time `json:"at"`
}

func (v verdict) holds(ctx context.Context, subject Subject) bool {
	if v.OK {
		return time.Since(v.At) < passLife
	}
	return time.Since(v.At) < failureLife && !subject.Mended(ctx, v.At)
}

// Run runs the checks that the changed paths call for. A failure is run again, then tried on the base.
func (s *Suites) Run(ctx context.Context, suite Suite) ([]task.Check, error) {
	checks := slices.DeleteFunc(slices.Clone(suite.Checks), func(check config.Check) bool {
		return !applies(check, suite.Changed) && !slices.Contains(suite.Vital, check.Run)
	})
	if slices.ContainsFunc(checks, func(check config.Check) bool { return !check.Parallel }) {
		leave, err := s.Turn(ctx, suite.Repo, func() { suite.Waits(true) })
		if err != nil {
			return nil, err
		}
		defer leave()
		suite.Waits(false)
	}
	results := []task.Check{}
	var took time.Duration
	for _, check := range checks {
		result, err := s.verdict(ctx, suite, suite.Change, check, 2)
		if err == nil && !result.OK && !result.TimedOut && !slices.Contains(suite.Vital, check.Run) {
			var onBase task.Check
			onBase, err = s.verdict(ctx, suite, suite.Base, check, 1)
			result.RedOnBase = !onBase.OK && !onBase.TimedOut
		}
		if err != nil {
			return nil, err
		}
		results, took = append(results, result), took+time.Duration(result.TookMS)*time.Millisecond
		suite.Report(result)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.took[suite.Repo] = took
	return results, nil
}

// Turn waits until no suite runs in a repository, and keeps it so. It calls queued if that takes a wait.
func (s *Suites) Turn(ctx context.Context, repo string, queued func()) (leave func(), err error) {
	return s.turns.Enter(ctx, repo, 1, queued)
}

// verdict returns what is remembered of a check on these files, or runs it up to tries times.
func (s *Suites) verdict(ctx context.Context, suite Suite, subject Subject, check config.Check, tries int) (task.Check, error) {
	key := fmt.Sprintf("%s%x", verdictPrefix, sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", suite.Repo, subject.Files, check.Run, suite.Setting)))
	known, err := store.Fact[verdict](s.store, key)
	if err != nil || known.holds(ctx, subject) {
		return known.Check, err
	}
	var result task.Check
	for try := range tries {
		if result, err = subject.Run(ctx, check); err != nil || result.TimedOut {
			return result, err
		}
		if result.OK {
			result.Flaky = try > 0
			break
		}
	}
	return result, s.store.Put(key, verdict{result, time.Now()})
}

// Typical returns how long the repository's last suite ran, or 0.
func (s *Suites) Typical(repo string) time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.took[repo]
}

// Forget drops every remembered verdict.
func (s *Suites) Forget() error { return s.store.DeleteAll(verdictPrefix) }

// applies reports whether a check is called for.
func applies(check config.Check, changed []string) bool {
	return len(check.Paths) == 0 || slices.ContainsFunc(changed, glob.Matcher(check.Paths...))
}

// Unrun returns the commands that the changed paths call for, and that have no result.
func Unrun(checks []config.Check, results []task.Check, changed []string) (commands []string) {
	for _, check := range checks {
		if applies(check, changed) && !slices.ContainsFunc(results, func(result task.Check) bool { return result.Command == check.Run }) {
			commands = append(commands, check.Run)
		}
	}
	return commands
}

// Verdict sums up a suite's results.
func Verdict(results []task.Check) task.Verdict {
	if len(results) == 0 {
		return ""
	}
	verdict := task.Passed
	for _, result := range results {
		switch {
		case result.OK:
		case result.TimedOut || result.RedOnBase:
			verdict = task.Unverified
		default:
			return task.Rejected
		}
	}
	return verdict
}

// Failing counts the checks that did not pass, for whatever reason.
func Failing(results []task.Check) int {
	return len(slices.DeleteFunc(slices.Clone(results), func(result task.Check) bool { return result.OK }))
}
