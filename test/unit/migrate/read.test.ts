import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { convert } from '../../../src/convert/convert.ts';
import { SourceTree } from '../../../src/files/tree.ts';
import { detectStandaloneFormats } from '../../../src/formats/readers/project/detect.ts';
import { packageStandalone } from '../../../src/transforms/packaging/package.ts';
import { readStandalone } from '../../../src/formats/readers/project/read.ts';
import { listInventory } from '../../../src/ir/inventory.ts';
import { createTemporaryDirectory, readFiles, createTree, type Files } from '../../support/files.ts';
import { createAgent, getCodes, createHookSettings, packageFiles, readTestProject, SCRIPT } from './project.ts';

const listComponents = (files: Files, options = {}) =>
  listInventory(readTestProject(files, options).plugin).map(({ kind, name }) => `${kind} ${name}`);

describe('detection', () => {
  it.each<[string, Files, string[]]>([
    ['nothing', { 'src/a.ts': '' }, []],
    ['settings without hooks', { '.claude/settings.json': { model: 'opus', hooks: { Stop: [] } } }, []],
    ['broken settings', { '.claude/settings.json': '{' }, ['claude']],
    ['two hosts', { '.claude/commands/a.md': 'A', '.codebuddy/agents/b.md': 'B' }, ['claude', 'codebuddy']],
    [
      'a second directory that holds only personal settings',
      { '.claude/settings.local.json': createHookSettings('true'), '.codebuddy/agents/b.md': 'B', '.mcp.json': {} },
      ['codebuddy'],
    ],
    ['servers beside one directory', { '.codebuddy/settings.json': {}, '.mcp.json': {} }, ['codebuddy']],
    ['skills that several hosts read', { '.agents/skills/a/SKILL.md': 'A' }, []],
    [
      'a moved directory of a user',
      { 'commands/a.md': 'A', 'history.jsonl': '', 'projects/a': '', 'sessions/a': '' },
      ['claude', 'codebuddy'],
    ],
    ['a plugin without a manifest', { 'commands/a.md': 'A', 'projects/a': '', 'sessions/a': '' }, []],
    ['ZCode without a directory', { 'zcode.json': { mcp: { servers: { a: { command: 'a' } } } } }, ['zcode']],
  ])('%s', (_title, files, formats) => expect(detectStandaloneFormats(createTree(files))).toEqual(formats));
});

describe('reading', () => {
  const inDirectory = {
    'commands/git/push.md': 'Push.',
    'skills/style/SKILL.md': '---\ndescription: Style.\n---\nBe brief.',
    'agents/team/lead.md': createAgent('boss', 'permissionMode: plan\n'),
    'agents/README.md': 'Our agents.',
    'agents/nameless.md': '---\ndescription: x\n---\nHi.',
    'output-styles/terse.md': 'Terse.',
    'workflows/sweep.js': '',
    'rules/a.md': 'Rule.',
    'settings.json': `\uFEFF{\r\n// ours\r\n"model": "opus", "hooks": ${JSON.stringify(createHookSettings('true').hooks)},}`,
  };
  const project = Object.fromEntries(Object.entries(inDirectory).map(([file, text]) => [`.claude/${file}`, text]));

  it('reads every component kind of a Claude Code project', () => {
    const files = { ...project, '.mcp.json': { mcpServers: { db: { command: 'db' } } }, 'CLAUDE.md': 'Hi.' };
    expect(listComponents(files)).toEqual([
      'command git:push',
      'skill style',
      'agent boss',
      'hook PostToolUse',
      'mcp db',
      'output-style terse',
      'rule a',
      'setting model',
      'memory CLAUDE.md',
      'workflow sweep',
    ]);
    const readResult = readTestProject(files);
    expect(readResult.plugin).toMatchObject({ layout: 'standalone', agents: [{ permissionMode: 'plan' }] });
    expect(getCodes(readResult)).toEqual(['component-not-loaded']);
    expect(readResult.plugin.files.map(({ path }) => path)).not.toContain('agents/README.md');
  });

  it("reads the host's directory itself", () => {
    const files = { ...inDirectory, 'settings.json': createHookSettings('.claude/hooks/a.sh'), 'hooks/a.sh': SCRIPT };
    expect(packageFiles(files, { folderName: '.claude' })).toMatchObject({
      plugin: { root: '', commands: [{ name: 'git:push' }] },
      runs: expect.arrayContaining(['"${CLAUDE_PLUGIN_ROOT}"/hooks/a.sh']),
    });
  });

  it("reads ZCode's settings and its shared directory", () => {
    const files = {
      '.zcode/config.json': {
        hooks: { enabled: true, events: createHookSettings('sh .agents/skills/b/run.sh').hooks },
        mcp: { servers: { db: { command: 'db' } } },
      },
      '.zcode/skills/a/SKILL.md': 'Own.',
      '.agents/skills/a/SKILL.md': 'Hidden.',
      '.agents/skills/b/SKILL.md': 'Shared.',
      '.agents/skills/b/run.sh': SCRIPT,
    };
    expect(listComponents(files)).toEqual(['skill a', 'skill b', 'hook PostToolUse', 'mcp db']);
    expect(packageFiles(files)).toMatchObject({
      texts: { 'skills/a/SKILL.md': 'Own.', 'skills/b/run.sh': SCRIPT },
      runs: ['sh "${CLAUDE_PLUGIN_ROOT}"/skills/b/run.sh', 'db'],
    });
  });

  it('keeps disabled what the settings disable', () => {
    const readResult = readTestProject({
      '.claude/settings.json': { ...createHookSettings('true'), disableAllHooks: true, disabledMcpjsonServers: ['a'] },
      '.mcp.json': { mcpServers: { a: { command: 'a' }, b: { command: 'b' } } },
    });
    expect([...readResult.plugin.hooks, ...readResult.plugin.mcpServers].map((part) => part.disabled)).toEqual([
      true,
      true,
      undefined,
    ]);
    expect(getCodes(readResult)).toEqual(['server-switched-off', 'hooks-switched-off']);
  });

  it("keeps a server that the user rejected disabled, and toggles only the project's servers", () => {
    const readResult = readTestProject({
      '.claude/settings.local.json': { disabledMcpjsonServers: ['refused', 'mine'] },
      '.claude.json': { mcpServers: { mine: { command: 'a' } } },
      '.mcp.json': { mcpServers: { refused: { command: 'a' } } },
    });
    expect(readResult.plugin.mcpServers.filter(({ disabled }) => disabled)).toMatchObject([{ name: 'refused' }]);
    expect(readResult.diagnostics[0]).toMatchObject({
      code: 'server-switched-off',
      file: '.claude/settings.local.json',
    });
  });

  it.each([true, false])('lets local settings whose hooks are included set disableAllHooks to %s', (off) => {
    const files = {
      '.claude/settings.json': { ...createHookSettings('ours'), disableAllHooks: !off },
      '.claude/settings.local.json': { ...createHookSettings('mine'), disableAllHooks: off },
    };
    expect(readTestProject(files, { includeLocal: true }).plugin.hooks.map(({ disabled = false }) => disabled)).toEqual(
      [off, off],
    );
  });

  it.each([
    [
      ['.codebuddy/.mcp.json', '.codebuddy/mcp.json', '.codebuddy.json', 'mcp.json'],
      ['0', '3'],
    ],
    [
      ['.codebuddy/mcp.json', '.codebuddy.json', '.mcp.json', 'mcp.json'],
      ['0', '2'],
    ],
  ])('reads only the first server file of each scope: %j', (files, servers) => {
    const entries = files.map((file, index) => [file, { mcpServers: { [index]: { command: 'a' } } }]);
    expect(readTestProject(Object.fromEntries(entries)).plugin.mcpServers.map(({ name }) => name)).toEqual(servers);
  });

  it('reads only the hooks from local settings, and only on request', () => {
    const files = { '.claude/settings.local.json': { ...createHookSettings('mine'), env: { NOTE: 'private' } } };
    expect([listComponents(files), getCodes(readTestProject(files))]).toEqual([[], ['local-settings-left-out']]);
    expect(listComponents(files, { includeLocal: true })).toEqual(['hook PostToolUse']);
  });

  it.each(['{"hooks": ', '[]', '{"hooks": "none"}'])('rejects the settings %s', (settings) => {
    expect(readTestProject({ '.claude/settings.json': settings })).toMatchObject({
      refused: true,
      diagnostics: [{ file: '.claude/settings.json', severity: 'error' }],
    });
  });
});

describe('a home directory', () => {
  const home = {
    '.claude.json': { oauthAccount: 'account-secret', mcpServers: { db: { command: 'db' } } },
    '.claude/.credentials.json': 'account-secret',
    '.claude/history.jsonl': 'account-secret',
    '.claude/projects/a/session.jsonl': 'account-secret',
    '.claude/plugins/cache/p/run.sh': SCRIPT,
    '.claude/notify.sh': '#!/bin/sh\n. "$(dirname "$0")/lib.sh"; cat ~/.claude/.credentials.json history.jsonl\n',
    '.claude/lib.sh': SCRIPT,
    '.claude/unrelated.sh': SCRIPT,
    '.claude/commands/recap.md': 'Read ~/.claude/history.jsonl, ~/.claude/projects/a/session.jsonl and .claude/lib.sh',
    '.claude/settings.json': createHookSettings(
      '~/.claude/notify.sh',
      '$CLAUDE_PROJECT_DIR/.claude/lib.sh',
      '~/.claude/plugins/cache/p/run.sh',
    ),
    'Documents/taxes/2026.txt': '',
  };

  it('provides its configuration and none of its state', () => {
    const result = packageFiles(home);
    expect(result.paths).toEqual(['commands/recap.md', 'lib.sh', 'notify.sh']);
    expect(result.runs).toEqual([
      '"${CLAUDE_PLUGIN_ROOT}"/notify.sh',
      '$CLAUDE_PROJECT_DIR/.claude/lib.sh',
      '~/.claude/plugins/cache/p/run.sh',
      'db',
    ]);
    expect(result.prompts).toEqual([home['.claude/commands/recap.md']]);
    expect(result.everything).not.toContain('account-secret');
  });

  it('can have a directory of another name, which is not a plugin', async () => {
    const inDirectory = Object.entries(home).map(([file, text]) => [
      `.claude-work/${file.replace('.claude/', '')}`,
      text,
    ]);
    const top = createTemporaryDirectory({
      ...Object.fromEntries(inDirectory),
      '.claude-work/settings.json': createHookSettings('~/.claude-work/lib.sh'),
      '.claude-work/commands/recap.md': 'Read ~/.claude-work/.claude.json',
    });
    const out = path.join(top, 'out');
    const { plugins } = await convert(path.join(top, '.claude-work'), { to: 'claude', out });
    expect(plugins[0]?.components.map(({ kind }) => kind)).toEqual(['command', 'hook', 'mcp']);
    expect(Object.keys(readFiles(out))).toContain('lib.sh');
    expect(JSON.stringify(readFiles(out))).not.toContain('account-secret');
  });

  it('is never traversed', () => {
    const [inner, listed] = [createTree(home), [] as string[]];
    const tree = new SourceTree('me', {
      list: (directory) => (listed.push(directory), inner.listEntries(directory)),
      read: (file) => inner.getContent(file),
    });
    packageStandalone(readStandalone(tree, detectStandaloneFormats(tree)[0]!));
    expect(listed).toContain('.claude/commands');
    expect(listed.filter((directory) => directory.startsWith('Documents'))).toEqual([]);
  });
});
