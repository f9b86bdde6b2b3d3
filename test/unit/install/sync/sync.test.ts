import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { disable, install, listInstalled, sync, update } from '../../../../src/index.ts';
import { runPlugport } from '../../../support/cli.ts';
import { createTemporaryDirectory, readFiles, writeFiles } from '../../../support/files.ts';
import { createPluginFiles, createRepository } from '../remotes.ts';
import {
  CONFIG,
  createClone,
  createMarketplaceFiles,
  createTeam,
  listActions,
  listErrorCodes,
  LOCKFILE,
  useStubHosts,
} from './team.ts';

useStubHosts();

test('a clone gets the locked revisions after the remote has moved, and commits only two files', async () => {
  const { remote, lead } = createTeam(['opencode', 'store', 'neo']);
  const result = await sync(lead.options);
  expect(result.diagnostics).toContainEqual(expect.objectContaining({ code: 'sync-host-absent' }));
  expect(lead.listUnignoredFiles()).toEqual([CONFIG, LOCKFILE]);
  expect(lead.readLock()).toEqual({
    app: { ...lead.readLock().base, digest: expect.any(String), dependencies: { base: '*' } },
    base: {
      version: '1.0.0',
      marketplace: 'team',
      source: { type: 'git', url: remote.url, ref: 'main' },
      pin: remote.first,
      isEntry: true,
      digest: expect.stringMatching(/^sha256-/),
    },
  });

  remote.commit(createMarketplaceFiles('two'));
  const clone = createClone(lead.readCommittedFiles());
  expect((await sync({ ...clone.options, frozen: true })).ok).toBe(true);
  expect(clone.listInstalls()).toEqual(['app opencode one', 'app store one', 'base opencode one', 'base store one']);
  expect(readFiles(path.join(clone.project, '.opencode'))).toEqual(readFiles(path.join(lead.project, '.opencode')));
  expect(clone.readCommittedFiles()).toEqual(lead.readCommittedFiles());
});

test('a lockfile grants no trust, and one question covers all plugins and hosts', async () => {
  const { lead } = createTeam(['opencode', 'store', 'codex']);
  await sync(lead.options);
  const clone = createClone(lead.readCommittedFiles());
  const trust = vi.fn((_reviews) => false);
  expect(listErrorCodes(await sync({ ...clone.options, trust }))).toEqual(['trust-required']);
  expect(trust.mock.calls.map(([reviews]) => reviews.map(({ id }) => id))).toEqual([['base@team', 'app@team']]);
  expect([clone.listInstalls(), fs.readdirSync(clone.project)]).toEqual([[], ['.git', CONFIG, LOCKFILE]]);
});

test('it replaces and removes only its own installs, and keeps the other pins', async () => {
  const { remote, config, lead } = createTeam();
  await install(createTemporaryDirectory(createPluginFiles('mine')), { ...lead.options, to: 'opencode' });
  await sync(lead.options);
  remote.commit(createMarketplaceFiles('two'));
  writeFiles(lead.project, { [CONFIG]: { ...config, plugins: { app: 'app@team', extra: 'extra@team' } } });
  expect(listActions(await sync(lead.options))).toEqual(['app unchanged', 'base unchanged', 'extra installed']);

  writeFiles(lead.project, { [CONFIG]: { ...config, hosts: ['store'], plugins: { extra: 'extra@team' } } });
  await sync(lead.options);
  expect(lead.listInstalls()).toEqual(['extra store two', 'mine opencode undefined']);
  expect(Object.keys(lead.readLock())).toEqual(['extra']);
  expect(lead.readText('.git/info/exclude')).not.toContain('plugport');
});

test('a host that --to has selected stays synced although it is not listed', async () => {
  const { lead } = createTeam(['store']);
  await sync({ ...lead.options, to: ['opencode'] });
  expect(lead.listInstalls()).toEqual(['app opencode one', 'base opencode one']);
  await sync(lead.options);
  expect(lead.listInstalls()).toHaveLength(4);
});

test('with nothing to do it needs neither the remote nor the cache; it restores deleted files from the cache', async () => {
  const { remote, lead } = createTeam(['opencode', 'codex']);
  await sync(lead.options);
  const ported = readFiles(path.join(lead.project, '.opencode'));
  fs.rmSync(remote.folder, { recursive: true });
  lead.git('clean', '-qfdX');
  expect((await sync({ ...lead.options, trust: false })).ok).toBe(true);
  expect(readFiles(path.join(lead.project, '.opencode'))).toEqual(ported);

  fs.rmSync(path.join(lead.home, 'cache'), { recursive: true });
  const onProgress = vi.fn();
  const result = await sync({ ...lead.options, frozen: true, onProgress });
  expect([result.ok, ...new Set(result.plugins.map(({ action }) => action))]).toEqual([true, 'unchanged']);
  expect(onProgress).not.toHaveBeenCalled();
});

test('the command loads neither zod nor a package of the installer when there is nothing to do', async () => {
  const { lead } = createTeam();
  await sync(lead.options);
  const script = `process.on('exit', () => console.error(Object.keys(require.cache).join('\\n')));`;
  const preload = path.join(createTemporaryDirectory({ 'list.cjs': script }), 'list.cjs');
  const env = { PLUGPORT_HOME: lead.home, NODE_OPTIONS: `--require ${preload}` };
  const { code, stdout, stderr } = runPlugport(['sync'], { cwd: path.join(lead.project, '.opencode'), env });
  expect([code, stdout]).toEqual([0, expect.stringContaining('app@team 1.0.0: unchanged')]);
  expect(
    stderr
      .trim()
      .split('\n')
      .map((file) => path.basename(file)),
  ).toEqual(['list.cjs', 'cli.cjs']);
});

test('an edited file of a port is reported, and replaced only with force', async () => {
  const { lead } = createTeam();
  await sync(lead.options);
  writeFiles(lead.project, { '.opencode/plugport/app/root/note.txt': 'edited' });
  expect(listErrorCodes(await sync(lead.options))).toEqual(['output-conflict']);
  await sync({ ...lead.options, force: true });
  expect(lead.readText('.opencode/plugport/app/root/note.txt')).toBe('one');
});

test('a plugin in the repository has no pin, follows its files, and needs trust after each change', async () => {
  const clone = createClone({
    [CONFIG]: { plugins: { own: './tools/own' } },
    ...createPluginFiles('own', {}, 'tools/own/'),
    ...createPluginFiles('unused', {}, 'tools/unused/'),
  });
  await sync(clone.options);
  expect(clone.readLock()).toEqual({ own: { source: { type: 'local', path: './tools/own' } } });
  writeFiles(clone.project, { 'tools/own/note.txt': 'new' });
  expect(listErrorCodes(await sync({ ...clone.options, trust: false }))).toEqual(['trust-required']);
  await sync({ ...clone.options, frozen: true });
  expect(clone.listInstalls()).toEqual(['own store new']);
});

test('a moved project keeps its installs', async () => {
  const { lead } = createTeam(['opencode', 'codex']);
  await sync(lead.options);
  const project = path.join(createTemporaryDirectory(), 'moved');
  fs.renameSync(lead.project, project);
  const result = await sync({ home: lead.home, project });
  expect([result.ok, ...new Set(result.plugins.map(({ action }) => action))]).toEqual([true, 'unchanged']);
  expect(listInstalled({ home: lead.home, project })).toHaveLength(4);
});

describe('--frozen', () => {
  test.each([
    ['a new plugin', (config) => ({ plugins: { ...config.plugins, extra: 'extra@team' } }), '`extra` is not locked'],
    ['a removed plugin', () => ({ plugins: {} }), '`app` is locked but no longer declared'],
    ['another ref', ({ marketplaces }) => ({ marketplaces: { team: `${marketplaces.team}2` } }), 'another source'],
  ])('refuses %s', async (_, change, expected) => {
    const { config, lead } = createTeam();
    await sync(lead.options);
    const clone = createClone({ ...lead.readCommittedFiles(), [CONFIG]: { ...config, ...change(config) } });
    const { diagnostics } = await sync({ ...clone.options, frozen: true });
    expect(diagnostics).toMatchObject([{ code: 'lockfile-outdated', message: expect.stringContaining(expected) }]);
    expect([clone.listInstalls(), clone.readText(LOCKFILE)]).toEqual([[], lead.readText(LOCKFILE)]);
  });

  test('refuses a missing lockfile, and a lock entry that was pointed at another repository', async () => {
    const { remote, lead } = createTeam();
    expect(listErrorCodes(await sync({ ...lead.options, frozen: true }))).toEqual(['lockfile-outdated']);
    await sync(lead.options);
    const fork = createRepository(createMarketplaceFiles('one'));
    writeFiles(lead.project, { [LOCKFILE]: lead.readText(LOCKFILE).replace(remote.url, fork.url) });
    expect(listErrorCodes(await sync({ ...lead.options, frozen: true }))).toEqual(['lockfile-outdated']);
  });
});

describe('a host without project scope', () => {
  test('keeps a plugin until the last project has dropped it', async () => {
    const { config, lead } = createTeam(['codex']);
    await sync(lead.options);
    const other = createClone(lead.readCommittedFiles(), lead.home);
    await sync(other.options);
    for (const [clone, expectedCount] of [
      [lead, 2],
      [other, 0],
    ] as const) {
      writeFiles(clone.project, { [CONFIG]: { ...config, plugins: {} } });
      await sync(clone.options);
      expect(clone.listInstalls()).toHaveLength(expectedCount);
    }
  });

  test("neither removes nor replaces the user's own install", async () => {
    const remote = createRepository({ ...createPluginFiles('p'), 'note.txt': 'one' });
    const clone = createClone({ [CONFIG]: { hosts: ['codex'], plugins: { p: remote.url } } });
    await install(remote.url, { ...clone.options, to: 'codex' });
    expect((await sync(clone.options)).ok).toBe(true);
    remote.commit({ 'note.txt': 'two' });
    expect(listErrorCodes(await update('p', clone.options))).toEqual(['sync-conflict']);
    writeFiles(clone.project, { [CONFIG]: { hosts: ['codex'] } });
    await sync(clone.options);
    expect(clone.listInstalls()).toEqual(['p codex one']);
  });
});

test('a plugin that was disabled, in the host or with plugport, stays disabled through an update', async () => {
  const { remote, lead } = createTeam(['codex']);
  await sync(lead.options);
  const configFile = path.join(process.env.CODEX_HOME, 'config.toml');
  await disable('base', { ...lead.options, to: 'codex' });
  fs.writeFileSync(configFile, fs.readFileSync(configFile, 'utf8').replace('true', 'false'));
  remote.commit(createMarketplaceFiles('two'));
  const { plugins } = await update(undefined, lead.options);
  expect(plugins.map(({ action, enabled }) => `${action} ${enabled}`)).toEqual(['updated false', 'updated false']);
  expect(fs.readFileSync(configFile, 'utf8')).toBe('[plugins."app@plugport"]\nenabled = false\n');
});

test("plugins that a host's settings enable are synced with no configuration file", async () => {
  const remote = createRepository(createMarketplaceFiles('one'));
  const settings = {
    extraKnownMarketplaces: { shared: { source: { source: 'git', url: remote.url } } },
    enabledPlugins: { 'app@shared': true, 'extra@shared': false, 'other@elsewhere': true },
  };
  const lead = createClone({ '.codebuddy/settings.json': settings });
  const { ok, diagnostics } = await sync(lead.options);
  expect([ok, ...diagnostics.map(({ code }) => code)]).toEqual([true, 'marketplace-undeclared', 'sync-hosts-unlisted']);
  remote.commit(createMarketplaceFiles('two'));
  const clone = createClone(lead.readCommittedFiles());
  await sync({ ...clone.options, to: ['opencode'], frozen: true });
  expect(clone.listInstalls()).toEqual(['app opencode one', 'base opencode one']);
  expect(clone.listUnignoredFiles()).toEqual(['.codebuddy/settings.json', LOCKFILE]);
});
