//go:build !darwin

package desktop

import (
	"fyne.io/systray"

	"troika/bridges/host"
)

// tray is the icon with the count of what needs the user.
type tray struct {
	// ready closes once the menu is there. It is nil where there can be no tray.
	ready      chan struct{}
	open, quit *systray.MenuItem
	stop       func()
}

func startTray(w *Window) *tray {
	t := &tray{ready: make(chan struct{})}
	stop, started := runTray(func() {
		systray.SetIcon(trayIcon(0))
		systray.SetOnTapped(func() { w.raise("") })
		t.open, t.quit = systray.AddMenuItem("Troika", ""), systray.AddMenuItem("Quit", "")
		close(t.ready)
		go func() {
			for {
				select {
				case <-t.open.ClickedCh:
					w.raise("")
				case <-t.quit.ClickedCh:
					w.quit()
				}
			}
		}()
	})
	if !started {
		return &tray{stop: func() {}}
	}
	t.stop = stop
	return t
}

// shown reports whether the user can see the icon, so that the window may hide behind it.
func (t *tray) shown() bool { return t.ready != nil && trayHosted() }

func (t *tray) show(count int, language string) {
	if t.ready == nil {
		return
	}
	<-t.ready
	title := "Troika"
	if count > 0 {
		title = host.Phrase{"Troika: %d waiting for you", "Troika：%d 项需要你"}.In(language, count)
	}
	systray.SetIcon(trayIcon(count))
	systray.SetTitle(title)
	systray.SetTooltip(title)
	t.open.SetTitle(host.Phrase{"Open Troika", "打开 Troika"}.In(language))
	t.quit.SetTitle(host.Phrase{"Quit (tasks go on)", "退出（任务继续运行）"}.In(language))
}
