package land

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"troika/worktree/git"
	"troika/worktree/ondisk"
)

const (
	// patience is how long a git command of the user's may hold a lock that a step needs.
	patience = 3 * time.Second
	poll     = 10 * time.Millisecond
)

// turns holds a channel of one place for each repository. Those who wait there go
// in order and at once, where each would else poll the file lock.
var turns sync.Map

// lock waits for the repository's turn. The OS releases it if the process dies.
func (s *session) lock(ctx context.Context) (unlock func(), err error) {
	if err := os.MkdirAll(s.journal(), 0o700); err != nil {
		return nil, err
	}
	known, _ := turns.LoadOrStore(s.dir, make(chan struct{}, 1))
	turn, file := known.(chan struct{}), flock.New(filepath.Join(s.dir, "lock"))
	select {
	case turn <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if _, err := file.TryLockContext(ctx, poll); err != nil {
		<-turn
		return nil, err
	}
	return func() {
		_ = file.Unlock()
		<-turn
	}, nil
}

// marker is the content of our index.lock, by which a stale one is told from the user's.
func (s *session) marker() string {
	return "Troika is landing a change, recorded in " + s.journal() + "\n"
}

func (s *session) holdsIndex(r *record) bool {
	content, _ := os.ReadFile(r.indexLock())
	return string(content) == s.marker()
}

// lockIndex takes git's own lock on the index, which keeps the user's git commands out.
func (s *session) lockIndex(ctx context.Context, r *record) error {
	if s.holdsIndex(r) {
		return nil
	}
	// The lock appears with its content, or a crash could leave one that nobody owns.
	ticket, err := os.CreateTemp(r.GitDir, stageName+"-ticket-")
	if err != nil {
		return err
	}
	defer os.Remove(ticket.Name())
	_, err = ticket.WriteString(s.marker())
	if err := errors.Join(err, ticket.Close()); err != nil {
		return err
	}
	for deadline := time.Now().Add(patience); ; time.Sleep(poll) {
		switch err := renameNew(ticket.Name(), r.indexLock()); {
		case err == nil:
			return nil
		case !errors.Is(err, fs.ErrExist):
			return err
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case time.Now().After(deadline):
			return fmt.Errorf("another git command is at work in %s: try again when it is done, or delete %s if none is running", r.Root, r.indexLock())
		}
	}
}

// release removes the stage and our lock on the index.
func (s *session) release(r *record) error {
	if r.Root == "" {
		return nil
	}
	if _, err := os.Stat(r.indexLock()); err == nil && !s.holdsIndex(r) && r.Files == nil {
		return nil // The lock was never ours, so neither is the stage.
	}
	leftovers, _ := fs.Glob(os.DirFS(r.GitDir), stageName+"-ticket-*")
	for _, ticket := range leftovers {
		_ = os.Remove(filepath.Join(r.GitDir, ticket))
	}
	err := r.stage().remove()
	if s.holdsIndex(r) {
		err = errors.Join(err, os.Remove(r.indexLock()))
	}
	return err
}

// refMove is a move of the branch that git has checked and locked, but not made.
// If this process dies, git sees its input end and gives the locks back.
type refMove struct {
	orders, replies *os.File
	exited          chan struct{}
	err             error
}

func (s *session) prepareMove(ctx context.Context, next *step, r *record) (*refMove, error) {
	stdin, orders, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	replies, stdout, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, stdin.Close(), orders.Close())
	}
	dir := s.user
	if next.root != "" {
		dir = s.in(next.root)
	}
	if !s.touchesHooks(next) {
		dir = withHooks(dir, next.hooks)
	}
	dir = dir.WithOptions("-c", "core.fsync=reference", "-c", fmt.Sprint("core.filesRefLockTimeout=", patience.Milliseconds()))
	move := &refMove{orders: orders, replies: replies, exited: make(chan struct{})}
	go func() {
		// Killing git here would leave its locks behind, so it is never cancelled.
		move.err = dir.Stream(context.WithoutCancel(ctx), stdin, stdout, "update-ref", "--create-reflog", "-m", r.reason(), "--stdin")
		stdin.Close()
		stdout.Close()
		close(move.exited)
	}()
	fmt.Fprintf(orders, "start\nupdate %s %s %s\nprepare\n", refName(next.branch), next.newTip, next.tip)
	for lines := bufio.NewScanner(replies); lines.Scan(); {
		if lines.Text() == "prepare: ok" {
			return move, nil
		}
	}
	move.abandon()
	if tip, err := dir.Output(ctx, "rev-parse", refName(next.branch)); err != nil || tip != next.tip {
		return nil, &movedError{next.name()}
	}
	if failure, ok := errors.AsType[*git.Error](move.err); ok && strings.Contains(failure.Stderr, "hook") {
		return nil, &HookError{Hook: "reference-transaction", Output: failure.Stderr}
	}
	return nil, fmt.Errorf("move %s: %w", next.name(), move.err)
}

func (m *refMove) commit() error {
	_, err := m.orders.WriteString("commit\n")
	m.abandon()
	return errors.Join(err, m.err)
}

// abandon ends git, which drops a move that was not committed.
func (m *refMove) abandon() {
	if m != nil {
		m.orders.Close()
		<-m.exited
		m.replies.Close()
	}
}

// breakRefLocks removes the locks of an update-ref that died with us, as in a
// power cut. One that outlived us ends by itself, and is given the time to.
func (r *record) breakRefLocks() {
	var locks []string
	if r.Branch != "" {
		locks = append(locks, filepath.Join(r.CommonDir, refName(r.Branch)+".lock"))
	}
	if r.GitDir != "" {
		locks = append(locks, filepath.Join(r.GitDir, "HEAD.lock"))
	}
	deadline := time.Now().Add(patience)
	for _, lock := range locks {
		first, err := os.Stat(lock)
		if err != nil {
			continue
		}
		for ondisk.Exists(lock) && time.Now().Before(deadline) {
			time.Sleep(poll)
		}
		content, _ := os.ReadFile(lock)
		if last, err := os.Stat(lock); err == nil && last.ModTime().Equal(first.ModTime()) && strings.HasPrefix(r.NewTip+"\n", string(content)) {
			_ = os.Remove(lock)
		}
	}
}
