package router

import (
	"context"
	"errors"
	"io/fs"

	"troika/router/memory"
)

// Memory is what is remembered of a repository, across tasks and harnesses.
type Memory struct {
	Notes []memory.Note `json:"notes"`
	// Proposals wait for the user. One with a note's name would replace that note.
	Proposals []memory.Note `json:"proposals"`
	// Fault names the files among the notes that cannot be read as one.
	Fault string `json:"fault,omitempty"`
}

// NoteRequest names a note or a proposal.
type NoteRequest struct {
	RepoRequest
	Name string `json:"name"`
	// Text is the note to save, or the user's edit of the proposal to accept.
	Text string `json:"text,omitempty"`
}

// Memory returns a repository's notes and proposals.
func (s *Service) Memory(ctx context.Context, caller Caller, request RepoRequest) (Memory, error) {
	return s.changeMemory(ctx, caller, request, func(memory.Book) error { return nil })
}

// SaveNote writes or replaces a note.
func (s *Service) SaveNote(ctx context.Context, caller Caller, request NoteRequest) (Memory, error) {
	return s.changeMemory(ctx, caller, request.RepoRequest, func(book memory.Book) error { return book.Save(request.Name, request.Text) })
}

// DeleteNote removes a note.
func (s *Service) DeleteNote(ctx context.Context, caller Caller, request NoteRequest) (Memory, error) {
	return s.changeMemory(ctx, caller, request.RepoRequest, func(book memory.Book) error { return book.Delete(request.Name) })
}

// AcceptNote makes a proposal a note.
func (s *Service) AcceptNote(ctx context.Context, caller Caller, request NoteRequest) (Memory, error) {
	return s.changeMemory(ctx, caller, request.RepoRequest, func(book memory.Book) error { return book.Accept(request.Name, request.Text) })
}

// RejectNote drops a proposal.
func (s *Service) RejectNote(ctx context.Context, caller Caller, request NoteRequest) (Memory, error) {
	return s.changeMemory(ctx, caller, request.RepoRequest, func(book memory.Book) error { return book.Reject(request.Name) })
}

func (s *Service) changeMemory(ctx context.Context, caller Caller, request RepoRequest, change func(memory.Book) error) (now Memory, err error) {
	repo, err := s.openRepo(ctx, caller, request.Repo)
	if err != nil {
		return now, err
	}
	book := memory.In(repo.Data)
	switch err := change(book); {
	case errors.Is(err, memory.ErrNotFound):
		return now, Errorf(NotFound, "%v", err)
	case is[*fs.PathError](err):
		return now, err
	case err != nil:
		return now, Errorf(Invalid, "%v", err)
	}
	if now.Notes, err = book.Notes(); now.Notes == nil {
		return now, err
	} else if err != nil {
		now.Fault = err.Error()
	}
	now.Proposals, err = book.Proposals()
	return now, err
}

// withNotes ends a first brief with the repository's notes. They go last, so that
// the briefs of a plan still start alike.
func (a *attempt) withNotes(brief string) string {
	index, err := memory.In(a.repo.Data).Index()
	if err != nil {
		a.notify("Not all of the repository's notes could be given: " + err.Error())
	}
	if index == "" {
		return brief
	}
	return brief + "\n\n" + index
}
