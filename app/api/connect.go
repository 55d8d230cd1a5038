package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/mod/semver"

	"troika/app/home"
	"troika/router"
)

const (
	// StartLimit leaves room for the recovery of many tasks.
	StartLimit = 2 * time.Minute
	// greetingLimit is longer than any process takes to die.
	greetingLimit = 5 * time.Second
	// largestLog is the size at which the engine's log is set aside for a new one.
	largestLog = 8 << 20
)

// ErrNoEngine is the error of a client that may not start an engine and found none.
var ErrNoEngine = router.Errorf(Unreachable, "no engine is running")

// Contact is how to reach an engine. Its file lies where no harness can read.
type Contact struct {
	Socket  string `json:"socket"`
	Token   string `json:"token"`
	PID     int    `json:"pid"`
	Version string `json:"version"`
	// Built orders two builds of one version.
	Built time.Time `json:"built"`
}

// ReadContact returns the contact that was last published.
func ReadContact(at home.Home) (contact Contact, err error) {
	data, err := os.ReadFile(at.Contact())
	if err == nil {
		err = json.Unmarshal(data, &contact)
	}
	return contact, err
}

// Reach returns the contact of an engine that answers.
func Reach(at home.Home) (Contact, bool) {
	contact, err := ReadContact(at)
	if err != nil {
		return contact, false
	}
	connection, err := net.Dial("unix", contact.Socket)
	if err != nil {
		return contact, false
	}
	defer connection.Close()
	// For a moment, the socket of an engine that was killed still takes connections. One that is only slow is there.
	_ = connection.SetDeadline(time.Now().Add(greetingLimit)) // the read reports a broken connection
	_, _ = io.WriteString(connection, "OPTIONS * HTTP/1.0\r\n\r\n")
	_, err = connection.Read(make([]byte, 1))
	return contact, err == nil || errors.Is(err, os.ErrDeadlineExceeded)
}

// BuiltAt returns when a program was written, or the zero time.
func BuiltAt(program string) time.Time {
	info, err := os.Stat(program)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

func (c *Client) connect(ctx context.Context) (*link, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.link != nil {
		return c.link, nil
	}
	contact, running := Reach(c.home)
	if !running && c.program == "" {
		return nil, ErrNoEngine
	}
	if !running || c.outdates(contact) && retire(ctx, contact) {
		var err error
		if contact, err = c.start(ctx, contact.Token); err != nil {
			return nil, err
		}
	}
	c.link = newLink(contact)
	return c.link, nil
}

func (c *Client) outdates(engine Contact) bool {
	return c.program != "" && cmp.Or(semver.Compare("v"+Version, "v"+engine.Version), BuiltAt(c.program).Compare(engine.Built)) > 0
}

// retire asks an idle engine to stop, and reports whether it will.
func retire(ctx context.Context, contact Contact) bool {
	const body = `{"caller":{"env":[]},"params":{"if_idle":true}}`
	return newLink(contact).post(ctx, Stop.Name, []byte(body), func(*http.Response) error { return nil }) == nil
}

// start runs an engine apart from this process, and waits until it listens or
// has given way to another. Of several started at once, the lock lets one live.
func (c *Client) start(ctx context.Context, oldToken string) (Contact, error) {
	log, err := openLog(c.home)
	if err != nil {
		return Contact{}, fmt.Errorf("the data folder cannot be written (%w); mend that, or set TROIKA_HOME to another", err)
	}
	defer log.Close()
	engine := exec.Command(c.program, "serve")
	engine.Dir, engine.Stdout, engine.Stderr, engine.SysProcAttr = c.home.Data, log, log, detached()
	if os.Getenv("TROIKA_HOME") != "" {
		engine.Env = append(os.Environ(), "TROIKA_HOME="+c.home.Data) // it may have been relative
	}
	if err := engine.Start(); err != nil {
		return Contact{}, fmt.Errorf("start the engine: %w", err)
	}
	exited := make(chan error, 1)
	go func() { exited <- engine.Wait() }()

	ctx, cancel := context.WithTimeoutCause(ctx, StartLimit, router.Errorf(Unreachable, "the engine did not start; see %s", c.home.Log()))
	defer cancel()
	for failed := false; ; {
		// Left behind, an engine that lost the lock would take over as soon as the winner is stopped.
		if contact, ok := Reach(c.home); ok && (failed || contact.Token != oldToken && contact.PID == engine.Process.Pid) {
			return contact, nil
		}
		if failed {
			return Contact{}, router.Errorf(Unreachable, "the engine did not start: %s", lastLine(c.home.Log()))
		}
		select {
		case <-ctx.Done():
			return Contact{}, context.Cause(ctx)
		case <-exited:
			failed = true
		case <-time.After(2 * time.Millisecond):
		}
	}
}

func openLog(at home.Home) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(at.Log()), 0o700); err != nil {
		return nil, err
	}
	if info, err := os.Stat(at.Log()); err == nil && info.Size() > largestLog {
		if err := os.Rename(at.Log(), at.Log()+".old"); err != nil && !errors.Is(err, os.ErrNotExist) {
			return nil, err
		}
	}
	return os.OpenFile(at.Log(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
}

func lastLine(path string) string {
	data, _ := os.ReadFile(path) // with no log there is only the path to give
	text := strings.TrimSpace(string(data))
	return cmp.Or(strings.TrimPrefix(text[strings.LastIndexByte(text, '\n')+1:], "troika: "), "see "+path)
}
