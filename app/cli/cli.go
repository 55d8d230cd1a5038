// Package cli is the troika command. It is a client of the engine and holds no task logic.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"troika/app/api"
	"troika/app/home"
	"troika/router"
	"troika/router/task"
)

// The exit codes. docs/cli.md has the table.
const (
	exitOK      = 0
	exitFailed  = 1
	exitUsage   = 2
	exitNeedsMe = 3
)

// app is what every command shares.
type app struct {
	*console
	json bool
	repo string
	// parsed says that the command line was understood, so that an error is not one of usage.
	parsed bool
	exit   int

	home    home.Home
	caller  router.Caller
	program string
	client  *api.Client
}

// Main runs the command line and returns its exit code.
func Main(args []string) int {
	a := &app{console: newConsole()}
	root := a.rootCommand()
	root.SetArgs(args)
	called, err := root.ExecuteContextC(context.Background())
	if a.writer(); err == nil {
		return a.exit
	}
	code := router.CodeOf(err)
	if !a.parsed {
		code, a.json = router.Invalid, slices.Contains(args, "--json")
		problem := strings.Replace(oneLine(err.Error()), " Did you mean this?", "; the nearest:", 1)
		err = fmt.Errorf("%s; see `%s --help`", problem, called.CommandPath())
	}
	if a.json {
		a.printJSON(router.Error{Code: code, Message: err.Error()})
	} else {
		fmt.Fprintln(os.Stderr, "troika: "+plain(err.Error()))
	}
	if slices.Contains([]router.Code{router.Invalid, router.BadConfig, router.Untrusted, router.NotFound, router.NoHarness}, code) {
		return exitUsage
	}
	return exitFailed
}

func (a *app) rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "troika",
		Short: "One task box for every coding harness",
		Long: "Troika gives a task to the right harness and model, in a working tree of its own.\n" +
			"It brings you the questions, checks the result, shows the diff, and lands it when you say so.",
		Example:       `  troika run "make the failing test in auth_test.go pass"`,
		Version:       api.Version,
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			// Cobra would look at these only later, when an error no longer counts as usage.
			if err := cmd.ValidateFlagGroups(); err != nil {
				return err
			}
			return a.prepare()
		},
	}
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print one JSON document, and never prompt")
	root.PersistentFlags().StringVar(&a.repo, "repo", "", "act on the repository at `DIR`, not that of this folder")
	_ = root.MarkPersistentFlagDirname("repo") // the flag is there
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	group("Send a task",
		a.runCommand(),
		a.planCommand(),
		a.routeCommand(),
	)
	group("Look",
		a.lsCommand(), a.showCommand(), a.waitCommand(), a.followCommand(), a.logsCommand(), a.diffCommand(),
	)
	group("Steer",
		a.approveCommand(), a.denyCommand(), a.replyCommand(), a.cancelCommand(), a.resumeCommand(), a.retryCommand(),
		a.resolveCommand(), a.rewindCommand(), a.chooseCommand(),
	)
	group("Finish",
		a.landCommand(), a.discardCommand(), a.undoCommand(), a.prCommand(), a.openCommand(),
	)
	group("Learn",
		a.statsCommand(), a.historyCommand(), a.replayCommand(),
	)
	group("Set up",
		a.initCommand(),
		a.trustCommand(),
		a.doctorCommand(),
		a.outsideCommand(),
		a.secretCommand(),
		a.pairCommand(), a.unpairCommand(),
		a.autostartCommand(),
		a.memoryCommand(),
		a.gcCommand(),
	)
	group("Engine",
		a.webCommand(),
		a.mcpCommand(),
		a.serveCommand(),
		a.statusCommand(),
		a.stopCommand(),
	)
	return root
}

// prepare readies the client. It starts no engine until a command calls one.
func (a *app) prepare() error {
	a.parsed = true
	var homeErr, programErr, dirErr error
	a.home, homeErr = home.Find()
	a.program, programErr = os.Executable()
	a.caller = router.Caller{Env: append([]string{}, os.Environ()...), Who: home.User(), Via: "cli"}
	a.caller.Dir, dirErr = filepath.Abs(a.repo)
	a.client = api.NewClient(a.home, a.caller, a.program)
	return errors.Join(homeErr, programErr, dirErr)
}

// interactive reports whether a person is there to be asked.
func (a *app) interactive() bool { return !a.json && a.terminal }

// exitFor sets the exit code of a command that follows a task.
func (a *app) exitFor(t task.Task) {
	switch t.State {
	case task.Waiting, task.Conflict:
		a.exit = exitNeedsMe
	case task.Failed, task.Cancelled, task.Interrupted, task.Discarded:
		a.exit = exitFailed
	case task.Review:
		if a.exit = exitOK; t.Options.Land && t.Error != "" {
			a.exit = exitFailed // the landing was refused
		}
	default:
		a.exit = exitOK
	}
}

// look performs an operation that only reads. If the engine dies under it, the next one answers.
func look[Params, Result any](ctx context.Context, a *app, op api.Op[Params, Result], params Params) (Result, error) {
	result, err := api.Call(ctx, a.client, op, params)
	if err != nil && router.CodeOf(err) == api.Unreachable {
		return api.Call(ctx, a.client, op, params)
	}
	return result, err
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

// taskCommand makes a command whose first argument, which may be left out, is a task's id.
func (a *app) taskCommand(use, short string, run func(ctx context.Context, ref router.Ref, rest []string) error) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Args: cobra.MaximumNArgs(1), ValidArgsFunction: a.completeTask,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 || cmd.ArgsLenAtDash() == 0 {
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

// familyCommand makes a command that only holds others. It runs, since cobra would let a misspelt one succeed otherwise.
func familyCommand(name, short string) *cobra.Command {
	return &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
}

// refCommand is a taskCommand that needs nothing but the task.
func (a *app) refCommand(name, short string, op api.Op[router.Ref, task.Task]) *cobra.Command {
	return a.taskCommand(name+" [ID]", short, func(ctx context.Context, ref router.Ref, _ []string) error {
		return change(ctx, a, op, ref)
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

func usageError(format string, args ...any) error {
	return router.Errorf(router.Invalid, format, args...)
}
