package meter

import (
	"cmp"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"

	"troika/router/task"
)

// GatewayOptions configure a Gateway.
type GatewayOptions struct {
	// Allow lists the only hosts that may be reached: example.com, *.example.com
	// or example.com:8080. When it is nil, every host may be.
	Allow []string
	// Socket is a Unix socket to listen on too, for a sandbox with no network of its own.
	Socket string
	// Proxy chooses the user's proxy for a request. Nil goes direct.
	Proxy func(*http.Request) (*url.URL, error)
}

// Gateway is a forward proxy that records where a task's traffic goes. It passes
// TLS through untouched, so it knows hosts and sizes but not content.
type Gateway struct {
	// URL is the value for HTTP_PROXY and HTTPS_PROXY.
	URL string

	allowed allowList
	mu      sync.Mutex
	// meter is the address of the run's own Meter. What passes to it is recorded when it goes on.
	meter string
	sent  map[destination]*atomic.Int64
	*relay
}

type destination struct {
	host    string
	blocked bool
}

// StartGateway opens a Gateway on a free loopback port.
func StartGateway(options GatewayOptions) (*Gateway, error) {
	allowed, err := parseAllowList(options.Allow)
	if err != nil {
		return nil, err
	}
	g := &Gateway{allowed: allowed, sent: map[destination]*atomic.Int64{}}
	g.relay = newRelay(options.Proxy, &httputil.ReverseProxy{
		Rewrite:      func(r *httputil.ProxyRequest) { r.Out.URL.RawQuery = r.In.URL.RawQuery },
		ErrorHandler: badGateway,
	})
	address, err := g.listen("tcp", loopback, g.serve)
	if err == nil && options.Socket != "" {
		_, err = g.listen("unix", options.Socket, g.serve)
	}
	if err != nil {
		g.Close()
		return nil, fmt.Errorf("start the network gateway: %w", err)
	}
	g.URL = "http://" + address
	return g, nil
}

// Traffic returns what has been sent so far, the most first. A blocked host got nothing.
func (g *Gateway) Traffic() []task.Traffic {
	g.mu.Lock()
	defer g.mu.Unlock()
	var traffic []task.Traffic
	for to, sent := range g.sent {
		traffic = append(traffic, task.Traffic{Host: to.host, Sent: sent.Load(), Blocked: to.blocked})
	}
	slices.SortFunc(traffic, func(a, b task.Traffic) int {
		return cmp.Or(cmp.Compare(b.Sent, a.Sent), cmp.Compare(a.Host, b.Host))
	})
	return traffic
}

func (g *Gateway) serve(w http.ResponseWriter, r *http.Request) {
	host, port := hostAndPort(r.URL)
	if host == "" {
		http.Error(w, "This is Troika's network gateway. Use it as a proxy.", http.StatusBadRequest)
		return
	}
	sent, blocked := g.record(host, port)
	switch {
	case blocked:
		http.Error(w, fmt.Sprintf("Troika blocked %s. To reach it, add it to the adapter's network.allow.", host), http.StatusForbidden)
	case r.Method == http.MethodConnect:
		g.tunnel(w, r, sent)
	default:
		head, _ := httputil.DumpRequest(r, false)
		sent.Add(int64(len(head)))
		r.Body = countedBody{r.Body, sent}
		g.forward(w, r)
	}
}

// record returns the count of bytes sent to a host, and whether it is blocked.
func (g *Gateway) record(host, port string) (sent *atomic.Int64, blocked bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if net.JoinHostPort(host, port) == g.meter {
		return new(atomic.Int64), false
	}
	to := destination{host, !g.allowed.admits(host, port)}
	if g.sent[to] == nil {
		g.sent[to] = new(atomic.Int64)
	}
	return g.sent[to], to.blocked
}

// leadTo opens the way to a Meter.
func (g *Gateway) leadTo(m *Meter) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.meter = m.address
}

func badGateway(w http.ResponseWriter, r *http.Request, err error) {
	http.Error(w, fmt.Sprintf("Troika could not reach %s: %v", r.URL.Host, err), http.StatusBadGateway)
}

type countedBody struct {
	io.ReadCloser
	count *atomic.Int64
}

func (c countedBody) Read(p []byte) (int, error) {
	n, err := c.ReadCloser.Read(p)
	c.count.Add(int64(n))
	return n, err
}
