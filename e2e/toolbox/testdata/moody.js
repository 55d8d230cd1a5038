// An MCP server that misbehaves on request.
console.log('Listening {for messages}')
const manner = process.argv[2]
const send = (message) => console.log((manner === 'marked' ? '\ufeff ' : '') + JSON.stringify({ jsonrpc: '2.0', ...message }))
const tools = ['life', 'key', 'die', 'freeze', 'flood', 'write', 'get', 'answer', 'garble'].map((name) => ({ name, inputSchema: { type: 'object' } }))

require('readline')
  .createInterface(process.stdin)
  .on('line', (line) => {
    const { id, method, params } = JSON.parse(line)
    const say = (text) => send({ id, result: { content: [{ type: 'text', text }] } })
    if (id === undefined) return
    if (manner === 'old' && method === 'server/discover') return process.exit(1)
    if (manner === 'new' && method === 'server/discover')
      return send({ id, result: { supportedVersions: ['2026-07-28'], capabilities: { tools: {} } } })
    if (manner !== 'new' && method === 'initialize')
      return send({ id, result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'moody', version: '1' } } })
    if (method === 'tools/list') return send({ id, result: { tools } })
    if (method !== 'tools/call') return send({ id, error: { code: -32601, message: 'unknown' } })
    switch (params.name) {
      case 'life':
        return say((globalThis.life ??= require('crypto').randomUUID()))
      case 'key':
        return say(`key ${process.env.KEY} of ${process.env.KEY.length}; other ${process.env.OTHER_KEY}`)
      case 'die':
        console.error('out of patience')
        return process.exit(7)
      case 'freeze':
        return Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)
      case 'flood':
        return say('x'.repeat(65 << 20))
      case 'answer':
        return send({ id, ...params.arguments })
      case 'garble':
        return console.log(`{"jsonrpc": "2.0", "id": ${id}, "result": NaN}`)
      case 'get':
        return fetch(params.arguments.url).then(() => say('reached'), () => say('unreachable'))
      case 'write':
        return require('fs').writeFile(params.arguments.path, 'x', (error) => say(error ? 'refused' : 'written'))
    }
  })
