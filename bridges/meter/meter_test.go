package meter

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"troika/router/cost"
)

const realKey = "sk-real-0123456789"

func events(data ...string) string { return "data: " + strings.Join(data, "\n\ndata: ") + "\n\n" }

// Every reply is by model m, and used the same tokens.
var (
	used    = cost.Tokens{Input: 100, CacheRead: 30, Output: 20}
	replies = map[string]string{
		"messages": `{"model":"m","usage":{"input_tokens":70,"cache_read_input_tokens":30,"output_tokens":20}}`,
		"messages streamed": "event: message_start\n" + events(
			`{"type":"message_start","message":{"model":"m","usage":{"input_tokens":70,"cache_read_input_tokens":30,"output_tokens":1}}}`,
			`{"type":"content_block_delta","delta":{"text":"你好 \"usage\":{\"input_tokens\":9}"}}`,
			`{"type":"message_delta","usage":{"input_tokens":0,"output_tokens":20}}`, `{"type":"message_stop"}`),
		"responses": "\n {\n\"model\": \"m\",\n\"usage\": {\"input_tokens\":100,\"input_tokens_details\":{\"cached_tokens\":30},\"output_tokens\":20}}",
		"responses streamed": events(`{"type":"response.created","response":{"model":"m","usage":null}}`,
			`{"type":"response.completed","response":{"model":"m","usage":{"input_tokens":100,"input_tokens_details":{"cached_tokens":30},"output_tokens":20}}}`),
		"chat": `{"model":"m","choices":[{"message":{"content":"x"}}],"usage":{"prompt_tokens":100,"prompt_cache_hit_tokens":30,"completion_tokens":20}}`,
		"chat streamed with CRLF": strings.ReplaceAll(": keep-alive\n\n"+events(`{"model":"m","usage":null}`,
			`{"choices":[],"usage":{"prompt_tokens":100,"prompt_tokens_details":{"cached_tokens":30},"completion_tokens":20}}`, "[DONE]"), "\n", "\r\n"),
		"chat with usage in the choice": `data:{"model":"m","choices":[{"usage":{"prompt_tokens":100,"cached_tokens":30,"completion_tokens":20}}]}`,
		"chat through a gateway":        `{"model":"m","usage":{"prompt_tokens":100,"cache_read_input_tokens":30,"completion_tokens":20}}`,
		"chat with reasoning beside the completion": `{"model":"m","usage":{"prompt_tokens":100,"cached_tokens":30,"completion_tokens":15,` +
			`"completion_tokens_details":{"reasoning_tokens":5},"total_tokens":120}}`,
		"chat with reasoning within the completion": `{"model":"m","usage":{"prompt_tokens":100,"cached_tokens":30,"completion_tokens":20,` +
			`"completion_tokens_details":{"reasoning_tokens":5},"total_tokens":120}}`,
		"gemini streamed": events(`{"modelVersion":"m","usageMetadata":{"promptTokenCount":100,"candidatesTokenCount":2}}`,
			`{"usageMetadata":{"promptTokenCount":100,"cachedContentTokenCount":30,"candidatesTokenCount":15,"thoughtsTokenCount":5}}`),
		"gemini as a list": `[{"modelVersion":"m"},{"usageMetadata":{"promptTokenCount":100,"cachedContentTokenCount":30,"candidatesTokenCount":20}}]`,
	}
)

type counted struct {
	model  string
	tokens cost.Tokens
}

func serve(t testing.TB, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func start(t testing.TB, options Options) (*Meter, chan counted) {
	seen := make(chan counted, 8)
	if options.OnUsage == nil {
		options.OnUsage = func(model string, tokens cost.Tokens) { seen <- counted{model, tokens} }
	}
	meter, err := Start(options)
	require.NoError(t, err)
	t.Cleanup(meter.Close)
	return meter, seen
}

func open(t testing.TB, address string, headers ...string) *http.Response {
	request, err := http.NewRequest(http.MethodPost, address, strings.NewReader(`{"q":"你好"}`))
	require.NoError(t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	reply, err := (&http.Transport{DisableCompression: true, DisableKeepAlives: true}).RoundTrip(request)
	require.NoError(t, err)
	return reply
}

func post(t testing.TB, address string, headers ...string) (int, string) {
	reply := open(t, address, headers...)
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	require.NoError(t, err)
	return reply.StatusCode, string(body)
}

func compress(text string) string {
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	_, _ = io.WriteString(writer, text)
	_ = writer.Close()
	return out.String()
}

func TestCountsEveryFormatAndChangesNoByte(t *testing.T) {
	for name, reply := range replies {
		for encoding, wire := range map[string]string{"": reply, "gzip": compress(reply)} {
			t.Run(name+" "+encoding, func(t *testing.T) {
				meter, seen := start(t, Options{APIKey: realKey, Upstream: serve(t, func(w http.ResponseWriter, r *http.Request) {
					w.Header().Set("Content-Encoding", r.Header.Get("Accept-Encoding"))
					_, _ = io.WriteString(w, wire)
				})})
				_, body := post(t, meter.URL+"/v1/x", "X-Api-Key", meter.Key, "Accept-Encoding", "br, "+encoding)
				require.Equal(t, wire, body)
				require.Len(t, seen, 1)
				require.Equal(t, counted{"m", used}, <-seen)
			})
		}
	}
}

func TestCountDoesNotDependOnChunking(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for name, reply := range replies {
			var got []counted
			c := counter{report: func(model string, tokens cost.Tokens) { got = append(got, counted{model, tokens}) }}
			for reply != "" {
				n := rapid.IntRange(1, len(reply)).Draw(t, "size")
				c.feed([]byte(reply[:n]))
				reply = reply[n:]
			}
			c.finish()
			c.finish()
			require.Equal(t, []counted{{"m", used}}, got, name)
		}
	})
}

func FuzzCounter(f *testing.F) {
	for _, reply := range replies {
		f.Add(reply, uint(40))
	}
	f.Fuzz(func(t *testing.T, reply string, at uint) {
		count := func(pieces ...string) (got []counted) {
			c := counter{report: func(model string, tokens cost.Tokens) { got = append(got, counted{model, tokens}) }}
			for _, piece := range pieces {
				c.feed([]byte(piece))
			}
			c.finish()
			return got
		}
		at %= uint(len(reply) + 1)
		require.Equal(t, count(reply), count(reply[:at], reply[at:]))
	})
}

func TestReplyWithoutUsageIsUnknownNotZero(t *testing.T) {
	for _, reply := range []string{"", "hello", `{"input_tokens":5}`, `[null]`, events(`{"model":"m"}`, "{broken_tokens\"", "[DONE]")} {
		c := counter{report: func(string, cost.Tokens) { require.Fail(t, "counted", reply) }}
		c.feed([]byte(reply))
		c.finish()
	}
}

func TestCountsAStreamThatStaysOpen(t *testing.T) {
	cut, _, _ := strings.Cut(replies["messages streamed"], `data: {"type":"message_delta"`)
	for sent, atEnd := range map[string]bool{replies["messages streamed"]: true, replies["responses streamed"]: true, cut: false} {
		meter, seen := start(t, Options{Upstream: serve(t, func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			_, _ = io.WriteString(w, sent)
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		})})
		reply := open(t, meter.URL)
		_, err := io.ReadFull(reply.Body, make([]byte, len(sent)))
		require.NoError(t, err)
		require.Equal(t, atEnd, len(seen) == 1, "a finished reply is counted before the harness has its last event")
		meter.Close()
		reply.Body.Close()
		require.Len(t, seen, 1)
		require.Equal(t, used.Input, (<-seen).tokens.Input)
	}
}

func TestSwapsItsKeyAndRefusesOtherCallers(t *testing.T) {
	got := make(chan string, 1)
	meter, _ := start(t, Options{APIKey: realKey, Upstream: serve(t, func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		got <- r.RequestURI + " " + r.Header.Get("Authorization") + r.Header.Get("X-Goog-Api-Key") + r.Header.Get("X-Forwarded-For") + " " + string(body)
	}) + "/coding/"})
	post(t, meter.URL+"/v1/a%2Fb?z=1&a=2", "Authorization", "Bearer "+meter.Key)
	require.Equal(t, `/coding/v1/a%2Fb?z=1&a=2 Bearer `+realKey+` {"q":"你好"}`, <-got)
	post(t, meter.URL+"/x?key="+meter.Key, "X-Goog-Api-Key", meter.Key)
	require.Equal(t, `/coding/x?key=`+realKey+` `+realKey+` {"q":"你好"}`, <-got)

	for _, headers := range [][]string{nil, {"Authorization", "Bearer other"}, {"X-Trace", meter.Key}} {
		status, _ := post(t, meter.URL, headers...)
		require.Equal(t, http.StatusUnauthorized, status)
	}
	status, _ := post(t, meter.URL, "X-Api-Key", meter.Key, "Connection", "Upgrade", "Upgrade", "websocket")
	require.Equal(t, http.StatusUpgradeRequired, status)
	require.Empty(t, got)
}

func TestPassesTheHarnessesOwnLogin(t *testing.T) {
	meter, _ := start(t, Options{Upstream: serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, r.URL.Path+" "+r.Header.Get("Authorization"))
	}) + "/v1"})
	require.Empty(t, meter.Key)
	_, body := post(t, meter.URL+"/messages", "Authorization", "Bearer mine")
	require.Equal(t, "/v1/messages Bearer mine", body)
	status, _ := post(t, strings.Replace(meter.URL, meter.door, "", 1)+"/messages")
	require.Equal(t, http.StatusUnauthorized, status)
}

func TestRefusesOnceTheBudgetIsSpent(t *testing.T) {
	var requests, spent atomic.Int64
	meter, _ := start(t, Options{
		Upstream: serve(t, func(w http.ResponseWriter, _ *http.Request) {
			requests.Add(1)
			_, _ = io.WriteString(w, replies["chat"])
		}),
		OnUsage: func(_ string, tokens cost.Tokens) { spent.Add(tokens.Input) },
		Allow: func() error {
			if spent.Load() >= 150 {
				return errors.New("the budget is spent")
			}
			return nil
		},
	})
	post(t, meter.URL)
	post(t, meter.URL)
	status, body := post(t, meter.URL)
	require.Equal(t, http.StatusBadRequest, status)
	require.Contains(t, body, "the budget is spent")
	require.EqualValues(t, 2, requests.Load())
}

func TestReportsFailuresWithoutTheRealKey(t *testing.T) {
	failures := make(chan string, 1)
	meter, _ := start(t, Options{
		APIKey: realKey,
		Upstream: serve(t, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Retry-After", "7")
			w.Header().Set("Content-Encoding", "gzip")
			w.WriteHeader(http.StatusUnauthorized)
			_, _ = io.WriteString(w, compress("bad key "+r.Header.Get("X-Api-Key")))
		}),
		OnFailure: func(status int, header http.Header, body []byte) {
			failures <- http.StatusText(status) + " " + header.Get("Retry-After") + " " + string(body)
		},
	})
	status, body := post(t, meter.URL, "X-Api-Key", meter.Key)
	require.Equal(t, http.StatusUnauthorized, status)
	require.Equal(t, "bad key "+meter.Key, body)
	require.Equal(t, "Unauthorized 7 "+body, <-failures)
}

func deadProxy(t *testing.T) func(*http.Request) (*url.URL, error) {
	return via(t, serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
}

func via(t *testing.T, address string) func(*http.Request) (*url.URL, error) {
	parsed, err := url.Parse(address)
	require.NoError(t, err)
	return http.ProxyURL(parsed)
}

func TestDeadProxyNeverMeansGoingDirect(t *testing.T) {
	var reached, failed atomic.Int64
	meter, _ := start(t, Options{
		Upstream:  serve(t, func(http.ResponseWriter, *http.Request) { reached.Add(1) }),
		Proxy:     deadProxy(t),
		OnFailure: func(status int, _ http.Header, _ []byte) { failed.Store(int64(status)) },
	})
	status, _ := post(t, meter.URL)
	require.Equal(t, http.StatusBadGateway, status)
	require.EqualValues(t, status, failed.Load())
	require.Zero(t, reached.Load())
}

func TestUpstreamMustBeAnAddress(t *testing.T) {
	for _, upstream := range []string{"", "localhost:9000", "ftp://x", "http://"} {
		_, err := Start(Options{Upstream: upstream})
		require.ErrorContains(t, err, "base_url")
	}
}

// BenchmarkStreamedReply reports a reply's time through the meter over its time
// direct. The server sends 1,000 events a second, ten times a fast model's rate.
func BenchmarkStreamedReply(b *testing.B) {
	upstream := serve(b, func(w http.ResponseWriter, _ *http.Request) {
		began := time.Now()
		for i := range 200 {
			time.Sleep(time.Until(began.Add(time.Duration(i) * time.Millisecond)))
			_, _ = io.WriteString(w, events(`{"model":"m","choices":[{"delta":{"content":"a few words"}}],"usage":null}`))
			w.(http.Flusher).Flush()
		}
		_, _ = io.WriteString(w, replies["chat streamed with CRLF"])
	})
	meter, _ := start(b, Options{Upstream: upstream, OnUsage: func(string, cost.Tokens) {}})
	took := map[string]time.Duration{}
	for b.Loop() {
		for _, address := range []string{upstream, meter.URL} {
			began := time.Now()
			post(b, address)
			took[address] += time.Since(began)
		}
	}
	b.ReportMetric(float64(took[meter.URL])/float64(took[upstream]), "metered/direct")
}
