package land_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/e2e/forge"
	"troika/worktree/land"
)

func TestAPullRequestHoldsTheTasksChangeAlone(t *testing.T) {
	f := start(t, map[string]string{"a": numbered()})
	remote := f.addRemote()
	f.Git("push", "--set-upstream", "origin", "main")
	published := f.Git("rev-parse", "HEAD")
	f.Write("unpushed", "not yet")
	f.Commit("Unpushed")
	f.WriteAll(map[string]string{"a": numbered("15 mine"), "notes": "private"})
	change := f.write(map[string]string{"a": numbered("3 task", "15 mine")})
	change.Message = "-Add 一行\n\nBecause."
	hub, before, branch := forge.Start(t), f.state(), "troika/"+change.ID

	url, err := land.PullRequest(t.Context(), f.repo(), change, f.Env.With(hub.Env...))

	require.NoError(t, err)
	require.Equal(t, forge.PullURL, url)
	require.Len(t, hub.Opened(), 1)
	require.Subset(t, hub.Opened()[0], map[string]any{"title": "-Add 一行", "body": "Because.", "baseRefName": "main", "headRefName": branch})
	require.Equal(t, published, remote.Git("rev-parse", branch+"~"))
	require.Equal(t, numbered("3 task"), remote.Git("show", branch+":a")+"\n")
	require.Len(t, strings.Split(remote.Git("cat-file", "--batch-all-objects", "--batch-check"), "\n"), 6, "two commits, two trees, two blobs")
	require.Equal(t, before, f.state())

	change.Files = f.write(map[string]string{"a": numbered("3 better", "15 mine")}).Files
	url, err = land.PullRequest(t.Context(), f.repo(), change, f.Env.With(hub.Env...))
	require.NoError(t, err)
	require.Equal(t, forge.PullURL, url)
	require.Len(t, hub.Opened(), 1)
	require.Contains(t, remote.Git("show", branch+":a"), "3 better")

	theirs := remote.Git("commit-tree", branch+"^{tree}", "-p", branch, "-m", "A reviewer's")
	remote.Git("branch", "--force", branch, theirs)
	_, err = land.PullRequest(t.Context(), f.repo(), change, f.Env.With(hub.Env...))
	require.ErrorContains(t, err, "somebody else")
	require.Equal(t, theirs, remote.Git("rev-parse", branch))
}

func TestARefusedPullRequestPushesNothing(t *testing.T) {
	f := start(t, map[string]string{"a": "a"})
	f.Write("draft", "mine\n")
	change, hub := f.write(map[string]string{"draft": "mine\ntask\n"}), forge.Start(t)
	_, err := land.PullRequest(t.Context(), f.repo(), change, f.Env.With(hub.Env...))
	require.ErrorContains(t, err, "no remote")

	remote := f.addRemote()
	f.Git("push", "origin", "main")
	_, err = land.PullRequest(t.Context(), f.repo(), change, f.Env.With(hub.Env...))
	require.ErrorContains(t, err, "draft does not fit origin/main")
	_, err = land.PullRequest(t.Context(), f.repo(), f.write(map[string]string{"a": "task"}), f.Env)
	require.ErrorContains(t, err, "gh auth login")
	require.Equal(t, "refs/heads/main", remote.Git("for-each-ref", "--format=%(refname)"))
}
