// Converting a marketplace again removes its deleted, renamed and refused plugins from the output.
import { describe, expect, test } from 'vitest';
import { convert, install } from '../../../src/index.ts';
import { createTemporaryDirectory, readFiles, writeFiles, type Files } from '../../support/files.ts';
import { createMarketplaceManifest, createPluginFiles, createRepository } from '../install/remotes.ts';

function createMarketplace(manifests: Record<string, object>, fields: object = {}): Files {
  const plugins = Object.keys(manifests).map((name) => ({ name, source: `./${name}` }));
  return Object.assign(
    { '.claude-plugin/marketplace.json': { name: 'm', owner: { name: 'Tests' }, plugins, ...fields } },
    ...Object.entries(manifests).map(([name, manifest]) => createPluginFiles(name, manifest, `${name}/`)),
  );
}

const listCodes = ({ diagnostics }) => diagnostics.map(({ code }) => code);

describe.each(['opencode', 'codebuddy'] as const)('for %s', (to) => {
  async function convertTwoPlugins() {
    const [source, out] = [createTemporaryDirectory(createMarketplace({ a: {}, b: {} })), createTemporaryDirectory()];
    await convert(source, { to, out });
    const convertAgain = (files: Files, options = {}) => convert(writeFiles(source, files), { to, out, ...options });
    const listPorts = () =>
      Object.entries(readFiles(out)).flatMap(([file, text]) => {
        const { owner } = /\.plugport\/[^/]*\.json$/.test(file) ? JSON.parse(text) : { owner: 'marketplace.json' };
        return owner === 'marketplace.json' ? [] : owner;
      });
    return { out, convertAgain, listPorts };
  }

  test('a deleted entry fails --check, and the next run produces the same output as a first run', async () => {
    const { out, convertAgain } = await convertTwoPlugins();
    const before = readFiles(out);
    expect([(await convertAgain(createMarketplace({ a: {} }), { check: true })).ok, readFiles(out)]).toEqual([
      false,
      before,
    ]);
    expect(listCodes(await convertAgain({}))).toContain('port-removed');
    const fresh = createTemporaryDirectory();
    await convertAgain({}, { out: fresh });
    expect(readFiles(out)).toEqual(readFiles(fresh));
    await convertAgain(createMarketplace({}));
    expect(readFiles(out)).toEqual({});
  });

  test.each([
    ['its entry', createMarketplace({ a: {}, c: {} }), {}],
    ['its manifest', createMarketplace({ a: {}, b: { name: 'c' } }), { plugins: ['b'] }],
    ['`renames`', createMarketplace({ a: {}, c: {} }, { renames: { b: 'c' } }), { plugins: ['c'] }],
  ])('a plugin that is renamed by %s leaves only its new name', async (_name, files, options) => {
    const { convertAgain, listPorts } = await convertTwoPlugins();
    await convertAgain(files, options);
    expect(listPorts()).toEqual(['a', 'c']);
  });

  test.each([
    [
      'its entry is malformed',
      createMarketplace({ a: {} }, { plugins: [{ name: 'a', source: './a' }, { name: 'b' }] }),
      {},
    ],
    ['it cannot be read', { 'b/.claude-plugin/plugin.json': '{' }, {}],
    [
      'its successor cannot be read',
      { ...createMarketplace({ a: {}, c: {} }, { renames: { b: 'c' } }), 'c/.claude-plugin/plugin.json': '{' },
      {},
    ],
    ['only another entry is selected', createMarketplace({ a: {}, c: {} }), { plugins: ['a'] }],
    ['another marketplace is converted', createMarketplace({ a: {} }, { name: 'other' }), {}],
  ])('a port stays if %s', async (_name, files, options) => {
    const { convertAgain, listPorts } = await convertTwoPlugins();
    await convertAgain(files, options);
    expect(listPorts()).toEqual(['a', 'b']);
  });

  test('an edited file of a removed plugin fails the run', async () => {
    const { out, convertAgain } = await convertTwoPlugins();
    const edited = Object.keys(readFiles(out)).find((file) => /\bb\/.*hello\.md$/.test(file));
    const before = readFiles(writeFiles(out, { [edited]: 'Mine.' }));
    const codes = listCodes(await convertAgain(createMarketplace({ a: {} })));
    expect([codes.includes('output-conflict'), codes.includes('port-removed'), readFiles(out)]).toEqual([
      true,
      false,
      before,
    ]);
  });
});

test('plugins that were converted or installed separately stay in an OpenCode project', async () => {
  const out = createTemporaryDirectory();
  await convert(createTemporaryDirectory(createPluginFiles('converted')), { to: 'opencode', out });
  await install(createTemporaryDirectory(createMarketplace({ installed: {} })), {
    to: 'opencode',
    project: out,
    home: createTemporaryDirectory(),
    trust: true,
  });
  const { outputs } = await convert(createTemporaryDirectory(createMarketplace({ a: {} })), { to: 'opencode', out });
  expect(outputs[0].files.removed).toEqual([]);
});

test("with --fetch, a remote entry that is refused or unreachable is omitted from the target's marketplace", async () => {
  const hooks = { PreToolUse: [{ hooks: [{ type: 'prompt', prompt: 'Is it safe?' }] }] };
  const entries = [
    { name: 'safe', source: { source: 'url', url: createRepository(createPluginFiles('safe')).url } },
    { name: 'unsafe', source: { source: 'url', url: createRepository(createPluginFiles('unsafe', { hooks })).url } },
    { name: 'missing', source: { source: 'url', url: `file://${createTemporaryDirectory()}` } },
  ];
  const [source, out] = [createTemporaryDirectory(createMarketplaceManifest('m', entries)), createTemporaryDirectory()];
  const convertEntries = async (fetch: boolean) => {
    await convert(source, { to: 'codex', out, fetch, home: createTemporaryDirectory() });
    return JSON.parse(readFiles(out)['.agents/plugins/marketplace.json'] ?? '{}').plugins?.map(({ name }) => name);
  };
  expect([await convertEntries(false), await convertEntries(true)]).toEqual([['safe', 'unsafe', 'missing'], ['safe']]);
});

test('with --fetch, a marketplace whose every entry is refused loses the manifest of an earlier run', async () => {
  const source = createTemporaryDirectory(
    createMarketplaceManifest('m', [
      { name: 'missing', source: { source: 'url', url: `file://${createTemporaryDirectory()}` } },
    ]),
  );
  const out = createTemporaryDirectory();
  for (const fetch of [false, true])
    await convert(source, { to: 'codex', out, fetch, home: createTemporaryDirectory() });
  expect(readFiles(out)).toEqual({});
});
