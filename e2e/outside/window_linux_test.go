package outside

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/e2e/rig"
	"troika/router/task"
)

const sendSteps = "{focus: true}, {paste: '{{POINTER}}'}, {keys: enter}"

func TestATaskCompletesThroughAWindow(t *testing.T) {
	d := newDesktop(t, "steps: [{find: {app: chat}}, {focus: true}, {keys: mod+n}, {paste: '任务 {{TASK_TITLE}} {{POINTER}}'}, {keys: enter}]")
	d.openChat("Chat", "聊天", "")
	picture := strings.Repeat("\x89PNG\x00\xff", 400_000) // too large for one piece
	d.copy("image/png", picture)

	d.Task("run", "--detach", "修好登录页")
	messages := d.messages(2)
	require.Equal(t, "new chat", messages[0])
	require.True(t, strings.HasPrefix(messages[1], "聊天: 任务 修好登录页 You have"), messages[1])
	finish(d.World, folderIn(t, messages[1]), "a.txt")
	d.Expect(task.Review, "wait")
	d.Expect(task.Landed, "land")
	require.Equal(t, "made outside\n", d.Read("a.txt"))
	require.True(t, d.clipboard("image/png") == picture, "the picture was not put back")
	require.Empty(t, d.clipboard("UTF8_STRING"))
}

func TestPresetsTakeTurnsAtTheKeyboard(t *testing.T) {
	d := newDesktop(t, "")
	d.Config(`adapters:
  zcode: {kind: ui-automation, unattended: true, preset: zcode}
  kimi: {kind: ui-automation, unattended: true, preset: kimi}
  wechat: {kind: ui-automation, unattended: true, preset: wechat, chat: 小助手}
`)
	d.openChat("WeChat", "小助手交流群", "")
	titles := map[string]string{"zcode": "ZCode", "kimi": "Kimi", "wechat": "小助手"}
	for name, title := range titles {
		d.openChat(strings.ToUpper(name), title, "")
	}
	d.copy("UTF8_STRING", "用户的剪贴板")
	var started []task.Task
	for name := range titles {
		one, _ := d.Task("run", "--detach", "--adapter", name, "for "+titles[name])
		started = append(started, one)
	}
	for _, message := range d.messages(5) {
		if title, pointer, sent := strings.Cut(message, ": "); sent {
			require.True(t, strings.HasPrefix(brief(d.World, folderIn(t, pointer)), "for "+title+"\n"), message)
			finish(d.World, folderIn(t, pointer), "a.txt")
		}
	}
	for _, one := range started {
		d.Expect(task.Review, "wait", string(one.ID))
	}
	require.Equal(t, "用户的剪贴板", d.clipboard("UTF8_STRING"))
}

func TestInputStopsWhenTheFocusMoves(t *testing.T) {
	d := newDesktop(t, "steps: [{find: {app: Chat}}, {focus: true}, {paste: hello}, {paste: '{{POINTER}}'}, {keys: enter}]")
	d.openChat("Chat", "Thief", "steal")
	d.copy("UTF8_STRING", "mine")
	require.Regexp(t, "nothing was sent.*step 4: the focus left", d.Expect(task.Failed, "run", "go").Error)
	require.Equal(t, "mine", d.clipboard("UTF8_STRING"))

	// With the task already in the box, only the user can say whether it goes.
	d.openChat("Messenger", "Bot", "rename")
	d.configure("steps: [{find: {title: Bot, exact: true}}, " + sendSteps + "]")
	asked := d.Expect(task.Waiting, "run", "again")
	require.Contains(t, asked.Approval.Detail, "stopped before pressing enter")
	d.Task("deny")
	d.Expect(task.Failed, "wait", string(asked.ID))

	for match, want := range map[string]string{"{app: Notes}": "2 windows of Notes", "{app: Absent, timeout: 100ms}": "no window of Absent"} {
		d.configure("steps: [{find: " + match + "}, " + sendSteps + "]")
		require.Contains(t, d.Expect(task.Failed, "run", "go").Error, want)
	}
	require.Empty(t, d.Read(d.sent))
}

func TestStepsOpenLinksAndStartPrograms(t *testing.T) {
	d := newDesktop(t, `steps: [{start: [note, "{{TASK_TITLE}}"]}, {open: "app://new?path={{WORKTREE_ENCODED}}"}]`)
	d.Env = withPrograms(t, d.World, `echo "$1" >>`+d.sent, "note", "xdg-open")
	d.Task("run", "--detach", "a; $(b)")
	messages := d.messages(2)
	shown, _ := d.Task("show")
	require.Equal(t, []string{"a; $(b)", "app://new?path=" + strings.ReplaceAll(shown.Worktree, "/", "%2F")}, messages)
}

// withPrograms returns the world's environment with a shell script on PATH under these names.
func withPrograms(t *testing.T, w *rig.World, script string, names ...string) []string {
	bin := t.TempDir()
	for _, name := range names {
		w.Write(filepath.Join(bin, name), "#!/bin/sh\n"+script+"\n")
		require.NoError(t, os.Chmod(filepath.Join(bin, name), 0o755))
	}
	return w.Env.With("PATH=" + bin + ":" + w.Env.Get("PATH"))
}

func TestWithoutX11ThePersonIsToldWhatToDo(t *testing.T) {
	t.Parallel()
	w := rig.NewWorld(t)
	w.Config("adapters:\n  app: {kind: ui-automation, preset: zcode, unattended: true}\n  typo: {kind: ui-automation, steps: [{paste: x}]}\n")
	require.Contains(t, w.Troika("run", "--adapter", "typo", "go").Stderr, "step 1: input needs a window")
	require.Contains(t, w.Expect(task.Failed, "run", "--adapter", "app", "go").Error, "DISPLAY is not set")

	copied := filepath.Join(w.Root, "copied")
	w.Env = withPrograms(t, w, "cat >"+copied, "wl-copy")
	w.Env = w.Env.With("WAYLAND_DISPLAY=wayland-test")
	asked := w.Expect(task.Waiting, "run", "--adapter", "app", "go")
	require.Regexp(t, "Wayland.*on your clipboard", asked.Approval.Detail)
	require.Contains(t, asked.Approval.Detail, w.Read(copied))
	finish(w, folderIn(t, w.Read(copied)), "a.txt")
	w.Await(asked.ID, task.Review)
}
