package desktop

// tray is absent on macOS, where the Dock keeps a closed window and the tray library fights Wails for the main thread.
type tray struct{}

func startTray(*Window) *tray { return &tray{} }

func (*tray) stop()            {}
func (*tray) shown() bool      { return false }
func (*tray) show(int, string) {}
