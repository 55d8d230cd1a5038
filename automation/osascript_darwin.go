package automation

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"troika/credentials/environ"
)

//go:embed desktop.js
var script string

// pasteTakes is how long the window is given to read: macOS does not say when it has.
const pasteTakes = time.Second

// osascript drives the desktop through System Events. A window's ID is that of its process.
type osascript struct{ env environ.Env }

// Connect returns the driver of this desktop.
func Connect(env environ.Env) (Driver, error) { return osascript{env}, nil }

func (osascript) Close() {}

// call runs one action of the script. Values travel as JSON on stdin, never as code.
func (o osascript) call(ctx context.Context, action string, argument, result any) error {
	input, err := json.Marshal(argument)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "/usr/bin/osascript", "-l", "JavaScript", "-e", script, action)
	var complaint strings.Builder
	cmd.Env, cmd.Stdin, cmd.Stderr = o.env.With(), bytes.NewReader(input), &complaint
	output, err := cmd.Output()
	for _, denied := range []string{"(-1719)", "(-1743)", "(-25211)", "(1002)"} {
		if err != nil && strings.Contains(complaint.String(), denied) {
			return errors.New("macOS does not let Troika drive other programs; allow it under System Settings, Privacy & Security, in both Accessibility and Automation")
		}
	}
	if err != nil {
		return fmt.Errorf("osascript: %s (%w)", strings.TrimSpace(complaint.String()), err)
	}
	return json.Unmarshal(output, result)
}

func (o osascript) Windows(ctx context.Context) (windows []Window, err error) {
	err = o.call(ctx, "windows", nil, &windows)
	return windows, err
}

func (o osascript) Raise(ctx context.Context, window Window) error {
	return o.call(ctx, "raise", window, new(any))
}

func (o osascript) Focused(ctx context.Context) (window Window, err error) {
	err = o.call(ctx, "focused", nil, &window)
	return window, err
}

func (o osascript) Press(ctx context.Context, chord Chord) error {
	names := map[string]string{"shift": "shift down", "ctrl": "control down", "alt": "option down", "cmd": "command down"}
	key, held := chord[len(chord)-1], []string{}
	for _, modifier := range chord[:len(chord)-1] {
		held = append(held, names[modifier.Name])
	}
	return o.call(ctx, "press", map[string]any{"character": key.Name, "code": key.mac, "held": held}, new(any))
}

func (o osascript) Lend(ctx context.Context, text string, _ Window, paste func() error) error {
	// Cut short, the script would lose the user's clipboard.
	ctx = context.WithoutCancel(ctx)
	var loan json.RawMessage
	if err := o.call(ctx, "lend", text, &loan); err != nil {
		return err
	}
	err := paste()
	if err == nil {
		time.Sleep(pasteTakes)
	}
	return cmp.Or(err, o.call(ctx, "restore", loan, new(any)))
}
