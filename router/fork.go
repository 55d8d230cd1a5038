package router

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"troika/router/excerpt"
	"troika/router/task"
	"troika/worktree"
	"troika/worktree/sandbox"
)

// setupLimit ends a setup command that hangs.
const setupLimit = 30 * time.Minute

// fork gives the attempt its tree: the one that it had, or a new one with its saved files.
func (a *attempt) fork(ctx context.Context) error {
	if err := a.affordable(a.profile); err != nil {
		return err
	}
	if err := a.activity.work(ctx, task.Running); err != nil || a.tree != nil {
		return err
	}
	stored, err := a.stored()
	if err != nil {
		return err
	}
	var place worktree.Fork
	if a.profile.StableTree {
		place.Stable = a.profile.Name
	} else if a.number == 1 && !a.profile.Outside {
		place.Lane = a.lane
	}
	if a.tree, err = treeOf(ctx, a.site, a.id, stored, place); err != nil {
		return fmt.Errorf("make a working tree: %w", err)
	}
	a.change(func(stored *task.Attempt) {
		moveTo(stored, a.tree)
		stored.Sandbox = confinement(a.profile)
	})
	return a.setUp(ctx, a.tree)
}

// treeOf returns an attempt's tree. If it has none, one is made where fork says.
func treeOf(ctx context.Context, at *site, id task.ID, stored task.Attempt, fork worktree.Fork) (*worktree.Tree, error) {
	fork.Owner, fork.Base, fork.Files, fork.Copy = owner(id, stored.Number), stored.Base, stored.Revision, at.config.CopyPatterns()
	tree, err := at.repo.Tree(ctx, fork.Owner)
	if errors.Is(err, worktree.ErrNoTree) {
		return at.repo.Fork(ctx, fork)
	}
	return tree, err
}

// withTree acts on an owner's tree, if it still has one.
func withTree(ctx context.Context, repo *worktree.Repo, name string, act func(*worktree.Tree) error) error {
	tree, err := repo.Tree(ctx, name)
	if errors.Is(err, worktree.ErrNoTree) {
		return nil
	} else if err != nil {
		return err
	}
	return act(tree)
}

func moveTo(stored *task.Attempt, tree *worktree.Tree) {
	if stored.Worktree != tree.Path {
		// A harness finds its conversations by folder.
		stored.Worktree, stored.Conversation = tree.Path, ""
	}
}

// setUp runs the repository's setup commands in a tree, unless their result is cached.
func (j *job) setUp(ctx context.Context, tree *worktree.Tree) error {
	if len(j.config.Setup) == 0 {
		return nil
	}
	return tree.Setup(ctx, j.config.Setup, func(ctx context.Context, command string) error {
		j.note("Setting up: %s", command)
		ctx, stop := j.clock.Limit(ctx, setupLimit, fmt.Errorf("the setup command `%s` ran for %s and was stopped", command, setupLimit))
		defer stop()
		output, ok, err := j.shell(ctx, tree.Path, sandbox.StopAtFailure(j.Env, command), func(policy *sandbox.Policy) {
			policy.Read = append(policy.Read, j.expandHomes(j.config.Sandbox.SetupRead)...)
			policy.PassEnv = append(policy.PassEnv, j.config.Sandbox.SetupEnv...)
		})
		if err == nil && !ok {
			err = fmt.Errorf("the setup command `%s` failed; mend it, then `troika resume`:\n%s", command, excerpt.LastLines(output, 12))
		}
		return err
	})
}

// owner names an attempt's tree and saved work.
func owner(id task.ID, number int) string { return fmt.Sprintf("%s-%d", id, number) }

func ownerTask(name string) task.ID {
	id, _, _ := strings.Cut(name, "-")
	return task.ID(id)
}

// ownerAttempt is 0 for a tree that is no attempt's.
func ownerAttempt(name string) int {
	_, after, _ := strings.Cut(name, "-")
	number, _ := strconv.Atoi(after)
	return number
}
