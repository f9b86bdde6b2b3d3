import { createZip } from '../unit/install/remotes.ts';

export const BUNDLE_SERVER = `require('readline').createInterface(process.stdin).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 't', version: '1' } },
    'tools/list': { tools: [{ name: 'level', inputSchema: { type: 'object' } }] },
  }[method];
  const response = result ? { result } : { error: { code: -32601, message: 'unknown' } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...response }));
});`;
const MANIFEST = { name: 'tides', server: { mcp_config: { command: 'node', args: ['${__dirname}/main.cjs'] } } };

/** Creates a `.mcpb` archive with the server `tides`, whose only tool is `level`. */
export const createBundle = (manifest: object = MANIFEST) =>
  createZip([
    { path: 'manifest.json', text: JSON.stringify(manifest) },
    { path: 'main.cjs', text: BUNDLE_SERVER },
  ]);
