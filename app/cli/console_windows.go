package cli

import "golang.org/x/sys/windows"

// enableEscapes has the console take ANSI sequences, and reports whether it does.
func enableEscapes() bool {
	var mode uint32
	return windows.GetConsoleMode(windows.Stdout, &mode) == nil &&
		windows.SetConsoleMode(windows.Stdout, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
