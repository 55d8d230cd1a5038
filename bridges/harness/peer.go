package harness

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"sync"
)

// ErrUnknownMethod is a Handler's answer to a request that it does not know.
var ErrUnknownMethod = &RemoteError{Code: -32601, Message: "method not found"}

// RemoteError is the error member of a response.
type RemoteError struct {
	Code    int             `json:"code"`
	Message string          `json:"message"`
	Data    json.RawMessage `json:"data,omitempty"`
}

func (e *RemoteError) Error() string { return e.Message }

// Handler takes what a harness sends unasked.
type Handler interface {
	// Notified is called in order, on the reading goroutine, so it must not Call.
	Notified(method string, params json.RawMessage)
	// Requested is called on a goroutine of its own. ctx ends with the Peer.
	Requested(ctx context.Context, method string, params json.RawMessage) (result any, err error)
}

// Peer speaks JSON-RPC without the jsonrpc member. The ids of the two sides
// overlap, so a request is told from a response by its method.
type Peer struct {
	child   *Child
	handler Handler
	// done is closed when the harness's messages have ended.
	done     chan struct{}
	requests sync.WaitGroup
	cancel   context.CancelFunc

	mu      sync.Mutex
	lastID  int
	waiting map[string]chan incoming
}

type incoming struct {
	ID     json.RawMessage
	Method string
	Params json.RawMessage
	Result json.RawMessage
	Error  *RemoteError
}

type outgoing struct {
	ID     json.RawMessage `json:"id,omitempty"`
	Method string          `json:"method,omitempty"`
	Params any             `json:"params,omitempty"`
	Result any             `json:"result,omitempty"`
	Error  *RemoteError    `json:"error,omitempty"`
}

func newPeer(child *Child, handler Handler) *Peer {
	return &Peer{child: child, handler: handler, done: make(chan struct{}), waiting: map[string]chan incoming{}}
}

// listen starts reading. It is a step of its own, since a Handler may use the Peer at once.
func (p *Peer) listen(ctx context.Context) {
	ctx, p.cancel = context.WithCancel(ctx)
	go p.read(ctx)
}

// Err explains a harness that has gone before its answer.
func (p *Peer) Err() error { return p.child.Died() }

// close ends the harness. No Handler method runs after it returns.
func (p *Peer) close() {
	p.cancel()
	p.child.CloseAfter(p.done)
	p.requests.Wait()
}

// Notify sends a message that has no response.
func (p *Peer) Notify(method string, params any) error {
	return p.child.Send(outgoing{Method: method, Params: params})
}

// Call sends a request and decodes its result into result, which may be nil.
func (p *Peer) Call(ctx context.Context, method string, params, result any) error {
	response := make(chan incoming, 1)
	p.mu.Lock()
	p.lastID++
	id := strconv.Itoa(p.lastID)
	p.waiting[id] = response
	p.mu.Unlock()
	// A failed write means that the harness is gone, which the reader finds too.
	go p.child.Send(outgoing{ID: json.RawMessage(id), Method: method, Params: params}) //nolint:errcheck // See above.

	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-p.done:
		if len(response) == 0 {
			return p.Err()
		}
		return (<-response).decode(method, result)
	case message := <-response:
		return message.decode(method, result)
	}
}

func (m incoming) decode(method string, result any) error {
	var err error
	if m.Error != nil {
		err = m.Error
	} else if result != nil {
		err = json.Unmarshal(m.Result, result)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", method, err)
	}
	return nil
}

func (p *Peer) read(ctx context.Context) {
	defer close(p.done)
	defer p.cancel()
	for message := range Messages[incoming](p.child) {
		switch {
		case message.Method == "":
			p.mu.Lock()
			if response, ok := p.waiting[string(message.ID)]; ok {
				delete(p.waiting, string(message.ID))
				response <- *message
			}
			p.mu.Unlock()
		case message.ID == nil:
			p.handler.Notified(message.Method, message.Params)
		default:
			p.requests.Go(func() { p.answer(ctx, *message) })
		}
	}
}

func (p *Peer) answer(ctx context.Context, request incoming) {
	result, err := p.handler.Requested(ctx, request.Method, request.Params)
	if ctx.Err() != nil {
		// The run is stopping. An answer now would be recorded as the user's refusal.
		return
	}
	response := outgoing{ID: request.ID, Result: result}
	if remote, ok := errors.AsType[*RemoteError](err); ok {
		response.Result, response.Error = nil, remote
	} else if err != nil {
		response.Result, response.Error = nil, &RemoteError{Code: -32603, Message: err.Error()}
	}
	_ = p.child.Send(response)
}
