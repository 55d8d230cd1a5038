package router

import (
	"context"
	"fmt"
	"strings"
	"time"

	"troika/router/artifact"
	"troika/router/clock"
	"troika/router/excerpt"
	"troika/router/store"
	"troika/router/task"
	"troika/worktree"
	"troika/worktree/diff"
)

const (
	// The files of a program outside Troika are looked over this often, or less
	// where that would take more than one part in scanShare of the time.
	scanEvery = time.Second
	scanShare = 50
	// mostTimelineLines of a program's own timeline reach the task's.
	mostTimelineLines = 5000
)

// progress shows what a program outside Troika is doing, going by its files.
type progress struct {
	*session
	files    worktree.Revision
	nextScan time.Time
	// refused is why the last look took no result, and told the reason last shown.
	refused, told string
}

// awaitResult waits for the result of s.handover, and sets s.arrived.
func (s *session) awaitResult(ctx context.Context, timeout *clock.Timer) (err error) {
	p := &progress{session: s, files: s.handover.Files, nextScan: time.Now().Add(scanEvery)}
	s.arrived, err = artifact.Await(ctx, s.tree.Path, expectation(s.id, s.handover), func(sighting artifact.Sighting) {
		p.showTimeline(sighting)
		p.showRefusal(sighting.Refused)
		if sighting.Result == nil {
			p.showFiles(ctx)
			p.keepTime(timeout)
		}
	})
	if causeOf(err) != "" && p.refused != "" {
		return fmt.Errorf("%w, with no result that counts: %s", err, p.refused)
	}
	return err
}

// keepTime stores the time used now and then, so that a restart does not renew the limit.
func (p *progress) keepTime(timeout *clock.Timer) {
	if waited := timeout.Elapsed(); waited-p.handover.Waited > min(timeout.Limit/20, time.Minute) {
		p.changeHandover(func(h *store.Handover) { h.Waited = waited })
	}
}

func (p *progress) showTimeline(sighting artifact.Sighting) {
	lines := strings.SplitAfterN(sighting.Timeline, "\n", mostTimelineLines+1)
	if last := lines[len(lines)-1]; last == "" || sighting.Result == nil || len(lines) > mostTimelineLines {
		lines = lines[:len(lines)-1] // it may be half a line
	}
	if len(lines) <= p.handover.Shown {
		return
	}
	var events []task.Event
	if news := strings.TrimSpace(strings.Join(lines[p.handover.Shown:], "")); news != "" {
		events = append(events, p.event(task.EventSaid, news))
	}
	p.changeHandover(func(h *store.Handover) { h.Shown = len(lines) }, events...)
}

// showRefusal tells of a bad result that is still there at the next look, and so was not merely being written.
func (p *progress) showRefusal(refusal error) {
	reason := ""
	if refusal != nil {
		reason = refusal.Error()
	}
	if reason != "" && reason == p.refused && reason != p.told {
		p.told = reason
		p.note("Still waiting, since this is not a result: %s", reason)
	}
	p.refused = reason
}

// showFiles saves the work so far, and names what is new in it.
func (p *progress) showFiles(ctx context.Context) {
	started := time.Now()
	if started.Before(p.nextScan) {
		return
	}
	// Files that are being written may fail one look; the next one has them.
	if files, err := p.tree.Capture(ctx); err == nil {
		if paths, err := p.pathsBetween(ctx, p.files, files); err == nil && len(paths) > 0 {
			p.files = files
			p.note("Changed %s", excerpt.Some(paths))
		}
	}
	p.nextScan = time.Now().Add(min(max(scanEvery, scanShare*time.Since(started)), time.Minute))
}

func (a *attempt) pathsBetween(ctx context.Context, from, to worktree.Revision) (paths []string, err error) {
	if from == to {
		return nil, nil
	}
	files, err := diff.Files(ctx, a.repo.Store(), string(from), string(to))
	for _, file := range files {
		paths = append(paths, file.Path)
	}
	return paths, err
}
