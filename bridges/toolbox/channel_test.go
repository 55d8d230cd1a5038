package toolbox

import (
	"bufio"
	"io"
	"net"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/router"
	"troika/router/config"
	"troika/worktree/sandbox"
)

func TestMain(m *testing.M) {
	sandbox.Init()
	os.Exit(m.Run())
}

func TestAChannelServesOnlyItsOwnKeyAndOnlyMCP(t *testing.T) {
	box, err := New(Options{Workbench: router.Workbench{Config: &config.Config{}, Data: t.TempDir()}})
	require.NoError(t, err)
	sockets, err := os.MkdirTemp("", "") // a test's own folder is too long for a socket
	require.NoError(t, err)
	defer os.RemoveAll(sockets)
	channel, err := openChannel(box, sockets)
	require.NoError(t, err)
	defer channel.close()

	say := func(text string) string {
		conn, err := net.Dial("unix", channel.socket)
		require.NoError(t, err)
		defer conn.Close()
		_, err = io.WriteString(conn, text)
		require.NoError(t, err)
		answer, _ := bufio.NewReader(conn).ReadString('\n')
		return answer
	}
	const ping = `{"jsonrpc":"2.0","id":1,"method":"ping"}` + "\n"
	require.Contains(t, say(channel.key+ping), `"result"`)
	require.Empty(t, say(strings.Repeat("x", len(channel.key))+ping))
	require.NotContains(t, say(channel.key+strings.Replace(ping, "ping", "answer", 1)), `"result"`)
}
