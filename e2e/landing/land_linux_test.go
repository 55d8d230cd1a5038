package landing

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/e2e/forge"
	"troika/e2e/rig"
	"troika/router/task"
)

func TestLandAndUndoOnABusyCheckout(t *testing.T) {
	s := begin(t, "")
	s.makeBusy()
	before, mine := s.possessions(), s.uncommitted()
	id := s.review(editLine("10 task") + "; echo new >新.txt; git commit -qam 'By the harness'")

	landed := s.Expect(task.Landed, "land", id, "-m", "Add a line\n\nSigned-off-by: Test User <user@example.com>")

	require.Equal(t, s.Git("rev-parse", "HEAD"), *landed.Commit)
	require.Equal(t, numbered("10 task"), s.Git("show", "HEAD:a")+"\n")
	require.Equal(t, numbered("1 staged", "10 task", "20 unstaged"), s.Read("a"))
	require.Equal(t, mine, s.uncommitted())
	require.Regexp(t, "^Signed-off-by: .*\nTroika-Run: "+id+"\nTroika-Adapter: shell", s.Git("log", "-1", "--format=%(trailers)"))
	s.refused("troika undo", "land", id)

	require.Nil(t, s.Expect(task.Review, "undo").Commit)
	require.Equal(t, before, s.possessions())

	s.Expect(task.Discarded, "discard", id)
	s.Expect(task.Review, "undo", id)
	s.Expect(task.Landed, "land", id)
	require.Equal(t, "new\n", s.Read("新.txt"))

	s.Git("commit", "-qm", "My staged line")
	require.Contains(t, strings.Join(s.Expect(task.Review, "undo", id).Notices, " "), "Reverted")
	require.Equal(t, numbered("1 staged", "20 unstaged"), s.Read("a"))
}

func TestAChangeToUncommittedLinesIsNotCommitted(t *testing.T) {
	s := begin(t, "")
	s.Write("a", numbered("5 mine"))
	before := s.possessions()
	id := s.review(editLine("5 mine, improved"))

	out := s.Troika("land", id)

	require.Zero(t, out.Code, out)
	require.Contains(t, out.Stdout+out.Stderr, "nothing was committed")
	require.Nil(t, s.Expect(task.Landed, "show", id).Commit)
	require.Equal(t, numbered("5 mine, improved"), s.Read("a"))
	s.Expect(task.Review, "undo", id)
	require.Equal(t, before, s.possessions())
}

func TestChosenFilesAndHunksLand(t *testing.T) {
	s := begin(t, "trailers: false\n")
	s.Write("sub/keep", "k")
	s.Commit("Add a folder")
	id := s.review(editLine("2 first") + ";" + editLine("19 second") + "; echo b >sub/b; echo c >c")
	printed, code := s.Task("land", id, "--", "missing")
	require.Contains(t, printed.Error, "missing")
	require.Equal(t, 2, code)

	land := s.Command("land", id, "-m", "Part", "--hunk", "../a:2", "--", "b")
	land.Dir = s.Path("sub")
	out := s.Run(land)

	require.Zero(t, out.Code, out)
	require.Contains(t, out.Stdout+out.Stderr, "rest of the change")
	require.Equal(t, "Part\n\n\na\nsub/b", s.Git("show", "--format=%B", "--name-only"))
	require.Equal(t, numbered("19 second"), s.Read("a"))
	require.Contains(t, s.Troika("diff", id).Stdout, "+2 first")
}

func TestAConflictGoesBackToTheHarness(t *testing.T) {
	const mend = `if grep -q '<<<<' a; then sed -i '/^[<=>]/d' a; else `
	for _, command := range [][]string{{"resolve"}, {"resume"}, {"reply", "Keep both."}} {
		t.Run(command[0], func(t *testing.T) {
			s := begin(t, "")
			id := s.review(mend + editLine("3 task") + "; fi")
			s.Write("a", numbered("3 user"))
			s.Commit("Edit the same line")
			before := s.possessions()

			conflict, code := s.Task("land", id)
			require.Equal(t, 3, code)
			require.Equal(t, task.Conflict, conflict.State)
			s.Task("land", id, "--", "mistyped")
			require.Equal(t, []string{"a"}, s.Expect(task.Conflict, "show", id).Conflicts)
			require.Equal(t, before, s.possessions())

			s.then(append([]string{command[0], id}, command[1:]...)...)
			s.Expect(task.Landed, "land", id)
			require.Equal(t, numbered("3 user\n3 task"), s.Read("a"))
			require.Empty(t, s.Git("status", "--porcelain"))
		})
	}
}

func TestAPlansConflictGoesToAHarnessToo(t *testing.T) {
	s := begin(t, "")
	file := filepath.Join(s.Root, "plan.yaml")
	s.Write(file, "leaves:\n  - id: one\n    prompt: |\n      do: "+editLine("3 task")+"\n")
	id := string(s.Expect(task.Review, "plan", "run", file).ID)
	s.Write("a", numbered("3 user"))
	s.Commit("Edit the same line")
	s.Expect(task.Conflict, "land", id)

	s.then("reply", id, "do: sed -i '/^[<=>]/d' a")

	s.Expect(task.Landed, "land", id)
	require.Equal(t, numbered("3 user\n3 task"), s.Read("a"))
}

func TestConflictMarkersDoNotLandUnasked(t *testing.T) {
	s := begin(t, "")
	id := s.review("grep -q '<<<<' a || " + editLine("3 task"))
	s.Write("a", numbered("3 user"))
	s.Commit("Edit the same line")
	s.Expect(task.Conflict, "land", id)
	s.then("resolve", id)
	s.refused("conflict markers in a", "land", id)
}

func TestRealHooksRejectAndRewrite(t *testing.T) {
	s := begin(t, "")
	s.Write(".gitignore", "node_modules\n")
	s.Write("package.json", `{"lint-staged": {"a": "sh tidy.sh"}, "commitlint": {"extends": ["@commitlint/config-conventional"]}}`)
	s.Write("tidy.sh", `! grep FIXME "$1" && sed -i 's/  */ /g' "$1"`)
	s.Write(".husky/pre-commit", "lint-staged\n")
	s.Write(".husky/commit-msg", "commitlint --edit \"$1\"\n")
	s.Commit("chore: add hooks")
	require.NoError(t, os.Symlink(filepath.Join(rig.Pinned(t, "hooks"), "node_modules"), s.Path("node_modules")))
	install := exec.Command("husky")
	install.Dir, install.Env = s.Repo, s.Env
	require.NoError(t, install.Run())

	id := s.review(editLine("3 FIXME") + "; echo b >b")
	s.refused("3 FIXME", "land", id)

	s.then("reply", id, "do: "+editLine("3 wide   gap"))
	s.refused("rewrote a", "land", id, "--", "a")
	require.Regexp(t, `(?s)\+3 wide gap.*\+b`, s.Troika("diff", id).Stdout)

	s.Expect(task.Landed, "land", id)
	require.Equal(t, numbered("3 wide gap"), s.Read("a"))
	require.Regexp(t, "^[a-z]+: ", s.Git("log", "-1", "--format=%s"))

	s.Expect(task.Landed, "land", s.review(editLine("9 FIXME")), "--no-verify")
}

func TestAHookThatHangsCanBeCancelled(t *testing.T) {
	s := begin(t, "")
	id, before := s.review(editLine("3 task")), s.possessions()
	s.hook("pre-commit", "sleep 777")
	land := s.Command("land", id)
	require.NoError(t, land.Start())
	s.Until("the hook", func() bool { return s.Started("sleep 777") })

	s.Expect(task.Review, "cancel", id)

	require.Error(t, land.Wait())
	require.Equal(t, before, s.possessions())
	s.OnlyEngineLeft()
}

func TestAConfiguredSecretDoesNotLandUnasked(t *testing.T) {
	const secret = "made-up-secret-8c1f04"
	s := begin(t, "    env: {TOKEN: '{{CRED.key}}'}\ncredentials: {key: {from_env: STORY_KEY}}\n")
	s.Env = s.Env.With("STORY_KEY=" + secret)
	text, binary := s.review(`echo "key=$TOKEN" >settings`), s.review(`printf '\0%s' "$TOKEN" >blob`)
	s.KillEngine()

	s.refused("secret", "land", text)
	s.refused("secret", "land", binary)
	s.refused("secret", "pr", text)
	s.Expect(task.Review, "run", "--land", "--adapter", "shell", brief(`echo "$TOKEN" >other`))

	s.Expect(task.Landed, "land", text, "--anyway")
	require.Equal(t, "key="+secret+"\n", s.Read("settings"))

	failed := string(s.Expect(task.Failed, "run", "--adapter", "shell", brief(`echo "$TOKEN" >leak; false`)).ID)
	s.refused("secret", "land", failed, "--anyway")
	s.Expect(task.Landed, "land", failed, "--anyway")
}

func TestASecretThatCanNoLongerBeReadDoesNotLandUnasked(t *testing.T) {
	s := begin(t, "    env: {TOKEN: '{{CRED.key}}'}\ncredentials: {key: {from_env: STORY_KEY}, other: {from_env: OTHER_KEY}}\n")
	s.Env = s.Env.With("STORY_KEY=made-up-secret-8c1f04", "OTHER_KEY=made-up-secret-27d9b3")
	leaky, mended := s.review(`echo "$TOKEN" >settings`), s.review(`echo "$TOKEN" >other`)
	s.then("reply", mended, "do: echo clean >other")
	require.Zero(t, s.Troika("stop").Code)
	s.Env = s.Env.Without("STORY_KEY")

	s.refused("secret", "land", leaky)
	s.Expect(task.Landed, "land", mended)

	// An engine that cannot read the secret cannot tell that it has gone.
	require.Zero(t, s.Troika("reply", leaky, "do: true").Code)
	s.Expect(task.Failed, "wait", leaky)
	require.Zero(t, s.Troika("stop").Code)
	s.refused("secret", "land", leaky, "--anyway")
	s.Expect(task.Landed, "land", leaky, "--anyway")
}

func TestRewindLandsAnEarlierTurn(t *testing.T) {
	s := begin(t, "")
	id := s.review(editLine("3 good"))
	reviewed := s.then("reply", id, "do: rm a").Revision

	s.Expect(task.Review, "rewind", id, "1")

	s.refused("has changed since you saw it", "land", id, "--revision", string(reviewed))
	s.Expect(task.Landed, "land", id)
	require.Equal(t, numbered("3 good"), s.Read("a"))
}

func TestEditsMadeInTheOpenedTreeLand(t *testing.T) {
	s := begin(t, "")
	editor := filepath.Join(s.Root, "my-ide")
	require.NoError(t, os.WriteFile(editor, []byte("#!/bin/sh\necho by hand >\"$1/b\"\n"), 0o755))
	s.Env = s.Env.With("VISUAL=" + editor)
	id := s.review(editLine("3 task"))

	opened := s.Expect(task.Review, "open", id)
	s.Until("the editor", func() bool { content, _ := os.ReadFile(opened.Worktree + "/b"); return len(content) > 0 })

	s.Expect(task.Landed, "land", id)
	require.Equal(t, "by hand", s.Git("show", "HEAD:b"))
}

func TestAPullRequestLeavesTheSnapshotAtHome(t *testing.T) {
	s := begin(t, "")
	s.makeBusy()
	remote, hub := filepath.Join(s.Root, "remote.git"), forge.Start(t)
	s.Git("clone", "--bare", "--no-local", ".", remote)
	s.Git("remote", "add", "origin", remote)
	s.Env = s.Env.With(hub.Env...)
	id, before := s.review(editLine("10 task")), s.possessions()

	require.Equal(t, forge.PullURL, s.Expect(task.Review, "pr", id).PullRequest)

	require.Len(t, hub.Opened(), 1)
	require.Equal(t, numbered("10 task"), s.Git("-C", remote, "show", "troika/"+id+":a")+"\n")
	require.Equal(t, "a", s.Git("-C", remote, "diff", "--name-only", "main", "troika/"+id))
	require.Equal(t, before, s.possessions())
}
