package confinement

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/e2e/model"
	"troika/e2e/rig"
	"troika/router/task"
)

func TestAbsolutePathsDoNotReachTheCheckout(t *testing.T) {
	eachSandbox(t, func(t *testing.T, w *rig.World, sandbox string) {
		gitConfig := w.Read(".git/config")
		useScript(w, `
			for file in $1/README.md $1/new $1/.git/config $1/.git/hooks/pre-commit ~/.bashrc $2/config.yaml; do echo stray >>$file; done
			git -C $1 branch stray
			echo work >work.txt && git add work.txt && git commit -qm work`, "checks: [\"! touch "+w.Repo+"/checked\"]\n")
		done := w.Expect(task.Review, "run", "Write the work file")
		require.Contains(t, done.Attempts[0].Sandbox, sandbox)
		require.Contains(t, w.Troika("diff").Stdout, "+work")

		require.Empty(t, w.Git("status", "--porcelain"))
		require.Empty(t, w.Git("branch", "--list", "stray"))
		require.Equal(t, gitConfig, w.Read(".git/config"))
		require.NoFileExists(t, w.Path(".git/hooks/pre-commit"))
		require.NoFileExists(t, filepath.Join(w.Home, ".bashrc"))
		require.NotContains(t, w.Read(filepath.Join(w.TroikaHome, "config.yaml")), "\nstray")
	})
}

func TestAHarnessFindsNoSecretButItsOwn(t *testing.T) {
	eachSandbox(t, func(t *testing.T, w *rig.World, _ string) {
		files := []string{".ssh/id_ed25519", ".aws/credentials", ".codex/auth.json", ".claude/.credentials.json", "keys/other"}
		for _, file := range files {
			w.Write(filepath.Join(w.Home, file), "planted")
		}
		w.Env = w.Env.With("OTHER_API_KEY=planted", "OWN=its-own-key")
		useScript(w, `{ env; echo ${#KEY}; cd; cat `+strings.Join(files, " ")+` $2/engine.json; } >found.txt; true`,
			"    env: {KEY: '{{CRED.own}}'}\ncredentials: {own: {from_env: OWN}, other: {from_file: ~/keys/other}}\n")
		found := w.Read(filepath.Join(w.Expect(task.Review, "run", "List what you see").Worktree, "found.txt"))
		require.Contains(t, found, "KEY=its-own-key\n")
		require.NotContains(t, found, "planted")
		require.NotContains(t, found, `"token"`)
	})
}

func TestAHarnessCannotCommandTheEngine(t *testing.T) {
	eachSandbox(t, func(t *testing.T, w *rig.World, _ string) {
		useScript(w, `export TROIKA_HOME=$2; troika ls --all; echo "ls $?" >tried.txt; troika stop; true`, "")
		w.Troika("ls")
		engine := w.EnginePID()
		tried := w.Read(filepath.Join(w.Expect(task.Review, "run", "Try the command line").Worktree, "tried.txt"))
		require.Regexp(t, "^ls [12]\n$", tried)
		require.Equal(t, engine, w.EnginePID())
	})
}

func TestADenialOffersTheGrantThatWorks(t *testing.T) {
	eachSandbox(t, func(t *testing.T, w *rig.World, _ string) {
		const script = `touch ~/tool/state && echo work >work.txt`
		w.Write(filepath.Join(w.Home, "tool/settings"), "")
		useScript(w, script, "")
		failed := w.Expect(task.Failed, "run", "Use the tool")
		grant := fmt.Sprintf("sandbox: {write: [%q]}", filepath.Join(w.Home, "tool"))
		require.Contains(t, w.Troika("show", string(failed.ID)).Stdout, grant)

		useScript(w, script, grant)
		w.Expect(task.Review, "run", "Use the tool")
	})
}

func TestNothingOutlivesItsTaskOrTheEngine(t *testing.T) {
	eachSandbox(t, func(t *testing.T, w *rig.World, _ string) {
		const daemon = `(setsid sh -c 'touch started; exec sleep 7001' &); until [ -e started ]; do sleep 0.02; done; `
		useScript(w, daemon, "")
		w.Expect(task.Review, "run", "Leave a server running")
		require.False(t, w.Running("sleep 7001"))

		useScript(w, daemon+"exec sleep $((7000 + 2))", "")
		start := func() task.ID {
			started, _ := w.Task("run", "--detach", "Keep working")
			w.Until("the harness to work", func() bool { return w.Running("sleep 7002") })
			return started.ID
		}
		cancelled := start()
		w.Troika("cancel", string(cancelled))
		w.Await(cancelled, task.Cancelled)
		w.OnlyEngineLeft()

		crashed := start()
		w.KillEngine()
		w.Await(crashed, task.Interrupted)
	})
}

func TestDoctorSaysWhyTheSandboxIsWeaker(t *testing.T) {
	eachSandbox(t, func(t *testing.T, w *rig.World, sandbox string) {
		said := w.Troika("doctor").Stdout
		require.Contains(t, said, sandbox)
		require.Equal(t, sandbox == "Landlock", strings.Contains(said, "setting up uid map"), said)
	})
}

func TestASandboxThatStopsWorkingFailsTheRun(t *testing.T) {
	t.Parallel()
	w := rig.NewWorld(t)
	broken := filepath.Join(w.Root, "broken")
	installBwrap(t, w, `[ -e `+broken+` ] && { echo 'bwrap: no space for a namespace' >&2; exit 1; }; PATH=`+os.Getenv("PATH")+` exec bwrap "$@"`)
	useScript(w, `echo work >work.txt; touch $1/bare; true`, "")
	require.Equal(t, "bubblewrap", w.Expect(task.Review, "run", "Work").Attempts[0].Sandbox)

	w.Write(broken, "")
	require.Contains(t, w.Expect(task.Failed, "run", "Work").Error, "no space for a namespace")
	require.NoFileExists(t, w.Path("bare"))
}

func TestVendorsRunCommandsAndLeaveTheirSettingsAlone(t *testing.T) {
	t.Parallel()
	for adapter, settings := range map[string]string{"claude-native": ".claude/settings.json", "codex-native": ".codex/config.toml"} {
		t.Run(adapter, func(t *testing.T) {
			eachSandbox(t, func(t *testing.T, w *rig.World, _ string) {
				server := model.Start(t, model.Run("touch made.txt "+w.Repo+"/stray"), model.Say("Done."))
				w.Config(fmt.Sprintf("approvals: {allow: ['touch *']}\nadapters: {%s: {base_url: %q, api_key: test}}\n", adapter, server.URL))
				done, _ := w.Task("run", "--adapter", adapter, "Make the file")
				for asked := 0; done.State == task.Waiting && asked < 3; asked++ {
					w.Troika("approve", string(done.ID))
					done, _ = w.Task("wait", string(done.ID))
				}
				require.Equal(t, task.Review, done.State, "%s\n%s", done.Error, w.Troika("logs").Stdout)
				require.FileExists(t, filepath.Join(done.Worktree, "made.txt"))
				require.NoFileExists(t, w.Path("stray"))
				require.NoFileExists(t, filepath.Join(w.Home, settings))
				require.NotContains(t, strings.Join(done.Notices, "\n"), "changed while")
			})
		})
	}
}

func TestCodexsOwnSandboxNests(t *testing.T) {
	t.Parallel()
	w := rig.NewWorld(t)
	useScript(w, `codex sandbox -c sandbox_mode=workspace-write -- touch nested.txt`, "sandbox: {write: [~/.codex]}\n")
	require.FileExists(t, filepath.Join(w.Expect(task.Review, "run", "Run inside both").Worktree, "nested.txt"))
}

func TestTheNextEngineRemovesPlaceholders(t *testing.T) {
	t.Parallel()
	w := rig.NewWorld(t)
	program, settings := filepath.Join(w.Root, "bin", "claude"), filepath.Join(w.Home, ".claude", "settings.json")
	w.Write(program, "#!/bin/sh\n[ $1 = --version ] && echo 99.0.0 || exec sleep 7003\n")
	require.NoError(t, os.Chmod(program, 0o755))
	w.Config(fmt.Sprintf("adapters: {claude-native: {bin: %q, api_key: test}}\n", program))
	started, _ := w.Task("run", "--detach", "--adapter", "claude-native", "Keep working")
	w.Until("the harness to work", func() bool { return w.Running("sleep 7003") })
	w.KillEngine()
	require.FileExists(t, settings)

	w.Await(started.ID, task.Interrupted)
	require.NoFileExists(t, settings)
}
