import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { geminiDriver } from '../../src/formats/gemini/driver.ts';
import { waitUntil } from '../../src/testing/environment/wait-until.ts';
import { embedScript } from '../../src/testing/model/embedded-script.ts';
import { getCaseInput, createTemporaryDirectory, readFiles, writeFiles } from '../support/files.ts';
import {
  CLAUDE_HOSTS,
  createPinnedEnvironment,
  OPENCODE_VERSIONS,
  getProgramPath,
  startClaude,
  startCodex,
  startOpenCode,
} from '../support/hosts.ts';
import { createCommandRunner } from './install-commands.ts';

describe.each(OPENCODE_VERSIONS)('OpenCode %i', (version) => {
  const input = getCaseInput('existing-user-config');

  test("an install merges with the user's configuration, and is fully reversible", async () => {
    const host = await startOpenCode(version, { files: readFiles(path.join(input, 'project')) });
    const run = createCommandRunner(host, 'opencode');
    const before = readFiles(host.project);
    const [{ components }] = run('install', path.join(input, 'plugin'), '--trust').plugins;
    const installed = readFiles(host.project);
    expect(installed).toMatchObject(before);
    expect(Object.keys(installed).filter((file) => !(file in before || file.startsWith('.opencode/')))).toEqual([]);
    expect(fs.readdirSync(host.home)).toEqual(['.gitconfig', '.plugport', '.profile']);
    const state = readFiles(host.home);
    run('install', path.join(input, 'plugin'));
    expect([readFiles(host.project), readFiles(host.home)]).toEqual([installed, state]);

    const getQualifiedName = (kind) => components.find((component) => component.kind === kind).as;
    expect(await host.listNames('command')).toEqual(expect.arrayContaining(['tidy', getQualifiedName('command')]));
    const call = { tool: version === 1 ? 'bash' : 'shell', input: { command: 'touch ran' } };
    const turn = await host.runTurn({ command: getQualifiedName('command'), args: embedScript(call) });
    expect([turn.permissionRequests.length, fs.existsSync(path.join(host.project, 'ran'))]).toEqual([1, false]);
    await waitUntil('the server', async () => JSON.stringify(await host.listResources('mcp')).includes('"connected"'));
    expect(await host.listNames('mcp')).toContain(getQualifiedName('mcp'));
    await host.stopServer();

    const byHost = Object.entries(readFiles(host.project)).filter(([file, text]) => installed[file] !== text);
    run('uninstall', 'guest');
    expect(readFiles(host.project)).toEqual({ ...before, ...Object.fromEntries(byHost) });
  });

  test('a user install works in any project, hooks and bundled files included', async () => {
    const host = await startOpenCode(version);
    const source = createTemporaryDirectory({
      '.claude-plugin/plugin.json': { name: 'everywhere' },
      'commands/where.md': '---\ndescription: Reads\n---\nRead <${CLAUDE_PLUGIN_ROOT}/note.txt>.',
      'hooks/hooks.json': {
        hooks: { SessionStart: [{ hooks: [{ type: 'command', command: 'cat "${CLAUDE_PLUGIN_ROOT}/note.txt"' }] }] },
      },
      'note.txt': 'A bundled note',
    });
    const [{ components }] = createCommandRunner(host, 'opencode')(
      'install',
      source,
      '--scope',
      'user',
      '--trust',
    ).plugins;
    expect(fs.readdirSync(host.project)).toEqual(['.git']);
    const { text } = await host.runTurn({ command: components[0].as });
    expect(text).toContain('A bundled note');
    expect(fs.readFileSync(path.resolve(host.project, /Read <(.*)>/.exec(text)[1]), 'utf8')).toBe('A bundled note');
  });
});

/** A ZCode marketplace, so that every install is a port. `app` depends on `base`. */
const createMarketplace = (greeting: string) => ({
  'marketplace.json': { name: 'm', plugins: ['app', 'base'].map((name) => ({ name, source: `./${name}` })) },
  'base/.zcode-plugin/plugin.json': { name: 'base', version: '1.0.0' },
  'app/.zcode-plugin/plugin.json': { name: 'app', version: '1.0.0', dependencies: ['base@m'] },
  'app/commands/greet.md': `---\ndescription: Greets\n---\n${greeting} to $1.\n`,
});

test.each([
  ['claude', 'user'],
  ['claude', 'project'],
  ['codebuddy', 'user'],
] as const)('%s lists and runs an install at %s scope, and reflects each later change', async (name, scope) => {
  const host = await startClaude(name);
  const run = createCommandRunner(host, name, getProgramPath(name));
  const listInstalled = async () =>
    (await host.listInstalledPlugins())
      .filter(({ id }) => id.includes('@plugport'))
      .map(({ id, enabled }) => `${id.split('@')[0]} ${enabled}`)
      .sort();
  const source = createTemporaryDirectory(createMarketplace('Hello'));
  run('install', source, '--plugin', 'app', '--scope', scope, '--trust');

  // The version stays the same, as it often does between commits.
  writeFiles(source, createMarketplace('Welcome'));
  run('update', 'app', '--trust');
  const session = await host.openSession();
  // CodeBuddy may process its first prompt before it has loaded its plugins.
  await session.runTurn('hello');
  expect((await session.runTurn('/app:greet Ada')).user.at(-1)).toContain('Welcome to Ada.');
  await session.close();
  run('disable', 'app');
  expect(await listInstalled()).toEqual(['app false', 'base true']);
  if (name === 'claude') for (const step of ['disable', 'enable', 'enable']) run(step, 'app');
  run('uninstall', 'app');
  expect(await listInstalled()).toEqual(['base true']);
});

test.each(CLAUDE_HOSTS)('%s resolves a dependency that its marketplace manifest renames', async (name) => {
  const host = await startClaude(name);
  const run = createCommandRunner(host, name, getProgramPath(name));
  const createFiles = (base: string, renames: object) => ({
    '.claude-plugin/marketplace.json': {
      name: 'm',
      plugins: ['app', base].map((each) => ({ name: each, source: `./${each}` })),
      renames,
    },
    [`${base}/.claude-plugin/plugin.json`]: { name: base, version: '1.0.0' },
    'app/.claude-plugin/plugin.json': { name: 'app', version: '1.0.0', dependencies: [base] },
  });
  const source = createTemporaryDirectory(createFiles('base', {}));
  run('install', source, '--trust');
  writeFiles(source, createFiles('core', { base: 'core' }));
  run('update', '--trust');
  const plugportEntries = (await host.listInstalledPlugins()).filter(({ id }) => id.includes('@plugport'));
  expect(plugportEntries.map(({ id, enabled }) => `${id} ${enabled}`).sort()).toEqual([
    'app@plugport true',
    'core@plugport true',
  ]);
});

test('Codex lists an install, and reflects each later change', async () => {
  const host = await startCodex();
  const run = createCommandRunner(host, 'codex', getProgramPath('codex'));
  const findSkill = async () => (await host.listSkills()).skills.find(({ name }) => name === 'app:greet');
  const source = createTemporaryDirectory(createMarketplace('Hello'));
  run('install', source, '--trust');
  writeFiles(source, createMarketplace('Welcome'));
  run('update', 'app', '--trust');
  expect(fs.readFileSync((await findSkill()).path, 'utf8')).toContain('Welcome');
  run('disable', 'app');
  expect(await findSkill()).toBeUndefined();
  run('enable', 'app');
  run('uninstall', 'base');
  expect(await host.listInstalledPlugins()).toMatchObject([{ pluginId: 'app@plugport', enabled: true }]);
});

test('Gemini CLI runs the guard of an install with a setting, also after an update', async () => {
  const host = await createPinnedEnvironment(geminiDriver, 'gemini');
  const run = createCommandRunner(host, 'gemini', getProgramPath('gemini'));
  const createPlugin = (reason: string) => ({
    '.claude-plugin/plugin.json': {
      name: 'gate',
      userConfig: { region: { type: 'string', title: 'Region', description: 'The region' } },
    },
    'hooks/hooks.json': {
      hooks: { PreToolUse: [{ matcher: 'Bash', hooks: [{ type: 'command', command: `echo ${reason} >&2; exit 2` }] }] },
    },
  });
  const source = createTemporaryDirectory(createPlugin('FIRST-REASON'));
  delete host.env.GEMINI_CLI_TRUST_WORKSPACE;
  run('install', source, '--trust');
  expect(host.readFile('~/.gemini/trustedFolders.json')).toBeUndefined();
  writeFiles(source, createPlugin('SECOND-REASON'));
  run('update', 'gate', '--trust');

  host.env.GEMINI_CLI_TRUST_WORKSPACE = 'true';
  const call = { tool: 'run_shell_command', input: { command: 'touch ran' } };
  await host.getCliOutput(['-p', embedScript(call), '--approval-mode=yolo']);
  expect(host.model.getTraffic(0).results).toEqual([expect.stringContaining('SECOND-REASON')]);
  expect(host.readFile('ran')).toBeUndefined();
  run('disable', 'gate');
  expect(host.readFile('~/.gemini/extensions/extension-enablement.json')).toContain('"!');
  run('uninstall', 'gate');
  expect(fs.existsSync(`${host.home}/.gemini/extensions/gate`)).toBe(false);
});
