package land_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/e2e/rig"
	"troika/worktree/gittest"
	"troika/worktree/land"
)

func (f *fixture) hook(name, script string) {
	f.WriteExecutable(".git/hooks/"+name, "#!/bin/sh\n"+script+"\n")
}

func TestHooksSeeTheCommitAsGitWouldShowIt(t *testing.T) {
	f := start(t, map[string]string{"a": "a", "mine": "m", ".gitignore": "tools/\n"})
	log := f.At(gittest.TempDir(t))
	f.WriteAll(map[string]string{"mine": "uncommitted", "tools/lint": "installed", "draft": "untracked"})
	f.Git("add", "mine")
	f.hook("pre-commit", `git add -A; echo $(git branch --show-current) $(git diff --cached --name-only) $(cat a mine tools/lint draft) >`+log.Join("pre"))
	f.hook("prepare-commit-msg", `echo "$2" >`+log.Join("source"))
	f.hook("commit-msg", `printf '\nChange-Id: I1\n' >>"$1"`)
	f.hook("post-commit", `git rev-parse HEAD >`+log.Join("post"))

	landing := f.land(f.write(map[string]string{"a": "task"}))

	require.Equal(t, map[string]string{"pre": "main a taskuncommittedinstalleduntracked\n", "source": "message\n", "post": landing.Commit + "\n"}, log.Files())
	require.Equal(t, "Make the change\n\nChange-Id: I1\n", f.Git("log", "-1", "--format=%B"))
	require.Equal(t, "M  mine\n?? draft", f.Git("status", "--porcelain"))

	f.Git("reset", "--hard")
	f.land(f.write(map[string]string{"b": "b"}))
	require.Equal(t, "main b taskminstalleduntracked\n", log.Read("pre"), "nothing stays from the last run")
}

func TestARejectingHookLeavesEverythingAsItWas(t *testing.T) {
	for _, name := range []string{"pre-commit", "prepare-commit-msg", "commit-msg"} {
		f := start(t, map[string]string{"a": "a", "mine": "m"})
		f.WriteAll(map[string]string{"mine": "uncommitted", "draft": "untracked"})
		change := f.write(map[string]string{"a": "task"})
		f.hook(name, "echo scribble | tee a mine draft; git stash -q; git reset -q --hard; echo 不行; echo on stderr >&2; exit 3")
		var rejected *land.HookError
		require.ErrorAs(t, f.refusal(change, "不行\non stderr"), &rejected)
		require.Equal(t, name, rejected.Hook)

		if change.SkipHooks = true; name != "prepare-commit-msg" {
			f.land(change)
		}
	}
}

func TestAReferenceTransactionHookCanReject(t *testing.T) {
	f := start(t, map[string]string{"a": "a"})
	change := f.write(map[string]string{"a": "task"})
	f.hook("reference-transaction", `[ "$1" != prepared ] || { echo frozen; exit 1; }`)
	f.refused(change, "frozen")
}

func TestHooksThatTheTaskWroteNeverRun(t *testing.T) {
	log := gittest.TempDir(t)
	f := start(t, nil)
	names := strings.Fields("pre-commit commit-msg post-commit post-index-change reference-transaction")
	f.WriteExecutable("hooks/pre-commit", "#!/bin/sh\necho user >>"+log+"/ran\n")
	f.WriteExecutable("hooks/post-commit", "#!/bin/sh\n")
	f.Commit("Add hooks")
	change := f.task(func(tree *gittest.Repo) {
		for _, name := range names {
			tree.WriteExecutable("hooks/"+name, "#!/bin/sh\necho task "+name+" >>"+log+"/ran\n")
		}
	})
	f.Git("config", "core.hooksPath", "hooks")

	landing, err := land.Land(t.Context(), f.repo(), change)

	require.NoError(t, err)
	require.Equal(t, "user\n", f.At(log).Read("ran"))
	require.Contains(t, landing.Notice, "post-commit hook was not run")
}

func TestHuskyLintStagedAndCommitlint(t *testing.T) {
	f := start(t, map[string]string{
		".gitignore":         "node_modules\n",
		"package.json":       `{"lint-staged": {"*.txt": "sh tidy.sh"}}`,
		".commitlintrc.json": `{"extends": ["@commitlint/config-conventional"]}`,
		"tidy.sh":            `! grep -H FIXME "$@" || exit 1; for f; do tr -s ' ' <"$f" >.tidy; mv .tidy "$f"; done`,
		".husky/pre-commit":  "lint-staged\n",
		".husky/commit-msg":  "commitlint --edit \"$1\"\n",
		"a.txt":              numbered(),
	})
	f.Symlink(filepath.Join(rig.Pinned(t, "hooks"), "node_modules"), "node_modules")
	install := exec.Command("husky")
	install.Dir, install.Env = f.Path, f.Env
	require.NoError(t, install.Run())
	require.Equal(t, ".husky/_", f.Git("config", "core.hooksPath"))
	f.Write("a.txt", numbered("15 my   spacing"))

	change := f.write(map[string]string{"a.txt": numbered("3 FIXME", "15 my   spacing"), ".husky/pre-commit": "true\n"})
	f.refused(change, "3 FIXME")

	change = f.write(map[string]string{"a.txt": numbered("3 the   task", "15 my   spacing")})
	change.Message = "feat: add a line"
	var rewritten *land.RewrittenError
	require.ErrorAs(t, f.refusal(change, "rewrote a.txt"), &rewritten)
	require.Equal(t, numbered("3 the task", "15 my   spacing"), f.stored(rewritten.Files, "a.txt"))

	change.Files, change.Message = rewritten.Files, "Add a line"
	f.refused(change, "type may not be empty")

	change.Message, change.Summary, change.Trailers = "", "I've added a line.", [][2]string{{"Troika-Run", change.ID}}
	f.land(change)
	require.Equal(t, "feat: add a line", f.Git("log", "-1", "--format=%s"))
	require.Equal(t, numbered("3 the task"), f.blob("HEAD:a.txt"))
	require.Equal(t, numbered("3 the task", "15 my   spacing"), f.Read("a.txt"))
}
