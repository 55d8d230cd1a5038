// An MCP server with one tool, which answers with its GREETING variable and its arguments.
// It is slow to start, as any server is on a busy machine.
Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 3000);
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  const result = {
    initialize: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "echo", version: "1" } },
    "tools/list": { tools: [{ name: "echo", description: "Echoes", inputSchema: { type: "object" } }] },
    "tools/call": { content: [{ type: "text", text: `${process.env.GREETING} ${params?.arguments?.to}` }] },
  }[method];
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...(result ? { result } : { error: { code: -32601, message: "unknown" } }) }));
});
