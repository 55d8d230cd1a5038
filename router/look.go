package router

import (
	"cmp"
	"context"
	"strings"

	"troika/router/store"
	"troika/router/task"
)

// The size of a page of tasks or events, by default and at most.
const (
	defaultPage = 200
	LargestPage = 10_000
)

func pageSize(asked int) int { return min(cmp.Or(max(asked, 0), defaultPage), LargestPage) }

// Show returns a task.
func (s *Service) Show(ctx context.Context, caller Caller, ref Ref) (task.Task, error) {
	record, err := s.find(ctx, caller, ref)
	if err != nil {
		return task.Task{}, err
	}
	return s.view(record.ID)
}

// Wait returns a task once it needs a person or is over.
func (s *Service) Wait(ctx context.Context, caller Caller, ref Ref) (task.Task, error) {
	record, err := s.find(ctx, caller, ref)
	if err != nil {
		return task.Task{}, err
	}
	for {
		changed, done := s.store.Follow(record.ID, store.NewState)
		current, err := s.store.Get(record.ID)
		if err == nil && current.State.UnderWay() {
			select {
			case <-changed:
			case <-ctx.Done():
				err = context.Cause(ctx)
			}
		}
		if done(); err != nil {
			return task.Task{}, err
		} else if !current.State.UnderWay() {
			return s.withLeaves(current)
		}
	}
}

// ListRequest chooses a page of tasks, newest first.
type ListRequest struct {
	// Repo defaults to the caller's folder. All lists every repository's tasks.
	Repo   string       `json:"repo,omitempty"`
	All    bool         `json:"all,omitempty"`
	States []task.State `json:"states,omitempty"`
	// Query holds words that must each be in the title.
	Query string `json:"query,omitempty"`
	// Before is the last task of the page before.
	Before task.ID `json:"before,omitempty"`
	Limit  int     `json:"limit,omitempty"`
}

// Listing is a page of tasks.
type Listing struct {
	Tasks []task.Row `json:"tasks"`
	// Cursor is where to watch from, so as to miss no later change.
	Cursor int64 `json:"cursor"`
}

// List returns a page of the tasks that users sent.
func (s *Service) List(ctx context.Context, caller Caller, request ListRequest) (Listing, error) {
	filter := store.Filter{States: request.States, Words: strings.Fields(request.Query), Limit: pageSize(request.Limit)}
	if request.Before != "" {
		last, err := s.find(ctx, caller, Ref{ID: string(request.Before)})
		if err != nil {
			return Listing{}, err
		}
		filter.Before = last.ID
	}
	if !request.All {
		repo, err := s.openRepo(ctx, caller, request.Repo)
		if err != nil {
			return Listing{}, err
		}
		filter.Repo = repo.Root
	}
	cursor, _ := s.store.Cursor()
	rows, err := s.store.List(filter)
	return Listing{rows, cursor}, err
}

// EventsRequest chooses a page of a task's events: the first after After, or
// with Newest the last before Before, where 0 is the end.
type EventsRequest struct {
	Ref
	After  int64 `json:"after,omitempty"`
	Newest bool  `json:"newest,omitempty"`
	Before int64 `json:"before,omitempty"`
	Limit  int   `json:"limit,omitempty"`
}

// Timeline is a page of events, oldest first.
type Timeline struct {
	Events []task.Event `json:"events"`
	// Cursor is where to watch from, so as to miss no later event.
	Cursor int64 `json:"cursor"`
}

// Events returns a page of a task's timeline.
func (s *Service) Events(ctx context.Context, caller Caller, request EventsRequest) (Timeline, error) {
	record, err := s.find(ctx, caller, request.Ref)
	if err != nil {
		return Timeline{}, err
	}
	cursor, _ := s.store.Cursor()
	if request.Newest {
		events, err := s.store.EventsBefore(record.ID, cmp.Or(request.Before, cursor+1), pageSize(request.Limit))
		return Timeline{events, cursor}, err
	}
	return s.eventsAfter(record.ID, request.After, cursor, pageSize(request.Limit))
}

// eventsAfter reads up to a cursor, and moves the cursor back when the page ends sooner.
func (s *Service) eventsAfter(id task.ID, after, cursor int64, limit int) (Timeline, error) {
	events, err := s.store.EventsAfter(id, after, cursor, limit)
	if len(events) == limit {
		cursor = events[limit-1].Seq
	}
	return Timeline{events, cursor}, err
}

// WatchRequest follows the engine from a cursor.
type WatchRequest struct {
	After int64 `json:"after"`
	// Task, a whole id, adds that task's events.
	Task task.ID `json:"task,omitempty"`
	// Alone leaves out every other task.
	Alone bool `json:"alone,omitempty"`
}

// News is what happened between two cursors.
type News struct {
	Timeline
	// Tasks are those that changed, as they are now. A row with a parent is a plan's leaf.
	Tasks []task.Row `json:"tasks"`
}

// Watch blocks until a task changes or the watched task has new events. Calling
// it again with the cursor that it returns misses nothing, also across a restart.
func (s *Service) Watch(ctx context.Context, _ Caller, request WatchRequest) (News, error) {
	for {
		news, err := s.awaitNews(ctx, request)
		if err != nil || len(news.Tasks)+len(news.Events) > 0 {
			return news, err
		}
		request.After = news.Cursor
	}
}

// awaitNews returns the news, or else nothing once there may be some.
func (s *Service) awaitNews(ctx context.Context, request WatchRequest) (news News, err error) {
	own, done := s.store.Follow(request.Task, store.AnyChange)
	defer done()
	cursor, changed := s.store.Cursor()
	if news.Timeline, err = s.eventsAfter(request.Task, request.After, cursor, 1000); err != nil {
		return News{}, err
	}
	if request.Alone {
		changed = own
		news.Tasks, err = s.store.RowIfChanged(request.Task, request.After, news.Cursor)
	} else {
		news.Tasks, err = s.store.Changed(request.After, news.Cursor)
	}
	if err != nil || len(news.Tasks)+len(news.Events) > 0 {
		return news, err
	}
	select {
	case <-ctx.Done():
		return News{}, context.Cause(ctx)
	case <-changed:
		return news, nil
	}
}
