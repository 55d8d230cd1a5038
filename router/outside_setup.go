package router

import (
	"context"
	"errors"
	"fmt"

	"troika/router/excerpt"
	"troika/router/run"
	"troika/router/task"
	"troika/worktree"
)

// OutsideRequest names an adapter whose program runs outside Troika.
type OutsideRequest struct {
	RepoRequest
	Adapter string `json:"adapter"`
	// Ticket, from an earlier answer, waits for that sign-in.
	Ticket string `json:"ticket,omitempty"`
}

func (s *Service) outsideHarness(ctx context.Context, caller Caller, request OutsideRequest) (*site, run.Harness, error) {
	at, err := s.visitTrusted(ctx, caller, request.Repo)
	if err != nil {
		return nil, nil, err
	}
	harnesses, err := s.harnesses(at)
	if err != nil {
		return nil, nil, err
	}
	var names []string
	for _, harness := range harnesses {
		if profile := harness.Profile(); profile.Outside && profile.Name == request.Adapter {
			return at, harness, nil
		} else if profile.Outside {
			names = append(names, profile.Name)
		}
	}
	if len(names) == 0 {
		return nil, nil, Errorf(NotFound, "the config has no bot or window adapter; docs/bots-and-windows.md shows how to add one")
	}
	return nil, nil, Errorf(NotFound, "%.80q is not a bot or window adapter; name one of %s", request.Adapter, excerpt.Some(names))
}

// SetUpOutside makes an adapter's stable tree, and says what a person must do once.
func (s *Service) SetUpOutside(ctx context.Context, caller Caller, request OutsideRequest) (run.Guide, error) {
	at, harness, err := s.outsideHarness(ctx, caller, request)
	if err != nil {
		return run.Guide{}, err
	}
	profile := harness.Profile()
	if profile.Missing != "" {
		return run.Guide{}, Errorf(BadConfig, "%s cannot run: %s", profile.Name, profile.Missing)
	}
	setup := run.Guide{Steps: []string{}}
	if profile.StableTree {
		trial, err := s.openTrialRepo(ctx, caller)
		if err != nil {
			return setup, err
		}
		spare, trialErr := trial.StablePath(ctx, profile.Name)
		if setup.Folder, err = at.repo.StablePath(ctx, profile.Name); err != nil || trialErr != nil {
			return setup, errors.Join(err, trialErr)
		}
		setup.Steps = append(setup.Steps,
			fmt.Sprintf("Only if you will use `troika doctor --live`, open %s as a workspace in the program.", spare),
			fmt.Sprintf("Open %s as a workspace in the program, and let it work there. Every task of this repository comes in that folder.", setup.Folder))
	}
	if guided, ok := harness.(run.Guided); ok {
		own, err := guided.Setup(ctx, run.Request{
			Tree: setup.Folder, Env: at.proxied(profile.Name), Conceal: s.secrets.Add, Expand: s.expander(ctx, at, folderVars(setup.Folder)),
		}, request.Ticket)
		if err != nil {
			return setup, Errorf(Refused, "%s", s.Mask(err.Error()))
		}
		setup.Steps, setup.Link, setup.Ticket = append(setup.Steps, own.Steps...), own.Link, own.Ticket
	}
	return setup, nil
}

// OutsideStopped takes the user's word that an adapter's program is at work on no
// task that has stopped waiting for it. It returns those tasks, whose trees may now be reused.
func (s *Service) OutsideStopped(ctx context.Context, caller Caller, request OutsideRequest) ([]task.ID, error) {
	at, _, err := s.outsideHarness(ctx, caller, request)
	if err != nil {
		return nil, err
	}
	trial, err := s.openTrialRepo(ctx, caller)
	if err != nil {
		return nil, err
	}
	freed, err := s.confirmStopIn(at.repo, request.Adapter)
	trials, trialErr := s.confirmStopIn(trial, request.Adapter)
	return append(freed, trials...), errors.Join(err, trialErr)
}

func (s *Service) confirmStopIn(repo *worktree.Repo, adapter string) ([]task.ID, error) {
	freed := []task.ID{}
	owners, err := repo.Owners()
	for _, name := range owners {
		id, number := ownerTask(name), ownerAttempt(name)
		record, missing := s.store.Get(id)
		if missing != nil || !record.Private.Handovers[number].Open() || record.Attempt(number).Adapter != adapter {
			continue
		}
		confirmed, failure := s.confirmStop(repo, id, number, false)
		if confirmed {
			freed, failure = append(freed, id), s.release(repo, id, task.Landed, task.Discarded)
		} else if failure == nil {
			failure = Errorf(Refused, "task %s is still waiting for it; use `troika cancel` on that first", id)
		}
		err = errors.Join(err, failure)
	}
	return freed, err
}
