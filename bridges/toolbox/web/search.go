package web

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"troika/bridges/harness"
	"troika/router/config"
)

const (
	mostHits = 10
	// mostTries bounds the requests for one search to a provider that asks for patience.
	mostTries = 6
	// providerPatience leaves time for the next provider.
	providerPatience = 20 * time.Second
)

// Found is the answer to a search. With no results, Skipped says what became of each provider.
type Found struct {
	// Status is ok or no_results.
	Status   string    `json:"status"`
	Provider string    `json:"provider,omitempty"`
	Results  []Hit     `json:"results"`
	Skipped  []Skipped `json:"skipped,omitempty"`
}

// Hit is one result.
type Hit struct {
	Title   string `json:"title"`
	URL     string `json:"url"`
	Snippet string `json:"snippet"`
}

// Skipped is a provider that gave nothing.
type Skipped struct {
	Provider string `json:"provider"`
	Reason   string `json:"reason"`
}

// rest is why a provider is left alone, and for how long.
type rest struct {
	reason string
	until  time.Time
}

func (r rest) Error() string { return r.reason }

// Search asks the providers in turn, starting each search with the next, until one has results.
func (c *Client) Search(ctx context.Context, query string) (Found, error) {
	if strings.TrimSpace(query) == "" {
		return Found{}, errors.New("the query is empty")
	}
	c.mu.Lock()
	first := c.turn
	c.turn++
	c.mu.Unlock()
	nothing := Found{Status: "no_results", Results: []Hit{}}
	for step := range c.Providers {
		index := (first + step) % len(c.Providers)
		hits, err := c.try(ctx, index, query)
		kind := c.Providers[index].Kind
		if len(hits) > 0 {
			return Found{Status: "ok", Provider: kind, Results: hits}, nil
		}
		nothing.Skipped = append(nothing.Skipped, Skipped{kind, cmp.Or(err, errors.New("it found nothing")).Error()})
	}
	return nothing, context.Cause(ctx)
}

func (c *Client) try(ctx context.Context, index int, query string) ([]Hit, error) {
	c.mu.Lock()
	resting := c.resting[index]
	c.mu.Unlock()
	if time.Now().Before(resting.until) {
		return nil, resting
	}
	hits, err := c.ask(ctx, c.Providers[index], query)
	if resting, ok := errors.AsType[rest](err); ok {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.resting[index] = resting
	}
	return hits, err
}

func (c *Client) ask(ctx context.Context, provider config.SearchProvider, query string) ([]Hit, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, min(c.Timeout, providerPatience), errors.New("it gave no answer in time"))
	defer cancel()
	request, err := c.requestTo(ctx, provider, query)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx) // a key that was still being unlocked is not a missing one
	} else if err != nil {
		return nil, rest{err.Error(), time.Now().Add(time.Hour)}
	}
	response, err := c.getInTurn(request)
	if err != nil {
		return nil, err
	}
	switch status := response.StatusCode; {
	case status == http.StatusForbidden && provider.Kind == "searxng":
		return nil, rest{"it refuses JSON; add json to search.formats in its settings", time.Now().Add(time.Hour)}
	case status == http.StatusUnauthorized, status == http.StatusForbidden, status != http.StatusOK && bytes.Contains(response.body, []byte("SUBSCRIPTION_TOKEN_INVALID")):
		return nil, rest{"its key was refused", time.Now().Add(time.Hour)}
	case status == http.StatusPaymentRequired, status == http.StatusTooManyRequests:
		return nil, rest{"it is out of quota", time.Now().Add(time.Minute)}
	case status != http.StatusOK:
		return nil, fmt.Errorf("it answered %s", response.Status)
	}
	return hitsIn(response.body)
}

// getInTurn waits out Brave's limit for each second, which a model's parallel searches pass at once.
func (c *Client) getInTurn(request *http.Request) (reply, error) {
	// A redirect would take the key along.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	for try := 1; ; try++ {
		response, err := get(&http.Client{Transport: c.guard.open, CheckRedirect: stay}, request)
		// The header holds what is left of this second, and then of this month.
		if err != nil || try == mostTries || response.StatusCode != http.StatusTooManyRequests || !strings.HasPrefix(response.Header.Get("X-RateLimit-Remaining"), "0,") {
			return response, err
		}
		select {
		case <-request.Context().Done():
			return reply{}, context.Cause(request.Context())
		case <-time.After(time.Second):
		}
	}
}

func (c *Client) rootOf(ctx context.Context, provider config.SearchProvider) (*url.URL, error) {
	usual := map[string]string{"brave": "https://api.search.brave.com", "serpapi": "https://serpapi.com"}
	address, err := c.Expand(ctx, cmp.Or(provider.URL, usual[provider.Kind]))
	if err != nil {
		return nil, err
	}
	root, err := url.Parse(address)
	if err != nil {
		return nil, errors.New("its url is not an address")
	}
	return root, nil
}

func (c *Client) requestTo(ctx context.Context, provider config.SearchProvider, query string) (*http.Request, error) {
	key, err := c.Expand(ctx, provider.APIKey)
	if err != nil {
		return nil, fmt.Errorf("it has no key: %w", err)
	} else if key == "" && provider.Kind != "searxng" {
		return nil, errors.New("it has no key")
	}
	root, err := c.rootOf(ctx, provider)
	if err != nil {
		return nil, err
	}
	path, params, header := "search", url.Values{"q": {query}}, http.Header{"Accept": {"application/json"}}
	switch provider.Kind {
	case "brave":
		path = "res/v1/web/search"
		header.Set("X-Subscription-Token", key)
	case "serpapi":
		path = "search.json"
		params.Set("engine", "google")
		params.Set("api_key", key)
	default:
		if params.Set("format", "json"); key != "" {
			header.Set("Authorization", "Bearer "+key)
		}
	}
	root.Path, root.RawQuery = strings.TrimSuffix(strings.TrimRight(root.Path, "/"), "/"+path)+"/"+path, params.Encode()
	return (&http.Request{Method: http.MethodGet, URL: root, Header: header}).WithContext(ctx), nil
}

// hitsIn reads the answer of any of the providers.
func hitsIn(body []byte) ([]Hit, error) {
	type result struct{ Title, URL, Link, Content, Description, Snippet string }
	var answer struct {
		Results []result
		Web     struct{ Results []result }
		Organic []result `json:"organic_results"`
	}
	if json.Unmarshal(body, &answer) != nil {
		return nil, errors.New("its answer is not the JSON of a search")
	}
	var hits []Hit
	for _, each := range slices.Concat(answer.Results, answer.Web.Results, answer.Organic) {
		if address := cmp.Or(each.URL, each.Link); address != "" && len(hits) < mostHits {
			// Brave alone marks its text up.
			snippet := cmp.Or(each.Content, each.Snippet, withoutTags(each.Description))
			hits = append(hits, Hit{harness.Line(each.Title), harness.Head(address, 2000), harness.Line(snippet)})
		}
	}
	return hits, nil
}
