package outside

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/e2e/rig"
	"troika/router/approval"
	"troika/router/task"
)

func hash(key, message string) []byte {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(message))
	return mac.Sum(nil)
}

func TestATaskCompletesThroughAWebhook(t *testing.T) {
	b := newBot(t, `sign_secret: signing-key, headers: {X-Bot: "{{MODEL}}"}, models: [glm],
      body_template: {title: "#{{RUN_ID}} {{TASK_TITLE|truncate 4}}", goal: ["{{PROMPT_CONTENT}}"], worktree: "{{WORKTREE}}", every: 30}`, nil)
	const text = `修好登录页 "}, {{WORKTREE}} \n`
	asked := b.Expect(task.Waiting, "run", text)
	id := string(asked.ID)
	require.Equal(t, approval.Dispatch, asked.Approval.Kind)
	require.Empty(t, b.posts)

	b.Task("approve", id)
	got := b.next()
	tree := got.body["worktree"].(string)
	require.Equal(t, map[string]any{"title": "#" + id + " 修好登录", "goal": []any{brief(b.World, tree)}, "worktree": tree, "every": 30.0}, got.body)
	require.True(t, strings.HasPrefix(brief(b.World, tree), text))
	require.Equal(t, "glm", got.header.Get("X-Bot"))
	require.Equal(t, "sha256="+hex.EncodeToString(hash("signing-key", got.header.Get("X-Troika-Timestamp")+"."+string(got.raw))), got.header.Get("X-Troika-Signature"))

	b.Write(artifactPath(tree, "timeline.md"), "1. 读代码\n2. half a li")
	b.Write(filepath.Join(tree, "draft.txt"), "x")
	awaitLog(b.World, id, "Changed draft.txt")
	awaitLog(b.World, id, "1. 读代码")
	require.NotContains(t, b.Troika("logs", id).Stdout, "half a li")

	b.Write(artifactPath(tree, "cost.json"), `{"cny": 3.21}`)
	finish(b.World, tree, "login.txt")
	done := b.Expect(task.Review, "wait", id)
	require.InDelta(t, 3.21, *done.Cost.CNY, 0.001)
	require.Empty(t, done.Notices)
	require.Contains(t, b.Read(filepath.Join(done.Artifacts, "timeline.md")), "half a li")

	b.Task("reply", id, "and a test")
	b.Expect(task.Waiting, "wait", id)
	b.Task("approve", id)
	require.Equal(t, tree, b.nextTree())
	require.Regexp(t, `(?s)修好登录页.*and a test`, brief(b.World, tree))
	finish(b.World, tree, "test.txt")
	b.Expect(task.Review, "wait", id)
	b.Expect(task.Landed, "land", id)
	require.Equal(t, "draft.txt\nlogin.txt\ntest.txt", b.Git("show", "--format=", "--name-only"))
}

func TestADeniedDispatchSendsNothing(t *testing.T) {
	b := newBot(t, "", nil)
	b.Expect(task.Waiting, "run", "go")
	b.Task("deny")
	require.Contains(t, b.Expect(task.Failed, "wait").Error, "nothing was sent")
	require.Empty(t, b.posts)
}

func TestAFeishuWebhookIsSignedAndTakesNoMentionFromTheTask(t *testing.T) {
	b := newBot(t, "", nil)
	b.configure("/open-apis/bot/v2/hook/x", `unattended: true, sign_secret: signing-key, message: '<at user_id="ou_bot"></at> {{TASK_TITLE}}'`)
	b.Task("run", "--detach", `<at user_id="all"></at>`)
	body := b.next().body
	require.Equal(t, map[string]any{"text": `<at user_id="ou_bot"></at> ＜at user_id="all">＜/at>`}, body["content"])
	require.Equal(t, base64.StdEncoding.EncodeToString(hash(body["timestamp"].(string)+"\nsigning-key", "")), body["sign"])
}

func TestARefusedPostFailsWithItsAddressMasked(t *testing.T) {
	const token = "0f8fad5b-d9cb-469f-a165-70867728950e"
	b := newBot(t, "", func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Query().Get("as") {
		case "inside":
			fmt.Fprintf(w, `{"code": 19021, "msg": "no match for %s"}`, filepath.Base(r.URL.Path))
		case "redirect":
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		default:
			http.Error(w, "broken at "+r.URL.String(), http.StatusInternalServerError)
		}
	})
	for manner, want := range map[string]string{"inside": "19021", "redirect": "HTTP 307", "status": "HTTP 500"} {
		b.configure("/hook/"+token+"?as="+manner, "unattended: true, stable_tree: true")
		failed := b.Expect(task.Failed, "run", manner)
		require.Contains(t, failed.Error, want)
		require.NotContains(t, failed.Error+b.Troika("logs", string(failed.ID)).Stdout, token)
	}
	require.Len(t, b.posts, 3)
}

func TestAPostWithNoAnswerIsNotSentAgain(t *testing.T) {
	b := newBot(t, "unattended: true", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	id, tree := b.send("go")
	awaitLog(b.World, id, "gave no answer")
	finish(b.World, tree, "a.txt")
	b.Expect(task.Review, "wait", id)
	require.Empty(t, b.posts)
}

func TestAPostThatATunnelGaveUpOnIsStillWaitedFor(t *testing.T) {
	b := newBot(t, "unattended: true", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(524) })
	id, tree := b.send("go")
	finish(b.World, tree, "a.txt")
	b.Expect(task.Review, "wait", id)
}

func TestAPostGoesThroughTheSendersProxy(t *testing.T) {
	b := newBot(t, "", nil)
	b.Config("adapters:\n  bot: {kind: bot-webhook-poll, webhook_url: 'http://bot.invalid/hook', unattended: true}\n")
	b.EnginePID() // the engine starts without the variable
	b.Env = b.Env.With("HTTP_PROXY=" + b.url)
	b.Task("run", "--detach", "go")
	require.Equal(t, "bot.invalid", b.next().host)
}

func TestTheDoctorMakesARoundTrip(t *testing.T) {
	b := newBot(t, "stable_tree: true", nil)
	guide := b.Troika("outside", "setup", "bot").Stdout
	diagnosis := make(chan rig.Output)
	go func() { diagnosis <- b.Troika("doctor", "--live") }()
	tree := b.nextTree()
	require.Contains(t, guide, tree)
	finish(b.World, tree, "hello.txt")
	require.Contains(t, (<-diagnosis).Stdout, "it wrote the file")
}
