package land_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/worktree/gittest"
)

func TestNoMergeDriverMixesUncommittedLinesIntoTheCommit(t *testing.T) {
	t.Parallel()
	f := start(t, map[string]string{"the log": "1\n", "lock": numbered(), ".gitattributes": "the?log merge=union\nlock merge=ours\n"})
	f.Git("config", "merge.ours.driver", "true")
	f.WriteAll(map[string]string{"the log": "1\nmine\n", "lock": numbered("1 mine")})
	f.Git("add", "lock")

	f.land(f.write(map[string]string{"lock": numbered("1 mine", "10 task")}))
	require.Equal(t, numbered("10 task"), f.blob("HEAD:lock"))
	require.Equal(t, numbered("1 mine", "10 task"), f.blob(":lock"))

	require.Empty(t, f.land(f.write(map[string]string{"the log": "1\nmine\ntask\n"})).Commit)
	require.Equal(t, "1\nmine\ntask\n", f.Read("the log"))
}

func TestAMergeDriverStillJoinsNewerCommits(t *testing.T) {
	t.Parallel()
	f := start(t, map[string]string{"log": "1\n", ".gitattributes": "log merge=union\n"})
	f.Write("draft", "mine")
	first, second := f.write(map[string]string{"log": "1\nfirst\n"}), f.write(map[string]string{"log": "1\nsecond\n"})
	f.land(first)
	f.land(second)
	require.Equal(t, "1\nfirst\nsecond\n", f.blob("HEAD:log"))
}

func TestAnEditOfAFileThatTheUserRenamedIsNotCommittedUnderItsOldName(t *testing.T) {
	t.Parallel()
	f := start(t, map[string]string{"old": numbered()})
	f.Git("mv", "old", "new")
	require.Empty(t, f.land(f.write(map[string]string{"new": numbered("10 task")})).Commit)
	require.Equal(t, "RM old -> new", f.Git("status", "--porcelain"))
}

func TestANoticeNamesTheUncommittedWorkThatAChangeTookAway(t *testing.T) {
	t.Parallel()
	f := start(t, map[string]string{"a": "a"})
	f.Write("draft", "mine")
	before := f.state()
	landing := f.land(f.task(func(tree *gittest.Repo) {
		tree.Git("clean", "--force")
		tree.Write("a", "task")
	}))
	require.Contains(t, landing.Notice, "your uncommitted work in draft,")
	f.undo(landing)
	require.Equal(t, before, f.state())
}

func TestAnUntrackedFileWhereAFolderGoesOrTheReverseIsInTheWay(t *testing.T) {
	t.Parallel()
	for mine, theirs := range map[string]string{"new": "new/file", "new/deep/file": "new"} {
		f := start(t, map[string]string{"a": "a"})
		change := f.write(map[string]string{theirs: "task"})
		f.Write(mine, "mine")
		f.refused(change, mine+" is in the way")
	}
}

func TestASmallLandingLeavesNoPackAndNeedsNoStore(t *testing.T) {
	t.Parallel()
	f := start(t, map[string]string{"a": "a"})
	f.Git("config", "i18n.commitEncoding", "GBK")
	change := f.write(map[string]string{"dir/b": "b"})
	change.Message = "修复求和"
	f.land(change)
	require.NoError(t, os.RemoveAll(f.data))
	require.Contains(t, f.Git("count-objects", "-v"), "packs: 0")
	f.Git("fsck", "--full")
	require.NotContains(t, f.Git("cat-file", "commit", "HEAD"), "encoding GBK", "the message is UTF-8")
}
