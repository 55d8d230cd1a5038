package desktop

import (
	"fyne.io/systray"
	"github.com/godbus/dbus/v5"
)

// runTray offers the icon on the session bus. With no bus there is no tray, and the library would panic on leaving.
func runTray(ready func()) (stop func(), started bool) {
	if _, err := dbus.SessionBus(); err != nil {
		return nil, false
	}
	start, stop := systray.RunWithExternalLoop(ready, nil)
	start()
	return stop, true
}

// trayHosted reports whether something on the desktop draws tray icons. GNOME without an extension does not.
func trayHosted() (hosted bool) {
	bus, err := dbus.SessionBus()
	return err == nil && bus.BusObject().Call("org.freedesktop.DBus.NameHasOwner", 0, "org.kde.StatusNotifierWatcher").Store(&hosted) == nil && hosted
}
