package acp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"

	sdk "github.com/coder/acp-go-sdk"

	"troika/bridges/harness"
)

// maxRequest is the longest line that the SDK takes without hanging up.
const maxRequest = 10<<20 - 1

// errHungUp is the end of the agent's output before the answer to a request.
var errHungUp = errors.New("the agent hung up")

// link is the connection to a running agent.
type link struct {
	*sdk.Connection
	// drained is closed when the agent's output has ended.
	drained chan struct{}
}

// connect starts reading from child. Updates are taken on the reading goroutine:
// the SDK would queue them, and hang up on a replayed history or one large diff.
func (c *conversation) connect(child *harness.Child) {
	reader, writer := io.Pipe()
	c.link = &link{Connection: sdk.NewConnection(c.handle, unfailing{child.Stdin()}, reader), drained: make(chan struct{})}
	c.link.SetLogger(slog.New(slog.DiscardHandler))
	go func() {
		<-c.link.Done()
		reader.Close()
	}()
	go func() {
		defer close(c.link.drained)
		defer writer.Close()
		for message, line := range harness.Messages[notification[update]](child) {
			switch {
			case message.Method == sdk.ClientMethodSessionUpdate:
				c.update(message.Params.SessionID, message.Params.Update, line)
			case len(line) >= maxRequest:
				c.account.stop(fmt.Errorf("%s sent a request of over 10 MiB: have it change so large a file by a command, with `troika reply`", c.Profile.Title))
			default:
				_, _ = writer.Write(line)
				_, _ = writer.Write([]byte("\n"))
			}
		}
	}()
}

// unfailing hides a failed write. The agent is gone then, and the end of its output says why.
type unfailing struct{ io.Writer }

func (u unfailing) Write(data []byte) (int, error) {
	_, _ = u.Writer.Write(data)
	return len(data), nil
}

// request sends a request and waits for its result, even if the agent has stopped reading.
func request[T any](ctx context.Context, l *link, method string, params any) (T, error) {
	type outcome struct {
		result T
		err    error
	}
	done := make(chan outcome, 1)
	go func() {
		result, err := sdk.SendRequest[T](l.Connection, context.Background(), method, params)
		// The SDK words the end of the connection as if the agent had answered so.
		if own, ok := errors.AsType[*sdk.RequestError](err); ok && bytes.Contains(own.Data, []byte("peer disconnected")) {
			err = errHungUp
		}
		done <- outcome{result, err}
	}()
	select {
	case o := <-done:
		return o.result, o.err
	case <-ctx.Done():
		var none T
		return none, context.Cause(ctx)
	}
}
