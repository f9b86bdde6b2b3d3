import { expect, test } from 'vitest';
import { loadValidPlugins, readSource } from '../../../src/convert/read-source.ts';
import { listAllServers } from '../../../src/testing/bundled-servers.ts';
import { resolveCall } from '../../../src/testing/playback/resolve-call.ts';
import { preparePlugin } from '../../../src/testing/prepare-plugin.ts';
import { createTemporaryDirectory } from '../../support/files.ts';
import { createZip } from '../install/remotes.ts';

test("a scenario calls a bundle's server by the name in its manifest", async () => {
  const manifest = { name: 'tides', server: { mcp_config: { command: 'node', args: ['${__dirname}/main.js'] } } };
  const directory = createTemporaryDirectory({
    '.claude-plugin/plugin.json': { name: 'p', mcpServers: './srv.mcpb' },
    'srv.mcpb': createZip([
      { path: 'manifest.json', text: JSON.stringify(manifest) },
      { path: 'main.js', text: 'SERVER' },
    ]),
  });
  const [read] = loadValidPlugins(await readSource(directory));
  expect(await listAllServers(read.plugin)).toMatchObject([{ name: 'tides' }]);
  const step = { tool: 'mcp', input: { server: 'tides', tool: 'measure' } };
  for (const [format, name] of [
    ['claude', 'mcp__plugin_p_tides__measure'],
    ['codex', 'mcp__tides__measure'],
  ]) {
    const plugin = await preparePlugin([read], format, createTemporaryDirectory(), {});
    expect(resolveCall(step, plugin, {})).toMatchObject({ name });
  }
});
