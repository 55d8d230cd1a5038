package router

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"troika/router/config"
	"troika/router/store"
	"troika/router/task"
	"troika/worktree/setup"
)

// RepoRequest names a repository by any of its folders. It defaults to the caller's.
type RepoRequest struct {
	Repo string `json:"repo,omitempty"`
}

// Repository is what to know before sending a task there.
type Repository struct {
	Root string `json:"root"`
	// Branch is empty on a detached HEAD.
	Branch string `json:"branch"`
	Trust  Trust  `json:"trust"`
	// Proposal is set until the user has accepted, declined or written a setup and checks.
	Proposal *setup.Proposal `json:"proposal"`
	Notices  []string        `json:"notices"`
}

// Repositories returns the checkouts that have had a task and are still there, the last used first.
func (s *Service) Repositories(context.Context, Caller, struct{}) ([]string, error) {
	roots, err := s.store.Repos()
	trial, _ := filepath.EvalSymlinks(s.trialRoot()) // it is missing until the doctor needs it
	return slices.DeleteFunc(roots, func(root string) bool {
		_, gone := os.Stat(root)
		return gone != nil || root == trial
	}), err
}

// Repository describes a repository, trusted or not.
func (s *Service) Repository(ctx context.Context, caller Caller, request RepoRequest) (Repository, error) {
	at, err := s.visit(ctx, caller, request.Repo)
	if err != nil {
		return Repository{}, err
	}
	about := Repository{Root: at.repo.Root, Notices: append([]string{}, at.config.Notices...)}
	about.Branch, _ = at.repo.Checkout().Output(ctx, "symbolic-ref", "--quiet", "--short", "HEAD") // it fails when detached
	if about.Trust, err = s.pendingTrust(at); err != nil {
		return Repository{}, err
	}
	about.Proposal, err = s.proposal(ctx, at)
	return about, err
}

func proposedKey(at *site) string { return "proposed/" + repoKey(at.repo) }

func (s *Service) proposal(ctx context.Context, at *site) (*setup.Proposal, error) {
	settled, err := store.Fact[bool](s.store, proposedKey(at))
	if err != nil || settled || len(at.config.Setup)+len(at.config.Checks) > 0 {
		return nil, err
	}
	proposal, err := setup.Propose(ctx, at.repo)
	if err != nil || len(proposal.Setup)+len(proposal.Copy)+len(proposal.Checks) == 0 {
		return nil, err
	}
	return &proposal, nil
}

// InitRequest settles how a repository's trees are readied and checked.
type InitRequest struct {
	RepoRequest
	// Proposal is what to store. Nil takes Troika's own; an empty one declines.
	Proposal *setup.Proposal `json:"proposal,omitempty"`
	// Shared writes the repository's own config file, for the team, and not the user's data.
	Shared bool `json:"shared,omitempty"`
}

// Initialized is what Init stored, and how it fared on the user's files as they are.
type Initialized struct {
	File string `json:"file"`
	setup.Proposal
	Results []task.Check `json:"results"`
	// Failure says why the setup did not work. It is stored all the same, to be edited.
	Failure string `json:"failure,omitempty"`
}

// Init stores a repository's setup, copied files and checks, then tries them on the base.
func (s *Service) Init(ctx context.Context, caller Caller, request InitRequest) (Initialized, error) {
	at, err := s.visitTrusted(ctx, caller, request.Repo)
	if err != nil {
		return Initialized{}, err
	}
	done := Initialized{Results: []task.Check{}}
	if request.Proposal != nil {
		done.Proposal = *request.Proposal
	} else if done.Proposal, err = setup.Propose(ctx, at.repo); err != nil {
		return Initialized{}, err
	}
	changes := map[string]any{}
	// What the user has already written stays.
	for key, lists := range map[string]struct {
		proposed []string
		written  int
	}{"setup": {done.Setup, len(at.config.Setup)}, "copy": {done.Copy, len(at.config.Copy)}, "checks": {done.Checks, len(at.config.Checks)}} {
		if len(lists.proposed) > 0 && lists.written == 0 {
			changes[key] = lists.proposed
		}
	}
	if request.Shared {
		changes["version"] = 1
	}
	if done.File, err = s.writeRepoConfig(at, request.Shared, changes); err != nil {
		return Initialized{}, err
	}
	if err := s.store.Put(proposedKey(at), true); err != nil {
		return Initialized{}, err
	}
	if at, err = s.visitTrusted(ctx, caller, request.Repo); err != nil {
		return Initialized{}, err
	}
	done.Setup, done.Copy, done.Checks = append([]string{}, at.config.Setup...), append([]string{}, at.config.Copy...), []string{}
	for _, c := range at.config.Checks {
		done.Checks = append(done.Checks, c.Run)
	}
	if done.Results, err = s.tryOnBase(ctx, at); err != nil {
		done.Failure = s.Mask(err.Error())
	}
	return done, context.Cause(ctx)
}

// writeRepoConfig changes a repository's settings. What Troika itself writes is trusted.
func (s *Service) writeRepoConfig(at *site, shared bool, changes map[string]any) (string, error) {
	file := localConfigFile(at.repo)
	if shared {
		file = sharedConfigFile(at.repo)
	}
	defer s.locks.Lock(file)()
	if err := config.Set(file, changes); err != nil || !shared {
		return file, err
	}
	written, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	return file, s.accept(at.repo, RepoConfigFile, written)
}

// tryOnBase runs the setup and every check on the user's files, which also leaves a ready tree in the pool.
func (s *Service) tryOnBase(ctx context.Context, at *site) ([]task.Check, error) {
	results := []task.Check{}
	if len(at.config.Setup)+len(at.config.Checks) == 0 {
		at.repo.Replenish()
		return results, nil
	}
	base, err := at.repo.Snapshot(ctx, "")
	if err != nil {
		return results, err
	}
	j, err := s.newJob(at, &store.Record{Task: task.Task{ID: task.ID(newID())}}, "")
	if err != nil {
		return results, err
	}
	leave, err := s.checks.Turn(ctx, repoKey(at.repo), func() {})
	if err != nil {
		return results, err
	}
	defer leave()
	j.unrecorded, j.stop = true, func(error) {}
	defer os.RemoveAll(s.folder(j.id))
	subject, release := j.subject(nil, base, base.Files)
	defer release()
	checks := at.config.Checks
	if len(checks) == 0 {
		checks = []config.Check{{Run: "exit 0"}} // which has the setup run
	}
	for _, c := range checks {
		result, err := subject.Run(ctx, c)
		if err != nil {
			return results, err
		}
		results = append(results, result)
	}
	return results[:len(at.config.Checks)], nil
}

// FilesRequest looks for a repository's files by part of their name.
type FilesRequest struct {
	RepoRequest
	Query string `json:"query"`
}

// Files returns the files that best match a query: by name before folder, then the shortest.
func (s *Service) Files(ctx context.Context, caller Caller, request FilesRequest) ([]string, error) {
	const most = 20
	repo, err := s.openRepo(ctx, caller, request.Repo)
	if err != nil {
		return nil, err
	}
	names, err := repo.Files(ctx)
	query := strings.ToLower(request.Query)
	type match struct {
		name string
		rank int
	}
	var best []match
	for _, name := range names {
		lower := strings.ToLower(name)
		if !strings.Contains(lower, query) {
			continue
		}
		found := match{name, len(name)}
		if !strings.Contains(path.Base(lower), query) {
			found.rank += 1 << 16
		}
		if i, _ := slices.BinarySearchFunc(best, found.rank+1, func(m match, rank int) int { return m.rank - rank }); i < most {
			best = slices.Insert(best, i, found)[:min(len(best)+1, most)]
		}
	}
	files := make([]string, len(best))
	for i, found := range best {
		files[i] = found.name
	}
	return files, err
}
