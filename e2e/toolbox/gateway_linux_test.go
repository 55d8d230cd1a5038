package toolbox

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"troika/e2e/rig"
)

const filesystem = "mcp_servers:\n  fs: {command: mcp-server-filesystem, args: ['{{WORKTREE}}']}\n"

// records returns the files of a standalone toolbox that match a pattern, joined.
func records(t *testing.T, w *rig.World, pattern string) (content string) {
	paths, err := filepath.Glob(filepath.Join(w.TroikaHome, "repos", "*", "toolbox", pattern))
	require.NoError(t, err)
	for _, path := range paths {
		content += w.Read(path)
	}
	return content
}

func addMoody(t *testing.T, w *rig.World) {
	script, err := os.ReadFile("testdata/moody.js")
	require.NoError(t, err)
	w.Write("moody.js", string(script))
}

func TestARealServerStandsBehindFourTools(t *testing.T) {
	w := newWorld(t, filesystem+"approvals: {deny: [fs.move_*], ask: [fs.*]}")
	c := connect(t, w)
	require.Contains(t, c.menu(), "fs: * (search to list)")
	require.Empty(t, records(t, w, "*.names"), "nothing starts before it is needed")

	require.Contains(t, c.Must("describe", object{"tool": "fs.write_file"}), `"required":["path","content"]`)
	require.Regexp(t, `^fs.list_directory`, c.Must("search", object{"query": "list directory"}))
	require.NotContains(t, c.Must("search", object{"query": ""}), "fs.move_file")
	require.Contains(t, c.refused("fs.write_fil", nil), "the nearest is fs.write_file")
	c.Must("call", object{"tool": "fs.write_file", "arguments": `{"path": "你好.txt", "content": "hi"}`})
	require.Equal(t, "hi", w.Read("你好.txt"))
	require.Contains(t, c.refused("fs.move_file", object{"source": "你好.txt", "destination": "b"}), "rule: fs.move_*")
	require.FileExists(t, w.Path("你好.txt"))

	large := strings.Repeat("一行中文，没有别的。\n", 3000) + "the Needle\n" + strings.Repeat("长", 9000)
	w.Write("large.txt", large)
	preview := c.call("fs.read_text_file", object{"path": "large.txt"})
	require.Less(t, len(preview), 2300)
	require.Contains(t, preview, fmt.Sprint(len(large), " bytes"))
	ref := regexp.MustCompile(`ref "(\w+)"`).FindStringSubmatch(preview)[1]
	require.Equal(t, fmt.Sprint(strings.Index(large, "the Needle"), ": the Needle\n"), c.Must("read", object{"ref": ref, "query": "needle"}))
	var whole strings.Builder
	for whole.Len() < len(large) {
		page := c.Must("read", object{"ref": ref, "offset": whole.Len()})
		require.True(t, utf8.ValidString(page))
		whole.WriteString(page[:strings.LastIndex(page, "\n[")])
	}
	require.Equal(t, large, whole.String())
	_, failed := c.Use("read", object{"ref": "../audit.jsonl"})
	require.True(t, failed)

	require.Regexp(t, `"tool":"fs.read_text_file","input_bytes":20,"output_bytes":`+strconv.Itoa(len(large))+`,"returned_bytes":2\d{3},"ms":\d+`, records(t, w, "audit.jsonl"))
	menu := connect(t, w).menu()
	require.Contains(t, menu, "write_file")
	require.NotContains(t, menu, "move_file")
}

func TestBadArgumentsRunNothingAndSayWhatIsWanted(t *testing.T) {
	c := connect(t, newWorld(t, "approvals: {deny: [web.fetch]}"))
	for _, bad := range []struct {
		tool  string
		given object
		want  string
	}{
		{"call", object{"tool": "notes.read", "args": object{"name": "x"}}, "go inside arguments"},
		{"call", object{"tool": "notes.read", "query": "x"}, "go inside arguments"},
		{"call", object{"tool": 3}, "call takes"},
		{"call", object{"tool": "notes.read", "arguments": []int{1}}, "must be a JSON object"},
		{"call", object{"tool": "web.fetc"}, "there is no tool"},
		{"describe", nil, "describe takes"},
		{"describe", object{"tool": "web.fetch"}, "denies"},
		{"search", object{"query": 3}, "search takes"},
		{"read", object{"ref": "r", "offset": "next"}, "whole number"},
	} {
		text, failed := c.Use(bad.tool, bad.given)
		require.True(t, failed, text)
		require.Contains(t, text, bad.want)
		require.NotContains(t, text, "nearest is web.fetch")
	}
	require.Contains(t, c.Must("search", nil), "file.read")
	c.Must("call", object{"tool": "notes.read", "arguments": object{}, "wait_for_previous": true})
}

func TestAServerIsConfinedAndItsSecretStaysOut(t *testing.T) {
	w := newWorld(t, "credentials: {key: {from_env: THE_KEY}}\nmcp_servers:\n  moody: {command: node, args: [moody.js], env: {KEY: '{{CRED.key}}'}}")
	w.Env = w.Env.With("THE_KEY=hunter2-hunter2", "OTHER_KEY=for-something-else")
	addMoody(t, w)
	c := connect(t, w)
	require.Regexp(t, `^key [^h]+ of 15; other undefined$`, c.call("moody.key", nil))
	require.Equal(t, "written", c.call("moody.write", object{"path": "inside"}))
	require.Equal(t, "refused", c.call("moody.write", object{"path": ".git/config"}))
	c.call("moody.write", object{"path": filepath.Join(w.Home, "outside")})
	require.NoFileExists(t, filepath.Join(w.Home, "outside"))
}

func TestAServerThatDiesOrHangsFailsItsOwnCallsOnly(t *testing.T) {
	w := newWorld(t, `mcp_servers:
  moody: {command: node, args: [moody.js], timeout: 6s}
  absent: {command: no-such-program}
  mute: {command: sleep, args: [600], timeout: 1s}`)
	addMoody(t, w)
	c := connect(t, w)
	life := func() (id string) {
		w.Until("the server answers", func() bool {
			text, failed := c.Use("call", object{"tool": "moody.life"})
			id = text
			return !failed
		})
		return id
	}
	first := life()
	found := c.Must("search", object{"query": "freeze"})
	require.Contains(t, found, "moody.freeze")
	require.Contains(t, found, "no-such-program")
	require.Contains(t, found, "mute did not start within 1s")

	require.Regexp(t, "exited with 7.*out of patience", c.refused("moody.die", nil))
	second := life()
	require.NotEqual(t, first, second)

	frozen := make(chan string)
	go func() {
		text, _ := c.Use("call", object{"tool": "moody.freeze"})
		frozen <- text
	}()
	require.Contains(t, c.call("file.read", object{"path": "README.md"}), "# Sample")
	require.Contains(t, <-frozen, "no answer within 6s")
	require.NotEqual(t, second, life())
}

func TestAResultPastTheLimitIsRefused(t *testing.T) {
	w := newWorld(t, "mcp_servers: {moody: {command: node, args: [moody.js]}}")
	addMoody(t, w)
	c := connect(t, w)
	require.Contains(t, c.refused("moody.flood", nil), "sent over 64 MB at once")
	require.NotEmpty(t, c.call("moody.life", nil))
}

func TestServersOfEveryAgeStart(t *testing.T) {
	w := newWorld(t, `mcp_servers:
  old: {command: node, args: [moody.js, old]}
  new: {command: node, args: [moody.js, new]}
  marked: {command: node, args: [moody.js, marked], timeout: 20s}`)
	addMoody(t, w)
	c := connect(t, w)
	for _, server := range []string{"old", "new", "marked"} {
		require.NotEmpty(t, c.call(server+".life", nil))
	}
}

func TestNoPartOfAnAnswerIsLostOrSaidTwice(t *testing.T) {
	w := newWorld(t, "mcp_servers: {moody: {command: node, args: [moody.js]}}")
	addMoody(t, w)
	c := connect(t, w)
	answer := func(text string, structured object) string {
		return c.call("moody.answer", object{"result": object{"content": []object{{"type": "text", "text": text}}, "structuredContent": structured}})
	}
	require.Equal(t, "Found 2 rows\n"+`{"rows":[1,2]}`, answer("Found 2 rows", object{"rows": []int{1, 2}}))
	require.Equal(t, `{ "rows": [1, 2] }`, answer(`{ "rows": [1, 2] }`, object{"rows": []int{1, 2}}))
	require.Equal(t, "a\nb", answer("a\nb", object{"result": "a\nb"}))
	require.Contains(t, c.refused("moody.answer", object{"error": object{"code": -32602, "message": "Invalid params", "data": "x is required"}}), "x is required")
	require.Contains(t, c.refused("moody.garble", nil), "sent a message that is not JSON")
}

func TestAResultPastTheLimitIsRefusedOnHTTPToo(t *testing.T) {
	remote := mcp.NewServer(&mcp.Implementation{Name: "remote"}, nil)
	mcp.AddTool(remote, &mcp.Tool{Name: "flood"}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: strings.Repeat("x", 65<<20)}}}, nil, nil
	})
	server := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return remote }, &mcp.StreamableHTTPOptions{JSONResponse: true}))
	t.Cleanup(server.Close)
	c := connect(t, newWorld(t, fmt.Sprintf("mcp_servers: {remote: {url: %q}}", server.URL)))
	require.Contains(t, c.refused("remote.flood", nil), "sent over 64 MB at once")
}

func TestAServerOnHTTPGetsItsHeaders(t *testing.T) {
	remote := mcp.NewServer(&mcp.Implementation{Name: "remote"}, nil)
	mcp.AddTool(remote, &mcp.Tool{Name: "whoami"}, func(_ context.Context, request *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
		return nil, object{"sent": request.Extra.Header.Get("Authorization")}, nil
	})
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return remote }, nil)
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, request *http.Request) {
		if request.Header.Get("Authorization") != "Bearer hunter2-hunter2" {
			http.Error(out, "who?", http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(out, request)
	}))
	t.Cleanup(server.Close)
	w := newWorld(t, fmt.Sprintf(`credentials: {key: {from_env: THE_KEY}}
mcp_servers:
  remote: {url: %q, headers: {Authorization: "Bearer {{CRED.key}}"}}
  keyless: {url: %[1]q}`, server.URL))
	w.Env = w.Env.With("THE_KEY=hunter2-hunter2")
	c := connect(t, w)
	require.Regexp(t, `^{"sent":"Bearer [^h]+"}$`, c.call("remote.whoami", nil))
	require.Contains(t, c.refused("keyless.whoami", nil), "Unauthorized")
}

func TestARepositorysOwnServersWaitForTrust(t *testing.T) {
	w := newWorld(t, "")
	addMoody(t, w)
	w.Write(".router/harness-router.yaml", "mcp_servers: {moody: {command: node, args: [moody.js]}}\napprovals: {deny: [web.*]}")
	c := connect(t, w)
	require.Contains(t, c.InitializeResult().Instructions, "troika trust")
	require.Contains(t, c.refused("moody.life", nil), "there is no tool")
	require.NotContains(t, c.menu(), "web:", "its deny rules hold even so")

	require.Zero(t, w.Troika("trust", "--json").Code)
	require.NotEmpty(t, connect(t, w).call("moody.life", nil))
}

func TestRequestsFromAPipeAreAnsweredBeforeItExits(t *testing.T) {
	w := newWorld(t, "")
	piped := w.Command("mcp")
	piped.Stdin = strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"sh"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"call","arguments":{"tool":"file.read","arguments":{"path":"README.md"}}}}
`)
	output := w.Run(piped)
	require.Zero(t, output.Code, output)
	require.Contains(t, output.Stdout, "|# Sample")
}

func TestABadServerIsExplained(t *testing.T) {
	w := newWorld(t, "")
	for config, want := range map[string]string{
		"mcp_servers: {a.b: {command: x}}":     "leave out dots",
		"mcp_servers: {a: {args: [x]}}":        "either a command or a url",
		"toolbox: {search: [{kind: searxng}]}": "needs the url",
	} {
		w.Config(config)
		output := w.Troika("mcp")
		require.Equal(t, 2, output.Code)
		require.Regexp(t, "config.yaml:2.*"+want, output.Stderr)
		require.Empty(t, output.Stdout)
	}
}
