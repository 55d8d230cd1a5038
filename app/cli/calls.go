package cli

import (
	"context"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"troika/app/api"
	"troika/router"
	"troika/router/task"
)

// look performs an operation that only reads. If the engine dies under it, the next one answers.
func look[Params, Result any](ctx context.Context, a *app, op api.Op[Params, Result], params Params) (Result, error) {
	result, err := api.Call(ctx, a.client, op, params)
	if err != nil && router.CodeOf(err) == api.Unreachable {
		return api.Call(ctx, a.client, op, params)
	}
	return result, err
}

// openStream performs an operation whose result is bytes, for the caller to read and close.
func openStream[Params any](ctx context.Context, a *app, op api.Stream[Params], params Params) io.ReadCloser {
	reader, writer := io.Pipe()
	go func() { writer.CloseWithError(api.Copy(ctx, a.client, op, params, writer)) }()
	return reader
}

// report performs an operation and prints its result: as JSON, or through show.
func report[Params, Result any](ctx context.Context, a *app, op api.Op[Params, Result], params Params, show func(Result)) (Result, error) {
	result, err := api.Call(ctx, a.client, op, params)
	if err == nil {
		emit(a, result, show)
	}
	return result, err
}

func emit[Result any](a *app, result Result, show func(Result)) {
	if a.json {
		a.printJSON(result)
	} else {
		show(result)
	}
}

// change performs an operation on a task, and prints where the task stands.
func change[Params any](ctx context.Context, a *app, op api.Op[Params, task.Task], params Params) error {
	_, err := report(ctx, a, op, params, a.printOutcome)
	return err
}

// thenPaths ends the usage of a command where what follows -- is never an id.
const thenPaths = " [-- PATH...]"

// taskCommand makes a command whose first argument, which may be left out, is a task's id.
func (a *app) taskCommand(use, short string, run func(ctx context.Context, ref router.Ref, rest []string) error) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Args: cobra.MaximumNArgs(1), ValidArgsFunction: a.completeTask,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 || cmd.ArgsLenAtDash() == 0 && strings.HasSuffix(use, thenPaths) {
				return run(cmd.Context(), router.Ref{}, args)
			}
			if args[0] == "" {
				// It is what a script passes when it has lost the id, and must not mean the obvious task.
				return usageError("the first argument is empty; give a task's id, or leave it out")
			}
			return run(cmd.Context(), router.Ref{ID: args[0]}, args[1:])
		},
	}
}

// refCommand is a taskCommand that needs nothing but the task.
func (a *app) refCommand(name, short string, op api.Op[router.Ref, task.Task]) *cobra.Command {
	return a.taskCommand(name+" [ID]", short, func(ctx context.Context, ref router.Ref, _ []string) error {
		return change(ctx, a, op, ref)
	})
}
