package land_test

import (
	"io/fs"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/e2e/rig"
	"troika/worktree"
	"troika/worktree/gittest"
	"troika/worktree/land"
)

func TestMain(m *testing.M) {
	if job := os.Getenv(jobVariable); job != "" {
		os.Exit(runJob(job))
	}
	rig.Isolated(m, "hooks", "gh")
}

// fixture is a user's checkout, with Troika's data beside it.
type fixture struct {
	*gittest.Repo
	t       *testing.T
	data    string
	manager *worktree.Manager
	tasks   int
}

func start(t *testing.T, files map[string]string) *fixture { return startIn(t, gittest.New(t, files)) }

func startIn(t *testing.T, checkout *gittest.Repo) *fixture {
	f := &fixture{Repo: checkout, t: t, data: gittest.TempDir(t) + "/数据 dir"}
	f.manager = worktree.NewManager(f.data)
	t.Cleanup(f.manager.Close)
	return f
}

func (f *fixture) repo() *worktree.Repo {
	repo, err := f.manager.Open(f.t.Context(), f.Path, f.Env)
	require.NoError(f.t, err)
	return repo
}

// task forks the checkout as it is, and returns what edit makes of the tree.
func (f *fixture) task(edit func(tree *gittest.Repo)) land.Change {
	f.t.Helper()
	ctx, repo := f.t.Context(), f.repo()
	f.tasks++
	change := land.Change{ID: "t" + strconv.Itoa(f.tasks), Message: "Make the change"}
	var err error
	change.Base, err = repo.Snapshot(ctx, "")
	require.NoError(f.t, err)
	tree, err := repo.Fork(ctx, worktree.Fork{Owner: change.ID, Base: change.Base})
	require.NoError(f.t, err)
	edit(f.At(tree.Path))
	change.Files, err = tree.Capture(ctx)
	require.NoError(f.t, err)
	return change
}

func (f *fixture) write(files map[string]string) land.Change {
	f.t.Helper()
	return f.task(func(tree *gittest.Repo) { tree.WriteAll(files) })
}

func (f *fixture) land(change land.Change) land.Landing {
	f.t.Helper()
	landing, err := land.Land(f.t.Context(), f.repo(), change)
	require.NoError(f.t, err)
	require.NoError(f.t, land.Acknowledge(f.repo(), change.ID))
	require.Empty(f.t, f.litter())
	return landing
}

func (f *fixture) undo(landing land.Landing) string {
	f.t.Helper()
	notice, err := land.Undo(f.t.Context(), f.repo(), landing)
	require.NoError(f.t, err)
	require.NoError(f.t, land.Acknowledge(f.repo(), landing.ID))
	return notice
}

// refused expects a landing to fail with words in its error, and to change nothing.
func (f *fixture) refused(change land.Change, words string) {
	f.t.Helper()
	_ = f.refusal(change, words)
}

// refusal is refused that also returns the error.
func (f *fixture) refusal(change land.Change, words string) error {
	f.t.Helper()
	before := f.state()
	_, err := land.Land(f.t.Context(), f.repo(), change)
	require.ErrorContains(f.t, err, words)
	require.Equal(f.t, before, f.state())
	return err
}

// state is all that the user has.
type state struct {
	Files                map[string]string
	Index, Refs, Stashes string
	Executables, Litter  []string
}

func (f *fixture) state() state {
	s := state{
		Files: f.Files(), Index: f.Git("ls-files", "--stage", "-v"), Stashes: f.Git("stash", "list", "--format=%H"),
		Refs: f.Git("rev-parse", "HEAD", "--branches", "--tags"), Litter: f.litter(),
	}
	_ = fs.WalkDir(os.DirFS(f.Path), ".", func(name string, entry fs.DirEntry, _ error) error {
		if name == ".git" {
			return fs.SkipDir
		}
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && info.Mode()&0o100 != 0 {
			s.Executables = append(s.Executables, name)
		}
		return nil
	})
	return s
}

// litter is what a landing may leave only while it is under way.
func (f *fixture) litter() (found []string) {
	for _, pattern := range []string{".git/*.lock", ".git/refs/heads/*.lock", ".git/troika*", ".troika*"} {
		names, _ := fs.Glob(os.DirFS(f.Path), pattern)
		found = append(found, names...)
	}
	return found
}

func (f *fixture) blob(name string) string {
	var content strings.Builder
	require.NoError(f.t, f.Dir().Stream(f.t.Context(), nil, &content, "cat-file", "blob", name))
	return content.String()
}

func (f *fixture) stored(rev worktree.Revision, name string) string {
	var content strings.Builder
	require.NoError(f.t, f.repo().Store().Stream(f.t.Context(), nil, &content, "cat-file", "blob", string(rev)+":"+name))
	return content.String()
}

func (f *fixture) addRemote() *gittest.Repo {
	remote := f.At(gittest.TempDir(f.t))
	remote.Git("init", "--bare")
	f.Git("remote", "add", "origin", remote.Path)
	return remote
}

var numbered = gittest.Numbered
