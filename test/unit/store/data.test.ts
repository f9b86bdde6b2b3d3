import fs from 'node:fs';
import path from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import { addMarketplace, disable, enable, install, listInstalled, uninstall, update } from '../../../src/index.ts';
import { createRuntime } from '../../../src/runtime.ts';
import { readLocalRecord } from '../../../src/files/local-record.ts';
import { createTemporaryDirectory, readFiles, writeFiles } from '../../support/files.ts';
import { createMarketplaceManifest, downgradeState, createPluginFiles } from '../install/remotes.ts';

let home: string;
beforeEach(() => {
  home = createTemporaryDirectory();
});

/** A plugin named `notes`, whose hook prints the token in its data directory and then replaces it. */
function createPlugin(token: string) {
  const command = `cat "\${CLAUDE_PLUGIN_DATA}/t" 2>/dev/null; echo ${token} > "\${CLAUDE_PLUGIN_DATA}/t"`;
  return createTemporaryDirectory(
    createPluginFiles('notes', { hooks: { SessionStart: [{ hooks: [{ type: 'command', command }] }] } }),
  );
}

async function installInNewProject(source: string, to?: 'opencode') {
  const options = { home, project: createTemporaryDirectory(), scope: 'project', trust: true, to } as const;
  expect((await install(source, options)).ok).toBe(true);
  return options;
}

async function startSession({ project }: { project: string }) {
  const runtime = await createRuntime({ home, project });
  const { context } = await runtime.dispatch({ name: 'SessionStart', sessionId: 's', fields: { source: 'startup' } });
  await runtime.close();
  return context.join();
}

test('two installs of one name have separate data, also after both are uninstalled', async () => {
  const [sourceA, sourceB] = [createPlugin('a'), createPlugin('b')];
  const [a, b] = [await installInNewProject(sourceA), await installInNewProject(sourceB)];
  expect([await startSession(a), await startSession(b), await startSession(a)]).toEqual(['', '', 'a']);
  for (const options of [a, b]) await uninstall('notes', options);
  await install(sourceB, b);
  await install(sourceB, a);
  expect([await startSession(b), await startSession(a)]).toEqual(['b', '']);
});

test('a plugin that replaces another of the same name gets neither its data nor its persistent files', async () => {
  const createSource = (text: string) =>
    createTemporaryDirectory({ 'plugin.json': { name: 'p', persistentData: ['memory'] }, text });
  const [first, options] = [createSource('first'), { home, trust: true, force: true, from: 'neo' } as const];
  const readData = () => {
    const [{ folder, dataFolder }] = listInstalled({ home });
    return [readFiles(folder).memory, readFiles(writeFiles(dataFolder, { empty: '' })).token];
  };
  await install(first, options);
  writeFiles(listInstalled({ home })[0].folder, { memory: 'secret' });
  writeFiles(listInstalled({ home })[0].dataFolder, { token: 'secret' });
  expect((await install(createSource('second'), options)).diagnostics).toMatchObject([{ code: 'data-not-shared' }]);
  expect(readData()).toEqual([undefined, undefined]);
  await install(first, options);
  expect(readData()).toEqual(['secret', 'secret']);
  await install(createSource('first'), options);
  expect(readData()).toEqual(['secret', 'secret']);
});

test('a plugin keeps its data when it is installed again as `name@marketplace`', async () => {
  const market = createTemporaryDirectory({
    ...createMarketplaceManifest('m', [{ name: 'p', source: './p' }]),
    ...createPluginFiles('p', {}, 'p/'),
  });
  await install(market, { home, trust: true });
  const [{ dataFolder }] = listInstalled({ home });
  await uninstall('p', { home });
  await addMarketplace(market, { home });
  await install('p@m', { home, trust: true });
  expect(listInstalled({ home })).toMatchObject([{ dataFolder }]);
});

test('a second OpenCode install of a name records its own directory in a git-ignored file, until it is removed', async () => {
  const [a, b] = [
    await installInNewProject(createPlugin('a'), 'opencode'),
    await installInNewProject(createPlugin('b'), 'opencode'),
  ];
  const readName = ({ project }) => readLocalRecord(path.join(project, '.opencode'), 'notes')?.data;
  const expected = path.basename(listInstalled(b)[0].dataFolder);
  expect([path.basename(listInstalled(a)[0].dataFolder), readName(a), readName(b)]).toEqual([
    'notes',
    undefined,
    expected,
  ]);
  expect(readFiles(b.project)['.opencode/.plugport/local/.gitignore']).toBe('*\n');
  await disable('notes', b);
  expect(fs.readdirSync(b.project)).toEqual([]);
  await enable('notes', b);
  expect(readName(b)).toBe(expected);
});

describe('in a store of version 1', () => {
  test('installs that shared a directory each start from its content, before any command has run', async () => {
    const [a, b] = [await installInNewProject(createPlugin('a')), await installInNewProject(createPlugin('b'))];
    downgradeState(home);
    writeFiles(home, { 'data/notes@local/t': 'shared' });
    expect([await startSession(a), await startSession(b)]).toEqual(['shared', 'shared']);
    await disable('notes', a);
    await enable('notes', a);
    expect([await startSession(a), await startSession(b)]).toEqual(['a', 'b']);
  });

  test('the data of an uninstalled plugin goes to the next install of its id only', async () => {
    writeFiles(home, {
      'data/notes@local/t': 'kept',
      'state/store.json': { storeVersion: 1, marketplaces: [], installs: [] },
    });
    const [a, b] = [await installInNewProject(createPlugin('a')), await installInNewProject(createPlugin('b'))];
    expect([await startSession(b), await startSession(a)]).toEqual(['', 'kept']);
  });

  test('a second OpenCode install gets a copy of the shared directory when it is updated', async () => {
    await installInNewProject(createPlugin('a'), 'opencode');
    const b = await installInNewProject(createPlugin('b'), 'opencode');
    downgradeState(home);
    writeFiles(home, { 'data/notes/t': 'shared' });
    expect(listInstalled(b)[0].dataFolder).toBe(path.join(home, 'data/notes'));
    await update('notes', b);
    const [{ dataFolder }] = listInstalled(b);
    expect([path.basename(dataFolder), readFiles(dataFolder)]).toEqual([
      expect.stringMatching(/^notes-/),
      { t: 'shared' },
    ]);
  });
});
