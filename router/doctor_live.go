package router

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"troika/router/approval"
	"troika/router/run"
	"troika/router/task"
	"troika/worktree"
	"troika/worktree/git"
	"troika/worktree/ondisk"
)

// trialTag marks a task that says nothing about a pair's quality.
const trialTag = "doctor"

// IsTrial reports whether a task is one of the doctor's, which needs nothing of the user.
func IsTrial(t task.Task) bool { return slices.Contains(t.Options.Tags, trialTag) }

// prove runs a tiny real task on a harness, in a repository of Troika's own.
func (s *Service) prove(ctx context.Context, at *site, profile run.Profile) error {
	repo, err := s.trialRepo(ctx, at.Caller)
	if err != nil {
		return err
	}
	trial, err := s.visit(ctx, at.Caller, repo)
	if err != nil {
		return err
	}
	// The adapter is the caller's, and the rest of their settings are for their own repositories.
	trial.config.Adapters, trial.config.Credentials, trial.config.MaxAttempts = at.config.Adapters, at.config.Credentials, 1
	trial.config.Setup, trial.config.Checks, trial.config.Rules = nil, nil, nil
	started, err := s.submit(ctx, trial, Submission{
		Text:    "Create a file named hello.txt that holds the word hello. Do nothing else.",
		Options: task.Options{Adapter: profile.Name, Deadline: "5m", Budget: "0.5usd", Tags: []string{trialTag}},
	})
	if err != nil {
		return err
	}
	ref := Ref{ID: string(started.ID)}
	defer func() { _, _ = s.Discard(context.WithoutCancel(ctx), at.Caller, ref) }() // only the verdict matters
	for {
		current, err := s.Wait(ctx, at.Caller, ref)
		switch {
		case err != nil:
			return err
		case current.State == task.Review:
			return nil
		case current.State == task.Answered:
			return errors.New("it answered, but wrote no file")
		case current.State != task.Waiting:
			return errors.New(current.Error)
		}
		// Asking for the trial is consent to dispatch it. The task needs nothing else that a person must allow.
		answer := approval.Answer{Allow: current.Approval.Kind == approval.Dispatch && current.Approval.Tool == profile.Name, Text: "Write the file with your edit tool."}
		if _, err := s.Answer(ctx, at.Caller, AnswerRequest{Ref: Ref{ID: current.Approval.ID}, Answer: answer}); err != nil {
			return err
		}
	}
}

func (s *Service) trialRoot() string { return filepath.Join(s.options.Data, "trial") }

func (s *Service) trialRepo(ctx context.Context, caller Caller) (string, error) {
	root := s.trialRoot()
	defer s.locks.Lock(root)()
	if _, err := s.openRepo(ctx, caller, root); err == nil && ondisk.Exists(filepath.Join(root, ".git")) {
		return root, nil
	}
	if err := os.MkdirAll(root, 0o700); err != nil {
		return "", err
	}
	repo := git.In(root, caller.Env).WithOptions("-c", "user.name=Troika", "-c", "user.email=troika@localhost", "-c", "commit.gpgsign=false")
	if err := repo.Run(ctx, "init", "--quiet"); err != nil {
		return "", err
	}
	return root, repo.Run(ctx, "commit", "--quiet", "--no-verify", "--allow-empty", "--message", "Start")
}

// openTrialRepo opens the repository in which the doctor's live tasks run.
func (s *Service) openTrialRepo(ctx context.Context, caller Caller) (*worktree.Repo, error) {
	root, err := s.trialRepo(ctx, caller)
	if err != nil {
		return nil, err
	}
	return s.openRepo(ctx, caller, root)
}
