import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import * as store from '../../../src/install/index.ts';
import { createTemporaryDirectory } from '../../support/files.ts';
import { createMarketplaceManifest, createPluginFiles, createRepository, serveRoutes } from '../install/remotes.ts';

const createMarketplace = (name = 'm') => ({
  ...createMarketplaceManifest(name, [{ name: 'p', source: './p' }]),
  ...createPluginFiles('p', {}, 'p/'),
});
const createRefusalMatcher = (code) => ({ diagnostic: { code } });

test('a marketplace is added, pinned, updated and removed', async () => {
  const [home, repo] = [createTemporaryDirectory(), createRepository(createMarketplace())];
  expect(await store.addMarketplace(repo.url, { home })).toMatchObject({ name: 'm', pin: repo.first, changed: true });
  const pin = repo.commit(createMarketplaceManifest('renamed', [{ name: 'p', source: './p', version: '2.0.0' }]));
  expect(store.listMarketplaces({ home })).toMatchObject([{ pin: repo.first, plugins: [{ version: undefined }] }]);
  expect(await store.updateMarketplace('m', { home })).toMatchObject({
    name: 'm',
    pin,
    plugins: [{ version: '2.0.0' }],
  });
  expect((await store.updateMarketplace('m', { home })).changed).toBe(false);

  repo.commit({ '.claude-plugin/marketplace.json': '{' });
  await expect(store.updateMarketplace('m', { home })).rejects.toMatchObject(createRefusalMatcher('json-invalid'));
  expect((await store.install('p@m', { home, trust: true })).ok).toBe(true);
  expect(await store.removeMarketplace('m', { home })).toEqual(['p@m']);
  expect((await store.update('p', { home })).diagnostics).toMatchObject([
    { code: 'marketplace-unknown' },
    { code: 'not-updated' },
  ]);
  expect(store.listInstalled({ home })).toMatchObject([{ id: 'p@m', trusted: true }]);
});

test('a deleted cache is fetched again at the pinned revision', async () => {
  const [home, repo] = [createTemporaryDirectory(), createRepository(createMarketplace())];
  await store.addMarketplace(repo.url, { home });
  repo.commit({ 'p/later.txt': '' });
  fs.rmSync(path.join(home, 'cache'), { recursive: true });
  expect(store.listMarketplaces({ home })).toMatchObject([{ diagnostics: [{ code: 'marketplace-uncached' }] }]);
  await store.install('p@m', { home, trust: true });
  expect(store.listInstalled({ home })).toMatchObject([{ pin: repo.first }]);
  expect(store.listMarketplaces({ home })).toMatchObject([{ plugins: [{ name: 'p' }] }]);
});

test('a bare name resolves to its marketplace, and an entry is not a marketplace', async () => {
  const home = createTemporaryDirectory();
  await store.addMarketplace(createTemporaryDirectory(createMarketplace()), { home });
  expect((await store.install('p', { home })).diagnostics).toMatchObject([{ hint: 'Did you mean `p@m`?' }]);
  await expect(store.addMarketplace('p@m', { home, force: true })).rejects.toMatchObject(
    createRefusalMatcher('marketplace-missing'),
  );
});

test("a declared marketplace is fetched again when only its URL's query changes", async () => {
  const home = createTemporaryDirectory();
  const { url } = await serveRoutes({
    '/m.json?v=1': { name: 'm', plugins: [] },
    '/m.json?v=2': { name: 'm', plugins: [] },
  });
  const needsReload = async (version: number) =>
    (await store.reconcileMarketplaces({ m: { source: `${url}/m.json?v=${version}` } }, { home })).needsReload;
  expect([await needsReload(1), await needsReload(1), await needsReload(2)]).toEqual([true, false, true]);
});

test('an HTTP marketplace manifest provides its remote entries', async () => {
  const [home, repo] = [createTemporaryDirectory(), createRepository(createPluginFiles('p', {}, 'sub/'))];
  const source = { source: 'git-subdir', url: repo.url, path: 'sub', sha: repo.first };
  const { url } = await serveRoutes({ '/m.json': { name: 'web', plugins: [{ name: 'p', source }] } });
  await store.addMarketplace(`${url}/m.json`, { home });
  expect((await store.install('p@web', { home, trust: true })).plugins).toMatchObject([{ id: 'p@web' }]);
});

test('a plugin is not a marketplace, and a name is not reassigned silently', async () => {
  const home = createTemporaryDirectory();
  await expect(store.addMarketplace(createTemporaryDirectory(createPluginFiles('p')), { home })).rejects.toMatchObject(
    createRefusalMatcher('marketplace-missing'),
  );
  await expect(
    store.addMarketplace(createTemporaryDirectory(createMarketplace('a@b')), { home }),
  ).rejects.toMatchObject(createRefusalMatcher('marketplace-name-invalid'));
  await store.addMarketplace(
    path.join(createTemporaryDirectory(createMarketplace()), '.claude-plugin/marketplace.json'),
    { home },
  );
  await expect(store.addMarketplace(createTemporaryDirectory(createMarketplace()), { home })).rejects.toMatchObject(
    createRefusalMatcher('name-taken'),
  );
});

test('declared marketplaces are reconciled, each with its status', async () => {
  const [home, base] = [createTemporaryDirectory(), createTemporaryDirectory(createMarketplace())];
  const declared = {
    broken: { source: { source: 'git', url: `file://${base}/absent` } },
    remote: { source: { source: 'git', url: createRepository(createMarketplace()).url } },
    near: { source: { source: 'directory', path: '.' } },
  };
  const seen = { broken: [], remote: [], near: [] };
  const options = { home, base, onStatus: ({ name, status }) => seen[name].push(status) };
  const first = await store.reconcileMarketplaces(declared, options);
  const done = ['pending', 'installing', 'installed'];
  expect(seen).toEqual({ broken: ['pending', 'installing', 'failed'], remote: done, near: done });
  expect([first.needsReload, first.marketplaces[0].diagnostic.code]).toEqual([true, 'fetch-failed']);
  expect((await store.reconcileMarketplaces(declared, options)).needsReload).toBe(false);
  expect(store.listMarketplaces({ home }).map(({ name }) => name)).toEqual(['remote', 'near']);
  expect(store.listInstalled({ home })).toEqual([]);
});
