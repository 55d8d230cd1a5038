package router

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"slices"
	"sync"
	"time"

	"troika/router/store"
	"troika/router/task"
	"troika/worktree"
)

const (
	// keptTrees is how many tasks that need no review keep their trees in one
	// repository, so that a follow-up finds its conversation.
	keptTrees = 8
	// tidyEvery spaces out the measuring of the disk, which walks every tree.
	tidyEvery = 10 * time.Minute
)

// dormant are the states in which a task may never be touched again.
var dormant = []task.State{task.Answered, task.Failed, task.Cancelled, task.Landed, task.Discarded}

// tidying remembers when the disk cap was last applied.
type tidying struct {
	mu   sync.Mutex
	last time.Time
}

// release frees a task's trees if it is in one of these states. Their work is saved first.
func (s *Service) release(repo *worktree.Repo, id task.ID, states ...task.State) error {
	defer s.lock(id)()
	record, err := s.store.Get(id)
	if err != nil || !slices.Contains(states, record.State) {
		return err
	}
	owners, err := repo.Owners()
	for _, name := range owners {
		if ownerTask(name) != id {
			continue
		}
		if failure := s.freeTree(repo, record, name); !errors.Is(failure, errLentOut) {
			err = errors.Join(err, failure)
		}
	}
	for _, a := range record.Attempts {
		err = errors.Join(err, os.RemoveAll(s.scratch(id, a.Number)))
	}
	return err
}

func releaseTree(repo *worktree.Repo, name string) error {
	tree, err := repo.Tree(context.Background(), name)
	if errors.Is(err, worktree.ErrNoTree) {
		return nil
	} else if err != nil {
		return err
	}
	return tree.Release(context.Background())
}

// releaseDormant frees the trees of all but the newest keep dormant tasks.
func (s *Service) releaseDormant(repo *worktree.Repo, keep int) error {
	owners, err := repo.Owners()
	if err != nil || len(owners) <= keep {
		return err
	}
	var resting []*store.Record
	for _, name := range owners {
		if s.job(ownerTask(name)) != nil {
			continue
		}
		record, err := s.store.Get(ownerTask(name))
		if errors.Is(err, store.ErrNotFound) {
			continue // a trial of the setup
		} else if err != nil {
			return err
		}
		if slices.Contains(dormant, record.State) && !slices.ContainsFunc(resting, func(r *store.Record) bool { return r.ID == record.ID }) {
			resting = append(resting, record)
		}
	}
	slices.SortFunc(resting, func(a, b *store.Record) int { return b.Updated.Compare(a.Updated) })
	for _, record := range resting[min(keep, len(resting)):] {
		err = errors.Join(err, s.release(repo, record.ID, dormant...))
	}
	return err
}

// tidy keeps the disk in bounds after a task has come to rest.
func (s *Service) tidy(repo *worktree.Repo, capMB int) {
	s.background.Go(func() {
		err := errors.Join(s.dismissStranded(repo), s.releaseDormant(repo, keptTrees))
		s.tidying.mu.Lock()
		due := time.Since(s.tidying.last) > tidyEvery
		if due {
			s.tidying.last = time.Now()
		}
		s.tidying.mu.Unlock()
		if due {
			_, failed := s.trees.Collect(context.Background(), int64(capMB)<<20)
			err = errors.Join(err, failed)
		}
		if err != nil {
			slog.Error("tidy up", "repo", repo.Root, "error", err)
		}
	})
}

// Collected is what a clean-up freed.
type Collected struct {
	FreedBytes int64 `json:"freed_bytes"`
}

// Collect frees spare trees, caches and the trees of tasks that need no review. Saved work stays.
func (s *Service) Collect(ctx context.Context, caller Caller, _ struct{}) (Collected, error) {
	roots, err := s.store.Repos()
	for _, root := range roots {
		if repo, gone := s.openRepo(ctx, caller, root); gone == nil {
			err = errors.Join(err, s.dismissStranded(repo), s.releaseDormant(repo, 0))
		}
	}
	freed, failed := s.trees.Collect(ctx, 0)
	return Collected{freed}, errors.Join(err, failed, s.checks.Forget())
}
