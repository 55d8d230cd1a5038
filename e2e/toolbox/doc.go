// Package toolbox tries `troika mcp` and `troika memory` with real MCP servers,
// real language servers and real harnesses.
package toolbox
