package meter

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"sync/atomic"

	"golang.org/x/net/proxy"
)

// tunnel answers CONNECT by copying bytes both ways until either side is done.
func (g *Gateway) tunnel(w http.ResponseWriter, r *http.Request, sent *atomic.Int64) {
	server, err := g.dial(net.JoinHostPort(hostAndPort(r.URL)))
	if err != nil {
		badGateway(w, r, err)
		return
	}
	defer server.Close()
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	defer context.AfterFunc(g.ctx, func() { client.Close(); server.Close() })()

	_, _ = io.WriteString(client, "HTTP/1.1 200 Connection established\r\n\r\n")
	go func() {
		_, _ = io.Copy(server, countedBody{io.NopCloser(buffered), sent})
		// A client that has finished sending may still wait for the reply.
		if half, ok := server.(interface{ CloseWrite() error }); ok {
			_ = half.CloseWrite()
		} else {
			server.Close()
		}
	}()
	_, _ = io.Copy(client, server)
}

// dial reaches address the way the user's proxy settings say, and no other way.
func (g *Gateway) dial(address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(g.ctx, dialTimeout)
	defer cancel()
	var via *url.URL
	if choose := g.transport.Proxy; choose != nil {
		var err error
		if via, err = choose(&http.Request{URL: &url.URL{Scheme: "https", Host: address}}); err != nil {
			return nil, err
		}
	}
	if via == nil {
		return g.transport.DialContext(ctx, "tcp", address)
	}
	conn, err := dialThrough(ctx, via, address)
	if err != nil {
		return nil, fmt.Errorf("proxy %s: %w", via.Host, err)
	}
	return conn, nil
}

func dialThrough(ctx context.Context, via *url.URL, address string) (net.Conn, error) {
	var conn net.Conn
	var err error
	switch via.Scheme {
	case "http":
		conn, err = new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(via.Hostname(), cmp.Or(via.Port(), "80")))
	case "https":
		conn, err = new(tls.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(via.Hostname(), cmp.Or(via.Port(), "443")))
	default:
		socks, err := proxy.FromURL(via, proxy.Direct)
		if err != nil {
			return nil, err
		}
		return socks.(proxy.ContextDialer).DialContext(ctx, "tcp", address)
	}
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	if err := connect(conn, via.User, address); err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

// connect asks the HTTP proxy at the other end of conn for a tunnel to address.
func connect(conn net.Conn, user *url.Userinfo, address string) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if user != nil {
		password, _ := user.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if err := request.Write(conn); err != nil {
		return err
	}
	reply, err := http.ReadResponse(bufio.NewReader(unbuffered{conn}), request) //nolint:bodyclose // the body is the tunnel
	if err != nil {
		return err
	}
	if reply.StatusCode != http.StatusOK {
		return fmt.Errorf("it answered %s", reply.Status)
	}
	return nil
}

// unbuffered reads a byte at a time, which leaves a server's greeting in the tunnel.
type unbuffered struct{ io.Reader }

func (u unbuffered) Read(p []byte) (int, error) { return u.Reader.Read(p[:1]) }
