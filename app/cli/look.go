package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"troika/app/api"
	"troika/router"
	"troika/router/task"
)

func (a *app) lsCommand() *cobra.Command {
	var request router.ListRequest
	var states []string
	cmd := &cobra.Command{
		Use:   "ls [WORD...]",
		Short: "List this repository's tasks, newest first",
		RunE: func(cmd *cobra.Command, words []string) error {
			request.Query = strings.Join(words, " ")
			for _, state := range states {
				if !task.State(state).Known() {
					return usageError("%q is not a state; the states are %s", state, strings.Join(stateNames(), ", "))
				}
				request.States = append(request.States, task.State(state))
			}
			if request.Limit < 1 || request.Limit > router.LargestPage {
				return usageError("--limit must be from 1 to %d; --before gives the next page", router.LargestPage)
			} else if !cmd.Flags().Changed("limit") && a.json {
				request.Limit = 200
			}
			listing, err := api.Call(cmd.Context(), a.client, api.List, request)
			if err == nil {
				emit(a, listing.Tasks, func(rows []task.Row) { a.printRows(rows, request) })
			}
			return err
		},
	}
	cmd.Flags().BoolVarP(&request.All, "all", "a", false, "list the tasks of every repository")
	cmd.Flags().StringSliceVar(&states, "state", nil, "list only tasks in this `STATE`")
	cmd.Flags().IntVarP(&request.Limit, "limit", "n", 30, "list at most `N`, up to 10000 (200 with --json)")
	cmd.Flags().StringVar((*string)(&request.Before), "before", "", "list the tasks older than the one with this `ID`")
	return cmd
}

func (a *app) printRows(tasks []task.Row, request router.ListRequest) {
	if len(tasks) == 0 && (request.Query != "" || request.Before != "" || len(request.States) > 0) {
		a.println("No task matches.")
		return
	} else if len(tasks) == 0 {
		a.println(`No tasks. Start one with: troika run "what to do"`)
		return
	}
	var rows [][]cell
	for _, t := range tasks {
		title, spent := t.Title, ""
		if request.All {
			title = filepath.Base(t.Repo) + ": " + title
		}
		if t.Cost.USD != nil {
			spent = dollars(t.Cost.USD)
		}
		rows = append(rows, []cell{
			{short(t.ID), bold}, {string(t.State), stateStyles[t.State]}, {ago(t.Created), dim},
			{text: pairName(t.Adapter, t.Model)}, {text: spent}, {text: title},
		})
	}
	a.printTable([]string{"ID", "STATE", "AGE", "PAIR", "COST", "TASK"}, rows)
	if len(tasks) == request.Limit {
		a.println(a.paint(dim, "There may be older tasks; --limit shows more."))
	}
}

func ago(then time.Time) string {
	switch age := time.Since(then); {
	case age < time.Minute:
		return "now"
	case age < time.Hour:
		return fmt.Sprintf("%dm", int(age.Minutes()))
	case age < 48*time.Hour:
		return fmt.Sprintf("%dh", int(age.Hours()))
	default:
		return fmt.Sprintf("%dd", int(age.Hours()/24))
	}
}

func (a *app) showCommand() *cobra.Command {
	return a.taskCommand("show [ID]", "Show a task: its attempts, checks and what it needs", func(ctx context.Context, ref router.Ref, _ []string) error {
		_, err := report(ctx, a, api.Show, ref, a.printTask)
		return err
	})
}

func (a *app) waitCommand() *cobra.Command {
	return a.taskCommand("wait [ID]", "Block until a task needs a person or is over", func(ctx context.Context, ref router.Ref, _ []string) error {
		// The obvious task is settled once: it may be another by the time that a new engine is asked.
		t, err := api.Call(ctx, a.client, api.Show, ref)
		if err == nil && t.State.UnderWay() {
			t, err = look(ctx, a, api.Wait, router.Ref{ID: string(t.ID)})
		}
		if err != nil {
			return err
		}
		emit(a, t, func(t task.Task) {
			if t.Summary != "" && (t.State == task.Answered || t.State == task.Review) {
				a.say("", t.Summary)
			}
			a.printOutcome(t)
		})
		a.exitFor(t)
		return nil
	})
}

func (a *app) followCommand() *cobra.Command {
	return a.taskCommand("follow [ID]", "Take up a task as run does: its timeline, requests and review", func(ctx context.Context, ref router.Ref, _ []string) error {
		t, err := api.Call(ctx, a.client, api.Show, ref)
		if err != nil {
			return err
		}
		return a.follow(ctx, t)
	})
}

func (a *app) logsCommand() *cobra.Command {
	var follow bool
	cmd := a.taskCommand("logs [ID]", "Print a task's timeline", func(ctx context.Context, ref router.Ref, _ []string) error {
		shown := api.Show
		if follow && a.json {
			shown = api.Wait
		}
		t, err := api.Call(ctx, a.client, shown, ref)
		if err != nil {
			return err
		}
		f := &follower{app: a, task: t, full: true}
		switch {
		case a.json:
			return a.printArray(func(add func(any)) error {
				return f.readOn(ctx, func(event task.Event) { add(event) })
			})
		case follow:
			return f.stream(ctx)
		}
		return f.catchUp(ctx)
	})
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on until the task needs a person or is over")
	return cmd
}
