package land

import (
	"context"
	"slices"

	"troika/worktree"
	"troika/worktree/ignore"
)

// everyFile has a merge go line by line. Where a merge takes one person's lines out
// from among another's, a driver would get it wrong: `union` keeps both, `ours` one.
const everyFile = "*"

// separate returns the tip with the change alone. tangled are the paths in which
// it conflicts with the tip, or cannot be told from the uncommitted work under it.
func (s *session) separate(ctx context.Context, tip worktree.Revision, change Change) (tree worktree.Revision, tangled []string, err error) {
	if !change.Base.Dirty {
		return s.repo.Merge(ctx, change.Base.Files, tip, change.Files)
	}
	uncommitted, err := s.diff(ctx, worktree.Revision(change.Base.Head), change.Base.Files)
	if err != nil {
		return "", nil, err
	}
	reviewed, err := s.diff(ctx, change.Base.Files, change.Files)
	if err != nil {
		return "", nil, err
	}
	mine := pathSet(uncommitted.edits)
	var shared []string
	for _, e := range reviewed.edits {
		// A new file may be one of the user's, renamed.
		if mine[e.path] || !e.old.exists() {
			shared = append(shared, ignore.Literal(e.path))
		}
	}
	if tree, tangled, err = s.repo.Merge(ctx, change.Base.Files, tip, change.Files, shared...); err != nil || len(tangled) > 0 {
		return tree, tangled, err
	}
	// Git follows a rename that the user has not committed, back to a file that no review showed.
	committed, err := s.diff(ctx, tip, tree)
	shown := pathSet(reviewed.edits)
	return tree, slices.DeleteFunc(paths(committed.edits), func(name string) bool { return shown[name] || !mine[name] }), err
}

// leftOut lists the working files that a step changes, and its commit does not.
func (s *session) leftOut(ctx context.Context, next *step) ([]string, error) {
	if next.tree == "" {
		return nil, nil
	}
	committed, err := s.diff(ctx, next.tipTree, next.tree)
	inCommit := pathSet(committed.edits)
	var names []string
	for _, file := range next.files {
		if !inCommit[file.path] {
			names = append(names, file.path)
		}
	}
	return names, err
}

func pathSet(edits []edit) map[string]bool {
	set := make(map[string]bool, len(edits))
	for _, e := range edits {
		set[e.path] = true
	}
	return set
}
