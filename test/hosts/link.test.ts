import fs from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import type { OpenCodeClient } from '../../src/formats/opencode/driver-client.ts';
import { embedScript } from '../../src/testing/model/embedded-script.ts';
import { createBundle } from '../support/bundle.ts';
import { runPlugport } from '../support/cli.ts';
import { getCaseInput, createTemporaryDirectory, writeFiles } from '../support/files.ts';
import { OPENCODE_VERSIONS, startClaude, startOpenCode } from '../support/hosts.ts';

const zcodeGuard = `#!/usr/bin/env node
const { toolName, toolInput } = JSON.parse(require('fs').readFileSync(0, 'utf8'));
if (toolName === 'Bash' && toolInput.command.includes('forbidden')) {
  console.error('ZCode says no');
  process.exit(2);
}`;

/** Copies the fixture, adds a bundle to one of its Claude Code plugins, and adds a ZCode and a Neo plugin. */
function prepareInput() {
  const input = path.join(createTemporaryDirectory(), 'the input');
  fs.cpSync(getCaseInput('runtime-scope'), input, { recursive: true });
  const records = path.join(input, 'home/.claude/plugins/installed_plugins.json');
  fs.writeFileSync(records, fs.readFileSync(records, 'utf8').replaceAll('@INPUT@', input));
  const guard = { type: 'process', command: 'node', args: ['${ZCODE_PLUGIN_ROOT}/guard.cjs'] };
  return writeFiles(input, {
    'cache/everywhere/.claude-plugin/plugin.json': { name: 'everywhere', version: '1.0.0', mcpServers: './srv.mcpb' },
    'cache/everywhere/srv.mcpb': createBundle(),
    'home/.zcode/cli/config.json': { plugins: { enabledPlugins: { 'zed@m': true } } },
    'home/.zcode/cli/plugins/installed_plugins.json': {
      version: 1,
      plugins: [{ id: 'zed@m', scope: 'user', installPath: path.join(input, 'cache/zed') }],
    },
    'cache/zed/.zcode-plugin/plugin.json': { name: 'zed' },
    'cache/zed/commands/pair.md': 'ZCode pairs $2 with $1. Use the Agent tool.',
    'cache/zed/hooks/hooks.json': { hooks: { PreToolUse: [{ matcher: 'Bash', hooks: [guard] }] } },
    'cache/zed/guard.cjs': zcodeGuard,
    'home/.neo/settings.json': { enabledPlugins: ['morph'] },
    'home/.neo/plugins/morph/plugin.json': { name: 'morph', version: '1.0.0' },
    'home/.neo/plugins/morph/commands/greet.md': 'Neo greets $1.',
    'home/.neo/plugins/morph/skills/reader/SKILL.md': '---\ndescription: Reads\nallowed-tools: [Read]\n---\nOnly read.',
    'home/.neo/plugins/morph/hooks.json': {
      SessionStart: [{ type: 'command', command: 'echo Neo was here', timeout: 30_000 }],
    },
  });
}

describe.each(OPENCODE_VERSIONS)('link on OpenCode %i', (version) => {
  const input = prepareInput();
  const home = path.join(input, 'home');
  const createShellCall = (command: string) => ({ tool: version === 1 ? 'bash' : 'shell', input: { command } });
  let north: OpenCodeClient;
  let south: OpenCodeClient;

  function runCommand(host: OpenCodeClient, ...args: string[]) {
    const result = runPlugport(args, { cwd: host.project, env: { HOME: home } });
    expect(result).toMatchObject({ code: 0 });
    return result.stdout;
  }
  const listCommands = async (host: OpenCodeClient) =>
    (await host.listNames('command')).filter((name) => name.includes('/')).sort();
  const listFiredHooks = (host: OpenCodeClient) =>
    (host.readFile('fired.log') ?? '').split('\n').filter(Boolean).sort();

  beforeAll(async () => {
    north = await startOpenCode(version, { home, project: path.join(input, 'north') });
    south = await startOpenCode(version, { home, project: path.join(input, 'south') });
    expect(runCommand(north, 'link', 'opencode').match(/`vanished`/g)).toHaveLength(1);
  });
  afterAll(() => Promise.all([north.stop(), south.stop()]));

  test('project north loads user and project plugins, whose hooks fire once per prompt', async () => {
    expect(await listCommands(north)).toEqual([
      'everywhere/everywhere',
      'morph/greet',
      'only-north/only-north',
      'zed/pair',
    ]);
    const { session } = await north.runTurn({ text: 'one' });
    await north.runTurn({ text: 'two', session });
    expect(listFiredHooks(north)).toEqual(['everywhere', 'everywhere', 'only-north', 'only-north']);
    // Version 1 logs a warning, and version 2 shows it in the session.
    const shown: string[] =
      version === 1
        ? north.getLog().split('\n')
        : (await north.request('GET', `/api/session/${session}/message`)).map(JSON.stringify);
    expect(shown.filter((text) => text.includes('`vanished`'))).toHaveLength(1);
  });

  test('a ZCode plugin expands its command and guards the shell', async () => {
    expect((await north.runTurn({ command: 'zed/pair', args: 'a "b c" d' })).text).toContain('ZCode pairs b c with a.');
    const { results } = await north.runTurn({
      text: embedScript(createShellCall('touch forbidden'), createShellCall('touch fine')),
    });
    expect(results[0]).toContain('ZCode says no');
    expect(['forbidden', 'fine'].map((file) => fs.existsSync(path.join(north.project, file)))).toEqual([false, true]);
  });

  test('a bundle is started, and a prompt gets the names of OpenCode in a footer', async () => {
    const { text, tools } = await north.runTurn({ command: 'zed/pair', args: 'a b' });
    expect(tools).toContain('everywhere_tides_level');
    expect(text).toContain('In place of the tool Agent, use `task` or `subagent`.');
  });

  test("a Neo plugin expands its command, adds context and restricts its skill's tools", async () => {
    const { text } = await north.runTurn({ command: 'morph/greet', args: 'Ada' });
    expect([text.includes('Neo greets Ada.'), text.includes('Neo was here')]).toEqual([true, true]);
    const skill = { tool: 'skill', input: { [version === 1 ? 'name' : 'id']: 'morph.reader' } };
    const { requests } = await north.runTurn({ text: embedScript(skill) });
    const offered = requests.find(({ user }) => user.join().includes('Only read.'))?.tools;
    // Version 2's `execute` only wraps calls, each of which is checked.
    expect(offered?.filter((tool) => tool !== 'execute')).toEqual(['read']);
  });

  test('project south loads only user plugins', async () => {
    await north.stopServer();
    expect(await listCommands(south)).toEqual(['everywhere/everywhere', 'morph/greet', 'zed/pair']);
    await south.runTurn({ text: 'one' });
    expect(listFiredHooks(south)).toEqual(['everywhere']);
  });

  test('a restart applies edits and enabled flags, and two links plus a conversion fire no hook twice', async () => {
    await south.stopServer();
    fs.rmSync(path.join(south.project, 'fired.log'));
    writeFiles(input, { 'home/.neo/plugins/morph/commands/later.md': 'Added later.' });
    runCommand(south, 'convert', '../cache/everywhere', '--to', 'opencode');
    runCommand(south, 'link', 'opencode', '../cache/everywhere', '../cache/only-north', '--disable', 'zed');
    expect(await listCommands(south)).toEqual([
      'everywhere/everywhere',
      'morph/greet',
      'morph/later',
      'only-north/only-north',
    ]);
    await south.runTurn({ text: 'one' });
    expect(listFiredHooks(south)).toEqual(['everywhere', 'only-north']);
  });
});

test('link finds the plugins that Claude Code installed, each in its scope', async () => {
  const plugins = ['mine', 'ours'].map((name) => ({ name, source: `./${name}` }));
  const claude = await startClaude('claude', {
    files: {
      'm/.claude-plugin/marketplace.json': { name: 'm', owner: { name: 'Team' }, plugins },
      'm/mine/commands/c.md': 'c',
      'm/ours/commands/c.md': 'c',
    },
  });
  onTestFinished(() => claude.stop());
  await claude.runCli(['plugin', 'marketplace', 'add', './m']);
  await claude.runCli(['plugin', 'install', 'mine@m']);
  await claude.runCli(['plugin', 'install', 'ours@m', '--scope', 'project']);
  const listLinkedPlugins = (cwd: string) =>
    JSON.parse(runPlugport(['link', 'opencode', '--json'], { cwd, env: { HOME: claude.home } }).stdout).plugins;
  expect(listLinkedPlugins(claude.project)).toMatchObject([{ id: 'ours@m' }, { id: 'mine@m' }]);
  expect(listLinkedPlugins(claude.home)).toMatchObject([{ id: 'mine@m', root: path.join(claude.project, 'm/mine') }]);
});
