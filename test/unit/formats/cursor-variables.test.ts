import { expect, test } from 'vitest';
import { createPlugin, planPort } from '../../support/port.ts';
import { runRoundTrip } from '../../support/round-trip.ts';

const variables = {
  type: 'object',
  properties: { TOKEN: { type: 'string', title: 'Token' }, REGION: { type: 'string', default: 'eu' } },
  required: ['TOKEN'],
};
const mcpServers = {
  api: { type: 'http', url: 'https://example.com/${REGION}', headers: { Authorization: 'Bearer ${TOKEN}' } },
  local: { command: 'serve', args: ['${REGION}', '${OTHER}'] },
};
const createCursorPlugin = (schema: object = variables) =>
  createPlugin('cursor', { 'mcp.json': { mcpServers } }, { variables: schema });

test("Cursor's variables become options in Claude Code", async () => {
  const plan = await planPort(await createCursorPlugin(), 'claude');
  expect(plan.json('.claude-plugin/plugin.json').userConfig).toMatchObject({
    TOKEN: { title: 'Token', required: true, sensitive: true },
    REGION: { default: 'eu' },
  });
  expect(plan.json('.mcp.json').mcpServers).toMatchObject({
    api: {
      url: 'https://example.com/${user_config.REGION}',
      headers: { Authorization: 'Bearer ${user_config.TOKEN}' },
    },
    local: { args: ['${user_config.REGION}', '${OTHER}'] },
  });
});

test.each(['claude', 'codebuddy', 'opencode', 'cursor'] as const)('a port to %s loses nothing of them', async (to) => {
  const { components } = await planPort(await createCursorPlugin(), to);
  expect(components.filter(({ fate }) => fate === 'partial' || fate === 'dropped')).toEqual([]);
});

test('a port to Cursor has the same schema and servers', async () => {
  const plan = await planPort(await createCursorPlugin(), 'cursor');
  expect(plan.json('.cursor-plugin/plugin.json').variables).toEqual(variables);
  expect(plan.json('mcp.json').mcpServers).toMatchObject(mcpServers);
});

test('they survive a round trip through OpenCode', async () => {
  expect((await runRoundTrip(await createCursorPlugin(), 'opencode')).unnamed).toEqual([]);
});

test('a schema with a list is reported as lost', async () => {
  const plugin = await createCursorPlugin({ type: 'object', properties: { REGION: { type: 'array' } } });
  expect(plugin.options).toEqual([]);
  expect((await planPort(plugin, 'claude')).component('variables')?.fate).toBe('dropped');
});
