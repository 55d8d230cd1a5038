package classifier_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/bridges/classifier"
	"troika/credentials"
	"troika/credentials/environ"
	"troika/router/config"
	"troika/router/route"
)

var options = []route.Pair{{Adapter: "a", Model: "small-1"}, {Adapter: "b", Model: "qwen3:8b"}}

type heard struct{ url, key, body string }

// serve answers every request with the text, and reports what it heard.
func serve(t *testing.T, answer string) (string, <-chan heard) {
	requests := make(chan heard, 1)
	return handle(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests <- heard{r.URL.String(), r.Header.Get("Authorization"), string(body)}
		_ = json.NewEncoder(w).Encode(map[string]any{"choices": []any{map[string]any{"message": map[string]any{"content": answer}}}})
	}), requests
}

func handle(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func at(url string) *config.Config {
	return &config.Config{Classifier: config.Classifier{BaseURL: url, Model: "tiny", TimeoutSec: 60}}
}

func TestOffUntilConfigured(t *testing.T) {
	require.Nil(t, classifier.New(&config.Config{}, nil))
}

func TestAnswersMustMeanOneOption(t *testing.T) {
	for answer, valid := range map[string]bool{
		"2": true, " 2.\n": true, "**2**": true, "选项2。": true, `{"choice": 2}`: true, "b/qwen3:8b": true, "2. b/qwen3:8b": true,
		"<think>1 is weak</think>\n2": true,
		"":                            false, "0": false, "3": false, "1 or 2": false, "2. a/small-1": false, "c/other": false, "I cannot say": false,
	} {
		url, _ := serve(t, answer)
		pair, err := classifier.New(at(url), nil)(t.Context(), "task", options)
		require.Equal(t, valid, err == nil, "%q: %v", answer, err)
		require.Equal(t, valid, pair == options[1], answer)
	}
}

func TestRequestCarriesTheKeyAndTheStartOfTheTask(t *testing.T) {
	for suffix, path := range map[string]string{"": "/v1", "/v1/": "/v1", "/api/paas/v4": "/api/paas/v4", "/v1/chat/completions": "/v1"} {
		url, requests := serve(t, "1")
		cfg := at(url + suffix)
		cfg.Classifier.APIKey, cfg.Credentials = "{{CRED.key}}", map[string]credentials.Source{"key": {FromEnv: "KEY"}}
		_, err := classifier.New(cfg, environ.Env{"KEY=made-up"})(t.Context(), strings.Repeat("修复", 100_000), options)
		require.NoError(t, err)
		request := <-requests
		require.Equal(t, path+"/chat/completions", request.url)
		require.Equal(t, "Bearer made-up", request.key)
		require.Contains(t, request.body, "2. b/qwen3:8b")
		require.Less(t, len(request.body), 5000)
		require.NotContains(t, request.body, `\ufffd`)
	}
}

func TestSendersProxyIsUsedExceptForLoopback(t *testing.T) {
	proxy, proxied := serve(t, "1")
	env := environ.Env{"all_proxy=" + proxy}
	_, err := classifier.New(at("http://models.invalid"), env)(t.Context(), "task", options)
	require.NoError(t, err)
	require.Equal(t, "http://models.invalid/v1/chat/completions", (<-proxied).url)

	local, _ := serve(t, "2")
	pair, err := classifier.New(at(local), env)(t.Context(), "task", options)
	require.NoError(t, err)
	require.Equal(t, options[1], pair)
}

func TestFailuresAreNamed(t *testing.T) {
	elsewhere, leaked := serve(t, "1")
	for want, handler := range map[string]http.HandlerFunc{
		"HTTP 401": func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, "bad key made-up", http.StatusUnauthorized)
		},
		"HTTP 307":              http.RedirectHandler(elsewhere, http.StatusTemporaryRedirect).ServeHTTP,
		"not a chat completion": func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>") },
	} {
		_, err := classifier.New(at(handle(t, handler)), nil)(t.Context(), "task", options)
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "made-up")
	}
	require.Empty(t, leaked)

	silent := at(handle(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}))
	silent.Classifier.TimeoutSec = 0.05
	_, err := classifier.New(silent, nil)(t.Context(), "task", options)
	require.EqualError(t, err, "it timed out after 50ms")
}
