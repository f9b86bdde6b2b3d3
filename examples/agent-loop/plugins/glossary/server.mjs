import { createInterface } from 'node:readline';

const terms = new Map([['IR', 'intermediate representation']]);
const inputSchema = { type: 'object', properties: { term: { type: 'string' } }, required: ['term'] };
const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'terms', version: '1.0.0' },
  }),
  'tools/list': () => ({ tools: [{ name: 'define', description: 'Define a term', inputSchema }] }),
  'tools/call': (call) => ({ content: [{ type: 'text', text: terms.get(call.arguments.term) ?? 'unknown' }] }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: methods[method]?.(params) ?? {} }));
}
