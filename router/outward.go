package router

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/sergi/go-diff/diffmatchpatch"

	"troika/credentials/environ"
	"troika/router/config"
	"troika/router/store"
	"troika/router/task"
)

// UserSite is the user's own settings as they hold for one sender, outside any repository.
type UserSite struct {
	Config *config.Config
	// Env is the sender's, with the configured proxy.
	Env environ.Env
	// Expand fills a template's credentials, which are masked from then on.
	Expand func(template string) (string, error)
}

// UserSite reads the user's config for a part of the engine that talks to the outside.
func (s *Service) UserSite(ctx context.Context, caller Caller) (UserSite, error) {
	at, err := s.visitHome(caller)
	if err != nil {
		return UserSite{}, err
	}
	s.learnSecrets(ctx, at)
	return UserSite{&at.config.Config, at.proxied(""), s.expander(ctx, at, nil)}, nil
}

// Conceal has a secret masked from now on.
func (s *Service) Conceal(secret string) { s.secrets.Add(secret) }

// recallSecrets has the masker know the secrets that a task's harnesses were given, perhaps by an earlier engine.
func (s *Service) recallSecrets(ctx context.Context, at *site, record *store.Record) {
	expand := s.expander(ctx, at, nil)
	for _, adapter := range s.authors(record) {
		settings := at.config.Adapters[adapter]
		key, _ := expand(settings.APIKey) // a secret that cannot be read cannot be looked for
		s.secrets.Add(key)
		for _, value := range settings.Env {
			_, _ = expand(value)
		}
	}
}

const largestPreview = 2 << 20

var engineStarted = time.Now()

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
	if at, untrusted := s.visitTrusted(ctx, caller, w.record.Repo); untrusted == nil && w.record.Created.Before(engineStarted) {
		s.learnSecrets(ctx, at)
		s.recallSecrets(ctx, at, w.record)
	}
	changes, err := s.Changes(ctx, caller, ChangesRequest{Ref: ref})
	if err != nil {
		return Preview{}, err
	}
	var patch head
	err = w.repo.Store().WithOptions("-c", "core.quotePath=false").Stream(ctx, nil, &patch, "diff-tree", "--patch", "--find-renames", w.from, string(changes.Revision))
	if !patch.full && err != nil {
		return Preview{}, err
	}
	// Half a line may hold half a secret, which the masker would not know.
	whole := patch.text[:bytes.LastIndexByte(patch.text, '\n')+1]
	return Preview{changes, s.Mask(string(whole)), patch.full}, nil
}

// head keeps the start of what is written to it.
type head struct {
	text []byte
	full bool
}

func (h *head) Write(more []byte) (int, error) {
	if h.full = len(h.text) > largestPreview; h.full {
		return 0, errors.New("the preview is full")
	}
	h.text = append(h.text, more...)
	return len(more), nil
}

// IsTrial reports whether a task is one of the doctor's, which needs nothing of the user.
func IsTrial(t task.Task) bool { return slices.Contains(t.Options.Tags, trialTag) }

// Changes returns the file's lines, each marked as added, removed or the same since it was last trusted.
func (f UntrustedFile) Changes() (marked []string) {
	differ := diffmatchpatch.New()
	before, after, lines := differ.DiffLinesToRunes(f.Accepted, f.Content)
	for _, piece := range differ.DiffCharsToLines(differ.DiffMainRunes(before, after, false), lines) {
		mark := map[diffmatchpatch.Operation]string{diffmatchpatch.DiffInsert: "+", diffmatchpatch.DiffDelete: "-", diffmatchpatch.DiffEqual: " "}[piece.Type]
		for line := range strings.Lines(piece.Text) {
			marked = append(marked, mark+" "+strings.TrimRight(line, "\r\n"))
		}
	}
	return marked
}
