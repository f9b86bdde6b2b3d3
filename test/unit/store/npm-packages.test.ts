import fs from 'node:fs';
import path from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { disable, enable, install, listInstalled, uninstall, update } from '../../../src/index.ts';
import { createRuntime } from '../../../src/runtime.ts';
import { createTemporaryDirectory, readFiles, writeFiles } from '../../support/files.ts';
import { createLockedPlugin } from '../install/remotes.ts';

afterEach(() => vi.unstubAllEnvs());

async function setUpProject() {
  const locked = await createLockedPlugin();
  for (const [name, value] of Object.entries(locked.npmEnv)) vi.stubEnv(name, value);
  return { ...locked, options: { home: createTemporaryDirectory(), project: createTemporaryDirectory(), trust: true } };
}

const listCodes = ({ diagnostics }) => diagnostics.map(({ code, severity }) => `${severity} ${code}`);
const listActions = ({ plugins }) => plugins.map(({ action }) => action);

test('locked packages are installed after trust and without scripts, and a guard can load them', async () => {
  const { files, marker, requests, options } = await setUpProject();
  const source = createTemporaryDirectory(files);
  const reviews = [];
  await install(source, { ...options, trust: (asked) => void reviews.push(...asked) });
  expect([reviews[0].npmPackageCount, requests]).toEqual([1, []]);

  expect(listCodes(await install(source, options))).toEqual([]);
  const runtime = await createRuntime(options);
  const getDecision = async (command: string) =>
    (
      await runtime.dispatch({
        name: 'PreToolUse',
        sessionId: 's',
        call: { tool: runtime.tool('Bash'), input: { command } },
      })
    ).decision;
  expect([await getDecision('echo forbidden'), await getDecision('ls')]).toEqual(['deny', undefined]);
  await runtime.close();
  expect(fs.existsSync(marker)).toBe(false);

  expect(listActions(await update('locked', options))).toEqual(['unchanged']);
  const modules = path.join(listInstalled(options)[0].folder, 'node_modules');
  fs.rmSync(modules, { recursive: true });
  expect(listActions(await update('locked', options))).toEqual(['updated']);
  expect([fs.readlinkSync(path.join(modules, '.bin/word')), requests.length]).toEqual(['../word/index.js', 1]);
});

test("on OpenCode they are git-ignored, and are removed with the plugin's files or its lockfile", async () => {
  const { files, options: base } = await setUpProject();
  const [source, options] = [createTemporaryDirectory(files), { ...base, to: 'opencode' } as const];
  const listPackageFiles = () =>
    Object.keys(readFiles(options.project)).flatMap((file) => file.split('node_modules/')[1] ?? []);
  const result = await install(source, options);
  expect([listCodes(result).join(), result.plugins[0].components[0].fate]).toEqual([
    expect.not.stringContaining('packages-not-installed'),
    expect.not.stringMatching('partial'),
  ]);
  const expected = ['.gitignore', 'word/index.js', 'word/package.json'];
  expect(listPackageFiles()).toEqual(expect.arrayContaining(expected));
  await disable('locked', options);
  expect(fs.readdirSync(options.project)).toEqual([]);
  await enable('locked', options);
  expect(listPackageFiles()).toEqual(expect.arrayContaining(expected));
  fs.rmSync(path.join(source, 'package-lock.json'));
  await update('locked', options);
  expect(listPackageFiles()).toEqual([]);
  await uninstall('locked', options);
  expect(fs.readdirSync(options.project)).toEqual([]);
});

test('a failed download fails a plugin that loads the packages, and only warns for another', async () => {
  const { files, routes, options } = await setUpProject();
  delete routes['/word/-/word-1.0.0.tgz'];
  const source = createTemporaryDirectory(files);
  expect([listCodes(await install(source, options)), listInstalled(options)]).toEqual([
    ['error npm-install-failed'],
    [],
  ]);
  writeFiles(source, { 'guard.cjs': '' });
  expect(listCodes(await install(source, options))).toEqual(['warning npm-install-failed']);
});

test.each([
  ['a git repository', { version: '1.0.0', resolved: 'git+file:///word.git#abc' }],
  ['a directory', { resolved: 'vendor/word', link: true }],
  ['plain HTTP without a hash', { version: '1.0.0', resolved: 'http://127.0.0.1/word.tgz' }],
])('a lockfile that references %s does not start npm, and the command is printed', async (_name, word) => {
  const { files, options } = await setUpProject();
  vi.stubEnv('PATH', '');
  const lockfile = { lockfileVersion: 3, packages: { 'node_modules/word': word } };
  const { diagnostics } = await install(createTemporaryDirectory({ ...files, 'package-lock.json': lockfile }), options);
  expect(diagnostics).toMatchObject([
    { code: 'packages-not-installed', message: expect.stringContaining(listInstalled(options)[0].folder) },
  ]);
});

test('development tools that no component loads are not installed', async () => {
  const { files, options } = await setUpProject();
  vi.stubEnv('PATH', '');
  const source = createTemporaryDirectory({
    ...files,
    'package.json': { devDependencies: { word: '1.0.0' } },
    'guard.cjs': '',
  });
  expect(await install(source, options)).toMatchObject({ ok: true, diagnostics: [] });
});
