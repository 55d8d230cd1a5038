package router

import (
	"cmp"
	"context"
)

// flow is the life of a task: route, fork, dispatch, collect, check, review, land, learn.
func (j *job) flow(ctx context.Context) {
	a, err := j.route(ctx)
	for a != nil {
		a, err = j.reroute(ctx, a, a.try(ctx))
	}
	j.review(ctx, err)
}

// try gives the attempt's harness one prompt and judges the result.
func (a *attempt) try(ctx context.Context) error {
	defer a.activity.pause()
	if err := a.fork(ctx); err != nil {
		return err
	}
	// However the harness ends, its work is collected.
	if err := cmp.Or(a.dispatch(ctx), a.collect(ctx)); err != nil {
		return err
	}
	return a.check(ctx)
}
