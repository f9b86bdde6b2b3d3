import { beforeEach, describe, expect, test } from 'vitest';
import { addMarketplace, install, listInstalled, uninstall, update, validate } from '../../../src/index.ts';
import { createRuntime } from '../../../src/runtime.ts';
import { createTemporaryDirectory, readFiles, type Files } from '../../support/files.ts';
import { createMarketplaceManifest, createPluginFiles, createRepository } from './remotes.ts';

let options: { home: string; trust: boolean };
beforeEach(() => {
  options = { home: createTemporaryDirectory(), trust: true };
});
const listCodes = ({ diagnostics }) => diagnostics.map(({ code }) => code);
const listVersions = () => Object.fromEntries(listInstalled(options).map(({ name, version }) => [name, version]));
const requireLib = (version: string) => ({ dependencies: [{ name: 'lib', version }] });

function createMarketplace(manifests: Record<string, object>, fields: object = {}): Files {
  const plugins = Object.keys(manifests).map((name) => ({ name, source: `./${name}` }));
  return Object.assign(
    { '.claude-plugin/marketplace.json': { name: 'm', owner: { name: 'Tests' }, plugins, ...fields } },
    ...Object.entries(manifests).map(([name, manifest]) => createPluginFiles(name, manifest, `${name}/`)),
  );
}

test.each([
  ['2.1.0', '^2.0.0', true],
  ['2.0', '^2.0.0', true],
  ['2.1.0-beta.1', '^2.1.0-0', true],
  ['2.1.0-beta.1', '^2.0.0', false],
  ['1.0', '^2.0.0', false],
  [undefined, '*', false],
  ['2.1.0', 'latest', false],
])('version %s satisfies %s: %s, in the runtime, install and validate', async (version, range, expected) => {
  const source = createTemporaryDirectory(createMarketplace({ lib: { version }, app: requireLib(range) }));
  const runtime = await createRuntime({ plugins: [`${source}/lib`, `${source}/app`], home: options.home });
  const { state } = runtime.plugins.find(({ name }) => name === 'app');
  await runtime.close();
  const isValid = !listCodes(await validate(source)).some((code) => /^(?:dependency-version|field-type)$/.test(code));
  const { ok } = await install(source, { ...options, plugins: ['app'] });
  expect([state, ok, isValid]).toEqual([expected ? 'active' : 'blocked', expected, expected]);
});

describe('a range is resolved from release tags', () => {
  /** Commits and tags each version of `lib`, and then commits 3.0.0 without a tag. */
  function releaseVersions(repo: ReturnType<typeof createRepository>, versions: string[], directory = 'lib/') {
    const commits = versions.map((version) => {
      const commit = repo.commit({
        ...createPluginFiles('lib', { version }, directory),
        [`${directory}release`]: version,
      });
      repo.git('tag', '-am', 'Release', `lib--v${version}`);
      return commit;
    });
    repo.commit(createPluginFiles('lib', { version: '3.0.0' }, directory));
    return commits;
  }

  test.each(['url', 'folder'] as const)('of a marketplace that was added by its %s', async (form) => {
    const market = createRepository(createMarketplace({ lib: {}, app: requireLib('^2.0.0') }));
    const commits = releaseVersions(market, ['2.9.0', '2.10.0', '2.11.0-beta.1']);
    await addMarketplace(market[form], options);
    expect(listCodes(await install('app@m', options))).toEqual([]);
    const [lib] = listInstalled(options);
    expect([lib.id, lib.version, lib.pin, readFiles(lib.folder).release]).toEqual([
      'lib@m',
      '2.10.0',
      commits[1],
      '2.10.0',
    ]);

    expect((await update(undefined, options)).plugins.map(({ action }) => action)).toEqual(['unchanged', 'unchanged']);
    releaseVersions(market, ['2.12.0']);
    await update('lib', options);
    expect(listVersions().lib).toBe('2.12.0');
    await uninstall('app', options);
    await update('lib', options);
    expect(listVersions().lib).toBe('3.0.0');
  });

  test("of a remote entry's own repository, where the tag's version overrides the manifest's", async () => {
    const lib = createRepository(createPluginFiles('lib'));
    lib.git('tag', 'lib--v2.0.0');
    releaseVersions(lib, [], '');
    const entries = [
      { name: 'app', source: './app' },
      { name: 'lib', source: { source: 'url', url: lib.url } },
    ];
    const reviews = [];
    const source = createTemporaryDirectory({
      ...createMarketplaceManifest('m', entries),
      ...createPluginFiles('app', requireLib('^2'), 'app/'),
    });
    await install(source, { ...options, trust: (asked) => reviews.push(...asked) > 0 });
    expect(listVersions()).toEqual({ lib: '2.0.0', app: '1.0.0' });
    expect(reviews[0]).toMatchObject({ source: `${lib.url}#lib--v2.0.0`, pin: lib.first });
  });

  test('for all dependants at once, and a conflicting range installs nothing', async () => {
    const manifests = { lib: {}, a: requireLib('^2'), b: requireLib('<2.2'), c: requireLib('^3') };
    const market = createRepository(createMarketplace(manifests));
    releaseVersions(market, ['2.1.0', '2.2.0']);
    await install(market.url, { ...options, plugins: ['lib', 'a', 'b'] });
    const expected = { lib: '2.1.0', a: '1.0.0', b: '1.0.0' };
    expect(listVersions()).toEqual(expected);
    const result = await install(market.url, { ...options, plugins: ['c'] });
    expect([listCodes(result), listVersions()]).toEqual([['dependency-held'], expected]);
  });
});

describe('a dependency from another marketplace', () => {
  const createDependency = (id: string) => ({ dependencies: [id] });
  const addTestMarketplace = (
    name: string,
    manifests: Record<string, object>,
    allowCrossMarketplaceDependenciesOn?: string[],
  ) =>
    addMarketplace(
      createTemporaryDirectory(createMarketplace(manifests, { name, allowCrossMarketplaceDependenciesOn })),
      options,
    );

  test('is not installed without the allowlist, but is used once the user has installed it', async () => {
    await addTestMarketplace('m', { app: createDependency('lib@shared') });
    await addTestMarketplace('shared', { lib: {} });
    expect(await install('app@m', options)).toMatchObject({
      plugins: [],
      diagnostics: [{ message: expect.stringContaining('allowCrossMarketplaceDependenciesOn') }],
    });
    await install('lib@shared', options);
    expect((await install('app@m', options)).ok).toBe(true);
  });

  test("is allowed only by the selected plugin's marketplace", async () => {
    await addTestMarketplace('m', { app: createDependency('lib@shared') }, ['shared']);
    await addTestMarketplace('shared', { lib: createDependency('base@third') }, ['third']);
    await addTestMarketplace('third', { base: {} });
    expect(listCodes(await install('app@m', options))).toEqual(['dependency-unavailable']);
    expect((await install('lib@shared', options)).plugins.map(({ id }) => id)).toEqual(['base@third', 'lib@shared']);
  });
});
