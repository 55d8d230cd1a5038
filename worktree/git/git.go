// Package git is the one door to the git program.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"troika/credentials/environ"
)

// locators would point git at another repository than the one asked for. They
// are set when Troika is started from a git hook or alias.
var locators = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY",
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_PREFIX", "GIT_NAMESPACE",
}

// Dir runs git in one folder, in one sender's environment.
type Dir struct {
	path    string
	env     environ.Env
	options []string
	// tethered commands end when this process does.
	tethered bool
}

// In returns a door to git that works in path.
func In(path string, env environ.Env) Dir {
	return Dir{path: path, env: env.Without(locators...).With("GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0")}
}

// Path is the folder that git runs in.
func (d Dir) Path() string { return d.path }

// WithEnv adds NAME=value entries to every command.
func (d Dir) WithEnv(entries ...string) Dir {
	d.env = d.env.With(entries...)
	return d
}

// WithOptions adds options, such as -c or --work-tree, before every subcommand.
func (d Dir) WithOptions(options ...string) Dir {
	d.options = slices.Concat(d.options, options)
	return d
}

// Tethered is for commands that run the user's hooks. They end even if this
// process is killed, and what they leave in the background is not waited for.
func (d Dir) Tethered() Dir {
	d.tethered = true
	return d
}

// Setting is one line of git's configuration.
type Setting struct{ Key, Value string }

// WithConfig overrides configuration for every command. Unlike -c, it shows on no command line.
func (d Dir) WithConfig(settings ...Setting) Dir {
	count, _ := strconv.Atoi(d.env.Get("GIT_CONFIG_COUNT"))
	entries := make([]string, 0, 2*len(settings)+1)
	for i, setting := range settings {
		n := strconv.Itoa(count + i)
		entries = append(entries, "GIT_CONFIG_KEY_"+n+"="+setting.Key, "GIT_CONFIG_VALUE_"+n+"="+setting.Value)
	}
	return d.WithEnv(append(entries, "GIT_CONFIG_COUNT="+strconv.Itoa(count+len(settings)))...)
}

// Fields runs a command whose output items end in NUL, and returns them.
func (d Dir) Fields(ctx context.Context, args ...string) ([]string, error) {
	var stdout strings.Builder
	err := d.Stream(ctx, nil, &stdout, args...)
	fields := strings.Split(stdout.String(), "\x00")
	return fields[:len(fields)-1], err
}

// Output runs git and returns its output without the final newline.
func (d Dir) Output(ctx context.Context, args ...string) (string, error) {
	return d.Feed(ctx, nil, args...)
}

// Feed is Output with standard input.
func (d Dir) Feed(ctx context.Context, stdin io.Reader, args ...string) (string, error) {
	var stdout strings.Builder
	err := d.Stream(ctx, stdin, &stdout, args...)
	return strings.TrimSuffix(stdout.String(), "\n"), err
}

// Run runs git for its effect.
func (d Dir) Run(ctx context.Context, args ...string) error {
	return d.Stream(ctx, nil, nil, args...)
}

// Stream runs git between stdin and stdout, either of which may be nil.
func (d Dir) Stream(ctx context.Context, stdin io.Reader, stdout io.Writer, args ...string) error {
	program, err := d.env.LookPath("git")
	if err != nil {
		return fmt.Errorf("install git 2.39 or later: %w", err)
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, slices.Concat(d.options, args)...)
	cmd.Dir, cmd.Env = d.path, d.env
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, &stderr
	prepare(cmd)
	if err = d.run(cmd); err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return &Error{Command: args[0], ExitCode: exit.ExitCode(), Stderr: strings.TrimSpace(stderr.String())}
	}
	return err
}

func (d Dir) run(cmd *exec.Cmd) error {
	if !d.tethered {
		return cmd.Run()
	}
	cmd.WaitDelay = time.Second
	if err := runTethered(cmd); !errors.Is(err, exec.ErrWaitDelay) {
		return err
	}
	return nil
}

// Quote writes text as git reads it in a list of paths, an attributes file or its configuration.
func Quote(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(text) + `"`
}

// Error is a git command that ran and failed.
type Error struct {
	Command  string
	ExitCode int
	Stderr   string
}

func (e *Error) Error() string {
	if e.Stderr == "" {
		return fmt.Sprintf("git %s exited with %d", e.Command, e.ExitCode)
	}
	return fmt.Sprintf("git %s: %s", e.Command, e.Stderr)
}

// Exited reports whether err is git exiting with code.
func Exited(err error, code int) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.ExitCode == code
}
