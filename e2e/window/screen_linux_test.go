package window

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
	"github.com/stretchr/testify/require"

	"troika/e2e/pins"
	"troika/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m, "claude") }

// screen is a world with a display, a window manager and a session bus.
type screen struct {
	*rig.World
	t testing.TB
	x *xgb.Conn
}

func newScreen(t testing.TB) *screen {
	s := &screen{World: rig.NewWorld(t), t: t}
	runtime := filepath.Join(s.Root, "run")
	require.NoError(t, os.Mkdir(runtime, 0o700))
	s.Env = s.Env.With("XDG_RUNTIME_DIR="+runtime, "NO_AT_BRIDGE=1", "GTK_USE_PORTAL=0", "GIO_USE_VFS=local")
	// Without -r, a key whose release is held up by other load would repeat.
	// It listens only in this network namespace: a socket file could replace that of the real display.
	display := s.firstLine("Xvfb", "-r", "-nolisten", "unix", "-displayfd", "1", "-screen", "0", "1280x800x24")
	s.Env = s.Env.With("DISPLAY=:" + display)
	s.Env = s.Env.With("DBUS_SESSION_BUS_ADDRESS=" + s.firstLine("dbus-daemon", "--session", "--nofork", "--print-address"))
	xgb.Logger.SetOutput(io.Discard)
	socket, err := net.Dial("unix", "@/tmp/.X11-unix/X"+display)
	require.NoError(t, err)
	s.x, err = xgb.NewConnNet(socket)
	require.NoError(t, err)
	t.Cleanup(s.x.Close)
	// With no title bar the page fills the screen, so its parts are at known places.
	settings := filepath.Join(s.Root, "openbox.xml")
	s.Write(settings, `<openbox_config xmlns="http://openbox.org/3.4/rc">
		<keyboard><keybind key="A-F4"><action name="Close"/></keybind></keyboard>
		<applications><application type="normal"><decor>no</decor><focus>yes</focus><maximized>yes</maximized></application></applications>
	</openbox_config>`)
	s.firstLine("openbox", "--config-file", settings, "--startup", "echo ready")
	return s
}

func (s *screen) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env, cmd.Dir, cmd.SysProcAttr = s.Env, s.Home, &syscall.SysProcAttr{Setpgid: true}
	return cmd
}

// start runs a program until stop is called, or the test ends.
func (s *screen) start(cmd *exec.Cmd) (stop func()) {
	require.NoError(s.t, cmd.Start())
	stop = func() {
		if cmd.ProcessState == nil {
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM)
			_ = cmd.Wait()
		}
	}
	s.t.Cleanup(stop)
	return stop
}

func (s *screen) firstLine(program string, args ...string) string {
	cmd := s.command(program, args...)
	output, err := cmd.StdoutPipe()
	require.NoError(s.t, err)
	s.start(cmd)
	line, err := bufio.NewReader(output).ReadString('\n')
	require.NoError(s.t, err, program)
	return strings.TrimSpace(line)
}

func (s *screen) output(program string, args ...string) string {
	output, _ := s.command(program, args...).Output()
	return strings.TrimSpace(string(output))
}

func (s *screen) press(keys ...string) { s.output("xdotool", append([]string{"key"}, keys...)...) }

func (s *screen) visible() bool {
	return s.output("xdotool", "search", "--onlyvisible", "--name", "^Troika$") != ""
}

// The light theme's colours, as the screen holds them: blue, green, red.
const (
	accent    = "\xd6\x55\x4f"
	focusRing = "\xc8\x4c\x46"
	text      = "\x22\x1c\x1b"
)

// shows reports whether a part of the screen has a pixel of this colour.
func (s *screen) shows(colour string, x, y int16, width, height uint16) bool {
	root := xproto.Setup(s.x).DefaultScreen(s.x).Root
	image, err := xproto.GetImage(s.x, xproto.ImageFormatZPixmap, xproto.Drawable(root), x, y, width, height, 1<<32-1).Reply()
	require.NoError(s.t, err)
	return bytes.Contains(image.Data, []byte(colour))
}

// painted reports whether the logo, in the window's corner, is on the screen.
func (s *screen) painted() bool { return s.shows(accent, 0, 0, 80, 80) }

// build compiles a Wails program, and puts the CLI beside it as an install does.
func build(t testing.TB, source string) string {
	root, err := pins.Root()
	require.NoError(t, err)
	program := filepath.Join(t.TempDir(), "troika-desktop")
	compile := exec.Command("go", "build", "-buildvcs=false", "-tags", "desktop,production,webkit2_41", "-ldflags", "-s -w", "-o", program, source)
	compile.Dir = root
	for _, cmd := range []*exec.Cmd{compile, exec.Command("cp", "-p", rig.Program(), filepath.Dir(program))} {
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, string(output))
	}
	return program
}
