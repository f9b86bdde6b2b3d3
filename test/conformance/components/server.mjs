import { createInterface } from 'node:readline';

const { LABEL, SIZE, LITERAL } = process.env;
const tools = {
  'add-numbers': ({ a, b }) => `The sum is ${a + b}.`,
  'describe-start': () => `label=${LABEL} size=${SIZE}\nargument=${process.argv[2]}\nliteral=${LITERAL}`,
};
const inputSchema = { type: 'object', properties: { a: { type: 'number' }, b: { type: 'number' } } };
const handlers = {
  initialize: () => ({
    protocolVersion: '2025-06-18',
    capabilities: { tools: {} },
    serverInfo: { name: 'sample', version: '1' },
  }),
  'tools/list': () => ({ tools: Object.keys(tools).map((name) => ({ name, description: name, inputSchema })) }),
  'tools/call': ({ name, arguments: input }) => ({ content: [{ type: 'text', text: tools[name](input) }] }),
};
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: handlers[method]?.(params) ?? {} }));
}
