package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"troika/app/api"
	"troika/app/web"
	"troika/bridges/host"
	"troika/frontend"
)

// webPort stays the same from run to run, since a browser keeps drafts by origin.
const webPort = 7437

func (a *app) webCommand() *cobra.Command {
	var port uint16
	var noOpen bool
	cmd := &cobra.Command{
		Use:   "web",
		Short: "Serve the window's interface to a browser on this machine",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			assets, err := frontend.Assets()
			if err != nil {
				return err
			}
			listener, err := listenOnLoopback(port)
			if err != nil && !cmd.Flags().Changed("port") {
				listener, err = listenOnLoopback(0)
			}
			if err != nil {
				return fmt.Errorf("%w; choose another --port, or 0 for any", err)
			}
			ctx, release := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer release()

			caller := a.caller
			caller.Via = "web"
			site := web.New(assets, api.NewClient(a.home, caller, a.program))
			address := "http://" + listener.Addr().String() + "/#token="
			emit(a, map[string]string{"url": address + site.Token}, func(started map[string]string) {
				a.printf("Troika is at %s\nWhoever has that address can run tasks as you. Ctrl-C closes it; tasks go on.\n", started["url"])
			})
			if a.interactive() && !noOpen {
				// With no browser to open, the address is there to copy.
				go func() { _ = host.Open(context.WithoutCancel(ctx), caller.Env, address+site.Ticket) }()
			}

			server := &http.Server{Handler: site, ReadHeaderTimeout: time.Minute}
			context.AfterFunc(ctx, func() { server.Close() })
			if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
				return err
			}
			return nil
		},
	}
	cmd.Flags().Uint16Var(&port, "port", webPort, "listen on this `PORT` of 127.0.0.1; 0 takes any")
	cmd.Flags().BoolVar(&noOpen, "no-open", false, "print the address, and open no browser")
	return cmd
}

func listenOnLoopback(port uint16) (net.Listener, error) {
	return net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(int(port))))
}
