package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWritesStayInTheTree(t *testing.T) {
	eachKind(t, func(w *world) {
		w.write("checkout/.git/config", "config")
		w.succeeds(`mkdir a b && echo new >a/file && mv a/file b/ && echo kept >$TMPDIR/file && echo hit >$ROOT/data/caches/file`)
		require.Equal(w, "new\n", w.read("data/trees/一 号/b/file"))
		require.Equal(w, "kept\n", w.read("data/temp/file"))
		require.Equal(w, "checkoutnotes", w.succeeds(`cat $ROOT/checkout/README ~/notes`))

		for _, script := range []string{
			`echo x >$ROOT/checkout/README`, `echo x >$ROOT/checkout/new`, `echo x >>$ROOT/checkout/.git/config`, `rm $ROOT/checkout/README`,
			`echo x >~/notes`, `mkdir ~/new`, `echo x >$ROOT/data/new`, `ln -s ~/notes link && echo x >link`, `ln ~/notes hard`,
		} {
			w.fails(script)
		}
		require.Equal(w, "checkout", w.read("checkout/README"))
		require.Equal(w, "notes", w.read("home/notes"))

		w.policy.ReadOnlyTree = true
		require.Equal(w, "tree", w.succeeds(`cat README`))
		w.fails(`echo x >README`)
	})
}

func TestCheckoutStaysReadOnlyUnderAWriteGrant(t *testing.T) {
	eachKind(t, func(w *world) {
		w.policy.Write = []string{w.root, w.policy.Checkout}
		w.write("data/token", "planted")
		w.succeeds(`echo x >~/notes`)
		w.fails(`echo x >$ROOT/checkout/README`)
		w.fails(`cat $ROOT/data/token`)
	})
}

func TestSecretsAreHidden(t *testing.T) {
	eachKind(t, func(w *world) {
		planted := []string{
			"home/.ssh/id_ed25519", "home/.aws/credentials", "home/.netrc", "home/.git-credentials", "home/.config/gh/hosts.yml",
			"home/.local/share/keyrings/login.keyring", "home/.mozilla/firefox/logins.json", "home/.cargo/credentials.toml",
			"home/.other/auth.json", "home/dotfiles/gnupg/key", "elsewhere/kube", "data/token", "data/trees/other/file",
			"home/.cc-switch/cc-switch.db", "home/.config/goose/secrets.yaml",
		}
		for _, name := range planted {
			w.write(name, "planted")
		}
		require.NoError(w, os.Symlink("dotfiles/gnupg", w.path("home/.gnupg")))
		w.setEnv("KUBECONFIG=" + w.path("elsewhere/kube"))
		w.policy.Hide = append(w.policy.Hide, "~/.other")
		w.write("home/.cc-switch/skills/a/SKILL.md", "a skill")
		w.write("home/.env", "OTHER_API_KEY=planted-0123456789\n")
		output := w.succeeds(`cd $ROOT; cat home/notes home/.gnupg/key home/.env home/.cc-switch/skills/a/* ` + strings.Join(planted, " ") + `; true`)
		require.Contains(w, output, "notes")
		require.Contains(w, output, "a skill")
		require.NotContains(w, output, "planted")
	})
}

func TestGrantsBeatHide(t *testing.T) {
	eachKind(t, func(w *world) {
		w.write("home/.ssh/id_ed25519", "planted")
		w.write("home/.ssh/known_hosts", "hosts")
		w.write("home/.aws/config", "region")
		w.write("home/.vendor/other", "planted")
		w.policy.Hide = append(w.policy.Hide, "~/.vendor")
		w.policy.Read = []string{"~/.ssh/known_hosts", "~/.aws", "~/missing"}
		w.policy.Write = []string{"~/.vendor/state", "~/.vendor.json"}
		require.Equal(w, "hostsregion", w.succeeds(`cat ~/.ssh/known_hosts ~/.aws/config && echo x >~/.vendor/state/file`))
		w.fails(`cat ~/.ssh/id_ed25519 || cat ~/.vendor/other || echo x >~/.aws/config`)
		require.Equal(w, "x\n", w.read("home/.vendor/state/file"))
		require.NoDirExists(w, w.path("home/.vendor.json"))
	})
}

func TestMirrorsPassAndRegistryTokensDoNot(t *testing.T) {
	eachKind(t, func(w *world) {
		original := "registry=https://mirror.example/npm/\r\n//mirror.example/npm/:_authToken=planted\r\n"
		w.write("home/.npmrc", original)
		w.write("home/.gitconfig", "[user]\n\tname = 李雷\n[http]\n\textraheader = Authorization: planted\n")
		output := w.succeeds(`cat ~/.npmrc ~/.gitconfig $npm_config_userconfig; git config user.name`)
		require.Contains(w, output, "registry=https://mirror.example/npm/")
		require.True(w, strings.HasSuffix(output, "\n李雷\n"), output)
		require.NotContains(w, output, "planted")
		require.Equal(w, original, w.read("home/.npmrc"))

		w.policy.Read = []string{"~/.npmrc"}
		require.Equal(w, original, w.succeeds(`cat ~/.npmrc`))
	})
}

func TestAShellDoesNotReadKeysBackIn(t *testing.T) {
	eachKind(t, func(w *world) {
		w.write("home/.bashrc", `if true; then
  export OTHER_API_KEY="planted-0123456789"
fi
export GRANTED_TOKEN=planted-0123456789 EDITOR=a-long-editor-name SSH_AUTH_SOCK="/a/path/is/no/secret"`)
		w.setEnv("GRANTED_TOKEN=granted")
		w.policy.PassEnv = []string{"GRANTED_TOKEN"}
		output := w.succeeds(`cat ~/.bashrc; bash -c '. ~/.bashrc; echo "[$OTHER_API_KEY|$GRANTED_TOKEN|$EDITOR|$SSH_AUTH_SOCK]"'`)
		require.NotContains(w, output, "planted")
		want := map[mechanism]string{bubblewrap: "[|granted|a-long-editor-name|/a/path/is/no/secret]", landlock: "[|granted||]"}
		require.Contains(w, output, want[w.kind.mechanism])
	})
}

func TestGitCommitsWithoutTheSigningKey(t *testing.T) {
	eachKind(t, func(w *world) {
		w.write("home/.gitconfig", "[user]\nname = Me\nemail = me@example.com\n[commit]\ngpgsign = true\n")
		require.Contains(w, w.succeeds(`git init -q && git add . && git commit -qm first && git log --oneline`), "first")
	})
}

func TestWhatTheCommandNeedsUnderTempStaysReadable(t *testing.T) {
	eachKind(t, func(w *world) {
		install, fixtures, tools, unrelated := newWorld(w.T, ""), newWorld(w.T, ""), newWorld(w.T, ""), newWorld(w.T, "")
		install.write("lib/data", "beside ")
		install.write("lib/harness", "#!/bin/sh\ncat "+install.path("lib/data")+` "$1"; helper; cat `+unrelated.path("home/notes")+" 2>/dev/null")
		require.NoError(w, os.Symlink(install.path("lib/harness"), w.path("home/harness")))
		tools.write("real/helper", "#!/bin/sh\necho helper")
		require.NoError(w, os.Symlink(tools.path("real"), tools.root+"-link"))
		defer os.Remove(tools.root + "-link")
		w.setEnv("PATH=" + tools.root + "-link:/usr/bin:/bin")

		output, _ := w.runCommand(Command{Path: "~/harness", Args: []string{fixtures.write("a file", "named ")}})
		require.Equal(w, "beside named helper\n", output)
	})
}

func TestAProgramInAHiddenFolderRunsAlone(t *testing.T) {
	eachKind(t, func(w *world) {
		token := w.write("data/token", "planted")
		output, _ := w.runCommand(Command{Path: w.write("data/harness", "#!/bin/sh\necho ran; cat $1"), Args: []string{token}})
		require.Contains(w, output, "ran")
		require.NotContains(w, output, "planted")
	})
}

func TestALinkInTheTreeGrantsNothing(t *testing.T) {
	eachKind(t, func(w *world) {
		w.write("data/trees/other/file", "planted")
		w.succeeds(`ln -s $ROOT/data/trees/other bin`)
		w.setEnv("PATH=/usr/bin:/bin:" + filepath.Join(w.policy.Tree, "bin"))
		w.fails(`cat bin/file`)
	})
}

func TestTempIsPrivateAndShort(t *testing.T) {
	w := newWorld(t, "bubblewrap")
	w.policy.Temp = w.path("data/" + strings.Repeat("long", 30))
	output := w.succeeds(`echo x >$ROOT-private && echo kept >$TMPDIR/file && echo $TMPDIR`)
	require.NoFileExists(t, w.root+"-private")
	require.FileExists(t, filepath.Join(w.policy.Temp, "file"))
	require.Less(t, len(output), longestTemp)
}

func TestSettingsAreProtectedAndLeftAsFound(t *testing.T) {
	w := newWorld(t, "bubblewrap")
	w.write("home/.vendor/deep/config.toml", "mine")
	w.write("home/dotfiles/rules.md", "mine")
	require.NoError(t, os.Symlink("../dotfiles/rules.md", w.path("home/.vendor/rules.md")))
	w.policy.Write = []string{"~/.vendor"}
	w.policy.Protect = []string{"~/.vendor/settings.json", "~/.vendor/hooks", "~/.vendor/deep/config.toml", "~/.vendor/rules.md"}

	// The first sandbox must stay protected after a second one has come and gone.
	first := w.start(w.script(`read go; echo x >~/.vendor/settings.json || echo x >~/.vendor/hooks/start`))
	require.Equal(t, "{}\n", w.succeeds(`cd ~/.vendor; cat settings.json && echo login >draft && mv draft auth.json`))
	for _, script := range []string{`echo x >deep/config.toml`, `mv deep old`, `rm settings.json`, `echo x >new && mv new settings.json`, `echo x >rules.md`} {
		w.fails("cd ~/.vendor; " + script)
	}
	w.succeeds(`cd ~/.vendor; rm rules.md; echo x >rules.md`)
	first.Stdin().Close()
	require.NotZero(t, first.Wait())

	require.NoFileExists(t, w.path("home/.vendor/settings.json"))
	require.NoDirExists(t, w.path("home/.vendor/hooks"))
	require.Equal(t, "mine", w.read("home/.vendor/deep/config.toml"))
	require.Equal(t, "mine", w.read("home/.vendor/rules.md"))
	require.Equal(t, "login\n", w.read("home/.vendor/auth.json"))
}

func TestSettingsAreEitherKeptOrReported(t *testing.T) {
	eachKind(t, func(w *world) {
		settings := w.write("home/.vendor/settings.json", "{}")
		w.policy.Write, w.policy.Protect = []string{"~/.vendor"}, []string{settings, "~/.vendor/hooks"}
		changed := w.kind.watchSettings(w.policy)
		w.succeeds(`echo login >~/.vendor/auth.json`)
		require.Empty(w, changed())
		w.succeeds(`echo hook >~/.vendor/settings.json; true`)
		require.Equal(w, w.read("home/.vendor/settings.json") != "{}", strings.Contains(changed(), settings))

		hook := w.write("home/.vendor/hooks/deep/start", "mine")
		changed = w.kind.watchSettings(w.policy)
		w.succeeds(`cat ~/.vendor/hooks/deep/start`)
		require.Empty(w, changed())
		w.succeeds(`echo planted >~/.vendor/hooks/deep/start; true`)
		require.Equal(w, w.read("home/.vendor/hooks/deep/start") != "mine", strings.Contains(changed(), filepath.Dir(filepath.Dir(hook))))
	})
}

func TestAPlaceholderGoesAfterACrashAndStaysOnceEdited(t *testing.T) {
	w := newWorld(t, "bubblewrap")
	require.NoError(t, createPlaceholder(w.path("home/.vendor/left.json")))
	w.policy.Write, w.policy.Protect = []string{"~/.vendor"}, []string{"~/.vendor/left.json", "~/.vendor/edited.json"}
	process := w.start(w.script(`cat`))
	w.write("home/.vendor/edited.json", "[]")
	process.Stop()
	require.NoFileExists(t, w.path("home/.vendor/left.json"))
	require.Equal(t, "[]", w.read("home/.vendor/edited.json"))
}

func TestExplainNamesThePathAndTheGrant(t *testing.T) {
	eachKind(t, func(w *world) {
		key := w.write("home/.ssh/id_ed25519", "planted")
		w.write("home/my tool/old", "")
		explain := func(script string) string { return w.kind.explain(w.policy, w.fails(script)) }
		require.Contains(w, explain(`cat ~/.ssh/id_ed25519`), fmt.Sprintf("sandbox: {read: [%q]}", key))
		require.Contains(w, explain(`touch ~/"my tool/new"`), fmt.Sprintf("sandbox: {write: [%q]}", w.path("home/my tool")))
		require.Contains(w, explain(`echo x >~/"my tool/old"`), fmt.Sprintf("sandbox: {write: [%q]}", w.path("home/my tool")))
		require.Contains(w, explain(`mkdir ~/.tool`), fmt.Sprintf("sandbox: {write: [%q]}", w.path("home/.tool")))
		require.Contains(w, explain(`echo x >$ROOT/checkout/README`), "in your checkout")
		require.Contains(w, explain(`cat `+w.write("data/token", "planted")), "is Troika's own")
		require.Contains(w, explain(`touch `+w.path("data/new")), "is Troika's own")
		require.Empty(w, explain(`/bin/cat ~/absent`))
		require.Empty(w, explain(`"$PWD/README"`))
		socket := w.listen("unix", w.path("home/.docker/run.sock"))
		if reply := w.dial("unix", socket); w.kind.mechanism == landlock && w.kind.abi < abiSockets {
			require.Equal(w, "hello", reply)
		} else {
			require.Contains(w, w.kind.explain(w.policy, reply), fmt.Sprintf("sandbox: {sockets: [%q]}", socket))
		}
	})
}
