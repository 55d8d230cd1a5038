package toolbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"troika/bridges/harness"
	"troika/worktree/sandbox"
)

const (
	// searchPatience is how long after a server's start a search still waits for it.
	searchPatience = 20 * time.Second
	// probePatience is how long a server that has missed a deadline gets to show that it is alive.
	probePatience = 3 * time.Second
	mostTools     = 2000
	// lastWithHandshake is the newest version of MCP that opens with initialize.
	lastWithHandshake = "2025-11-25"
)

// link is one life of a server.
type link struct {
	*server
	life  context.Context
	end   context.CancelCauseFunc
	begun time.Time
	// ready is closed once session is set and the tools are listed. worked says so too.
	ready   chan struct{}
	worked  atomic.Bool
	session *mcp.ClientSession
	// process is nil for a server on HTTP.
	process *sandbox.Process

	listing sync.Mutex
	listed  []tool
	changed atomic.Bool
}

func newLink(s *server) *link {
	l := &link{server: s, begun: time.Now(), ready: make(chan struct{})}
	l.life, l.end = context.WithCancelCause(s.box.life)
	return l
}

// run starts the server, and returns when nothing of it is left.
func (l *link) run() {
	late := time.AfterFunc(l.timeout(), func() {
		l.end(fmt.Errorf("the server %s did not start within %s; mcp_servers.%[1]s.timeout sets the limit", l.name, l.timeout()))
	})
	err := l.open()
	if late.Stop(); err == nil {
		l.worked.Store(true)
		close(l.ready)
		err = l.session.Wait()
	}
	l.end(l.death(err))
}

// open tries the older opening first, since many servers hang or exit on a request that
// they do not know. One that has only the newer opening refuses, and is started again.
func (l *link) open() error {
	err := l.greet(lastWithHandshake)
	if refused(err) {
		if l.process != nil {
			l.process.Stop()
		}
		err = l.greet("")
	}
	if err != nil {
		return err
	}
	context.AfterFunc(l.life, func() { _ = l.session.Close() }) // it is being given up either way
	return l.list(l.life)
}

// greet opens a session. An empty version is the newest.
func (l *link) greet(version string) error {
	transport, err := l.transport()
	if err != nil {
		return err
	}
	client := mcp.NewClient(&mcp.Implementation{Name: Name, Version: "1"}, &mcp.ClientOptions{
		// With roots on offer, some servers would drop the folders that the user gave them.
		Capabilities:           &mcp.ClientCapabilities{},
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { l.changed.Store(true) },
	})
	l.session, err = client.Connect(l.life, transport, &mcp.ClientSessionOptions{ProtocolVersion: version})
	return err
}

// death stops what is left of the server, and says why it went.
func (l *link) death(err error) error {
	if l.process == nil {
		return fmt.Errorf("the server %s cannot be used: %w", l.name, cmp.Or(err, mcp.ErrConnectionClosed))
	}
	l.process.Stop()
	said := harness.Tail(l.box.lent.MaskKnown(l.process.Stderr()), 600)
	if said == "" && err != nil {
		said = err.Error()
	}
	why := cmp.Or(strings.TrimSpace(said+" "+sandbox.Explain(l.box.Policy, said)), "it gave no reason")
	return fmt.Errorf("the server %s exited with %d, and starts again on its next call: %s", l.name, l.process.Wait(), why)
}

func (l *link) list(ctx context.Context) error {
	var theirs []*mcp.Tool
	var offered []tool
	for each, err := range l.session.Tools(ctx, nil) {
		if err != nil {
			return err
		}
		if theirs, offered = append(theirs, each), append(offered, l.offer(each)); len(theirs) == mostTools {
			break
		}
	}
	l.rememberNames(theirs)
	l.listing.Lock()
	defer l.listing.Unlock()
	l.listed = offered
	return nil
}

func (l *link) await(ctx context.Context) error {
	select {
	case <-l.ready:
	case <-l.life.Done():
	case <-ctx.Done():
		if !l.worked.Load() {
			return context.Cause(ctx)
		}
	}
	return context.Cause(l.life)
}

func (l *link) tools(ctx context.Context) ([]tool, error) {
	if err := l.await(ctx); err != nil {
		return nil, err
	}
	if l.changed.Swap(false) {
		ctx, cancel := context.WithTimeout(l.life, probePatience)
		defer cancel()
		if l.list(ctx) != nil {
			l.changed.Store(true) // the old list serves until the next try
		}
	}
	l.listing.Lock()
	defer l.listing.Unlock()
	return l.listed, nil
}

// toolsSoon keeps one slow server from holding up a search of all.
func (l *link) toolsSoon(ctx context.Context) ([]tool, error) {
	ctx, cancel := context.WithDeadlineCause(ctx, l.begun.Add(searchPatience), fmt.Errorf("the server %s is still starting", l.name))
	defer cancel()
	return l.tools(ctx)
}

func (l *link) call(ctx context.Context, params *mcp.CallToolParams) (*mcp.CallToolResult, error) {
	if err := l.await(ctx); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(l.life, cancel)()
	judged := make(chan struct{})
	late := time.AfterFunc(l.timeout(), func() {
		defer close(judged)
		cancel()
		l.endIfHung()
	})
	result, err := l.session.CallTool(ctx, params)
	if !late.Stop() {
		<-judged
		return nil, fmt.Errorf("the server %s gave no answer within %s; mcp_servers.%[1]s.timeout sets the limit", l.name, l.timeout())
	}
	if err == nil || refused(err) {
		return result, err
	}
	if l.process == nil {
		return nil, cmp.Or(context.Cause(l.life), err)
	}
	// The connection has broken, and run is about to say why.
	select {
	case <-ctx.Done():
	case <-time.After(probePatience):
	}
	return nil, cmp.Or(context.Cause(l.life), err)
}

// endIfHung stops a server that answers nothing. One that is merely slow keeps its state.
func (l *link) endIfHung() {
	hung := time.AfterFunc(probePatience, func() { l.end(fmt.Errorf("the server %s hung and was stopped", l.name)) })
	defer hung.Stop()
	_ = l.session.Ping(l.life, nil) // a refusal is a sign of life too
}

// refused reports whether an error is the server's own answer.
func refused(err error) bool {
	_, ok := errors.AsType[*jsonrpc.Error](err)
	return ok && !errors.Is(err, mcp.ErrConnectionClosed)
}
