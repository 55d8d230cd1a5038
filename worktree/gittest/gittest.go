// Package gittest makes real git repositories for tests, each with a home and
// a git configuration of its own.
package gittest

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/credentials/environ"
	"troika/worktree/git"
)

const config = `[user]
	name = Test User
	email = user@example.com
[init]
	defaultBranch = main
[protocol "file"]
	allow = always
[gc]
	auto = 0
`

// Repo is a folder that a test writes files and runs git in. Any failure fails the test.
type Repo struct {
	Path string
	Env  environ.Env
	t    testing.TB
}

// Env returns an environment with the test's PATH, an empty home and a git identity.
func Env(t testing.TB) environ.Env {
	t.Helper()
	home := TempDir(t)
	require.NoError(t, os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(config), 0o600))
	return environ.Env{
		"PATH=" + os.Getenv("PATH"), "SYSTEMROOT=" + os.Getenv("SYSTEMROOT"),
		"HOME=" + home, "USERPROFILE=" + home, "GIT_CONFIG_NOSYSTEM=1",
	}
}

// TempDir is t.TempDir with links resolved, as git reports paths.
func TempDir(t testing.TB) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	return dir
}

// Init returns a repository on branch main that has no commit yet.
func Init(t testing.TB) *Repo {
	t.Helper()
	r := &Repo{Path: TempDir(t), Env: Env(t), t: t}
	r.Git("init", "--quiet", "--template=")
	return r
}

// New returns a repository on branch main whose one commit holds files, by path.
func New(t testing.TB, files map[string]string) *Repo {
	t.Helper()
	r := Init(t)
	r.WriteAll(files)
	r.Commit("Start")
	return r
}

// At returns the same helpers for another folder, such as a clone or a task's tree.
// A relative path starts at r.Path.
func (r *Repo) At(path string) *Repo {
	if !filepath.IsAbs(path) {
		path = r.Join(path)
	}
	return &Repo{Path: path, Env: r.Env, t: r.t}
}

// Join returns the full path of a slash-separated name.
func (r *Repo) Join(name string) string { return filepath.Join(r.Path, filepath.FromSlash(name)) }

// Dir returns the door to git for this folder.
func (r *Repo) Dir() git.Dir { return git.In(r.Path, r.Env) }

// Git runs git and returns its output without the final newline.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	out, err := r.Dir().Output(r.t.Context(), args...)
	require.NoError(r.t, err, "git %s\n%s", strings.Join(args, " "), out)
	return out
}

// Commit commits every unignored file and returns the commit's id.
func (r *Repo) Commit(message string) string {
	r.t.Helper()
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--allow-empty", "--message", message)
	return r.Git("rev-parse", "HEAD")
}

// Write writes a file, and the folders above it.
func (r *Repo) Write(name, content string) {
	r.t.Helper()
	require.NoError(r.t, os.MkdirAll(filepath.Dir(r.Join(name)), 0o755))
	require.NoError(r.t, os.WriteFile(r.Join(name), []byte(content), 0o644))
}

// WriteAll writes files, by path.
func (r *Repo) WriteAll(files map[string]string) {
	r.t.Helper()
	for name, content := range files {
		r.Write(name, content)
	}
}

// WriteExecutable writes a file that can be run, such as a hook.
func (r *Repo) WriteExecutable(name, content string) {
	r.t.Helper()
	// A process forked meanwhile would share the open file, which could then not be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	r.Write(name, content)
	require.NoError(r.t, os.Chmod(r.Join(name), 0o755))
}

// Symlink makes name a link to target.
func (r *Repo) Symlink(target, name string) {
	r.t.Helper()
	require.NoError(r.t, os.MkdirAll(filepath.Dir(r.Join(name)), 0o755))
	require.NoError(r.t, os.Symlink(target, r.Join(name)))
}

// Remove deletes a file or a folder.
func (r *Repo) Remove(name string) {
	r.t.Helper()
	require.NoError(r.t, os.RemoveAll(r.Join(name)))
}

// Read returns a file's content.
func (r *Repo) Read(name string) string {
	r.t.Helper()
	content, err := os.ReadFile(r.Join(name))
	require.NoError(r.t, err)
	return string(content)
}

// Files returns the content of every file outside .git, by path. A link reads as "-> TARGET".
func (r *Repo) Files() map[string]string {
	r.t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(r.Path), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == ".git" && entry.IsDir():
			return fs.SkipDir
		case entry.Type() == fs.ModeSymlink:
			target, err := os.Readlink(r.Join(name))
			files[name] = "-> " + target
			return err
		case entry.Type().IsRegular() && entry.Name() != ".git":
			files[name] = r.Read(name)
		}
		return nil
	})
	require.NoError(r.t, err)
	return files
}
