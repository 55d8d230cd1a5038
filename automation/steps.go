package automation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"troika/bridges/host"
	"troika/credentials/environ"
	"troika/router/config"
)

const (
	appearWithin = 15 * time.Second
	focusWithin  = 10 * time.Second
)

// desktop admits one script at a time, since there is one keyboard and one clipboard.
var desktop = make(chan struct{}, 1)

// Check finds what is wrong with a script without running it.
func Check(steps []config.WindowStep) error {
	found, focused := false, false
	for i, step := range steps {
		var err error
		switch {
		case step.Find != nil:
			found, focused = true, false
		case step.Focus && !found:
			err = errors.New("there is no window to focus; put a find step before it")
		case step.Focus:
			focused = true
		case !focused && (step.Paste != "" || len(step.Keys) > 0):
			err = errors.New("input needs a window; put find and focus steps before it")
		}
		for _, keys := range step.Keys {
			_, unknown := ParseChord(keys)
			err = cmp.Or(err, unknown)
		}
		if err != nil {
			return fmt.Errorf("step %d: %w", i+1, err)
		}
	}
	return nil
}

// Run performs a script that passed Check, and returns how many of its steps were completed.
func Run(ctx context.Context, env environ.Env, steps []config.WindowStep) (done int, err error) {
	select {
	case desktop <- struct{}{}:
		defer func() { <-desktop }()
	case <-ctx.Done():
		return 0, context.Cause(ctx)
	}
	driver, err := Connect(env)
	if err != nil {
		return 0, err
	}
	defer driver.Close()
	p := &performer{driver: driver, env: env}
	for i, step := range steps {
		if err := p.perform(ctx, step); err != nil {
			return i, fmt.Errorf("step %d: %w", i+1, err)
		}
	}
	return len(steps), nil
}

type performer struct {
	driver Driver
	env    environ.Env
	// target is the window that match last found.
	target Window
	match  config.WindowMatch
}

func (p *performer) perform(ctx context.Context, step config.WindowStep) error {
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case step.Open != "":
		return host.OpenLink(ctx, p.env, step.Open)
	case len(step.Start) > 0:
		return host.Start(ctx, p.env, step.Start[0], step.Start[1:]...)
	case step.Find != nil:
		return p.find(ctx, *step.Find)
	case step.Focus:
		return p.focus(ctx)
	case step.Paste != "":
		return p.driver.Lend(ctx, step.Paste, p.target, func() error { return p.press(ctx, "mod+v") })
	case step.Wait != "":
		return host.Sleep(ctx, config.DurationOr(step.Wait, 0))
	}
	for _, keys := range step.Keys {
		if err := p.press(ctx, keys); err != nil {
			return err
		}
	}
	return nil
}

func (p *performer) find(ctx context.Context, match config.WindowMatch) error {
	var fitting []Window
	found, err := poll(ctx, config.DurationOr(match.Timeout, appearWithin), func() (bool, error) {
		windows, err := p.driver.Windows(ctx)
		fitting = slices.DeleteFunc(windows, func(window Window) bool { return !fits(match, window) })
		return len(fitting) > 0, err
	})
	switch {
	case err != nil:
		return err
	case !found:
		return fmt.Errorf("no window %s is open; open it, or correct the find step", describe(match))
	case len(fitting) > 1:
		return fmt.Errorf("%d windows %s are open, and Troika will not guess; close the others, or give the find step a title that only one has", len(fitting), describe(match))
	}
	p.target, p.match = fitting[0], match
	return nil
}

func fits(match config.WindowMatch, window Window) bool {
	ofApp := len(match.App) == 0 || slices.ContainsFunc(match.App, func(wanted string) bool {
		return slices.ContainsFunc(window.App, func(name string) bool { return strings.EqualFold(name, wanted) })
	})
	if match.Exact {
		return ofApp && window.Title == match.Title
	}
	return ofApp && strings.Contains(strings.ToLower(window.Title), strings.ToLower(match.Title))
}

func describe(match config.WindowMatch) string {
	var parts []string
	if len(match.App) > 0 {
		parts = append(parts, "of "+match.App[0])
	}
	if match.Title != "" {
		parts = append(parts, fmt.Sprintf("titled %q", match.Title))
	}
	return strings.Join(parts, " ")
}

func (p *performer) focus(ctx context.Context) error {
	if err := p.driver.Raise(ctx, p.target); err != nil {
		return err
	}
	focused, err := poll(ctx, focusWithin, func() (bool, error) { return p.hasFocus(ctx) })
	if err == nil && !focused {
		return fmt.Errorf("the window %q did not take the focus; unlock the screen, and close any dialog over it", p.target.Title)
	}
	return err
}

// hasFocus wants the title to fit still, since one window may show another chat by now.
func (p *performer) hasFocus(ctx context.Context) (bool, error) {
	now, err := p.driver.Focused(ctx)
	return now.ID == p.target.ID && fits(p.match, now), err
}

func (p *performer) press(ctx context.Context, keys string) error {
	chord, err := ParseChord(keys)
	if err != nil {
		return err
	}
	if focused, err := p.hasFocus(ctx); err != nil || ctx.Err() != nil {
		return cmp.Or(err, context.Cause(ctx))
	} else if !focused {
		return fmt.Errorf("the focus left the window %q, so Troika stopped before pressing %s", p.target.Title, keys)
	}
	return p.driver.Press(ctx, chord)
}
