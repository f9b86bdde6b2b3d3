import fs from 'node:fs';
import path from 'node:path';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { addMarketplace, disable, install, listInstalled, uninstall, update } from '../../../src/index.ts';
import { createTemporaryDirectory, readFiles, writeFiles } from '../../support/files.ts';
import { createMarketplaceManifest, downgradeState, createPluginFiles } from '../install/remotes.ts';

let home: string;
let oldPath: string;
let newPath: string;
beforeEach(() => {
  const parent = createTemporaryDirectory(createPluginFiles('p', {}, 'old/tools/p/'));
  [home, oldPath, newPath] = [createTemporaryDirectory(), path.join(parent, 'old'), path.join(parent, 'new')];
});
afterEach(() => vi.unstubAllEnvs());

const createOptions = (project: string, to?: 'opencode' | 'claude') =>
  ({ home, project, to, scope: 'project', trust: true }) as const;
const listIds = (project: string) => listInstalled({ home, project }).map(({ id }) => id);

test.each([undefined, 'opencode'] as const)(
  'a moved project keeps its install for %s, with its data and source',
  async (to) => {
    await install(path.join(oldPath, 'tools/p'), createOptions(oldPath, to));
    const [{ dataFolder }] = listInstalled(createOptions(oldPath));
    fs.renameSync(oldPath, newPath);
    const state = readFiles(home);
    const subdirectory = path.join(newPath, 'tools');
    expect(listInstalled(createOptions(subdirectory))).toMatchObject([{ project: newPath, enabled: true, dataFolder }]);
    expect(readFiles(home)).toEqual(state);

    writeFiles(newPath, createPluginFiles('p', { version: '2.0.0' }, 'tools/p/'));
    expect((await update('p', createOptions(subdirectory, to))).plugins).toMatchObject([{ version: '2.0.0' }]);
    await uninstall('p', createOptions(newPath, to));
    expect([listIds(newPath), fs.readdirSync(newPath)]).toEqual([[], ['tools']]);
    await install(path.join(newPath, 'tools/p'), createOptions(newPath, to));
    expect(listInstalled(createOptions(newPath))).toMatchObject([{ dataFolder }]);
  },
);

test('a disabled install stays disabled, and a marketplace inside the project moves with it', async () => {
  writeFiles(oldPath, createMarketplaceManifest('m', [{ name: 'p', source: './tools/p' }]));
  await addMarketplace(oldPath, { home });
  await install('p@m', createOptions(oldPath));
  await disable('p', createOptions(oldPath));
  fs.renameSync(oldPath, newPath);
  expect(await update('p', createOptions(newPath))).toMatchObject({ ok: true, plugins: [{ enabled: false }] });
});

test('a copy, and a new directory that reuses the inode, get no install; a new clone at the same path does', async () => {
  await install(createTemporaryDirectory(createPluginFiles('p')), createOptions(oldPath));
  fs.cpSync(oldPath, newPath, { recursive: true });
  fs.rmSync(oldPath, { recursive: true });
  fs.mkdirSync(`${oldPath}-other`);
  fs.mkdirSync(oldPath);
  expect([newPath, `${oldPath}-other`, oldPath].map(listIds)).toEqual([[], [], ['p@local']]);
});

test('two projects that swap their paths swap their installs', async () => {
  fs.mkdirSync(newPath);
  await install(createTemporaryDirectory(createPluginFiles('a')), createOptions(oldPath));
  await install(createTemporaryDirectory(createPluginFiles('b')), createOptions(newPath));
  fs.renameSync(oldPath, `${oldPath}~`);
  fs.renameSync(newPath, oldPath);
  fs.renameSync(`${oldPath}~`, newPath);
  await update(undefined, createOptions(newPath));
  expect([oldPath, newPath].map(listIds)).toEqual([['b@local'], ['a@local']]);
});

describe('for a host with a plugin command', () => {
  beforeEach(() => void vi.stubEnv('PATH', ''));
  const source = createTemporaryDirectory(createPluginFiles('p'));
  const findCommand = ({ nextSteps }, step: string) => nextSteps.find((line) => line.includes(`plugin ${step} `));
  const installAndGetId = async (project: string) =>
    findCommand(await install(source, createOptions(project, 'claude')), 'install')
      .split(' ')
      .at(-1);
  const SETTINGS = '{\n\t"enabledPlugins": {\n\t\t"ID": true,\n\t\t"own@team": true\n\t}\n}\n';

  test('a project install uses the scope whose settings are not committed', async () => {
    expect(findCommand(await install(source, createOptions(oldPath, 'claude')), 'install')).toContain('--scope local');
  });

  test('a new project at the path of a moved one gets another marketplace', async () => {
    const id = await installAndGetId(oldPath);
    fs.renameSync(oldPath, newPath);
    fs.mkdirSync(oldPath);
    expect(await installAndGetId(newPath)).toBe(id);
    expect(await installAndGetId(oldPath)).not.toBe(id);
  });

  test('an install of store version 1 is found by its id in the settings, and removed from them', async () => {
    const id = await installAndGetId(oldPath);
    downgradeState(home);
    fs.rmSync(oldPath, { recursive: true });
    writeFiles(newPath, { '.claude/settings.json': SETTINGS.replace('ID', id) });
    expect(listIds(newPath)).toEqual(['p@local']);
    expect(findCommand(await uninstall('p', createOptions(newPath, 'claude')), 'uninstall')).toContain(
      '--scope project',
    );
    expect(readFiles(newPath)['.claude/settings.json']).toBe(SETTINGS.replace('\t\t"ID": true,\n', ''));
  });

  test('uninstalling in a copy of the project leaves the original installed', async () => {
    const id = await installAndGetId(oldPath);
    writeFiles(newPath, { '.claude/settings.local.json': SETTINGS.replace('ID', id) });
    expect((await uninstall('p', { home, project: newPath, to: 'claude' })).plugins).toHaveLength(1);
    expect(readFiles(newPath)['.claude/settings.local.json']).not.toContain('plugport');
    expect(listIds(oldPath)).toEqual(['p@local']);
  });
});
