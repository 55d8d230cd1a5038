package host

import (
	"context"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"troika/credentials/environ"
)

// editorBundles are the launchers inside editors whose users never installed the shell command.
var editorBundles = []string{
	"/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code",
	"/Applications/Cursor.app/Contents/Resources/app/bin/cursor",
	"/Applications/Zed.app/Contents/MacOS/cli",
	"/Applications/Sublime Text.app/Contents/SharedSupport/bin/subl",
}

func openWithSystem(ctx context.Context, env environ.Env, target string) error {
	return launch(ctx, env, "/", "/usr/bin/open", target)
}

func systemLanguages(env environ.Env) []string {
	list := query(context.Background(), env, "/usr/bin/defaults", "read", "-g", "AppleLanguages")
	return strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune("(\", \n)", r) })
}

func systemProxy(ctx context.Context, env environ.Env) proxy {
	return macProxy(query(ctx, env, "/usr/sbin/scutil", "--proxy"))
}

// preventSleep has caffeinate watch this process, so that it ends with it.
func preventSleep(held context.Context) {
	_ = exec.CommandContext(held, "/usr/bin/caffeinate", "-i", "-w", strconv.Itoa(os.Getpid())).Run()
}
