package cli

import (
	"context"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"troika/app/api"
	"troika/router"
	"troika/router/approval"
	"troika/router/task"
)

func (a *app) approveCommand() *cobra.Command {
	var always, sandboxed bool
	var edited string
	var cmd *cobra.Command
	cmd = a.taskCommand("approve [ID]", "Allow a task's pending request", func(ctx context.Context, ref router.Ref, _ []string) (err error) {
		request := router.AnswerRequest{Ref: ref, Answer: approval.Answer{Allow: true}}
		if cmd.Flags().Changed("plan") {
			if request.Text, err = readEditedPlan(edited); err != nil {
				return err
			}
		}
		if always {
			request.Scope = router.Always
		} else if sandboxed {
			request.Scope = router.Sandboxed
		}
		return change(ctx, a, api.Answer, request)
	})
	cmd.Flags().BoolVar(&always, "always", false, "also allow the like of it from now on, in this repository")
	cmd.Flags().BoolVar(&sandboxed, "sandboxed", false, "also allow every sandboxed command for this task")
	cmd.Flags().StringVar(&edited, "plan", "", "run the plan in `FILE` in place of the conductor's")
	cmd.MarkFlagsMutuallyExclusive("always", "sandboxed")
	return cmd
}

func (a *app) denyCommand() *cobra.Command {
	cmd := a.taskCommand("deny [ID [REASON]]", "Refuse a task's pending request; the harness goes on", func(ctx context.Context, ref router.Ref, reason []string) error {
		return change(ctx, a, api.Answer, router.AnswerRequest{Ref: ref, Answer: approval.Answer{Text: strings.Join(reason, " ")}})
	})
	cmd.Args = cobra.ArbitraryArgs
	return cmd
}

func (a *app) replyCommand() *cobra.Command {
	var request router.ReplyRequest
	var file string
	cmd := a.taskCommand("reply [ID] TEXT", "Follow up in the same conversation, or answer a question", func(ctx context.Context, ref router.Ref, words []string) (err error) {
		// A lone argument is the text, unless it could be an id whose text was forgotten.
		if len(words) == 0 && file == "" && (len(ref.ID) < 6 || strings.Trim(ref.ID, "0123456789abcdef") != "") {
			ref, words = router.Ref{}, []string{ref.ID}
		}
		request.Ref = ref
		if request.Text, err = readWords(words, file); err != nil {
			return err
		}
		return change(ctx, a, api.Reply, request)
	})
	cmd.Args = cobra.ArbitraryArgs
	cmd.Flags().StringVarP(&file, "file", "f", "", "read the reply from `FILE`")
	bindLimits(cmd, &request.Budget, &request.Deadline)
	return cmd
}

func (a *app) cancelCommand() *cobra.Command {
	return a.refCommand("cancel", "Stop a task and all its processes; its work is saved", api.Cancel)
}

func (a *app) resumeCommand() *cobra.Command {
	return a.orderCommand("resume", "Continue a task that was interrupted, cancelled or stopped by a limit", api.Resume)
}

func (a *app) resolveCommand() *cobra.Command {
	return a.orderCommand("resolve", "Hand a conflict back to the harness", api.Resolve)
}

func (a *app) orderCommand(name, short string, op api.Op[router.Order, task.Task]) *cobra.Command {
	var order router.Order
	cmd := a.taskCommand(name+" [ID]", short, func(ctx context.Context, ref router.Ref, _ []string) error {
		order.Ref = ref
		return change(ctx, a, op, order)
	})
	bindLimits(cmd, &order.Budget, &order.Deadline)
	return cmd
}

func (a *app) retryCommand() *cobra.Command {
	var request router.RetryRequest
	cmd := a.taskCommand("retry [ID]", "Try another harness or model, on a fresh tree", func(ctx context.Context, ref router.Ref, _ []string) error {
		request.Ref = ref
		return change(ctx, a, api.Retry, request)
	})
	bindPair(cmd, &request.Adapter, &request.Model)
	bindLimits(cmd, &request.Budget, &request.Deadline)
	return cmd
}

func (a *app) rewindCommand() *cobra.Command {
	return a.numberCommand("rewind ID CHECKPOINT", "Return a task's files to an earlier checkpoint", api.Rewind)
}

func (a *app) chooseCommand() *cobra.Command {
	return a.numberCommand("choose ID ATTEMPT", "Put another of a task's attempts up for review", api.Choose)
}

func (a *app) numberCommand(use, short string, op api.Op[router.ChooseRequest, task.Task]) *cobra.Command {
	cmd := a.taskCommand(use, short, func(ctx context.Context, ref router.Ref, rest []string) error {
		number, err := strconv.Atoi(rest[0])
		if err != nil {
			return usageError("%q is not a number; `troika show` counts them from 1", rest[0])
		}
		return change(ctx, a, op, router.ChooseRequest{Ref: ref, Number: number})
	})
	cmd.Args = cobra.ExactArgs(2)
	return cmd
}
