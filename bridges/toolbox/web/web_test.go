package web

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"troika/credentials/environ"
	"troika/e2e/rig"
	"troika/router/config"
)

func TestMain(m *testing.M) { rig.Isolated(m) }

func serve(t *testing.T, handler http.HandlerFunc) (address string, requests *atomic.Int32) {
	requests = &atomic.Int32{}
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, request *http.Request) {
		requests.Add(1)
		handler(out, request)
	}))
	t.Cleanup(server.Close)
	return server.URL, requests
}

func clientOf(t *testing.T, env environ.Env, providers ...config.SearchProvider) *Client {
	expand := func(_ context.Context, text string) (string, error) {
		if strings.Contains(text, "{{") {
			return "", errors.New("not set")
		}
		return text, nil
	}
	client := New(Options{Providers: providers, Expand: expand, Proxy: env.Proxy, Timeout: time.Minute})
	t.Cleanup(client.Close)
	return client
}

// fetchOf serves one page from a provider, the one local server that a client reaches.
func fetchOf(t *testing.T, contentType, body string) (string, error) {
	address, _ := serve(t, func(out http.ResponseWriter, _ *http.Request) {
		out.Header().Set("Content-Type", contentType)
		fmt.Fprint(out, body)
	})
	text, err := clientOf(t, nil, config.SearchProvider{Kind: "searxng", URL: address}).Fetch(t.Context(), address)
	return strings.ReplaceAll(strings.TrimPrefix(text, "Source: "+address+"\n\n"), address, "SITE"), err
}

// This only sorts addresses. Nothing is dialled.
func TestWhichAddressesArePublic(t *testing.T) {
	for address := range strings.FieldsSeq(`127.0.0.2 0.0.0.0 0.1.2.3 10.1.2.3 172.16.0.9 192.168.7.7 169.254.3.4 100.64.0.9 224.0.0.9 255.255.255.255
		::1 :: fe80::9%eth0 fd12::9 fec0::9 ff02::9 ::ffff:10.1.2.3 ::10.1.2.3 64:ff9b::10.1.2.3 2002:a01:203::9 2001::9`) {
		require.False(t, public(netip.MustParseAddr(address)), address)
	}
	for address := range strings.FieldsSeq("203.0.113.9 198.18.0.9 2001:db8::9 64:ff9b::203.0.113.9") {
		require.True(t, public(netip.MustParseAddr(address)), address)
	}
}

func TestALocalServerIsNotReachedByAddressNameOrRedirect(t *testing.T) {
	private, reached := serve(t, http.NotFound)
	provider, _ := serve(t, func(out http.ResponseWriter, request *http.Request) {
		http.Redirect(out, request, private, http.StatusFound)
	})
	proxy, proxied := serve(t, http.NotFound)
	for _, env := range []environ.Env{nil, {"ALL_PROXY=" + proxy}} {
		client := clientOf(t, env, config.SearchProvider{Kind: "searxng", URL: provider})
		for _, address := range []string{private, strings.Replace(private, "127.0.0.1", "localhost", 1), strings.Replace(private, "127.0.0.1", "[::ffff:127.0.0.1]", 1), provider} {
			_, err := client.Fetch(t.Context(), address)
			require.ErrorContains(t, err, "private network", address)
		}
		_, err := client.Fetch(t.Context(), "file:///page.html")
		require.ErrorContains(t, err, "not a web address")
	}
	require.Zero(t, reached.Load()+proxied.Load())
}

func TestAProxyCarriesPublicNamesOnlyAndOverTLS(t *testing.T) {
	site := httptest.NewTLSServer(http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) { fmt.Fprint(out, "hello") }))
	t.Cleanup(site.Close)
	// Whatever it is asked for, this proxy leads to the one site.
	proxy, tunnels := serve(t, func(out http.ResponseWriter, _ *http.Request) {
		client, _, _ := out.(http.Hijacker).Hijack()
		defer client.Close()
		if upstream, err := net.Dial("tcp", site.Listener.Addr().String()); err == nil {
			defer upstream.Close()
			fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
			go func() { _, _ = io.Copy(client, upstream) }()
			_, _ = io.Copy(upstream, client)
		}
	})
	client := clientOf(t, environ.Env{"ALL_PROXY=" + proxy})
	client.guard.open.TLSClientConfig = &tls.Config{RootCAs: site.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs}
	client.guard.lookUp = func(_ context.Context, _, host string) ([]netip.Addr, error) {
		addresses := []netip.Addr{netip.MustParseAddr("203.0.113.9")}
		switch host {
		case "inner.test":
			return append(addresses, netip.MustParseAddr("127.0.0.1")), nil
		case "unknown.test":
			return nil, errors.New("no such host")
		}
		return addresses, nil
	}
	_, err := client.Fetch(t.Context(), "https://inner.test/")
	require.ErrorContains(t, err, "private network")
	_, err = client.Fetch(t.Context(), "https://unknown.test/")
	require.ErrorContains(t, err, "cannot be checked")
	require.Zero(t, tunnels.Load())

	text, err := client.Fetch(t.Context(), "http://example.com/")
	require.NoError(t, err)
	require.Equal(t, "Source: https://example.com/\n\nhello", text)
	_, err = client.Fetch(t.Context(), "http://rebound.test/")
	require.ErrorContains(t, err, "certificate")
}

func TestAPageBecomesItsText(t *testing.T) {
	text, err := fetchOf(t, "text/html", `<title>Guide</title><style>p{}</style><body class="has-sidebar">
<header><a href="/">Home</a></header><nav>Menu</nav><div class="cookie-note">We use cookies</div>
<div class="with-sidebar"><div id="sidebar"><a href="/x">Other</a></div><main>
<h2 id="share">Share <code>&lt;T&gt;</code></h2><p>First <b>bold</b>
 line, see <a href="/api?a=1&amp;b">the API</a>.<br>Second.<span hidden>Unseen</span></p><script>alert(1)</script>
<ul><li><p>One</p><ul><li>Inner</li></ul></li><li></li><li>Two</li></ul>
<pre><span class="nav">if</span> x {
  y()
}</pre><table><tr><th>Key<th>Use<tr><td><p>a</p><td>b</table></main></div><footer>Legal</footer>`)
	require.NoError(t, err)
	require.Equal(t, "# Guide\n\n## Share `<T>`\n\nFirst bold line, see [the API](SITE/api?a=1&b).\nSecond.\n\n- One\n  - Inner\n- Two\n\n"+
		"```\nif x {\n  y()\n}\n```\n\n| Key | Use\n| a | b", text)

	text, err = fetchOf(t, "text/html", "<p>"+strings.Repeat("word ", largestPage/4))
	require.NoError(t, err)
	require.Less(t, len(text), largestText+100)
	require.Contains(t, text, "was cut here")
	text, err = fetchOf(t, "text/plain", strings.Repeat("a", 1024)+"bb"+strings.Repeat("长", largestPage/3))
	require.NoError(t, err)
	require.Equal(t, "b长", text[1025:1029], "a cut inside a character leaves the encoding as it is")
	_, err = fetchOf(t, "application/pdf", "%PDF-1.7")
	require.ErrorContains(t, err, "application/pdf, not text")
}

func TestWhatAProgrammerCameForIsKept(t *testing.T) {
	text, err := fetchOf(t, "text/html", `<div class="question">`+strings.Repeat("<p>How, in detail, is a file closed?</p>", 20)+`</div>
<div id="answers"><div class="answer"><pre><span class="hljs-comment">// flush first</span>
f.Close()</pre><div class="comments">Gone since v2.</div></div></div>`)
	require.NoError(t, err)
	require.Contains(t, text, "```\n// flush first\nf.Close()\n```\n\nGone since v2.")

	text, err = fetchOf(t, "text/html", `<h1>Index</h1><dl><dd><a href="/open">Open</a><dd><a href="/close">Close</a></dl>`)
	require.NoError(t, err)
	require.Equal(t, "# Index\n\n[Open](SITE/open)\n[Close](SITE/close)", text)
}

func TestAnyEncodingIsRead(t *testing.T) {
	padding := "<!--" + strings.Repeat(" ", 2000) + "-->"
	for _, page := range []struct {
		contentType, head, text string
		encoding                encoding.Encoding
	}{
		{"text/html; charset=GBK", "", "你好，世界", simplifiedchinese.GBK},
		{"text/html", `<meta http-equiv="Content-Type" content="text/html; charset=gb2312">`, "你好，世界", simplifiedchinese.GBK},
		{"text/html", padding + `<meta charset="gbk">`, "你好，世界", simplifiedchinese.GBK},
		{"text/html", `<meta charset="shift_jis">`, "こんにちは", japanese.ShiftJIS},
		{"text/html", "", "你好", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)},
		{"text/html", padding, "你好", unicode.UTF8},
		{"text/html", `<meta charset="gb2312">`, "你好", unicode.UTF8},
		{"text/html", "", "café", charmap.Windows1252},
	} {
		body, err := page.encoding.NewEncoder().String(page.head + "<p>" + page.text)
		require.NoError(t, err)
		text, err := fetchOf(t, page.contentType, body)
		require.NoError(t, err)
		require.Equal(t, page.text, text)
	}
}

func TestSearchRotatesAndSkips(t *testing.T) {
	var spent atomic.Bool
	address, requests := serve(t, func(out http.ResponseWriter, request *http.Request) {
		switch query := request.URL.Query(); {
		case spent.Load():
			out.WriteHeader(http.StatusTooManyRequests)
		case query.Get("q") != "泛型 & go":
			out.WriteHeader(http.StatusBadRequest)
		case request.URL.Path == "/sub/search" && query.Get("format") == "json":
			fmt.Fprint(out, `{"results": [{"title": "T", "url": "u", "content": "Vec<T> & co"}]}`)
		case request.URL.Path == "/res/v1/web/search" && request.Header.Get("X-Subscription-Token") == "key":
			fmt.Fprint(out, `{"web": {"results": [{"title": "T", "url": "u", "description": "<strong>Vec</strong>&lt;T&gt; &amp; co"}]}}`)
		case request.URL.Path == "/search.json" && query.Get("api_key") == "key":
			fmt.Fprint(out, `{"organic_results": [{"title": "T", "link": "u", "snippet": "Vec<T> & co"}]}`)
		}
	})
	under, err := url.JoinPath(address, "sub/")
	require.NoError(t, err)
	client := clientOf(t, nil,
		config.SearchProvider{Kind: "searxng", URL: under}, config.SearchProvider{Kind: "brave", URL: address, APIKey: "key"},
		config.SearchProvider{Kind: "brave", URL: address, APIKey: "{{CRED.unset}}"}, config.SearchProvider{Kind: "serpapi", URL: address, APIKey: "key"})
	for _, provider := range []string{"searxng", "brave", "serpapi", "serpapi"} {
		found, err := client.Search(t.Context(), "泛型 & go")
		require.NoError(t, err)
		require.Equal(t, Found{Status: "ok", Provider: provider, Results: []Hit{{"T", "u", "Vec<T> & co"}}}, found)
	}

	spent.Store(true)
	for range 2 {
		found, err := client.Search(t.Context(), "more")
		require.NoError(t, err)
		require.Equal(t, "no_results", found.Status)
		require.ElementsMatch(t, []Skipped{
			{"searxng", "it is out of quota"}, {"brave", "it is out of quota"}, {"brave", "it has no key: not set"}, {"serpapi", "it is out of quota"},
		}, found.Skipped)
	}
	require.EqualValues(t, 4+3, requests.Load(), "a provider that is out of quota is left alone")
}

func TestASearchThatCameTooFastIsAskedAgain(t *testing.T) {
	var asked atomic.Bool
	address, _ := serve(t, func(out http.ResponseWriter, request *http.Request) {
		switch {
		case request.Header.Get("X-Subscription-Token") != "key":
			http.Error(out, `{"error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}}`, http.StatusUnprocessableEntity)
		case !asked.Swap(true):
			out.Header().Set("X-RateLimit-Remaining", "0, 1985")
			out.WriteHeader(http.StatusTooManyRequests)
		default:
			fmt.Fprint(out, `{"web": {"results": [{"url": "u"}]}}`)
		}
	})
	found, err := clientOf(t, nil, config.SearchProvider{Kind: "brave", URL: address, APIKey: "key"}).Search(t.Context(), "go")
	require.NoError(t, err)
	require.Equal(t, "ok", found.Status)
	found, err = clientOf(t, nil, config.SearchProvider{Kind: "brave", URL: address, APIKey: "wrong"}).Search(t.Context(), "go")
	require.NoError(t, err)
	require.Equal(t, []Skipped{{"brave", "its key was refused"}}, found.Skipped)
}

func TestACancelledSearchDoesNotRestItsProvider(t *testing.T) {
	address, _ := serve(t, func(out http.ResponseWriter, _ *http.Request) { fmt.Fprint(out, `{"results": [{"url": "u"}]}`) })
	client := clientOf(t, nil, config.SearchProvider{Kind: "searxng", URL: address})
	client.Expand = func(ctx context.Context, text string) (string, error) { return text, ctx.Err() }
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := client.Search(cancelled, "go")
	require.ErrorIs(t, err, context.Canceled)
	found, err := client.Search(t.Context(), "go")
	require.NoError(t, err)
	require.Equal(t, "ok", found.Status)
}
