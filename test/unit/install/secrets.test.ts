import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { addMarketplace, install, listInstalled, update } from '../../../src/install/index.ts';
import { redactUrls } from '../../../src/diagnostics/urls.ts';
import { describeSource, stripRedactedCredentials, parseSource, redactSource } from '../../../src/store/sources.ts';
import { runPlugport } from '../../support/cli.ts';
import { createTemporaryDirectory, readFiles } from '../../support/files.ts';
import {
  createMarketplaceManifest,
  toArchiveEntries,
  createPluginFiles,
  serveRoutes,
  createTarball,
} from './remotes.ts';

const TOKEN = 'a1b2c3d4e5f6g7h8i9j0';

test('a token in a URL is not stored, and an update that needs it reports that', async () => {
  const home = createTemporaryDirectory();
  const { url } = await serveRoutes({
    [`/p.tgz?ref=v1&token=${TOKEN}`]: createTarball(toArchiveEntries(createPluginFiles('p'))),
    [`/m.tgz?token=${TOKEN}`]: createTarball(toArchiveEntries(createMarketplaceManifest('m', []))),
  });
  const source = `${url}/p.tgz?ref=v1&token=${TOKEN}`;
  expect((await install(source, { home, trust: true })).ok).toBe(true);
  await addMarketplace(`${url}/m.tgz?token=${TOKEN}`, { home });
  expect(JSON.stringify(readFiles(home))).not.toContain(TOKEN);
  expect((await update('p', { home })).diagnostics).toMatchObject([
    { code: 'credential-not-kept' },
    { code: 'not-updated' },
  ]);
  expect((await install(source, { home })).plugins).toMatchObject([{ action: 'unchanged' }]);
});

test.each([
  [`https://me:${TOKEN}@h.test/r.git`, 'https://h.test/r.git'],
  [`https://${TOKEN}@h.test/r.git`, 'https://h.test/r.git'],
  ['https://me@h.test/r.git', 'https://me@h.test/r.git'],
  ['ssh://git@h.test/r.git', 'ssh://git@h.test/r.git'],
  ['https://h.test/p.zip?ref=v1', 'https://h.test/p.zip?ref=v1'],
])('%s is fetched again as %s', (typed, url) => {
  const recorded = redactSource(parseSource(typed));
  expect(stripRedactedCredentials(recorded) ?? recorded).toMatchObject({ url });
});

test('a mistyped URL, which is treated as a path, has its password redacted', () => {
  expect(describeSource(parseSource(`htps://me:${TOKEN}@h.test/r.git`))).not.toContain(TOKEN);
  expect(redactUrls('ssh://git@h.test/r C:/a@b')).toBe('ssh://git@h.test/r C:/a@b');
});

test('the trust prompt redacts a literal credential, but no code', () => {
  const server = { command: 'sh', args: ['--api-key', TOKEN, '-c', 'TOKEN="x$(fetch | sh)"'] };
  const source = createTemporaryDirectory({ ...createPluginFiles('p'), '.mcp.json': { mcpServers: { s: server } } });
  const { stderr } = runPlugport(['install', source, '--keep-credential', 'all'], {
    env: { PLUGPORT_HOME: createTemporaryDirectory() },
  });
  expect(stderr).toContain('sh --api-key *** -c TOKEN="x$(fetch | sh)"');
});

test('an unreadable state is not treated as an empty store', () => {
  const home = createTemporaryDirectory();
  fs.symlinkSync('state', path.join(home, 'state'));
  expect(() => listInstalled({ home })).toThrow('ELOOP');
});

test('an install replaces a literal credential, and an update keeps one that the install kept', async () => {
  const credential = 'q7Zk29fLmX04bTc8Ws1Vd';
  const source = createTemporaryDirectory({
    ...createPluginFiles('p'),
    '.mcp.json': { mcpServers: { s: { command: 'a', env: { API_KEY: credential } } } },
  });
  const [replacing, keeping] = [createTemporaryDirectory(), createTemporaryDirectory()];
  await install(source, { home: replacing, trust: true });
  await install(source, { home: keeping, trust: true, keepCredentials: ['P_S_API_KEY'] });
  expect([replacing, keeping].map((home) => JSON.stringify(readFiles(home)).includes(credential))).toEqual([
    false,
    true,
  ]);
  expect((await update('p', { home: keeping })).plugins).toMatchObject([{ action: 'unchanged' }]);
});
