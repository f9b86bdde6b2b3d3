import { createInterface } from 'node:readline';

const tools = ['peek', 'drop-table'].map((name) => ({ name, description: name, inputSchema: { type: 'object' } }));
const handlers = {
  initialize: () => ({
    protocolVersion: '2025-06-18',
    capabilities: { tools: {} },
    serverInfo: { name: 'db', version: '1' },
  }),
  'tools/list': () => ({ tools }),
  'tools/call': ({ name }) => ({ content: [{ type: 'text', text: `The server ran ${name}.` }] }),
};
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: handlers[method]?.(params) ?? {} }));
}
