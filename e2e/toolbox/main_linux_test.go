package toolbox

import (
	"testing"

	"github.com/stretchr/testify/require"

	"troika/e2e/rig"
)

func TestMain(m *testing.M) {
	rig.Main(m, "mcp", "gopls", "tsserver", "claude", "codex", "kimi", "omp", "gemini", "qwen")
}

type object = rig.Object

func newWorld(t *testing.T, config string) *rig.World {
	t.Parallel()
	w := rig.NewWorld(t)
	w.Config(config)
	return w
}

// client is an MCP client in front of `troika mcp`.
type client struct {
	rig.MCPClient
	t *testing.T
}

func connect(t *testing.T, w *rig.World) client { return client{w.MCP(w.Command("mcp")), t} }

// call runs a tool behind the gateway, which has to succeed.
func (c client) call(tool string, arguments object) string {
	c.t.Helper()
	return c.Must("call", object{"tool": tool, "arguments": arguments})
}

// refused runs a tool behind the gateway, which has to fail.
func (c client) refused(tool string, arguments object) string {
	c.t.Helper()
	text, failed := c.Use("call", object{"tool": tool, "arguments": arguments})
	require.True(c.t, failed, text)
	return text
}

// menu is the description of call, after a check that the gateway has just its four tools.
func (c client) menu() string {
	c.t.Helper()
	listed, err := c.ListTools(c.t.Context(), nil)
	require.NoError(c.t, err)
	var names []string
	for _, tool := range listed.Tools {
		names = append(names, tool.Name)
	}
	require.Equal(c.t, []string{"call", "describe", "read", "search"}, names)
	return listed.Tools[0].Description
}
