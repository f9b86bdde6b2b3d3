import fs from 'node:fs';
import path from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import {
  addMarketplace,
  disable,
  enable,
  install,
  listInstalled,
  uninstall,
  update,
} from '../../../src/install/index.ts';
import { loadInstalledPlugins } from '../../../src/store/installed.ts';
import { createTemporaryDirectory, readFiles, writeFiles } from '../../support/files.ts';
import { createMarketplaceManifest, createPluginFiles, createRepository } from './remotes.ts';

let home: string;
let trusting: { home: string; trust: boolean };
beforeEach(() => {
  home = createTemporaryDirectory();
  trusting = { home, trust: true };
});
const getCodes = ({ diagnostics }) => diagnostics.map(({ code }) => code);
const getActions = ({ plugins }) => plugins.map(({ id, action }) => `${id} ${action}`);
const getInstalledPlugin = () => loadInstalledPlugins({ home })[0];

describe('trust', () => {
  test('nothing is written without it', async () => {
    const result = await install(createTemporaryDirectory(createPluginFiles('p')), { home });
    expect([result.ok, getCodes(result), readFiles(home)]).toEqual([false, ['trust-required'], {}]);
  });

  test.each([
    [{ trust: () => 'n' }, 'trust-required'],
    [{ trust: true, scope: 'local' }, 'target-unsupported'],
  ])('an invalid option installs nothing', async (options, code) => {
    const result = await install(createTemporaryDirectory(createPluginFiles('p')), { home, ...options });
    expect([getCodes(result), readFiles(home)]).toEqual([[code], {}]);
  });

  test('it is requested once, and again after any change', async () => {
    const source = createTemporaryDirectory({ ...createPluginFiles('p'), 'notes.txt': 'one' });
    const asked = [];
    const options = { home, trust: (reviews) => asked.push(reviews.map(({ id, changed }) => [id, changed])) > 0 };
    expect(getActions(await install(source, options))).toEqual(['p@local installed']);
    const before = readFiles(home);
    expect(getActions(await install(source, options))).toEqual(['p@local unchanged']);
    expect(getActions(await update('p', options))).toEqual(['p@local unchanged']);

    writeFiles(source, { 'notes.txt': 'two' });
    expect(getCodes(await update('p', { home }))).toEqual(['trust-required']);
    expect(readFiles(home)).toEqual(before);
    expect(getActions(await update('p', options))).toEqual(['p@local updated']);
    expect(asked).toEqual([[['p@local', false]], [['p@local', true]]]);
    expect(readFiles(getInstalledPlugin().folder)['notes.txt']).toBe('two');
  });

  test('a marketplace entry that defines the plugin is part of the package', async () => {
    const createEntry = (command) => ({ name: 'p', source: './p', strict: false, mcpServers: { s: { command } } });
    const createMarketplace = createTemporaryDirectory({
      ...createMarketplaceManifest('m', [createEntry('one')]),
      'p/README.md': '',
    });
    await install(createMarketplace, trusting);
    expect(getInstalledPlugin().plugin.mcpServers).toMatchObject([{ transport: { command: [{ text: 'one' }] } }]);
    writeFiles(createMarketplace, createMarketplaceManifest('m', [createEntry('two')]));
    expect(getCodes(await update('p', { home }))).toEqual(['trust-required']);
  });

  test('an edited copy is not used until update restores it; files that the plugin adds are ignored', async () => {
    await install(createTemporaryDirectory(createPluginFiles('p')), trusting);
    writeFiles(getInstalledPlugin().folder, { 'commands/added.md': 'Added.', '__pycache__/x.pyc': '' });
    expect(getInstalledPlugin().plugin.commands.map(({ name }) => name)).toEqual(['hello']);
    writeFiles(getInstalledPlugin().folder, { 'commands/hello.md': 'Edited.' });
    expect([getInstalledPlugin().trusted, getInstalledPlugin().plugin, getCodes(getInstalledPlugin())]).toEqual([
      false,
      undefined,
      ['package-changed'],
    ]);
    expect(getCodes(await enable('p', { home }))).toEqual(['package-changed']);
    expect(getActions(await update('p', { home }))).toEqual(['p@local updated']);
    expect(getInstalledPlugin().trusted).toBe(true);
  });
});

describe('install lifecycle', () => {
  test('update refetches the recorded source, and keeps the enabled flag', async () => {
    const repo = createRepository(createPluginFiles('p', {}, 'sub/'));
    await install(`${repo.url}//sub#main`, trusting);
    await disable('p@git', { home });
    const pin = repo.commit(createPluginFiles('p', { version: '2.0.0' }, 'sub/'));
    await update(undefined, trusting);
    expect(listInstalled({ home })).toMatchObject([{ id: 'p@git', version: '2.0.0', pin, enabled: false }]);
    await enable('p', { home });
    expect(getInstalledPlugin().enabled).toBe(true);
  });

  test('a plugin that is disabled by default starts disabled', async () => {
    await install(createTemporaryDirectory(createPluginFiles('p', { defaultEnabled: false })), trusting);
    expect(getInstalledPlugin().enabled).toBe(false);
  });

  test('persistent data survives update and uninstall', async () => {
    const manifest = { name: 'p', version: '1.0.0', persistentData: ['notes', 'config.json'] };
    const source = createTemporaryDirectory({
      'plugin.json': manifest,
      'commands/a.md': 'A',
      'config.json': 'shipped',
    });
    await install(source, trusting);
    const written = { 'notes/1': 'mine', 'config.json': 'mine' };
    writeFiles(getInstalledPlugin().folder, written);
    writeFiles(getInstalledPlugin().dataFolder, { db: 'mine' });
    writeFiles(source, { 'commands/a.md': 'B' });
    await update('p', trusting);
    expect(readFiles(getInstalledPlugin().folder)).toMatchObject({ ...written, 'commands/a.md': 'B' });
    await uninstall('p', { home });
    expect(fs.readdirSync(path.join(home, 'packages'))).toEqual([]);
    await install(source, trusting);
    expect([
      readFiles(getInstalledPlugin().folder),
      readFiles(getInstalledPlugin().dataFolder),
      getInstalledPlugin().trusted,
    ]).toMatchObject([written, { db: 'mine' }, true]);
  });

  test('a project install applies in its subdirectories, and takes precedence over the user install', async () => {
    const [source, project] = [
      createTemporaryDirectory(createPluginFiles('p')),
      createTemporaryDirectory({ 'sub/x': '' }),
    ];
    await install(source, trusting);
    await install(source, { home, project, scope: 'project' });
    const inside = { home, project: path.join(project, 'sub') };
    const getScopes = (options) => listInstalled(options).map(({ scope }) => scope);
    expect([getScopes(inside), getScopes({ home, project: createTemporaryDirectory() })]).toEqual([
      ['project', 'user'],
      ['user'],
    ]);
    await uninstall('p', inside);
    expect(getScopes(inside)).toEqual(['user']);
  });

  test('a plugin of the same name from another source needs force', async () => {
    await install(createTemporaryDirectory(createPluginFiles('p')), trusting);
    const other = createTemporaryDirectory(createPluginFiles('p', { version: '9.0.0' }));
    expect(getCodes(await install(other, trusting))).toEqual(['name-taken']);
    await install(other, { ...trusting, force: true });
    expect(listInstalled({ home })).toMatchObject([{ version: '9.0.0' }]);
  });

  test('uninstalling a missing plugin is a warning; any other operation is an error', async () => {
    await install(createTemporaryDirectory(createPluginFiles('reviewer')), trusting);
    const diagnostics = [{ code: 'not-installed', hint: expect.stringContaining('`reviewer --scope user`') }];
    expect(await uninstall('reviwer', { home })).toMatchObject({ ok: true, diagnostics });
    for (const command of [enable, disable, update])
      expect(await command('reviwer', { home })).toMatchObject({ ok: false, diagnostics });
  });

  test('a store inside the source is not part of the plugin', async () => {
    const source = createTemporaryDirectory(createPluginFiles('p'));
    const inside = { home: path.join(source, 'store'), trust: true };
    await install(source, inside);
    expect(getActions(await install(source, inside))).toEqual(['p@local unchanged']);
  });

  test.each([
    '{',
    '[]',
    '{"storeVersion":3}',
    '{"storeVersion":2,"marketplaces":[],"installs":[]}',
    '{"storeVersion":1,"marketplaces":[],"installs":[null]}',
  ])('the state %s is rejected and left unchanged', async (text) => {
    writeFiles(home, { 'state/store.json': text });
    expect(getCodes(await install(createTemporaryDirectory(createPluginFiles('p')), trusting))).toEqual([
      'store-unreadable',
    ]);
    expect(readFiles(home)).toEqual({ 'state/store.json': text });
  });
});

describe('marketplaces and dependencies', () => {
  const createMarketplace = (manifests: Record<string, object>, more: object[] = []) =>
    Object.assign(
      createMarketplaceManifest('m', [
        ...Object.keys(manifests).map((name) => ({ name, source: `./${name}` })),
        ...more,
      ]),
      ...Object.entries(manifests).map(([name, manifest]) => createPluginFiles(name, manifest, `${name}/`)),
    );

  test('dependencies are installed first, from the same marketplace, a remote entry or another marketplace', async () => {
    const far = createRepository(createPluginFiles('far'));
    const dependencies = [{ name: 'base', version: '^1' }, 'far', { name: 'extra', marketplace: 'other' }];
    const files = createMarketplace({ app: { dependencies }, base: {}, idle: {} }, [
      { name: 'far', source: { source: 'url', url: far.url } },
    ]);
    files['.claude-plugin/marketplace.json'].allowCrossMarketplaceDependenciesOn = ['other'];
    await addMarketplace(createTemporaryDirectory(files), { home });
    await addMarketplace(createTemporaryDirectory(createMarketplace({ extra: {} })), { home, name: 'other' });
    const result = await install('app@m', trusting);
    expect(result.plugins.map(({ id }) => id)).toEqual(['base@m', 'far@m', 'extra@other', 'app@m']);
    expect(listInstalled({ home })[1].pin).toBe(far.first);
    expect(await disable('far', { home })).toMatchObject({ ok: true, diagnostics: [{ code: 'dependency-gone' }] });
    expect((await uninstall('base', { home })).diagnostics).toMatchObject([
      { message: expect.stringContaining('app@m') },
    ]);
  });

  test('a dependency that is disabled by default is enabled only for an enabled dependant', async () => {
    const off = { defaultEnabled: false };
    const manifests = {
      app: { dependencies: ['base'] },
      base: off,
      idle: { ...off, dependencies: ['extra'] },
      extra: off,
    };
    const { plugins } = await install(createTemporaryDirectory(createMarketplace(manifests)), trusting);
    expect(plugins.filter(({ enabled }) => enabled).map(({ name }) => name)).toEqual(['base', 'app']);
  });

  test('a plugin outside a marketplace finds its dependency in an added marketplace', async () => {
    await addMarketplace(createTemporaryDirectory(createMarketplace({ base: {} })), { home });
    const result = await install(
      createTemporaryDirectory(createPluginFiles('p', { dependencies: ['base'] })),
      trusting,
    );
    expect(getActions(result)).toEqual(['base@m installed', 'p@local installed']);
  });

  test('one plugin with unmet dependencies does not block the others, and a cycle terminates', async () => {
    const manifests = {
      lost: { dependencies: ['nowhere'] },
      picky: { dependencies: [{ name: 'a', version: '^2' }] },
      a: { dependencies: ['b'] },
      b: { dependencies: ['a'] },
    };
    const result = await install(createTemporaryDirectory(createMarketplace(manifests)), trusting);
    expect([result.ok, getCodes(result)]).toEqual([false, ['dependency-unavailable', 'dependency-unavailable']]);
    expect(
      listInstalled({ home })
        .map(({ name }) => name)
        .sort(),
    ).toEqual(['a', 'b']);
  });

  test('update fetches the marketplace first, and only once', async () => {
    const repo = createRepository(createMarketplace({ a: {}, b: {} }));
    await addMarketplace(repo.url, { home });
    for (const name of ['a@m', 'b@m']) await install(name, trusting);
    repo.commit(createPluginFiles('b', { version: '1.1.0' }, 'b/'));
    const fetches = [];
    const result = await update(undefined, {
      ...trusting,
      onProgress: (line) => line.startsWith('Fetching') && fetches.push(line),
    });
    expect([getActions(result), fetches.length]).toEqual([['a@m unchanged', 'b@m updated'], 1]);
  });

  test('remote entries are fetched only when selected, or with fetch', async () => {
    const source = createTemporaryDirectory(
      createMarketplaceManifest('m', [
        { name: 'far', source: { source: 'url', url: createRepository(createPluginFiles('far')).url } },
      ]),
    );
    expect(getCodes(await install(source, trusting))).toEqual(['entry-not-fetched', 'nothing-to-install']);
    expect(getCodes(await install(source, { ...trusting, plugins: ['fra'] }))).toEqual(['plugin-unknown']);
    expect(readFiles(home)).toEqual({});
    expect(getActions(await install(source, { ...trusting, fetch: true }))).toEqual(['far@m installed']);
    expect(getActions(await install(source, { home, plugins: ['far'] }))).toEqual(['far@m unchanged']);
  });
});
