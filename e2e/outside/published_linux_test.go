package outside

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/e2e/rig"
	"troika/router"
	"troika/router/task"
)

func TestThePublishedConfigRoutes(t *testing.T) {
	t.Parallel()
	w := rig.NewWorld(t)
	published, err := os.ReadFile("testdata/published.yaml")
	require.NoError(t, err)
	w.Write(router.RepoConfigFile, string(published))

	type decision struct {
		Rule           int
		Adapter, Model string
	}
	var got decision
	w.JSON(&got, "route", "这个任务后台跑")
	require.Equal(t, decision{1, "zcode-goals-bot", "glm-5.3"}, got)
	w.JSON(&got, "route", "--tag", "audit", "look over the roles")
	require.Equal(t, decision{3, "claude-native", "claude-opus-4-5"}, got)

	require.Zero(t, w.Troika("trust", "--json").Code)
	require.Contains(t, w.Expect(task.Failed, "run", "这个任务后台跑").Error, "ZCODE_ROUTER_BOT_WEBHOOK is not set")
}
