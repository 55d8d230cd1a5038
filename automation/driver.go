// Package automation puts a message into another program's window: it finds the
// window, and presses keys and pastes there only while that window has the focus.
package automation

import (
	"context"
	"errors"
	"time"

	"troika/bridges/host"
)

// ErrWayland means that the desktop lets no program find or focus another's window.
var ErrWayland = errors.New("this desktop runs Wayland, which lets no program find another's window or check its focus")

// Window is a top-level window. The zero value is none.
type Window struct {
	ID uint64 `json:"id"`
	// App holds the names of its program.
	App   []string `json:"app"`
	Title string   `json:"title"`
}

// Driver is one system's desktop. Connect returns the one in use.
type Driver interface {
	Windows(ctx context.Context) ([]Window, error)
	// Raise asks for a window to get the focus, which may take a moment or be refused.
	Raise(ctx context.Context, window Window) error
	Focused(ctx context.Context) (Window, error)
	// Press presses and releases keys in whichever window has the focus.
	Press(ctx context.Context, chord Chord) error
	// Lend puts text on the clipboard, calls paste, lets reader take the text, and
	// puts back what was there, unless the user has copied something since.
	Lend(ctx context.Context, text string, reader Window, paste func() error) error
	Close()
}

// poll reports whether condition came to hold within limit.
func poll(ctx context.Context, limit time.Duration, condition func() (bool, error)) (bool, error) {
	deadline := time.Now().Add(limit)
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, 500*time.Millisecond) {
		if holds, err := condition(); holds || err != nil || time.Now().After(deadline) {
			return holds, err
		}
		if err := host.Sleep(ctx, pause); err != nil {
			return false, err
		}
	}
}
