package router

import (
	"context"
	"slices"
	"strings"

	"troika/router/store"
	"troika/router/task"
)

// Ref names a task by its id, or by the start of it. With no id it is the obvious
// task of the caller's repository.
type Ref struct {
	ID string `json:"id,omitempty"`
}

// find returns the task that ref names. states are those that the command acts on.
func (s *Service) find(ctx context.Context, caller Caller, ref Ref, states ...task.State) (*store.Record, error) {
	if ref.ID == "" {
		return s.obvious(ctx, caller, states)
	}
	ids, err := s.store.Matching(strings.ToLower(ref.ID))
	switch {
	case err != nil:
		return nil, err
	case len(ids) == 0:
		return nil, Errorf(NotFound, "no task has the id %q; `troika ls` lists them", ref.ID)
	case len(ids) > 1:
		return nil, Errorf(Invalid, "more than one task starts with %q; give more of the id", ref.ID)
	}
	return s.store.Get(ids[0])
}

// obvious returns the task that a command with no id means. Inside a tree that is the tree's
// task, and else with no states the newest. So that `land` never takes another task than `diff`
// showed, the newest and every open one in the states are candidates, and there must be only one.
func (s *Service) obvious(ctx context.Context, caller Caller, states []task.State) (*store.Record, error) {
	repo, err := s.openRepo(ctx, caller, "")
	if err != nil {
		return nil, err
	}
	if holder, err := repo.OwnerAt(caller.Dir); err != nil {
		return nil, err
	} else if holder != "" {
		return s.store.Get(ownerTask(holder))
	}
	newest, err := s.store.List(store.Filter{Repo: repo.Root, Limit: 1})
	if err != nil {
		return nil, err
	}
	if len(newest) == 0 {
		return nil, Errorf(NotFound, "this repository has no task yet; start one with `troika run`")
	}
	var candidates []task.Row
	if slices.Contains(states, newest[0].State) {
		candidates = newest
	}
	open := slices.DeleteFunc(slices.Clone(states), func(state task.State) bool { return !state.Live() && state != task.Review && state != task.Conflict })
	if len(open) > 0 {
		rows, err := s.store.List(store.Filter{Repo: repo.Root, States: open, Before: newest[0].ID, Limit: 2})
		if err != nil {
			return nil, err
		}
		candidates = append(candidates, rows...)
	}
	if len(candidates) > 1 {
		return nil, Errorf(Invalid, "more than one task could be meant, such as %s (%s) and %s (%s); name one",
			candidates[0].ID, candidates[0].State, candidates[1].ID, candidates[1].State)
	}
	if len(candidates) == 0 {
		if candidates, err = s.store.List(store.Filter{Repo: repo.Root, States: states, Limit: 1}); err != nil {
			return nil, err
		}
	}
	// With none in those states, the newest gets the refusal that names its state.
	return s.store.Get(append(candidates, newest[0])[0].ID)
}

// seize finds a task and keeps other commands off it.
func (s *Service) seize(ctx context.Context, caller Caller, ref Ref, states ...task.State) (record *store.Record, unlock func(), err error) {
	if record, err = s.find(ctx, caller, ref, states...); err != nil {
		return nil, nil, err
	}
	if record.Parent != "" {
		return nil, nil, Errorf(Invalid, "task %s is part of task %s; act on that one", record.ID, record.Parent)
	}
	unlock = s.lock(record.ID)
	if record, err = s.store.Get(record.ID); err != nil {
		unlock()
		return nil, nil, err
	}
	return record, unlock, nil
}

func requireState(record *store.Record, allowed ...task.State) error {
	if slices.Contains(allowed, record.State) {
		return nil
	}
	next := ""
	switch {
	case record.State == task.Waiting:
		next = "; answer its request, or cancel it"
	case record.State.Live():
		next = "; wait for it, or cancel it"
	case record.State == task.Review:
		next = "; land it, discard it, or reply to it"
	case record.State == task.Landed || record.State == task.Discarded:
		next = "; `troika undo` brings it back to review"
	}
	return Errorf(Stale, "task %s is in state %s, which does not allow that%s", record.ID, record.State, next)
}

// view returns a task as clients see it.
func (s *Service) view(id task.ID) (task.Task, error) {
	record, err := s.store.Get(id)
	if err != nil {
		return task.Task{}, err
	}
	return s.withLeaves(record)
}

func (s *Service) withLeaves(record *store.Record) (shown task.Task, err error) {
	if shown = record.Task; record.Private.Planned {
		shown.Leaves, err = s.store.ShownLeaves(record.ID)
	}
	return shown, err
}

// move changes a resting task and returns it as clients see it.
func (s *Service) move(id task.ID, change func(*store.Record), events ...task.Event) (task.Task, error) {
	record, err := s.store.Update(id, change, events...)
	if err != nil {
		return task.Task{}, err
	}
	return s.withLeaves(record)
}
