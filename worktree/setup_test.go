//go:build unix

package worktree_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"troika/worktree"
	"troika/worktree/gittest"
)

func (b *bench) setUp(h held, commands ...string) (ran int) {
	b.t.Helper()
	require.NoError(b.t, h.tree.Setup(b.t.Context(), commands, shell(h, &ran)))
	return ran
}

func TestLocalFilesAreCopiedAndNeverEnterADiff(t *testing.T) {
	b := newBench(t, map[string]string{
		".gitignore":       ".env*\n*.local.md\n.claude/\nvendor/\nnode_modules/\n*.key\n",
		".worktreeinclude": "\ufeff# needed\r\n.env*\r\n!.env.production\r\nvendor/keys/*.pem\r\n",
	})
	outside := b.At(gittest.TempDir(t))
	outside.Write("shared", "linked")
	b.Symlink(outside.Join("shared"), ".env.shared")
	wanted := map[string]string{
		".env": "A=1", "服务/.env": "B=2", "CLAUDE.local.md": "mine", ".claude/settings.local.json": "{}",
		".claude/skills/one/SKILL.md": "skill", "vendor/keys/a.pem": "pem", "dev.key": "key",
	}
	b.WriteAll(wanted)
	b.WriteAll(map[string]string{".env.production": "no", "vendor/big": "no", "node_modules/x/.env": "no", ".claude/worktrees/other/file": "no"})

	h := b.fork("one", "./dev.key")

	wanted[".env.shared"], wanted[".gitignore"], wanted[".worktreeinclude"] = "linked", b.Read(".gitignore"), b.Read(".worktreeinclude")
	require.Equal(t, wanted, h.Files())
	h.WriteAll(map[string]string{".gitignore": "", ".env": "A=edited", ".env.shared": "edited"})
	require.Equal(t, " M .gitignore", h.Git("status", "--short"))
	h.Git("add", "--force", ".")
	require.Equal(t, []string{"modified .gitignore"}, b.changes(h))
	require.Equal(t, "linked", outside.Read("shared"))
}

func TestARepositoryOfDotfilesKeepsItsLogins(t *testing.T) {
	b := newBench(t, map[string]string{".gitignore": ".codex/"})
	b.Env = b.Env.With("HOME=" + b.Path)
	b.Write(".codex/auth.json", "{}")
	require.Equal(t, map[string]string{".gitignore": ".codex/"}, b.fork("one").Files())
}

func TestARepositoryOfDotfilesGivesNothingThatItDoesNotTrack(t *testing.T) {
	b := newBench(t, map[string]string{".profile": "old", ".config/editor/rc": "rc"})
	b.Env = b.Env.With("HOME=" + b.Path)
	b.WriteAll(map[string]string{".profile": "edited", ".ssh/id_ed25519": "key", ".config/gh/hosts.yml": "token", "project/main.go": "code", "staged": "s"})
	b.Git("add", "staged")
	require.Equal(t, map[string]string{".profile": "edited", ".config/editor/rc": "rc", "staged": "s"}, b.fork("one").Files())

	for dir, want := range map[string]error{".config/editor": nil, "project": worktree.ErrNotRepository} {
		repo, err := b.manager.Open(t.Context(), b.Join(dir), b.Env)
		require.NoError(t, err)
		_, err = repo.Snapshot(t.Context(), "")
		require.ErrorIs(t, err, want, dir)
	}
}

func TestSetupIsCachedAndNothingOfATaskGetsIntoTheCache(t *testing.T) {
	b := newBench(t, map[string]string{".gitignore": "node_modules/", "package-lock.json": "1", "src/a": "a"})
	const install = `mkdir -p node_modules/dep env/bin; echo pristine > node_modules/dep/index.js
		echo "#!$PWD/env/bin/python" > env/bin/tool; chmod +x env/bin/tool; ln -s "$PWD/src" env/src
		echo generated > src/generated; echo rewritten > package-lock.json`
	first := b.fork("one")
	require.Equal(t, 1, b.setUp(first, install))
	require.Zero(t, b.setUp(first, install))
	first.WriteAll(map[string]string{"node_modules/dep/index.js": "patched", "node_modules/planted": "x", "env/more": "x", ".gitignore": ""})
	require.Equal(t, []string{"modified .gitignore"}, b.changes(first))
	first.Write("package-lock.json", "broken by the task")
	b.capture(first)
	require.Zero(t, b.setUp(first, install), "a follow-up can still mend it")

	for _, owner := range []string{"beside", "recycled"} {
		b.Write("src/a", owner)
		h := b.fork(owner)
		require.Zero(t, b.setUp(h, install))
		require.Equal(t, map[string]string{
			".gitignore": "node_modules/", "package-lock.json": "1", "src/a": owner, "src/generated": "generated\n",
			"node_modules/dep/index.js": "pristine\n", "env/bin/tool": "#!" + h.Path + "/env/bin/python\n", "env/src": "-> " + h.Path + "/src",
		}, h.Files())
		require.NoError(t, shell(h, new(int))(t.Context(), "test -x env/bin/tool"))
		require.Empty(t, b.changes(h))
		b.release(first)
	}

	require.Equal(t, 2, b.setUp(b.fork("other commands"), install, "true"))
	b.Write("package-lock.json", "2")
	require.Equal(t, 1, b.setUp(b.fork("other lock"), install))
}

func TestACachedVirtualenvRunsTheTreesCode(t *testing.T) {
	b := newBench(t, map[string]string{"src/app.py": "name = 'base'\n"})
	commands := []string{"python3 -m venv --without-pip .venv", `for d in .venv/lib/*/site-packages; do echo "$PWD/src" > $d/app.pth; done`}
	require.Equal(t, 2, b.setUp(b.fork("one"), commands...))
	h := b.fork("two")
	require.Zero(t, b.setUp(h, commands...))
	h.Write("src/app.py", "name = 'two'\n")
	require.NoError(t, shell(h, new(int))(t.Context(), `. .venv/bin/activate; python -c "import app; assert app.name == 'two'"`))
}

func TestAPathIsRelocatedWhereverItLiesInALargeFile(t *testing.T) {
	b := newBench(t, map[string]string{"a": "a"})
	large := func(h held) string { return strings.Repeat(filepath.Base(filepath.Dir(h.Path))+"\x00", 200_000) }
	for _, h := range []held{b.fork("one"), b.fork("two")} {
		require.NoError(t, h.tree.Setup(t.Context(), []string{"build"}, func(context.Context, string) error {
			h.Write("large", large(h))
			return nil
		}))
		require.True(t, large(h) == h.Read("large"))
	}
}

func TestSetupIsNotSharedWhenItCouldCarryATasksWork(t *testing.T) {
	b := newBench(t, map[string]string{"a": "base", ".gitignore": ".env"})
	failing := b.fork("failing")
	err := failing.tree.Setup(t.Context(), []string{"touch half", "false", "touch never"}, shell(failing, new(int)))
	require.Error(t, err)
	require.Empty(t, b.changes(failing))
	require.NoFileExists(t, failing.Join("never"))

	failing.Write("a", "work")
	retried := b.forkAs(worktree.Fork{Owner: "retried", Base: failing.base, Files: b.capture(failing)})
	require.Equal(t, 1, b.setUp(retried, "cat ?  > built"))
	fresh := b.fork("fresh")
	require.Equal(t, 1, b.setUp(fresh, "cat ?  > built"))
	require.Equal(t, "base", fresh.Read("built"))

	b.Write(".env", "A=1\n")
	for _, owner := range []string{"one", "two"} {
		require.Equal(t, 1, b.setUp(b.fork(owner, ".env"), "echo B=2 >> .env"), "a copy of what is new would miss this edit")
	}
}

func TestTasksThatStartTogetherSetUpOnce(t *testing.T) {
	b := newBench(t, map[string]string{"a": "a"})
	var runs atomic.Int32
	var group errgroup.Group
	for i := range 8 {
		h := b.fork(fmt.Sprint(i))
		group.Go(func() error {
			err := h.tree.Setup(t.Context(), []string{"install"}, func(context.Context, string) error {
				runs.Add(1)
				return os.WriteFile(h.Join("made"), nil, 0o644)
			})
			_, missing := os.Stat(h.Join("made"))
			return errors.Join(err, missing)
		})
	}
	require.NoError(t, group.Wait())
	require.EqualValues(t, 1, runs.Load())
}

func TestWhatChecksDoNeverEntersADiff(t *testing.T) {
	b := newBench(t, map[string]string{"a": "a", "b": "b", ".gitignore": "build/"})
	h := b.fork("one")
	h.Write("a", "work")
	work, failure := b.capture(h), errors.New("red")

	err := h.tree.Unrecorded(t.Context(), func() error {
		return h.tree.Unrecorded(t.Context(), func() error {
			h.WriteAll(map[string]string{"a": "formatted", "report": "1", "build/out": "1", ".gitignore": "report\nbuild/"})
			h.Remove("b")
			require.Equal(t, work, b.capture(h))
			return failure
		})
	})

	require.ErrorIs(t, err, failure)
	require.Equal(t, work, b.capture(h))
	require.Equal(t, map[string]string{"a": "work", "b": "b", ".gitignore": "build/", "report": "1", "build/out": "1"}, h.Files())
	h.WriteAll(map[string]string{".gitignore": "", "report": "written on purpose"})
	require.Equal(t, []string{"modified .gitignore", "modified a", "added report"}, b.changes(h))
}

func TestChecksCutShortByACrashLeaveNoTrace(t *testing.T) {
	b := newBench(t, map[string]string{"a": "a"})
	h := b.fork("one")
	h.Write("a", "work")
	require.Panics(t, func() {
		_ = h.tree.Unrecorded(t.Context(), func() error {
			h.WriteAll(map[string]string{"a": "half formatted", "report": "1"})
			panic("the engine dies")
		})
	})
	b.restart()

	tree, err := b.open().Tree(t.Context(), "one")
	require.NoError(t, err)
	h.tree = tree
	require.Equal(t, "work", h.Read("a"))
	require.Equal(t, []string{"modified a"}, b.changes(h))
}

func TestReplenishReadiesSparesWithTheirSetup(t *testing.T) {
	b := newBench(t, map[string]string{"a": "a"})
	b.setUp(b.fork("one"), "echo $PWD > made")
	b.open().Replenish()
	var staged []string
	require.Eventually(t, func() bool {
		staged, _ = filepath.Glob(filepath.Join(b.open().Data, "trees", "*", "staged", strings.Repeat("?", 12), "made"))
		return len(staged) == 2
	}, time.Minute, 20*time.Millisecond)
	b.restart()
	for _, file := range staged {
		spare := b.At(filepath.Join(file, "../../../tree"))
		spare.WriteAll(map[string]string{"a": "damaged", "stray": "x"})
	}

	h := b.fork("two")

	require.Zero(t, b.setUp(h, "echo $PWD > made"))
	require.Equal(t, map[string]string{"a": "a", "made": h.Path + "\n"}, h.Files())
}

func TestSetupRunsAgainForAScriptInTheFolderThatItEnters(t *testing.T) {
	b := newBench(t, map[string]string{"web/tools/install.sh": "touch one", "web/page": "p"})
	const install = "cd web && sh ./tools/install.sh"
	require.Equal(t, 1, b.setUp(b.fork("first"), install))
	b.Write("web/page", "edited")
	require.Zero(t, b.setUp(b.fork("same script"), install))
	b.Write("web/tools/install.sh", "touch two")
	require.Equal(t, 1, b.setUp(b.fork("new script"), install))
}
