package cli

import (
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"github.com/spf13/cobra"

	"troika/app/api"
	"troika/app/engine"
)

func (a *app) serveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "serve",
		Short: "Run the engine in the foreground; other commands start it by themselves",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, release := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
			defer release()
			return engine.Serve(ctx, a.home, func(status api.EngineStatus) {
				if a.json {
					a.printJSON(status)
				}
			})
		},
	}
}

func (a *app) statusCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "status",
		Short: "Show the engine's process and version, starting it if need be",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := report(cmd.Context(), a, api.Status, api.None{}, func(status api.EngineStatus) {
				a.printf("Engine %s is running as process %d, with %s.\nIts data is in %s.\n",
					status.Version, status.PID, count(status.Live, "live task"), plain(status.Data))
			})
			return err
		},
	}
}

func (a *app) stopCommand() *cobra.Command {
	type stopped struct {
		Stopped     bool `json:"stopped"`
		Interrupted int  `json:"interrupted"`
	}
	return &cobra.Command{
		Use:   "stop",
		Short: "Stop the engine; live tasks are interrupted, with their work saved",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			status, err := api.Call(cmd.Context(), api.NewClient(a.home, a.caller, ""), api.Stop, api.StopRequest{})
			if errors.Is(err, api.ErrNoEngine) {
				emit(a, stopped{}, func(stopped) { a.println("No engine was running.") })
				return nil
			} else if err != nil {
				return err
			}
			if err := a.awaitStop(); err != nil {
				return err
			}
			emit(a, stopped{true, status.Live}, func(stopped) {
				if a.println("The engine has stopped."); status.Live > 0 {
					a.printf("It interrupted %s; `troika resume` continues one.\n", count(status.Live, "task"))
				}
			})
			return nil
		},
	}
}

// awaitStop waits for the lock, which is the last thing that an engine lets go of,
// or for the next engine, which an open window starts at once.
func (a *app) awaitStop() error {
	lock := flock.New(a.home.Lock())
	defer lock.Close()
	for {
		if _, succeeded := api.Reach(a.home); succeeded {
			return nil
		}
		if free, err := lock.TryLock(); free || err != nil {
			return err
		}
		time.Sleep(5 * time.Millisecond)
	}
}
