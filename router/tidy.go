package router

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"slices"
	"time"

	"troika/router/task"
	"troika/worktree"
)

const (
	// keptTrees is how many tasks that need no review keep their trees in one
	// repository, so that a follow-up finds its conversation.
	keptTrees = 8
	// Measuring the disk walks every tree, so it is rare, and keeps out of the way of the review that follows a task.
	capEvery = 10 * time.Minute
	capDelay = time.Minute
)

// dormant are the states in which a task may never be touched again.
var dormant = []task.State{task.Answered, task.Failed, task.Cancelled, task.Landed, task.Discarded}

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
	ctx := context.Background()
	return withTree(ctx, repo, name, func(tree *worktree.Tree) error { return tree.Release(ctx) })
}

// releaseUnwanted frees the trees of stranded errands, and of all but the newest keep dormant tasks.
func (s *Service) releaseUnwanted(repo *worktree.Repo, keep int) error {
	// Tasks that end together would otherwise each work through the same list.
	defer s.locks.Lock("tidy/" + repo.Data)()
	owners, err := repo.Owners()
	var resting []task.ID
	for _, name := range owners {
		if id := ownerTask(name); s.job(id) == nil {
			resting = append(resting, id)
		}
	}
	holders, unread := s.store.Rows(resting)
	for _, holder := range holders {
		if s.stranded(holder) {
			err = errors.Join(err, s.dismiss(repo, holder.ID))
		} else if slices.Contains(dormant, holder.State) {
			if keep--; keep < 0 {
				err = errors.Join(err, s.release(repo, holder.ID, dormant...))
			}
		}
	}
	return errors.Join(err, unread)
}

// stranded reports whether an errand will not go on, since the task that sent it has got past it.
func (s *Service) stranded(errand task.Row) bool {
	for above := errand.Parent; above != ""; {
		sender, err := s.store.Get(above)
		if err != nil {
			return false
		}
		if above = sender.Parent; above == "" {
			return succeeded(sender) || sender.State == task.Discarded || sender.State == task.Conflict
		}
	}
	return false
}

// tidy keeps the disk in bounds after a task has come to rest.
func (j *job) tidy() {
	j.background.Go(func() { logFailure("free old trees", j.id, j.releaseUnwanted(j.repo, keptTrees)) })
	j.capDisk(j.config.DiskCapMB)
}

// capDisk has spares and caches removed soon, until no more than the cap is in use.
func (s *Service) capDisk(megabytes int) {
	if s.capDue.Swap(true) {
		return
	}
	s.background.Go(func() {
		leave, err := s.gates.Enter(s.lifetime, "disk cap", 1, func() {})
		if err != nil {
			return
		}
		defer leave()
		if !s.sleep(capDelay) {
			return
		}
		s.capDue.Store(false)
		if _, err := s.trees.Collect(s.lifetime, int64(megabytes)<<20); err != nil && s.lifetime.Err() == nil {
			slog.Error("apply the disk cap", "error", err)
		}
		s.sleep(capEvery - capDelay)
	})
}

// Collected is what a clean-up freed.
type Collected struct {
	FreedBytes int64 `json:"freed_bytes"`
}

// Collect frees spare trees, caches and the trees of tasks that need no review. Saved work stays.
func (s *Service) Collect(ctx context.Context, caller Caller, _ struct{}) (Collected, error) {
	repos, err := s.trees.All(ctx, caller.Env)
	for _, repo := range repos {
		err = errors.Join(err, s.releaseUnwanted(repo, 0))
	}
	freed, failed := s.trees.Collect(ctx, 0)
	return Collected{freed}, errors.Join(err, failed, s.checks.Forget())
}
