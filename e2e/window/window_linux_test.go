package window

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"
	"github.com/stretchr/testify/require"

	"troika/e2e/model"
	"troika/router/task"
)

var pictures = flag.String("pictures", "", "save a screenshot of each step in this folder")

func (s *screen) picture(name string) {
	if *pictures != "" {
		s.output("import", "-window", "root", filepath.Join(*pictures, name+".png"))
	}
}

func (s *screen) newest() task.Task {
	shown, _ := s.Task("show")
	return shown
}

// pressUntil presses keys until they have had their effect. The page ignores a key until it is ready for it.
func (s *screen) pressUntil(what string, effect func() bool, keys ...string) {
	s.Until(what, func() bool {
		s.press(keys...)
		time.Sleep(200 * time.Millisecond) // keys must not pile up behind a busy page
		return effect()
	})
}

// withHistory gives the window a repository to start on.
func (s *screen) withHistory(adapters string) {
	s.Config("adapters: {idle: {kind: cli-stdin, bin: 'true'}}")
	s.Expect(task.Answered, "run", "An earlier task")
	s.Config("adapters: " + adapters)
}

// startNotifier runs a notification server whose notifications stay until they are answered.
func (s *screen) startNotifier(bus *dbus.Conn) {
	settings := filepath.Join(s.Root, "dunstrc")
	s.Write(settings, "[urgency_normal]\ntimeout = 0\n")
	s.start(s.command("dunst", "-config", settings))
	s.Until("notifications are served", func() (served bool) {
		return bus.BusObject().Call("org.freedesktop.DBus.NameHasOwner", 0, "org.freedesktop.Notifications").Store(&served) == nil && served
	})
}

func TestWindow(t *testing.T) {
	program := build(t, ".")

	t.Run("takes a task from its box to a commit", func(t *testing.T) {
		s := newScreen(t)
		server := model.Start(t, model.Write("greeting.txt", "你好\n"), model.Run("git tag greeted"), model.Say("Add a greeting"))
		s.withHistory(fmt.Sprintf("{claude-native: {base_url: %q, api_key: scripted-key, models: [sonnet]}}", server.URL))
		s.start(s.command(program))
		s.Until("the page is painted", s.painted)
		s.Until("the box has the focus", func() bool { return s.shows(focusRing, 300, 100, 900, 500) })
		s.output("xdotool", "type", "Greet in Chinese")
		s.Until("the task can start", func() bool { return s.shows(accent, 900, 200, 300, 200) })
		s.picture("box")
		s.pressUntil("the task is sent", func() bool { return s.newest().Title == "Greet in Chinese" }, "Return")
		sent := s.Await(s.newest().ID, task.Waiting)
		require.Equal(t, "window", sent.Via)
		require.Equal(t, "git tag greeted", sent.Approval.Detail)
		s.picture("approval")
		s.pressUntil("it is approved", func() bool { return s.newest().State != task.Waiting }, "ctrl+Return")

		s.Await(sent.ID, task.Review)
		s.pressUntil("the review has its Land button", func() bool { return s.shows(accent, 1180, 740, 100, 60) }, "Escape", "2")
		s.picture("review")
		s.pressUntil("it has landed", func() bool { return s.newest().State == task.Landed }, "l", "ctrl+Return")
		s.picture("landed")
		require.Equal(t, "Add a greeting", s.Git("log", "-1", "--format=%s"))
		require.Equal(t, "你好\n", s.Read("greeting.txt"))

		// With no tray, closing quits: a hidden window could not be found again.
		s.pressUntil("the program has quit", func() bool { return !s.Running("troika-desktop") }, "alt+F4")
	})

	t.Run("follows a task that it opens midway", func(t *testing.T) {
		s := newScreen(t)
		s.Config(`adapters: {slow: {kind: cli-stdin, bin: sh, args: [-c, "touch begun; until test -f go; do sleep 0.1; done; yes ███ | head -40; sleep 600"]}}`)
		sent, _ := s.Task("run", "--detach", "Talk later")
		s.Until("the harness has begun", func() bool {
			_, err := os.Stat(filepath.Join(s.newest().Worktree, "begun"))
			return err == nil
		})
		s.start(s.command(program))
		s.pressUntil("its timeline is open", func() bool { return s.shows(focusRing, 270, 80, 80, 30) }, "alt+Down")
		s.Write(filepath.Join(s.Await(sent.ID, task.Running).Worktree, "go"), "")
		s.Until("what it says is on the screen", func() bool { return s.shows(text, 300, 350, 900, 250) })
		s.picture("streaming")
	})

	t.Run("hides in a tray, counts, notifies and is single", func(t *testing.T) {
		s := newScreen(t)
		s.withHistory("{mine: {kind: cli-stdin, bin: touch, args: [new]}}")
		bus, err := dbus.Connect(s.Env.Get("DBUS_SESSION_BUS_ADDRESS"))
		require.NoError(t, err)
		defer bus.Close()
		_, err = bus.RequestName("org.kde.StatusNotifierWatcher", 0)
		require.NoError(t, err)
		s.startNotifier(bus)
		window := s.command(program)
		s.start(window)
		s.Until("the page is painted", s.painted)
		s.pressUntil("the window is hidden", func() bool { return !s.visible() }, "alt+F4")

		icon := bus.Object(fmt.Sprintf("org.kde.StatusNotifierItem-%d-1", window.Process.Pid), "/StatusNotifierItem")
		titled := func(want string) func() bool {
			return func() bool {
				title, _ := icon.GetProperty("org.kde.StatusNotifierItem.Title")
				return title.Value() == want
			}
		}
		s.Until("the tray follows the inbox", titled("Troika"))
		s.Expect(task.Review, "run", "Make <b>a file</b>")
		s.Until("the tray counts it", titled("Troika: 1 waiting for you"))
		s.Until("a notification shows", func() bool { return s.output("dunstctl", "count", "displayed") == "1" })
		s.picture("notification")
		s.output("dunstctl", "action")
		s.Until("the notification has opened the task", func() bool { return s.visible() && s.shows(accent, 1100, 700, 180, 100) })
		s.picture("opened")

		s.pressUntil("the window is hidden", func() bool { return !s.visible() }, "alt+F4")
		require.NoError(t, s.command(program).Run())
		s.Until("a second start has raised the first", s.visible)
	})
}
