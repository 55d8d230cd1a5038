// Package desktop is the Wails shell around the frontend: the window, the tray and notifications.
package desktop

import (
	"context"
	_ "embed" // for the icon
	"errors"
	"os"
	"os/signal"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/wailsapp/wails/v2"
	"github.com/wailsapp/wails/v2/pkg/options"
	"github.com/wailsapp/wails/v2/pkg/options/assetserver"
	"github.com/wailsapp/wails/v2/pkg/options/linux"
	"github.com/wailsapp/wails/v2/pkg/options/mac"
	shell "github.com/wailsapp/wails/v2/pkg/runtime"

	"troika/app/api"
	"troika/app/home"
	"troika/app/web"
	"troika/frontend"
	"troika/router"
)

//go:embed icon.png
var iconPNG []byte

// Run shows the window until the user quits. If one is already open, it raises that one and returns.
func Run(background bool) error {
	if runtime.GOOS == "linux" && os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") == "" {
		return errors.New("there is no display; `troika web` serves the same pages to a browser")
	}
	assets, err := frontend.Assets()
	if err != nil {
		return err
	}
	at, err := home.Find()
	if err != nil {
		return err
	}
	engine, err := home.Sibling("troika")
	if err != nil {
		return err
	}
	summons, release, err := claimInstance(at, background)
	if summons == nil {
		return err
	}
	defer release()

	// With no environment of its own, the window's tasks get the login shell's.
	w := &Window{client: api.NewClient(at, router.Caller{Who: home.User(), Via: "window"}, engine), ready: make(chan struct{})}
	tray := startTray(w)
	defer tray.stop()
	// Wails takes a signal for a click on the close button, which would only hide the window.
	signalled, stopListening := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stopListening()
	defer context.AfterFunc(signalled, w.quit)()
	stays := tray.shown() || runtime.GOOS == "darwin" // there, the Dock brings it back
	return wails.Run(&options.App{
		Title: "Troika", Width: 1280, Height: 800, MinWidth: 760, MinHeight: 480,
		StartHidden: background && stays, HideWindowOnClose: runtime.GOOS == "darwin",
		AssetServer: &assetserver.Options{Handler: web.Assets(assets)},
		Bind:        []any{w},
		// The web view's menu is the only way to cut and paste with a mouse.
		EnableDefaultContextMenu: true,
		OnStartup: func(ctx context.Context) {
			w.ctx = ctx
			close(w.ready)
			go w.followInbox(tray)
			go func() {
				for range summons {
					w.raise("")
				}
			}()
		},
		OnBeforeClose: func(ctx context.Context) (prevent bool) {
			// Asked anew each time: a window hidden in a tray that has gone could never be found.
			if prevent = !w.quitting.Load() && tray.shown(); prevent {
				w.hidden.Store(true)
				shell.WindowHide(ctx)
			}
			return prevent
		},
		Linux: &linux.Options{Icon: iconPNG, ProgramName: "troika", WebviewGpuPolicy: linux.WebviewGpuPolicyNever},
		Mac:   &mac.Options{About: &mac.AboutInfo{Title: "Troika", Message: "Version " + api.Version, Icon: iconPNG}},
	})
}

// Window is what the page can call. frontend/src/lib/host.ts is its other half.
type Window struct {
	client *api.Client
	// ctx is Wails's, set before ready closes.
	ctx   context.Context
	ready chan struct{}
	// focused is the page's word, which may come late. hidden, for a window in the tray, overrules it.
	focused, hidden atomic.Bool
	quitting        atomic.Bool
	// calls holds the context.CancelFunc of each call under way, by its id.
	calls sync.Map
}

// Call performs an operation of the engine. It takes and returns JSON.
func (w *Window) Call(id, op, params string) string {
	ctx, cancel := context.WithCancel(context.Background())
	w.calls.Store(id, cancel)
	defer w.Cancel(id)
	return string(web.Relay(ctx, w.client, op, []byte(params)))
}

// Cancel ends the call with this id, if it is under way.
func (w *Window) Cancel(id string) {
	stored, _ := w.calls.LoadAndDelete(id)
	if cancel, ok := stored.(context.CancelFunc); ok {
		cancel()
	}
}

// PickFolder shows the system's folder dialog, and returns "" when it is dismissed.
func (w *Window) PickFolder(title string) (string, error) {
	return shell.OpenDirectoryDialog(w.context(), shell.OpenDialogOptions{Title: title})
}

// SetFocused tells whether the user is looking at the window, and so needs no notification.
func (w *Window) SetFocused(focused bool) { w.focused.Store(focused) }

func (w *Window) context() context.Context {
	<-w.ready
	return w.ctx
}

// raise brings the window to the front, on a task if one is given.
func (w *Window) raise(task string) {
	ctx := w.context()
	w.hidden.Store(false)
	shell.WindowShow(ctx)
	shell.WindowUnminimise(ctx)
	if task != "" {
		shell.EventsEmit(ctx, "open-task", task)
	}
}

func (w *Window) quit() {
	w.quitting.Store(true)
	shell.Quit(w.context())
}
