package land_test

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"troika/e2e/rig"
	"troika/worktree/gittest"
	"troika/worktree/land"
)

// interfering puts a git first on PATH that runs script before its nth command, counted from 1,
// or before the first whose arguments match a pattern. $REAL is the real git.
func (f *fixture) interfering(when any, script string) {
	real, err := exec.LookPath("git")
	require.NoError(f.t, err)
	bin := f.At(gittest.TempDir(f.t))
	test := fmt.Sprintf(`case "$*" in %v) mkdir "$HERE/once" 2>/dev/null;; *) false;; esac`, when)
	if nth, ok := when.(int); ok {
		test = fmt.Sprintf(`echo >>"$HERE/calls"; [ $(wc -l <"$HERE/calls") -ge %d ] && mkdir "$HERE/once" 2>/dev/null`, nth)
	}
	bin.WriteExecutable("git", fmt.Sprintf("#!/bin/sh\nREAL=%s HERE=%s\nif %s; then %s\nfi\nexec $REAL \"$@\"\n", real, bin.Path, test, script))
	f.Env = f.Env.With("PATH=" + bin.Path + ":" + os.Getenv("PATH"))
}

// crash runs a job in another process, which is killed at some point. It reports whether that came before the end.
func (f *fixture) crash(j job, when any, script string) bool {
	env := f.Env
	defer func() { f.Env = env }()
	f.interfering(when, script)
	cmd := f.command(j)
	// Every git inherits this pipe, so its end says that those which outlived the kill are done too.
	ended, running, err := os.Pipe()
	require.NoError(f.t, err)
	defer ended.Close()
	cmd.ExtraFiles = []*os.File{running}
	out, err := cmd.CombinedOutput()
	running.Close()
	_, _ = io.Copy(io.Discard, ended)
	if cmd.ProcessState.Sys().(syscall.WaitStatus).Signaled() {
		return true
	}
	require.NoError(f.t, err, string(out))
	return false
}

func (f *fixture) recover() []land.Settled {
	settled, err := land.Recover(f.t.Context(), f.repo())
	require.NoError(f.t, err)
	for _, s := range settled {
		require.NoError(f.t, land.Acknowledge(f.repo(), s.Landing.ID))
	}
	return settled
}

// busy is a checkout with work of every kind, and a change that meets it.
func busy(t *testing.T, checkout *gittest.Repo, mine string) (*fixture, land.Change) {
	f := startIn(t, checkout)
	f.Env = f.Env.With("GIT_AUTHOR_DATE=1700000000 +0000", "GIT_COMMITTER_DATE=1700000000 +0000")
	f.WriteAll(map[string]string{"a": numbered(), "gone/b": "b", "c": "c"})
	f.Commit("Start")
	f.Write("a", numbered("1 staged"))
	f.Git("add", "a")
	f.WriteAll(map[string]string{"a": numbered("1 staged", mine), "notes": "mine"})
	return f, f.task(func(tree *gittest.Repo) {
		tree.Remove("gone")
		tree.Remove("c")
		tree.WriteAll(map[string]string{"a": numbered("1 staged", mine, "10 task"), "c/d": strings.Repeat("d", 9000), "gone": "e"})
	})
}

const die = `kill -9 $PPID; exit 1`

func TestAKillBeforeAnyGitCommandLeavesItWholeOrAbsent(t *testing.T) {
	for name, mine := range map[string]string{"a commit": "18 mine", "files only": "10 mine"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f, change := busy(t, gittest.Init(t), mine)
			before := f.state()
			landing := f.land(change)
			after := f.state()
			for _, c := range []struct {
				job      job
				from, to state
			}{{job{Undo: &landing}, after, before}, {job{Land: &change}, before, after}} {
				for nth := 1; f.crash(c.job, nth, die); nth++ {
					require.Empty(t, f.recover())
					require.Equal(t, c.from, f.state(), "killed before command %d", nth)
				}
				settled := f.recover()
				require.Len(t, settled, 1)
				require.Equal(t, c.job.Undo != nil, settled[0].Undone)
				require.Equal(t, landing.Commit, settled[0].Landing.Commit)
				require.Equal(t, c.to, f.state())
			}
		})
	}
}

// dieOnceMoved lets git move the branch, and kills the caller before it hears of it.
const dieOnceMoved = `$REAL "$@"; ` + die

func TestALandingThatMovedTheBranchIsFinished(t *testing.T) {
	for _, meddles := range []bool{false, true} {
		f, change := busy(t, gittest.Init(t), "18 mine")
		require.True(t, f.crash(job{Land: &change}, "*update-ref*", dieOnceMoved))
		want := "MM a\n?? notes"
		if meddles {
			f.Remove(".git/index.lock")
			f.Git("add", "notes")
			want = "MM a\nA  notes"
		}

		settled := f.recover()

		require.Len(t, settled, 1)
		require.Equal(t, f.Git("rev-parse", "HEAD"), settled[0].Landing.Commit)
		require.Equal(t, want, f.Git("status", "--porcelain"))
		require.Equal(t, numbered("1 staged", "10 task"), f.blob(":a"))
		require.Empty(t, f.litter())
	}
}

func TestARollbackKeepsWhatTheUserSavedAfterTheCrash(t *testing.T) {
	f, change := busy(t, gittest.Init(t), "18 mine")
	want := f.state()
	require.True(t, f.crash(job{Land: &change}, "*--refresh*", die))
	require.Equal(t, "e", f.Read("gone"), "the files had been swapped")
	want.Files["a"] = f.Read("a") + "typed since\n"
	f.Write("a", want.Files["a"])

	require.Empty(t, f.recover())
	require.Equal(t, want, f.state())
}

func TestLocksThatAPowerCutLeftAreRemoved(t *testing.T) {
	t.Parallel()
	f, change := busy(t, gittest.Init(t), "18 mine")
	before := f.state()
	f.hook("reference-transaction", `[ "$1" = prepared ] && kill -9 $(cut -d' ' -f4 /proc/$PPID/stat) $PPID`)
	require.True(t, f.crash(job{Land: &change}, "never", ":"))
	f.Remove(".git/hooks")
	require.Subset(t, f.litter(), []string{".git/HEAD.lock", ".git/index.lock", ".git/refs/heads/main.lock"})

	require.Empty(t, f.recover())
	require.Equal(t, before, f.state())
	f.land(change)
}

func TestTheUserMayWorkDuringALanding(t *testing.T) {
	const outside = `env -u GIT_INDEX_FILE -u GIT_ALTERNATE_OBJECT_DIRECTORIES $REAL `
	for name, c := range map[string]struct{ when, script, status, last string }{
		"saves a file":      {"*checkout-index*", "echo typed >>a", "MM a\n?? notes", "typed\n"},
		"stages a file":     {"*commit-tree*", outside + "add notes", "MM a\nA  notes", ""},
		"commits":           {"*commit-tree*", outside + "commit -qm Mine", " M a\n?? notes", ""},
		"switches branches": {"*commit-tree*", outside + "switch -qc other", "MM a\n?? notes", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f, change := busy(t, gittest.Init(t), "18 mine")
			f.interfering(c.when, c.script)

			landing := f.land(change)

			require.Equal(t, landing.Commit, f.Git("rev-parse", "main"))
			require.Equal(t, c.status, f.Git("status", "--porcelain"))
			if landing.Checkout != "" {
				require.Equal(t, numbered("1 staged", "10 task", "18 mine")+c.last, f.Read("a"))
			}
			require.Equal(t, name == "switches branches", landing.Checkout == "")
		})
	}
}

func TestAFullDiskLeavesItWholeOrAbsent(t *testing.T) {
	t.Parallel()
	const page = 4096
	checkout := gittest.Init(t)
	disk := rig.SmallDisk(t)
	checkout.Git("init", "--template=", filepath.Join(disk, "repo"))
	f, change := busy(t, checkout.At(filepath.Join(disk, "repo")), "18 mine")
	before := f.state()
	for free := int64(0); ; free++ {
		rig.Fill(t, filepath.Join(disk, "filler"), free*page)
		_, err := land.Land(t.Context(), f.repo(), change)
		if err == nil {
			require.Positive(t, free)
			break
		}
		require.ErrorContains(t, err, "disk is full")
		require.Equal(t, before, f.state(), "with %d pages free", free)
	}
	require.Equal(t, numbered("1 staged", "10 task", "18 mine"), f.Read("a"))
	require.Equal(t, "MM a\n?? notes", f.Git("status", "--porcelain"))
	f.Git("fsck", "--full")
}

func TestAHookEndsWithAKilledEngine(t *testing.T) {
	t.Parallel()
	f, change := busy(t, gittest.Init(t), "18 mine")
	ended := filepath.Join(gittest.TempDir(t), "ended")
	// A moment lets the guard hear which git to watch, and the sleeper shed the trap that it was forked with.
	f.hook("pre-commit", `trap 'touch `+ended+`; exit' TERM; sleep 600 & sleep 2; kill -9 $(cut -d' ' -f4 /proc/$PPID/stat); wait`)
	require.True(t, f.crash(job{Land: &change}, "never", ":"))
	require.Eventually(t, func() bool { _, err := os.Stat(ended); return err == nil }, time.Minute, 10*time.Millisecond)
}

func TestWhatAHookLeavesInTheBackgroundIsNotWaitedFor(t *testing.T) {
	t.Parallel()
	f := start(t, map[string]string{"a": "a"})
	f.hook("post-commit", "while [ -e .git/HEAD ]; do sleep 0.2; done &")
	require.Empty(t, f.land(f.write(map[string]string{"a": "task"})).Notice)
}
