package api

import (
	"encoding/json"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/app/home"
)

func TestEngineThatAcceptsAndThenDiesIsNotReached(t *testing.T) {
	dir, err := os.MkdirTemp("", "api") // short enough for a socket
	require.NoError(t, err)
	defer os.RemoveAll(dir)
	at, socket := home.Home{Data: dir}, filepath.Join(dir, "engine")
	contact, err := json.Marshal(Contact{Socket: socket})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(at.Contact(), contact, 0o600))
	listener, err := net.Listen("unix", socket)
	require.NoError(t, err)
	defer listener.Close()
	go func() {
		if first, err := listener.Accept(); err == nil && first.Close() == nil {
			_ = http.Serve(listener, NewServer("token", nil))
		}
	}()

	_, reached := Reach(at)
	require.False(t, reached)
	_, reached = Reach(at)
	require.True(t, reached)
}
