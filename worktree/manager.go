package worktree

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"troika/credentials/environ"
	"troika/worktree/ondisk"
)

// The reasons that a folder cannot be worked on.
var (
	ErrNotRepository = errors.New("not in a git repository: run `git init` there, or name a repository with --repo")
	ErrNoCheckout    = errors.New("a git folder with no working files: go to one of its checkouts, or name one with --repo")
	ErrNoCommits     = errors.New("the repository has no commits yet: make a first commit, then try again")
)

// Manager keeps the stores and trees of all repositories under one folder. It is
// safe for concurrent use. One process at a time may fork and release trees there.
type Manager struct {
	dir string

	background context.Context
	stop       context.CancelFunc
	jobs       sync.WaitGroup

	mu      sync.Mutex
	layouts map[string]*layout // by checkout root
	homes   map[string]*home   // by data folder
}

// NewManager returns a manager of dir, which it creates when first needed.
func NewManager(dir string) *Manager {
	background, stop := context.WithCancel(context.Background())
	return &Manager{dir: realPath(dir), background: background, stop: stop, layouts: map[string]*layout{}, homes: map[string]*home{}}
}

// Close stops background work and waits for it. Held trees stay for the next manager.
func (m *Manager) Close() {
	m.mu.Lock()
	m.stop()
	m.mu.Unlock()
	m.jobs.Wait()
}

// spawn runs a job in the background, unless the manager is closed.
func (m *Manager) spawn(job func(context.Context)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.background.Err() == nil {
		m.jobs.Go(func() { job(m.background) })
	}
}

// Open finds the checkout that holds dir; inside a task's tree, that is the
// checkout it came from. It runs git only when the configuration has changed.
func (m *Manager) Open(ctx context.Context, dir string, env environ.Env) (*Repo, error) {
	dir = m.leaveTrees(realPath(dir))
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder, so it is %w", dir, ErrNotRepository)
	}
	layout, err := m.layoutOf(ctx, dir, env)
	if err != nil {
		return nil, err
	}
	repo := &Repo{Root: layout.root, CommonDir: layout.commonDir, Data: m.dataOf(layout), env: env, layout: layout}
	if subdir, err := filepath.Rel(layout.root, dir); err == nil && subdir != "." {
		repo.Subdir = filepath.ToSlash(subdir)
	}
	if _, _, err := repo.head(ctx); err != nil {
		return nil, err
	}
	repo.home = m.homeAt(repo.Data)
	if err := repo.prepareStore(); err != nil {
		return nil, fmt.Errorf("prepare %s: %w", repo.Data, err)
	}
	return repo, nil
}

// leaveTrees keeps git away from a private .git, which a harness may have rigged.
func (m *Manager) leaveTrees(dir string) string {
	inside, ok := strings.CutPrefix(dir, m.dir+string(filepath.Separator))
	if !ok {
		return dir
	}
	name, _, _ := strings.Cut(inside, string(filepath.Separator))
	var from origin
	if readJSON(filepath.Join(m.dir, name, originFile), &from) != nil {
		return dir
	}
	return from.Root
}

func (m *Manager) layoutOf(ctx context.Context, dir string, env environ.Env) (*layout, error) {
	root := dir
	for !ondisk.Exists(filepath.Join(root, ".git")) && root != filepath.Dir(root) {
		root = filepath.Dir(root)
	}
	m.mu.Lock()
	known := m.layouts[root]
	m.mu.Unlock()
	if known != nil && known.current(env) {
		return known, nil
	}
	fresh, err := readLayout(ctx, dir, env)
	if err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.layouts[fresh.root] = fresh
	return fresh, nil
}

// dataOf names a repository's folder. The name is short for the sake of Windows' path limit.
func (m *Manager) dataOf(l *layout) string {
	name := []rune(filepath.Base(strings.TrimSuffix(l.commonDir, ".git")))
	return filepath.Join(m.dir, string(name[:min(len(name), 16)])+"-"+digest(l.commonDir, l.format))
}

func (m *Manager) homeAt(data string) *home {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.homes[data] == nil {
		m.homes[data] = &home{manager: m, pool: pool{dir: filepath.Join(data, treesDir)}}
	}
	return m.homes[data]
}

// digestLength is the length of a digest, and so of every tree's id.
const digestLength = 12

// digest returns a short name for a list of strings.
func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:digestLength/2])
}
