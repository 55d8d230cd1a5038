package cli

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"troika/app/api"
	"troika/router"
	"troika/worktree/setup"
)

func (a *app) initCommand() *cobra.Command {
	var private bool
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Work out this repository's setup and checks, write them down, and try them",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if a.interactive() {
				repo, err := api.Call(cmd.Context(), a.client, api.Repository, router.RepoRequest{})
				if err != nil {
					return err
				}
				if err := a.insistOnTrust(cmd.Context(), repo.Trust); err != nil {
					return err
				}
				if repo.Proposal != nil {
					return a.offerProposal(cmd.Context(), *repo.Proposal, !private)
				}
			}
			return a.initialize(cmd.Context(), router.InitRequest{Shared: !private})
		},
	}
	cmd.Flags().BoolVar(&private, "private", false, "keep them in your own data, not in "+router.RepoConfigFile)
	return cmd
}

func (a *app) offerProposal(ctx context.Context, proposal setup.Proposal, shared bool) error {
	a.println("Troika can ready each working tree and check each change like this:")
	a.printProposal(proposal)
	choice, ok := a.choose(ctx, "Use these?", "yes", "no")
	if !ok {
		return usageError("the question got no answer, so nothing was changed")
	}
	if choice == "no" {
		_, err := api.Call(ctx, a.client, api.Init, router.InitRequest{Proposal: &setup.Proposal{}})
		return err
	}
	return a.initialize(ctx, router.InitRequest{Proposal: &proposal, Shared: shared})
}

func (a *app) printProposal(proposal setup.Proposal) {
	for _, list := range []struct {
		name  string
		items []string
	}{{"setup", proposal.Setup}, {"copy", proposal.Copy}, {"check", proposal.Checks}} {
		for _, item := range list.items {
			a.printf("  %s %s\n", a.paint(dim, fmt.Sprintf("%-6s", list.name)), plain(item))
		}
	}
}

func (a *app) initialize(ctx context.Context, request router.InitRequest) error {
	if !a.json {
		a.setStatus("trying them on your files as they are")
	}
	done, err := report(ctx, a, api.Init, request, func(done router.Initialized) {
		a.println("The settings are in " + plain(done.File) + ".")
		if request.Proposal == nil {
			a.printProposal(done.Proposal)
		}
		for _, result := range done.Results {
			a.printCheck("", result.Command, result.Output, !result.OK)
		}
		switch {
		case done.Failure != "":
			a.say(red, done.Failure)
		case len(done.Checks) == 0:
			a.say("", "No checks were found. Add some under `checks`, so that Troika can tell good work from bad.")
		case anyFailed(done.Results):
			a.say(yellow, "A check fails already. Until it passes, it can vouch only for a change that mends it.")
		}
	})
	if done.Failure != "" {
		a.exit = exitFailed
	}
	return err
}

func (a *app) trustCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "trust",
		Short: "Accept this repository's config, harness hooks and MCP servers as they are now",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !a.interactive() {
				_, err := report(cmd.Context(), a, api.Trust, router.TrustRequest{}, a.printTrusted)
				return err
			}
			repo, err := api.Call(cmd.Context(), a.client, api.Repository, router.RepoRequest{})
			if err != nil {
				return err
			}
			accepted, err := a.askTrust(cmd.Context(), repo.Trust)
			if !accepted {
				a.exit = exitFailed
			}
			return err
		},
	}
}

// insistOnTrust asks about a config that keeps every task from running, and fails on a no.
func (a *app) insistOnTrust(ctx context.Context, trust router.Trust) error {
	if !trust.Blocks {
		return nil
	}
	if accepted, err := a.askTrust(ctx, trust); accepted || err != nil {
		return err
	}
	return router.Errorf(router.Untrusted, "nothing ran, since %s is not trusted; `troika trust` asks again", router.RepoConfigFile)
}

// askTrust shows what changed in the files that can run commands, and accepts them on a yes.
func (a *app) askTrust(ctx context.Context, trust router.Trust) (bool, error) {
	for _, file := range trust.Files {
		a.println(a.paint(bold, file.Path))
		for _, line := range file.Changes() {
			a.println(a.paintPatchLine(line))
		}
	}
	if len(trust.Files) > 0 && !a.confirm(ctx, "These can run commands on your machine. Trust them?") {
		return false, nil
	}
	_, err := report(ctx, a, api.Trust, router.TrustRequest{Digest: trust.Digest}, a.printTrusted)
	return err == nil, err
}

func (a *app) printTrusted(trust router.Trust) {
	if len(trust.Files) == 0 {
		a.println("There is nothing new to trust.")
	}
	for _, file := range trust.Files {
		a.println("Trusted " + plain(file.Path) + ".")
	}
}

func (a *app) secretCommand() *cobra.Command {
	cmd := familyCommand("secret", "Keep secrets in the system's keyring, for from_keyring")
	cmd.AddCommand(&cobra.Command{
		Use: "set NAME", Short: "Store a secret, read from standard input", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			value, err := a.readSecret(args[0])
			if err != nil {
				return err
			}
			_, err = report(cmd.Context(), a, api.SetSecret, api.Secret{Name: args[0], Value: value}, func([]string) {
				a.printf("Stored. Name it in the config as {from_keyring: %s}.\n", plain(args[0]))
			})
			return err
		},
	}, &cobra.Command{
		Use: "ls", Short: "List the names of the stored secrets", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := report(cmd.Context(), a, api.Secrets, api.None{}, func(names []string) {
				for _, name := range names {
					a.println(plain(name))
				}
			})
			return err
		},
	}, &cobra.Command{
		Use: "rm NAME", Short: "Remove a secret", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			_, err := report(cmd.Context(), a, api.DeleteSecret, api.Secret{Name: args[0]}, func([]string) { a.println("Removed.") })
			return err
		},
	})
	return cmd
}

func (a *app) gcCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "gc",
		Short: "Free spare trees, caches and finished tasks' trees; saved work stays",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := report(cmd.Context(), a, api.Collect, api.None{}, func(collected router.Collected) {
				a.printf("Freed %s.\n", humanize.Bytes(uint64(collected.FreedBytes)))
			})
			return err
		},
	}
}
