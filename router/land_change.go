package router

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"troika/router/excerpt"
	"troika/router/store"
	"troika/router/task"
	"troika/worktree"
	"troika/worktree/diff"
	"troika/worktree/land"
)

// changeToLand works out exactly what would be committed.
func (j *job) changeToLand(ctx context.Context, record *store.Record, request LandRequest) (land.Change, error) {
	change := land.Change{ID: string(record.ID), Base: record.Base, Files: record.Revision, SkipHooks: request.NoVerify}
	if len(request.Picks) > 0 {
		picked, err := diff.Select(ctx, j.repo.Store(), string(record.Base.Files), string(record.Revision), request.Picks)
		if err != nil {
			return change, Errorf(Invalid, "%v", err)
		}
		if change.Files = worktree.Revision(picked); change.Files == change.Base.Files {
			return change, Errorf(Invalid, "what you chose holds no change")
		}
	}
	if err := j.vetContent(ctx, record, change, request.Anyway); err != nil {
		return change, err
	}
	if record.State.Live() {
		if err := j.vetUnreviewed(ctx, record, change); err != nil {
			return change, err
		}
	}
	change.Message, change.Summary = request.Message, commitSummary(record)
	if j.config.Trailers == nil || *j.config.Trailers {
		change.Trailers = j.trailers(record)
	}
	return change, nil
}

// commitSummary is what the commit is worded from: the harness's summary, or the task where that says nothing.
func commitSummary(record *store.Record) string {
	switch strings.ToLower(strings.Trim(excerpt.Headline(record.Summary), ".!。！ *")) {
	case "", "done", "ok", "finished", "all done", "summary", "完成", "已完成", "好的":
		return record.Title
	}
	return record.Summary
}

func (s *Service) trailers(record *store.Record) [][2]string {
	adapter := record.Adapter
	if record.Private.Planned {
		adapter = strings.Join(s.authors(record), ", ")
	}
	var cost, turns string
	if record.Cost.USD != nil {
		cost = record.Cost.String()
	}
	if record.Chosen > 0 && record.Attempt(record.Chosen).Turns > 0 {
		turns = strconv.Itoa(record.Attempt(record.Chosen).Turns)
	}
	return [][2]string{
		{"Troika-Run", string(record.ID)}, {"Troika-Adapter", adapter}, {"Troika-Model", record.Model},
		{"Troika-Cost", cost}, {"Troika-Turns", turns},
	}
}

// vetContent refuses conflict markers and secrets, unless the user insists. Work
// that failed needs Anyway in any case, so there it overrules only a refusal that they have seen.
func (j *job) vetContent(ctx context.Context, record *store.Record, change land.Change, anyway bool) error {
	if anyway && (record.State == task.Review || record.State == task.Conflict || record.Private.Warned == change.Files) {
		return nil
	}
	refusal := errors.Join(j.refuseMarkers(ctx, record, change), j.refuseSecrets(ctx, record, change))
	if anyway && CodeOf(refusal) == Unchecked {
		_, err := j.move(record.ID, func(r *store.Record) { r.Private.Warned = change.Files })
		return errors.Join(fmt.Errorf("%w once more", refusal), err)
	}
	return refusal
}

// refuseMarkers fails when a conflict that went back to the harness is still in the files.
func (j *job) refuseMarkers(ctx context.Context, record *store.Record, change land.Change) error {
	if !record.Private.Merged {
		return nil
	}
	marked, err := j.repo.Store().Fields(ctx, "diff-tree", "-r", "-z", "--name-only", "--pickaxe-regex", "-S^(<{7,} ours|>{7,} theirs)",
		string(change.Base.Files), string(change.Files))
	if len(marked) > 0 {
		return Errorf(Unchecked, "there are still conflict markers in %s; have them resolved with `troika reply`, or `troika land --anyway`", excerpt.Some(marked))
	}
	return err
}
