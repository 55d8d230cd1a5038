package router

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"troika/router/artifact"
	"troika/router/cost"
	"troika/router/hashline"
	"troika/router/task"
	"troika/worktree"
)

// readReport takes in the artifact files that the harness wrote itself, if any,
// and returns its summary. before is the tree as the harness got it.
func (s *session) readReport(before worktree.Revision) (summary string, failure error) {
	report, err := artifact.Read(s.tree.Path)
	if s.arrived != nil {
		// Its result stands alone. The files stay until it is stored, in case the engine dies first.
		if report.Result = s.arrived; err != nil {
			s.notify("Part of the program's report was left out: " + err.Error())
		}
	} else {
		// Left there, they would be taken for the next prompt's. One bad file must not cost the patch beside it.
		failure = errors.Join(err, artifact.Clear(s.tree.Path))
	}
	if report.Timeline != "" && !s.profile.Outside {
		s.log(s.event(task.EventSaid, report.Timeline))
	}
	if report.QuotaUsed != nil {
		s.change(func(stored *task.Attempt) { stored.Quota = &cost.Quota{UsedPercent: *report.QuotaUsed} })
	}
	usage := s.usageSoFar()
	if report.Usage != nil && len(usage.Tokens) == 0 {
		turns := usage.Turns
		usage = *report.Usage
		usage.Turns = turns
	}
	if result := report.Result; result != nil {
		summary, usage.Turns = result.Summary, max(usage.Turns, result.Turns)
		s.change(func(stored *task.Attempt) {
			stored.Score = result.Score
			stored.Approvals += result.ApprovalsTaken
		})
		switch result.Status {
		case artifact.Failed:
			failure = errors.Join(fmt.Errorf("%s reported that it failed: %s", s.profile.Title, cmp.Or(summary, "it gave no reason")), failure)
		case artifact.Timeout:
			failure = limitReached("%s reported that it ran out of time", s.profile.Title)
		}
	}
	if report.Usage != nil || report.Result != nil {
		s.bill(usage)
	}
	if len(report.Patch) > 0 {
		failure = cmp.Or(failure, s.applyHandedPatch(before, report.Patch))
	}
	return summary, failure
}

// applyHandedPatch uses a harness's own patch only when it left the tree unchanged: the tree is the truth.
func (s *session) applyHandedPatch(before worktree.Revision, patch []byte) error {
	if now, err := s.tree.Capture(context.WithoutCancel(s.ended)); err != nil || now != before {
		return err
	}
	root, err := os.OpenRoot(s.tree.Path)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := hashline.ApplyPatch(root, patch); err != nil {
		kept := s.folder(s.id, fmt.Sprint(s.number), "refused.patch")
		return errors.Join(fmt.Errorf("the harness's diff.patch, kept as %s, does not apply: %w", kept, err), os.WriteFile(kept, patch, 0o600))
	}
	return nil
}
