package desktop

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/fsnotify/fsnotify"
	"github.com/gofrs/flock"

	"troika/app/home"
)

// claimInstance makes this the user's one window. summons fires when another is
// started. If there is one already, summons is nil, and that one is raised unless quiet.
//
// Wails's own lock needs a session bus, and knows nothing of TROIKA_HOME.
func claimInstance(at home.Home, quiet bool) (summons <-chan fsnotify.Event, release func(), err error) {
	dir := filepath.Join(at.Data, "window")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, nil, err
	}
	lock := flock.New(dir + ".lock")
	if first, err := lock.TryLock(); err != nil || !first && quiet {
		return nil, nil, err
	} else if !first {
		return nil, nil, os.WriteFile(filepath.Join(dir, "summons"), []byte("raise"), 0o600)
	}
	watcher, err := fsnotify.NewWatcher()
	if err == nil {
		err = watcher.Add(dir)
	}
	if err != nil {
		return nil, nil, errors.Join(err, lock.Close())
	}
	return watcher.Events, func() { _, _ = watcher.Close(), lock.Close() }, nil
}
