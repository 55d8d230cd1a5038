package bench

import (
	"encoding/json"
	"fmt"
	"maps"
	"os/exec"
	"regexp"
	"slices"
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

// BenchmarkToolboxScale times tools on a large input against a tenth of it, and gives the toolbox's peak memory.
func BenchmarkToolboxScale(b *testing.B) {
	call := func(client rig.MCPClient, tool string, arguments rig.Object) string {
		return client.Must("call", rig.Object{"tool": tool, "arguments": arguments})
	}
	const line = "12:00:00 GET /orders/1234 200 5ms, by user 0042.\n"
	writeLog := func(w *rig.World, kilobytes int) { w.Write("large.log", strings.Repeat(line, kilobytes<<10/len(line))) }
	for _, input := range []struct {
		name    string
		size    int
		prepare func(w *rig.World, size int)
		uses    map[string]func(rig.MCPClient)
	}{
		{"files", 100_000, func(w *rig.World, files int) {
			for i := range files {
				w.Write(fmt.Sprintf("src/%d/%d/%d.py", i/2500, i/50, i), fmt.Sprintf("def step%d():\n%s", i, strings.Repeat("    total = common(total)\n", 60)))
			}
		}, map[string]func(rig.MCPClient){
			"rare-name":   func(c rig.MCPClient) { call(c, "code.definition", rig.Object{"symbol": "step7"}) },
			"common-name": func(c rig.MCPClient) { call(c, "code.references", rig.Object{"symbol": "common"}) },
			"outline":     func(c rig.MCPClient) { call(c, "code.symbols", rig.Object{"path": "src"}) },
		}},
		{"file-KB", 8000, writeLog, map[string]func(rig.MCPClient){
			"read": func(c rig.MCPClient) { call(c, "file.read", rig.Object{"path": "large.log", "line": 5000}) },
			"edit": func(c rig.MCPClient) {
				call(c, "file.edit", rig.Object{"path": "large.log", "edits": []rig.Object{{"op": "insert_after", "text": "The end."}}})
			},
		}},
		{"result-KB", 10_000, writeLog, map[string]func(rig.MCPClient){
			"call-and-100-pages": func(c rig.MCPClient) {
				preview := call(c, "filesystem.read_text_file", rig.Object{"path": "large.log"})
				ref := regexp.MustCompile(`ref "(\w+)"`).FindStringSubmatch(preview)[1]
				for page := range 100 {
					c.Must("read", rig.Object{"ref": ref, "offset": page * 5000})
				}
				c.Must("read", rig.Object{"ref": ref, "query": "absent"})
			},
		}},
	} {
		b.Run(fmt.Sprint(input.size, "-", input.name), func(b *testing.B) {
			whole, tenth := rig.NewWorld(b), rig.NewWorld(b)
			input.prepare(whole, input.size)
			input.prepare(tenth, input.size/10)
			for _, name := range slices.Sorted(maps.Keys(input.uses)) {
				b.Run(name, func(b *testing.B) {
					measure := func(w *rig.World, prefix string) float64 {
						w.Config("mcp_servers: {filesystem: {command: mcp-server-filesystem, args: [.]}}\napprovals: {deny: ['Read(.env)']}")
						server := w.Command("mcp")
						client := w.MCP(server)
						client.Must("describe", rig.Object{"tool": "filesystem.read_text_file"})
						took := timed(func() { input.uses[name](client) }).Seconds()
						b.ReportMetric(took, prefix+"s")
						b.ReportMetric(engineMiB(w, server.Process.Pid, "VmHWM"), prefix+"peak-MiB")
						require.NoError(b, client.Close())
						b.ReportMetric((server.ProcessState.UserTime() + server.ProcessState.SystemTime()).Seconds(), prefix+"cpu-s")
						return took
					}
					reportRatio(b, 10, measure(whole, "")/measure(tenth, "tenth-"))
				})
			}
		})
	}
}
