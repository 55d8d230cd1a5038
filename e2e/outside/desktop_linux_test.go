package outside

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/e2e/rig"
)

// desktop is a world with a display that wants a cookie, and a window manager.
type desktop struct {
	*rig.World
	t    *testing.T
	env  []string
	sent string
}

func newDesktop(t *testing.T, settings string) *desktop {
	t.Parallel()
	home := t.TempDir()
	d := &desktop{World: rig.NewWorld(t), t: t, sent: filepath.Join(home, "sent")}
	d.configure(settings)
	d.EnginePID() // the engine starts with no display of its own
	authority := filepath.Join(home, "authority")
	d.Write(authority, "\xff\xff\x00\x00\x00\x00\x00\x12MIT-MAGIC-COOKIE-1\x00\x10sixteen byte key")
	d.Write(d.sent, "")
	d.env = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8", "XAUTHORITY=" + authority}
	// With only an abstract socket, the display belongs to the rig's network namespace alone.
	display := "DISPLAY=:" + d.start(d.command("Xvfb", "-displayfd", "1", "-nolisten", "unix", "-noreset", "-auth", authority, "-screen", "0", "800x600x24"))
	d.env, d.Env = append(d.env, display), d.Env.With(display, "XAUTHORITY="+authority)
	d.start(d.command("openbox", "--startup", "echo ready"))
	return d
}

func (d *desktop) configure(settings string) {
	d.Config("adapters:\n  app: {kind: ui-automation, unattended: true, " + settings + "}\n")
}

func (d *desktop) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(d.t.Context(), program, args...)
	cmd.Env = d.env
	return cmd
}

// start runs a program until the test ends, and returns the first line that it prints.
func (d *desktop) start(cmd *exec.Cmd) string {
	output, err := cmd.StdoutPipe()
	require.NoError(d.t, err)
	require.NoError(d.t, cmd.Start())
	d.t.Cleanup(func() { _ = cmd.Wait() })
	line, err := bufio.NewReader(output).ReadString('\n')
	require.NoError(d.t, err, cmd.Path)
	return strings.TrimSpace(line)
}

// openChat shows testdata/chat.tcl, behind another window that has the focus.
func (d *desktop) openChat(class, title, trick string) {
	d.start(d.command("wish", "testdata/chat.tcl", class, title, d.sent, trick))
}

// messages waits until the windows have recorded so many lines.
func (d *desktop) messages(count int) []string {
	d.Until("a message", func() bool { return strings.Count(d.Read(d.sent), "\n") >= count })
	return strings.Split(strings.TrimSpace(d.Read(d.sent)), "\n")
}

func (d *desktop) copy(target, content string) {
	cmd := d.command("xclip", "-quiet", "-selection", "clipboard", "-t", target)
	cmd.Stdin = strings.NewReader(content)
	require.NoError(d.t, cmd.Start())
	d.t.Cleanup(func() { _ = cmd.Wait() })
	d.Until("the clipboard", func() bool { return d.clipboard(target) == content })
}

func (d *desktop) clipboard(target string) string {
	content, _ := d.command("xclip", "-o", "-selection", "clipboard", "-t", target).Output()
	return string(content)
}
