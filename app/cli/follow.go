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
}

// follow stays with a task until it needs
// someone who is not at this terminal, or is over. It sets the exit code.
func (a *app) follow(ctx context.Context, t task.Task) error {
	f := &follower{app: a, task: t}
	var err error
	switch {
	case a.json:
		f.task, err = api.Call(ctx, a.client, api.Wait, f.ref())
	case a.terminal:
		err = f.converse(ctx)
	default:
		err = f.stream(ctx)
	}
	if err != nil {
		return err
	}
	emit(a, f.task, func(t task.Task) {
		a.printLeaves(t)
		a.printOutcome(t)
	})
	a.exitFor(f.task.State)
	return nil
}

func (f *follower) ref() router.Ref { return router.Ref{ID: string(f.task.ID)} }

// stream prints events until the task is no longer under way.
func (f *follower) stream(ctx context.Context) error {
	for {
		// The task is read first, so that the events which explain its state are all there after it.
		current, err := api.Call(ctx, f.client, api.Show, f.ref())
		if err != nil {
			return err
		}
		f.task = current
		if err := f.catchUp(ctx); err != nil || !current.State.UnderWay() {
			return err
		}
		if err := f.awaitChange(ctx); err != nil {
			return err
		}
		// A large plan changes far more often than it is worth reading whole.
		time.Sleep(time.Duration(len(current.Leaves)) * 200 * time.Microsecond)
	}
}

// catchUp prints the events that are already there.
func (f *follower) catchUp(ctx context.Context) error {
	const page = 2000
	for {
		timeline, err := api.Call(ctx, f.client, api.Events, router.EventsRequest{Ref: f.ref(), After: f.cursor, Limit: page})
		if err != nil {
			return err
		}
		if f.print(timeline); len(timeline.Events) < page {
			return nil
		}
	}
}

// print shows events. The cursor stays at the last of them, so that a watch from
// it still reports a change of the task that came with it.
func (f *follower) print(timeline router.Timeline) {
	for _, event := range timeline.Events {
		f.printEvent(event, f.task.Created, f.full)
		f.cursor = event.Seq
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
	for after := f.cursor; ; {
		replies := make(chan reply, 1)
		go func() {
			news, err := api.Call(ctx, f.client, api.Watch, router.WatchRequest{After: after, Task: f.task.ID})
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
		f.print(got.news.Timeline)
		if after = got.news.Cursor; f.changedIn(got.news) {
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
	current, err := api.Call(ctx, f.client, api.Show, f.ref())
	f.task = current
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
