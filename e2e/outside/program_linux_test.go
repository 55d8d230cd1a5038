package outside

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"troika/e2e/rig"
	"troika/router/task"
)

func TestMain(m *testing.M) { rig.Main(m) }

// post is what a webhook received.
type post struct {
	header http.Header
	raw    []byte
	body   map[string]any
	host   string
}

// bot is a webhook. The story itself does the work that its program would.
type bot struct {
	*rig.World
	t     *testing.T
	url   string
	posts chan post
}

// newBot makes a world whose one adapter, bot, posts to a server. settings are more
// keys of the adapter, and answer, which may be nil, writes the server's reply.
func newBot(t *testing.T, settings string, answer http.HandlerFunc) *bot {
	t.Parallel()
	b := &bot{World: rig.NewWorld(t), t: t, posts: make(chan post, 16)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		got := post{header: r.Header, host: r.Host}
		got.raw, _ = io.ReadAll(r.Body)
		_ = json.Unmarshal(got.raw, &got.body)
		b.posts <- got
		if answer != nil {
			answer(w, r)
		}
	}))
	t.Cleanup(server.Close)
	b.url = server.URL
	b.configure("/hook", settings)
	return b
}

func (b *bot) configure(path, settings string) {
	b.Config("adapters:\n  bot: {kind: bot-webhook-poll, webhook_url: '" + b.url + path + "', " + settings + "}\n")
}

func (b *bot) next() post {
	b.t.Helper()
	select {
	case got := <-b.posts:
		return got
	case <-time.After(rig.Patience):
		b.t.Fatal("nothing was posted")
		return post{}
	}
}

// send starts a task, and returns its id and the folder that the bot was told of.
func (b *bot) send(text string) (id, tree string) {
	b.t.Helper()
	started, _ := b.Task("run", "--detach", text)
	return string(started.ID), b.nextTree()
}

func (b *bot) nextTree() string {
	b.t.Helper()
	return b.next().body["worktree"].(string)
}

// folderIn reads the folder out of a pointer to the brief.
func folderIn(t *testing.T, message string) string {
	t.Helper()
	match := regexp.MustCompile(`folder (.+) and read \.router-brief\.md`).FindStringSubmatch(message)
	require.NotNil(t, match, message)
	return match[1]
}

func artifactPath(tree, name string) string { return filepath.Join(tree, ".router-artifacts", name) }

// finish writes a file in the tree, and then the very result that the brief spells out.
func finish(w *rig.World, tree, file string) {
	w.Write(filepath.Join(tree, file), "made outside\n")
	w.Write(artifactPath(tree, "result.json"), regexp.MustCompile(`\{"run_id".*\}`).FindString(brief(w, tree)))
}

func brief(w *rig.World, tree string) string { return w.Read(filepath.Join(tree, ".router-brief.md")) }

func awaitLog(w *rig.World, id, text string) {
	w.Until("the timeline to say "+text, func() bool { return strings.Contains(w.Troika("logs", id).Stdout, text) })
}

func notices(shown task.Task) string { return strings.Join(shown.Notices, "\n") }
