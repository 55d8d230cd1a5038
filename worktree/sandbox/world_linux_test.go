package sandbox

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/credentials/environ"
)

const partFlag = "--test-part"

func TestMain(m *testing.M) {
	Init()
	if len(os.Args) > 2 && os.Args[1] == partFlag {
		if err := playPart(os.Args[2], os.Args[3:]); err != nil {
			fmt.Println(err)
			os.Exit(1)
		}
		return
	}
	os.Exit(m.Run())
}

// playPart makes the test program a client inside the sandbox, or an engine outside it.
func playPart(part string, args []string) error {
	if part == "dial" {
		connection, err := net.Dial(args[0], args[1])
		if err != nil {
			return err
		}
		_, err = io.Copy(os.Stdout, connection)
		return err
	}
	kind := linuxKinds()[args[0]]
	process, err := kind.Start(Policy{Tree: args[1], Env: environ.Env{"PATH=/usr/bin:/bin"}}, Shell(nil, args[2]))
	if err != nil {
		return err
	}
	_, err = io.Copy(os.Stdout, process.Stdout())
	return err
}

func linuxKinds() map[string]Kind {
	return map[string]Kind{"bubblewrap": candidates()[0], "landlock": {mechanism: landlock, abi: landlockVersion()}}
}

// world is a user's home, checkout and Troika data, side by side under one folder.
type world struct {
	*testing.T
	kind   Kind
	root   string
	policy Policy
}

func eachKind(t *testing.T, test func(w *world)) {
	for name := range linuxKinds() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newWorld(t, name))
		})
	}
}

func newWorld(t *testing.T, kind string) *world {
	root, err := os.MkdirTemp("", "sbx")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(root)) })
	w := &world{T: t, kind: linuxKinds()[kind], root: root}
	w.policy = Policy{
		Tree: w.path("data/trees/一 号"), Temp: w.path("data/temp"), Caches: w.path("data/caches"), Checkout: w.path("checkout"),
		Hide: []string{w.path("data")},
		Env:  environ.Env{"PATH=/usr/bin:/bin", "HOME=" + w.path("home"), "LC_ALL=C"},
	}
	w.write("data/trees/一 号/README", "tree")
	w.write("checkout/README", "checkout")
	w.write("home/notes", "notes")
	return w
}

func (w *world) path(name string) string { return filepath.Join(w.root, name) }

func (w *world) write(name, content string) string {
	require.NoError(w, os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
	mode := os.FileMode(0o644)
	if strings.HasPrefix(content, "#!") {
		mode = 0o755
		// A process forked meanwhile would share the open file, which could then not be run.
		syscall.ForkLock.RLock()
		defer syscall.ForkLock.RUnlock()
	}
	require.NoError(w, os.WriteFile(w.path(name), []byte(content), mode))
	return w.path(name)
}

func (w *world) read(name string) string {
	content, err := os.ReadFile(w.path(name))
	require.NoError(w, err)
	return string(content)
}

func (w *world) setEnv(entries ...string) { w.policy.Env = w.policy.Env.With(entries...) }

func (w *world) start(command Command) *Process {
	w.Helper()
	process, err := w.kind.Start(w.policy, command)
	require.NoError(w, err)
	w.Cleanup(process.Stop)
	return process
}

func (w *world) runCommand(command Command) (string, int) {
	w.Helper()
	command.MergeOutput = true
	process := w.start(command)
	output, err := io.ReadAll(process.Stdout())
	require.NoError(w, err)
	return string(output), process.Wait()
}

// script gives the text $ROOT, the world's folder.
func (w *world) script(text string) Command {
	command := Shell(w.policy.Env, text)
	command.Env = environ.Env{"ROOT=" + w.root}
	return command
}

func (w *world) succeeds(script string) string {
	w.Helper()
	output, code := w.runCommand(w.script(script))
	require.Zero(w, code, "%s: %s", script, output)
	return output
}

func (w *world) fails(script string) string {
	w.Helper()
	output, code := w.runCommand(w.script(script))
	require.NotZero(w, code, "%s: %s", script, output)
	return output
}

// listen greets whoever connects.
func (w *world) listen(network, address string) string {
	if filepath.IsAbs(address) {
		require.NoError(w, os.MkdirAll(filepath.Dir(address), 0o700))
	}
	listener, err := net.Listen(network, address)
	require.NoError(w, err)
	w.Cleanup(func() { listener.Close() })
	go func() {
		for {
			connection, err := listener.Accept()
			if err != nil {
				return
			}
			fmt.Fprint(connection, "hello")
			connection.Close()
		}
	}()
	return listener.Addr().String()
}

func (w *world) dial(network, address string) string {
	output, _ := w.runCommand(Command{Path: testProgram(w.T), Args: []string{partFlag, "dial", network, address}})
	return output
}

func testProgram(t *testing.T) string {
	self, err := os.Executable()
	require.NoError(t, err)
	return self
}

func firstLine(t *testing.T, r io.Reader) string {
	line, err := bufio.NewReader(r).ReadString('\n')
	require.NoError(t, err)
	return strings.TrimSpace(line)
}

// workers lists the live processes that work in the tree, or whose script ends in "#" and the world's folder.
func (w *world) workers() []string {
	links, _ := filepath.Glob("/proc/[0-9]*/cwd")
	return slices.DeleteFunc(links, func(link string) bool {
		target, _ := os.Readlink(link)
		line, _ := os.ReadFile(filepath.Join(filepath.Dir(link), "cmdline"))
		return target != w.policy.Tree && !strings.HasSuffix(string(line), "#"+w.root+"\x00")
	})
}
