package meter

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/idna"
)

// allowList admits every host when it is nil.
type allowList []hostPattern

type hostPattern struct {
	// host starts with a dot for *.example.com, and is empty for *.
	host string
	// port is empty for any.
	port string
}

func parseAllowList(entries []string) (allowList, error) {
	if entries == nil {
		return nil, nil
	}
	list := allowList{}
	for _, entry := range entries {
		host, port, err := net.SplitHostPort(entry)
		if err != nil {
			host, port = strings.Trim(entry, "[]"), ""
		}
		name, wild := strings.CutPrefix(host, "*")
		if strings.ContainsAny(entry, "/ @") || strings.Contains(name, "*") || wild != (name == "" || name[0] == '.') {
			return nil, fmt.Errorf("network.allow has %q, which is not a host; write it like example.com, *.example.com or localhost:8080", entry)
		}
		list = append(list, hostPattern{canonical(name), port})
	}
	return list, nil
}

func (l allowList) admits(host, port string) bool {
	return l == nil || slices.ContainsFunc(l, func(p hostPattern) bool {
		if p.port != "" && p.port != port {
			return false
		}
		return p.host == "" || p.host == host || p.host[0] == '.' && strings.HasSuffix(host, p.host)
	})
}

// localServers returns the entries that are ports of this machine. complete is
// false when the list opens all of them.
func (l allowList) localServers() (servers []string, complete bool) {
	complete = true
	for _, p := range l {
		if p.host != "localhost" && !net.ParseIP(p.host).IsLoopback() {
			continue
		}
		if p.port == "" {
			complete = false
		} else {
			servers = append(servers, net.JoinHostPort(p.host, p.port))
		}
	}
	return servers, complete
}

func hostAndPort(target *url.URL) (host, port string) {
	usual := "443"
	if target.Scheme == "http" {
		usual = "80"
	}
	return canonical(target.Hostname()), cmp.Or(target.Port(), usual)
}

// canonical spells a name as it goes on the wire.
func canonical(host string) string {
	ascii, _ := idna.Punycode.ToASCII(strings.ToLower(strings.TrimSuffix(host, ".")))
	return ascii
}
