package stories

import (
	"context"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/app/api"
	"troika/app/home"
	"troika/e2e/rig"
	"troika/router/task"
)

func TestClientsThatStartAtOnceShareOneEngine(t *testing.T) {
	w := worldWith(t, ``, "")
	pids := make([]int, 6)
	var clients sync.WaitGroup
	for i := range pids {
		clients.Go(func() { pids[i] = w.EnginePID() })
	}
	clients.Wait()
	for _, pid := range pids {
		require.Equal(t, pids[0], pid)
	}
}

func TestOtherUsersCannotReadTheDataInAFolderThatIsOpenToThem(t *testing.T) {
	w := worldWith(t, `touch new`, "")
	require.NoError(t, os.Chmod(w.TroikaHome, 0o755))
	w.Expect(task.Review, "run", "a private task")
	entries, err := os.ReadDir(w.TroikaHome)
	require.NoError(t, err)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && entry.Name() != "config.yaml" {
			require.Zero(t, info.Mode().Perm()&0o077, entry.Name())
		}
	}
}

func TestEngineKeepsNoLockOfTheScriptThatStartedIt(t *testing.T) {
	w := worldWith(t, ``, "")
	cmd := w.Command()
	cmd.Path, cmd.Args = "/bin/sh", []string{"sh", "-ec", `flock ../lock troika status; flock --nonblock ../lock true`}
	require.Zero(t, w.Run(cmd).Code)
}

func TestEngineRefusesCallersWithoutItsToken(t *testing.T) {
	w := worldWith(t, ``, "")
	w.EnginePID()
	contact, running := api.Reach(home.Home{Data: w.TroikaHome})
	require.True(t, running)
	folder, err := os.Stat(filepath.Dir(contact.Socket))
	require.NoError(t, err)
	require.EqualValues(t, 0o700, folder.Mode().Perm())

	client := http.Client{Transport: &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("unix", contact.Socket)
	}}}
	response, err := client.Post("http://troika/v1/stop", "application/json", nil)
	require.NoError(t, err)
	defer response.Body.Close()
	require.Equal(t, http.StatusUnauthorized, response.StatusCode)
}

func TestNewerClientReplacesAnEngineOnlyWhenItIsIdle(t *testing.T) {
	w := worldWith(t, `sleep 4000`, "")
	w.Task("run", "-d", "go")
	old := w.EnginePID()
	newer := filepath.Join(w.Root, "newer")
	require.NoError(t, exec.Command("cp", rig.Program(), newer).Run())
	status := func() {
		cmd := w.Command("status")
		cmd.Path = newer
		require.Equal(t, 0, w.Run(cmd).Code)
	}

	status()
	require.Equal(t, old, w.EnginePID())
	w.Expect(task.Cancelled, "cancel")
	status()
	require.NotEqual(t, old, w.EnginePID())
}

func TestStopInterruptsTasksAndResumeContinuesThem(t *testing.T) {
	w := worldWith(t, `[ -e half.txt ] && exit; echo half > half.txt; sleep 4000`, "")
	w.Task("run", "-d", "go")
	awaitFile(w, "half.txt")
	require.Equal(t, 0, w.Troika("stop").Code)

	require.Equal(t, task.OutcomeInterrupted, w.Expect(task.Interrupted, "show").Attempts[0].Outcome)
	require.Contains(t, w.Troika("diff").Stdout, "+half")
	w.Task("resume")
	w.Expect(task.Review, "wait")
}
