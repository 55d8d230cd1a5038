package landing

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/router/task"
)

// Each story here is a way in which tools of this kind have lost work or got stuck.

func TestWorkOutlivesItsTreeAndTheUsersPruning(t *testing.T) {
	s := begin(t, "")
	s.Write("a", numbered("18 mine"))
	s.Git("add", "a")
	id := s.review(editLine("3 task"))
	tree := s.Expect(task.Review, "show", id).Worktree
	require.Contains(t, tree, s.TroikaHome)
	s.KillEngine()
	require.NoError(t, os.RemoveAll(tree))
	s.Git("reset", "--hard")
	s.Git("commit", "--amend", "-qm", "Reworded")
	s.Git("reflog", "expire", "--expire=now", "--all")
	s.Git("gc", "-q", "--prune=now")

	s.Expect(task.Landed, "land", id)
	require.Equal(t, numbered("3 task"), s.Read("a"))

	s.Troika("stop")
	require.NoError(t, os.RemoveAll(s.TroikaHome))
	s.Git("fsck", "--full")
}

func TestCleanupFollowsNoLink(t *testing.T) {
	s := begin(t, "")
	precious := filepath.Join(s.Root, "precious")
	s.Write(precious+"/data", "mine")
	s.Write(".git/info/exclude", "modules\n")
	s.Write("modules/tool", "installed")
	s.hook("pre-commit", "true")
	id := s.review("ln -s " + precious + " out; ln -s " + precious + " modules")

	s.Expect(task.Landed, "land", id)
	s.Expect(task.Review, "undo", id)
	s.Expect(task.Discarded, "discard", id)
	require.Zero(t, s.Troika("gc").Code)

	require.Equal(t, "mine", s.Read(precious+"/data"))
	require.Equal(t, "installed", s.Read("modules/tool"))
}

func TestFinishingTouchesNoBranchHookOrSetting(t *testing.T) {
	s := begin(t, "")
	s.Git("branch", "merged")
	s.hook("post-merge", "true")
	settings := func() []string {
		return []string{s.Read(".git/config"), s.Read(s.Home + "/.gitconfig"), s.Read(".git/hooks/post-merge"), s.Git("branch", "--format=%(refname)"), s.Git("tag")}
	}
	before := settings()
	s.Expect(task.Landed, "land", s.review("git branch -D merged; git tag v1; git config user.name Harness; touch b"))
	require.Zero(t, s.Troika("gc").Code)
	require.Equal(t, before, settings())
	require.Equal(t, "Test User", s.Git("log", "-1", "--format=%an"))
}

func TestTheBranchMayBeSwitchedOrHeldByAnotherWorktree(t *testing.T) {
	s := begin(t, "")
	first, second := s.review(editLine("3 first")), s.review(editLine("9 second"))
	patch := s.Troika("diff", first).Stdout
	s.Git("switch", "-qc", "other")
	s.Git("rm", "-q", "a")
	s.Commit("Remove a")
	require.Equal(t, patch, s.Troika("diff", first).Stdout)

	s.Expect(task.Landed, "land", first)
	there := filepath.Join(s.Root, "there")
	s.Git("worktree", "add", there, "main")
	require.Contains(t, s.Expect(task.Landed, "land", second).Notices[0], there)

	require.Equal(t, numbered("3 first", "9 second"), s.Read(there+"/a"))
	require.Empty(t, s.Git("-C", there, "status", "--porcelain", "--ignored"))
	require.NoFileExists(t, s.Path("a"))
}

func TestATaskFromALinkedWorktreeLandsThere(t *testing.T) {
	s := begin(t, "")
	main := s.Repo
	s.hook("commit-msg", `echo "On: $(git branch --show-current)" >>"$1"`)
	s.Git("worktree", "add", "-b", "side", filepath.Join(s.Root, "side"))
	s.Repo = filepath.Join(s.Root, "side")

	s.Expect(task.Landed, "land", s.review(editLine("3 task")))

	require.Equal(t, numbered("3 task"), s.Read("a"))
	require.Contains(t, s.Git("log", "-1", "--format=%B"), "On: side")
	require.Equal(t, numbered(), s.Read(main+"/a"))
}

func TestADiffNeverShowsAWrongBaseline(t *testing.T) {
	s := begin(t, "")
	s.Write(".git/info/exclude", "*\n")
	id := s.review("rm -rf .git; " + editLine("3 task"))
	require.Equal(t, 1, s.Expect(task.Review, "show", id).Change.Files)
	s.Expect(task.Landed, "land", id)
	require.Equal(t, "a", s.Git("show", "--format=", "--name-only"))
}

func TestCleanupCanBeRepeated(t *testing.T) {
	s := begin(t, "")
	id := s.review("mkdir locked; touch locked/b; chmod 500 locked")
	require.NoError(t, os.RemoveAll(s.Expect(task.Review, "show", id).Worktree))
	s.Expect(task.Discarded, "discard", id)
	for range 2 {
		out := s.Troika("gc")
		require.Zero(t, out.Code, out)
	}
	s.Expect(task.Review, "undo", id)
	require.Contains(t, s.Troika("diff", id).Stdout, "locked/b")
	require.NotContains(t, s.Troika("diff", id).Stdout, "deleted file")
}

func TestASubmodulesEditIsSavedAndRefusedByName(t *testing.T) {
	s := begin(t, "")
	library := filepath.Join(s.Root, "library")
	s.Git("clone", "-q", ".", library)
	s.Git("-c", "protocol.file.allow=always", "submodule", "add", library, "lib")
	s.Commit("Add a submodule")
	id := s.review(editLine("3 task") + "; echo edited >lib/a")
	tree := s.Expect(task.Review, "show", id).Worktree

	s.refused("submodule lib", "land", id)
	s.Expect(task.Landed, "land", id, "--", "a")

	require.Contains(t, s.Troika("diff", id).Stdout, "+edited")
	require.Empty(t, s.Git("status", "--porcelain"))
	require.Zero(t, s.Troika("gc").Code)
	s.Until("the tree to go", func() bool { _, err := os.Stat(tree); return err != nil })
}

func TestAMissingFilterNeverSendsTheHarnessToTheCheckout(t *testing.T) {
	s := begin(t, "")
	s.Write(".gitattributes", "a filter=lfs\n")
	s.Commit("Track a")
	s.Git("config", "filter.lfs.process", "git-lfs-is-not-installed")
	s.Git("config", "filter.lfs.required", "true")

	printed, code := s.Task("run", "--land", "--adapter", "shell", brief("echo ran >a"))

	require.NotZero(t, code)
	require.Contains(t, printed.Error, "lfs")
	require.Equal(t, numbered(), s.Read("a"))
}

func TestAnAbsolutePathDoesNotReachTheCheckout(t *testing.T) {
	s := begin(t, "")
	before := s.possessions()
	s.review("echo stray >" + s.Path("a") + " || touch refused")
	require.Equal(t, before, s.possessions())
}

func TestUntrackedInstructionsReachTheTreeAndNotTheCommit(t *testing.T) {
	s := begin(t, "")
	s.Write(".claude/skills/deploy/SKILL.md", "steps")
	s.Expect(task.Landed, "land", s.review("cp .claude/skills/deploy/SKILL.md seen"))
	require.Equal(t, "seen", s.Git("show", "--format=", "--name-only"))
}

func TestThousandsOfFilesLandAndUndo(t *testing.T) {
	s := begin(t, "")
	before := s.possessions()
	id := s.review("mkdir many; cd many; seq 3000 | xargs touch")
	require.Equal(t, 3000, s.Expect(task.Landed, "land", id).Change.Files)
	require.Empty(t, s.Git("status", "--porcelain"))
	s.Expect(task.Review, "undo", id)
	require.Equal(t, before, s.possessions())
}

func TestARefusalNamesItsCause(t *testing.T) {
	s := begin(t, "")
	id := s.review("echo task >out.txt")
	s.Write("out.txt", "mine")
	s.refused("out.txt is in the way", "land", id)
	require.NoError(t, os.Remove(s.Path("out.txt")))

	s.Git("switch", "-qc", "side")
	s.commitFile("side")
	s.Git("switch", "-q", "main")
	s.Git("merge", "--no-ff", "--no-commit", "side")
	s.refused("a merge is in progress", "land", id)
	s.Git("merge", "--abort")
	require.Empty(t, s.Expect(task.Landed, "land", id).Error)
}
