package outside

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/bridges/feishu/openapi"
	"troika/e2e/feishumock"
	"troika/e2e/rig"
	"troika/router/task"
)

func newFeishu(t *testing.T, settings string) (*rig.World, *feishumock.Server) {
	t.Parallel()
	w, server := rig.NewWorld(t), feishumock.Start(t)
	w.Config(fmt.Sprintf("adapters:\n  zcode: {kind: feishu-bot, preset: zcode, chat: oc_chat, unattended: true, app: {id: %s, secret: %s, base_url: '%s'}, %s}\n",
		feishumock.AppID, feishumock.AppSecret, server.URL, settings))
	return w, server
}

func awaitMessages(w *rig.World, server *feishumock.Server, count int) []feishumock.Message {
	w.Until("the messages", func() bool { return len(server.Messages()) >= count })
	return server.Messages()
}

func TestATaskCompletesThroughAMessageFromTheUser(t *testing.T) {
	w, server := newFeishu(t, "")
	signIn := server.ServeSignIn()
	w.StartKeyring()
	failed := w.Expect(task.Failed, "run", "--adapter", "zcode", "bump @types/node")
	require.Contains(t, failed.Error, "troika outside setup zcode")

	setup := make(chan rig.Output)
	go func() { setup <- w.Troika("outside", "setup", "zcode") }()
	w.Until("a poll", func() bool { return signIn.Polls.Load() > 0 })
	signIn.Granted.Store(true)
	guide := (<-setup).Stdout
	require.Regexp(t, `(?s)user_code=WXYZ.*Signed in`, guide)

	w.Task("resume")
	messages := awaitMessages(w, server, 3)
	tree := folderIn(t, messages[2].Text())
	require.Contains(t, guide, tree)
	require.Equal(t, []string{"/workspace " + tree, "/new"}, []string{messages[0].Text(), messages[1].Text()})
	require.Equal(t, []string{"oc_chat", "chat_id", "u-access-2"}, []string{messages[2].To, messages[2].ToType, messages[2].Token})
	require.Contains(t, brief(w, tree), "bump @types/node")
	finish(w, tree, "a.txt")
	w.Expect(task.Review, "wait")
	w.Expect(task.Landed, "land")

	// The refresh token that the last task got serves the next.
	server.Refuse(func(feishumock.Message) int { return openapi.NotInGroup })
	require.Contains(t, w.Expect(task.Failed, "run", "again").Error, "230002")
	signIn.Revoke()
	require.Contains(t, w.Expect(task.Failed, "run", "once more").Error, "sign in again")
	require.Len(t, server.Messages(), 3)
}

func TestATaskCompletesThroughAMentionInAGroup(t *testing.T) {
	w, server := newFeishu(t, "mention: ou_zcode")
	require.Contains(t, w.Troika("outside", "setup", "zcode").Stdout, "/enable")
	server.LoseAnswers(1)
	started, _ := w.Task("run", "--detach", "--adapter", "zcode", `tell <at user_id="all"></at>`)
	awaitLog(w, string(started.ID), "Sent to")
	messages := server.Messages()
	require.Len(t, messages, 1)
	require.True(t, strings.HasPrefix(messages[0].Text(), `<at user_id="ou_zcode"></at> You have`), messages[0].Content)
	require.NotContains(t, messages[0].Text(), `"all"`)
	finish(w, folderIn(t, messages[0].Text()), "a.txt")
	w.Expect(task.Review, "wait")
}
