package land_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/credentials/environ"
	"troika/worktree/land"
)

const pullURL = "http://github.localhost/wei/app/pull/7"

// forge answers the real gh as GitHub would. gh speaks plain HTTP to github.localhost, here through a proxy.
type forge struct {
	env    environ.Env
	mu     sync.Mutex
	opened []map[string]any
}

func newForge(t *testing.T, env environ.Env) *forge {
	hub := &forge{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		hub.mu.Lock()
		defer hub.mu.Unlock()
		var request struct {
			Query     string
			Variables struct{ Input map[string]any }
		}
		_ = json.NewDecoder(r.Body).Decode(&request)
		switch {
		case strings.Contains(request.Query, "createPullRequest"):
			hub.opened = append(hub.opened, request.Variables.Input)
			fmt.Fprintf(w, `{"data": {"createPullRequest": {"pullRequest": {"id": "P", "url": %q}}}}`, pullURL)
		case strings.Contains(request.Query, "pullRequests("):
			nodes := strings.Repeat(fmt.Sprintf(`{"url": %q}`, pullURL), len(hub.opened))
			fmt.Fprintf(w, `{"data": {"repository": {"pullRequests": {"nodes": [%s]}}}}`, nodes)
		default:
			fmt.Fprint(w, `{"data": {"repository": {"id": "R", "name": "app", "owner": {"login": "wei"}, "defaultBranchRef": {"name": "main"}, "viewerPermission": "WRITE"}}}`)
		}
	}))
	t.Cleanup(server.Close)
	hub.env = env.With("HTTP_PROXY="+server.URL, "GH_HOST=github.localhost", "GH_REPO=github.localhost/wei/app", "GH_TOKEN=made-up", "GH_TELEMETRY=0")
	return hub
}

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
	hub, before, branch := newForge(t, f.Env), f.state(), "troika/"+change.ID

	url, err := land.PullRequest(t.Context(), f.repo(), change, hub.env)

	require.NoError(t, err)
	require.Equal(t, pullURL, url)
	require.Len(t, hub.opened, 1)
	require.Subset(t, hub.opened[0], map[string]any{"title": "-Add 一行", "body": "Because.", "baseRefName": "main", "headRefName": branch})
	require.Equal(t, published, remote.Git("rev-parse", branch+"~"))
	require.Equal(t, numbered("3 task"), remote.Git("show", branch+":a")+"\n")
	require.Len(t, strings.Split(remote.Git("cat-file", "--batch-all-objects", "--batch-check"), "\n"), 6, "two commits, two trees, two blobs")
	require.Equal(t, before, f.state())

	change.Files = f.write(map[string]string{"a": numbered("3 better", "15 mine")}).Files
	url, err = land.PullRequest(t.Context(), f.repo(), change, hub.env)
	require.NoError(t, err)
	require.Equal(t, pullURL, url)
	require.Len(t, hub.opened, 1)
	require.Contains(t, remote.Git("show", branch+":a"), "3 better")

	theirs := remote.Git("commit-tree", branch+"^{tree}", "-p", branch, "-m", "A reviewer's")
	remote.Git("branch", "--force", branch, theirs)
	_, err = land.PullRequest(t.Context(), f.repo(), change, hub.env)
	require.ErrorContains(t, err, "somebody else")
	require.Equal(t, theirs, remote.Git("rev-parse", branch))
}

func TestARefusedPullRequestPushesNothing(t *testing.T) {
	f := start(t, map[string]string{"a": "a"})
	f.Write("draft", "mine\n")
	change, hub := f.write(map[string]string{"draft": "mine\ntask\n"}), newForge(t, f.Env)
	_, err := land.PullRequest(t.Context(), f.repo(), change, hub.env)
	require.ErrorContains(t, err, "no remote")

	remote := f.addRemote()
	f.Git("push", "origin", "main")
	_, err = land.PullRequest(t.Context(), f.repo(), change, hub.env)
	require.ErrorContains(t, err, "draft does not fit origin/main")
	_, err = land.PullRequest(t.Context(), f.repo(), f.write(map[string]string{"a": "task"}), hub.env.Without("GH_TOKEN", "GH_HOST", "GH_REPO"))
	require.ErrorContains(t, err, "gh auth login")
	require.Equal(t, "refs/heads/main", remote.Git("for-each-ref", "--format=%(refname)"))
}
