import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { convert, type ConvertOptions } from '../../../../../src/convert/convert.ts';
import { readPlugins } from '../../../../../src/convert/read-source.ts';
import type { Format } from '../../../../../src/ir/types.ts';
import { getCaseInput, createTemporaryDirectory, readFiles, writeFiles } from '../../../../support/files.ts';
import { getNames } from './support.ts';

async function convertSource(source: string, to: Format, options: Partial<ConvertOptions> = {}) {
  const out = path.join(createTemporaryDirectory(), 'out');
  const { ok, diagnostics } = await convert(source, { to, out, ...options });
  expect(ok, JSON.stringify(diagnostics)).toBe(true);
  return out;
}

const readOutputFiles = (directory: string) =>
  Object.entries(readFiles(directory)).filter(([file]) => !file.startsWith('.plugport'));
const CASES = [
  'custom-and-nested-paths',
  'flat-mcp-with-variables',
  'hook-needs-whole-plugin',
  'read-only-agent',
  'references-in-prose',
];
const MODES = [{}, { frontmatter: 'table' }, { package: true }, { eject: true }] as const;

test.each(CASES.flatMap((name) => MODES.map((mode) => [name, mode] as const)))(
  '%s round-trips through %j',
  async (name, mode) => {
    const back = await convertSource(await convertSource(getCaseInput(name), 'opencode', mode), 'claude');
    expect(readOutputFiles(back)).toEqual(readOutputFiles(await convertSource(getCaseInput(name), 'claude')));
  },
);

test("each port in a project is a plugin, and so is the user's own configuration", async () => {
  const out = writeFiles(await convertSource(getCaseInput('two-plugins-same-names'), 'opencode'), {
    '.opencode/commands/mine.md': 'Mine',
  });
  const { plugins } = await readPlugins(out);
  expect(plugins.map(({ name, commands, hooks }) => [name, getNames(commands), hooks.length])).toEqual([
    ['apple', ['help'], 1],
    ['pear', ['help'], 1],
    ['out', ['mine'], 0],
  ]);
});

test('edits, additions and deletions are read back', async () => {
  const source = createTemporaryDirectory({
    '.claude-plugin/plugin.json': { name: 'p' },
    'commands/keep.md': '---\ndescription: Old\n---\nOld $ARGUMENTS',
    'commands/gone.md': 'Gone',
    'agents/a.md': '---\nname: a\ndescription: A\ntools: Read, Bash\n---\nA',
    'hooks/hooks.json': { hooks: { Stop: [{ hooks: [{ type: 'command', command: 'echo old' }] }] } },
  });
  const out = await convertSource(source, 'opencode');
  const before = readFiles(out);
  const editFile = (file: string, old: string | RegExp, now: string) => ({ [file]: before[file]!.replace(old, now) });
  fs.rmSync(path.join(out, '.opencode/commands/p/gone.md'));
  writeFiles(out, {
    ...editFile('.opencode/commands/p/keep.md', /Old/g, 'New'),
    ...editFile('.opencode/agents/p/a.md', 'permission:\n', 'permission:\n  read: deny\n  bash: { "rm *": deny }\n'),
    ...editFile('.opencode/plugport/p/plugport.json', 'echo old', 'echo new'),
    '.opencode/commands/p/added.md': '---\nagent: p/a\nsubtask: true\n---\nSee /p/keep',
    '.opencode/skills/p.tips/SKILL.md': '---\ndescription: Tips\n---\nTips',
    '.opencode/skills/p.tips/more.txt': 'More',
  });
  const { plugins } = await readPlugins(out);
  expect(getNames(plugins)).toEqual(['p']);
  expect(plugins[0]?.agents[0]?.tools).toMatchObject({
    only: [{ tool: { id: 'shell' } }],
    denied: [{ pattern: 'rm *' }],
  });
  const back = readFiles(await convertSource(out, 'claude'));
  expect(back['commands/keep.md']).toBe('---\ndescription: New\n---\nNew $ARGUMENTS');
  expect(back['commands/added.md']).toMatch(/agent: "?p:a[^]*See \/p:keep$/);
  expect([back['commands/gone.md'], back['skills/tips/more.txt']]).toEqual([undefined, 'More']);
  expect(back['hooks/hooks.json']).toContain('echo new');
});

test('a native OpenCode project round-trips with its original names', async () => {
  const source = createTemporaryDirectory({
    'opencode.json': {
      mcp: { s: { type: 'local', command: ['s'] } },
      command: { env: { template: 'For {env:TEAM}' } },
    },
    '.opencode/agent/ns/a.md': '---\npermission:\n  s_*: deny\n---\nA',
  });
  const { plugins } = await readPlugins(await convertSource(source, 'opencode'));
  expect(plugins).toMatchObject([
    { commands: [{ name: 'env' }], agents: [{ name: 'ns:a' }], mcpServers: [{ name: 's' }] },
  ]);
  expect(plugins[0]?.agents[0]?.tools.denied[0]?.tool).toMatchObject({ type: 'mcp', server: 's' });
});

test("an agent keeps its project's restrictions in another OpenCode project, but no grant", async () => {
  const permission = { read: 'allow', edit: 'ask', bash: { '*': 'deny', 'git *': 'allow' } };
  const agent = { a: { prompt: 'A', permission: { bash: { ls: 'allow' } }, tools: { write: false } } };
  const [plugin] = (
    await readPlugins(
      await convertSource(createTemporaryDirectory({ 'opencode.json': { permission, agent } }), 'opencode'),
    )
  ).plugins;
  expect(JSON.stringify(plugin?.agents[0]?.tools.written?.fields)).toBe(
    '{"permission":{"edit":"deny","bash":{"*":"deny","git *":"allow","ls":"allow"}}}',
  );
});

test('a guard that was rewritten in an ejected file is not dropped silently', async () => {
  const out = await convertSource(getCaseInput('guard-blocks-edit'), 'opencode', { eject: true });
  const [file, text] = Object.entries(readFiles(out)).find(([name]) => name.startsWith('.opencode/plugins/'))!;
  writeFiles(out, {
    [file]: text.replace('return run(', 'if (event.cwd) return {};\nreturn run('),
  });
  const { diagnostics } = await convert(out, { to: ['claude', 'opencode'], dryRun: true });
  expect(diagnostics.filter(({ code }) => code === 'unsafe-port')).toHaveLength(2);
});

test('a row of an ejected file keeps the keys that only its source host uses, and is validated', async () => {
  const handler = { type: 'prompt', prompt: 'Done?', continueOnBlock: true };
  const source = createTemporaryDirectory({
    '.codebuddy-plugin/plugin.json': { name: 'p' },
    'hooks/hooks.json': { hooks: { Stop: [{ hooks: [handler] }] } },
  });
  const out = await convertSource(source, 'opencode', { eject: true });
  expect((await readPlugins(out)).plugins[0]?.hooks[0]?.extras).toMatchObject([
    { key: 'continueOnBlock', value: true },
  ]);

  const [file, text] = Object.entries(readFiles(out)).find(([name]) => name.startsWith('.opencode/plugins/'))!;
  writeFiles(out, { [file]: text.replace(/event: ['"]Stop['"]/, 'event: 5') });
  expect((await readPlugins(out)).diagnostics).toMatchObject([{ code: 'descriptor-unreadable', file }]);
});

test.each([
  [{ version: 2 }, 'later release'],
  [{ commands: 3 }, 'wrong shape'],
  [{ hooks: [{ event: 'Stop' }] }, 'hooks.0'],
  [{ agents: [{ name: 'a', file: '../../x' }] }, 'outside'],
])('a descriptor with %j is rejected', async (change, cause) => {
  const descriptor = { version: 1, name: 'p', format: 'claude', layout: 'plugin', ...change };
  const { plugins, diagnostics } = await readPlugins(
    createTemporaryDirectory({ '.opencode/plugport/p/plugport.json': descriptor }),
  );
  expect([plugins, diagnostics]).toMatchObject([
    [],
    [{ code: 'descriptor-unreadable', message: expect.stringContaining(cause) }],
  ]);
});
