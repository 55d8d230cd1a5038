package phone

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/bridges/chat"
	"troika/e2e/feishumock"
	"troika/e2e/model"
	"troika/e2e/rig"
	"troika/e2e/wechatmock"
	"troika/router"
	"troika/router/task"
)

// withClaude writes the channel by hand beside the pinned Claude Code, and runs one command.
func withClaude(p *phone, steps ...model.Step) {
	p.w.Troika("ls") // an engine that is running already, and has never seen the secrets
	p.w.Env = p.w.Env.With(secrets...)
	p.w.Write(filepath.Join(p.w.Home, ".bash_profile"), "export MODEL_KEY="+modelKey+"\n")
	p.w.Config(fmt.Sprintf("%sadapters:\n  claude-native: {base_url: %q, api_key: '{{CRED.key}}', models: [sonnet]}\nchecks: [test -x README.md]\nchannels:\n%s",
		credentials, model.Start(p.t, steps...).URL, p.channel()))
	p.w.Troika("ls")
}

func TestATaskIsSentApprovedReviewedAndLandedFromTheChatAlone(t *testing.T) {
	eachChat(t, func(t *testing.T, p *phone) {
		withClaude(p, model.Write("问候.txt", "你好\n"), model.Run("chmod +x README.md"), model.Say("Add a greeting"))
		p.say("Greet the reader in Chinese")
		p.choose(p.await("Run this command?", "chmod +x README.md"), "Allow", "")
		review := p.await("Ready to review", "Add a greeting", "✓ test -x README.md", "Cost: $", "=== 问候.txt", "+你好")
		p.choose(review, "Land", "Say hello from the phone")
		p.await("Landed on main as")

		require.Equal(t, "你好\n", p.w.Read("问候.txt"))
		require.Equal(t, "Say hello from the phone", p.w.Git("log", "-1", "--format=%s"))
		require.Equal(t, p.name, p.w.Expect(task.Landed, "show").Via)
		if p.feishu != nil {
			require.Zero(t, p.feishu.Throttled())
		} else {
			require.Zero(t, p.wechat.Throttled())
		}
	})
}

func TestARequestThatTheEngineDiedOnApprovesNothing(t *testing.T) {
	p := onlyPhone(t, "feishu")
	withClaude(p, model.Run("chmod +x README.md"))
	sent := feishumock.Text(feishumock.Owner, "Make the README executable")
	p.feishu.Deliver(sent)
	request := p.await("Run this command?")
	p.greet() // the card shows before its id is stored, and the next message goes only after that
	p.w.KillEngine()
	p.w.Troika("ls")

	require.Empty(t, p.await("Withdrawn", "Nothing was approved", "chmod +x").buttons)
	p.await("Interrupted", "Resume")
	p.refused(request, "Allow", "Withdrawn")
	_, acknowledged := p.feishu.Deliver(sent)
	require.True(t, acknowledged)
	var tasks []task.Row
	p.w.JSON(&tasks, "ls")
	require.Len(t, tasks, 1)
	require.Equal(t, task.Interrupted, tasks[0].State)
	require.Zero(t, tasks[0].Change.Files)
}

func TestALandingThatTheEngineDiedOnIsNotRepeatedButCanBeChosenAgain(t *testing.T) {
	p := onlyPhone(t, "feishu")
	w := p.w
	w.Env = w.Env.With(secrets...)
	w.Config(credentials + "adapters:\n  shell: {kind: cli-stdin, bin: sh, args: [-c, 'echo hi > hi.txt']}\nchannels:\n" + p.channel())
	w.Expect(task.Review, "run", "--adapter", "shell", "Say hi")
	gate := filepath.Join(w.Root, "gate")
	hook := w.Path(".git/hooks/pre-commit")
	w.Write(hook, fmt.Sprintf("#!/bin/sh\nmkdir '%s' || exit 0\nwhile test -d '%[1]s'; do sleep 0.1; done\nexit 1\n", gate))
	require.NoError(t, os.Chmod(hook, 0o755))
	review := p.await("Ready to review")
	tap := feishumock.Click(feishumock.Owner, review.button(t, "Land"), "")
	p.tap(tap)
	w.Until("the hook to run", func() bool { _, err := os.Stat(gate); return err == nil })
	w.KillEngine()
	require.NoError(t, errors.Join(os.Remove(hook), os.Remove(gate)))

	w.Troika("ls")
	p.await("stopped while it was handling")
	p.tap(tap)
	p.greet()
	w.Expect(task.Review, "show")
	p.choose(review, "Land", "")
	p.await("Landed on main")
	require.Equal(t, "2", w.Git("rev-list", "--count", "HEAD"))
}

func pair(w *rig.World, input string, args ...string) rig.Output {
	cmd := w.Command(append([]string{"pair"}, args...)...)
	cmd.Stdin = strings.NewReader(input)
	return w.Run(cmd)
}

func TestPairingByCodeTheDoctorAndUnpairing(t *testing.T) {
	lark := onlyPhone(t, "feishu")
	w, weixin := lark.w, newPhone(t, lark.w, "wechat")
	w.Env = w.Env.With("DBUS_SESSION_BUS_ADDRESS=unix:path=" + filepath.Join(w.Root, "no-bus"))
	refusal := pair(w, "", "wechat", "--base-url", weixin.wechat.URL)
	require.Contains(t, refusal.Stderr, "binds one bot only")
	require.Contains(t, refusal.Stderr, "keyring", "with nowhere to keep the token, no code is shown")
	require.Empty(t, refusal.Stdout)
	w.Troika("stop")
	w.StartKeyring()

	lark.feishu.Scan()
	shown := pair(w, "", "feishu", "--base-url", lark.feishu.URL)
	require.Zero(t, shown.Code, shown)
	require.Contains(t, shown.Stdout, "█ ▄▄▄▄▄ █")
	require.Contains(t, shown.Stdout, "must be awake")

	var status chat.Status
	require.Equal(t, 3, w.JSON(&status, "pair", "wechat", "--base-url", weixin.wechat.URL))
	require.Equal(t, weixin.wechat.URL+"/q/code", status.Pairing.URL)
	weixin.wechat.Scan()
	require.Equal(t, 3, w.JSON(&status, "pair", "wechat", "--wait"))
	require.Equal(t, chat.StepCode, status.Pairing.Step)
	require.Equal(t, 3, w.JSON(&status, "pair", "wechat", "--code", "0000"))
	require.Zero(t, w.JSON(&status, "pair", "wechat", "--code", wechatmock.Digits))
	configFile := filepath.Join(w.TroikaHome, "config.yaml")
	require.NotContains(t, w.Read(configFile), feishumock.AppSecret)
	require.NotContains(t, w.Read(configFile), wechatmock.Token)

	lark.await("Send a message to start a task")
	weixin.greet()
	var found router.Diagnosis
	w.JSON(&found, "doctor", "--live")
	require.Len(t, found.Channels, 2)
	for i, p := range []*phone{lark, weixin} {
		require.True(t, found.Channels[i].OK, found.Channels[i].Detail)
		if toast := p.choose(p.await("A test from troika doctor"), "Test the way back", ""); toast != "It works both ways." {
			p.await("It works both ways.")
		}
	}

	weixin.wechat.Revoke()
	w.Until("the stale token to show", func() bool { return strings.Contains(pair(w, "").Stdout, "bound to another bot; pair again") })
	for _, name := range []string{"feishu", "wechat"} {
		require.Zero(t, w.Troika("unpair", name).Code)
		require.NotContains(t, w.Read(configFile), name)
	}
	require.Empty(t, w.Troika("secret", "ls").Stdout)
	w.Until("the socket to close", func() bool { _, open := lark.feishu.Connections(); return !open })
}

func TestPairingAnExistingApp(t *testing.T) {
	p := onlyPhone(t, "feishu")
	p.w.StartKeyring()
	args := []string{"feishu", "--app-id", feishumock.AppID, "--base-url", p.feishu.URL, "--json"}
	wrong := pair(p.w, "not-the-secret", args...)
	require.Equal(t, 1, wrong.Code)
	require.Contains(t, wrong.Stdout, "check the app's id and secret")

	require.Equal(t, 3, pair(p.w, "\ufeff"+feishumock.AppSecret+"\r\n", args...).Code)
	var chats chat.Chats
	p.w.JSON(&chats, "pair")
	p.feishu.Deliver(feishumock.Text("ou_stranger", "/pair GUESSED1"))
	p.say(chats.Of("feishu").Pairing.Greeting)
	require.Zero(t, pair(p.w, "", "feishu", "--wait").Code)
	require.Contains(t, p.w.Read(filepath.Join(p.w.TroikaHome, "config.yaml")), feishumock.Owner)
	p.say("list")
	p.await("There are no tasks yet.")
}

func TestAChannelWithNoOwnerIsAConfigError(t *testing.T) {
	t.Parallel()
	w := rig.NewWorld(t)
	w.Config("channels:\n  wechat: {token: abc}\n")
	refused := w.Troika("doctor")
	require.Equal(t, 2, refused.Code)
	require.Contains(t, refused.Stderr, "owner is missing")
}
