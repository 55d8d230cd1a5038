package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"troika/app/api"
	"troika/bridges/toolbox"
	"troika/router"
)

func (a *app) mcpCommand() *cobra.Command {
	channel := os.Getenv(toolbox.ChannelVariable)
	cmd := &cobra.Command{
		Use:     "mcp",
		Short:   "Serve the toolbox for this repository to any MCP client, on standard input and output",
		Example: "  claude mcp add troika -- troika mcp",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var answer bytes.Buffer
			var bench router.Workbench
			if err := api.Copy(cmd.Context(), a.client, api.Workbench, router.RepoRequest{}, &answer); err != nil {
				return err
			}
			if err := json.Unmarshal(answer.Bytes(), &bench); err != nil {
				return err
			}
			if bench.Notice != "" {
				fmt.Fprintln(os.Stderr, "troika: "+bench.Notice)
			}
			if a.terminal {
				fmt.Fprintln(os.Stderr, "troika: waiting for an MCP client on standard input; name `troika mcp` as a server in your client's settings")
			}
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			return toolbox.ServeAlone(ctx, bench, os.Stdin, os.Stdout)
		},
	}
	if channel != "" {
		// Inside a task there may be no home, and the engine is out of reach.
		a.homeless(cmd).RunE = func(*cobra.Command, []string) error { return toolbox.Relay(channel, os.Stdin, os.Stdout) }
	}
	return cmd
}
