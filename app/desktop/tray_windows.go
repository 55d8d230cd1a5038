package desktop

import (
	"runtime"

	"fyne.io/systray"
)

// runTray gives the icon a thread of its own, since its messages go to the thread that made it.
func runTray(ready func()) (stop func(), started bool) {
	go func() {
		runtime.LockOSThread()
		systray.Run(ready, nil)
	}()
	return systray.Quit, true
}

func trayHosted() bool { return true }
