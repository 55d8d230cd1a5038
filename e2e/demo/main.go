// Command demo runs Troika's main job with no account: the real Claude Code fixes
// a failing test in a sample repository, and only its model is scripted.
package main

import (
	"embed"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/term"

	"troika/e2e/model"
	"troika/e2e/rig"
)

//go:embed sample
var sample embed.FS

const request = "Make the failing test pass"

const fixed = `#!/bin/sh
# Prints a title as the last part of a URL.
printf '%s\n' "$1" | tr -d '[:punct:]' | tr '[:upper:] ' '[:lower:]-'
`

const config = `discover: false
credentials:
  key: {from_env: SCRIPTED_MODEL_KEY}
adapters:
  claude-native: {base_url: %q, api_key: "{{CRED.key}}", models: [sonnet]}
checks: [sh test.sh]
`

func main() {
	log.SetFlags(0)
	rig.Enter(true, "claude")
	// Ctrl-C is for troika, which asks what it should mean.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	server := model.New(
		model.Run("sh test.sh").Saying("First I will see how the test fails."),
		model.Read("slug.sh"),
		model.Write("slug.sh", fixed).Saying("The slug keeps its capitals and punctuation."),
		model.Run("chmod +x slug.sh").Saying("The script has a shebang but is not executable."),
		model.Run("sh test.sh"),
		model.Say("Drop punctuation and capitals from slugs"),
	)
	defer server.Close()
	prepare(server.URL)

	explain("This is the real Claude Code, in Troika's sandbox, with a SCRIPTED model: no account, no network, no cost.\n" +
		"The prices shown are what the scripted tokens would cost. The sample repository has a failing test:")
	show([]int{1}, "sh", "test.sh")
	before := output("git", "rev-parse", "HEAD")
	if term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd())) {
		explain("You will be asked to approve one command, and then to land the change.")
		show([]int{0, 1, 3}, "troika", "run", request)
	} else {
		unattended()
	}
	if output("git", "rev-parse", "HEAD") == before {
		explain("Nothing was landed, so the repository is as it was.")
	} else {
		explain("The change is one commit on your branch, and the test passes:")
		show([]int{0}, "git", "--no-pager", "log", "-1", "--stat")
		show([]int{0}, "sh", "test.sh")
	}
	output("troika", "stop")
}

// unattended gives the answers that a person at a terminal would.
func unattended() {
	explain("With no terminal, a task stops where it needs a person, and commands give the answers.")
	show([]int{3}, "troika", "run", request)
	show([]int{0}, "troika", "approve")
	show([]int{0}, "troika", "wait")
	show([]int{0}, "troika", "diff")
	show([]int{0}, "troika", "land")
}

// prepare makes the sample repository and the config in the throwaway HOME, and goes there.
func prepare(modelURL string) {
	home := os.Getenv("HOME")
	repo, data := filepath.Join(home, "sample"), filepath.Join(home, "troika")
	files, err := fs.Sub(sample, "sample")
	check(err)
	check(os.CopyFS(repo, files))
	check(os.Mkdir(data, 0o700))
	check(os.WriteFile(filepath.Join(data, "config.yaml"), fmt.Appendf(nil, config, modelURL), 0o600))
	check(os.Setenv("TROIKA_HOME", data))
	check(os.Setenv("SCRIPTED_MODEL_KEY", "not-a-real-key"))
	check(os.Chdir(repo))
	output("git", "config", "--global", "user.name", "Demo User")
	output("git", "config", "--global", "user.email", "demo@example.com")
	output("git", "init", "--initial-branch=main")
	output("git", "add", "-A")
	output("git", "commit", "-m", "Add a slug script and its test")
}

func explain(text string) { fmt.Printf("\n# %s\n", strings.ReplaceAll(text, "\n", "\n# ")) }

// show runs a command in view, and ends the demo unless it exits with one of the codes.
func show(codes []int, words ...string) {
	fmt.Printf("\n$ %s\n", strings.Replace(strings.Join(words, " "), request, `"`+request+`"`, 1))
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); !slices.Contains(codes, cmd.ProcessState.ExitCode()) {
		log.Fatalf("The demo failed: %s should have exited with %v (%v)", words[0], codes, err)
	}
}

func output(words ...string) string {
	printed, err := exec.Command(words[0], words[1:]...).CombinedOutput()
	if err != nil {
		log.Fatalf("The demo failed: %s: %v\n%s", strings.Join(words, " "), err, printed)
	}
	return string(printed)
}

func check(err error) {
	if err != nil {
		log.Fatal("The demo failed: ", err)
	}
}
