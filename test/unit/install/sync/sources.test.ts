// Each kind of source is pinned, so that a clone gets the locked files after the source has changed.
import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { sync } from '../../../../src/index.ts';
import { createTemporaryDirectory } from '../../../support/files.ts';
import {
  createMarketplaceManifest,
  createPluginFiles,
  createRepository,
  createTarball,
  serveRepository,
  serveRoutes,
  toArchiveEntries,
} from '../remotes.ts';
import { CONFIG, createClone, listErrorCodes, LOCKFILE, useStubHosts } from './team.ts';

useStubHosts();

const createFiles = (note: string, manifest = {}) => ({ ...createPluginFiles('p', manifest), 'note.txt': note });
const createArchive = (files) => createTarball(toArchiveEntries(files, 'package/'));

async function syncNewClone(lead) {
  const clone = createClone(lead.readCommittedFiles());
  const result = await sync({ ...clone.options, frozen: true });
  return [...listErrorCodes(result), ...clone.listInstalls()];
}

test("the digest depends only on the paths and bytes of a plugin's files", async () => {
  const remote = createRepository({ '.claude-plugin/plugin.json': '{"name":"p"}', 'commands/a.md': 'A' });
  const lead = createClone({ [CONFIG]: { plugins: { p: remote.url } } });
  await sync(lead.options);
  // Committed lockfiles have this value, so the algorithm must not change within a lockfile version.
  const files = [
    ['.claude-plugin/plugin.json', hash('sha256', '{"name":"p"}')],
    ['commands/a.md', hash('sha256', 'A')],
  ];
  expect(lead.readLock().p.digest).toBe(`sha256-${hash('sha256', JSON.stringify([files, null]))}`);
});

test('a git URL over HTTP is locked without its password', async () => {
  const remote = createRepository(createFiles('one'));
  const url = await serveRepository(remote, 'p.git');
  const lead = createClone({ [CONFIG]: { plugins: { p: url.replace('//', '//ada:secret-word@') } } });
  await sync(lead.options);
  expect(lead.readLock().p).toMatchObject({ source: { type: 'git', url }, pin: remote.first });
});

test('an npm range is locked to a version, which the cache then serves without the registry', async () => {
  const routes = {};
  const { url, requests } = await serveRoutes(routes);
  const versions = {};
  const publishVersion = (version: string) => {
    routes[`/p-${version}.tgz`] = createArchive({ ...createFiles(version), 'package.json': { name: 'p', version } });
    versions[version] = { name: 'p', version, dist: { tarball: `${url}/p-${version}.tgz` } };
    routes['/p'] = { name: 'p', 'dist-tags': { latest: version }, versions };
    vi.stubEnv('npm_config_cache', createTemporaryDirectory());
  };
  vi.stubEnv('npm_config_registry', url);
  vi.stubEnv('npm_config_update_notifier', 'false');
  publishVersion('1.0.0');
  const lead = createClone({ [CONFIG]: { plugins: { p: 'npm:p@^1' } } });
  await sync(lead.options);
  publishVersion('1.1.0');
  expect(await syncNewClone(lead)).toEqual(['p store 1.0.0']);
  requests.length = 0;
  expect([(await sync({ ...lead.options, to: ['opencode'] })).ok, requests]).toEqual([true, []]);
});

test('an archive that was replaced at its URL is refused', async () => {
  const routes = { '/p.tgz': createArchive(createFiles('one')) };
  const { url } = await serveRoutes(routes);
  const lead = createClone({ [CONFIG]: { plugins: { p: `${url}/p.tgz` } } });
  await sync(lead.options);
  expect(await syncNewClone(lead)).toEqual(['p store one']);
  routes['/p.tgz'] = createArchive(createFiles('two'));
  expect(await syncNewClone(lead)).toEqual(['locked-source-unavailable']);
});

test("a marketplace's remote entry is locked to a commit of its own repository", async () => {
  const plugin = createRepository(createFiles('one'));
  const entries = [{ name: 'p', source: { source: 'url', url: plugin.url } }];
  const marketplace = createRepository(createMarketplaceManifest('m', entries));
  const lead = createClone({ [CONFIG]: { plugins: { p: marketplace.url } } });
  await sync(lead.options);
  expect(lead.readLock().p).toMatchObject({ pin: marketplace.first, entryPin: plugin.first });
  plugin.commit(createFiles('two'));
  expect(await syncNewClone(lead)).toEqual(['p store one']);
});

test('an entry of a served marketplace manifest outlives its listing, and no header is locked', async () => {
  const routes = {};
  const { url } = await serveRoutes(routes);
  const publishRelease = (note: string) => {
    routes[`/${note}.tgz`] = (response) =>
      response.req.headers['x-token'] === 'secret-word'
        ? response.end(createArchive(createFiles(note)))
        : response.writeHead(401).end();
    const source = { source: 'archive', url: `${url}/${note}.tgz` };
    routes['/m.json'] = {
      name: 'm',
      plugins: [{ name: 'p', description: note, source, headers: { 'x-other': 'secret-word' } }],
    };
  };
  publishRelease('one');
  const source = { source: 'url', url: `${url}/m.json`, headers: { 'x-token': 'secret-word' } };
  const settings = { extraKnownMarketplaces: { m: { source } }, enabledPlugins: { 'p@m': true } };
  const lead = createClone({ '.claude/settings.json': settings });
  expect(listErrorCodes(await sync(lead.options))).toEqual([]);
  expect(lead.readText(LOCKFILE)).not.toContain('secret-word');
  publishRelease('two');
  expect(await syncNewClone(lead)).toEqual(['p store one']);
});

test("a dependency's range is locked to its release tag", async () => {
  const remote = createRepository({
    ...createMarketplaceManifest('m', [
      { name: 'app', source: './app' },
      { name: 'base', source: './base' },
    ]),
    ...createPluginFiles('app', { dependencies: [{ name: 'base', version: '^1.1' }] }, 'app/'),
    ...createPluginFiles('base', {}, 'base/'),
    'base/note.txt': 'tagged',
  });
  remote.git('tag', 'base--v1.2.0');
  remote.commit({ ...createPluginFiles('base', { version: '2.0.0' }, 'base/'), 'base/note.txt': 'latest' });
  const lead = createClone({ [CONFIG]: { plugins: { app: remote.url } } });
  await sync(lead.options);
  expect(lead.readLock().base).toMatchObject({ version: '1.2.0', pin: remote.first });
  expect(await syncNewClone(lead)).toEqual(['app store undefined', 'base store tagged']);
});

test('a directory outside the repository is locked without its path', async () => {
  const directory = createTemporaryDirectory(createFiles('one'));
  const lead = createClone({ [CONFIG]: { plugins: { p: directory } } });
  await sync(lead.options);
  expect([lead.readLock(), lead.listInstalls()]).toEqual([{ p: { source: { type: 'local' } } }, ['p store one']]);
});

test('the plugins of one repository are fetched once', async () => {
  const remote = createRepository({ ...createPluginFiles('a', {}, 'a/'), ...createPluginFiles('b', {}, 'b/') });
  const lead = createClone({ [CONFIG]: { plugins: { a: `${remote.url}//a`, b: `${remote.url}//b` } } });
  const lines: string[] = [];
  await sync({ ...lead.options, onProgress: (line) => lines.push(line) });
  expect(lines.filter((line) => line.startsWith('Fetching'))).toHaveLength(1);
  expect(fs.readdirSync(path.join(lead.home, 'cache/git'))).toHaveLength(1);
});

test('separate sources are fetched at the same time', async () => {
  const waiting = [];
  const respondTogether = (name: string) => (response) => {
    if (waiting.push(() => response.end(createArchive(createPluginFiles(name)))) === 2) waiting.forEach((end) => end());
  };
  const { url } = await serveRoutes({ '/a.tgz': respondTogether('a'), '/b.tgz': respondTogether('b') });
  const lead = createClone({ [CONFIG]: { plugins: { a: `${url}/a.tgz`, b: `${url}/b.tgz` } } });
  expect((await sync(lead.options)).plugins).toHaveLength(2);
});
