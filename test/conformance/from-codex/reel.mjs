// Its tool returns an error whose text differs in every run, so that only the status of the call can be compared.
import { createInterface } from 'node:readline';

const results = {
  initialize: {
    protocolVersion: '2025-06-18',
    capabilities: { tools: {} },
    serverInfo: { name: 'reel', version: '1' },
  },
  'tools/list': { tools: [{ name: 'unwind', description: 'Unwinds', inputSchema: { type: 'object' } }] },
  'tools/call': { isError: true, content: [{ type: 'text', text: `The reel is stuck at ${Math.random()}.` }] },
};
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: results[method] ?? {} }));
}
