package sandbox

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

	"troika/credentials/environ"
	"troika/worktree/ondisk"
)

// strays leaves a background job, and a daemon in a session of its own that ignores polite signals.
const strays = `sleep 600 & (setsid sh -c 'trap "" INT TERM HUP; touch daemon; sleep 600' &); until [ -e daemon ]; do sleep 0.01; done; echo ready; `

func TestTheStrongestWorkingKindIsChosen(t *testing.T) {
	require.Equal(t, "bubblewrap", Available().String(), Available().Limits())

	broken := Kind{mechanism: bubblewrap, program: newWorld(t, "").write("bwrap", "#!/bin/sh\necho 'setting up uid map: Permission denied' >&2; exit 1")}
	chosen := firstWorking([]Kind{broken, linuxKinds()["landlock"]})
	require.Contains(t, chosen.String(), "Landlock ABI")
	require.Contains(t, strings.Join(chosen.Limits(), " "), "setting up uid map")
	require.False(t, firstWorking([]Kind{broken}).Confines())
}

func TestConfinementThatFailsRunsNothing(t *testing.T) {
	w := newWorld(t, "bubblewrap")
	w.policy.Gateway = w.path("absent.sock")
	for _, merge := range []bool{false, true} {
		_, err := w.kind.Start(w.policy, Command{Path: "touch", Args: []string{"ran"}, MergeOutput: merge})
		require.ErrorContains(t, err, "absent.sock")
	}
	_, err := Kind{}.Start(w.policy, Command{Path: "touch", Args: []string{"ran"}})
	require.ErrorContains(t, err, "network cannot be limited")
	require.NoFileExists(t, filepath.Join(w.policy.Tree, "ran"))

	_, err = w.kind.Start(w.policy, Command{Path: "no-such-program"})
	require.ErrorIs(t, err, exec.ErrNotFound)
	_, err = w.kind.Start(w.policy, Command{Path: "true", Env: environ.Env{"KEY=a\x00--bind"}})
	require.ErrorContains(t, err, "NUL")
}

func TestStreamsAndExitCode(t *testing.T) {
	eachKind(t, func(w *world) {
		process := w.start(w.script(`cat; head -c 100000 /dev/zero | tr '\0' x >&2; echo end >&2; exit 7`))
		_, err := io.WriteString(process.Stdin(), "你好")
		require.NoError(w, err)
		require.NoError(w, process.Stdin().Close())
		require.Equal(w, 7, process.Wait())
		output, err := io.ReadAll(process.Stdout())
		require.NoError(w, err)
		require.Equal(w, "你好", string(output))
		require.Len(w, process.Stderr(), stderrKept)
		require.True(w, strings.HasSuffix(process.Stderr(), "xend\n"))

		_, code := w.runCommand(w.script(`kill -9 $$`))
		require.Equal(w, 137, code)
		require.Equal(w, "0\n1\n2\n3\n", w.succeeds(`exec ls /proc/self/fd`), "only ls's own descriptor is open besides the streams")
	})
}

func TestNothingOutlivesTheProgram(t *testing.T) {
	test := func(w *world) {
		require.Equal(w, "ready\n", w.succeeds(strays))
		require.Empty(w, w.workers())
	}
	eachKind(t, test)
	test(newWorld(t, "no sandbox"))
}

func TestStopInterruptsThenKills(t *testing.T) {
	eachKind(t, func(w *world) {
		polite := w.start(w.script(`trap 'exit 5' INT; echo ready; while :; do sleep 0.05; done`))
		firstLine(w.T, polite.Stdout())
		polite.Stop()
		require.Equal(w, 5, polite.Wait())

		stubborn := w.start(w.script(`trap "" INT; ` + strays + `sleep 600`))
		firstLine(w.T, stubborn.Stdout())
		stubborn.Stop()
		stubborn.Stop()
		require.Equal(w, 137, stubborn.Wait())
		require.Empty(w, w.workers())
	})
}

func TestNothingOutlivesAKilledEngine(t *testing.T) {
	eachKind(t, func(w *world) {
		start := func() (*exec.Cmd, io.Reader) {
			engine := exec.Command(testProgram(w.T), partFlag, "engine", filepath.Base(w.Name()), w.policy.Tree, strays+"sleep 600 #"+w.root)
			output, err := engine.StdoutPipe()
			require.NoError(w, err)
			require.NoError(w, engine.Start())
			return engine, output
		}
		kill := func(engine *exec.Cmd) {
			require.NoError(w, engine.Process.Kill())
			require.Error(w, engine.Wait())
		}
		engine, output := start()
		require.Equal(w, "ready", firstLine(w.T, output))
		require.NotEmpty(w, w.workers())
		kill(engine)
		// These deaths fall at different points of the start.
		for delay := range 60 {
			engine, _ := start()
			time.Sleep(time.Duration(delay) * 250 * time.Microsecond)
			kill(engine)
		}
		require.Eventually(w, func() bool { return len(w.workers()) == 0 }, time.Minute, 20*time.Millisecond)
	})
}

func TestAProgramSurvivesTheThreadThatStartedIt(t *testing.T) {
	eachKind(t, func(w *world) {
		var process *Process
		thread := make(chan int)
		go onOwnThread(func() {
			process = w.start(w.script(`read line; echo $line`))
			thread <- syscall.Gettid()
		})
		task := fmt.Sprint("/proc/self/task/", <-thread)
		require.Eventually(w, func() bool { return !ondisk.Resolves(task) }, time.Minute, time.Millisecond)
		fmt.Fprintln(process.Stdin(), "alive")
		require.Equal(w, "alive", firstLine(w.T, process.Stdout()))
	})
}

func TestASecretIsOnNoCommandLine(t *testing.T) {
	eachKind(t, func(w *world) {
		secret := "planted-" + filepath.Base(w.root)
		command := w.script(`echo $API_KEY; cat`)
		command.Env = environ.Env{"API_KEY=" + secret}
		require.Equal(w, secret, firstLine(w.T, w.start(command).Stdout()))
		table := parents()
		for pid := range table {
			for ancestor := pid; ancestor > 1; ancestor = table[ancestor] {
				if ancestor == os.Getpid() {
					line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
					require.NotContains(w, string(line), secret)
				}
			}
		}
	})
}

func TestTheEngineIsOutOfReach(t *testing.T) {
	eachKind(t, func(w *world) {
		w.fails(fmt.Sprintf(`cat /proc/%d/environ >/dev/null`, os.Getpid()))
		w.fails(fmt.Sprintf(`ls /proc/%d/root/`, os.Getpid()))
		if w.kind.mechanism == bubblewrap || w.kind.abi >= abiScopes {
			w.fails(fmt.Sprintf(`kill -0 %d`, os.Getpid()))
		}
	})
}

func TestMemoryLimit(t *testing.T) {
	eachKind(t, func(w *world) {
		w.policy.MemoryMB = 64
		w.succeeds(`dd if=/dev/zero of=/dev/null bs=8M count=1`)
		w.fails(`dd if=/dev/zero of=/dev/null bs=128M count=1`)
	})
}

func TestAnInnerSandboxNests(t *testing.T) {
	w := newWorld(t, "bubblewrap")
	w.succeeds(`bwrap --unshare-user --unshare-pid --unshare-net --ro-bind / / --dev /dev --bind "$PWD" "$PWD" touch nested`)
	require.FileExists(t, filepath.Join(w.policy.Tree, "nested"))
}

// Most of this package's tests run again under the other kind of user.
func TestAsRootAndUnprivileged(t *testing.T) {
	t.Parallel()
	const nobody = 65534
	w := newWorld(t, "")
	require.NoError(t, os.Chmod(w.root, 0o755))
	content, err := os.ReadFile(testProgram(t))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(w.path("tests"), content, 0o755))
	cmd := exec.Command(w.path("tests"), "-test.skip", "AsRootAndUnprivileged|Real|StopInterrupts")
	cmd.Dir, cmd.Env = w.root, []string{"PATH=" + os.Getenv("PATH")}
	if os.Getuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	} else {
		cmd.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags:  syscall.CLONE_NEWUSER,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		}
	}
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, string(output))
}

func BenchmarkStart(b *testing.B) {
	policy := Policy{Tree: b.TempDir(), Temp: b.TempDir(), Caches: b.TempDir(), Env: environ.Env{"PATH=/usr/bin:/bin", "HOME=" + b.TempDir()}}
	for name, kind := range linuxKinds() {
		b.Run(name, func(b *testing.B) {
			var bare, confined time.Duration
			for b.Loop() {
				began := time.Now()
				require.NoError(b, exec.Command("/bin/true").Run())
				bare += time.Since(began)
				began = time.Now()
				process, err := kind.Start(policy, Command{Path: "/bin/true"})
				confined += time.Since(began)
				require.NoError(b, err)
				require.Zero(b, process.Wait())
			}
			b.ReportMetric(float64(confined)/float64(bare), "x-bare")
			b.ReportMetric(confined.Seconds()*1000/float64(b.N), "ms/start")
		})
	}
}
