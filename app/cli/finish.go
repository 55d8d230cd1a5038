package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"troika/app/api"
	"troika/bridges/host"
	"troika/router"
	"troika/router/task"
	"troika/worktree/diff"
)

func (a *app) landCommand() *cobra.Command {
	cmd, request := a.handOnCommand("land", "Commit a task's change on the branch that it started from", api.Land)
	cmd.Flags().BoolVar(&request.Now, "now", false, "skip the checks that follow a merge with newer commits, a pick or an edit")
	return cmd
}

func (a *app) prCommand() *cobra.Command {
	cmd, _ := a.handOnCommand("pr", "Push a task's change alone, and open a pull request with gh", api.PullRequest)
	return cmd
}

// handOnCommand makes a command that hands on a task's change, or part of it.
func (a *app) handOnCommand(name, short string, op api.Op[router.LandRequest, task.Task]) (*cobra.Command, *router.LandRequest) {
	var request router.LandRequest
	var hunks []string
	var cmd *cobra.Command
	cmd = a.taskCommand(name+" [ID]"+thenPaths, short, func(ctx context.Context, ref router.Ref, paths []string) (err error) {
		if cmd.Flags().Changed("revision") && request.Revision == "" {
			return usageError("--revision is empty; give the one that `troika show --json` gave, or leave it out")
		}
		request.Ref = ref
		if request.Picks, err = a.picks(ctx, paths, hunks); err != nil {
			return err
		}
		after, err := report(ctx, a, op, request, a.printOutcome)
		if after.State == task.Conflict {
			a.exitFor(after)
		}
		return err
	})
	cmd.Args = cobra.ArbitraryArgs
	cmd.Flags().StringVarP(&request.Message, "message", "m", "", "use this commit `MESSAGE`")
	cmd.Flags().BoolVar(&request.Anyway, "anyway", false, "take work that failed, was stopped, or holds a configured secret or conflict markers")
	cmd.Flags().BoolVar(&request.NoVerify, "no-verify", false, "skip your pre-commit and commit-msg hooks")
	cmd.Flags().StringArrayVar(&hunks, "hunk", nil, "take only these hunks of a file, counted from 1: `PATH:1,3`")
	cmd.Flags().StringVar((*string)(&request.Revision), "revision", "", "refuse unless the work is still this `REVISION`")
	return cmd, &request
}

// picks turns paths, as the user would give them to git, into the repository's own.
func (a *app) picks(ctx context.Context, paths, hunks []string) ([]diff.Pick, error) {
	var picks []diff.Pick
	for _, path := range paths {
		if path == "" {
			return nil, usageError("a path is empty; name a file or a folder, or leave it out to take the whole change")
		}
		picks = append(picks, diff.Pick{Path: path})
	}
	for _, choice := range hunks {
		colon := strings.LastIndexByte(choice, ':')
		pick := diff.Pick{Path: choice[:max(colon, 0)]}
		for number := range strings.SplitSeq(choice[colon+1:], ",") {
			n, err := strconv.Atoi(number)
			if err != nil || n < 1 || colon < 1 {
				return nil, usageError("--hunk %q is not a path with hunk numbers; write it like main.go:1,3", choice)
			}
			pick.Hunks = append(pick.Hunks, n-1)
		}
		picks = append(picks, pick)
	}
	if len(picks) == 0 {
		return nil, nil
	}
	repo, err := api.Call(ctx, a.client, api.Repository, router.RepoRequest{})
	here, linkErr := filepath.EvalSymlinks(a.caller.Dir)
	if err != nil || linkErr != nil {
		return picks, nil // outside the repository, paths can only be from its root
	}
	root := a.topOf(ctx, here, repo.Root)
	for i, pick := range picks {
		if !filepath.IsAbs(pick.Path) {
			pick.Path = filepath.Join(here, pick.Path)
		}
		inside, err := filepath.Rel(root, pick.Path)
		if err != nil || !filepath.IsLocal(inside) {
			return nil, usageError("%s is outside the repository", picks[i].Path)
		}
		picks[i].Path = filepath.ToSlash(inside)
	}
	return picks, nil
}

// topOf returns the top of the task's tree that a folder lies in, or else checkout.
func (a *app) topOf(ctx context.Context, here, checkout string) string {
	obvious, _ := api.Call(ctx, a.client, api.Show, router.Ref{}) // it fails when there is no task, and so no tree
	for _, attempt := range obvious.Attempts {
		if below, err := filepath.Rel(attempt.Worktree, here); err == nil && filepath.IsLocal(below) {
			return attempt.Worktree
		}
	}
	return checkout
}

func (a *app) discardCommand() *cobra.Command {
	return a.refCommand("discard", "Drop a task's change; undo brings it back", api.Discard)
}

func (a *app) undoCommand() *cobra.Command {
	return a.refCommand("undo", "Return a landed or discarded task to review", api.Undo)
}

func (a *app) openCommand() *cobra.Command {
	return a.taskCommand("open [ID]", "Open a task's tree in your editor; your edits join its change", func(ctx context.Context, ref router.Ref, _ []string) error {
		opened, err := api.Call(ctx, a.client, api.TakeOver, ref)
		if err != nil {
			return err
		}
		// The editor starts here and not in the engine, since it may need this terminal.
		if err := host.Edit(ctx, a.caller.Env, opened.Worktree); err != nil {
			return fmt.Errorf("%w; set VISUAL to your editor, or open %s yourself", err, opened.Worktree)
		}
		emit(a, opened, func(t task.Task) { a.println(plain(t.Worktree)) })
		return nil
	})
}
