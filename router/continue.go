package router

import (
	"context"
	"errors"
	"slices"

	"troika/credentials/environ"
	"troika/router/store"
	"troika/router/task"
)

// lastingPrefix marks the tasks that wait for a program outside the engine.
const lastingPrefix = "lasting/"

// outlastEngine has the task go on by itself after a restart, if that interrupts it.
func (j *job) outlastEngine() {
	if j.parent == nil {
		_ = j.stopOn(j.store.Put(lastingPrefix+string(j.id), j.id))
	}
}

// Continue resumes goals and the tasks that outlast the engine. Their senders' environments
// died with it, so they go on in that of the login shell.
func (s *Service) Continue(ctx context.Context, loginEnv func() environ.Env) error {
	lasting, err := store.Facts[task.ID](s.store, lastingPrefix)
	interrupted, unread := s.store.InState(task.Interrupted)
	err = errors.Join(err, unread, s.store.DeleteAll(lastingPrefix))
	for _, record := range interrupted {
		if record.Options.Goal || slices.Contains(lasting, record.ID) {
			caller := Caller{Env: loginEnv(), Who: "Troika", Via: record.Via}
			_, failure := s.Resume(ctx, caller, Order{Ref: Ref{ID: string(record.ID)}, unasked: true})
			err = errors.Join(err, failure)
		}
	}
	return err
}
