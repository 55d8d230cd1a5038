package rig

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/credentials/environ"
	"troika/worktree/git"
)

// World is one user's machine: a home, a Troika home and a repository with one
// commit on main. Worlds share nothing, so their tests may be parallel.
type World struct {
	// Root holds the other three folders.
	Root, Home, TroikaHome, Repo string
	// Env is the environment of every command. A story may add to it.
	Env environ.Env

	t testing.TB
}

// NewWorld makes a world whose config names no adapter and discovers none. When
// the test ends, its engine is stopped and no process of it may be left.
func NewWorld(t testing.TB) *World {
	t.Helper()
	require.Equal(t, stageInside, os.Getenv(stageVariable), "call rig.Main from TestMain")
	root, err := os.MkdirTemp(os.Getenv(baseVariable), "w")
	require.NoError(t, err)
	root += string(filepath.Separator)
	w := &World{Root: filepath.Clean(root), Home: root + "home", TroikaHome: root + "troika", Repo: root + "repo", t: t}
	w.Env = environ.Env{"PATH=" + os.Getenv("PATH"), "HOME=" + w.Home, "TROIKA_HOME=" + w.TroikaHome, "LANG=C.UTF-8", "SHELL=/bin/bash"}
	t.Cleanup(w.close)

	w.Write(filepath.Join(w.Home, ".gitconfig"), "[user]\n\tname = Test User\n\temail = user@example.com\n[init]\n\tdefaultBranch = main\n")
	w.Config("")
	w.Write("README.md", "# Sample\n")
	w.Git("init", "-q")
	w.Commit("Start the sample")
	return w
}

// Config replaces the user's config with "discover: false" and then yaml.
func (w *World) Config(yaml string) {
	w.t.Helper()
	w.Write(filepath.Join(w.TroikaHome, "config.yaml"), "discover: false\n"+yaml)
}

// Discover lets Troika look for harnesses, on a PATH that holds only git,
// bubblewrap, a shell and the named programs. yaml is the whole config.
func (w *World) Discover(yaml string, programs ...string) {
	w.t.Helper()
	bin, err := os.MkdirTemp(w.Root, "bin")
	require.NoError(w.t, err)
	for _, name := range append(programs, "git", "bwrap", "sh", "bash", "env") {
		program, err := exec.LookPath(name)
		require.NoError(w.t, err)
		require.NoError(w.t, os.Symlink(program, filepath.Join(bin, name)))
	}
	w.Env = w.Env.With("PATH=" + bin)
	w.Write(filepath.Join(w.TroikaHome, "config.yaml"), yaml)
}

// Path resolves a path against the repository. An absolute one stays as it is.
func (w *World) Path(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(w.Repo, path)
}

// Write writes a file, and the folders above it.
func (w *World) Write(path, content string) {
	w.t.Helper()
	require.NoError(w.t, os.MkdirAll(filepath.Dir(w.Path(path)), 0o700))
	if strings.HasPrefix(content, "#!") {
		// A process forked meanwhile would share the open file, which could then not be run.
		syscall.ForkLock.RLock()
		defer syscall.ForkLock.RUnlock()
	}
	require.NoError(w.t, os.WriteFile(w.Path(path), []byte(content), 0o644))
}

// Read returns a file's content.
func (w *World) Read(path string) string {
	w.t.Helper()
	content, err := os.ReadFile(w.Path(path))
	require.NoError(w.t, err)
	return string(content)
}

// Git runs git in the repository and returns its output without the final newline.
func (w *World) Git(args ...string) string {
	w.t.Helper()
	output, err := git.In(w.Repo, w.Env).Output(w.t.Context(), args...)
	require.NoError(w.t, err)
	return output
}

// Commit commits everything in the repository.
func (w *World) Commit(subject string) {
	w.t.Helper()
	w.Git("add", "-A")
	w.Git("commit", "-qm", subject)
}

func (w *World) close() {
	if Program() != "" {
		w.Troika("stop")
	}
	defer os.RemoveAll(w.Root)
	w.awaitGone(func(Process) bool { return true })
}
