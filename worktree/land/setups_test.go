package land_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/worktree/gittest"
)

func TestLineEndingsFollowTheCheckout(t *testing.T) {
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	f := start(t, map[string]string{"clean": numbered(), "dirty": numbered()})
	f.Git("config", "core.autocrlf", "true")
	f.WriteAll(map[string]string{"clean": crlf(numbered()), "dirty": crlf(numbered())})
	f.Git("add", "--all")
	change := f.write(map[string]string{"clean": crlf(numbered("3 task")), "dirty": crlf(numbered("3 task")), "new": "new\n"})
	f.Write("dirty", crlf(numbered("15 mine")))

	f.land(change)

	require.Equal(t, map[string]string{"clean": crlf(numbered("3 task")), "dirty": crlf(numbered("3 task", "15 mine")), "new": "new\r\n"}, f.Files())
	require.Equal(t, numbered("3 task"), f.blob("HEAD:dirty"))
	require.Equal(t, " M dirty", f.Git("status", "--porcelain"))
}

func TestNewAttributesApplyToTheFilesThatComeWithThem(t *testing.T) {
	f := start(t, map[string]string{".gitattributes": "*.txt text\n"})
	f.land(f.write(map[string]string{".gitattributes": "*.bat eol=crlf\n", "go.bat": "echo\n"}))
	require.Equal(t, "echo\r\n", f.Read("go.bat"))
	require.Empty(t, f.Git("status", "--porcelain"))
}

func TestLargeFilesLandAsPointersAndContent(t *testing.T) {
	f := start(t, map[string]string{"a": "a"})
	f.Git("lfs", "install")
	f.Git("lfs", "track", "*.bin")
	f.Write("old.bin", "old content")
	f.Commit("Track")

	f.land(f.write(map[string]string{"old.bin": "newer content", "new.bin": "new content"}))

	require.Subset(t, f.Files(), map[string]string{"old.bin": "newer content", "new.bin": "new content"})
	require.Contains(t, f.blob("HEAD:new.bin"), "oid sha256:")
	require.Empty(t, f.Git("status", "--porcelain"))
	f.Git("lfs", "fsck")
}

func TestASparseCheckoutStaysSparse(t *testing.T) {
	for _, index := range []string{"--no-sparse-index", "--sparse-index"} {
		f := start(t, map[string]string{"in/a": "a", "out/b": "b", "out/c": "c"})
		change := f.write(map[string]string{"in/a": "task", "out/b": "task"})
		f.Git("sparse-checkout", "set", index, "in")

		f.land(change)

		require.Equal(t, map[string]string{"in/a": "task"}, f.Files())
		require.Equal(t, "task", f.blob("HEAD:out/b"))
		require.Equal(t, "H in/a\nS out/b\nS out/c", f.Git("ls-files", "-t"))
		require.Empty(t, f.Git("status", "--porcelain"))
	}
}

func TestEditsThatGitOverlooksAreNotOverwritten(t *testing.T) {
	for _, flag := range []string{"--assume-unchanged", "--skip-worktree"} {
		f := start(t, map[string]string{"settings": "shared\n"})
		change := f.write(map[string]string{"settings": "task\n"})
		f.Git("update-index", flag, "settings")
		f.Write("settings", "my password\n")
		f.refused(change, "settings")
	}
}

func TestASubmoduleEditIsRefusedByName(t *testing.T) {
	f := start(t, map[string]string{"a": "a"})
	f.Git("submodule", "add", gittest.New(t, map[string]string{"lib.c": "lib"}).Path, "vendor/lib")
	f.Commit("Add a submodule")
	f.refused(f.write(map[string]string{"a": "task", "vendor/lib/lib.c": "edited"}), "submodule vendor/lib")

	f.land(f.write(map[string]string{"a": "task"}))
	require.Empty(t, f.Git("status", "--porcelain"))
}

func TestCommitsCarryTheUsersIdentityAndSignature(t *testing.T) {
	f := start(t, map[string]string{"a": "a"})
	key := filepath.Join(f.Env.Home(), "key")
	require.NoError(t, exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key).Run())
	home := f.At(f.Env.Home())
	home.Write("signers", "wei@example.com "+home.Read("key.pub"))
	home.Write("work", "[user]\nname = 王伟\nemail = wei@example.com\nsigningkey = "+key+".missing\n[commit]\ngpgsign\n[gpg]\nformat = ssh\n")
	f.Git("config", "--global", "includeIf.gitdir:"+f.Path+"/.path", home.Join("work"))
	f.Git("config", "gpg.ssh.allowedSignersFile", home.Join("signers"))
	change := f.write(map[string]string{"a": "task"})
	f.refused(change, "could not make the commit")

	f.Git("config", "user.signingkey", key)
	landing := f.land(change)
	require.Equal(t, "G 王伟 wei@example.com", f.Git("log", "-1", "--format=%G? %an %ce"))
	f.Commit("Later")
	f.undo(landing)
	require.Equal(t, "G", f.Git("log", "-1", "--format=%G?"))
}

func TestAMissingIdentityIsExplained(t *testing.T) {
	f := start(t, map[string]string{"a": "a"})
	change := f.write(map[string]string{"a": "task"})
	f.At(f.Env.Home()).Write(".gitconfig", "[user]\nuseConfigOnly = true\n")
	f.refused(change, "set user.name and user.email")
}

func TestOtherKindsOfRepositoryLandWithHooks(t *testing.T) {
	source := gittest.New(t, map[string]string{"a": "first", "dir/b": "b"})
	source.Write("a", numbered())
	source.Commit("Second")
	source.Git("config", "uploadpack.allowFilter", "true")
	clone := func(option string) func(*gittest.Repo) {
		return func(r *gittest.Repo) { r.Git("clone", option, "file://"+source.Path, ".") }
	}
	fresh := func(setup ...string) func(*gittest.Repo) {
		return func(r *gittest.Repo) {
			r.Git("init")
			r.WriteAll(source.Files())
			r.Commit("Start")
			r.Git(setup...)
		}
	}
	for name, prepare := range map[string]func(*gittest.Repo){
		"shallow": clone("--depth=1"), "partial": clone("--filter=blob:none"), "separate git folder": clone("--separate-git-dir=" + gittest.TempDir(t) + "/git"),
		"split index": fresh("update-index", "--split-index"), "index version 4": fresh("update-index", "--index-version=4"), "packed refs": fresh("gc"),
		"sha256": func(r *gittest.Repo) { r.Git("init", "--object-format=sha256"); fresh("status")(r) },
	} {
		t.Run(name, func(t *testing.T) {
			checkout := source.At(gittest.TempDir(t) + "/我的 repo")
			checkout.Write(".keep", "")
			checkout.Remove(".keep")
			prepare(checkout)
			f := startIn(t, checkout)
			hooks := f.At(f.Git("rev-parse", "--path-format=absolute", "--git-path", "hooks"))
			hooks.WriteExecutable("pre-commit", "#!/bin/sh\ngit log --oneline && git diff --cached | grep -q '3 task'\n")
			change := f.write(map[string]string{"a": numbered("3 task")})
			f.Write("a", numbered("9 staged"))
			f.Git("add", "a")

			landing := f.land(change)

			require.Equal(t, numbered("3 task", "9 staged"), f.blob(":a"))
			require.Equal(t, "M  a", f.Git("status", "--porcelain", "--ignored"))
			f.Git("fsck", "--full")
			f.undo(landing)
			require.Equal(t, numbered("9 staged"), f.Read("a"))
		})
	}
}

func TestAScriptStaysExecutableWhereGitIgnoresModes(t *testing.T) {
	t.Parallel()
	f := start(t, map[string]string{"run": "old"})
	f.Git("config", "core.fileMode", "false")
	f.WriteExecutable("run", "old")
	want := f.state().Executables
	f.land(f.write(map[string]string{"run": "new"}))
	require.Equal(t, want, f.state().Executables)
}

func TestAFileWrittenInTheWrongEncodingLandsInTheRightOne(t *testing.T) {
	t.Parallel()
	f := start(t, map[string]string{".gitattributes": "*.ps1 working-tree-encoding=UTF-16LE-BOM\n"})
	f.land(f.write(map[string]string{"a.ps1": "hi\n", "b.ps1": "\xff\xfeb\x00", "c": "c"}))
	require.Equal(t, []string{"hi\n", "b", "c"}, []string{f.blob("HEAD:a.ps1"), f.blob("HEAD:b.ps1"), f.blob("HEAD:c")})
	require.Equal(t, "\xff\xfeh\x00i\x00\n\x00", f.Read("a.ps1"))
}
