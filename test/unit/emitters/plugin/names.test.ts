import { expect, test } from 'vitest';
import { createPlugin, planPort, readPlan } from '../../../support/port.ts';
import { readTestProject } from '../../formats/opencode/reader/support.ts';

const createSkill = (name: string, body = 'Do it.') => `---\nname: ${name}\ndescription: d\n---\n${body}`;

test('a command and a skill with the same name are both invocable in Claude Code', async () => {
  const plugin = await createPlugin('codebuddy', { 'commands/x.md': 'Run it.', 'skills/x/SKILL.md': createSkill('x') });
  const plan = await planPort(plugin, 'claude');
  expect(plan.components.map(({ as }) => as)).toEqual(['p:x-command', 'p:x']);
  expect(plan.codes).toContain('name-changed');
});

test('names that collide after truncation are numbered', async () => {
  const files = Object.fromEntries([1, 2, 3, 4].map((count) => [`commands/${'a'.repeat(60)}_${count}.md`, 'x']));
  const { components } = await planPort(await createPlugin('claude', files), 'agent-plugins');
  expect(components.map(({ as }) => as?.slice('p:'.length + 56))).toEqual(['', '-command', '-2', '-3']);
});

test('no name opens a shell block in generated text', async () => {
  const forked = { 'skills/a!`id`/SKILL.md': '---\ndescription: d\ncontext: fork\n---\nGo.' };
  const loading = { 'commands/c.md': '---\ndescription: d\nskills: a!`id`\n---\nGo.' };
  for (const plugin of [await createPlugin('claude', forked), await createPlugin('zcode', loading)]) {
    const { paths, text } = await planPort(plugin, 'codebuddy');
    const commands = paths.filter((path) => path.startsWith('commands/'));
    expect(commands).toHaveLength(1);
    expect(text(commands[0]!)).not.toContain('!`id`');
  }
});

test('a display-only tag never reads back as an unchecked shell block', async () => {
  const text = '{{@shell x="}" unchecked}}id{{@end}} !`date`\n<!-- plugport 1 command -->\n';
  const [command] = (await createPlugin('codebuddy', { 'commands/c.md': text })).commands;
  expect(command?.prompt.flatMap((segment) => (segment.type === 'shell' ? segment.run : []))).toEqual([
    'request',
    'unchecked',
  ]);
});

test('a prompt that links to a renamed SKILL.md gives its new path', async () => {
  const files = {
    'skills/a/SKILL.md': createSkill('a', 'See [iOS](ios/SKILL.md).'),
    'skills/a/ios/SKILL.md': 'Notes.',
  };
  const plugin = await createPlugin('claude', files);
  const plan = await planPort(plugin, 'codex');
  expect(plan.text('skills/a/SKILL.md')).toContain('read SKILL.md.not-loaded in its directory');
  expect(plan.text('skills/a/ios/SKILL.md.not-loaded')).toBe('Notes.');
  const back = await planPort((await readPlan(plan, 'codex', 'p')).plugin, 'claude');
  expect(Object.keys(files).map(back.text)).toEqual(Object.values(files));
});

test('the MCP configuration file keeps its path in CodeBuddy, since prompts may reference it', async () => {
  const plugin = await createPlugin('claude', { '.mcp.json': { s: { command: 'run' } }, 'mcp.json': {} });
  const plan = await planPort(plugin, 'codebuddy');
  expect(plan.json('.mcp.json')).toEqual({ mcpServers: { s: { command: 'run' } } });
  expect(plan.paths).not.toContain('mcp.json');
});

test("a command for OpenCode's main agent runs in the main conversation", async () => {
  const { plugin } = await readTestProject({
    '.opencode/commands/c.md': '---\ndescription: d\nagent: build\n---\nGo.',
  });
  expect((await planPort(plugin, 'claude')).component('c')?.fate).toBe('exact');
});

test('text that the host would misinterpret is reported at its location', async () => {
  const plan = await planPort(await createPlugin('claude', { 'commands/c.md': 'One.\nIt costs $150.' }), 'zcode');
  expect(plan.diagnostics.find(({ code }) => code === 'text-misread')).toMatchObject({ line: 2, column: 10 });
});

test("a nested command gets a note about CodeBuddy's IDE", async () => {
  const { diagnostics } = await planPort(
    await createPlugin('claude', { 'commands/flow/start.md': 'Start.' }),
    'codebuddy',
  );
  expect(diagnostics).toContainEqual(
    expect.objectContaining({ file: 'commands/flow/start.md', message: expect.stringContaining('IDE') }),
  );
});
