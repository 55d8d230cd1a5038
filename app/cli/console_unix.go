//go:build unix

package cli

import (
	"bufio"
	"context"
	"errors"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

func enableEscapes() bool { return true }

var keyboard = sync.OnceValue(func() *bufio.Reader { return bufio.NewReader(os.Stdin) })

// nextLine returns the next line typed, or ctx's error. It asks the system last, so a line
// that is there when ctx ends is returned, however late this process gets to run.
func nextLine(ctx context.Context) (string, error) {
	for keyboard().Buffered() == 0 {
		over := ctx.Err()
		var stdin unix.FdSet
		stdin.Set(unix.Stdin)
		// macOS cannot poll a terminal.
		ready, err := unix.Select(1, &stdin, nil, nil, new(unix.NsecToTimeval(int64(pastePause/2))))
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return "", err
		case ready > 0:
			return keyboard().ReadString('\n')
		case over != nil:
			return "", over
		}
	}
	return keyboard().ReadString('\n')
}
