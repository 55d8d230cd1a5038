package router

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"troika/router/artifact"
	"troika/router/store"
	"troika/router/task"
	"troika/worktree"
	"troika/worktree/diff"
)

// checkoutGone says that a task's saved work cannot be read from its repository.
type checkoutGone struct {
	record *store.Record
	// replaced says that a repository is there, but not the task's.
	replaced bool
}

func (e checkoutGone) Error() string {
	apply := fmt.Sprintf("troika diff %s | git apply", e.record.ID)
	if e.record.State == task.Landed {
		apply += " --reverse" // only an undo is refused then
	}
	if e.replaced {
		return fmt.Sprintf("the repository at %s no longer has the commit that the task started from: put the old one back, or apply the work with `%s`", e.record.Repo, apply)
	}
	return fmt.Sprintf("the checkout %s is gone: put it back there, or apply the work elsewhere with `%s`", e.record.Repo, apply)
}

// checkoutOf opens the checkout that a task was sent from.
func (s *Service) checkoutOf(ctx context.Context, caller Caller, record *store.Record) (*worktree.Repo, error) {
	repo, err := s.openRepo(ctx, caller, record.Repo)
	switch {
	case errors.Is(err, worktree.ErrNotRepository):
		return nil, checkoutGone{record: record}
	case errors.Is(err, worktree.ErrNoCommits), err == nil && repo.Lacks(ctx, record.Base.Head):
		return nil, checkoutGone{record: record, replaced: true}
	}
	return repo, err
}

// withWrittenPatch reads the patch among an attempt's artifacts, which needs no repository. Failing that, it returns e.
func (e checkoutGone) withWrittenPatch(attempt int, read func(io.Reader) error) error {
	number := cmp.Or(attempt, e.record.Chosen)
	if err := requireAttempt(e.record, number); err != nil {
		return err
	}
	patch, err := os.Open(filepath.Join(e.record.Attempt(number).Artifacts, artifact.PatchFile))
	if err != nil {
		return e
	}
	defer patch.Close()
	if read(patch) != nil {
		return e
	}
	return nil
}

func (e checkoutGone) written(attempt int) (written diff.Written, err error) {
	err = e.withWrittenPatch(attempt, func(patch io.Reader) (err error) {
		written, err = diff.ReadWritten(patch)
		return err
	})
	return written, err
}

// changes has no message, since nothing can be committed.
func (e checkoutGone) changes(attempt int) (Changes, error) {
	written, err := e.written(attempt)
	if err != nil {
		return Changes{}, err
	}
	return Changes{Revision: e.record.Attempt(cmp.Or(attempt, e.record.Chosen)).Revision, Files: written.Files}, nil
}
