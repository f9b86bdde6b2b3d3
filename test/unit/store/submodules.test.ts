import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { addMarketplace, convert, install, listInstalled } from '../../../src/index.ts';
import { fetchSource } from '../../../src/store/fetch.ts';
import { resolveSubmoduleUrl } from '../../../src/store/submodules.ts';
import { createTemporaryDirectory, readFiles } from '../../support/files.ts';
import { createMarketplaceManifest, createPluginFiles, createRepository, serveRepository } from '../install/remotes.ts';

type Repository = ReturnType<typeof createRepository>;

const SKILL = { 'SKILL.md': '---\nname: borrowed\ndescription: From a submodule\n---\nPinned text.\n' };

/** Records `child` at its current commit as a submodule, without cloning it. */
function addSubmodule(parent: Repository, submodulePath: string, child: Repository, settings: object = {}) {
  for (const [key, value] of Object.entries({ path: submodulePath, url: child.url, ...settings }))
    parent.git('config', '-f', '.gitmodules', `submodule.${submodulePath}.${key}`, value);
  parent.git('add', '.gitmodules');
  parent.git('update-index', '--add', '--cacheinfo', `160000,${child.git('rev-parse', 'HEAD')},${submodulePath}`);
  parent.git('commit', '-qm', 'Add a submodule');
}

const listFiles = async (source: string, home = createTemporaryDirectory()) =>
  Object.keys(readFiles((await fetchSource(source, { home })).directory));

test('a skill in a submodule is converted at its recorded commit', async () => {
  const [plugin, skill] = [createRepository(createPluginFiles('p')), createRepository(SKILL)];
  addSubmodule(plugin, 'skills/borrowed', skill, { url: `../${path.basename(skill.folder)}` });
  skill.commit({ 'SKILL.md': 'A later commit.' });
  const out = createTemporaryDirectory();
  const { ok, plugins } = await convert(plugin.url, { to: 'claude', out, home: createTemporaryDirectory() });
  expect([ok, plugins[0].components.map(({ kind }) => kind)]).toEqual([true, ['command', 'skill']]);
  expect(readFiles(out)['skills/borrowed/SKILL.md']).toContain('Pinned text.');
});

test('nested submodules are fetched, and the cached commit needs no remote', async () => {
  const [plugin, outer, inner] = [createPluginFiles('p'), { a: 'a' }, { b: 'b' }].map(createRepository);
  addSubmodule(outer, 'inner', inner);
  addSubmodule(plugin, 'vendor/outer', outer);
  const [home, source] = [createTemporaryDirectory(), `${plugin.url}#${plugin.git('rev-parse', 'HEAD')}`];
  expect(await listFiles(source, home)).toContain('vendor/outer/inner/b');
  for (const { folder } of [plugin, outer, inner]) fs.rmSync(folder, { recursive: true });
  expect(await listFiles(source, home)).toContain('vendor/outer/inner/b');
});

test('a plugin with an unreachable submodule is not installed, unless the submodule has `update = none`', async () => {
  const [plugin, child] = [createRepository(createPluginFiles('p')), createRepository(SKILL)];
  addSubmodule(plugin, 'vendor/guard', child);
  fs.rmSync(child.folder, { recursive: true });
  const options = { home: createTemporaryDirectory(), trust: true };
  expect(await install(plugin.url, options)).toMatchObject({
    plugins: [],
    diagnostics: [{ code: 'fetch-failed', message: expect.stringContaining('`vendor/guard`') }],
  });
  plugin.git('config', '-f', '.gitmodules', 'submodule.vendor/guard.update', 'none');
  plugin.git('commit', '-qm', 'Skip the submodule', '.gitmodules');
  expect((await install(plugin.url, options)).ok).toBe(true);
});

test('a remote repository cannot reference a local one as a submodule', async () => {
  const [plugin, child] = [createRepository(createPluginFiles('p')), createRepository(SKILL)];
  addSubmodule(plugin, 'skills/borrowed', child);
  await expect(listFiles(`${await serveRepository(plugin)}#${plugin.git('rev-parse', 'HEAD')}`)).rejects.toMatchObject({
    diagnostic: { message: expect.stringContaining('not that of a remote repository') },
  });
});

describe('in a marketplace', () => {
  const child = createRepository({ ...createPluginFiles('whole'), ...SKILL });

  test('only the submodules with plugin files are fetched', async () => {
    const entries = ['a', 'whole'].map((name) => ({ name, source: `./plugins/${name}` }));
    const market = createRepository({
      ...createMarketplaceManifest('m', entries),
      ...createPluginFiles('a', {}, 'plugins/a/'),
    });
    fs.symlinkSync('../../shared/SKILL.md', path.join(market.folder, 'plugins/a/linked.md'));
    market.commit({});
    for (const each of ['plugins/a/lib', 'plugins/whole', 'shared', 'site']) addSubmodule(market, each, child);
    const home = createTemporaryDirectory();
    expect((await listFiles(market.url, home)).filter((file) => file.endsWith('SKILL.md'))).toEqual([
      'plugins/a/lib/SKILL.md',
      'plugins/whole/SKILL.md',
      'shared/SKILL.md',
    ]);
    expect(await listFiles(`${market.url}//site/commands`, home)).toEqual(['hello.md']);
  });

  test('a plugin at the root gets the submodules in a component directory or referenced in a file', async () => {
    const market = createRepository({
      ...createMarketplaceManifest('m', [{ name: 'p', source: './' }]),
      'run.sh': 'vendor/tool/run',
    });
    for (const each of ['skills/borrowed', 'vendor/tool', 'vendor/unused']) addSubmodule(market, each, child);
    expect((await listFiles(market.url)).filter((file) => file.endsWith('SKILL.md'))).toEqual([
      'skills/borrowed/SKILL.md',
      'vendor/tool/SKILL.md',
    ]);
  });

  test('a checkout that an earlier release cached without submodules is fetched again', async () => {
    const market = createRepository({
      ...createMarketplaceManifest('m', [{ name: 'a', source: './a' }]),
      ...createPluginFiles('a', {}, 'a/'),
    });
    addSubmodule(market, 'a/lib', child);
    const home = createTemporaryDirectory();
    await addMarketplace(market.url, { home });
    const stateFile = path.join(home, 'state/store.json');
    fs.writeFileSync(stateFile, fs.readFileSync(stateFile, 'utf8').replace('git-submodules', 'git'));
    fs.rmSync(path.join(home, 'cache/git'), { recursive: true });
    fs.renameSync(path.join(home, 'cache/git-submodules'), path.join(home, 'cache/git'));
    const [{ folder }] = JSON.parse(fs.readFileSync(stateFile, 'utf8')).marketplaces;
    fs.rmSync(path.join(folder, 'a/lib'), { recursive: true });
    await install('a@m', { home, trust: true });
    expect(readFiles(listInstalled({ home })[0].folder)).toHaveProperty(['lib/SKILL.md']);
  });
});

test.each([
  ['../b.git', 'https://h.test/o/a.git', 'https://h.test/o/b.git'],
  ['../../x/b', 'git@h.test:o/a', 'git@h.test:x/b'],
  ['./b', 'https://h.test/o/a/', 'https://h.test/o/a/b'],
  ['https://other.test/b', 'https://h.test/o/a', 'https://other.test/b'],
])('the submodule URL %s of %s is %s', (url, parentUrl, expected) =>
  expect(resolveSubmoduleUrl(url, parentUrl)).toBe(expected),
);
