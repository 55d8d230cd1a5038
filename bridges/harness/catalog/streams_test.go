package catalog_test

import (
	"context"
	"encoding/json"
	"io"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"troika/bridges/harness/catalog"
	"troika/credentials/environ"
	"troika/router/approval"
	"troika/router/config"
	"troika/router/cost"
	"troika/router/run"
)

// protocols are the kinds of adapter that read JSON lines.
var protocols = []string{"claude-native", "codex-native", "zcode-native", "acp"}

func FuzzClaudeStream(f *testing.F)  { fuzzStream(f, "claude-native") }
func FuzzCodexStream(f *testing.F)   { fuzzStream(f, "codex-native") }
func FuzzZCodeStream(f *testing.F)   { fuzzStream(f, "zcode-native") }
func FuzzACPStream(f *testing.F)     { fuzzStream(f, "acp") }
func FuzzCommandOutput(f *testing.F) { fuzzStream(f, "cli-stdin") }

func fuzzStream(f *testing.F, kind string) {
	f.Helper()
	sample, play := player(f, kind)
	f.Add(sample)
	f.Fuzz(func(t *testing.T, stream string) { play(t, strings.Lines(stream)) })
}

// Changing bytes at random seldom leaves valid JSON, so each value is given every other type here.
func TestAStreamMayHoldAnyTypeAnywhere(t *testing.T) {
	for _, kind := range protocols {
		t.Run(kind, func(t *testing.T) {
			sample, play := player(t, kind)
			require.Equal(t, "done", play(t, strings.Lines(sample)).outcome)
			for _, key := range regexp.MustCompile(`":`).FindAllStringIndex(sample, -1) {
				var value json.RawMessage
				require.NoError(t, json.NewDecoder(strings.NewReader(sample[key[1]:])).Decode(&value))
				for _, other := range []string{`null`, `""`, `-1`, `[null]`, `{}`} {
					play(t, strings.Lines(sample[:key[1]]+other+sample[key[1]+len(value):]))
				}
			}
		})
	}
}

func TestAStreamMayLoseALineOrRepeatItAnywhere(t *testing.T) {
	for _, kind := range protocols {
		sample, play := player(t, kind)
		lines := slices.Collect(strings.Lines(sample))
		for i, line := range lines {
			play(t, slices.Values(slices.Concat(lines[:i], lines[i+1:])))
			for at := range lines {
				play(t, slices.Values(slices.Concat(lines[:at], []string{line}, lines[at:])))
			}
		}
	}
}

func TestAMessagePastTheLimitEndsTheRun(t *testing.T) {
	huge := slices.Concat([]string{`{"result":"`}, slices.Repeat([]string{strings.Repeat("x", 1<<20)}, 100), []string{"\"}\n"})
	for _, kind := range protocols {
		_, play := player(t, kind)
		require.Contains(t, play(t, slices.Values(huge)).outcome, "a message of over 64 MiB", kind)
	}
}

func TestAnACPRequestPastTheLimitIsExplained(t *testing.T) {
	sample, play := player(t, "acp")
	require.Contains(t, play(t, strings.Lines(strings.Replace(sample, `"newText":"b`, `"newText":"`+strings.Repeat("x", 10<<20), 1))).outcome, "a request of over 10 MiB")
}

func TestAnACPAgentsLastErrorSurvivesItsExit(t *testing.T) {
	_, play := player(t, "acp")
	require.Contains(t, play(t, strings.Lines(`{"id":1,"error":{"code":-32000,"message":"Sign in"}}`+"\n")).outcome, "is not logged in")
}

// Agents report a session's cost cumulatively, so the next run would be billed for this one again.
func TestAnACPRunThatFailsRemembersItsCost(t *testing.T) {
	sample, play := player(t, "acp")
	host := play(t, strings.Lines(strings.Replace(sample, "end_turn", "max_tokens", 1)))
	require.Contains(t, host.outcome, "stopped early")
	require.Contains(t, host.conversation, `"usd":0.1`)
}

func TestZCodeRequestsWithNoIDAreEachAsked(t *testing.T) {
	sample, play := player(t, "zcode-native")
	require.EqualValues(t, 2, play(t, strings.Lines(strings.ReplaceAll(sample, "requestId", "other"))).asked.Load())
}

// Each flood is what a long run prints again and again, with # for a new id and ~ for a long text.
func TestALongRunHoldsNoneOfWhatItHasShown(t *testing.T) {
	const rounds, text, mostHeld = 100, 64 << 10, 3 << 20
	for kind, opening := range map[string]int{"claude-native": 1, "codex-native": 3, "zcode-native": 4, "acp": 2} {
		sample, play := player(t, kind)
		lines := slices.Collect(strings.Lines(sample))
		flood, err := os.ReadFile(filepath.Join("testdata", "floods", kind+".jsonl"))
		require.NoError(t, err)
		var held int64
		require.Equal(t, "done", play(t, func(yield func(string) bool) {
			slices.Values(lines[:opening])(yield)
			before := liveHeap()
			for round := range rounds {
				for line := range strings.Lines(strings.NewReplacer("#", strconv.Itoa(round), "~", strings.Repeat("x", text)).Replace(string(flood))) {
					yield(line)
				}
			}
			held = liveHeap() - before
			slices.Values(lines[opening:])(yield)
		}).outcome, kind)
		require.Less(t, held, int64(mostHeld), kind)
	}
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the second empties the pools
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// player returns a kind's sample stream, and a function that runs its adapter on a
// stream. The run must end, and leave no goroutine.
func player(tb testing.TB, kind string) (sample string, play func(t *testing.T, lines iter.Seq[string]) *playback) {
	tb.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", "streams", kind+".jsonl"))
	require.NoError(tb, err)
	neverStarted, err := os.Executable()
	require.NoError(tb, err)
	dir := tb.TempDir()
	cfg := &config.Config{Discover: new(false), Adapters: map[string]config.Adapter{"played": {Kind: kind, Bin: neverStarted}}}
	harnesses, err := catalog.Harnesses(cfg, environ.Env{"HOME=" + dir})
	require.NoError(tb, err)
	request := run.Request{Prompt: "Do it", Model: "m", Tree: dir, Scratch: dir, APIKey: "key", Expand: func(text string) (string, error) { return text, nil }}
	return string(content), func(t *testing.T, lines iter.Seq[string]) *playback {
		t.Helper()
		host := &playback{t: t, lines: lines}
		synctest.Test(t, func(t *testing.T) {
			result, err := harnesses[0].Run(t.Context(), request, host)
			if host.outcome = result.Answer; err != nil {
				host.outcome = err.Error()
			}
			time.Sleep(time.Hour) // for the timers that stop a slow program
		})
		require.True(t, utf8.ValidString(host.outcome), "%q", host.outcome)
		return host
	}
}

// playback is a host that allows everything, and whose program prints a stream.
type playback struct {
	t     *testing.T
	lines iter.Seq[string]
	asked atomic.Int64
	// outcome is the answer or the error.
	outcome, conversation string
}

func (p *playback) Start(context.Context, run.Command) (run.Process, error) {
	output, input := io.Pipe()
	go func() {
		defer input.Close()
		for line := range p.lines {
			// The bubble's clock moves only once the adapter has done all that it can.
			time.Sleep(time.Microsecond)
			_, _ = io.WriteString(input, line)
		}
		time.Sleep(time.Microsecond)
	}()
	return printer{output}, nil
}

func (p *playback) Ask(_ context.Context, request approval.Request) (approval.Answer, error) {
	assert.NotEmpty(p.t, request.Kind)
	p.asked.Add(1)
	return approval.Answer{Allow: true, Text: "A"}, nil
}

// Spend holds that no stream earns back a budget.
func (p *playback) Spend(total cost.Usage) {
	bill := cost.Table{}.Bill(total, time.Time{})
	if bill.TokensIn != nil {
		assert.GreaterOrEqual(p.t, min(*bill.TokensIn, *bill.TokensOut), int64(0))
	}
	if bill.USD != nil {
		assert.GreaterOrEqual(p.t, *bill.USD, 0.0)
	}
}

func (p *playback) Emit(step run.Step) { assert.NotEmpty(p.t, step.Kind) }
func (*playback) Alive()               {}
func (*playback) Quota(cost.Quota)     {}
func (p *playback) Remember(id string) { p.conversation = id }

type printer struct{ output *io.PipeReader }

func (p printer) Stdin() io.WriteCloser     { return p }
func (p printer) Stdout() io.Reader         { return p.output }
func (p printer) Stop()                     { _ = p.output.Close() }
func (printer) Write(b []byte) (int, error) { return len(b), nil }
func (printer) Close() error                { return nil }
func (printer) Stderr() string              { return "" }
func (printer) Wait() int                   { return 0 }
