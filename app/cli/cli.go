// Package cli is the troika command. It is a client of the engine and holds no task logic.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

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
	if !a.parsed {
		// Parsing may have stopped short of the flag.
		err, a.json = misuse(called, err), a.json || slices.Contains(args, "--json")
	}
	failure := api.Failure(err)
	if a.json {
		a.printJSON(failure)
	} else {
		fmt.Fprintln(os.Stderr, "troika: "+plain(failure.Message))
	}
	if slices.Contains([]router.Code{router.Invalid, router.BadConfig, router.Untrusted, router.NotFound, router.NoHarness}, failure.Code) {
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
		Args:          noUnknownCommand,
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			// Cobra would look at these only later, when an error no longer counts as usage.
			if err := cmd.ValidateFlagGroups(); err != nil || !cmd.HasParent() {
				return err
			}
			return a.prepare()
		},
	}
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print one JSON document, and never prompt")
	root.PersistentFlags().StringVar(&a.repo, "repo", "", "act on the repository at `DIR`, not that of this folder")
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	group("Send a task", a.runCommand(), a.planCommand(), a.routeCommand())
	group("Look", a.lsCommand(), a.showCommand(), a.waitCommand(), a.followCommand(), a.logsCommand(), a.diffCommand())
	group("Steer", a.approveCommand(), a.denyCommand(), a.replyCommand(), a.cancelCommand(), a.resumeCommand(), a.retryCommand(),
		a.resolveCommand(), a.rewindCommand(), a.chooseCommand())
	group("Finish", a.landCommand(), a.discardCommand(), a.undoCommand(), a.prCommand(), a.openCommand())
	group("Learn", a.statsCommand(), a.historyCommand(), a.replayCommand())
	group("Set up", a.initCommand(), a.trustCommand(), a.doctorCommand(), a.outsideCommand(), a.secretCommand(),
		a.pairCommand(), a.unpairCommand(), a.autostartCommand(), a.memoryCommand(), a.gcCommand())
	group("Engine", a.webCommand(), a.mcpCommand(), a.serveCommand(), a.statusCommand(), a.stopCommand())
	a.addHelp(root)
	a.addCompletions(root)
	return root
}

// prepare readies the client. It starts no engine until a command calls one.
func (a *app) prepare() error {
	a.parsed = true
	var homeErr, programErr, dirErr error
	a.home, homeErr = home.Find()
	a.program, programErr = os.Executable()
	a.caller = router.Caller{Env: append([]string{}, os.Environ()...), Who: home.User(), Via: "cli"}
	if a.caller.Dir, dirErr = filepath.Abs(a.repo); dirErr != nil && filepath.IsAbs(os.Getenv("PWD")) {
		// The folder has been removed, as a task's tree is once the task is over.
		a.caller.Dir, dirErr = filepath.Join(os.Getenv("PWD"), a.repo), nil
	}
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

func usageError(format string, args ...any) error {
	return router.Errorf(router.Invalid, format, args...)
}
