package harness

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"sync"
	"time"

	"troika/router/run"
)

const (
	// maxMessage leaves room for an echoed brief with its images.
	maxMessage = 64 << 20
	// strayShown lines that are no message reach the timeline. After strayLimit
	// in a row the program is taken to be the wrong one.
	strayShown, strayLimit = 3, 1000
	// Grace is how long a harness has to wind up before it is stopped.
	Grace = 3 * time.Second
)

// Child is a running harness that speaks one JSON object a line.
type Child struct {
	run.Process
	title   string
	host    run.Host
	writing sync.Mutex
	// stray is the first line of the latest run of lines that were no message.
	stray string
	// overran says that a message past maxMessage ended the messages.
	overran bool
}

// Start starts a harness. The caller must Close or Stop it.
func Start(ctx context.Context, host run.Host, title string, command run.Command) (*Child, error) {
	process, err := host.Start(ctx, command)
	if err != nil {
		return nil, fmt.Errorf("start %s: %w", title, err)
	}
	return &Child{Process: process, title: title, host: host}, nil
}

// Send writes one message. It blocks while the harness does not read, until Stop.
func (c *Child) Send(message any) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	encoder := json.NewEncoder(c.Stdin())
	encoder.SetEscapeHTML(false)
	return encoder.Encode(message)
}

// Messages yields each JSON object that the harness prints, as a sign of life, until
// its output ends. A field of an unexpected type is left empty, and the rest is still
// read. With a message comes its line, which is valid only until the next is asked for.
func Messages[T any](c *Child) iter.Seq2[*T, []byte] {
	return func(yield func(*T, []byte) bool) {
		var total, inARow int
		for line := range Lines(c.Stdout(), maxMessage) {
			// The harness may be waiting for the answer to a message that was cut.
			if c.overran = len(line) == maxMessage && line[0] == '{'; c.overran {
				return
			}
			if line = bytes.TrimSpace(line); len(line) == 0 {
				continue
			}
			if message := new(T); line[0] == '{' && !malformed(json.Unmarshal(line, message)) {
				inARow, c.stray = 0, ""
				c.host.Alive()
				if !yield(message, line) {
					return
				}
				continue
			}
			shown := Line(string(line[:min(len(line), 4<<10)]))
			if inARow++; inARow == 1 {
				c.stray = Head(shown, 80)
			}
			if total++; total <= strayShown {
				c.host.Emit(run.Step{Kind: run.Noted, Text: c.title + " printed: " + shown})
			}
			if inARow == strayLimit {
				return
			}
		}
	}
}

func malformed(err error) bool { return errors.As(err, new(*json.SyntaxError)) }

// Died stops a harness whose messages ended before its answer, and says why they did.
func (c *Child) Died() error {
	c.Close()
	if c.overran {
		return fmt.Errorf("%s sent a message of over %d MiB: have it write so much to a file, with `troika reply`", c.title, maxMessage>>20)
	}
	said := Tail(c.Stderr(), 600)
	if failure := Classify(0, said+"\n"+c.stray); failure != nil {
		return Explain(c.title, failure)
	}
	switch {
	case c.stray != "":
		return fmt.Errorf("%s printed %q in place of an answer: check its version with `troika doctor`", c.title, c.stray)
	case said != "":
		return fmt.Errorf("%s exited with %d before it answered: %s", c.title, c.Wait(), said)
	}
	return fmt.Errorf("%s exited with %d and no answer: check it with `troika doctor --live`", c.title, c.Wait())
}

// Close ends the harness's input, gives it a moment to save its conversation,
// and returns when nothing of it is left.
func (c *Child) Close() {
	defer time.AfterFunc(Grace, c.Stop).Stop()
	c.Stdin().Close()
	go io.Copy(io.Discard, c.Stdout()) //nolint:errcheck // It only keeps a full pipe from blocking the exit.
	c.Wait()
	c.Stop()
}

// CloseAfter is Close for a harness whose Messages another goroutine reads. drained says when that has ended.
func (c *Child) CloseAfter(drained <-chan struct{}) {
	defer time.AfterFunc(Grace, c.Stop).Stop()
	c.Stdin().Close()
	<-drained
	c.Close()
}
