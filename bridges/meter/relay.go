package meter

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"sync"
	"time"
)

const (
	loopback    = "127.0.0.1:0"
	dialTimeout = 30 * time.Second
)

// relay is the serving and forwarding that a Meter and a Gateway share.
type relay struct {
	proxy     *httputil.ReverseProxy
	transport *http.Transport
	// ctx ends at Close, and with it every request and tunnel.
	ctx     context.Context
	cancel  context.CancelFunc
	servers []*http.Server
	// serving is read-held by each request, so that Close can wait for them.
	serving sync.RWMutex
}

func newRelay(choose func(*http.Request) (*url.URL, error), proxy *httputil.ReverseProxy) *relay {
	transport := &http.Transport{
		Proxy:               choose,
		DialContext:         (&net.Dialer{Timeout: dialTimeout}).DialContext,
		TLSHandshakeTimeout: dialTimeout,
		IdleConnTimeout:     90 * time.Second,
		MaxIdleConnsPerHost: 8,
		ForceAttemptHTTP2:   true,
		DisableCompression:  true,
	}
	proxy.Transport, proxy.FlushInterval, proxy.ErrorLog = transport, -1, log.New(io.Discard, "", 0)
	ctx, cancel := context.WithCancel(context.Background())
	return &relay{proxy: proxy, transport: transport, ctx: ctx, cancel: cancel}
}

// listen serves handle on address and returns the address that it got.
func (r *relay) listen(network, address string, handle http.HandlerFunc) (string, error) {
	listener, err := net.Listen(network, address)
	if err != nil {
		return "", err
	}
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			r.serving.RLock()
			defer r.serving.RUnlock()
			handle(w, request)
		}),
		BaseContext:       func(net.Listener) context.Context { return r.ctx },
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          r.proxy.ErrorLog,
	}
	r.servers = append(r.servers, server)
	go func() { _ = server.Serve(listener) }()
	return listener.Addr().String(), nil
}

func (r *relay) forward(w http.ResponseWriter, request *http.Request) {
	// Without this, a reply that starts early closes the request body under the transport.
	_ = http.NewResponseController(w).EnableFullDuplex()
	r.proxy.ServeHTTP(w, request)
}

// Close cuts what is under way and returns once all of it has been counted. It
// may be repeated, but not called from a callback.
func (r *relay) Close() {
	r.cancel()
	for _, server := range r.servers {
		_ = server.Close()
	}
	r.serving.Lock()
	defer r.serving.Unlock()
	r.transport.CloseIdleConnections()
}
