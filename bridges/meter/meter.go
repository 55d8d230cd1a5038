// Package meter stands between a harness and the network. A Meter counts the
// tokens of model replies and holds the real key; a Gateway records and limits
// the hosts that a task talks to.
package meter

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"

	"troika/router/cost"
)

// maxErrorBody bounds how much of a failed reply is read for OnFailure.
const maxErrorBody = 1 << 20

// Options configure a Meter. The callbacks may be nil, and are called from several goroutines.
type Options struct {
	// Upstream is the model server's base URL.
	Upstream string
	// APIKey is the real key. When it is empty, the harness's own login passes through.
	APIKey string
	// Proxy chooses the user's proxy for a request. Nil goes direct.
	Proxy func(*http.Request) (*url.URL, error)
	// OnUsage gets each reply's tokens before the harness sees that reply's end.
	// The model is empty if the reply names none.
	OnUsage func(model string, reply cost.Tokens)
	// OnUncounted hears of each reply that names a model and gives no usage.
	OnUncounted func()
	// OnFailure gets each error reply, and a 502 when the server cannot be reached.
	OnFailure func(status int, header http.Header, body []byte)
	// Allow is asked before each request. Its error refuses the request.
	Allow func() error
}

// Meter is a loopback reverse proxy in front of one model server.
type Meter struct {
	// URL takes the place of Upstream and ends in the same path.
	URL string
	// Key takes the place of APIKey for this run. It is empty when APIKey is.
	Key string

	options  Options
	upstream *url.URL
	address  string
	// door is a secret first path segment, which tells the harness from other
	// local callers when there is no Key to do so.
	door string
	*relay
}

// Start opens a Meter on a free loopback port.
func Start(options Options) (*Meter, error) {
	upstream, err := url.Parse(options.Upstream)
	if err != nil || upstream.Host == "" || upstream.Scheme != "http" && upstream.Scheme != "https" {
		return nil, fmt.Errorf("the meter cannot forward to %q; set the adapter's base_url to an http or https address", options.Upstream)
	}
	m := &Meter{options: options, upstream: upstream}
	if options.APIKey != "" {
		m.Key = "troika-" + rand.Text()
	} else {
		m.door = "/" + rand.Text()
	}
	m.relay = newRelay(options.Proxy, &httputil.ReverseProxy{Rewrite: m.rewrite, ModifyResponse: m.observe, ErrorHandler: m.unreachable})
	if m.address, err = m.listen("tcp", loopback, m.serve); err != nil {
		return nil, fmt.Errorf("start the meter: %w", err)
	}
	m.URL = "http://" + m.address + m.door + strings.TrimRight(upstream.EscapedPath(), "/")
	return m, nil
}

func (m *Meter) serve(w http.ResponseWriter, r *http.Request) {
	if !m.admit(r) {
		refuse(w, http.StatusUnauthorized, "Troika's meter serves only the run that it was started for.")
		return
	}
	if r.Header.Get("Upgrade") != "" {
		// Tokens inside a WebSocket would go uncounted. On this status clients fall back to HTTP.
		refuse(w, http.StatusUpgradeRequired, "Troika's meter counts HTTP replies only.")
		return
	}
	if m.options.Allow != nil {
		if err := m.options.Allow(); err != nil {
			// No harness retries a 400, or mistakes it for the vendor's own quota.
			refuse(w, http.StatusBadRequest, err.Error())
			return
		}
	}
	m.forward(w, r)
}

func (m *Meter) rewrite(r *httputil.ProxyRequest) {
	r.Out.URL.Scheme, r.Out.URL.Host, r.Out.Host = m.upstream.Scheme, m.upstream.Host, ""
	// Offer only what the meter can read too.
	if strings.Contains(r.In.Header.Get("Accept-Encoding"), "gzip") {
		r.Out.Header.Set("Accept-Encoding", "gzip")
	} else {
		r.Out.Header.Del("Accept-Encoding")
	}
}

func (m *Meter) observe(reply *http.Response) error {
	if reply.StatusCode >= http.StatusBadRequest {
		return m.observeFailure(reply)
	}
	if m.options.OnUsage != nil {
		reply.Body = &tap{body: reply.Body, gzipped: gzipped(reply), counter: counter{report: m.options.OnUsage, missed: m.options.OnUncounted}}
	}
	return nil
}

func (m *Meter) observeFailure(reply *http.Response) error {
	defer reply.Body.Close()
	body, err := io.ReadAll(io.LimitReader(reply.Body, maxErrorBody))
	if err != nil {
		return err
	}
	text := body
	if gzipped(reply) {
		text = gunzip(body)
	}
	// Some servers quote a rejected key in full.
	if m.Key != "" && bytes.Contains(text, []byte(m.options.APIKey)) {
		text = bytes.ReplaceAll(text, []byte(m.options.APIKey), []byte(m.Key))
		body = text
		reply.Header.Del("Content-Encoding")
	}
	reply.Header.Set("Content-Length", fmt.Sprint(len(body)))
	reply.Body = io.NopCloser(bytes.NewReader(body))
	m.fail(reply.StatusCode, reply.Header, text)
	return nil
}

func (m *Meter) unreachable(w http.ResponseWriter, r *http.Request, err error) {
	if r.Context().Err() != nil {
		return
	}
	message := fmt.Sprintf("Troika's meter could not reach %s: %v", m.upstream.Host, err)
	m.fail(http.StatusBadGateway, http.Header{}, []byte(message))
	refuse(w, http.StatusBadGateway, message)
}

func (m *Meter) fail(status int, header http.Header, body []byte) {
	if m.options.OnFailure != nil {
		m.options.OnFailure(status, header, body)
	}
}

// refuse answers in the error shape that clients of every wire format can show.
func refuse(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(map[string]any{
		"type":  "error",
		"error": map[string]string{"type": "troika_meter", "message": message},
	})
}
