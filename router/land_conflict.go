package router

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"troika/router/store"
	"troika/router/task"
	"troika/worktree"
	"troika/worktree/land"
)

// handBack moves a task in conflict onto the branch as it is now, markers and
// all, and has its harness resolve them. advice is what the user adds, if anything.
func (j *job) handBack(ctx context.Context, advice string) (task.Task, error) {
	record := j.draft
	// Whatever would stop the restart must stop this before the tree is moved.
	if err := j.mayRestart(); err != nil {
		return task.Task{}, err
	}
	merge, err := land.Preview(ctx, j.repo, land.Change{ID: string(record.ID), Base: record.Base, Files: record.Revision})
	prompt := advice
	if conflict, ok := errors.AsType[*land.ConflictError](err); ok {
		merge.Base, merge.Files = conflict.Base, conflict.Files
		prompt = strings.TrimSpace(conflictPrompt(conflict.Paths) + "\n\n" + advice)
	} else if err != nil || advice == "" {
		return task.Task{}, cmp.Or(err, Errorf(Stale, "task %s no longer conflicts with the branch; land it", record.ID))
	}
	name := owner(record.ID, record.Chosen)
	if err := j.repo.Keep(ctx, name+"-before-"+newID(), record.Base.Files, record.Revision, merge.Base.Files, merge.Files); err != nil {
		return task.Task{}, err
	}
	if err := withTree(ctx, j.repo, name, func(tree *worktree.Tree) error { return tree.Rebase(ctx, merge.Base, merge.Files) }); err != nil {
		return task.Task{}, err
	}
	return j.restart(ctx, func(r *store.Record) {
		// As a follow-up, the prompt is still there after an interruption.
		r.Private.FollowUps, r.Private.Merged = append(r.Private.FollowUps, prompt), true
		stored := r.Attempt(r.Chosen)
		stored.Base, stored.Revision, stored.Checkpoints = merge.Base, merge.Files, nil
		stored.Checks, stored.Verdict = []task.Check{}, ""
	}, j.event(record.ID, task.EventPrompt, prompt))
}
