import { describe, expect, test } from 'vitest';
import { detectOpenCode } from '../../../../../src/formats/opencode/detect.ts';
import { getRawText } from '../../../../../src/ir/segments.ts';
import { createTree } from '../../../../support/files.ts';
import { getNames, readTestProject } from './support.ts';

const createMarkdown = (frontmatter: string, body = 'Body') => `---\n${frontmatter}\n---\n${body}`;
const PLUGIN = 'export const P = async () => ({ "tool.execute.before": async () => {} });';

describe('layouts', () => {
  const PACKAGE = { main: 'index.js', peerDependencies: { '@opencode-ai/plugin': '*' } };
  test.each([
    ['a project', 'app', { '.opencode/command/a.md': '' }, ['project .opencode']],
    ['a lone configuration file', 'app', { 'opencode.jsonc': '{}', 'tools/build.ts': '' }, ['project .opencode']],
    ['a home directory', 'me', { '.config/opencode/agents/a.md': '' }, ['directory .config/opencode']],
    ['the directory itself', '.opencode', { 'tools/a.ts': '' }, ['directory ']],
    ['a copy of the directory', 'dotfiles', { 'agent/a.md': '' }, ['directory ']],
    [
      'an application that uses the SDK',
      'p',
      { 'package.json': PACKAGE, '.opencode/tool/a.ts': '' },
      ['project .opencode'],
    ],
    [
      'a directory with nothing of the user',
      'p',
      { '.opencode/bun.lock': '', '.opencode/plugins/plugport-link.js': '' },
      [],
    ],
    ['a package', 'p', { 'package.json': PACKAGE }, ['package ']],
    ["another format's folders", 'p', { 'commands/a.md': '', 'package.json': { main: 'a.js' } }, []],
  ])('detects %s', (_title, name, files, roots) => {
    expect(detectOpenCode(createTree(files, name)).map(({ kind, directory }) => `${kind} ${directory}`)).toEqual(roots);
  });

  test("only a project's configuration is read, never its application code", async () => {
    const { plugin, paths, codes } = await readTestProject({
      'src/app.ts': '',
      'AGENTS.md': '',
      'opencode.json': { $schema: 'x', model: 'a/b', tools: {} },
      '.opencode/opencode.jsonc': '\uFEFF{ // newer\r\n "model": "c/d", }',
      '.opencode/command/ns/deep.md': 'Old',
      '.opencode/commands/ns/deep.md': 'New',
      '.opencode/skill/group/one/SKILL.md': createMarkdown('name: First\ndescription: d'),
      '.opencode/skill/group/one/run.sh': '#!/bin/sh',
      '.opencode/skills/flat.md': createMarkdown('description: d'),
      '.opencode/skills/README.md': '# Skills',
      '.opencode/skills/two/skill.md': '',
      '.opencode/node_modules/zod/index.js': '',
      '.opencode/bun.lock': '',
      '.opencode/plugins/plugport-link.js': PLUGIN,
      '.opencode/.env': 'KEY=1',
    });
    expect(plugin).toMatchObject({ name: 'my-app', layout: 'standalone', root: '.opencode' });
    expect(plugin.commands).toMatchObject([
      { name: 'ns:deep', path: 'commands/ns/deep.md', prompt: [{ text: 'New' }] },
    ]);
    expect(plugin.skills).toMatchObject([{ name: 'one', label: 'First' }, { name: 'flat' }]);
    expect(plugin.settings).toMatchObject([{ key: 'model', value: 'c/d' }]);
    expect(plugin.opaque).toMatchObject([{ kind: 'memory', name: 'AGENTS.md' }]);
    expect(paths).toContain('skill/group/one/run.sh');
    expect(paths.filter((path) => !/^(?:command|skill)s?\//.test(path))).toEqual([]);
    expect(codes).toEqual(['component-duplicate', 'component-not-loaded', 'private-file-left-out']);
  });

  test("accounts in a user's directory are not read", async () => {
    const { plugin, paths } = await readTestProject({
      '.config/opencode/agents/a.md': 'A',
      '.config/opencode/accounts.json': '{}',
      '.config/opencode/opencode.json': { agent: { b: { prompt: '{file:~/.config/opencode/b.txt}' } } },
      '.config/opencode/b.txt': 'B',
      '.opencode/bin/opencode': 'program',
      '.ssh/config': '',
    });
    expect([plugin.name, getNames(plugin.agents), paths]).toEqual(['my-app', ['a', 'b'], ['agents/a.md']]);
  });

  test('a package is read from its manifest and the source of its entry', async () => {
    const { plugin, paths } = await readTestProject({
      'package.json': { ...PACKAGE, name: '@me/opencode-Guard', version: '1.2.0', main: './dist/index.js' },
      'src/index.ts': PLUGIN,
      'commands/check.md': 'Check',
      'node_modules/typescript/index.js': '',
    });
    expect(plugin).toMatchObject({ name: 'opencode-guard', layout: 'plugin', manifest: { version: '1.2.0' } });
    expect(plugin.hooks).toMatchObject([{ event: 'PreToolUse', handler: { path: 'src/index.ts' } }]);
    expect(paths).toEqual(['commands/check.md', 'package.json', 'src/index.ts']);
  });

  test.each([['https://example.com/r.git'], [{ type: 'git', url: 'https://example.com/r.git' }]])(
    "a package's `repository` may be %j",
    async (repository) => {
      const { plugin, codes } = await readTestProject({
        'package.json': { ...PACKAGE, main: 'index.ts', repository },
        'index.ts': PLUGIN,
      });
      expect(plugin.manifest.repository).toBe('https://example.com/r.git');
      expect(codes).not.toContain('field-type');
    },
  );

  test.each([
    ['json-invalid', { 'opencode.json': '{"a": }' }],
    ['field-type', { 'opencode.json': '[]' }],
    ['field-type', { '.opencode/agent/a.md': createMarkdown('tools: Read, Grep') }],
    ['field-type', { '.opencode/agent/a.md': createMarkdown('permission:\n  edit: never') }],
    ['path-missing', { 'opencode.json': { agent: { a: { prompt: '{file:./gone.md}' } } } }],
    ['path-outside', { 'opencode.json': { agent: { a: { prompt: '{file:../x.md}' } } } }],
    ['path-outside', { 'opencode.json': { agent: { a: { prompt: '{file:.env}' } } }, '.env': 'KEY=1' }],
    ['path-missing', { 'package.json': PACKAGE }],
    ['code-syntax', { '.opencode/plugin/a.ts': 'export const = ;' }],
    ['code-syntax', { '.opencode/plugin/a.ts': `export default ${'['.repeat(50_000)}` }],
    ['no-plugin', { '.opencode/.gitignore': '' }],
  ])('fails with %s', async (code, files) => {
    expect(await readTestProject(files)).toMatchObject({ refused: true, codes: [code] });
  });
});

describe('commands and agents', () => {
  test('a table is read as frontmatter', async () => {
    const { plugin, codes } = await readTestProject({
      '.opencode/agent/a.md': '| description | mode | tools |\n|---|---|---|\n| 2024 | subagent | bash: false |\n\nHi',
      '.opencode/command/c.md': '| description | agent |\n|---|---|\n| a \\| b | a |\n\nFix $1 and $2',
    });
    expect(plugin.agents).toMatchObject([{ description: '2024', mode: 'subagent', prompt: [{ text: 'Hi' }] }]);
    expect(plugin.agents[0]?.tools.denied[0]).toEqual({ tool: { type: 'builtin', id: 'shell' } });
    expect(plugin.commands).toMatchObject([{ description: 'a | b', fork: true, agent: { kind: 'agent', name: 'a' } }]);
    expect(plugin.commands[0]?.prompt.at(-1)).toMatchObject({ index: 1, rest: true, place: { line: 5, column: 12 } });
    expect(codes).toEqual(['table-header', 'table-header']);
  });

  test.each([
    ['1', { command: 'command', agent: 'agent', prompt: 'prompt', off: 'disable', fork: 'subtask' }],
    ['2', { command: 'commands', agent: 'agents', prompt: 'system', off: 'disabled', fork: 'subagent' }],
  ])('inline definitions in the format of OpenCode %s', async (_version, keys) => {
    const { plugin, codes } = await readTestProject({
      'prompts/review.md': '\nReview for {env:TEAM}.\r\n',
      '.opencode/agents/file.md': createMarkdown('steps: 4'),
      'opencode.json': {
        [keys.command]: { go: { template: 'Go $ARGUMENTS', [keys.fork]: true, model: 'p/m' }, none: {} },
        [keys.agent]: {
          review: { [keys.prompt]: '{file:./prompts/review.md}', temperature: 0, hidden: true },
          file: { mode: 'primary', steps: 9 },
          old: { [keys.off]: true },
        },
      },
    });
    expect(plugin.commands).toMatchObject([{ name: 'go', fork: true, model: { name: 'p/m' }, place: { line: 3 } }]);
    expect(plugin.agents).toMatchObject([
      { name: 'file', mode: 'primary', maxTurns: 4 },
      { name: 'review', mode: 'all', temperature: 0, extras: [{ key: 'hidden' }] },
    ]);
    expect(plugin.agents[1]?.prompt).toMatchObject([{ text: 'Review for ' }, { name: 'TEAM' }, { text: '.' }]);
    expect(plugin.opaque).toMatchObject([{ kind: 'agent', name: 'old' }]);
    expect(codes).toEqual(['field-missing']);
  });

  test('an agent is named after its path, unless it is referenced by its frontmatter name', async () => {
    const { plugin } = await readTestProject({
      '.opencode/agent/core/a.md': createMarkdown('name: Alpha', 'Use task(subagent_type="Beta")'),
      '.opencode/agent/core/b.md': createMarkdown('name: Beta'),
    });
    expect(getNames(plugin.agents)).toEqual(['core:a', 'Beta']);
    expect(plugin.agents[0]?.prompt[1]).toMatchObject({ target: { kind: 'agent', name: 'Beta' } });
  });

  test("the project's rules and a built-in agent's rules still apply", async () => {
    const { plugin } = await readTestProject({
      'opencode.json': {
        permission: { webfetch: 'deny', skill: { 'in*': 'deny' } },
        agent: { plan: { variant: 'high' } },
        skills: { paths: ['./kit'] },
      },
      'kit/internal/SKILL.md': createMarkdown('name: internal'),
    });
    expect(JSON.stringify(plugin.agents[0]?.tools.denied)).toMatch(/"edit".*"web-fetch"/);
    expect(plugin.skills).toMatchObject([{ path: 'project/kit/internal/SKILL.md', invocation: { model: false } }]);
    const { commands } = (await readTestProject({ '.opencode/command/c.md': createMarkdown('agent: plan') })).plugin;
    expect(commands[0]?.tools.denied).toContainEqual({ tool: { type: 'builtin', id: 'edit' } });
  });
});

test('servers in both formats are read without their secrets', async () => {
  const { plugin, codes, paths } = await readTestProject({
    '.opencode/team-key': 'hunter2',
    'opencode.json': {
      mcp: {
        one: { type: 'local', command: ['node', 's.js'], environment: { A: 'x{env:B}' }, timeout: 500, enabled: false },
        claude: { command: 'node', args: [] },
        servers: {
          two: {
            type: 'remote',
            url: 'https://example.com',
            headers: { Key: '{file:.opencode/team-key}' },
            oauth: { client_id: 'c' },
            timeout: { execution: 9 },
          },
        },
      },
      lsp: { mine: { command: ['ls', '--stdio'], extensions: ['.rs', '.zig'] }, typescript: { disabled: true } },
    },
  });
  expect(plugin.mcpServers).toMatchObject([
    { name: 'one', timeoutMs: 500, disabled: true, transport: { env: { A: [{ text: 'x' }, { name: 'B' }] } } },
    { name: 'two', timeoutMs: 9, transport: { oauth: { clientId: 'c' }, headers: { Key: [{ type: 'option' }] } } },
  ]);
  expect(plugin.options).toMatchObject([{ key: 'file_opencode_team_key', sensitive: true }]);
  expect(plugin.lspServers.map(({ args, languages }) => [args.map(getRawText), languages])).toEqual([
    [['--stdio'], { '.rs': 'rust', '.zig': 'zig' }],
  ]);
  expect([getNames(plugin.opaque), codes, paths]).toEqual([
    ['claude', 'typescript'],
    ['server-invalid', 'file-value-kept'],
    [],
  ]);
});

test.each([
  ['mcp', { type: 'local', command: ['a'] }],
  ['permission', 'deny'],
])('a `%s` list that exceeds the limit is rejected', async (key, value) => {
  const list = Object.fromEntries(Array.from({ length: 1001 }, (_, index) => [`k${index}`, value]));
  expect(await readTestProject({ 'opencode.json': { [key]: list } })).toMatchObject({
    refused: true,
    codes: ['limit-exceeded'],
  });
});
