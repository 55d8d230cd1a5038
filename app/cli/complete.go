package cli

import (
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"troika/app/api"
	"troika/router"
	"troika/router/task"
)

// addCompletions gives root the command that prints completions, and every flag what it can take.
func (a *app) addCompletions(root *cobra.Command) {
	root.AddCommand(a.completionCommand(root))
	_ = root.MarkPersistentFlagDirname("repo") // the flag is there
	values := map[string]cobra.CompletionFunc{
		"adapter": a.completeAdapter,
		"state":   cobra.FixedCompletions(stateNames(), cobra.ShellCompDirectiveNoFileComp),
	}
	for commands := root.Commands(); len(commands) > 0; {
		cmd := commands[0]
		commands = slices.Concat(commands[1:], cmd.Commands())
		for flag, complete := range values {
			_ = cmd.RegisterFlagCompletionFunc(flag, complete) // it fails for a command without the flag
		}
	}
}

func (a *app) completionCommand(root *cobra.Command) *cobra.Command {
	shells := map[string]func(io.Writer) error{
		"bash":       func(out io.Writer) error { return root.GenBashCompletionV2(out, true) },
		"fish":       func(out io.Writer) error { return root.GenFishCompletion(out, true) },
		"powershell": root.GenPowerShellCompletionWithDesc,
		"zsh":        root.GenZshCompletion,
	}
	return a.homeless(&cobra.Command{
		Use: "completion bash|zsh|fish|powershell", Short: "Print the script that has a shell complete commands and task ids",
		Example:   "  source <(troika completion bash)\n  troika completion fish | source",
		ValidArgs: slices.Sorted(maps.Keys(shells)), Args: cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE: func(_ *cobra.Command, args []string) error {
			var script strings.Builder
			if err := shells[args[0]](&script); err != nil {
				return err
			}
			emit(a, map[string]string{"script": script.String()}, func(map[string]string) { a.printf("%s", script.String()) })
			return nil
		},
	})
}

func (a *app) completeTask(cmd *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 || a.prepare() != nil {
		return nil, cobra.ShellCompDirectiveDefault
	}
	listing, _ := api.Call(cmd.Context(), a.client, api.List, router.ListRequest{Limit: 30}) // no tasks is the answer to any failure
	var completions []cobra.Completion
	for _, row := range listing.Tasks {
		completions = append(completions, cobra.CompletionWithDesc(string(row.ID), string(row.State)+": "+oneLine(row.Title)))
	}
	return completions, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}

// completeAdapter offers the harnesses that routing would weigh here.
func (a *app) completeAdapter(cmd *cobra.Command, _ []string, _ string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	if a.prepare() == nil {
		decision, _ := api.Call(cmd.Context(), a.client, api.Route, router.Submission{}) // none is the answer to any failure
		for _, candidate := range decision.Candidates {
			names = append(names, candidate.Adapter)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names))), cobra.ShellCompDirectiveNoFileComp
}

func stateNames() (names []string) {
	for _, state := range task.States() {
		names = append(names, string(state))
	}
	return names
}
