package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"time"

	"troika/app/api"
	"troika/router"
	"troika/router/task"
)

// follower shows one task's timeline as it happens.
type follower struct {
	*app
	task   task.Task
	cursor int64
	full   bool
	// failure is the error that the timeline has just shown, if it ends with one.
	failure string
	// reviewed says that the screen ends with where the task stands.
	reviewed bool
}

// follow stays with a task until it needs someone who is not at this terminal, or
// is over. It sets the exit code.
func (a *app) follow(ctx context.Context, t task.Task) error {
	f := &follower{app: a, task: t}
	if !a.json {
		a.println(a.paint(bold, short(t.ID)) + " " + fit(t.Title, a.width()-9))
	}
	var err error
	switch {
	case a.json:
		f.task, err = look(ctx, a, api.Wait, f.ref())
	case a.terminal:
		err = f.converse(ctx)
	default:
		err = f.stream(ctx)
	}
	if err != nil {
		return err
	}
	emit(a, f.task, func(t task.Task) {
		if f.reviewed {
			a.printNext(t)
			return
		}
		a.printLeaves(t)
		a.printOutcome(f.unsaid(t))
	})
	a.exitFor(f.task)
	return nil
}

// unsaid leaves out a task's error if that is the last thing on the screen.
func (f *follower) unsaid(t task.Task) task.Task {
	if t.Error == f.failure {
		t.Error = ""
	}
	return t
}

func (f *follower) ref() router.Ref { return router.Ref{ID: string(f.task.ID)} }

// stream prints events until the task is no longer under way.
func (f *follower) stream(ctx context.Context) error {
	for {
		// The cursor is taken before the task is read, so that a watch from it misses no change.
		if err := f.catchUp(ctx); err != nil {
			return err
		}
		current, err := look(ctx, f.app, api.Show, f.ref())
		if err != nil {
			return err
		}
		if f.task = current; !current.State.UnderWay() {
			return f.catchUp(ctx)
		}
		if err := f.awaitChange(ctx); err != nil {
			return err
		}
		// A large plan changes far more often than it is worth reading whole.
		time.Sleep(time.Duration(len(current.Leaves)) * 200 * time.Microsecond)
	}
}

// catchUp prints the events that are already there.
func (f *follower) catchUp(ctx context.Context) error { return f.readOn(ctx, f.print) }

// readOn passes on the events from the cursor to the present, a page at a time.
func (f *follower) readOn(ctx context.Context, each func(task.Event)) error {
	const page = 2000
	for {
		timeline, err := look(ctx, f.app, api.Events, router.EventsRequest{Ref: f.ref(), After: f.cursor, Limit: page})
		if err != nil {
			return err
		}
		if f.advance(timeline, each); len(timeline.Events) < page {
			return nil
		}
	}
}

func (f *follower) advance(timeline router.Timeline, each func(task.Event)) {
	for _, event := range timeline.Events {
		each(event)
	}
	f.cursor = timeline.Cursor
}

func (f *follower) print(event task.Event) {
	f.printEvent(event, f.task.Created, f.full)
	if event.Kind == task.EventNoted && event.Failed {
		f.failure = event.Text
	} else if event.Kind != task.EventState {
		f.failure = ""
	}
}

// awaitChange prints events, under a live status line, until the task is not as it was last read.
func (f *follower) awaitChange(ctx context.Context) error {
	type reply struct {
		news router.News
		err  error
	}
	second := time.NewTicker(time.Second)
	defer second.Stop()
	for {
		replies, request := make(chan reply, 1), router.WatchRequest{After: f.cursor, Task: f.task.ID, Alone: true}
		go func() {
			news, err := look(ctx, f.app, api.Watch, request)
			replies <- reply{news, err}
		}()
		var got reply
		for waiting := true; waiting; {
			f.setStatus(string(f.task.State) + " · " + facts(f.task))
			select {
			case <-second.C:
			case got = <-replies:
				waiting = false
			}
		}
		if got.err != nil {
			return got.err
		}
		if f.advance(got.news.Timeline, f.print); f.changedIn(got.news) {
			return nil
		}
	}
}

func (f *follower) changedIn(news router.News) bool {
	for _, row := range news.Tasks {
		if row.ID == f.task.ID && !row.Updated.Equal(f.task.Updated) {
			return true
		}
	}
	return false
}

// converse follows the task with a person at the terminal: it asks them each
// request, offers the review, and asks what Ctrl-C should mean.
func (f *follower) converse(ctx context.Context) error {
	for goOn := true; goOn; {
		step, release := signal.NotifyContext(ctx, os.Interrupt)
		err := f.stream(step)
		if err == nil && f.task.State == task.Waiting {
			goOn, err = f.askApproval(step)
		} else if err == nil {
			goOn, err = f.offerReview(step)
		}
		interrupted := step.Err() != nil
		release()
		if interrupted && f.task.State.Live() {
			goOn, err = f.askAboutInterrupt(ctx)
		}
		if err != nil && !errors.Is(err, context.Canceled) {
			return err
		}
	}
	current, err := look(ctx, f.app, api.Show, f.ref())
	f.task, f.reviewed = current, f.reviewed && current.Updated.Equal(f.task.Updated)
	return err
}

func (f *follower) askAboutInterrupt(ctx context.Context) (goOn bool, err error) {
	asking, release := signal.NotifyContext(ctx, os.Interrupt)
	defer release()
	f.println("")
	choice, _ := f.choose(asking, "The task is still going.", "cancel it", "leave it running", "keep watching")
	if choice == "cancel it" {
		_, err = api.Call(ctx, f.client, api.Cancel, f.ref())
	}
	return choice == "keep watching", err
}
