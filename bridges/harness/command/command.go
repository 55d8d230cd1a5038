// Package command runs any program as a harness: the brief goes in, the program
// edits the tree, and its exit code says how it went.
package command

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"troika/bridges/harness"
	"troika/credentials/environ"
	"troika/router/config"
	"troika/router/run"
)

// The kinds of adapter that this package serves.
const (
	// Stdin gets the brief on its standard input.
	Stdin = "cli-stdin"
	// Headless gets no input, and reads {{PROMPT_FILE}}.
	Headless = "headless-subprocess"
)

const (
	maxLine = 4 << 10
	// maxSteps lines of output reach the timeline.
	maxSteps  = 500
	maxAnswer = 16 << 10
)

type adapter struct {
	profile  run.Profile
	settings config.Adapter
}

// New returns the adapter for a command.
func New(name string, settings config.Adapter, env environ.Env) run.Harness {
	profile := harness.Product{Title: name}.Profile(name, settings, env)
	if settings.Bin == "" {
		profile.Missing = fmt.Sprintf("it names no program: set adapters.%s.bin", name)
	}
	profile.Vendor = cmp.Or(profile.Vendor, harness.Vendor(settings.BaseURL, "", ""))
	return &adapter{profile, settings}
}

func (a *adapter) Profile() run.Profile { return a.profile }

// Probe runs nothing: an unknown program may take any argument for a task.
func (a *adapter) Probe(context.Context, run.Launcher) run.Health { return run.Health{} }

func (a *adapter) Run(ctx context.Context, request run.Request, host run.Host) (run.Result, error) {
	command, err := harness.Configured(a.profile, a.settings, request)
	if err != nil {
		return run.Result{}, err
	}
	child, err := harness.Start(ctx, host, a.profile.Name, command)
	if err != nil {
		return run.Result{}, err
	}
	defer child.Stop()
	defer context.AfterFunc(ctx, child.Stop)()
	go func() {
		defer child.Stdin().Close()
		if a.settings.Kind == Stdin {
			// A program is free to leave its input unread.
			_, _ = io.WriteString(child.Stdin(), request.Prompt)
		}
	}()

	answer := relay(child.Stdout(), host)
	code := child.Wait()
	if ctx.Err() != nil {
		return run.Result{Answer: answer}, context.Cause(ctx)
	}
	if code != 0 {
		return run.Result{Answer: answer}, a.failure(code, child.Stderr(), answer)
	}
	return run.Result{Answer: answer}, nil
}

// failure goes by the last line of stderr alone: above it may be the output of
// the task's own tests, where "401" or "rate limit" mean something else.
func (a *adapter) failure(code int, stderr, answer string) error {
	said := harness.Tail(stderr, 600)
	if failure := harness.Classify(0, said[strings.LastIndexByte(said, '\n')+1:]); failure != nil {
		return harness.Explain(a.profile.Name, failure)
	}
	return fmt.Errorf("%s exited with %d: %s", a.profile.Name, code, cmp.Or(said, harness.Tail(answer, 600), "it printed nothing"))
}

// relay shows the program's output as it comes, and returns the end of it.
func relay(stdout io.Reader, host run.Host) string {
	var answer []byte
	var steps int
	for line := range harness.Lines(lively{stdout, host}, maxAnswer) {
		if answer = append(append(answer, line...), '\n'); len(answer) > 4*maxAnswer {
			answer = append(answer[:0], answer[len(answer)-2*maxAnswer:]...)
		}
		if steps > maxSteps || strings.TrimSpace(string(line)) == "" {
			continue
		}
		step := run.Step{Kind: run.Said, Text: harness.Head(string(line), maxLine)}
		if steps++; steps > maxSteps {
			step = run.Step{Kind: run.Noted, Text: fmt.Sprintf("Output past %d lines is left out of the timeline.", maxSteps)}
		}
		host.Emit(step)
	}
	return harness.Tail(string(answer), maxAnswer)
}

// lively counts any output as a sign of life, even a progress bar with no newline.
type lively struct {
	output io.Reader
	host   run.Host
}

func (l lively) Read(buffer []byte) (int, error) {
	defer l.host.Alive()
	return l.output.Read(buffer)
}
