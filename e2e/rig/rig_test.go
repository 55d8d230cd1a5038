package rig

import (
	"net"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestMain(m *testing.M) { Isolated(m) }

func TestOnlyLoopbackIsUp(t *testing.T) {
	interfaces, err := net.Interfaces()
	require.NoError(t, err)
	for _, each := range interfaces {
		require.Equal(t, each.Flags&net.FlagLoopback != 0, each.Flags&net.FlagUp != 0, each.Name)
	}
}

func TestHomeIsEmpty(t *testing.T) {
	entries, err := os.ReadDir(os.Getenv("HOME"))
	require.NoError(t, err)
	require.Empty(t, entries)
}

func TestWorldSeesOnlyItsOwnProcesses(t *testing.T) {
	mine, other := NewWorld(t), NewWorld(t)
	require.Equal(t, "Start the sample", mine.Git("log", "--format=%s"))
	sleeper := exec.Command("sleep", "600")
	sleeper.Env = mine.Env
	require.NoError(t, sleeper.Start())
	mine.Until("the sleeper", func() bool { return mine.Running("sleep 600") })
	require.Empty(t, other.Processes())
	require.NoError(t, sleeper.Process.Kill())
	require.Error(t, sleeper.Wait())
}
