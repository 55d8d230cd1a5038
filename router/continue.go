package router

import (
	"context"
	"errors"

	"troika/credentials/environ"
	"troika/router/store"
	"troika/router/task"
)

// lastingPrefix marks the tasks that outlast the engine: goals, and waits for a program outside it.
const lastingPrefix = "lasting/"

// outlastEngine has the task go on by itself after a restart, if that interrupts it.
func (j *job) outlastEngine() {
	if j.parent == nil {
		_ = j.stopOn(j.store.Put(lastingPrefix+string(j.id), j.id))
	}
}

// Continue resumes the tasks that outlast the engine. Their senders' environments
// died with it, so they go on in that of the login shell.
func (s *Service) Continue(ctx context.Context, loginEnv func() environ.Env) error {
	ids, err := store.Facts[task.ID](s.store, lastingPrefix)
	err = errors.Join(err, s.store.DeleteAll(lastingPrefix))
	for _, id := range ids {
		if record, missing := s.store.Get(id); missing == nil && record.State == task.Interrupted {
			_, failure := s.Resume(ctx, Caller{Env: loginEnv(), Who: "Troika", Via: record.Via}, Order{Ref: Ref{ID: string(id)}})
			err = errors.Join(err, failure)
		}
	}
	return err
}
