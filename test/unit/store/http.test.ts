import { afterEach, describe, expect, test, vi } from 'vitest';
import { addMarketplace, install, listMarketplaces, reconcileMarketplaces, update } from '../../../src/index.ts';
import { fetchEntry, fetchSource } from '../../../src/store/fetch.ts';
import { createTemporaryDirectory, readFiles } from '../../support/files.ts';
import {
  createMarketplaceManifest,
  toArchiveEntries,
  createPluginFiles,
  createRedirect,
  createRepository,
  serveRoutes,
  serveRepository,
  createZip,
} from '../install/remotes.ts';

const ARCHIVE = createZip(toArchiveEntries(createPluginFiles('p')));
const toManifest = (plugins: object[]) => Object.values(createMarketplaceManifest('m', plugins))[0] as object;
const toArchiveEntry = (name: string, url: string, rest = {}) => ({
  name,
  source: { source: 'archive', url },
  ...rest,
});
const createOptions = () => ({ home: createTemporaryDirectory(), trust: true });
afterEach(() => vi.unstubAllEnvs());

test('HTTP_PROXY is used, except for a host in NO_PROXY', async () => {
  const server = await serveRoutes({ '/p.zip': ARCHIVE });
  const proxy = await serveRoutes({ [`${server.url}/p.zip`]: ARCHIVE });
  for (const name of ['http_proxy', 'no_proxy', 'NO_PROXY']) vi.stubEnv(name, undefined);
  vi.stubEnv('HTTP_PROXY', proxy.url);
  await fetchSource(`${server.url}/p.zip`, createOptions());
  expect([proxy.requests.length, server.requests.length]).toEqual([1, 0]);
  vi.stubEnv('NO_PROXY', '127.0.0.1');
  await fetchSource(`${server.url}/p.zip`, createOptions());
  expect([proxy.requests.length, server.requests.length]).toEqual([1, 1]);
});

test("a URL's user and password, and an entry's headers, are dropped on a cross-origin redirect", async () => {
  const other = await serveRoutes({ '/p.zip': ARCHIVE });
  const server = await serveRoutes({
    '/a.zip': createRedirect('/b.zip'),
    '/b.zip': createRedirect(`${other.url}/p.zip`),
  });
  const url = `${server.url.replace('//', '//me:p%40ss@')}/a.zip`;
  await fetchEntry({ type: 'archive', url, headers: { 'X-Key': 'k' } }, createOptions());
  const expected = { authorization: `Basic ${btoa('me:p@ss')}`, 'x-key': 'k' };
  expect(server.headers).toMatchObject([expected, expected]);
  expect(Object.keys(other.headers[0]).sort()).toEqual(['connection', 'host', 'user-agent']);
});

test.each([
  ['a redirect loop', createRedirect('/p.zip'), 'more than 10 times'],
  ['a redirect to a file', createRedirect('file:///p.zip'), 'to file:'],
  ['a closed connection', (response) => response.destroy(), 'socket hang up'],
  ['a truncated body', (response) => response.writeHead(200).write('PK', () => response.destroy()), 'aborted'],
])('%s is a fetch failure', async (_name, route, message) => {
  const { url } = await serveRoutes({ '/p.zip': route });
  await expect(fetchSource(`${url}/p.zip`, createOptions())).rejects.toMatchObject({
    diagnostic: { code: 'fetch-failed', message: expect.stringContaining(message) },
  });
});

describe('an HTTP URL without an extension', () => {
  test('is a marketplace manifest if it serves one', async () => {
    const routes = { '/p.zip': ARCHIVE };
    const { url } = await serveRoutes(routes);
    routes['/api/market'] = toManifest([toArchiveEntry('p', `${url}/p.zip`)]);
    const options = createOptions();
    await addMarketplace(`${url}/api/market`, options);
    expect((await install('p@m', options)).ok).toBe(true);
    expect((await update('p', options)).plugins).toMatchObject([{ action: 'unchanged' }]);
  });

  test('is otherwise a git repository', async () => {
    const url = await serveRepository(createRepository(createPluginFiles('p')));
    expect((await fetchSource(url, createOptions())).source.type).toBe('git');
  });
});

test("a declared marketplace's headers go to its own origin only, and an entry's replace them", async () => {
  const toArchive = (name: string) => createZip(toArchiveEntries(createPluginFiles(name)));
  const other = await serveRoutes({ '/far.zip': toArchive('far') });
  const routes = { '/near.zip': toArchive('near'), '/own.zip': toArchive('own') };
  const server = await serveRoutes(routes);
  routes['/m.json'] = toManifest([
    toArchiveEntry('near', `${server.url}/near.zip`),
    toArchiveEntry('own', `${server.url}/own.zip`, { headers: { 'x-key': 'entry' } }),
    toArchiveEntry('far', `${other.url}/far.zip`),
  ]);
  const options = createOptions();
  const source = { source: 'url', url: `${server.url}/m.json`, headers: { 'X-Key': 'marketplace' } };
  await reconcileMarketplaces({ m: { source } }, options);
  for (const name of ['near', 'own', 'far']) expect((await install(`${name}@m`, options)).ok).toBe(true);
  expect([...server.headers, ...other.headers].map((headers) => headers['x-key'])).toEqual([
    'marketplace',
    'marketplace',
    'entry',
    undefined,
  ]);
  expect(JSON.stringify(listMarketplaces(options))).not.toContain('X-Key');
});

test('a marketplace that is defined inline in settings installs, and reflects an edit', async () => {
  const { url } = await serveRoutes({ '/p.zip': ARCHIVE });
  const options = createOptions();
  const reconcileEntries = (plugins: object[]) =>
    reconcileMarketplaces({ team: { source: { source: 'settings', name: 'team', plugins } } }, options);
  expect((await reconcileEntries([])).marketplaces).toEqual([{ name: 'team', status: 'installed' }]);
  const plugins = [toArchiveEntry('p', `${url}/p.zip`)];
  expect([(await reconcileEntries(plugins)).needsReload, (await reconcileEntries(plugins)).needsReload]).toEqual([
    true,
    false,
  ]);
  expect((await install('p@team', options)).plugins).toMatchObject([{ id: 'p@team', action: 'installed' }]);
  expect(Object.keys(readFiles(options.home))).toContainEqual(expect.stringMatching(/^packages.*hello\.md$/));
});
