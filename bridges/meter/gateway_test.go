package meter

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/router/task"
)

// sites are a plain and a TLS server that answer with what they were sent.
type sites struct {
	plain, secure *httptest.Server
	reached       atomic.Int64
}

func newSites(t *testing.T) *sites {
	s := &sites{}
	echo := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.reached.Add(1)
		body, _ := io.ReadAll(r.Body)
		_, _ = w.Write(body)
	})
	s.plain, s.secure = httptest.NewServer(echo), httptest.NewTLSServer(echo)
	t.Cleanup(s.plain.Close)
	t.Cleanup(s.secure.Close)
	return s
}

// through trusts the TLS site's own certificate alone, so an interception would fail.
func (s *sites) through(t *testing.T, proxy string) *http.Transport {
	transport := s.secure.Client().Transport.(*http.Transport).Clone()
	transport.Proxy = via(t, proxy)
	t.Cleanup(transport.CloseIdleConnections)
	return transport
}

// echoes counts the sites that returned text.
func (s *sites) echoes(transport *http.Transport, text string) (count int) {
	for _, address := range []string{s.plain.URL, s.secure.URL} {
		reply, err := (&http.Client{Transport: transport}).Post(address, "text/plain", strings.NewReader(text))
		if err != nil {
			continue
		}
		if body, _ := io.ReadAll(reply.Body); string(body) == text {
			count++
		}
		reply.Body.Close()
	}
	return count
}

func startGateway(t *testing.T, options GatewayOptions) *Gateway {
	gateway, err := StartGateway(options)
	require.NoError(t, err)
	t.Cleanup(gateway.Close)
	return gateway
}

func TestGatewayRecordsHostsAndBytes(t *testing.T) {
	s, gateway := newSites(t), startGateway(t, GatewayOptions{})
	require.Equal(t, 2, s.echoes(s.through(t, gateway.URL), strings.Repeat("x", 100_000)))
	gateway.Close() // returns although the tunnel is still open
	traffic := gateway.Traffic()
	require.Len(t, traffic, 1)
	require.Equal(t, "127.0.0.1", traffic[0].Host)
	require.InDelta(t, 205_000, traffic[0].Sent, 5_000)
}

func TestGatewayBlocksOtherHosts(t *testing.T) {
	s, gateway := newSites(t), startGateway(t, GatewayOptions{Allow: []string{"*.example.com"}})
	require.Zero(t, s.echoes(s.through(t, gateway.URL), "secret"))
	require.Zero(t, s.reached.Load())
	require.Equal(t, []task.Traffic{{Host: "127.0.0.1", Blocked: true}}, gateway.Traffic())
}

func TestGatewayServesItsSocket(t *testing.T) {
	s, socket := newSites(t), filepath.Join(t.TempDir(), "g")
	gateway := startGateway(t, GatewayOptions{Socket: socket, Allow: []string{s.secure.Listener.Addr().String()}})
	transport := s.through(t, gateway.URL)
	transport.DialContext = func(context.Context, string, string) (net.Conn, error) { return net.Dial("unix", socket) }
	require.Equal(t, 1, s.echoes(transport, "hello"), "only the listed port is open")
	gateway.Close()
	require.NoFileExists(t, socket)
}

func TestGatewayChainsToTheUsersProxy(t *testing.T) {
	s, users := newSites(t), startGateway(t, GatewayOptions{})
	withPassword := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") != "Basic bWU6cHc=" {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		users.serve(w, r)
	})
	for proxy, want := range map[string]int{strings.Replace(withPassword, "//", "//me:pw@", 1): 2, withPassword: 0, socksProxy(t): 2} {
		gateway := startGateway(t, GatewayOptions{Proxy: via(t, proxy)})
		require.Equal(t, want, s.echoes(s.through(t, gateway.URL), "hello"), proxy)
	}
	require.NotEmpty(t, users.Traffic())
}

func TestGatewayNeverGoesRoundADeadProxy(t *testing.T) {
	s, gateway := newSites(t), startGateway(t, GatewayOptions{Proxy: deadProxy(t)})
	require.Zero(t, s.echoes(s.through(t, gateway.URL), "hello"))
	require.Zero(t, s.reached.Load())
}

// socksProxy serves SOCKS5 for IPv4 addresses, with no login.
func socksProxy(t *testing.T) string {
	listener, err := net.Listen("tcp", loopback)
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			request := make([]byte, 10)
			_, _ = io.ReadFull(client, request[:3])
			_, _ = client.Write([]byte{5, 0})
			_, _ = io.ReadFull(client, request)
			server, err := net.DialTCP("tcp", nil, &net.TCPAddr{IP: request[4:8], Port: int(request[8])<<8 | int(request[9])})
			if err != nil {
				return
			}
			_, _ = client.Write([]byte{5, 0, 0, 1, 0, 0, 0, 0, 0, 0})
			go func() { _, _ = io.Copy(server, client); server.Close() }()
			go func() { _, _ = io.Copy(client, server); client.Close() }()
		}
	}()
	return "socks5://" + listener.Addr().String()
}

func TestAllowList(t *testing.T) {
	list, err := parseAllowList([]string{"API.example.com", "*.example.org", "localhost:8080", "::1", "例子.test"})
	require.NoError(t, err)
	for address, want := range map[string]bool{
		"https://api.example.com.": true, "https://example.com": false, "https://api.example.com.other.test": false,
		"http://a.b.example.org": true, "http://example.org": false, "http://badexample.org": false,
		"http://localhost:8080": true, "http://localhost": false, "http://[::1]:9": true, "https://xn--fsqu00a.test": true,
	} {
		target, err := url.Parse(address)
		require.NoError(t, err)
		require.Equal(t, want, list.admits(hostAndPort(target)), address)
	}
	for _, entry := range []string{"", "https://example.com", "example.com/path", "a.*.com", "*example.com", ".example.com"} {
		_, err := StartGateway(GatewayOptions{Allow: []string{entry}})
		require.ErrorContains(t, err, "network.allow", entry)
	}
}
