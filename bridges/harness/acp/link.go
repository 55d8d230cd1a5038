package acp

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"troika/bridges/harness"
)

// link is the connection to a running agent.
type link struct {
	*sdk.Connection
	child *harness.Child
	// drained is closed when the agent's output has ended.
	drained chan struct{}
}

// connect starts reading from child. Updates go to update on the reading goroutine:
// the SDK would queue them, and hang up on a replayed history or one large diff.
func connect(child *harness.Child, update func(session string, update json.RawMessage), handle sdk.MethodHandler) *link {
	reader, writer := io.Pipe()
	l := &link{Connection: sdk.NewConnection(handle, child.Stdin(), reader), child: child, drained: make(chan struct{})}
	l.SetLogger(slog.New(slog.DiscardHandler))
	go func() {
		<-l.Done()
		reader.Close()
	}()
	go func() {
		defer close(l.drained)
		defer writer.Close()
		for line := range child.Messages() {
			var message struct {
				Method string
				Params struct {
					SessionID string
					Update    json.RawMessage
				}
			}
			if json.Unmarshal(line, &message); message.Method == sdk.ClientMethodSessionUpdate { //nolint:errcheck // Any other shape is the SDK's to judge.
				update(message.Params.SessionID, message.Params.Update)
				continue
			}
			_, _ = writer.Write(line)
			_, _ = writer.Write([]byte("\n"))
		}
	}()
	return l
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

// hungUp reports whether the agent's side of the connection has ended.
func (l *link) hungUp() bool {
	select {
	case <-l.Done():
		return true
	default:
		return false
	}
}

// close ends the agent. No update arrives after it returns.
func (l *link) close() {
	defer time.AfterFunc(harness.Grace, l.child.Stop).Stop()
	l.child.Stdin().Close()
	<-l.drained
	l.child.Close()
}
