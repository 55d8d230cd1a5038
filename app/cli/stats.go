package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"troika/app/api"
	"troika/router"
	"troika/router/route/replay"
)

const barWidth = 20

func bar(share float64) string {
	filled := min(max(int(share*barWidth+0.5), 0), barWidth)
	return strings.Repeat("█", filled) + strings.Repeat("░", barWidth-filled)
}

func (a *app) statsCommand() *cobra.Command {
	var request router.StatsRequest
	var forget bool
	cmd := &cobra.Command{
		Use:   "stats",
		Short: "Show which pairs win, and what was spent by day, repository and pair",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if request.Days < 1 {
				return usageError("--days must be 1 or more")
			}
			if forget {
				if _, err := api.Call(cmd.Context(), a.client, api.Forget, api.None{}); err != nil {
					return err
				}
			}
			_, err := report(cmd.Context(), a, api.Stats, request, func(stats router.Stats) {
				a.printWins(stats)
				a.printSpend(stats)
			})
			return err
		},
	}
	cmd.Flags().IntVar(&request.Days, "days", 30, "sum the spend of `N` days")
	cmd.Flags().BoolVar(&forget, "reset", false, "first forget what routing has learned; tasks and the bill stay")
	return cmd
}

func (a *app) printWins(stats router.Stats) {
	if len(stats.Wins) == 0 {
		a.println("Routing has learned nothing yet.")
		return
	}
	var rows [][]cell
	for _, win := range stats.Wins {
		name := cell{win.String(), bold}
		if win.Kind != "" {
			name = cell{}
		}
		rows = append(rows, []cell{
			name, {text: cmp.Or(win.Kind, "all")}, {text: fmt.Sprintf("%.0f", win.Tasks)}, {text: dollars(win.USD)}, {bar(win.Success), cyan},
			{text: fmt.Sprintf("%s (%s to %s)", percent(win.Success), percent(win.Low), percent(win.High))},
		})
	}
	a.printTable([]string{"PAIR", "KIND", "TASKS", "EST. COST", "", "EST. SUCCESS (90% RANGE)"}, rows)
	if saved := stats.Savings; saved != nil {
		a.printf("\nAgainst sending all %s to %s, routing saved an estimated %s (90%% range: %s to %s).\n",
			count(saved.Tasks, "task"), plain(saved.Baseline.String()), signedDollars(saved.USD), signedDollars(saved.Low), signedDollars(saved.High))
	}
}

func signedDollars(usd float64) string {
	return strings.Replace(fmt.Sprintf("$%.2f", usd), "$-", "-$", 1)
}

func (a *app) printSpend(stats router.Stats) {
	if len(stats.ByDay) == 0 {
		a.printf("No spend is known in the last %s.\n", count(stats.Days, "day"))
		return
	}
	a.printf("\nIn the last %s: %s, at the prices of %s.\n", count(stats.Days, "day"), stats.Total.String(), stats.PricesDate)
	if covered := stats.Total.SubscriptionUSD; covered > 0 {
		a.printf("Of that, %s is the list price of what subscriptions covered.\n", dollars(&covered))
	}
	a.printSpent("DAY", stats.ByDay, stats.Total)
	a.printSpent("REPOSITORY", stats.ByRepo, stats.Total)
	a.printSpent("PAIR", stats.ByPair, stats.Total)
	for _, adapter := range slices.Sorted(maps.Keys(stats.Quotas)) {
		quota := stats.Quotas[adapter]
		a.printf("\n%s had used %.0f%% of its quota when last seen", plain(adapter), quota.UsedPercent)
		if !quota.ResetAt.IsZero() {
			a.printf(", with a reset at %s", quota.ResetAt.Local().Format(time.DateTime))
		}
		a.println(".")
	}
}

func (a *app) printSpent(heading string, lines []router.Spent, total router.Spent) {
	tokens := func(n *int64) cell {
		if n == nil {
			return cell{"unknown", dim}
		}
		return cell{text: fmt.Sprint(*n)}
	}
	var rows [][]cell
	for _, line := range lines {
		share := 0.0
		if line.USD != nil && *total.USD > 0 {
			share = *line.USD / *total.USD
		}
		rows = append(rows, []cell{{text: line.Name}, tokens(line.TokensIn), tokens(line.TokensCached), tokens(line.TokensOut), {bar(share), cyan}, {text: line.String()}})
	}
	a.println("")
	a.printTable([]string{heading, "IN", "CACHED", "OUT", "", "COST"}, rows)
}

func (a *app) historyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "history",
		Short: "Print every attempt as a line of JSON; with --json, as one array",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !a.json {
				return api.Copy(cmd.Context(), a.client, api.History, api.None{}, a.out)
			}
			lines := openStream(cmd.Context(), a, api.History, api.None{})
			defer lines.Close()
			return a.printArray(func(add func(any)) error {
				for attempts := json.NewDecoder(lines); ; {
					var attempt json.RawMessage
					if err := attempts.Decode(&attempt); errors.Is(err, io.EOF) {
						return nil
					} else if err != nil {
						return err
					}
					add(attempt)
				}
			})
		},
	}
}

func (a *app) replayCommand() *cobra.Command {
	var options replay.Options
	cmd := &cobra.Command{
		Use:   "replay FILE",
		Short: "Measure routing on recorded outcomes, from no history",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			file, err := os.Open(args[0])
			if err != nil {
				return unreadable(err)
			}
			defer file.Close()
			result, err := replay.Run(cmd.Context(), file, options)
			if err != nil {
				return usageError("%s: %v", args[0], err)
			}
			emit(a, result, a.printReplay)
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&options.Without, "without", nil, "drop the arms whose name contains `TEXT`")
	flags.Float64Var(&options.FalsePass, "false-pass", replay.DefaultFalsePass, "the `CHANCE` that wrong work passes the checks")
	flags.IntVar(&options.Shuffles, "shuffles", replay.DefaultShuffles, "average over `N` orders of the tasks")
	flags.Uint64Var(&options.Seed, "seed", 0, "choose other shuffles with this `NUMBER`")
	flags.StringVar(&options.Prefer, "prefer", "", "route for this `AIM`: balanced, cost or quality")
	flags.IntVar(&options.MaxAttempts, "max-attempts", 0, "give a task at most `N` attempts (default 3)")
	return cmd
}

func (a *app) printReplay(result replay.Report) {
	best := result.BestSingle
	a.printf("%s, %s\n", count(result.Tasks, "task"), count(result.Arms, "arm"))
	a.printf("Routed:          %.1f%% right at $%.3f a task, in %.2f attempts\n", 100*result.Success, result.USD, result.Attempts)
	a.printf("Best single arm: %.1f%% right at $%.3f a task (%s, known in hindsight)\n\n", 100*best.Success, best.USD, plain(best.Arm))
	var rows [][]cell
	for _, use := range result.Usage {
		rows = append(rows, []cell{{text: use.Arm}, {text: percent(use.Success)}, {text: dollars(&use.USD)}, {text: percent(use.First)}, {text: percent(use.Later)}})
	}
	a.printTable([]string{"ARM", "RIGHT ALONE", "COST", "TRIED FIRST", "TRIED LATER"}, rows)
}
