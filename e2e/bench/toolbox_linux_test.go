package bench

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/e2e/rig"
)

// BenchmarkToolbox counts the bytes that reach a model through the gateway, against
// those of three real MCP servers attached directly.
func BenchmarkToolbox(b *testing.B) {
	w := rig.NewWorld(b)
	w.Config(`mcp_servers:
  filesystem: {command: mcp-server-filesystem, args: [.]}
  memory: {command: mcp-server-memory}
  everything: {command: mcp-server-everything}`)
	w.Write("large.log", strings.Repeat("12:00:00 GET /orders/1234 200 5ms, by user 0042.\n", 1<<20/49+1))
	direct := func(name string, args ...string) rig.MCPClient {
		server := exec.Command("mcp-server-"+name, args...)
		server.Dir, server.Env = w.Repo, w.Env
		return w.MCP(server)
	}
	filesystem := direct("filesystem", ".")
	schemas := schemaBytes(b, filesystem) + schemaBytes(b, direct("memory")) + schemaBytes(b, direct("everything"))

	// The menu is at its longest once every server has run.
	first := w.MCP(w.Command("mcp"))
	for _, tool := range []string{"filesystem.read_text_file", "memory.read_graph", "everything.echo"} {
		first.Must("describe", rig.Object{"tool": tool})
	}
	gateway, file := w.MCP(w.Command("mcp")), rig.Object{"path": "large.log"}
	through := schemaBytes(b, gateway)
	preview := gateway.Must("call", rig.Object{"tool": "filesystem.read_text_file", "arguments": file})
	whole := filesystem.Must("read_text_file", file)

	b.Run("schemas", func(b *testing.B) { compareBytes(b, 0.15, through, schemas) })
	b.Run("1MB-result", func(b *testing.B) { compareBytes(b, 0.01, len(preview), len(whole)) })
}

// schemaBytes counts what a harness sends a model of each tool: its name, description and input schema.
func schemaBytes(b *testing.B, client rig.MCPClient) (total int) {
	for tool, err := range client.Tools(b.Context(), nil) {
		require.NoError(b, err)
		sent, err := json.Marshal(rig.Object{"name": tool.Name, "description": tool.Description, "input_schema": tool.InputSchema})
		require.NoError(b, err)
		total += len(sent)
	}
	return total
}

func compareBytes(b *testing.B, target float64, troika, baseline int) {
	b.ReportMetric(float64(troika), "troika-bytes")
	b.ReportMetric(float64(baseline), "baseline-bytes")
	reportRatio(b, target, float64(troika)/float64(baseline))
}
