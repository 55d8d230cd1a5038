package toolbox

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func (c client) anchors(path string) (anchors []string) {
	for line := range strings.Lines(c.call("file.read", object{"path": path})) {
		anchor, _, _ := strings.Cut(line, "|")
		anchors = append(anchors, anchor)
	}
	return anchors
}

func editOf(path string, edits ...object) object { return object{"path": path, "edits": edits} }

func TestAnchoredEdits(t *testing.T) {
	w := newWorld(t, "approvals: {deny: ['Read(.env)']}")
	c := connect(t, w)
	w.Write("run.sh", "a\nb\nc\nd\ne\n")
	require.NoError(t, os.Chmod(w.Path("run.sh"), 0o755))
	at := c.anchors("run.sh")
	replaceRange := editOf("run.sh", object{"from": at[0], "text": "A"}, object{"from": at[1], "to": at[4], "text": "rest"})

	for now, want := range map[string]string{
		"a\nb\nC\nd\ne\n":       "have changed",
		"a\nB\nc\nd\ne\n":       "read the file again",
		"x\na\na\nb\nc\nd\ne\n": "several places",
	} {
		w.Write("run.sh", now)
		require.Contains(t, c.refused("file.edit", replaceRange), want)
		require.Equal(t, now, w.Read("run.sh"))
	}
	w.Write("run.sh", "top\na\nb\nc\nd\ne\n")
	require.Regexp(t, `3#\w{6}\|rest`, c.call("file.edit", replaceRange))
	require.Equal(t, "top\nA\nrest\n", w.Read("run.sh"))
	info, err := os.Stat(w.Path("run.sh"))
	require.NoError(t, err)
	require.EqualValues(t, 0o755, info.Mode())
	require.Contains(t, c.refused("file.edit", editOf("run.sh", object{"from": at[0], "new": "misspelt"})), "describe file.edit")

	notepad := func(text string) string {
		encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		require.NoError(t, err)
		return encoded
	}
	w.Write("说 明.txt", notepad("一\r\n二\r\n"))
	require.NoError(t, os.Symlink("说 明.txt", w.Path("link")))
	c.call("file.edit", editOf("link", object{"from": c.anchors("link")[0], "text": "壹"}))
	require.Equal(t, notepad("壹\r\n二\r\n"), w.Read("说 明.txt"))

	create := object{"op": "insert_after", "text": "new"}
	c.call("file.edit", editOf("deep/new.txt", create))
	require.Equal(t, "new\n", w.Read("deep/new.txt"))

	require.NoError(t, os.Symlink(w.Home, w.Path("home")))
	w.Write(".env", "KEY=1")
	for _, path := range []string{"../home/.gitconfig", filepath.Join(w.Home, ".gitconfig"), "home/.gitconfig", ".env", "deep"} {
		c.refused("file.read", object{"path": path})
	}
	require.Equal(t, "Edited .env.", c.call("file.edit", editOf(".env", create)))
	for _, path := range []string{"home/planted", ".git/hooks/pre-commit"} {
		c.refused("file.edit", editOf(path, create))
		require.NoFileExists(t, w.Path(path))
	}
}

func TestAScriptCanOnlyReadAndPrint(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(server.Close)
	w := newWorld(t, "")
	c := connect(t, w)
	script := func(language, code string) object { return object{"language": language, "code": code} }

	require.Equal(t, "exit code 0\n9\n", c.call("script.run", script("sh", "wc -c < README.md; echo noise >&2")))
	require.Equal(t, "wc -c < README.md; echo noise >&2", records(t, w, "scripts/*.sh"))
	require.Equal(t, "exit code 1\n", c.refused("script.run", script("bash", "echo x > README.md")))
	require.Equal(t, "# Sample\n", w.Read("README.md"))
	dial := "exec 3<>/dev/tcp/" + strings.Replace(server.Listener.Addr().String(), ":", "/", 1)
	require.Equal(t, "exit code 1\n", c.refused("script.run", script("bash", dial)))
	hoard := "try { Buffer.alloc(1500 << 20, 1) } catch { console.log('no room') }"
	require.Equal(t, "exit code 0\nno room\n", c.call("script.run", script("node", hoard)))
	w.Write("data.json", "[7]")
	require.Equal(t, "exit code 0\n7\n", c.call("script.run", script("node", "console.log('' + require('./data.json'))")))
	require.Contains(t, c.refused("script.run", script("sh", "yes")), "stopped: it printed more than 1 MB")

	w.Config("toolbox: {scripts: {timeout: 200ms}}")
	require.Contains(t, connect(t, w).refused("script.run", script("sh", "sleep 600")), "stopped: it ran for more than 200ms")
}

func TestTheWebThroughTheGateway(t *testing.T) {
	provider := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, request *http.Request) {
		fmt.Fprintf(out, `{"web": {"results": [{"title": %q, "url": "https://example.com/"}]}}`, request.Header.Get("X-Subscription-Token"))
	}))
	other := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(provider.Close)
	t.Cleanup(other.Close)
	w := newWorld(t, fmt.Sprintf("credentials: {key: {from_env: THE_KEY}}\ntoolbox: {search: [{kind: brave, url: %q, api_key: '{{CRED.key}}'}]}", provider.URL))
	w.Env = w.Env.With("THE_KEY=hunter2-hunter2")
	c := connect(t, w)
	require.Regexp(t, `^{"status":"ok","provider":"brave","results":\[{"title":"[^h"]+","url":"https://example.com/"`, c.call("web.search", object{"query": "go"}))
	require.Contains(t, c.refused("web.fetch", object{"url": other.URL}), "private network")
}
