package router

import (
	"context"
	"slices"

	"troika/router/excerpt"
	"troika/router/store"
	"troika/worktree"
	"troika/worktree/land"
)

// vetUnreviewed refuses what only a person who has seen the change may land.
func (j *job) vetUnreviewed(ctx context.Context, record *store.Record, change land.Change) error {
	if unrun, err := j.unrunChecks(ctx, slices.Concat(j.config.Checks, j.latest().Checks), record); err != nil {
		return err
	} else if len(unrun) > 0 {
		return Errorf(Refused, "the check `%s` is new and has not run; review the change before you land it", excerpt.Headline(unrun[0]))
	}
	restricted := j.approvalRules().RestrictedEdits(j.repo.Root)
	if restricted == nil && !change.Base.Dirty {
		return nil
	}
	changed, err := j.changedPaths(ctx, change.Base.Files, change.Files)
	if err != nil {
		return err
	}
	// Some harnesses edit without asking, and no rule sees what a command writes.
	if ruled := slices.DeleteFunc(slices.Clone(changed), func(path string) bool { return restricted == nil || !restricted(path) }); len(ruled) > 0 {
		return Errorf(Refused, "an Edit rule of yours covers %s; review the change before you land it", excerpt.Some(ruled))
	}
	if !change.Base.Dirty {
		return nil
	}
	// A file that is back as it was committed has lost the user's work, as after a harness's `git stash` or `git clean`.
	unlikeHead, err := j.changedPaths(ctx, worktree.Revision(change.Base.Head), change.Files)
	if dropped := slices.DeleteFunc(changed, func(path string) bool {
		_, found := slices.BinarySearch(unlikeHead, path)
		return found
	}); err == nil && len(dropped) > 0 {
		return Errorf(Refused, "it would drop your uncommitted work in %s; review the change before you land it", excerpt.Some(dropped))
	}
	return err
}

// changedPaths lists them in order.
func (j *job) changedPaths(ctx context.Context, from, to worktree.Revision) ([]string, error) {
	paths, err := j.repo.Store().Fields(ctx, "diff-tree", "-r", "-z", "--name-only", string(from), string(to))
	slices.Sort(paths)
	return paths, err
}
