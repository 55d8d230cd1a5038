package router

import (
	"cmp"
	"context"
)

// flow is the life of a task: route, fork, dispatch, collect, check, review, land, learn.
// A plan and a best-of-N take the same steps for each of their leaves and rivals.
func (j *job) flow(ctx context.Context) {
	switch {
	case j.conducts:
		j.review(ctx, j.conduct(ctx))
	case j.draft.Options.BestOf > 1 && !j.draft.Private.Judged:
		j.review(ctx, j.race(ctx))
	default:
		j.review(ctx, j.cascade(ctx))
	}
}

// cascade tries one pair after another, until one succeeds or none is worth trying.
func (j *job) cascade(ctx context.Context) error {
	a, err := j.route(ctx)
	for a != nil {
		a, err = j.reroute(ctx, a, a.try(ctx))
	}
	return err
}

// try gives the attempt's harness one prompt and judges the result.
func (a *attempt) try(ctx context.Context) error {
	defer a.activity.pause()
	leave, err := a.takeTurn(ctx)
	if err != nil {
		return err
	}
	defer leave()
	if err := a.fork(ctx); err != nil {
		return err
	}
	repairing := a.repairing
	// However the harness ends, its work is collected.
	if err := cmp.Or(a.dispatch(ctx), a.collect(ctx)); err != nil {
		return err
	}
	if err := a.check(ctx, repairing); err != nil {
		return err
	}
	return a.verify(ctx)
}
