import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { runPlugport } from '../support/cli.ts';
import { createTemporaryDirectory, readFiles } from '../support/files.ts';
import { getProgramPath, startClaude, startCodex, startOpenCode } from '../support/hosts.ts';
import { createMarketplaceManifest, createRepository } from '../unit/install/remotes.ts';

const createMarketplaceFiles = (revision: string) => ({
  ...createMarketplaceManifest('team', [{ name: 'app', source: './app' }]),
  'app/.claude-plugin/plugin.json': { name: 'app', version: '1.0.0' },
  'app/commands/greet.md': `---\ndescription: Greets\n---\nRevision ${revision}.\n`,
});

/** A clone with its own HOME, and so its own store, which the four hosts share. */
async function createMember(files: Record<string, string | object>) {
  const directories = { home: createTemporaryDirectory(), project: createTemporaryDirectory(files) };
  const hosts = {
    claude: await startClaude('claude', directories),
    codebuddy: await startClaude('codebuddy', directories),
    codex: await startCodex(directories),
    opencode: await startOpenCode(2, directories),
  };
  onTestFinished(async () => {
    await Promise.all(Object.values(hosts).map((host) => host.stop()));
  });
  const bin = createTemporaryDirectory();
  for (const name of ['claude', 'codebuddy', 'codex', 'opencode2'] as const) {
    fs.symlinkSync(getProgramPath(name), path.join(bin, name.replace('2', '')));
  }
  const env = Object.assign({}, ...Object.values(hosts).map((host) => host.env), {
    PATH: `${bin}:${process.env.PATH}`,
  });
  const run = (...args: string[]) => {
    const { code, stdout } = runPlugport([...args, '--json'], { cwd: directories.project, env });
    expect(code, stdout).toBe(0);
    return JSON.parse(stdout);
  };
  const readText = (name: string) => fs.readFileSync(path.join(directories.project, name), 'utf8');
  return { ...hosts, run, readText };
}

/** The text of `greet` in each copy that a host lists as enabled. */
async function readLoadedCommands({ claude, codebuddy, codex, opencode }: Awaited<ReturnType<typeof createMember>>) {
  const readInstalled = async (host: typeof claude, home: string) => {
    const enabledIds = (await host.listInstalledPlugins()).flatMap(({ id, enabled }) =>
      enabled && id.startsWith('app@') ? id : [],
    );
    const records = JSON.parse(host.readFile(`~/${home}/plugins/installed_plugins.json`)).plugins;
    return enabledIds.map((id) => readFiles(records[id][0].installPath)['commands/greet.md']);
  };
  const readSkills = async () =>
    (await codex.listSkills()).skills
      .filter(({ name }) => name === 'app:greet')
      .map((skill) => fs.readFileSync(skill.path, 'utf8'));
  const runCommand = async () => {
    const command = (await opencode.listNames('command')).find((name) => name.endsWith('greet'));
    return (await opencode.runTurn({ command })).user.slice(-1);
  };
  return Promise.all([
    readInstalled(claude, '.claude'),
    readInstalled(codebuddy, '.codebuddy'),
    readSkills(),
    runCommand(),
  ]);
}

test('two clones get the locked plugin in all four hosts after the remote has moved', async () => {
  const remote = createRepository(createMarketplaceFiles('one'));
  const config = { hosts: ['opencode', 'claude', 'codebuddy', 'codex'], plugins: { app: `${remote.url}#main` } };
  const lead = await createMember({ 'plugport.config.json': config });
  lead.run('sync', '--trust');
  remote.commit(createMarketplaceFiles('two'));
  const clone = await createMember({
    'plugport.config.json': config,
    'plugport.lock.json': lead.readText('plugport.lock.json'),
  });
  clone.run('sync', '--frozen', '--trust');

  const [leadCommands, cloneCommands] = await Promise.all([lead, clone].map(readLoadedCommands));
  expect(cloneCommands).toEqual(leadCommands);
  expect(cloneCommands).toEqual(Array(4).fill([expect.stringContaining('Revision one.')]));
  // Any host command would add a step, such as a restart.
  expect(clone.run('sync')).toMatchObject({ plugins: Array(4).fill({ action: 'unchanged' }), nextSteps: [] });
});

test("a plugin of Claude Code's own is ported to Codex, and is replaced by the pinned one in a project that declares it", async () => {
  const remote = createRepository(createMarketplaceFiles('one'));
  const source = { source: 'directory', path: remote.folder };
  const settings = { extraKnownMarketplaces: { team: { source } }, enabledPlugins: { 'app@team': true } };
  const { claude, codex, run, readText } = await createMember({ '.claude/settings.json': settings });
  await claude.getCliOutput(['plugin', 'marketplace', 'add', remote.folder]);
  await claude.getCliOutput(['plugin', 'install', 'app@team']);
  run('install', '--installed-in', 'claude', '--to', 'codex', '--trust');
  expect(await codex.listInstalledPlugins()).toMatchObject([{ pluginId: 'app@plugport', enabled: true }]);

  const codexConfig = '~/.codex/config.toml';
  codex.writeFiles({
    [codexConfig]: codex.readFile(codexConfig).replace(/(app@plugport"\]\s+enabled = )true/, '$1false'),
  });
  run('install', '--installed-in', 'claude', '--to', 'codex');
  expect(await codex.listInstalledPlugins()).toMatchObject([{ enabled: false }]);

  const listEnabledIds = async () =>
    (await claude.listInstalledPlugins()).flatMap(({ id, enabled }) => (enabled && id.startsWith('app@') ? id : []));
  run('sync', '--to', 'claude', '--trust');
  const ids = await listEnabledIds();
  expect(ids).toEqual([expect.stringMatching(/^app@plugport-/)]);
  expect(JSON.parse(readText('.claude/settings.json'))).toEqual(settings);

  await claude.getCliOutput(['plugin', 'disable', '--scope', 'local', ids[0]]);
  remote.commit(createMarketplaceFiles('two'));
  expect(run('sync', '--trust').plugins).toMatchObject([{ action: 'updated', enabled: false }]);
  expect(await listEnabledIds()).toEqual([]);
});
