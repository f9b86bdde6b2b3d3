import fs from 'node:fs';
import path from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import { addMarketplace, disable, install, listInstalled, update } from '../../../src/install/index.ts';
import { createTemporaryDirectory, readFiles, writeFiles, type Files } from '../../support/files.ts';
import { createPluginFiles } from './remotes.ts';

let options: { home: string; project: string; trust: boolean };
beforeEach(() => {
  options = { home: createTemporaryDirectory(), project: createTemporaryDirectory(), trust: true };
});
const getCodes = ({ diagnostics }) => diagnostics.map(({ code }) => code);
const getStates = () => listInstalled(options).map(({ id, enabled }) => `${id} ${enabled ? 'on' : 'off'}`);

/** Creates a marketplace with each plugin in a directory of the same name. */
const createMarketplace = (manifests: Record<string, object>, fields: object = {}): Files =>
  Object.assign(
    {
      '.claude-plugin/marketplace.json': {
        name: 'm',
        owner: { name: 'Tests' },
        plugins: Object.keys(manifests).map((name) => ({ name, source: `./${name}` })),
        ...fields,
      },
    },
    ...Object.entries(manifests).map(([name, manifest]) => createPluginFiles(name, manifest, `${name}/`)),
  );

async function installAll(manifests: Record<string, object>, more: object = {}): Promise<string> {
  const source = createTemporaryDirectory(createMarketplace(manifests));
  await addMarketplace(source, options);
  for (const name of Object.keys(manifests)) await install(`${name}@m`, { ...options, ...more });
  return source;
}

describe('a renamed plugin', () => {
  test('is resolved through `renames`, needs trust again, and keeps its enabled flag and data', async () => {
    const source = await installAll({ a: {} });
    await disable('a', options);
    writeFiles(listInstalled(options)[0].dataFolder, { 'notes.txt': 'Mine' });
    writeFiles(source, createMarketplace({ c: {} }, { renames: { a: 'b', b: 'c' } }));
    expect(getCodes(await update('a', { ...options, trust: false }))).toEqual(['entry-renamed', 'trust-required']);
    expect(getStates()).toEqual(['a@m off']);
    expect(getCodes(await update('a', options))).toEqual(['entry-renamed']);
    expect([getStates(), readFiles(listInstalled(options)[0].dataFolder)]).toEqual([
      ['c@m off'],
      { 'notes.txt': 'Mine' },
    ]);
    expect((await update('c', options)).plugins).toMatchObject([{ action: 'unchanged' }]);
  });

  test('renamed only in its manifest replaces the old one, on a host too', async () => {
    const source = await installAll({ a: {} }, { to: 'opencode' });
    writeFiles(source, createMarketplace({ a: { name: 'b' } }));
    await update(undefined, { ...options, to: 'opencode' });
    expect([getStates(), fs.readdirSync(`${options.project}/.opencode/commands`)]).toEqual([['b@m on'], ['b']]);
  });

  test('is disabled if it was removed or merged, and unchanged if it is still listed', async () => {
    const source = await installAll({ gone: {}, merged: {}, kept: {}, one: {}, two: {} });
    const renames = { gone: null, merged: 'kept', kept: 'both', one: 'both', two: 'both' };
    writeFiles(source, createMarketplace({ kept: {}, both: {} }, { renames }));
    expect((await update(undefined, options)).ok).toBe(true);
    expect(getStates()).toEqual(['gone@m off', 'merged@m off', 'kept@m on', 'both@m on', 'two@m off']);
  });

  test('does not replace a plugin of the same name from another source', async () => {
    const source = await installAll({ a: {} });
    await install(createTemporaryDirectory(createPluginFiles('b')), options);
    writeFiles(source, createMarketplace({ b: {} }, { renames: { a: 'b' } }));
    expect(getCodes(await update('a', options))).toContain('name-taken');
    expect(getStates()).toEqual(['a@m on', 'b@local on']);
  });

  test('warns about the plugins that depend on its old name', async () => {
    const source = await installAll({ a: {}, app: { dependencies: ['a'] } });
    writeFiles(source, createMarketplace({ b: {}, app: { dependencies: ['a'] } }, { renames: { a: 'b' } }));
    expect(getCodes(await update('a', options))).toEqual(['entry-renamed', 'dependency-gone']);
  });
});

test('a plugin keeps its data when its marketplace is renamed', async () => {
  const createNamedMarketplace = (name: string): Files => ({
    '.claude-plugin/marketplace.json': { name, plugins: [{ name: 'p', source: './p' }] },
    'p/plugin.json': { name: 'p', persistentData: ['memory'] },
  });
  const source = createTemporaryDirectory(createNamedMarketplace('m'));
  await install(source, options);
  const [before] = listInstalled(options);
  writeFiles(before.dataFolder, { 'notes.txt': 'Mine' });
  writeFiles(before.folder, { 'memory/fact.txt': 'Learnt' });
  writeFiles(source, createNamedMarketplace('other'));
  await update('p', options);
  const [{ id, dataFolder, folder }] = listInstalled(options);
  expect([id, readFiles(dataFolder)]).toEqual(['p@other', { 'notes.txt': 'Mine' }]);
  expect(readFiles(folder)['memory/fact.txt']).toBe('Learnt');
});

test.each([{}, { a: 'b', b: 'a' }, ['a']])('a plugin whose entry was deleted is disabled: %j', async (renames) => {
  const source = await installAll({ a: {} });
  writeFiles(source, createMarketplace({ other: {} }, { renames }));
  const { ok, diagnostics } = await update(undefined, options);
  expect([ok, getStates()]).toEqual([false, ['a@m off']]);
  expect(diagnostics).toMatchObject([{ code: 'entry-retired', file: 'a@m' }]);
  expect((await update(undefined, options)).ok).toBe(true);
});

test('a plugin whose entry is malformed stays enabled', async () => {
  const source = await installAll({ a: {} });
  writeFiles(source, createMarketplace({}, { plugins: [{ name: 'a' }] }));
  const result = await update(undefined, options);
  expect([result.ok, getCodes(result).at(-1), getStates()]).toEqual([false, 'not-updated', ['a@m on']]);
});

test("a version outside a dependant's range is installed only with force", async () => {
  const app = { dependencies: [{ name: 'base', version: '^2' }] };
  const source = await installAll({ base: { version: '2.0.0' }, app });
  const listVersions = () => listInstalled(options).map(({ version }) => version);
  writeFiles(source, createMarketplace({ base: { version: '2.1.0' }, app }));
  expect(getCodes(await update('base', options))).toEqual([]);
  writeFiles(source, createMarketplace({ base: { version: '3.0.0' }, app: { ...app, version: '1.1.0' } }));
  expect([getCodes(await update('base', options)), listVersions()]).toEqual([['dependency-held'], ['2.1.0', '1.0.0']]);
  expect([getCodes(await update(undefined, options)), listVersions()]).toEqual([
    ['dependency-held'],
    ['2.1.0', '1.1.0'],
  ]);
  expect((await update('base', { ...options, force: true })).diagnostics).toMatchObject([
    { message: '`base` is now 3.0.0, but app@m needs ^2.' },
  ]);
});

test('a dependency and its dependant are updated to a new range together', async () => {
  const toManifests = (major: number) => ({
    base: { version: `${major}.0.0` },
    app: { dependencies: [{ name: 'base', version: `^${major}` }] },
  });
  writeFiles(await installAll(toManifests(2)), createMarketplace(toManifests(3)));
  expect([getCodes(await update(undefined, options)), listInstalled(options)[0].version]).toEqual([[], '3.0.0']);
});

test('an update that selects nothing reports that, and lists what is installed', async () => {
  await installAll({ a: {}, b: {} }, { to: 'opencode' });
  const { nextSteps } = await update(undefined, options);
  expect(nextSteps).toEqual([expect.stringMatching(/^# No plugin/), 'plugport update --to opencode']);
});

test('an invalid marketplace manifest is reported with its full path', async () => {
  const source = await installAll({ a: {} });
  writeFiles(source, { '.claude-plugin/marketplace.json': '{' });
  const [{ file }] = (await update('a', options)).diagnostics;
  expect(file).toBe(path.join(source, '.claude-plugin/marketplace.json'));
});

test('a path that only the new version declares persistent is kept', async () => {
  const source = createTemporaryDirectory({ 'plugin.json': { name: 'p' } });
  await install(source, { ...options, from: 'neo' });
  writeFiles(listInstalled(options)[0].folder, { 'memory/fact.txt': 'Learnt' });
  writeFiles(source, { 'plugin.json': { name: 'p', persistentData: ['memory'] } });
  await update('p', options);
  expect(readFiles(listInstalled(options)[0].folder)['memory/fact.txt']).toBe('Learnt');
});
