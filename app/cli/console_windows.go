package cli

import (
	"bufio"
	"context"
	"io"
	"os"
	"sync"

	"golang.org/x/sys/windows"
)

// enableEscapes has the console take ANSI sequences, and reports whether it does.
func enableEscapes() bool {
	var mode uint32
	return windows.GetConsoleMode(windows.Stdout, &mode) == nil &&
		windows.SetConsoleMode(windows.Stdout, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}

// keyboard reads ahead, since a console cannot say whether a whole line is waiting.
var keyboard = sync.OnceValue(func() <-chan string {
	lines := make(chan string)
	go func() {
		defer close(lines)
		for input := bufio.NewScanner(os.Stdin); input.Scan(); {
			lines <- input.Text() + "\n"
		}
	}()
	return lines
})

// nextLine returns the next line typed, or ctx's error.
func nextLine(ctx context.Context) (string, error) {
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case line, open := <-keyboard():
		if !open {
			return "", io.EOF
		}
		return line, nil
	}
}
