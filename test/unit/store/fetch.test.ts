import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { fetchEntry, fetchSource } from '../../../src/store/fetch.ts';
import { describeSource, isSameOrigin, parseSource } from '../../../src/store/sources.ts';
import { createTemporaryDirectory, readFiles } from '../../support/files.ts';
import {
  toArchiveEntries,
  createPluginFiles,
  createRepository,
  serveRoutes,
  createTarball,
  createZip,
} from '../install/remotes.ts';

const createRefusalMatcher = (code: string, message = '') => ({
  diagnostic: { code, message: expect.stringContaining(message) },
});
afterEach(() => vi.unstubAllEnvs());

describe('source specifiers', () => {
  const cwd = createTemporaryDirectory({ 'plugins/a/x': '', 'odd@name/x': '' });
  test.each([
    ['owner/repo', { type: 'github', repo: 'owner/repo' }],
    ['owner/repo/a/b#feature/x', { type: 'github', repo: 'owner/repo', path: 'a/b', ref: 'feature/x' }],
    ['https://github.com/o/r/tree/v1/plugins/p', { type: 'github', repo: 'o/r', path: 'plugins/p', ref: 'v1' }],
    [
      'https://github.com/o/r/blob/v1/marketplace.json',
      { type: 'github', repo: 'o/r', path: 'marketplace.json', ref: 'v1' },
    ],
    ['git+https://h.test/o/r.git/sub#v1', { type: 'git', url: 'https://h.test/o/r.git', path: 'sub', ref: 'v1' }],
    ['git@h.test:o/r//sub', { type: 'git', url: 'git@h.test:o/r', path: 'sub' }],
    ['file:///srv/r', { type: 'git', url: 'file:///srv/r' }],
    ['npm:@scope/p@^1.2', { type: 'npm', package: '@scope/p', version: '^1.2' }],
    ['https://h.test/m.json?key=1', { type: 'catalogue', url: 'https://h.test/m.json?key=1' }],
    ['https://h.test/p.tar.gz', { type: 'archive', url: 'https://h.test/p.tar.gz' }],
    ['p@market', { type: 'marketplace', name: 'market', plugin: 'p' }],
  ])('%s is remote', (text, source) => expect(parseSource(text, cwd)).toEqual(source));

  test.each(['plugins/a', 'plugins/typo', 'odd@name', './owner/repo', 'typo', '../x', 'C:\\a\\b'])(
    '%s is local',
    (text) => expect(parseSource(text, cwd)).toEqual({ type: 'local', path: path.resolve(cwd, text) }),
  );

  test.each([
    ['o/r/p/#v2', true],
    ['https://github.com/o/r.git/p', true],
    ['git@github.com:o/r//p', true],
    ['ssh://git@github.com/o/r.git//./p', true],
    ['o/r', false],
    ['o/r2/p', false],
    ['https://h.test/o/r//p', false],
  ])('%s is the origin o/r/p: %s', (text, same) => {
    expect(isSameOrigin(parseSource(text, cwd), parseSource('o/r/p', cwd))).toBe(same);
  });

  test('credentials are never printed', () => {
    expect(describeSource(parseSource('https://me:secret@h.test/r.git#v1'))).toBe('https://***@h.test/r.git#v1');
    expect(describeSource(parseSource('https://h.test/p.zip?token=secret'))).toBe('https://h.test/p.zip?***');
  });
});

describe('git', () => {
  const home = createTemporaryDirectory();
  const repo = createRepository({ 'sub/file': 'one', 'sub/run.sh': '#!/bin/sh\n' });
  repo.git('tag', '-am', 'Release', 'v1');
  fs.symlinkSync(home, path.join(repo.folder, 'away'));
  const second = repo.commit({ 'sub/file': 'two' });

  test.each([
    ['the default branch', '', 'two', second],
    ['a branch', '#main', 'two', second],
    ['an annotated tag', '#v1', 'one', repo.first],
    ['a commit', `#${repo.first}`, 'one', repo.first],
    ['a short commit', `#${repo.first.slice(0, 8)}`, 'one', repo.first],
  ])('%s is fetched and pinned', async (_what, ref, text, commit) => {
    const { directory, pin } = await fetchSource(`${repo.url}//sub${ref}`, { home: createTemporaryDirectory() });
    expect([readFiles(directory).file, pin]).toEqual([text, commit]);
    expect(fs.statSync(path.join(directory, 'run.sh')).mode & 0o100).toBeTruthy();
    expect(fs.readdirSync(path.dirname(directory))).not.toContain('.git');
  });

  test('a manifest path resolves to its directory', async () => {
    const { url } = createRepository({ 'p/.claude-plugin/plugin.json': { name: 'p' } });
    const { directory } = await fetchSource(`${url}//p/.claude-plugin/plugin.json`, { home });
    expect(path.basename(directory)).toBe('p');
  });

  test('a pinned commit is read from the cache when the remote is unavailable', async () => {
    const gone = createRepository({ file: 'kept' });
    const lines = [];
    const options = { home, onProgress: (line) => lines.push(line) };
    await fetchSource(gone.url, options);
    fs.rmSync(gone.folder, { recursive: true });
    const { directory } = await fetchEntry({ type: 'git', url: gone.url, ref: 'main', sha: gone.first }, options);
    expect(readFiles(directory)).toEqual({ file: 'kept' });
    expect(lines).toEqual([`Fetching ${gone.url}`]);
  });

  test("GitHub shorthand follows the user's git settings, but not the repository of a running git hook", async () => {
    const mirror = createTemporaryDirectory();
    fs.symlinkSync(repo.folder, path.join(mirror, 'repo.git'));
    vi.stubEnv('GIT_CONFIG_COUNT', '1');
    vi.stubEnv('GIT_CONFIG_KEY_0', `url.file://${mirror}/.insteadOf`);
    vi.stubEnv('GIT_CONFIG_VALUE_0', 'https://github.com/owner/');
    vi.stubEnv('GIT_INDEX_FILE', path.join(mirror, 'index'));
    expect(readFiles((await fetchSource('owner/repo/sub#v1', { home })).directory).file).toBe('one');
    expect(fs.readdirSync(mirror)).toEqual(['repo.git']);
  });

  test.each([
    ['#nope', createRefusalMatcher('fetch-failed', 'nope')],
    ['//missing', createRefusalMatcher('remote-invalid', 'no directory')],
    ['//../..', createRefusalMatcher('remote-invalid', 'outside')],
    ['//away', createRefusalMatcher('remote-invalid', 'no directory')],
  ])('%s is rejected', (suffix, expected) =>
    expect(fetchSource(repo.url + suffix, { home })).rejects.toMatchObject(expected),
  );

  test.each([
    { type: 'git', url: '--upload-pack=true' },
    { type: 'git', url: 'ext::true' },
    { type: 'git', url: 'ssh://-oProxyCommand=true/x' },
    { type: 'git', url: repo.url, ref: '--upload-pack=true' },
    { type: 'git', url: repo.url, ref: 'main:refs/heads/x' },
    { type: 'git', url: repo.url, sha: '../../x' },
    { type: 'github', repo: '-c/x' },
    { type: 'npm', package: '--version' },
    { type: 'npm', package: '../directory' },
    { type: 'npm', package: 'p', version: `git+${repo.url}` },
    { type: 'npm', package: 'p', version: '.' },
    { type: 'npm', package: 'p', registry: '--force' },
    { type: 'npm', package: 'p', registry: 'http://127.0.0.1/\0' },
    { type: 'archive', url: `${repo.url}/a.zip` },
    { type: 'other', format: 'claude', value: { source: 'command', command: 'true' } },
  ])('%j starts no program', async (source) => {
    vi.stubEnv('PATH', '');
    await expect(fetchEntry(source, { home })).rejects.toMatchObject(createRefusalMatcher('remote-invalid'));
  });

  test('a malformed URL is rejected', async () => {
    const url = `${repo.url}/${'a'.repeat(1 << 20)}`;
    await expect(fetchEntry({ type: 'git', url }, { home })).rejects.toMatchObject(
      createRefusalMatcher('remote-invalid', '8192'),
    );
  });

  test('a missing git is reported', async () => {
    vi.stubEnv('PATH', home);
    await expect(fetchSource(repo.url, { home })).rejects.toMatchObject(
      createRefusalMatcher('fetch-failed', 'git is not installed'),
    );
  });
});

describe.each([
  ['p.tgz', createTarball],
  ['p.zip', createZip],
])('the archive %s', (name, pack) => {
  const fetchArchive = async (bytes: Buffer, home: string, sha256?: string) => {
    const { url } = await serveRoutes({ [`/${name}`]: bytes });
    return fetchEntry({ type: 'archive', url: `${url}/${name}`, sha256 }, { home });
  };

  test("keeps its root directory for an entry's path", async () => {
    const { url } = await serveRoutes({ [`/${name}`]: pack(toArchiveEntries({ 'a/b': 'b' }, 'p-1/')) });
    const home = createTemporaryDirectory();
    const readFetchedFiles = async (path?: string) =>
      readFiles((await fetchEntry({ type: 'archive', url: `${url}/${name}`, path }, { home })).directory);
    expect([await readFetchedFiles(), await readFetchedFiles('p-1/a')]).toEqual([{ 'a/b': 'b' }, { b: 'b' }]);
  });

  test('omits the AppleDouble files that macOS adds for each entry', async () => {
    const files = { '._kit': 'x', '.DS_Store': 'x', '__MACOSX/._kit': 'x', 'kit/._a.md': 'x', 'kit/a.md': 'a' };
    expect(
      readFiles((await fetchArchive(pack(toArchiveEntries(files)), createTemporaryDirectory())).directory),
    ).toEqual({
      'a.md': 'a',
    });
  });

  test('keeps its only directory with `stripRoot: false`', async () => {
    const { url } = await serveRoutes({ [`/${name}`]: pack(toArchiveEntries({ 'lib/a': 'a' })) });
    const { directory } = await fetchEntry(
      { type: 'archive', url: `${url}/${name}`, stripRoot: false },
      { home: createTemporaryDirectory() },
    );
    expect(readFiles(directory)).toEqual({ 'lib/a': 'a' });
  });

  test('has its root directory stripped, and keeps modes and symlinks', async () => {
    const bytes = pack([
      ...toArchiveEntries({ 'run.sh': '#!/bin/sh', 'a/b': 'b' }, 'p-1/'),
      { path: 'p-1/link', link: 'a/b' },
    ]);
    const sha256 = createHash('sha256').update(bytes).digest('hex');
    const { directory, pin } = await fetchArchive(bytes, createTemporaryDirectory(), sha256.toUpperCase());
    expect([pin, fs.readFileSync(path.join(directory, 'link'), 'utf8')]).toEqual([sha256, 'b']);
    expect(fs.statSync(path.join(directory, 'run.sh')).mode & 0o100).toBeTruthy();
  });

  test.each([
    ['a path that climbs', () => [{ path: '../../../../escaped', text: 'x' }]],
    ['an absolute path', (outside) => [{ path: `${outside}/escaped`, text: 'x' }]],
    [
      'a path through a link',
      (outside) => [
        { path: 'out', link: outside },
        { path: 'out/escaped', text: 'x' },
      ],
    ],
    ['a size past the limit', () => [{ path: 'huge', size: 2 ** 31 }]],
  ])('is rejected for %s, and nothing is cached', async (_what, entries) => {
    const outside = createTemporaryDirectory();
    const fetching = fetchArchive(pack(entries(outside)), path.join(outside, 'home'));
    await expect(fetching).rejects.toMatchObject(createRefusalMatcher('archive-refused'));
    expect(readFiles(outside)).toEqual({});
  });

  test('is rejected when truncated or when its hash differs', async () => {
    const bytes = pack(toArchiveEntries(createPluginFiles('p')));
    await expect(fetchArchive(bytes.subarray(0, 90), createTemporaryDirectory())).rejects.toMatchObject(
      createRefusalMatcher('archive-refused'),
    );
    await expect(fetchArchive(bytes, createTemporaryDirectory(), '0'.repeat(64))).rejects.toMatchObject(
      createRefusalMatcher('archive-refused', 'SHA-256'),
    );
  });
});

test('an HTTP error is reported', async () => {
  const { url } = await serveRoutes({});
  await expect(fetchSource(`${url}/m.json`, { home: createTemporaryDirectory() })).rejects.toMatchObject(
    createRefusalMatcher('fetch-failed', '404'),
  );
});

test('an npm package is resolved and unpacked, and none of its scripts run', async () => {
  const home = createTemporaryDirectory();
  const touch = `touch ${home}/ran`;
  const manifest = { name: '@s/p', version: '1.2.0', scripts: { prepare: touch, prepack: touch, postinstall: touch } };
  const routes = {
    '/p.tgz': createTarball(toArchiveEntries({ ...createPluginFiles('p'), 'package.json': manifest }, 'package/')),
  };
  const { url } = await serveRoutes(routes);
  const versions = { '1.2.0': { ...manifest, dist: { tarball: `${url}/p.tgz` } } };
  routes['/@s%2fp'] = { name: '@s/p', 'dist-tags': { latest: '1.2.0' }, versions };
  vi.stubEnv('npm_config_cache', path.join(home, 'npm'));
  vi.stubEnv('npm_config_update_notifier', 'false');
  const { directory, pin } = await fetchEntry({ type: 'npm', package: '@s/p', version: '^1', registry: url }, { home });
  expect([pin, fs.readdirSync(directory)]).toEqual(['1.2.0', ['.claude-plugin', 'commands', 'package.json']]);
  expect(fs.existsSync(path.join(home, 'ran'))).toBe(false);
});
