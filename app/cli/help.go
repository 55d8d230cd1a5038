package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"troika/app/api"
	"troika/router/config"
)

// commandHelp is a command's help under --json.
type commandHelp struct {
	Command  string        `json:"command"`
	Summary  string        `json:"summary"`
	Usage    string        `json:"usage"`
	Example  string        `json:"example,omitempty"`
	Flags    []flagHelp    `json:"flags"`
	Commands []commandHelp `json:"commands,omitempty"`
}

type flagHelp struct {
	Name      string `json:"name"`
	Shorthand string `json:"shorthand,omitempty"`
	Type      string `json:"type"`
	Default   string `json:"default"`
	Summary   string `json:"summary"`
}

func helpOf(cmd *cobra.Command) commandHelp {
	help := commandHelp{Command: cmd.CommandPath(), Summary: cmd.Short, Usage: usageOf(cmd), Example: cmd.Example}
	for _, flags := range []*pflag.FlagSet{cmd.LocalFlags(), cmd.InheritedFlags()} {
		flags.VisitAll(func(flag *pflag.Flag) {
			if _, summary := pflag.UnquoteUsage(flag); flag.Name != "help" {
				help.Flags = append(help.Flags, flagHelp{flag.Name, flag.Shorthand, flag.Value.Type(), flag.DefValue, summary})
			}
		})
	}
	for _, child := range cmd.Commands() {
		if child.IsAvailableCommand() {
			help.Commands = append(help.Commands, helpOf(child))
		}
	}
	return help
}

func usageOf(cmd *cobra.Command) string { return strings.TrimSuffix(cmd.UseLine(), " [flags]") }

// addHelp gives root what tells of the program itself: help, and its version.
func (a *app) addHelp(root *cobra.Command) {
	inWords := root.HelpFunc()
	root.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		if a.json {
			a.printJSON(helpOf(cmd))
		} else {
			inWords(cmd, args)
		}
	})
	root.SetHelpCommand(a.homeless(&cobra.Command{
		Use: "help [COMMAND...]", Short: "Show a command's arguments and flags",
		ValidArgsFunction: func(_ *cobra.Command, path []string, _ string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
			topic, _, _ := root.Find(path) // it fails only for a root with no Args
			for _, child := range topic.Commands() {
				if child.IsAvailableCommand() {
					names = append(names, cobra.CompletionWithDesc(child.Name(), child.Short))
				}
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(_ *cobra.Command, path []string) error {
			topic, rest, err := root.Find(path)
			if err == nil && topic.HasSubCommands() {
				err = noUnknownCommand(topic, rest)
			}
			if err != nil {
				return misuse(topic, err)
			}
			topic.InitDefaultHelpFlag()
			return topic.Help()
		},
	}))
	root.InitDefaultHelpCmd()

	version := &cobra.Command{Use: "version", Short: "Print Troika's version", Args: cobra.NoArgs, Run: func(*cobra.Command, []string) {
		emit(a, map[string]string{"version": api.Version}, func(map[string]string) { a.println("troika version " + api.Version) })
	}}
	root.AddCommand(a.homeless(version))
	asked := root.Flags().BoolP("version", "v", false, "print Troika's version")
	root.RunE = func(*cobra.Command, []string) error {
		if !*asked {
			return root.Help()
		}
		version.Run(version, nil)
		return nil
	}
}

// homeless lets a command run where Troika has no folders.
func (a *app) homeless(cmd *cobra.Command) *cobra.Command {
	cmd.PersistentPreRun = func(*cobra.Command, []string) { a.parsed = true }
	return cmd
}

// familyCommand makes a command that only holds others. It runs, since cobra would let a misspelt one succeed otherwise.
func familyCommand(name, short string) *cobra.Command {
	return &cobra.Command{Use: name, Short: short, Args: noUnknownCommand, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
}

// elsewhere maps what other tools call a command to Troika's name for it.
var elsewhere = map[string]string{"list": "ls", "commit": "land", "merge": "land", "apply": "land", "kill": "cancel", "start": "run", "delete": "rm", "remove": "rm"}

// noUnknownCommand is the Args of a command that holds others.
func noUnknownCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	cmd.SuggestionsMinimumDistance = 2
	near := cmd.SuggestionsFor(args[0])
	if known, _, _ := cmd.Find([]string{elsewhere[args[0]]}); known != cmd {
		near = []string{known.Name()}
	}
	if len(near) == 0 {
		return fmt.Errorf("unknown command %.40q", args[0])
	}
	return fmt.Errorf("unknown command %q; the nearest is %q", args[0], config.Nearest(args[0], near))
}

// misuse words a command line that could not be parsed.
func misuse(cmd *cobra.Command, problem error) error {
	if text := problem.Error(); strings.Contains(text, " arg(s)") || strings.HasSuffix(text, fmt.Sprintf(" for %q", cmd.CommandPath())) {
		return usageError("the arguments do not fit; write `%s`", usageOf(cmd))
	}
	return usageError("%s; see `%s --help`", oneLine(problem.Error()), cmd.CommandPath())
}
