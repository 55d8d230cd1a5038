// Package web searches and reads the public web for a model, which gets bounded text and never HTML.
package web

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"

	"troika/bridges/harness"
	"troika/router/config"
)

const (
	largestPage = 5 << 20
	largestText = 1 << 20
	userAgent   = "Mozilla/5.0 (compatible; Troika)"
)

// Options say how a Client reaches the web.
type Options struct {
	Providers []config.SearchProvider
	// Expand fills in a provider's credentials.
	Expand  func(context.Context, string) (string, error)
	Proxy   func(*http.Request) (*url.URL, error)
	Timeout time.Duration
}

// Client is safe for concurrent use.
type Client struct {
	Options
	guard *guard

	mu sync.Mutex
	// turn picks the provider that is asked first. resting holds those that are not asked for now.
	turn    int
	resting map[int]rest
}

// New returns a client. The caller must Close it.
func New(options Options) *Client {
	c := &Client{Options: options, resting: map[int]rest{}}
	c.guard = newGuard(options.Proxy, c.isProvider)
	return c
}

// Close drops the idle connections.
func (c *Client) Close() {
	c.guard.direct.CloseIdleConnections()
	c.guard.open.CloseIdleConnections()
}

func (c *Client) isProvider(ctx context.Context, address *url.URL) bool {
	for _, provider := range c.Providers {
		if root, err := c.rootOf(ctx, provider); err == nil && provider.URL != "" && root.Scheme == address.Scheme && root.Host == address.Host {
			return true
		}
	}
	return false
}

// Fetch returns the text of a page, after its title and the address that it came from.
func (c *Client) Fetch(ctx context.Context, address string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSpace(address), nil)
	if err != nil || request.URL.Hostname() == "" || request.URL.Scheme != "http" && request.URL.Scheme != "https" {
		return "", fmt.Errorf("%.200q is not a web address; start it with https://", address)
	}
	request.Header.Set("Accept", "text/markdown, text/html;q=0.9, */*;q=0.5")
	response, err := get(&http.Client{Transport: c.guard}, request)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("the server answered %s", response.Status)
	}
	var text string
	if err == nil {
		text, err = textOf(response.body, response.Header.Get("Content-Type"), response.Request.URL)
	}
	if err != nil {
		return "", fmt.Errorf("%s cannot be fetched: %w", request.URL.Redacted(), err)
	}
	if len(response.body) == largestPage || len(text) > largestText {
		text = harness.Head(text, largestText) + "\n[The page is longer, and was cut here.]"
	}
	return "Source: " + response.Request.URL.Redacted() + "\n\n" + text, nil
}

// reply is a response with its body read.
type reply struct {
	*http.Response
	body []byte
}

// get reads a bounded body. Its errors leave out the address, which may hold a key.
func get(client *http.Client, request *http.Request) (reply, error) {
	request.Header.Set("User-Agent", userAgent)
	response, err := client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return reply{}, failed.Err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, largestPage))
	return reply{response, body}, err
}

func textOf(body []byte, contentType string, address *url.URL) (string, error) {
	sniffed := http.DetectContentType(body)
	kind, _, _ := mime.ParseMediaType(contentType)
	if kind == "" || kind == "application/octet-stream" {
		kind, _, _ = mime.ParseMediaType(sniffed)
	}
	isPage := strings.Contains(kind, "html") || strings.HasPrefix(sniffed, "text/html") && kind == "text/plain"
	if !isPage && !strings.HasPrefix(kind, "text/") && !strings.HasPrefix(sniffed, "text/") {
		return "", fmt.Errorf("it is %s, not text", kind)
	}
	body, err := encodingOf(body, contentType).NewDecoder().Bytes(body)
	if err != nil {
		return "", err
	}
	text := strings.TrimPrefix(strings.ToValidUTF8(string(body), "\uFFFD"), "\uFEFF")
	if !isPage {
		return text, nil
	}
	text, err = extract(text, address)
	return cmp.Or(text, "The page has no text; it may need JavaScript."), err
}

// encodingOf looks past the first kilobyte, as browsers do. The standard stops there, and guesses Western European.
func encodingOf(body []byte, contentType string) encoding.Encoding {
	if len(body) == largestPage {
		body = bytes.TrimRight(body, "\uFFFD") // the cut may have left half a character
	}
	found, name, certain := charset.DetermineEncoding(body, contentType)
	if !certain && name != "iso-2022-jp" && utf8.Valid(body) {
		return encoding.Nop // also a page that was converted and kept its old label
	}
	if before, _, late := bytes.Cut(body, []byte("charset=")); late && !certain && name == "windows-1252" {
		found, _, _ = charset.DetermineEncoding(body[max(bytes.LastIndexByte(before, '<'), 0):], "")
	}
	return found
}
