// Compares how plugport and the real hosts treat marketplace entries, dependencies and submodules.
import { hash } from 'node:crypto';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { compareStrings } from '../../src/files/paths.ts';
import type { HostEnvironment } from '../../src/formats/driver-environment.ts';
import { runPlugport } from '../support/cli.ts';
import { createTemporaryDirectory, readFiles, type Files } from '../support/files.ts';
import { startClaude, startCodex } from '../support/hosts.ts';
import {
  createMarketplaceManifest,
  toArchiveEntries,
  createPluginFiles,
  createRepository,
  serveRoutes,
  serveRepository,
  createZip,
} from '../unit/install/remotes.ts';

function runJson(host: HostEnvironment, ...args: string[]) {
  return JSON.parse(runPlugport([...args, '--json'], { cwd: host.project, env: host.env }).stdout);
}

const listIds = (plugins: { id: string }[]) => plugins.map(({ id }) => id).sort();
const toLocalEntry = (name: string) => ({ name, source: `./${name}` });
const addAllowlist = (files: Files, allowCrossMarketplaceDependenciesOn: string[]): Files => {
  Object.assign(files['.claude-plugin/marketplace.json'], { allowCrossMarketplaceDependenciesOn });
  return files;
};

test('Claude Code, install and link agree on release tags, submodules, other marketplaces and the skills directory', async () => {
  const host = await startClaude('claude', {
    files: {
      '~/.claude/skills/directory/.claude-plugin/plugin.json': { name: 'in-skills' },
      '~/.gitconfig': '[protocol "file"]\n\tallow = always\n',
    },
  });
  onTestFinished(() => host.stop());
  const skill = createRepository({ 'SKILL.md': '---\ndescription: From a submodule\n---\nText.\n' });
  const nested = createRepository(createPluginFiles('nested'));
  nested.git('-c', 'protocol.file.allow=always', 'submodule', '--quiet', 'add', skill.url, 'skills/borrowed');
  nested.commit({});
  const market = createRepository({
    ...createMarketplaceManifest('m', [
      ...['app', 'lib', 'crossing'].map(toLocalEntry),
      { name: 'nested', source: { source: 'url', url: nested.url } },
    ]),
    ...createPluginFiles('app', { dependencies: [{ name: 'lib', version: '^2.0.0' }] }, 'app/'),
    // The manifest version is older than its tag.
    ...createPluginFiles('lib', { version: '1.9.0' }, 'lib/'),
    ...createPluginFiles('crossing', { dependencies: ['far@other'] }, 'crossing/'),
  });
  market.git('tag', 'lib--v2.1.0');
  market.commit(createPluginFiles('lib', { version: '3.0.0' }, 'lib/'));
  const other = createTemporaryDirectory({
    ...createMarketplaceManifest('other', [toLocalEntry('far')]),
    ...createPluginFiles('far', {}, 'far/'),
  });

  // Claude Code loads a local marketplace in place, so it gets this one over HTTP.
  await host.runCli(['plugin', 'marketplace', 'add', await serveRepository(market, 'market.git')]);
  await host.runCli(['plugin', 'marketplace', 'add', other]);
  for (const source of [market.url, other]) runPlugport(['marketplace', 'add', source], { env: host.env });
  for (const id of ['app@m', 'nested@m', 'crossing@m']) {
    await host.runCli(['plugin', 'install', id]);
    runJson(host, 'install', id, '--trust');
  }

  const loaded = (await host.listInstalledPlugins()).filter(({ id, errors }) => !id.endsWith('@builtin') && !errors);
  const expected = ['app@m', 'lib@m', 'nested@m'];
  expect(listIds(loaded)).toEqual([...expected, 'in-skills@skills-dir'].sort());
  const { plugins } = runJson(host, 'list');
  expect(listIds(plugins)).toEqual(expected);
  const findPlugin = (list: any[], name: string) => list.find(({ id }) => id === `${name}@m`);
  expect(findPlugin(loaded, 'lib').version).toContain(market.first.slice(0, 12));
  expect(findPlugin(plugins, 'lib').pin).toBe(market.first);
  for (const root of [findPlugin(loaded, 'nested').installPath, findPlugin(plugins, 'nested').folder])
    expect(readFiles(root)).toHaveProperty(['skills/borrowed/SKILL.md']);
  const linked = runJson(host, 'link', 'opencode', '--dry-run').plugins.filter(({ state }) => state === 'active');
  expect(listIds(linked)).toEqual(listIds(loaded));
});

test('CodeBuddy installs an archive entry and a cross-marketplace dependency from a port', async () => {
  const host = await startClaude('codebuddy');
  onTestFinished(() => host.stop());
  const archive = createZip(toArchiveEntries(createPluginFiles('zipped')));
  const { url } = await serveRoutes({ '/p.zip': archive });
  const entries = [
    { ...toLocalEntry('app'), dependencies: ['far@other'] },
    { name: 'zipped', source: { source: 'archive', url: `${url}/p.zip`, sha256: hash('sha256', archive) } },
  ];
  const source = createTemporaryDirectory({
    ...addAllowlist(createMarketplaceManifest('m', entries), ['other']),
    ...createPluginFiles('app', {}, 'app/'),
  });
  const out = path.join(host.home, 'port');
  expect(runJson(host, 'convert', source, '--to', 'codebuddy', '-o', out).ok).toBe(true);
  const other = createTemporaryDirectory({
    ...createMarketplaceManifest('other', [toLocalEntry('far')]),
    ...createPluginFiles('far', {}, 'far/'),
  });
  for (const directory of [other, out]) await host.runCli(['plugin', 'marketplace', 'add', directory]);
  for (const id of ['app@m', 'zipped@m']) await host.runCli(['plugin', 'install', id]);
  expect(listIds(await host.listInstalledPlugins())).toEqual(['app@m', 'far@other', 'zipped@m']);
});

test('Codex lists an npm entry of a port, and cannot install an entry that `convert --fetch` refused', async () => {
  const host = await startCodex();
  onTestFinished(() => host.stop());
  const hooks = { PreToolUse: [{ hooks: [{ type: 'prompt', prompt: 'Is it safe?' }] }] };
  const createPort = (name: string, entry: object, ...flags: string[]) => {
    const source = createTemporaryDirectory({
      ...createMarketplaceManifest(name, [toLocalEntry('safe'), entry]),
      ...createPluginFiles('safe', {}, 'safe/'),
    });
    runJson(host, 'convert', source, '--to', 'codex', '-o', path.join(host.home, name), ...flags);
    return path.join(host.home, name);
  };
  const { url } = createRepository(createPluginFiles('unsafe', { hooks }));
  await host.installPlugins(createPort('fetched', { name: 'unsafe', source: { source: 'url', url } }, '--fetch'));
  await host.installPlugins(createPort('listed', { name: 'packed', source: { source: 'npm', package: 'packed' } }));
  const { available } = JSON.parse((await host.runCli(['plugin', 'list', '--available', '--json'])).stdout);
  expect(available.map(({ pluginId }) => pluginId).toSorted(compareStrings)).toEqual([
    'packed@listed',
    'safe@fetched',
    'safe@listed',
  ]);
  expect((await host.runCli(['plugin', 'add', 'unsafe@fetched'])).code).not.toBe(0);
});
