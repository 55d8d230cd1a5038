package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"troika/app/api"
	"troika/router"
	"troika/router/task"
)

func (a *app) planCommand() *cobra.Command {
	cmd := familyCommand("plan", "Run a graph of small tasks that ends in one review")
	show := a.taskCommand("show [ID]", "Draw a plan and where each leaf stands", func(ctx context.Context, ref router.Ref, _ []string) error {
		_, err := report(ctx, a, api.Show, ref, a.printTask)
		return err
	})
	cmd.AddCommand(a.planRunCommand(), show,
		a.leafCommand(router.PauseLeaf, "Hold a leaf back, stopping it if it runs"),
		a.leafCommand(router.SkipLeaf, "Go on without a leaf"),
		a.leafCommand(router.RetryLeaf, "Run a failed or skipped leaf afresh, or let a paused one go on"),
	)
	return cmd
}

func (a *app) planRunCommand() *cobra.Command {
	var flags taskFlags
	cmd := &cobra.Command{
		Use:   "run FILE",
		Short: "Send the plan in a YAML file, and follow it to its review",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			flags.file = args[0]
			return a.send(cmd.Context(), flags, nil, func(submission router.Submission) (task.Task, error) {
				return api.Call(cmd.Context(), a.client, api.SubmitPlan, router.PlanSubmission{Submission: submission, Name: args[0]})
			})
		},
	}
	flags.bindRouting(cmd)
	flags.bindSending(cmd)
	cmd.Flags().BoolVar(&flags.Replan, "replan", false, "let a conductor mend the plan when a leaf fails")
	return cmd
}

func (a *app) leafCommand(action router.LeafAction, short string) *cobra.Command {
	request := router.LeafRequest{Action: action}
	cmd := a.taskCommand(string(action)+" [ID] LEAF", short, func(ctx context.Context, ref router.Ref, rest []string) error {
		if request.Leaf = ref.ID; len(rest) > 0 {
			request.Ref, request.Leaf = ref, rest[0]
		}
		return change(ctx, a, api.SteerLeaf, request)
	})
	cmd.Args = cobra.RangeArgs(1, 2)
	return cmd
}

var leafStyles = map[task.LeafState]style{
	task.LeafDone: green, task.LeafFailed: red, task.LeafRunning: cyan, task.LeafPaused: yellow, task.LeafSkipped: dim, task.LeafPending: dim,
}

// deepestBranch bounds the indentation of a long chain.
const deepestBranch = 12

// printLeaves draws a plan as a tree. A leaf hangs under the last of its needs, and names the others.
func (a *app) printLeaves(t task.Task) {
	if len(t.Leaves) == 0 {
		return
	}
	under := map[string][]task.Leaf{}
	for _, leaf := range t.Leaves {
		parent := ""
		if len(leaf.Needs) > 0 {
			parent = leaf.Needs[len(leaf.Needs)-1]
		}
		under[parent] = append(under[parent], leaf)
	}
	var draw func(parent, margin string, depth int)
	draw = func(parent, margin string, depth int) {
		for i, leaf := range under[parent] {
			branch, below := "├─ ", "│  "
			if i == len(under[parent])-1 {
				branch, below = "└─ ", "   "
			}
			if depth >= deepestBranch {
				below = ""
			}
			a.printf("%s%s %s  %s\n", a.paint(dim, margin+branch), a.paint(bold, leaf.ID), a.paint(leafStyles[leaf.State], string(leaf.State)), a.describeLeaf(leaf))
			draw(leaf.ID, margin+below, depth+1)
		}
	}
	draw("", "", 0)
	if in, cached := t.Cost.TokensIn, t.Cost.TokensCached; in != nil && cached != nil && *in > 0 {
		a.printf("Cache hit rate: %s of %d input tokens.\n", percent(float64(*cached)/float64(*in)), *in)
	}
}

func (a *app) describeLeaf(leaf task.Leaf) string {
	var notes []string
	if leaf.Task != "" {
		notes = append(notes, strings.TrimSpace(leaf.Adapter+" "+short(leaf.Task)))
	}
	if len(leaf.Needs) > 1 {
		notes = append(notes, "also needs "+fit(strings.Join(leaf.Needs[:len(leaf.Needs)-1], ", "), 40))
	}
	text := fit(leaf.Title, 50)
	if leaf.State == task.LeafFailed {
		text = a.paint(red, fit(leaf.Error, 80))
	}
	if len(notes) == 0 {
		return text
	}
	return text + a.paint(dim, fmt.Sprintf("  (%s)", strings.Join(notes, "; ")))
}
