package artifact

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	// pollEvery backs up the notifications, which network and virtual disks drop.
	pollEvery = 2 * time.Second
	// burst gathers the events of one write.
	burst = 50 * time.Millisecond
	// A program may write result.json first of its files. It has finished once it
	// has been quiet for quietFor, or at the latest after settleWithin.
	quietFor, settleWithin = 400 * time.Millisecond, 5 * time.Second
	// clockSlack is the coarsest that a disk keeps times.
	clockSlack = 2 * time.Second
)

// Expected tells one run's result from an earlier one's.
type Expected struct {
	RunID string
	Since time.Time
}

// Sighting is what a program has written so far.
type Sighting struct {
	// Result is nil until a whole, valid and fresh one is there.
	Result *Result
	// Refused says why a result.json that is there does not count.
	Refused  error
	Timeline string
}

// Peek looks at the files of a program that may still be writing them.
func Peek(tree string, expected Expected) Sighting {
	root, err := openDir(tree)
	if root == nil {
		return Sighting{Refused: err}
	}
	defer root.Close()
	var report Report
	_ = use(root, TimelineFile, report.setTimeline) // progress is a courtesy
	err = use(root, ResultFile, func(data []byte) error {
		if err := report.setResult(data); err != nil {
			return err
		}
		return expected.check(root, data)
	})
	if err != nil {
		report.Result = nil
	}
	return Sighting{report.Result, err, report.Timeline}
}

func (e Expected) check(root *os.Root, data []byte) error {
	var named struct {
		RunID string `json:"run_id"`
	}
	if decode(data, &named) == nil && named.RunID != "" && named.RunID != e.RunID {
		return fmt.Errorf("it is the result of run %.40q; write run_id %q", named.RunID, e.RunID)
	}
	info, err := root.Lstat(filepath.Join(Dir, ResultFile))
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.ModTime().Before(e.Since.Add(-clockSlack)) {
		return errors.New("it was written before the task was sent; write it afresh")
	}
	return err
}

// Await returns once a program has left its result in a tree, or ctx ends. It
// calls looked after each look, at least every few seconds.
func Await(ctx context.Context, tree string, expected Expected, looked func(Sighting)) (*Result, error) {
	written, stop := watch(tree)
	defer stop()
	var firstSeen time.Time
	for quiet := false; ; {
		sighting := Peek(tree, expected)
		looked(sighting)
		patience := quietFor
		switch {
		case sighting.Result == nil:
			firstSeen, patience = time.Time{}, pollEvery
		case firstSeen.IsZero():
			firstSeen = time.Now()
		case quiet || time.Since(firstSeen) > settleWithin:
			return sighting.Result, nil
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(patience):
			quiet = true
		case <-written:
			quiet = false
			time.Sleep(burst)
		}
	}
}

// watch signals writes to a tree's artifact folder. Where the system has no
// watch to give, it stays silent and leaves the work to polling.
func watch(tree string) (written <-chan struct{}, stop func()) {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, func() {}
	}
	dir, signal := filepath.Join(tree, Dir), make(chan struct{}, 1)
	_, _ = watcher.Add(tree), watcher.Add(dir)
	go func() {
		for {
			select {
			case <-watcher.Errors:
			case event, open := <-watcher.Events:
				if !open {
					return
				}
				if event.Name == dir {
					_ = watcher.Add(dir)
				} else if filepath.Dir(event.Name) != dir {
					continue
				}
				select {
				case signal <- struct{}{}:
				default:
				}
			}
		}
	}()
	return signal, func() { _ = watcher.Close() }
}
