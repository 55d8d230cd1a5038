package router

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"troika/router/store"
	"troika/router/task"
	"troika/worktree"
	"troika/worktree/diff"
	"troika/worktree/land"
)

// largestBlob bounds a file that is sent whole to a client.
const largestBlob = 16 << 20

// ChangesRequest names a task's work: that of its chosen attempt, or of another.
type ChangesRequest struct {
	Ref
	Attempt int `json:"attempt,omitempty"`
}

// Changes lists what a task changed.
type Changes struct {
	// Revision is what to name when landing, so that what lands is what was shown.
	Revision worktree.Revision `json:"revision"`
	Files    []diff.File       `json:"files"`
	// Message is the proposed commit message, without trailers.
	Message string `json:"message"`
}

// work is a task's saved change, open for reading.
type work struct {
	repo     *worktree.Repo
	record   *store.Record
	from, to string
}

// Changes returns the files of a task's saved work, in any state.
func (s *Service) Changes(ctx context.Context, caller Caller, request ChangesRequest) (Changes, error) {
	w, err := s.work(ctx, caller, request)
	if gone, ok := errors.AsType[checkoutGone](err); ok {
		return gone.changes(request.Attempt)
	}
	if err != nil {
		return Changes{}, err
	}
	return s.changesOf(ctx, w)
}

func (s *Service) changesOf(ctx context.Context, w work) (Changes, error) {
	files, err := s.changedFiles(ctx, w)
	if err != nil {
		return Changes{}, err
	}
	message, err := land.Message(ctx, w.repo, commitSummary(w.record))
	return Changes{worktree.Revision(w.to), append([]diff.File{}, files...), message}, err
}

// changedFiles lists the files of some work. Counting their lines means reading them
// all, so the list of a task's latest large change is kept, and its review opens as fast as a small one.
func (s *Service) changedFiles(ctx context.Context, w work) ([]diff.File, error) {
	const long = 100
	type listed struct {
		From, To string
		Files    []diff.File
	}
	if short := s.shortChangeOf(w); short != nil {
		return slices.Clone(short.files), nil
	}
	key := "files/" + string(w.record.ID)
	if kept, err := store.Fact[listed](s.store, key); err != nil || kept.From == w.from && kept.To == w.to {
		return kept.Files, err
	}
	files, patch, err := diff.Overview(ctx, w.repo.Store(), w.from, w.to)
	if patch != nil {
		s.lastShort.Store(&shortChange{[3]string{w.repo.Data, w.from, w.to}, slices.Clone(files), patch})
	}
	if err != nil || len(files) == 0 || len(files) < long && patch != nil {
		return files, err
	}
	return files, s.store.Put(key, listed{w.from, w.to, files})
}

// shortChange is the last short change that was listed. Its artifact, its review and
// its diff follow at once, and would each start git again.
type shortChange struct {
	of    [3]string
	files []diff.File
	patch []byte
}

func (s *Service) shortChangeOf(w work) *shortChange {
	if last := s.lastShort.Load(); last != nil && last.of == [3]string{w.repo.Data, w.from, w.to} {
		return last
	}
	return nil
}

func (s *Service) writePatch(ctx context.Context, w work, out io.Writer) error {
	if short := s.shortChangeOf(w); short != nil {
		_, err := out.Write(short.patch)
		return err
	}
	return diff.Patch(ctx, w.repo.Store(), w.from, w.to, out)
}

// PatchRequest asks for a task's work as a patch.
type PatchRequest struct {
	ChangesRequest
	// Text leaves out the data of binary files, for a person to read.
	Text bool `json:"text,omitempty"`
}

// Patch writes a task's saved work as a patch that `git apply` takes. It is exact, and never masked.
func (s *Service) Patch(ctx context.Context, caller Caller, request PatchRequest, out io.Writer) error {
	w, err := s.work(ctx, caller, request.ChangesRequest)
	if gone, ok := errors.AsType[checkoutGone](err); ok {
		return gone.withWrittenPatch(request.Attempt, func(patch io.Reader) error {
			_, err := io.Copy(out, patch)
			return err
		})
	}
	if err != nil {
		return err
	}
	if request.Text {
		return diff.Text(ctx, w.repo.Store(), w.from, w.to, out)
	}
	return s.writePatch(ctx, w, out)
}

func (s *Service) work(ctx context.Context, caller Caller, request ChangesRequest) (work, error) {
	repo, record, err := s.repoOf(ctx, caller, request.Ref)
	if err != nil {
		return work{}, err
	}
	if editedOutside(record) {
		unlock := s.lock(record.ID)
		record, err = s.takeInEdits(ctx, repo, record.ID)
		if unlock(); err != nil {
			return work{}, err
		}
	}
	base, files := record.Base.Files, cmp.Or(record.Revision, record.Base.Files)
	if request.Attempt != 0 {
		if err := requireAttempt(record, request.Attempt); err != nil {
			return work{}, err
		}
		base, files = record.Attempt(request.Attempt).Base.Files, record.Attempt(request.Attempt).Revision
	}
	return work{repo, record, string(base), string(files)}, nil
}

func (s *Service) repoOf(ctx context.Context, caller Caller, ref Ref) (*worktree.Repo, *store.Record, error) {
	record, err := s.find(ctx, caller, ref)
	if err != nil {
		return nil, nil, err
	}
	repo, err := s.checkoutOf(ctx, caller, record)
	return repo, record, err
}

// editedOutside reports whether a task's tree may hold more than was saved: the
// user's own edits, or work that a full disk kept from being saved.
func editedOutside(record *store.Record) bool {
	return record.Private.TakenOver || record.State == task.Interrupted && record.Chosen > 0
}

// seizeWork is seize for a command that hands on, replaces or leaves the work on show, of which edits by hand are part.
func (s *Service) seizeWork(ctx context.Context, caller Caller, ref Ref, states ...task.State) (*store.Record, func(), error) {
	record, unlock, err := s.seize(ctx, caller, ref, states...)
	if err != nil || !editedOutside(record) || record.State.Live() {
		return record, unlock, err
	}
	repo, err := s.checkoutOf(ctx, caller, record)
	if err == nil {
		record, err = s.takeInEdits(ctx, repo, record.ID)
	}
	if err != nil {
		unlock()
	}
	return record, unlock, err
}

// takeInEdits saves what the user changed by hand in a resting task's tree. The caller holds the task's lock.
func (s *Service) takeInEdits(ctx context.Context, repo *worktree.Repo, id task.ID) (*store.Record, error) {
	record, err := s.store.Get(id)
	if err != nil || requireState(record, reopenable...) != nil {
		return record, err
	}
	if err := s.saveLeftWork(ctx, repo, id, record.Chosen); err != nil {
		return nil, err
	}
	seen := record.Revision
	if record, err = s.store.Get(id); err == nil && record.Revision != seen {
		err = s.writeArtifacts(repo, record, record.Chosen)
	}
	if err != nil || record.State != task.Answered || record.Revision == record.Base.Files {
		return record, err
	}
	return s.store.Update(id, func(r *store.Record) { r.State = task.Review })
}

// ContentsRequest asks for the hunks of some files that Changes listed.
type ContentsRequest struct {
	Ref
	Files []diff.File `json:"files"`
}

// Contents returns the hunks of changed files, in the order asked.
func (s *Service) Contents(ctx context.Context, caller Caller, request ContentsRequest) ([]diff.Content, error) {
	repo, _, err := s.repoOf(ctx, caller, request.Ref)
	if gone, ok := errors.AsType[checkoutGone](err); ok {
		written, err := gone.written(0)
		return written.Contents(request.Files), err
	}
	if err != nil {
		return nil, err
	}
	return diff.Contents(ctx, repo.Store(), request.Files)
}

// BlobRequest asks for one side of a changed file, by its blob id.
type BlobRequest struct {
	Ref
	Blob string `json:"blob"`
}

// Blob returns a file whole, for an image or for more context.
func (s *Service) Blob(ctx context.Context, caller Caller, request BlobRequest) ([]byte, error) {
	repo, _, err := s.repoOf(ctx, caller, request.Ref)
	if err != nil {
		return nil, err
	}
	return diff.Blob(ctx, repo.Store(), request.Blob, largestBlob)
}
