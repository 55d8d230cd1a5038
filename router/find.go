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

// find returns the task that ref names. With no id, the obvious task is the only
// one in the first of the states that any is in; with no states, the newest.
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

func (s *Service) obvious(ctx context.Context, caller Caller, states []task.State) (*store.Record, error) {
	repo, err := s.openRepo(ctx, caller, "")
	if err != nil {
		return nil, err
	}
	for _, state := range states {
		rows, err := s.store.List(store.Filter{Repo: repo.Root, States: []task.State{state}, Limit: 2})
		switch {
		case err != nil:
			return nil, err
		// Of the tasks that are over, the latest is the obvious one.
		case len(rows) == 1, len(rows) > 1 && !state.Live() && state != task.Review && state != task.Conflict:
			return s.store.Get(rows[0].ID)
		case len(rows) > 1:
			return nil, Errorf(Invalid, "more than one task is in state %s here, such as %s and %s; name one", state, rows[0].ID, rows[1].ID)
		}
	}
	rows, err := s.store.List(store.Filter{Repo: repo.Root, Limit: 1})
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, Errorf(NotFound, "this repository has no task yet; start one with `troika run`")
	}
	return s.store.Get(rows[0].ID)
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
	case record.State.Live():
		next = "; wait for it, or cancel it"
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
	_, err := s.store.Update(id, func(r *store.Record) error {
		change(r)
		return nil
	}, events...)
	if err != nil {
		return task.Task{}, err
	}
	return s.view(id)
}
