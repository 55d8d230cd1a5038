package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"sync"

	"troika/app/home"
	"troika/router"
)

// Unreachable is the code of a call that the engine did not answer.
const Unreachable router.Code = "unreachable"

// Client calls the user's engine, and starts it when none is running.
type Client struct {
	home   home.Home
	caller router.Caller
	// program is the troika CLI, which is also the engine. With none, no engine is started.
	program string

	mu   sync.Mutex
	link *link
}

// link is a way to one engine.
type link struct {
	Contact
	http *http.Client
}

// NewClient returns a client that speaks for caller. A caller with no Env gets
// the login shell's. program is the path of the CLI, or empty never to start an engine.
func NewClient(at home.Home, caller router.Caller, program string) *Client {
	return &Client{home: at, caller: caller, program: program}
}

// Call performs an operation. A refusal is a *router.Error.
func Call[Params, Result any](ctx context.Context, c *Client, op Op[Params, Result], params Params) (Result, error) {
	var result Result
	err := c.exchange(ctx, op.Name, params, func(response *http.Response) error {
		return json.NewDecoder(response.Body).Decode(&result)
	})
	return result, err
}

// Raw performs an operation by name, for a client that passes JSON through.
func (c *Client) Raw(ctx context.Context, name string, params json.RawMessage) (result json.RawMessage, err error) {
	return Call(ctx, c, Op[json.RawMessage, json.RawMessage]{name}, params)
}

// Copy performs an operation whose result is bytes.
func Copy[Params any](ctx context.Context, c *Client, op Stream[Params], params Params, out io.Writer) error {
	return c.exchange(ctx, op.Name, params, func(response *http.Response) error {
		_, err := io.Copy(out, response.Body)
		if unwritten, ok := errors.AsType[*fs.PathError](err); ok {
			return router.Errorf(router.Refused, "%v", unwritten) // the fault is the output's, not the engine's
		} else if err != nil {
			return err
		}
		if failure := response.Trailer.Get(errorTrailer); failure != "" {
			return readError([]byte(failure))
		}
		return nil
	})
}

func (c *Client) exchange(ctx context.Context, name string, params any, read func(*http.Response) error) error {
	body, err := json.Marshal(envelope[any]{c.caller, params})
	if err != nil {
		return err
	}
	for retried := false; ; retried = true {
		to, err := c.connect(ctx)
		if err != nil {
			return err
		}
		err = to.post(ctx, name, body, read)
		if _, refused := errors.AsType[*router.Error](err); err == nil || refused || ctx.Err() != nil {
			return err
		}
		c.drop(to)
		// Only a request that never reached the engine is safe to send again.
		if failed, ok := errors.AsType[*net.OpError](err); !ok || failed.Op != "dial" || retried {
			return router.Errorf(Unreachable, "the engine went away; `troika show` says where the task stands, and %s says why", c.home.Log())
		}
	}
}

func (c *Client) drop(gone *link) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if gone.http.CloseIdleConnections(); c.link == gone {
		c.link = nil
	}
}

func newLink(contact Contact) *link {
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", contact.Socket)
	}
	// A kept connection to an engine that has gone fails too late to be sent again.
	return &link{contact, &http.Client{Transport: &http.Transport{DialContext: dial, DisableKeepAlives: true, DisableCompression: true}}}
}

func (l *link) post(ctx context.Context, name string, body []byte, read func(*http.Response) error) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://troika/v1/"+name, bytes.NewReader(body))
	if err != nil {
		return router.Errorf(router.Invalid, "%q is not an operation", name)
	}
	request.Header.Set("Authorization", "Bearer "+l.Token)
	response, err := l.http.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
		return read(response)
	case http.StatusUnauthorized:
		// A new engine has the old one's socket, and has done nothing with the request.
		return &net.OpError{Op: "dial", Net: "unix", Err: errors.New("the token is out of date")}
	case http.StatusNotFound:
		return router.Errorf(router.Invalid, "the running engine (%s) does not know %q; `troika stop` lets a newer one start", l.Version, name)
	}
	failure, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	return readError(failure)
}

func readError(encoded []byte) error {
	var failure router.Error
	if err := json.Unmarshal(encoded, &failure); err != nil {
		return fmt.Errorf("read the engine's answer: %w", err)
	}
	return &failure
}
