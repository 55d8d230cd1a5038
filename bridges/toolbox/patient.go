package toolbox

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// lastAnswers is how long calls may go on after the client's input has ended.
const lastAnswers = 30 * time.Second

// patient holds back the end of a client's input until its requests are answered.
// The SDK would drop them, and a script that pipes some in would get nothing.
type patient struct{ mcp.Transport }

func (p patient) Connect(ctx context.Context) (mcp.Connection, error) {
	inner, err := p.Transport.Connect(ctx)
	return &patientConnection{Connection: inner, life: ctx}, err
}

type patientConnection struct {
	mcp.Connection
	life context.Context
	// unanswered maps a request's id to a channel that its answer closes.
	unanswered sync.Map
}

func (c *patientConnection) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	// A subscription is a request that is never answered.
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() && request.Method != "subscriptions/listen" {
		c.unanswered.Store(request.ID, make(chan struct{}))
	}
	if errors.Is(err, io.EOF) {
		waiting, cancel := context.WithTimeout(c.life, lastAnswers)
		defer cancel()
		for _, answered := range c.unanswered.Range {
			select {
			case <-answered.(chan struct{}):
			case <-waiting.Done():
			}
		}
	}
	return message, err
}

func (c *patientConnection) Write(ctx context.Context, message jsonrpc.Message) error {
	if response, ok := message.(*jsonrpc.Response); ok {
		defer c.settle(response.ID)
	}
	return c.Connection.Write(ctx, message)
}

// DropResponse is how the SDK says that a cancelled request gets no answer.
func (c *patientConnection) DropResponse(id jsonrpc.ID) {
	if inner, ok := c.Connection.(interface{ DropResponse(jsonrpc.ID) }); ok {
		inner.DropResponse(id)
	}
	c.settle(id)
}

func (c *patientConnection) settle(id jsonrpc.ID) {
	if answered, ok := c.unanswered.LoadAndDelete(id); ok {
		close(answered.(chan struct{}))
	}
}
