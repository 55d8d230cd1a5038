package environ

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpproxy"
)

// Proxy chooses a request's proxy from this environment's variables, for
// http.Transport. Loopback always goes direct.
func (e Env) Proxy(request *http.Request) (*url.URL, error) {
	get := func(name string) string { return cmp.Or(e.Get(name), e.Get(strings.ToLower(name))) }
	settings := httpproxy.Config{
		HTTPProxy:  cmp.Or(get("HTTP_PROXY"), get("ALL_PROXY")),
		HTTPSProxy: cmp.Or(get("HTTPS_PROXY"), get("ALL_PROXY")),
		NoProxy:    get("NO_PROXY"),
	}
	return settings.ProxyFunc()(request.URL)
}
