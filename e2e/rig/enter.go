// Package rig runs stories against the real program, cut off from the machine's
// network, logins and variables.
package rig

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gofrs/flock"

	"troika/e2e/pins"
	"troika/worktree/sandbox"
)

// These variables carry the rig's state to the program's isolated copy.
const (
	stageVariable   = "TROIKA_RIG_STAGE"
	programVariable = "TROIKA_RIG_PROGRAM"
	baseVariable    = "TROIKA_RIG_BASE"

	stageInside = "inside"
)

// Main is the TestMain of a package that drives the troika program. The named
// pinned sets and troika are on PATH. Run such tests with -count=1: the test
// cache cannot see a change to the program.
func Main(m *testing.M, sets ...string) {
	Enter(true, sets...)
	os.Exit(m.Run())
}

// Isolated is Main for a package that does not need the troika program.
func Isolated(m *testing.M, sets ...string) {
	Enter(false, sets...)
	os.Exit(m.Run())
}

// Enter installs the sets, builds troika if asked, and runs this program again
// with an empty environment and a HOME of its own. On Linux that copy has only a
// loopback network, and no process outlives it. Enter returns in that copy alone.
func Enter(build bool, sets ...string) {
	sandbox.Init()
	if os.Getenv(stageVariable) == stageInside {
		return
	}
	// A terminal's Ctrl-C reaches the isolated copy too, which decides what it means.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	var code int
	var err error
	if os.Getenv(stageVariable) == "" {
		code, err = prepareAndRun(build, sets)
	} else {
		code, err = supervise()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "test rig:", err)
		code = 1
	}
	os.Exit(code)
}

// Program is the troika that Main built.
func Program() string { return os.Getenv(programVariable) }

// Pinned returns the installed folder of a set that was named to Main.
func Pinned(t testing.TB, name string) string {
	t.Helper()
	set, err := pins.Find(name)
	if err != nil {
		t.Fatal(err)
	}
	return set.Dir
}

func prepareAndRun(build bool, sets []string) (int, error) {
	path, err := pins.Install(context.Background(), sets...)
	if err != nil {
		return 0, err
	}
	output, err := exec.Command("go", "env", "GOROOT", "GOCACHE", "GOMODCACHE", "GOFLAGS").Output()
	if err != nil {
		return 0, fmt.Errorf("go env: %w", err)
	}
	goEnv := strings.Split(string(output), "\n")

	// Not under /tmp: sandboxes replace it, and harnesses distrust a home there.
	base, err := os.MkdirTemp("/var/tmp", "rig")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(base)
	home := filepath.Join(base, "home")
	if err := os.Mkdir(home, 0o700); err != nil {
		return 0, err
	}
	var program string
	if build {
		if program, err = buildProgram(filepath.Join(base, "bin")); err != nil {
			return 0, err
		}
		path = append(path, filepath.Dir(program))
	}
	path = append(path, filepath.Join(goEnv[0], "bin"), "/usr/bin", "/bin", "/usr/sbin", "/sbin")
	cmd, err := again()
	if err != nil {
		return 0, err
	}
	cmd.Env = []string{
		"PATH=" + strings.Join(path, string(os.PathListSeparator)), "HOME=" + home, "LANG=C.UTF-8", "TERM=" + os.Getenv("TERM"),
		"GOCACHE=" + goEnv[1], "GOMODCACHE=" + goEnv[2], "GOFLAGS=" + goEnv[3], "GOPROXY=off",
		programVariable + "=" + program, baseVariable + "=" + base,
	}
	if seed, set := os.LookupEnv("RAPID_SEED"); set {
		cmd.Env = append(cmd.Env, "RAPID_SEED="+seed)
	}
	isolate(cmd)
	code, err := exitCode(cmd.Run())
	if err != nil {
		return 0, fmt.Errorf("allow this user to make user and network namespaces, which keep the harnesses offline: %w", err)
	}
	return code, nil
}

// buildProgram builds into a lasting place, where go build skips an unchanged program,
// and copies that into a folder for this run alone. Even a skipped build touches the
// file, and a client that seems newer replaces the engine under another package's test.
// TROIKA_INSTALLED names a program to use as it is.
func buildProgram(into string) (string, error) {
	if installed := os.Getenv("TROIKA_INSTALLED"); installed != "" {
		return installed, nil
	}
	root, err := pins.Root()
	if err != nil {
		return "", err
	}
	checkout := sha256.Sum256([]byte(root))
	dir, err := pins.Cache(fmt.Sprintf("bin/%x", checkout[:4]))
	if err != nil {
		return "", err
	}
	lock := flock.New(dir + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	cmd := exec.Command("go", "build", "-buildvcs=false", "-o", filepath.Join(dir, "troika"), "./cmd/troika")
	cmd.Dir, cmd.Env = root, append(os.Environ(), "CGO_ENABLED=0")
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build troika: %w\n%s", err, output)
	}
	return filepath.Join(into, "troika"), os.CopyFS(into, os.DirFS(dir))
}

// again is this program with the same arguments and streams.
func again() (*exec.Cmd, error) {
	self, err := os.Executable()
	cmd := exec.Command(self, os.Args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return cmd, err
}

// exitCode tells a program that ran and failed from one that could not run.
func exitCode(err error) (int, error) {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode(), nil
	}
	return 0, err
}
