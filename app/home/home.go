// Package home says where Troika keeps its files.
package home

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// Home is the user's config file and data folder.
type Home struct {
	ConfigFile string
	Data       string
}

// Find returns TROIKA_HOME when it is set, and else the system's folders.
func Find() (Home, error) {
	if dir := os.Getenv("TROIKA_HOME"); dir != "" {
		dir, err := filepath.Abs(dir)
		return Home{filepath.Join(dir, "config.yaml"), dir}, err
	}
	settings, err := os.UserConfigDir()
	if err != nil {
		return Home{}, fmt.Errorf("%w; set HOME or TROIKA_HOME", err)
	}
	// Not Application Support on macOS: a space in a tree's path breaks builds that work in the checkout.
	data := cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(os.Getenv("HOME"), ".local", "share"))
	if runtime.GOOS == "windows" {
		data = cmp.Or(os.Getenv("LOCALAPPDATA"), settings) // trees must not roam
	}
	return Home{filepath.Join(settings, "troika", "config.yaml"), filepath.Join(data, "troika")}, nil
}

// Log is the engine's log.
func (h Home) Log() string { return filepath.Join(h.Data, "engine.log") }

// Lock is held by the one running engine.
func (h Home) Lock() string { return filepath.Join(h.Data, "engine.lock") }

// Contact tells clients how to reach the engine.
func (h Home) Contact() string { return filepath.Join(h.Data, "engine.json") }
