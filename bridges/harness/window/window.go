// Package window hands a task to a program through its window. The router then
// waits for the artifact files.
package window

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"troika/automation"
	"troika/bridges/harness"
	"troika/credentials/environ"
	"troika/router/config"
	"troika/router/run"
)

// Kind is this adapter's name in a config.
const Kind = "ui-automation"

type adapter struct {
	harness.Courier
	steps []config.WindowStep
	setup []string
}

// New returns the adapter for a window. It looks for a desktop only when it
// sends, since a wait that is taken up after a restart needs none.
func New(name string, settings config.Adapter, _ environ.Env) run.Harness {
	a := &adapter{Courier: harness.NewCourier(name, settings, true), steps: settings.Steps}
	err := a.usePreset()
	if err == nil {
		err = automation.Check(a.steps)
	}
	if err != nil {
		a.Known.Missing = fmt.Sprintf("adapters.%s: %v", name, err)
	}
	return a
}

func (a *adapter) Run(ctx context.Context, request run.Request, host run.Host) (run.Result, error) {
	steps, err := a.expanded(request)
	if err != nil {
		return run.Result{}, err
	}
	driver, err := automation.Connect(request.Env)
	if errors.Is(err, automation.ErrWayland) {
		return run.Result{}, a.byHand(ctx, request, host)
	} else if err != nil {
		return run.Result{}, &run.Failure{Cause: run.Transient, Message: err.Error()}
	}
	driver.Close()
	if err := a.AskToSend(ctx, request, host, "by typing into its window (leave the keyboard and mouse alone for a few seconds)"); err != nil {
		return run.Result{}, err
	}
	switch done, err := automation.Run(ctx, request.Env, steps); {
	case err == nil:
		return run.Result{}, nil
	case slices.ContainsFunc(a.steps[:done], a.carriesTask) || ctx.Err() != nil && a.carriesTask(a.steps[min(done, len(steps)-1)]):
		return run.Result{}, &run.Unconfirmed{ByHand: true, Message: fmt.Sprintf("The task is in the window of %s, but may not have been sent (%v). Look there, and send it yourself.", a.Known.Title, err)}
	default:
		return run.Result{}, &run.Failure{Cause: run.Transient, Message: fmt.Sprintf("nothing was sent to %s (%v); `troika resume` tries again", a.Known.Title, err)}
	}
}

// carriesTask reports whether the program can know of the task after this step.
func (a *adapter) carriesTask(step config.WindowStep) bool {
	text := step.Open + step.Paste + strings.Join(step.Start, " ")
	return step.Paste == a.Message() || strings.Contains(step.Paste, "WORKTREE") || strings.Contains(text, "POINTER") || strings.Contains(text, "PROMPT_")
}

func (a *adapter) expanded(request run.Request) (steps []config.WindowStep, err error) {
	expand := func(text *string) {
		if err == nil {
			*text, err = a.Expand(request, "steps", *text)
		}
	}
	for _, step := range a.steps {
		expand(&step.Open)
		expand(&step.Paste)
		step.Start = slices.Clone(step.Start)
		for i := range step.Start {
			expand(&step.Start[i])
		}
		if step.Find != nil {
			step.Find = new(*step.Find)
			expand(&step.Find.Title)
		}
		steps = append(steps, step)
	}
	return steps, err
}

// byHand leaves the pasting to a person.
func (a *adapter) byHand(ctx context.Context, request run.Request, host run.Host) error {
	message, err := a.Expand(request, "message", a.Message())
	if err == nil {
		err = a.AskToSend(ctx, request, host, "by a message that you paste yourself, since this desktop runs Wayland")
	}
	if err != nil {
		return err
	}
	action := "Copy this"
	if automation.CopyOnWayland(ctx, request.Env, message) == nil {
		action = "This is on your clipboard"
	}
	return &run.Unconfirmed{ByHand: true, Message: fmt.Sprintf("Troika cannot type for you: %v. %s; paste it into %s and send it:\n\n%s", automation.ErrWayland, action, a.Known.Title, message)}
}

// Setup lists what the preset needs, and what stands in the way on this desktop.
func (a *adapter) Setup(ctx context.Context, request run.Request, _ string) (run.Guide, error) {
	guide := run.Guide{Steps: slices.Clone(a.setup)}
	driver, err := automation.Connect(request.Env)
	if err == nil {
		defer driver.Close()
		_, err = driver.Windows(ctx) // which also has macOS ask for its permissions now
	}
	advice := "Keep its window open and the screen unlocked when you send a task."
	if errors.Is(err, automation.ErrWayland) {
		advice = "Expect to paste each task's message yourself: " + err.Error() + ". With wl-clipboard installed, Troika copies it for you."
	} else if err != nil {
		return guide, err
	}
	guide.Steps = append(guide.Steps, advice)
	return guide, nil
}

func (a *adapter) usePreset() error {
	if a.Settings.Preset == "" {
		if len(a.steps) == 0 {
			return errors.New("it has nothing to do; give it steps, or the preset zcode, kimi or wechat")
		}
		return nil
	}
	preset, err := presetFor(a.Settings, a.Message())
	a.Known.Title, a.Known.Vendor, a.Known.Untested = cmp.Or(preset.title, a.Known.Title), cmp.Or(a.Known.Vendor, preset.vendor), true
	if a.setup = preset.setup; len(a.steps) == 0 {
		a.steps = preset.steps
	}
	return err
}
