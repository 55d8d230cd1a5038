package sandbox

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLoopbackIsOpenUnlessOffline(t *testing.T) {
	eachKind(t, func(w *world) {
		server := w.listen("tcp", "127.0.0.1:0")
		require.Equal(w, "hello", w.dial("tcp", server))
		if w.policy.Offline = true; !w.refusesNetworkLimit() {
			require.NotContains(w, w.dial("tcp", server), "hello")
		}
	})
}

// refusesNetworkLimit holds a kernel that cannot limit the network to starting nothing.
func (w *world) refusesNetworkLimit() bool {
	if w.kind.mechanism != landlock || w.kind.abi >= abiTCP {
		return false
	}
	_, err := w.kind.Start(w.policy, w.script("true"))
	require.ErrorContains(w, err, "the network cannot be limited")
	return true
}

func TestSocketsNeedAGrant(t *testing.T) {
	eachKind(t, func(w *world) {
		agent := w.listen("unix", w.path("home/agent.sock"))
		w.setEnv("SSH_AUTH_SOCK=" + agent)
		// An older kernel's gaps are named in Limits.
		for _, socket := range []string{agent, w.listen("unix", w.path("data/engine.sock"))} {
			require.Equal(w, w.kind.mechanism == landlock && w.kind.abi < abiSockets, w.dial("unix", socket) == "hello", socket)
		}
		require.Equal(w, w.kind.abi < abiScopes, w.dial("unix", w.listen("unix", "@"+filepath.Base(w.root))) == "hello")
		require.Equal(w, "hello", w.dial("unix", w.listen("unix", filepath.Join(w.policy.Tree, "own.sock"))))

		w.policy.Sockets = []string{agent, w.path("data/engine.sock")}
		for _, socket := range w.policy.Sockets {
			require.Equal(w, "hello", w.dial("unix", socket))
		}
	})
}

func TestTheGatewayIsTheOnlyNetwork(t *testing.T) {
	eachKind(t, func(w *world) {
		w.policy.Gateway = w.listen("unix", w.path("data/gateway.sock"))
		if w.refusesNetworkLimit() {
			return
		}
		w.setEnv("https_proxy=http://proxy.example:1", "NO_PROXY=localhost")
		require.Equal(w, "hello", w.succeeds(`[ -z "$NO_PROXY" ] && `+testProgram(w.T)+" "+partFlag+` dial tcp ${https_proxy#http://}`))
		require.NotContains(w, w.dial("tcp", w.listen("tcp", "127.0.0.1:0")), "hello")

		process := w.start(w.script(`trap 'exit 5' INT; echo ready; while :; do sleep 0.05; done`))
		firstLine(w.T, process.Stdout())
		process.Stop()
		require.Equal(w, 5, process.Wait())
	})
}
