import path from 'node:path';
import { expect, test } from 'vitest';
import { addMarketplace, install, sync, uninstall } from '../../../../src/index.ts';
import { setJsonValue } from '../../../../src/syntax/edit-json.ts';
import { createTemporaryDirectory } from '../../../support/files.ts';
import { createPluginFiles, createRepository, serveRepository } from '../remotes.ts';
import { CONFIG, createClone, createMarketplaceFiles, listErrorCodes, LOCKFILE, useStubHosts } from './team.ts';

useStubHosts();

test('install --save declares the plugin, its marketplace and the host; uninstall --save removes its dependency too', async () => {
  const remote = createRepository(createMarketplaceFiles('one'));
  const lead = createClone();
  await addMarketplace(`${remote.url}#main`, lead.options);
  await install('app@team', { ...lead.options, to: 'opencode', save: true });
  expect(JSON.parse(lead.readText(CONFIG))).toEqual({
    hosts: ['opencode'],
    marketplaces: { team: `${remote.url}#main` },
    plugins: { app: 'app@team' },
  });
  const clone = createClone(lead.readCommittedFiles());
  await sync({ ...clone.options, frozen: true });
  expect(clone.listInstalls()).toEqual(['app opencode one', 'base opencode one']);

  expect(listErrorCodes(await uninstall('base', { ...lead.options, save: true }))).toEqual(['not-declared']);
  await uninstall('app@team', { ...lead.options, save: true });
  expect([lead.listInstalls(), lead.readLock(), JSON.parse(lead.readText(CONFIG)).plugins]).toEqual([
    [],
    {},
    undefined,
  ]);
});

test('saving and removing a plugin restores the configuration byte for byte, and no password is written', async () => {
  const url = await serveRepository(createRepository(createPluginFiles('p')), 'p.git');
  const original = '\uFEFF{\r\n\t// Ours\r\n\t"plugins": {\r\n\t\t"own": "./own" // Local\r\n\t}\r\n}\r\n';
  const lead = createClone({ [CONFIG]: original, ...createPluginFiles('own', {}, 'own/') });
  await install(url.replace('//', '//ada:secret-word@'), { ...lead.options, save: true });
  expect(lead.readText(CONFIG)).toBe(original.replace(' // Local', `, // Local\r\n\t\t"p": "${url}"`));
  expect(lead.readText(LOCKFILE)).not.toContain('secret-word');
  await uninstall('p', { ...lead.options, save: true });
  expect(lead.readText(CONFIG)).toBe(original);
});

test('a local plugin is saved by a relative path, unless it is outside the repository or is not trusted', async () => {
  const lead = createClone(createPluginFiles('own', {}, 'own/'));
  const options = { ...lead.options, save: true };
  const outside = createTemporaryDirectory(createPluginFiles('p'));
  expect(listErrorCodes(await install(outside, options))).toEqual(['source-not-lockable']);
  const inside = path.join(lead.project, 'own');
  expect(listErrorCodes(await install(inside, { ...options, trust: false }))).toEqual(['trust-required']);
  expect(lead.listUnignoredFiles()).not.toContain(CONFIG);
  await install(inside, options);
  expect(lead.readText(CONFIG)).toBe('{\n  "plugins": {\n    "own": "./own"\n  }\n}\n');
});

test('uninstall --save removes the flag of a plugin that settings declare', async () => {
  const remote = createRepository(createMarketplaceFiles('one'));
  const settings = {
    extraKnownMarketplaces: { team: { source: remote.url } },
    enabledPlugins: { 'app@team': true, 'extra@team': true },
  };
  const lead = createClone({ '.claude/settings.json': settings });
  await uninstall('app', { ...lead.options, save: true });
  expect(JSON.parse(lead.readText('.claude/settings.json')).enabledPlugins).toEqual({ 'extra@team': true });
  expect(lead.listInstalls()).toEqual(['extra store one']);
});

test.each([
  ['{ "a": [1], "b": { "c": 1 } }', ['b', 'd'], '{ "a": [1], "b": { "c": 1, "d": 2 } }'],
  ['{ "a": [1] }', ['a', -1], '{ "a": [1, 2] }'],
  ['{ "a": [] }', ['a', -1], '{ "a": [2] }'],
  ['{ "a": 1 /* x */ }', ['a'], '{ "a": 2 /* x */ }'],
  ['{\n    "a": 1,\n}', ['b'], '{\n    "a": 1,\n    "b": 2,\n}'],
  ['{\n  "a": 1 // x, y\n}', ['b', -1], '{\n  "a": 1, // x, y\n  "b": [2]\n}'],
  ['{\n\t"a": { // x\n\t}\n}', ['a', 'b'], '{\n\t"a": { // x\n\t\t"b": 2\n\t}\n}'],
  ['', ['a', 'b'], '{\n  "a": {\n    "b": 2\n  }\n}\n'],
] as const)('setJsonValue keeps the formatting of %j', (text, keys, expected) => {
  expect(setJsonValue(text, keys, 2)).toBe(expected);
});
