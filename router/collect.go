package router

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"troika/router/artifact"
	"troika/router/excerpt"
	"troika/router/store"
	"troika/router/task"
	"troika/worktree"
	"troika/worktree/diff"
)

// leftOut starts the one notice that outlasts a landing.
const leftOut = "Left out of the diff, for a name that git forbids or a submodule that you have not checked out: "

// collect saves the tree's files. It runs to the end even when the task is being stopped.
func (a *attempt) collect(ctx context.Context) error {
	err := a.capture(context.WithoutCancel(ctx), a.repo, a.tree, a.id, a.number)
	if err != nil {
		err = fmt.Errorf("could not save the work, which is still in %s (%w): %w", a.tree.Path, err, errInterrupted)
		a.stop(err)
	}
	return err
}

// saveLeftWork is collect for an attempt that is not under way.
func (s *Service) saveLeftWork(ctx context.Context, repo *worktree.Repo, id task.ID, number int) error {
	return withTree(ctx, repo, owner(id, number), func(tree *worktree.Tree) error { return s.capture(ctx, repo, tree, id, number) })
}

// capture records a tree's files as an attempt's revision.
func (s *Service) capture(ctx context.Context, repo *worktree.Repo, tree *worktree.Tree, id task.ID, number int) error {
	revision, err := tree.Capture(ctx)
	if err != nil {
		return err
	}
	return cmp.Or(s.revise(ctx, repo, id, number, revision), s.tellLeftOut(repo, tree, id))
}

// tellLeftOut names the work that is in no diff, also on the plan that the task is a leaf of.
func (s *Service) tellLeftOut(repo *worktree.Repo, tree *worktree.Tree, id task.ID) error {
	names := tree.LeftOut()
	if len(names) == 0 {
		return nil
	}
	notice := fmt.Sprintf("%s%s. Find it in %s, or once that is gone, in %s.", leftOut, s.Mask(excerpt.Some(names)), tree.Path, repo.Archive())
	for id != "" {
		record, err := s.store.Update(id, func(r *store.Record) { addNotice(r, notice) })
		if err != nil {
			return err
		}
		id = record.Parent
	}
	return nil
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
	_, err = s.store.Update(id, func(r *store.Record) {
		stored := r.Attempt(number)
		stored.Revision, stored.Change = revision, diff.Sum(files)
		stored.Checkpoints = append(stored.Checkpoints, revision)
		stored.Checks, stored.Verdict, stored.Findings = []task.Check{}, "", nil
	})
	return err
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
