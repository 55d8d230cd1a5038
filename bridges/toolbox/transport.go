package toolbox

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"troika/bridges/harness"
)

// largestMessage bounds one message from a server.
const largestMessage = 64 << 20

func (l *link) transport() (mcp.Transport, error) {
	if l.settings.URL != "" {
		return l.overHTTP()
	}
	command, err := l.box.command(l.life, l.settings.Command, l.settings.Args, l.settings.Env)
	if err != nil {
		return nil, err
	}
	if l.process, err = l.box.start(l.box.Policy, command); err != nil {
		return nil, err
	}
	context.AfterFunc(l.life, l.process.Stop)
	return &mcp.IOTransport{Reader: l.messages(), Writer: l.process.Stdin(), MaxLineLength: 2 * largestMessage}, nil
}

// messages drops the banners and logs that many servers print among their messages.
func (l *link) messages() io.ReadCloser {
	reader, writer := io.Pipe()
	go func() {
		defer writer.Close()
		for line := range harness.Lines(l.process.Stdout(), largestMessage) {
			cut := len(line) == largestMessage
			switch line = bytes.TrimLeft(line, "\uFEFF \t\r"); {
			case !bytes.HasPrefix(line, []byte("{")):
			case cut:
				l.endAsFlooded()
			case !bytes.Contains(line, []byte(`"jsonrpc"`)):
			case !json.Valid(line):
				l.end(fmt.Errorf("the server %s sent a message that is not JSON, and starts again on its next call", l.name))
			default:
				_, _ = writer.Write(append(line, '\n')) // once the reader has gone, the rest is drained
			}
		}
	}()
	return reader
}

func (l *link) endAsFlooded() {
	l.end(fmt.Errorf("the server %s sent over %d MB at once, and starts again on its next call; ask it for less", l.name, largestMessage>>20))
}

func (l *link) overHTTP() (mcp.Transport, error) {
	address, err := l.box.expand(l.life, l.settings.URL)
	if err != nil {
		return nil, err
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return nil, errors.New("its url is not a whole address; start it with http:// or https://")
	}
	signed := signedTransport{&http.Transport{Proxy: l.box.Policy.Env.Proxy, ForceAttemptHTTP2: true}, parsed, http.Header{}, l.endAsFlooded}
	for name, template := range l.settings.Headers {
		value, err := l.box.expand(l.life, template)
		if err != nil {
			return nil, err
		}
		signed.headers.Set(name, value)
	}
	context.AfterFunc(l.life, signed.CloseIdleConnections)
	client := &http.Client{Transport: signed}
	if strings.HasSuffix(parsed.Path, "/sse") {
		return &mcp.SSEClientTransport{Endpoint: address, HTTPClient: client}, nil
	}
	return &mcp.StreamableClientTransport{Endpoint: address, HTTPClient: client, MaxRetries: 1, MaxEventSize: largestMessage}, nil
}

// signedTransport adds a server's headers, and goes nowhere else: they hold its key.
type signedTransport struct {
	*http.Transport
	server  *url.URL
	headers http.Header
	flooded func()
}

func (s signedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != s.server.Scheme || request.URL.Host != s.server.Host {
		return nil, errors.New("it leads to another address; give that one as its url")
	}
	request = request.Clone(request.Context())
	for name := range s.headers {
		request.Header.Set(name, s.headers.Get(name))
	}
	response, err := s.Transport.RoundTrip(request)
	// The SDK bounds each event of a stream, but not a plain reply.
	if err == nil && !strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		response.Body = boundedBody{http.MaxBytesReader(nil, response.Body, largestMessage), s.flooded}
	}
	return response, err
}

type boundedBody struct {
	io.ReadCloser
	flooded func()
}

func (b boundedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		b.flooded()
	}
	return n, err
}
