// Input that would overflow the stack or take minutes if any step were superlinear or unbounded.
import { expect, test } from 'vitest';
import { createPlugin, planPort, readPlan } from '../../../support/port.ts';
import { readTestProject } from '../../formats/opencode/reader/support.ts';

const LONG = 12_000_000;

test('a long dependency name', async () => {
  const plugin = await createPlugin('claude', {}, { dependencies: ['a-'.repeat(LONG / 2)] });
  expect((await planPort(plugin, 'neo')).json('plugin.json').dependencies).toEqual([`${'a-'.repeat(27)}a`]);
});

test('a long argument in a launcher', async () => {
  const server = { command: '${RUNNER:-run}', args: ['a'.repeat(LONG)] };
  const plan = await planPort(await createPlugin('claude', { '.mcp.json': { s: server } }), 'zcode');
  const { transport } = (await readPlan(plan, 'zcode', 'p')).plugin.mcpServers[0]!;
  expect('args' in transport && transport.args.length).toBe(1);
});

test('a long value in a tag', async () => {
  const text = `{{@env name="${'a'.repeat(LONG)}"}}\n<!-- plugport 1 command -->\n`;
  expect((await createPlugin('claude', { 'commands/c.md': text })).commands[0]?.prompt[0]?.type).toBe('env');
});

test('many shell blocks', async () => {
  const plan = await planPort(await createPlugin('claude', { 'commands/c.md': '!`ls`\n'.repeat(45_000) }), 'zcode');
  expect(plan.text('commands/c.md')).toContain('plugport 1 checked');
});

test('a description that doubles in size forty times', async () => {
  const sums = Array.from({ length: 40 }, (_, step) => `const a${step + 1} = a${step} + a${step};`).join('');
  const code = `const a0 = "x"; ${sums} export default { description: a40, args: {}, execute() {} }`;
  expect((await readTestProject({ '.opencode/tools/t.ts': code })).plugin.tools).toMatchObject([{ name: 't' }]);
});

test("a long name in OpenCode's configuration", async () => {
  const agent = { ['a/'.repeat(500_000)]: { prompt: 'Go.' } };
  expect((await readTestProject({ 'opencode.json': { agent } })).codes).toContain('limit-exceeded');
});

test('a file with thousands of tools', async () => {
  const code = Array.from({ length: 1001 }, (_, count) => `export const t${count} = { execute() {} };`).join('\n');
  expect((await readTestProject({ '.opencode/tools/t.ts': code })).codes).toContain('limit-exceeded');
});

test('a file that a template includes repeatedly', async () => {
  const config = { command: { c: { template: '{file:a.md}'.repeat(50_000) } } };
  expect((await readTestProject({ 'opencode.json': config, 'a.md': 'a'.repeat(1_000_000) })).codes).toContain(
    'limit-exceeded',
  );
});
