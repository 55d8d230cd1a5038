// Package router owns every task. Its Service is the one core behind the CLI,
// the window and the chats; flow.go shows the life of a task at a glance.
package router

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"troika/credentials"
	"troika/credentials/environ"
	"troika/router/check"
	"troika/router/clock"
	"troika/router/config"
	"troika/router/route"
	"troika/router/run"
	"troika/router/store"
	"troika/router/task"
	"troika/router/turns"
	"troika/worktree"
	"troika/worktree/ondisk"
)

// Options connect the router to the machine and to other programs.
type Options struct {
	// ConfigFile is the user's config.yaml. Data holds the database, trees and artifacts.
	ConfigFile string
	Data       string
	// Hidden lists further paths that no harness may read.
	Hidden      []string
	Catalog     Catalog
	Attachments []Attachment
	// Classifier returns the configured small model, or nil when there is none.
	Classifier func(ctx context.Context, cfg *config.Config, env environ.Env) Classify
	// KeepAwake holds off sleep until its result is called.
	KeepAwake func() (release func())
	Online    func() bool
}

// Classify picks the best of some pairs for a task.
type Classify = func(ctx context.Context, text string, options []route.Pair) (route.Pair, error)

// Catalog knows the vendors, so that the router need not.
type Catalog struct {
	Harnesses func(cfg *config.Config, env environ.Env) ([]run.Harness, error)
	// Logins lists where every known harness keeps its login.
	Logins func(env environ.Env) []string
	// BuiltIn names the adapters that need no config.
	BuiltIn []string
	// RepoFiles match the files in a repository that make a harness run commands.
	RepoFiles []string
}

// Caller is the sender of a command.
type Caller struct {
	// Env is held in memory only, for as long as the work that it started.
	Env environ.Env `json:"env"`
	// Dir is the folder that the command acts on, unless it names another.
	Dir string `json:"dir"`
	// Who and Via are logged with each answer.
	Who string `json:"who"`
	Via string `json:"via"`
}

// Service runs tasks and answers for them.
type Service struct {
	options Options
	store   *store.Store
	trees   *worktree.Manager
	checks  *check.Suites
	secrets credentials.Masker

	opened  time.Time
	clock   clock.Clock
	gates   turns.Gates
	numbers turns.Numbers
	// locks serialise what commands do to one task, request or config file.
	locks    turns.Locks
	landings turns.Keyed[string, landingQueue]
	// capDue says that the disk cap is about to be applied.
	capDue atomic.Bool

	lastShort atomic.Pointer[shortChange]

	learning sync.Mutex
	learner  *route.Learner

	// lifetime ends when the engine starts to stop.
	lifetime context.Context
	expire   context.CancelFunc
	// background counts jobs and their cleanup.
	background sync.WaitGroup
	mu         sync.Mutex
	jobs       map[task.ID]*job
	questions  map[string]*question
}

// Open opens the user's data. Call Recover before any command.
func Open(options Options) (*Service, error) {
	if err := os.MkdirAll(options.Data, 0o700); err != nil {
		return nil, err
	}
	// Inside a checkout, the data would otherwise count as the user's work and be copied into each tree.
	if ignore := filepath.Join(options.Data, ".gitignore"); !ondisk.Exists(ignore) {
		_ = os.WriteFile(ignore, []byte("*\n!/config.yaml\n"), 0o600) // the store reports a disk that cannot be written
	}
	db, err := store.Open(filepath.Join(options.Data, "troika.db"))
	if err != nil {
		return nil, err
	}
	s := &Service{
		options:   options,
		store:     db,
		trees:     worktree.NewManager(filepath.Join(options.Data, "repos")),
		checks:    check.NewSuites(db),
		clock:     clock.Clock{KeepAwake: options.KeepAwake, Online: options.Online},
		opened:    time.Now(),
		jobs:      map[task.ID]*job{},
		questions: map[string]*question{},
	}
	s.lifetime, s.expire = context.WithCancel(context.Background())
	if err := s.loadLearner(); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return s, nil
}

// Interrupt stops every task, now and from now on, and returns when their work is saved.
func (s *Service) Interrupt() {
	s.mu.Lock()
	s.expire()
	jobs := slices.Collect(maps.Values(s.jobs))
	s.mu.Unlock()
	for _, j := range jobs {
		j.stop(errInterrupted)
	}
	for _, j := range jobs {
		<-j.done
	}
}

// Close interrupts every task and closes the data.
func (s *Service) Close() error {
	s.Interrupt()
	s.background.Wait()
	s.trees.Close()
	return s.store.Close()
}

// sleep reports whether the engine is still running after a pause.
func (s *Service) sleep(pause time.Duration) bool {
	select {
	case <-s.lifetime.Done():
		return false
	case <-time.After(pause):
		return true
	}
}

// Live counts the tasks that are under way or waiting.
func (s *Service) Live() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.jobs)
}

// Store lets the engine's other parts keep their facts in the same database.
func (s *Service) Store() *store.Store { return s.store }

func (s *Service) job(id task.ID) *job {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.jobs[id]
}

// folder is where a task's images and its attempts' files are kept.
func (s *Service) folder(id task.ID, parts ...string) string {
	return filepath.Join(s.options.Data, "tasks", string(id), filepath.Join(parts...))
}

// scratch is an attempt's private temp folder.
func (s *Service) scratch(id task.ID, attempt int) string {
	return s.folder(id, strconv.Itoa(attempt), "scratch")
}

// lock keeps other commands off a task.
func (s *Service) lock(id task.ID) (unlock func()) { return s.locks.Lock(string(id)) }
