package host

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/term"
	"mvdan.cc/sh/v3/shell"

	"troika/credentials/environ"
)

var (
	// windowEditors are tried in this order where the user names none.
	windowEditors = []string{"code", "cursor", "zed", "windsurf", "trae", "codium", "subl", "idea", "goland", "pycharm", "webstorm"}
	// terminalEditors need a terminal, and lineEditors cannot open a folder at all.
	terminalEditors = []string{"vi", "vim", "nvim", "hx", "helix", "kak", "emacs"}
	lineEditors     = []string{"nano", "pico", "micro", "ed", "joe", "mcedit", "notepad", "editor", "sensible-editor"}
)

// Edit opens a folder in the user's editor: $VISUAL or $EDITOR, or else one that
// is installed, or else the file manager. An editor for the terminal runs in this
// process's, when it has one, and Edit then returns when the editor does.
func Edit(ctx context.Context, env environ.Env, dir string) error {
	if _, err := os.Stat(dir); err != nil {
		return fmt.Errorf("open in the editor: %w", err)
	}
	editor, err := chosenEditor(env)
	if err != nil {
		return err
	}
	// Git wants its editor to wait; a folder's need not.
	editor = slices.DeleteFunc(editor, func(word string) bool { return word == "--wait" || word == "-w" })
	if len(editor) > 0 {
		name := strings.TrimSuffix(strings.ToLower(filepath.Base(editor[0])), ".exe")
		inTerminal := slices.Contains(terminalEditors, name)
		if inTerminal && term.IsTerminal(int(os.Stdin.Fd())) {
			return editInTerminal(ctx, env, dir, editor, ".")
		}
		if !inTerminal && !slices.Contains(lineEditors, name) {
			return editInWindow(ctx, env, dir, editor)
		}
	}
	for _, name := range slices.Concat(windowEditors, editorBundles) {
		if _, err := env.LookPath(name); err == nil {
			return editInWindow(ctx, env, dir, []string{name})
		}
	}
	return Open(ctx, env, dir)
}

func chosenEditor(env environ.Env) ([]string, error) {
	setting := cmp.Or(env.Get("VISUAL"), env.Get("EDITOR"))
	if _, err := env.LookPath(setting); err == nil {
		return []string{setting}, nil
	}
	words, err := shell.Fields(setting, env.Get)
	if err != nil {
		return nil, fmt.Errorf("the editor setting %q does not parse; correct VISUAL or EDITOR: %w", setting, err)
	}
	return words, nil
}

func editInWindow(ctx context.Context, env environ.Env, dir string, editor []string) error {
	target := dir
	if runtime.GOOS == "windows" {
		target = "." // which no .cmd launcher can misquote
	}
	return launch(ctx, env, dir, editor[0], append(editor[1:], target)...)
}

func editInTerminal(ctx context.Context, env environ.Env, dir string, editor []string, target string) error {
	program, err := env.LookPath(editor[0])
	if err != nil {
		return fmt.Errorf("start the editor: %w", err)
	}
	cmd := exec.CommandContext(ctx, program, append(editor[1:], target)...)
	cmd.Env, cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = env.With(), dir, os.Stdin, os.Stdout, os.Stderr
	return cmd.Run()
}
