package rig

import (
	"context"
	"os/exec"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
)

// Object is the arguments of an MCP tool.
type Object = map[string]any

// MCPClient is any MCP client in front of a server on standard streams.
type MCPClient struct {
	*mcp.ClientSession
	w *World
}

// MCP starts a server, such as Command("mcp"), and ends it with the test.
func (w *World) MCP(server *exec.Cmd) MCPClient {
	w.t.Helper()
	client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}})
	session, err := client.Connect(w.t.Context(), &mcp.CommandTransport{Command: server, TerminateDuration: Patience}, nil)
	require.NoError(w.t, err)
	w.t.Cleanup(func() { _ = session.Close() }) // the world fails if a process is left
	return MCPClient{session, w}
}

// Use calls one of the server's tools, and returns its text and whether it failed.
func (c MCPClient) Use(tool string, arguments Object) (text string, failed bool) {
	c.w.t.Helper()
	ctx, cancel := context.WithTimeout(c.w.t.Context(), Patience)
	defer cancel()
	result, err := c.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
	require.NoError(c.w.t, err)
	var texts []string
	for _, content := range result.Content {
		if part, ok := content.(*mcp.TextContent); ok {
			texts = append(texts, part.Text)
		}
	}
	return strings.Join(texts, "\n"), result.IsError
}

// Must is Use for a call that has to succeed.
func (c MCPClient) Must(tool string, arguments Object) string {
	c.w.t.Helper()
	text, failed := c.Use(tool, arguments)
	require.False(c.w.t, failed, text)
	return text
}
