import { describe, expect, test } from 'vitest';
import { addMarketplace, convert, install, listInstalled, readPlugins, validate } from '../../../src/index.ts';
import { createTemporaryDirectory, readFiles, type Files } from '../../support/files.ts';
import { createMarketplaceManifest, createPluginFiles, createRepository } from './remotes.ts';

const MANIFEST_FILES = {
  claude: '.claude-plugin/marketplace.json',
  codebuddy: '.codebuddy-plugin/marketplace.json',
  zcode: 'marketplace.json',
  codex: '.agents/plugins/marketplace.json',
};
const SHA256 = 'a'.repeat(64);
const ARCHIVE_URL = 'https://plugins.test/p.zip';

/** Converts a marketplace, and returns the target's marketplace manifest with the diagnostic codes. */
async function convertManifest(files: Files, to: keyof typeof MANIFEST_FILES) {
  const out = createTemporaryDirectory();
  const { diagnostics } = await convert(createTemporaryDirectory(files), { to, out });
  return { ...JSON.parse(readFiles(out)[MANIFEST_FILES[to]]), codes: diagnostics.map(({ code }) => code) };
}

const createZCodePlugin = (name: string, directory = ''): Files => ({
  [`${directory}.zcode-plugin/plugin.json`]: { name, version: '1.0.0' },
  [`${directory}commands/hello.md`]: '---\ndescription: Greets\n---\nHello.\n',
});

describe('a ZCode marketplace', () => {
  test.each([
    ['`./x` under pluginRoot', { metadata: { pluginRoot: 'lib' }, plugins: [{ name: 'a', source: './a' }] }],
    ['a missing pluginRoot', { metadata: { pluginRoot: 'gone' }, plugins: [{ name: 'a', source: './lib/a' }] }],
    ['`plugins` as an object', { plugins: { a: { source: './lib/a' } } }],
    ['an object entry without fields', { metadata: { pluginRoot: './lib' }, plugins: { a: {} } }],
    ['a relative directory source', { plugins: [{ name: 'a', source: { source: 'directory', path: 'lib/a' } }] }],
  ])('is read and valid with %s', async (_name, manifest) => {
    const source = createTemporaryDirectory({
      'marketplace.json': { name: 'm', ...manifest },
      ...createZCodePlugin('a', 'lib/a/'),
    });
    expect(await readPlugins(source)).toMatchObject({ plugins: [{ name: 'a', root: 'lib/a' }], diagnostics: [] });
    expect((await validate(source)).diagnostics.filter(({ severity }) => severity === 'error')).toEqual([]);
  });

  test('can reference an absolute directory only if it is local itself', async () => {
    const source = { source: 'directory', path: createTemporaryDirectory(createZCodePlugin('a')) };
    const files = { 'marketplace.json': { name: 'm', plugins: [{ name: 'a', source }] } };
    const options = { home: createTemporaryDirectory(), trust: true, plugins: ['a'] };
    expect((await install(createRepository(files).url, options)).diagnostics).toMatchObject([
      { code: 'remote-invalid' },
    ]);
    expect((await install(createTemporaryDirectory(files), options)).plugins).toMatchObject([
      { id: 'a@m', action: 'installed' },
    ]);
    expect((await convertManifest(files, 'zcode')).plugins).toEqual([{ name: 'a', source }]);
  });

  test('pins a git entry with `commit`, in an install and in a port', async () => {
    const plugin = createRepository(createZCodePlugin('a'));
    plugin.commit({ '.zcode-plugin/plugin.json': { name: 'a', version: '2.0.0' } });
    const source = { source: 'git', url: plugin.url, commit: plugin.first };
    const files = { 'marketplace.json': { name: 'm', plugins: [{ name: 'a', source }] } };
    const home = createTemporaryDirectory();
    await install(createTemporaryDirectory(files), { home, trust: true, fetch: true });
    expect(listInstalled({ home })).toMatchObject([{ version: '1.0.0', pin: plugin.first }]);
    expect((await convertManifest(files, 'claude')).plugins[0].source.sha).toBe(plugin.first);
  });
});

describe('a ported marketplace', () => {
  test("keeps an archive's headers and stripRoot where the target reads them", async () => {
    const headers = { 'X-Channel': 'beta' };
    const source = { source: 'url', type: 'zip', url: ARCHIVE_URL, sha256: SHA256, headers, stripRoot: false };
    const files = { 'marketplace.json': { name: 'm', plugins: [{ name: 'a', source }] } };
    expect((await convertManifest(files, 'zcode')).plugins).toEqual([{ name: 'a', source }]);
    expect((await convertManifest(files, 'claude')).plugins).toEqual([
      { name: 'a', source: { source: 'archive', url: ARCHIVE_URL, sha256: SHA256 }, headers },
    ]);
  });

  test.each([
    ['claude', ['zip', 'private', 'npm', 'mirror']],
    ['codebuddy', ['zip', 'npm', 'mirror']],
    ['codex', ['npm']],
    ['zcode', ['zip']],
  ] as const)('for %s lists the remote entries that it can install', async (to, expected) => {
    const archive = { source: 'archive', url: ARCHIVE_URL, sha256: SHA256 };
    const entries = [
      { name: 'zip', source: archive },
      { name: 'private', source: archive, headers: { Authorization: 'Basic' } },
      { name: 'npm', source: { source: 'npm', package: 'p' } },
      { name: 'mirror', source: { source: 'npm', package: 'p', registry: 'http://registry.test' } },
    ];
    const { plugins, codes } = await convertManifest(createMarketplaceManifest('m', entries), to);
    expect(plugins.map(({ name }) => name)).toEqual(expected);
    expect(codes.filter((code) => code === 'entry-left-out')).toHaveLength(entries.length - expected.length);
  });

  test.each(['codebuddy', 'zcode'] as const)('for %s keeps allowCrossMarketplaceDependenciesOn', async (to) => {
    const manifest = { name: 'm', allowCrossMarketplaceDependenciesOn: ['shared'] };
    const files = {
      [MANIFEST_FILES.claude]: { ...manifest, plugins: [{ name: 'a', source: './a' }] },
      ...createPluginFiles('a', {}, 'a/'),
    };
    expect(await convertManifest(files, to)).toMatchObject(manifest);
  });
});

test('a version that is appended to an npm package name pins the entry', async () => {
  const source = createTemporaryDirectory(
    createMarketplaceManifest('m', [{ name: 'a', source: { source: 'npm', package: '@s/p@1.2.0' } }]),
  );
  const { marketplace } = await readPlugins(source);
  expect(marketplace.entries[0].source).toEqual({ type: 'npm', package: '@s/p', version: '1.2.0' });
});

test.each(['by URL', 'by name'])('the trust prompt names the repository of each plugin installed %s', async (form) => {
  const plugin = createRepository(createPluginFiles('far'));
  const entries = [
    { name: 'near', source: './near' },
    { name: 'far', source: { source: 'url', url: plugin.url } },
  ];
  const market = createRepository({
    ...createMarketplaceManifest('m', entries),
    ...createPluginFiles('near', {}, 'near/'),
  });
  const reviews = [];
  const options = { home: createTemporaryDirectory(), fetch: true, trust: (asked) => void reviews.push(...asked) };
  await addMarketplace(market.url, options);
  for (const source of form === 'by URL' ? [market.url] : ['near@m', 'far@m']) await install(source, options);
  expect(reviews).toMatchObject([
    { id: 'near@m', source: market.url, pin: market.first },
    { id: 'far@m', source: plugin.url, pin: plugin.first },
  ]);
});
