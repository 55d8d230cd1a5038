package cli

import (
	"github.com/spf13/cobra"

	"troika/app/api"
)

func (a *app) autostartCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "autostart [on|off]",
		Short:     "Start Troika at login, so that the phone can always reach it",
		ValidArgs: []cobra.Completion{"on", "off"},
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		RunE: func(cmd *cobra.Command, args []string) error {
			var request api.AtLogin
			if len(args) == 1 {
				request.On = new(args[0] == "on")
			}
			_, err := report(cmd.Context(), a, api.Autostart, request, func(now api.AtLogin) {
				if *now.On {
					a.println("Troika starts at login.")
				} else {
					a.println("Troika does not start at login.")
				}
			})
			return err
		},
	}
}
