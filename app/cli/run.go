package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"troika/app/api"
	"troika/router"
	"troika/router/cost"
	"troika/router/route"
	"troika/router/task"
)

// taskFlags are what run and route take.
type taskFlags struct {
	task.Options
	file   string
	images []string
	detach bool
}

func (f *taskFlags) bindFile(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&f.file, "file", "f", "", "read the task from `FILE`")
}

func (f *taskFlags) bindSending(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&f.detach, "detach", "d", false, "return at once")
	cmd.Flags().BoolVar(&f.Land, "land", false, "land the change without a review if its checks pass")
	cmd.Flags().BoolVar(&f.Verify, "verify", false, "have a harness of another vendor review the change")
}

func (f *taskFlags) bindRouting(cmd *cobra.Command) {
	flags := cmd.Flags()
	bindPair(cmd, &f.Adapter, &f.Model)
	flags.StringSliceVar(&f.Tags, "tag", nil, "give the task a `TAG`, for routing rules")
	flags.StringArrayVar(&f.images, "image", nil, "attach a picture from `FILE`")
	flags.StringVar(&f.From, "from", "", "start from this `COMMIT`, not from your files as they are")
	bindLimits(cmd, &f.Budget, &f.Deadline)
}

// bindPair also takes a pair as Troika shows it: adapter/model.
func bindPair(cmd *cobra.Command, adapter, model *string) {
	cmd.Flags().StringVar(adapter, "adapter", "", "use the harness of this `NAME` and no other, or NAME/MODEL")
	cmd.Flags().StringVar(model, "model", "", "use this `MODEL`")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		name, named, paired := strings.Cut(*adapter, "/")
		if paired && *model != "" {
			return router.Errorf(router.Invalid, "name the model once: in --adapter or in --model")
		}
		*adapter, *model = name, cmp.Or(named, *model)
		return nil
	}
}

func bindLimits(cmd *cobra.Command, budget, deadline *string) {
	cmd.Flags().StringVar(budget, "budget", "", "stop at this `COST`, such as 5cny or 2usd")
	cmd.Flags().StringVar(deadline, "deadline", "", "stop after this much working `TIME`, such as 2h")
}

func (f *taskFlags) submission(args []string) (submission router.Submission, err error) {
	submission.Options = f.Options
	if submission.Text, err = readWords(args, f.file); err != nil {
		return submission, err
	}
	for _, path := range f.images {
		image, err := readFile(path, router.MaxImage)
		if err != nil {
			return submission, err
		}
		submission.Images = append(submission.Images, image)
	}
	return submission, nil
}

func (a *app) runCommand() *cobra.Command {
	var flags taskFlags
	cmd := &cobra.Command{
		Use:   "run TEXT | -f FILE | -",
		Short: "Send a task, and follow it to its review",
		Example: `  troika run "make the failing test pass" --budget 2usd
  troika run -f task.md --detach`,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.send(cmd.Context(), flags, args, func(submission router.Submission) (task.Task, error) {
				return api.Call(cmd.Context(), a.client, api.Submit, submission)
			})
		},
	}
	flags.bindFile(cmd)
	flags.bindRouting(cmd)
	flags.bindSending(cmd)
	cmd.Flags().IntVar(&flags.BestOf, "best-of", 0, "run `N` attempts side by side, and review the best")
	cmd.Flags().BoolVar(&flags.Plan, "plan", false, "have a conductor split the task into a plan, for you to approve")
	cmd.Flags().BoolVar(&flags.Goal, "goal", false, "go on, round after round, until the checks pass")
	return cmd
}

// send reads a task, has submit start it, and follows it unless told to detach.
func (a *app) send(ctx context.Context, flags taskFlags, args []string, submit func(router.Submission) (task.Task, error)) error {
	submission, err := flags.submission(args)
	if err != nil {
		return err
	}
	if err := a.settleRepository(ctx, submission.Text); err != nil {
		return err
	}
	started, err := submit(submission)
	if err != nil {
		return err
	}
	if flags.detach {
		emit(a, started, a.printOutcome)
		return nil
	}
	return a.follow(ctx, started)
}

// settleRepository asks a person at the terminal for trust, and offers the first setup.
func (a *app) settleRepository(ctx context.Context, text string) error {
	if !a.interactive() || strings.TrimSpace(text) == "" {
		return nil
	}
	repo, err := api.Call(ctx, a.client, api.Repository, router.RepoRequest{})
	if err != nil {
		return err
	}
	if err := a.insistOnTrust(ctx, repo.Trust); err != nil {
		return err
	}
	if repo.Proposal == nil {
		return nil
	}
	return a.offerProposal(ctx, *repo.Proposal, false)
}

func (a *app) routeCommand() *cobra.Command {
	var flags taskFlags
	cmd := &cobra.Command{
		Use:   "route TEXT | -f FILE | -",
		Short: "Explain who would get a task, and run nothing",
		RunE: func(cmd *cobra.Command, args []string) error {
			submission, err := flags.submission(args)
			if err != nil {
				return err
			}
			if strings.TrimSpace(submission.Text) == "" {
				return usageError("the task is empty; say what should be done")
			}
			_, err = report(cmd.Context(), a, api.Route, submission, a.printDecision)
			return err
		},
	}
	flags.bindFile(cmd)
	flags.bindRouting(cmd)
	return cmd
}

func (a *app) printDecision(decision route.Decision) {
	choice := a.paint(cyan, "→ "+pairName(decision.Adapter, decision.Model))
	if !decision.Available {
		choice = a.paint(red, "Nothing can take this task.")
	}
	shape := decision.Fingerprint
	a.println(choice)
	a.say("", decision.Reason)
	a.println(a.paint(dim, fmt.Sprintf("Kind %s, complexity %s, autonomy %s, about %s. Decided by: %s.",
		shape.Kind, shape.Complexity, shape.Autonomy, count(shape.FileEstimate, "file"), cmp.Or(string(decision.Layer), "hard limits"))))
	var rows [][]cell
	for _, candidate := range decision.Candidates {
		name := pairName(candidate.Adapter, candidate.Model)
		if candidate.Excluded != "" {
			rows = append(rows, []cell{{name, dim}, {}, {}, {}, {candidate.Excluded, dim}})
			continue
		}
		rows = append(rows, []cell{{text: name}, {text: percent(candidate.Success)}, {text: dollars(candidate.USD)}, {text: fmt.Sprintf("%.0f", candidate.Tasks)}, {}})
	}
	if len(rows) > 0 {
		a.println("")
		a.printTable([]string{"PAIR", "EST. SUCCESS", "EST. COST", "TASKS SEEN", "RULED OUT"}, rows)
	}
}

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

func dollars(usd *float64) string {
	if usd == nil {
		return "unknown"
	}
	return cost.Money{Amount: *usd, Currency: cost.USD}.String()
}
