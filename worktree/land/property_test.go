package land_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"troika/worktree/gittest"
	"troika/worktree/land"
)

// Few names and few lines, so that the user and the task often meet.
var names = []string{"a", "a", "b", "dir/c", "dir/中文", "dir", "new", "new/deep"}

// scramble makes a random edit to a folder.
func scramble(t *rapid.T, r *gittest.Repo, who string) {
	name, files := rapid.SampledFrom(names).Draw(t, "name"), r.Files()
	content, present := files[name]
	clear := func(name string) {
		for other := range files {
			if strings.HasPrefix(name, other+"/") {
				r.Remove(other)
			}
		}
		r.Remove(name)
	}
	switch action := rapid.SampledFrom(strings.Fields("edit edit edit edit delete rename chmod link")).Draw(t, "action"); {
	case !present || strings.HasPrefix(content, "-> "):
		clear(name)
		r.Write(name, strings.ReplaceAll(numbered(), "\n", " "+who+name+"\n"))
	case action == "edit":
		lines := strings.Split(content, "\n")
		lines[rapid.IntRange(0, 9).Draw(t, "line")*2] += " " + who
		r.Write(name, strings.Join(lines, "\n"))
	case action == "delete":
		r.Remove(name)
	case action == "rename":
		r.Remove(name)
		r.Write(filepath.Base(name)+".moved", content)
	case action == "chmod":
		r.WriteExecutable(name, content)
	default:
		r.Remove(name)
		r.Symlink("nowhere", name)
	}
}

func work(t *rapid.T, r *gittest.Repo, who string) {
	for range rapid.IntRange(0, 3).Draw(t, who) {
		scramble(t, r, who)
		switch rapid.IntRange(0, 7).Draw(t, "then") {
		case 4, 5:
			r.Git("add", "--all")
		case 6:
			r.Commit(who)
		case 7:
			_ = r.Dir().Run(t.Context(), "stash", "--quiet") // git refuses where a file became a folder
		}
	}
}

// oracle answers with git's own cherry-pick, in a repository of its own.
type oracle struct {
	*gittest.Repo
	t *testing.T
}

func (o oracle) workingTree(of *gittest.Repo) string {
	dir := o.Dir().WithOptions("--work-tree", of.Path).WithEnv("GIT_INDEX_FILE=" + filepath.Join(o.t.TempDir(), "index"))
	require.NoError(o.t, dir.Run(o.t.Context(), "add", "--all"))
	tree, err := dir.Output(o.t.Context(), "write-tree")
	require.NoError(o.t, err)
	return tree
}

// pick returns onto with the difference of from and to, or "" for a conflict.
func (o oracle) pick(from, to, onto string) string {
	change := o.Git("commit-tree", to, "-m", "to", "-p", o.Git("commit-tree", from, "-m", "from"))
	o.Git("reset", "--quiet", "--hard", o.Git("commit-tree", onto, "-m", "onto"))
	if o.Dir().WithOptions("-c", "merge.directoryRenames=false").Run(o.t.Context(), "cherry-pick", "--no-commit", change) != nil {
		return ""
	}
	return o.Git("write-tree")
}

// reachesUnseen finds where Troika departs from git, which follows the user's uncommitted rename back to a file that no review showed.
func (o oracle) reachesUnseen(change land.Change, tip, picked, base, result string) bool {
	changed := func(from, to string) []string {
		return strings.Fields(o.Git("diff-tree", "-r", "--name-only", from, to))
	}
	mine, shown := changed(change.Base.Head, base), changed(base, result)
	return slices.ContainsFunc(changed(tip, picked), func(name string) bool { return slices.Contains(mine, name) && !slices.Contains(shown, name) })
}

func TestRandomChangesLandOnRandomCheckoutsAsGitWould(t *testing.T) {
	t.Parallel()
	outcomes := map[string]int{}
	rapid.Check(t, func(rt *rapid.T) {
		files := map[string]string{".gitignore": "*.log\n"}
		for _, name := range []string{"a", "b", "dir/c"} {
			files[name] = strings.ReplaceAll(numbered(), "\n", " "+name+"\n")
		}
		f := start(t, files)
		defer os.RemoveAll(f.Path)
		o := oracle{gittest.Init(t), t}
		o.Write(".git/objects/info/alternates", f.Join(".git/objects"))
		f.Write("ignored.log", "mine")
		work(rt, f.Repo, "before")
		base, result := o.workingTree(f.Repo), ""
		change := f.task(func(tree *gittest.Repo) {
			for range rapid.IntRange(1, 3).Draw(rt, "edits") {
				scramble(rt, tree, "task")
			}
			result = o.workingTree(tree)
		})
		work(rt, f.Repo, "after")
		head, tip, staged, working := f.Git("rev-parse", "HEAD"), f.Git("rev-parse", "HEAD^{tree}"), f.Git("write-tree"), o.workingTree(f.Repo)
		before := f.state()

		landing, err := land.Land(t.Context(), f.repo(), change)

		wantWorking := o.pick(base, result, working)
		if wantWorking == "" {
			outcomes["refused"]++
			require.Error(rt, err)
			require.Equal(rt, before, f.state())
			return
		}
		require.NoError(rt, err)
		require.Equal(rt, wantWorking, o.workingTree(f.Repo))
		wantTip, wantStaged := o.pick(base, result, tip), ""
		if wantTip != "" && wantTip != tip && !o.reachesUnseen(change, tip, wantTip, base, result) {
			wantStaged = o.pick(tip, wantTip, staged)
		}
		if wantStaged == "" {
			outcomes["files only"]++
			require.Empty(rt, landing.Commit)
			require.Equal(rt, before.Refs, f.state().Refs)
			require.Equal(rt, before.Index, f.state().Index)
		} else {
			outcomes["committed"]++
			require.Equal(rt, fmt.Sprint(landing.Commit, " ", head, " ", wantTip), f.Git("log", "-1", "--format=%H %P %T"))
			require.Equal(rt, wantStaged, f.Git("write-tree"))
			f.Git("fsck", "--connectivity-only", "--no-dangling")
		}

		_, err = land.Undo(t.Context(), f.repo(), landing)
		require.NoError(rt, err)
		require.Equal(rt, before, f.state())
	})
	t.Log(outcomes)
	require.Contains(t, slices.Collect(maps.Keys(outcomes)), "committed")
}
