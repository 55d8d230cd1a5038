package router

import (
	"context"

	"troika/router/excerpt"
	"troika/worktree/diff"
)

const largestPreview = 2 << 20

// Preview is a task's change for reading away from the computer.
type Preview struct {
	Changes
	// Patch has its secrets masked, and no binary file's content. Cut says that it is only the start.
	Patch string
	Cut   bool
}

// Preview returns one revision's files, message and patch together.
func (s *Service) Preview(ctx context.Context, caller Caller, ref Ref) (Preview, error) {
	w, err := s.work(ctx, caller, ChangesRequest{Ref: ref})
	if err != nil {
		return Preview{}, err
	}
	if at, untrusted := s.visitTrusted(ctx, caller, w.record.Repo); untrusted == nil && w.record.Created.Before(s.opened) {
		s.learnSecrets(ctx, at)
		s.recallSecrets(ctx, at, w.record)
	}
	changes, err := s.changesOf(ctx, w)
	if err != nil {
		return Preview{}, err
	}
	patch := excerpt.Head{Limit: largestPreview}
	err = diff.Text(ctx, w.repo.Store(), w.from, w.to, &patch)
	if !patch.Cut && err != nil {
		return Preview{}, err
	}
	return Preview{changes, s.Mask(patch.Lines()), patch.Cut}, nil
}
