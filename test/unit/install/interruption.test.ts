import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { install, listInstalled, uninstall } from '../../../src/install/index.ts';
import { loadInstalledPlugins } from '../../../src/store/installed.ts';
import { CLI, runPlugport } from '../../support/cli.ts';
import { createTemporaryDirectory, readFiles, writeFiles } from '../../support/files.ts';
import { createPluginFiles, createRepository } from './remotes.ts';

test('twenty concurrent installs are all recorded', async () => {
  const home = createTemporaryDirectory();
  const names = Array.from({ length: 20 }, (_, index) => `p${index}`);
  const { url } = createRepository(Object.assign({}, ...names.map((name) => createPluginFiles(name, {}, `${name}/`))));
  const env = { ...process.env, PLUGPORT_HOME: home };
  await Promise.all(
    names.map((name) => promisify(execFile)(process.execPath, [CLI, 'install', `${url}//${name}`, '--trust'], { env })),
  );
  expect(new Set(loadInstalledPlugins({ home }).map(({ plugin }) => plugin?.name))).toEqual(new Set(names));
  expect(fs.readdirSync(path.join(home, 'packages'))).toHaveLength(20);
});

/** Runs the command on a fresh copy of `home`, killing it one step later each time, until it completes. */
async function killAtEveryStep(home: string, args: string[], check: (copy: string) => Promise<void>) {
  const NODE_OPTIONS = `--import=${new URL('kill-at-write.mjs', import.meta.url).href}`;
  for (let step = 1; ; step++) {
    const copy = createTemporaryDirectory();
    fs.cpSync(home, copy, { recursive: true });
    fs.mkdirSync(path.join(copy, 'project'));
    const { code, stdout } = runPlugport(args, {
      cwd: path.join(copy, 'project'),
      env: { PLUGPORT_HOME: copy, KILL_AT: String(step), NODE_OPTIONS },
    });
    await check(copy);
    if (code === null) continue;
    expect([code, step > 5], stdout).toEqual([0, true]);
    return;
  }
}

const createRelease = (version: string) => ({
  'plugin.json': { name: 'p', version, persistentData: ['notes'] },
  'commands/a.md': version,
});

async function createStoreWithData(source: string) {
  const home = createTemporaryDirectory();
  await install(source, { home, trust: true });
  writeFiles(loadInstalledPlugins({ home })[0].folder, { notes: 'mine' });
  return home;
}

/** Asserts that the state after a kill is consistent, and that the next run recovers automatically. */
async function expectConsistent(home: string, source: string) {
  for (const { folder, version, trusted } of loadInstalledPlugins({ home })) {
    expect([trusted, readFiles(folder)['commands/a.md']]).toEqual([true, version]);
  }
  expect((await install(source, { home, trust: true })).ok).toBe(true);
}

test('a first install killed at any step is completed by the next, for a host too', async () => {
  const source = createTemporaryDirectory(createPluginFiles('p'));
  const finishInstall = async (home: string) => {
    const options = { home, project: path.join(home, 'project'), to: 'opencode', trust: true } as const;
    expect(listInstalled(options).filter(({ trusted }) => !trusted)).toEqual([]);
    expect((await install(source, options)).ok).toBe(true);
    expect(fs.readdirSync(path.join(home, 'packages'))).toHaveLength(1);
    return readFiles(options.project);
  };
  const expected = await finishInstall(createTemporaryDirectory());
  await killAtEveryStep(
    createTemporaryDirectory(),
    ['install', source, '--to', 'opencode', '--trust'],
    async (home) => {
      expect(await finishInstall(home)).toEqual(expected);
    },
  );
});

test('an update killed at any step leaves the old version or the new, with its data', async () => {
  const source = createTemporaryDirectory(createRelease('1.0.0'));
  const before = await createStoreWithData(source);
  writeFiles(source, createRelease('2.0.0'));
  const seen = new Set();
  await killAtEveryStep(before, ['update', 'p', '--trust'], async (home) => {
    seen.add(listInstalled({ home })[0].version);
    await expectConsistent(home, source);
    expect(readFiles(listInstalled({ home })[0].folder)).toMatchObject({ notes: 'mine', 'commands/a.md': '2.0.0' });
  });
  expect([...seen]).toEqual(['1.0.0', '2.0.0']);
});

test('an uninstall killed at any step loses no data', async () => {
  const source = createTemporaryDirectory(createRelease('1.0.0'));
  await killAtEveryStep(await createStoreWithData(source), ['uninstall', 'p'], async (home) => {
    await expectConsistent(home, source);
    expect(readFiles(listInstalled({ home })[0].folder).notes).toBe('mine');
    expect((await uninstall('p', { home })).ok).toBe(true);
  });
});
