package toolbox

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// ChannelVariable tells `troika mcp` that it is inside a task, and how to reach that task's toolbox.
const ChannelVariable = "TROIKA_TOOLBOX"

// channel is one run's way into its toolbox. It speaks MCP alone, so nothing on it
// can answer an approval. The key matters where a sandbox cannot hide other runs' sockets.
type channel struct {
	box         *Box
	socket, key string
	listener    net.Listener
	serving     sync.WaitGroup
}

func openChannel(box *Box, sockets string) (c *channel, err error) {
	c = &channel{box: box, socket: filepath.Join(sockets, rand.Text()[:8]), key: rand.Text()}
	if c.listener, err = net.Listen("unix", c.socket); err != nil {
		return nil, err
	}
	c.serving.Go(func() {
		for {
			conn, err := c.listener.Accept()
			if err != nil {
				return
			}
			c.serving.Go(func() { c.serve(conn) })
		}
	})
	return c, nil
}

func (c *channel) address() string { return c.key + "@" + c.socket }

func (c *channel) serve(conn net.Conn) {
	defer conn.Close()
	defer context.AfterFunc(c.box.life, func() { conn.Close() })()
	key := make([]byte, len(c.key))
	if _, err := io.ReadFull(conn, key); err == nil && subtle.ConstantTimeCompare(key, []byte(c.key)) == 1 {
		_ = c.box.Serve(&mcp.IOTransport{Reader: conn, Writer: conn}) // the harness reports a toolbox that it has lost
	}
}

// close also closes the box.
func (c *channel) close() {
	c.listener.Close()
	c.box.end()
	c.serving.Wait()
	c.box.Close()
}

// Relay joins a harness's streams to its task's toolbox, until either side ends.
func Relay(address string, in io.Reader, out io.Writer) error {
	key, socket, _ := strings.Cut(address, "@")
	conn, err := net.Dial("unix", socket)
	if err != nil {
		return fmt.Errorf("the task's toolbox has closed: %w", err)
	}
	defer conn.Close()
	go func() {
		_, _ = io.Copy(conn, io.MultiReader(strings.NewReader(key), in)) // a broken connection ends the other copy too
		_ = conn.(*net.UnixConn).CloseWrite()
	}()
	_, err = io.Copy(out, conn)
	return err
}
