package cli

import (
	"context"

	"github.com/spf13/cobra"

	"troika/app/api"
	"troika/router"
	"troika/router/run"
	"troika/router/task"
)

func (a *app) outsideCommand() *cobra.Command {
	var ticket string
	setup := &cobra.Command{
		Use: "setup ADAPTER", Short: "Make the adapter's folder, sign in, and list what to do once in its program", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.setUpOutside(cmd.Context(), router.OutsideRequest{Adapter: args[0], Ticket: ticket})
		},
	}
	setup.Flags().StringVar(&ticket, "ticket", "", "wait for the sign-in with this `TICKET`, which --json printed")
	cmd := familyCommand("outside", "Look after a program that is reached by bot or by window")
	cmd.AddCommand(setup, &cobra.Command{
		Use: "stopped ADAPTER", Short: "Confirm that its program has stopped, so that its trees can be used again", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			_, err := report(cmd.Context(), a, api.OutsideStopped, router.OutsideRequest{Adapter: args[0]}, func(freed []task.ID) {
				if len(freed) == 0 {
					a.println("No task of this repository was left with it.")
				}
				for _, id := range freed {
					a.printf("The work of task %s is saved, and its tree is free.\n", id)
				}
			})
			return err
		},
	})
	return cmd
}

func (a *app) setUpOutside(ctx context.Context, request router.OutsideRequest) error {
	setup, err := report(ctx, a, api.SetUpOutside, request, func(setup run.Guide) {
		for i, step := range setup.Steps {
			a.printf("%d. %s\n", i+1, plain(step))
		}
		if setup.Link != "" {
			a.println("\nSign in here, so that Troika can send as you: " + plain(setup.Link))
		}
	})
	if err != nil || a.json {
		return err
	}
	if request.Ticket = setup.Ticket; setup.Ticket != "" {
		a.setStatus("waiting for you to sign in")
		if _, err := api.Call(ctx, a.client, api.SetUpOutside, request); err != nil {
			return err
		}
		a.println("Signed in.")
	}
	a.println("Try it with `troika run --adapter " + plain(request.Adapter) + " TEXT`.")
	return nil
}
