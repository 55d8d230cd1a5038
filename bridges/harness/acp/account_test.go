package acp

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/router/cost"
	"troika/router/run"
)

// till is a host that only takes the bill.
type till struct {
	run.Host
	total cost.Usage
}

func (t *till) Spend(total cost.Usage) { t.total = total }

// journaled is an account on an empty journal, and a function that appends to that.
func journaled(t *testing.T) (*account, *till, func(text string)) {
	dir, host := t.TempDir(), &till{}
	file, err := os.Create(filepath.Join(dir, "s.jsonl"))
	require.NoError(t, err)
	t.Cleanup(func() { file.Close() })
	a := &account{launch: &Launch{Request: run.Request{Model: "m"}, Host: host, Journal: Tail(dir, geminiRecord, "{session}.jsonl")}}
	a.open("s")
	return a, host, func(text string) {
		_, err := file.WriteString(text)
		require.NoError(t, err)
		a.catchUp()
	}
}

func TestALateJournalReplacesTheProtocolsFigures(t *testing.T) {
	a, host, write := journaled(t)
	a.reported(cost.Tokens{Input: 9}, 0)
	require.EqualValues(t, 9, host.total.Tokens["m"].Input)
	write(`{"id": "a", "tokens": {"input": 10}}` + "\n")
	require.Equal(t, cost.Usage{Turns: 1, Tokens: map[string]cost.Tokens{"m": {Input: 10}}}, host.total)
}

func TestAJournalIsReadByWholeLinesOfBoundedSize(t *testing.T) {
	_, host, write := journaled(t)
	write(`{"id": "a", "tokens": {"input": 1`)
	require.Zero(t, host.total.Turns)
	write("0}}\n" + `{"id": "huge", "tokens": {"input": 1}}` + strings.Repeat(" ", maxRecord) + "\n")
	write(`{"id": "a", "tokens": {"input": 10}}` + "\n" + `{"id": "b", "tokens": {"input": 5}}` + "\n")
	require.Equal(t, cost.Usage{Turns: 2, Tokens: map[string]cost.Tokens{"m": {Input: 15}}}, host.total)
}

// FuzzVendorText covers what is read of each vendor beside the protocol: journals, notices and the titles of calls.
func FuzzVendorText(f *testing.F) {
	for _, seed := range []string{
		`{"type":"usage.record","model":"k","usage":{"inputOther":1}}`, `{"id":"a","tokens":{"input":1}}`, `{"error":"busy","status":429,"retryAfter":1}`,
		`{"systemPayload":{"uiEvent":{"event.name":"qwen-code.api_error","status_code":401}}}`,
		"\n\nModel request failed; retrying (attempt 2) · in 1s · rate_limit · 429 · 慢", "[Retry 1/10] 429. Retrying in 4s...",
		`{"toolCallId":"run_shell_command-1","title":"Bash","content":[{"content":{"text":"[in src] ls"}},{"content":{"text":"Working directory\nsrc"}}]}`,
		`{"toolCallId":"mcp_box_echo__1","title":"echo (box MCP Server)","kind":"execute","rawInput":{"path":"xd://mcp__box__echo"}}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		kimi := func(line []byte) (Record, bool) { return kimiRecord(line, &Launch{}) }
		for _, parse := range []func([]byte) (Record, bool){kimi, geminiRecord, ompRecord, qwenRecord} {
			if _, ok := parse([]byte(text)); ok {
				require.True(t, json.Valid([]byte(text)))
			}
		}
		require.False(t, kimiNotice(text) != nil && geminiNotice(text) != nil)
		var change toolCall
		_ = json.Unmarshal([]byte(text), &change)
		for _, command := range []func(*toolCall) (string, string){kimiCommand, geminiCommand} {
			call := &toolCall{ToolCallID: change.ToolCallID}
			call.merge(change)
			call.command, call.dir = command(call)
			require.NotEmpty(t, call.request("/nowhere").Tool)
		}
	})
}
