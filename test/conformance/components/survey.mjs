// Each tool responds in another way than with plain text.
import { createInterface } from 'node:readline';

const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const createResult = (text, rest) => ({ result: { content: [{ type: 'text', text }], ...rest } });
const responses = {
  'reject-request': { error: { code: -32602, message: 'The chart is unknown.' } },
  'report-error': createResult('The chart is out of date. Its edition is "third".', { isError: true }),
  'list-buoys': {
    result: { content: ['The red buoy is lit.', 'The green buoy is dark.'].map((text) => ({ type: 'text', text })) },
  },
  'measure-tide': createResult('{\n  "meters": 3\n}', { structuredContent: { meters: 3 } }),
  'measure-depth': createResult('The depth is 12 fathoms.', { structuredContent: { fathoms: 12 } }),
};
const inputSchema = { type: 'object', properties: {} };
const tools = [...Object.keys(responses), 'ask-berth'].map((name) => ({ name, description: name, inputSchema }));
const results = {
  initialize: {
    protocolVersion: '2025-06-18',
    capabilities: { tools: {} },
    serverInfo: { name: 'survey', version: '1' },
  },
  'tools/list': { tools },
};
let pendingCallId;
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params, result } = JSON.parse(line);
  if (id === undefined) continue;
  if (!method) send({ id: pendingCallId, ...createResult(`The question got: ${result?.action ?? 'an error'}.`) });
  else if (method !== 'tools/call') send({ id, result: results[method] ?? {} });
  else if (params.name in responses) send({ id, ...responses[params.name] });
  else {
    pendingCallId = id;
    const requestedSchema = { type: 'object', properties: { berth: { type: 'string' } }, required: ['berth'] };
    send({ id: 'question', method: 'elicitation/create', params: { message: 'Which berth?', requestedSchema } });
  }
}
