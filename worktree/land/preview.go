package land

import (
	"context"
	"errors"
	"fmt"

	"troika/worktree"
)

// Merge is what the files would be if some changes landed now.
type Merge struct {
	// Moved says that the branch is no longer at the commit under some change's base.
	Moved bool
	// Base is the branch as it is now, with the user's uncommitted work where it is checked out.
	Base worktree.Base
	// Files is Base with every change merged, to run checks on.
	Files worktree.Revision
}

// Preview merges changes, in order, with their branch as it is now. It touches
// nothing. A *ConflictError names the first change that does not merge.
func Preview(ctx context.Context, repo *worktree.Repo, changes ...Change) (Merge, error) {
	if len(changes) == 0 {
		return Merge{}, errors.New("there is no change to preview")
	}
	s := newSession(repo)
	at, err := s.locateWith(ctx, changes[0])
	if err != nil {
		return Merge{}, err
	}
	now, err := s.current(ctx, at)
	if err != nil {
		return Merge{}, err
	}
	preview := Merge{Base: now, Files: now.Files}
	for _, change := range changes {
		if change.Base.Branch != at.branch {
			return Merge{}, fmt.Errorf("%s does not land on %s", change.ID, at.name())
		}
		if err := s.refuseSubmodules(ctx, change); err != nil {
			return Merge{}, err
		}
		preview.Moved = preview.Moved || change.Base.Head != at.tip
		preview.Files, err = s.mergeOnto(ctx, at, now, preview.Files, change.Base.Files, change.Files)
		if conflict, ok := errors.AsType[*ConflictError](err); ok {
			conflict.ID = change.ID
		}
		if err != nil {
			return Merge{}, err
		}
	}
	return preview, nil
}
