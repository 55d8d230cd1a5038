package desktop

import (
	"cmp"
	"context"
	"html"
	"log/slog"
	"os"
	"runtime"
	"slices"
	"time"

	shell "github.com/wailsapp/wails/v2/pkg/runtime"

	"troika/app/api"
	"troika/bridges/host"
	"troika/router"
	"troika/router/task"
)

// needsYou are the states that the tray counts, as the rail does.
var needsYou = []task.State{task.Waiting, task.Review, task.Conflict, task.Failed, task.Interrupted}

// announcements are the states worth a notification.
var announcements = map[task.State]host.Phrase{
	task.Waiting:  {"Waiting for your answer", "等待你的答复"},
	task.Review:   {"Ready to review", "待审阅"},
	task.Answered: {"Answered", "已回答"},
	task.Conflict: {"In conflict", "有冲突"},
	task.Failed:   {"Failed", "失败"},
}

// followInbox keeps the tray's count and sends notifications, for as long as the window lives.
func (w *Window) followInbox(tray *tray) {
	ctx := w.context()
	// Without a notification service each send fails, and the tray still counts.
	if shell.InitializeNotifications(ctx) == nil {
		_, _ = shell.RequestNotificationAuthorization(ctx)
		shell.OnNotificationResponse(ctx, func(result shell.NotificationResult) {
			if result.Error == nil && result.Response.ActionIdentifier == "DEFAULT_ACTION" {
				w.raise(result.Response.ID)
			}
		})
	}
	for ctx.Err() == nil {
		slog.Debug("follow the inbox", "error", w.watchInbox(ctx, tray))
		time.Sleep(2 * time.Second) // the page says that the engine is away
	}
}

func (w *Window) watchInbox(ctx context.Context, tray *tray) error {
	listing, err := api.Call(ctx, w.client, api.List, router.ListRequest{
		All: true, States: append([]task.State{task.Queued, task.Running, task.Checking}, needsYou...), Limit: 10_000,
	})
	// open holds the tasks that are under way or need the user.
	open := map[task.ID]task.State{}
	for _, row := range listing.Tasks {
		open[row.ID] = row.State
	}
	for news, shown := (router.News{Timeline: router.Timeline{Cursor: listing.Cursor}}), -1; err == nil; {
		for _, row := range news.Tasks {
			if row.Parent != "" {
				continue
			}
			// A task that comes back from being over does so by the user's own undo.
			if before, known := open[row.ID]; before != row.State && (before.Live() || !known && time.Since(row.Created) < time.Minute) {
				w.announce(ctx, row)
			}
			if open[row.ID] = row.State; !row.State.UnderWay() && !slices.Contains(needsYou, row.State) {
				delete(open, row.ID)
			}
		}
		count := 0
		for _, state := range open {
			if !state.UnderWay() {
				count++
			}
		}
		if count != shown {
			shown = count
			tray.show(count, w.language(ctx))
		}
		news, err = api.Call(ctx, w.client, api.Watch, router.WatchRequest{After: news.Cursor})
	}
	return err
}

func (w *Window) announce(ctx context.Context, row task.Row) {
	title, worthIt := announcements[row.State]
	if !worthIt || w.focused.Load() && !w.hidden.Load() {
		return
	}
	body := row.Title
	if runtime.GOOS == "linux" {
		body = html.EscapeString(body) // notification servers there read markup
	}
	err := shell.SendNotification(ctx, shell.NotificationOptions{ID: string(row.ID), Title: title.In(w.language(ctx)), Body: body})
	slog.Debug("notify", "error", err)
}

func (w *Window) language(ctx context.Context) string {
	chosen := ""
	if settings, err := api.Call(ctx, w.client, api.Settings, router.RepoRequest{}); err == nil {
		chosen = settings.User.Language
	}
	return cmp.Or(chosen, host.Language(os.Environ()))
}
