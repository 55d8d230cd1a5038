package web

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"syscall"
	"time"
)

// guard is the transport of every request for a page, redirects included. It lets
// none reach this machine or its private networks.
type guard struct {
	proxy  func(*http.Request) (*url.URL, error)
	lookUp func(ctx context.Context, network, host string) ([]netip.Addr, error)
	// exempt reports whether an address is one that the user configured.
	exempt func(context.Context, *url.URL) bool
	// direct checks each address as it dials, so a name cannot change its answer in between. open checks nothing.
	direct, open *http.Transport
}

func newGuard(proxy func(*http.Request) (*url.URL, error), exempt func(context.Context, *url.URL) bool) *guard {
	dialer := &net.Dialer{Timeout: 30 * time.Second, Control: func(_, address string, _ syscall.RawConn) error {
		target, err := netip.ParseAddrPort(address)
		if err != nil {
			return err
		}
		return check(target.Addr())
	}}
	return &guard{
		proxy: proxy, lookUp: net.DefaultResolver.LookupNetIP, exempt: exempt,
		direct: &http.Transport{DialContext: dialer.DialContext, ForceAttemptHTTP2: true},
		open:   &http.Transport{Proxy: proxy, ForceAttemptHTTP2: true},
	}
}

// RoundTrip implements http.RoundTripper. A proxy looks a name up for itself, out of
// the guard's sight. So the name must be public here, and is then asked for over
// TLS alone, where a private server cannot pass for it.
func (g *guard) RoundTrip(request *http.Request) (*http.Response, error) {
	if g.exempt(request.Context(), request.URL) {
		return g.open.RoundTrip(request)
	}
	if proxied, err := g.proxied(request); err != nil {
		return nil, err
	} else if !proxied {
		return g.direct.RoundTrip(request)
	}
	addresses, err := g.lookUp(request.Context(), "ip", request.URL.Hostname())
	if err != nil {
		return nil, fmt.Errorf("its address cannot be checked, so it is not sent to the proxy: %w", err)
	}
	for _, address := range addresses {
		if err := check(address); err != nil {
			return nil, err
		}
	}
	secure := request.Clone(request.Context())
	secure.URL.Scheme = "https"
	if proxied, err := g.proxied(secure); err != nil || !proxied {
		return nil, errors.New("a page goes through a proxy over https alone, and none is set for that; set proxy in the config")
	}
	return g.open.RoundTrip(secure)
}

func (g *guard) proxied(request *http.Request) (bool, error) {
	proxy, err := g.proxy(request)
	return proxy != nil, err
}

func check(address netip.Addr) error {
	if !public(address) {
		return fmt.Errorf("%s is on this machine or a private network, which the toolbox does not reach", address.Unmap())
	}
	return nil
}

// public also looks at the IPv4 address that some IPv6 ones carry. It admits
// 198.18.0.0/15, which proxies in TUN mode give out for every public name.
func public(address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	in := func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(address) }
	bytes := address.As16()
	switch {
	case in("64:ff9b::/96"): // NAT64
		return public(netip.AddrFrom4([4]byte(bytes[12:])))
	case in("2002::/16"): // 6to4
		return public(netip.AddrFrom4([4]byte(bytes[2:6])))
	case address.Is6():
		return in("2000::/3") && !in("2001::/32") // global unicast, but for Teredo
	}
	return address.IsGlobalUnicast() && !address.IsPrivate() && !in("0.0.0.0/8") && !in("100.64.0.0/10") && !in("192.0.0.0/24") && !in("240.0.0.0/4")
}
