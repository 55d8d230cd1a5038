package stories

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"troika/e2e/rig"
	"troika/router/task"
	"troika/worktree/git"
	"troika/worktree/ondisk"
)

// obey is a harness that runs the task's first line as a script.
const obey = `eval "$(head -n 1)"`

func TestEveryKindOfChangeLandsExactly(t *testing.T) {
	const change = `echo more >> edit; rm delete; mv old '新 名字.txt'; printf '\0\377\1' > binary; chmod +x script; ln -s edit link; ` +
		`mkdir -p 目录; printf 'a\r\nb' > 目录/文件.txt`
	for name, then := range map[string]string{
		"left in the tree":    "true",
		"committed":           "git add -A; git commit -qm Work",
		"on another branch":   "git switch -qc mine; git add -A; git commit -qm Work; git gc -q",
		"without its own git": "rm -rf .git",
	} {
		t.Run(name, func(t *testing.T) {
			w := worldWith(t, obey, "")
			for _, file := range []string{"edit", "delete", "old", "script"} {
				w.Write(file, "The file "+file+"\n")
			}
			w.Commit("Add files")
			byHand := filepath.Join(w.Root, "by-hand")
			w.Git("clone", "-q", ".", byHand)
			w.Git("-C", byHand, "-c", "alias.change=!"+change+"; git add -A", "change")
			want := w.Git("-C", byHand, "write-tree")

			w.Expect(task.Review, "run", "set -e; "+change+"; "+then)
			w.Git("-C", byHand, "reset", "-q", "--hard")
			require.NoError(t, git.In(byHand, w.Env).Stream(t.Context(), strings.NewReader(w.Troika("diff").Stdout), nil, "apply", "--index"))
			w.Expect(task.Landed, "land")

			require.Equal(t, want, w.Git("-C", byHand, "write-tree"), "the patch")
			require.Equal(t, want, w.Git("rev-parse", "HEAD^{tree}"), "the commit")
			require.Empty(t, w.Git("status", "--short"))
			require.Equal(t, "3", w.Git("rev-list", "--count", "--branches"))
		})
	}
}

func TestFiftyTasksAtOnceEachKeepTheirOwnChange(t *testing.T) {
	w := worldWith(t, obey, "concurrency: 50\n")
	w.Write("README.md", "Uncommitted\n")
	w.Expect(task.Answered, "run", "true")
	outputs := make([][]byte, 50)
	var group errgroup.Group
	for i := range outputs {
		cmd := w.Command("--json", "run", fmt.Sprintf("cp README.md file-%d; ls", i))
		group.Go(func() (err error) {
			outputs[i], err = cmd.Output()
			return err
		})
	}
	require.NoError(t, group.Wait())
	for i, output := range outputs {
		var done task.Task
		require.NoError(t, json.Unmarshal(output, &done))
		require.Equal(t, task.Review, done.State)
		require.Equal(t, fmt.Sprintf("README.md\nfile-%d", i), done.Summary)
		require.Equal(t, 1, done.Change.Files)
	}
}

func TestSetupRunsOnceAndNoTaskSeesAnothersFiles(t *testing.T) {
	w := worldWith(t, obey, "copy: [.env]\nsetup: ['mkdir deps; date +%N > deps/made; echo $PWD > deps/path']\n")
	w.Write(".gitignore", ".env\n*.log\n")
	w.Write("uv.lock", "one")
	w.Commit("Add a lock file")
	w.Write(".env", "SECRET=1\n")
	const report = `test "$(cat deps/path)" = "$PWD" && cat .env deps/made && find . -type f -not -path './.git/*' | sort && git branch`
	first := w.Expect(task.Review, "run", report+"; git branch left; for f in .env deps/made deps/new new.log new .gitignore; do echo x >> $f; done")
	require.Contains(t, first.Summary, "SECRET=1")
	require.Equal(t, 2, first.Change.Files, "new and .gitignore")

	require.Equal(t, first.Summary, w.Expect(task.Answered, "run", report).Summary, "beside the first task")
	w.Expect(task.Discarded, "discard", string(first.ID))
	w.Until("the first tree is given up", func() bool { return !ondisk.Exists(first.Worktree) })
	require.Equal(t, first.Summary, w.Expect(task.Answered, "run", report).Summary, "after it")

	w.Write("uv.lock", "two")
	require.NotEqual(t, first.Summary, w.Expect(task.Answered, "run", report).Summary)
}

func TestSavedWorkOutlivesBothKindsOfGC(t *testing.T) {
	w := worldWith(t, obey, "")
	outside := filepath.Join(w.Root, "outside")
	w.Write(filepath.Join(outside, "precious"), "mine")
	w.Write("rewritten", "first draft\n")
	w.Commit("Soon amended")
	inReview := w.Expect(task.Review, "run", "echo review > kept")
	failed := w.Expect(task.Failed, "run", "echo work >> rewritten; ln -s "+outside+" link; exit 1")
	patch := w.Troika("diff", string(failed.ID)).Stdout
	require.Contains(t, patch, " first draft\n+work\n")

	var collected struct {
		Freed int64 `json:"freed_bytes"`
	}
	w.Until("gc finds a spare that is not just being made ready", func() bool {
		require.Zero(t, w.JSON(&collected, "gc"))
		return collected.Freed > 0
	})
	w.Git("rm", "-q", "rewritten")
	w.Git("commit", "-q", "--amend", "--allow-empty", "-m", "Amended")
	w.Git("reflog", "expire", "--expire=now", "--all")
	w.Git("gc", "-q", "--prune=now")

	require.NoDirExists(t, failed.Worktree)
	require.DirExists(t, inReview.Worktree)
	require.Equal(t, "mine", w.Read(filepath.Join(outside, "precious")))
	require.Equal(t, patch, w.Troika("diff", string(failed.ID)).Stdout)
	w.Expect(task.Landed, "land", string(inReview.ID))
	require.Equal(t, "README.md\nkept", w.Git("ls-files"))
}

func TestSubmodulesAndLargeFilesWorkInTheSandbox(t *testing.T) {
	w := worldWith(t, obey, "")
	library := filepath.Join(w.Root, "library")
	w.Git("clone", "-q", ".", library)
	w.Git("-c", "protocol.file.allow=always", "submodule", "-q", "add", library, "lib")
	w.Git("lfs", "install")
	w.Git("lfs", "track", "*.bin")
	w.Write("data.bin", "large\n")
	w.Commit("Add a library and a large file")

	done := w.Expect(task.Review, "run", "set -e; rm data.bin; git checkout -q data.bin; git status -s; git -C lib log --format=%s; echo more >> data.bin")
	require.Equal(t, "Start the sample", done.Summary)
	w.Expect(task.Landed, "land")
	w.Git("lfs", "fsck")
	require.Equal(t, "large\nmore\n", w.Read("data.bin"))

	w.Expect(task.Review, "run", "echo edited >> lib/README.md")
	require.Contains(t, w.Troika("diff").Stdout, "+++ b/lib/README.md\n@@ -1 +1,2 @@\n # Sample\n+edited\n")
	refused := w.Troika("land")
	require.Equal(t, 1, refused.Code)
	require.Regexp(t, "submodule.*lib", refused.Stdout+refused.Stderr)
}

func TestCommandsRunInsideATreeMeanItsRepository(t *testing.T) {
	w := worldWith(t, obey, "")
	done := w.Expect(task.Review, "run", "touch new")
	inside := w.Command("land")
	inside.Dir = done.Worktree
	require.Zero(t, w.Run(inside).Code)
	require.FileExists(t, w.Path("new"))
}

func TestCommandsRunInsideATreeMeanItsTaskAndItsFiles(t *testing.T) {
	w := worldWith(t, obey, "")
	older := w.Expect(task.Review, "run", "mkdir src; touch src/wanted src/other")
	newer := w.Expect(task.Review, "run", "touch newer")
	inside := func(args ...string) rig.Output {
		cmd := w.Command(args...)
		cmd.Dir = filepath.Join(older.Worktree, "src")
		return w.Run(cmd)
	}

	require.Contains(t, inside("diff").Stdout, "src/wanted")
	require.Zero(t, inside("land", "--", "wanted").Code)

	require.Equal(t, "src/wanted", w.Git("show", "--format=", "--name-only"))
	w.Expect(task.Review, "show", string(newer.ID))
}

func TestWorkThatGitCannotRecordIsNamedAlsoAfterItsTaskLands(t *testing.T) {
	w := worldWith(t, obey, "")
	done := w.Expect(task.Landed, "run", "--land", "mkdir .GIT; echo work > .GIT/notes; echo more >> README.md")
	require.Len(t, done.Notices, 1)
	require.Regexp(t, `Left out of the diff.*: \.GIT/\. .*archive`, done.Notices[0])

	plan := w.Expect(task.Review, "plan", "run", planFile(w, `leaves: [{id: a, prompt: "touch git~1 kept; exit"}]`))
	require.Contains(t, strings.Join(plan.Notices, "\n"), ": git~1. ")
}
