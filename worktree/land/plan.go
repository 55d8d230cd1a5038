package land

import (
	"context"
	"fmt"
	"slices"

	"troika/worktree"
	"troika/worktree/index"
	"troika/worktree/ondisk"
)

// step is a landing or an undo, worked out but not yet applied.
type step struct {
	target
	Landing
	// tree and newTip are where the branch goes. They are empty when it stays.
	tree   worktree.Revision
	newTip string
	index  indexPlan
	files  []swap
	// announce says that the user's post-commit hook is due afterwards.
	announce bool
}

// swap is an edit of a working file. found is the file's exact state when it was planned.
type swap struct {
	edit
	found entry
}

// planFiles carries the difference of from and to over to the working files.
// Mostly the user has left those files alone, and no merge or snapshot is needed.
func (s *session) planFiles(ctx context.Context, next *step, from, to worktree.Revision) error {
	if other, err := s.trySwaps(ctx, next, from, to); err != nil || other == "" {
		return err
	}
	now, merged, err := s.mergeWithWork(ctx, next.target, from, to)
	if err != nil {
		return err
	}
	if err := s.repo.Keep(ctx, "landings", now.Files, merged); err != nil {
		return err
	}
	other, err := s.trySwaps(ctx, next, now.Files, merged)
	if err != nil || other == "" {
		return err
	}
	if !slices.ContainsFunc(next.files, func(file swap) bool { return file.path == other && file.old.exists() }) {
		return inTheWay(other)
	}
	if next.index.marked(other, index.Absent|index.Assumed) {
		return fmt.Errorf("%s has edits that git is told to ignore (see `git update-index`): undo that or set them aside, and try again", other)
	}
	return &movedError{other}
}

// trySwaps plans to turn the working files from one revision into another, and
// returns a path that stops it, if any does.
func (s *session) trySwaps(ctx context.Context, next *step, from, to worktree.Revision) (string, error) {
	changed, err := s.diff(ctx, from, to)
	if err != nil {
		return "", err
	}
	if next.index.entries == nil {
		if next.index, err = s.readIndex(ctx, next.target); err != nil {
			return "", err
		}
	}
	next.Before, next.After, next.files = from, to, nil
	for _, e := range changed.edits {
		if next.index.marked(e.path, index.Absent) && !ondisk.Exists(next.join(e.path)) {
			// Outside a sparse checkout. With no commit to hold the change, the file has to appear.
			if next.tree != "" {
				continue
			}
			if !e.new.exists() {
				return "", fmt.Errorf("%s is outside your sparse checkout: add it with `git sparse-checkout add` and try again", e.path)
			}
			e.old = entry{}
		}
		next.files = append(next.files, swap{edit: e})
	}
	return s.differing(ctx, next.target, next.files)
}

// mergeWithWork merges a change with the branch and the uncommitted work on it.
func (s *session) mergeWithWork(ctx context.Context, at target, from, to worktree.Revision) (worktree.Base, worktree.Revision, error) {
	now, err := s.current(ctx, at)
	if err != nil {
		return now, "", err
	}
	merged, err := s.mergeOnto(ctx, at, now, now.Files, from, to)
	return now, merged, err
}

// mergeOnto merges a change onto files, which are now or grew from it.
func (s *session) mergeOnto(ctx context.Context, at target, now worktree.Base, files, from, to worktree.Revision) (worktree.Revision, error) {
	merged, conflicts, err := s.repo.Merge(ctx, from, files, to)
	if err != nil || len(conflicts) == 0 {
		return merged, err
	}
	if err := s.refuseUncommittedTwin(ctx, at, now, from, to); err != nil {
		return "", err
	}
	return "", &ConflictError{Paths: conflicts, Base: now, Files: merged}
}

// refuseUncommittedTwin finds a new file of the user's where the change adds
// a file or a folder. That is for the user to move, and not for a harness to merge.
func (s *session) refuseUncommittedTwin(ctx context.Context, at target, now worktree.Base, from, to worktree.Revision) error {
	uncommitted, err := s.diff(ctx, at.tipTree, now.Files)
	if err != nil {
		return err
	}
	since, err := s.diff(ctx, from, now.Files)
	if err != nil {
		return err
	}
	changed, err := s.diff(ctx, from, to)
	if err != nil {
		return err
	}
	recent, theirs := added(since.edits), added(changed.edits)
	folders := map[string]bool{}
	for name := range theirs {
		for dir := range parents(name) {
			folders[dir] = true
		}
	}
	for _, mine := range uncommitted.edits {
		if mine.old.exists() || !recent[mine.path].exists() {
			continue
		}
		twin, clash := theirs[mine.path]
		clash = clash && twin != mine.new || folders[mine.path]
		for dir := range parents(mine.path) {
			clash = clash || theirs[dir].exists()
		}
		if clash {
			return inTheWay(mine.path)
		}
	}
	return nil
}

func added(edits []edit) map[string]entry {
	files := map[string]entry{}
	for _, e := range edits {
		if !e.old.exists() {
			files[e.path] = e.new
		}
	}
	return files
}
