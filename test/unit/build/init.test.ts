import fs from 'node:fs';
import { expect, it } from 'vitest';
import { build, init, readPlugins } from '../../../src/index.ts';
import { createTemporaryDirectory, readFiles, writeFiles } from '../../support/files.ts';
import { createHooks, GUARD, listErrorCodes, PLUGIN, readJson } from './support.ts';

const MANIFEST = { name: 'tides', version: '0.9.0', skills: './skills/', interface: { displayName: 'Tides' } };
const MARKETPLACE = {
  name: 'tides-dev',
  plugins: [
    { name: 'tides', source: { source: 'url', url: './' }, category: 'Sea' },
    { name: 'other', source: './other' },
  ],
};

it('takes over hand-written manifests, and keeps what the source does not say', async () => {
  const directory = createTemporaryDirectory({
    ...PLUGIN,
    '.codex-plugin/plugin.json': MANIFEST,
    '.agents/plugins/marketplace.json': MARKETPLACE,
  });
  const { diagnostics, files } = await init(directory, { to: ['codex'] });
  expect(files.adopted).toEqual(['.codex-plugin/plugin.json', '.agents/plugins/marketplace.json']);
  expect(diagnostics.map(({ args }) => args.field)).toEqual(['version', 'skills']);
  expect(readJson(directory, '.codex-plugin/plugin.json')).toEqual(MANIFEST);
  expect((await init(directory)).files).toEqual({ written: [], moved: [], adopted: [] });

  expect((await build(directory)).ok).toBe(true);
  expect(readJson(directory, '.codex-plugin/plugin.json')).toEqual({
    name: 'tides',
    version: '1.0.0',
    interface: MANIFEST.interface,
  });
  expect(readJson(directory, '.agents/plugins/marketplace.json')).toEqual({
    name: 'tides-dev',
    plugins: [{ name: 'tides', source: './', category: 'Sea' }, MARKETPLACE.plugins[1]],
  });
});

it('keeps the files of a previous build when it takes over another manifest', async () => {
  const directory = createTemporaryDirectory({ ...PLUGIN, ...GUARD });
  await build(directory, { to: ['codebuddy'] });
  writeFiles(directory, { '.codex-plugin/plugin.json': MANIFEST });
  const before = readFiles(directory);
  await init(directory, { to: ['codebuddy', 'codex'], moveDefaults: false });
  expect(readFiles(directory)).toMatchObject(before);
  expect((await build(directory)).ok).toBe(true);
});

it('does not let the next build overwrite an edited file of the same host', async () => {
  const directory = createTemporaryDirectory({ ...PLUGIN, ...GUARD });
  await build(directory, { to: ['codebuddy'] });
  const edited = { 'plugport/codebuddy/hooks/guard.sh': 'edited' };
  writeFiles(directory, { ...edited, '.codebuddy-plugin/plugin.json': MANIFEST });
  fs.rmSync(`${directory}/hooks/hooks.json`);
  expect((await init(directory, { to: ['codebuddy'] })).files.adopted).toEqual(['.codebuddy-plugin/plugin.json']);
  await build(directory);
  expect(readFiles(directory)).toMatchObject(edited);
});

it('does not take over a manifest that an existing override contradicts', async () => {
  const directory = createTemporaryDirectory({
    ...PLUGIN,
    '.codex-plugin/plugin.json': MANIFEST,
    'plugport.config.json': { overrides: { codex: { manifest: { interface: { displayName: 'Other' } } } } },
  });
  expect((await init(directory, { to: ['codex'] })).files.adopted).toEqual([]);
  expect(listErrorCodes(await build(directory))).toEqual(['output-conflict']);
});

it('uses the marketplace of a plugin that lists itself by its repository', async () => {
  const plugins = [{ name: 'tides', source: { source: 'github', repo: 'a/b' }, category: 'sea' }];
  const directory = createTemporaryDirectory({
    ...PLUGIN,
    '.claude-plugin/marketplace.json': { name: 'harbor', owner: { name: 'Port' }, plugins },
  });
  await init(directory, { to: ['codebuddy'] });
  expect(readJson(directory, 'plugport.config.json')).not.toHaveProperty('overrides');
  const { targets } = await build(directory);
  expect(targets.map(({ installCommands }) => installCommands[1])).toEqual([
    'claude plugin install tides@harbor',
    'codebuddy plugin install tides@harbor',
  ]);
  expect(readJson(directory, '.codebuddy-plugin/marketplace.json').plugins).toEqual([{ ...plugins[0], source: './' }]);
});

it("adds to the repository's own files without changing what they have", async () => {
  const directory = createTemporaryDirectory({
    ...PLUGIN,
    'plugport.config.json': '{\n  // A comment\n  "ignore": ["docs"]\n}\n',
    'package.json': { name: 'tides', main: 'lib.js', files: ['lib.js'], devDependencies: { prettier: '3' } },
    'lib.js': '',
    '.gitattributes': '*.png binary',
  });
  await init(directory, { to: ['codex', 'opencode'], workflow: true });
  const contents = readFiles(directory);
  expect(contents['plugport.config.json']).toMatch(/A comment\n.*"ignore".*"targets": \["codex", "opencode"\]/s);
  expect(contents['.gitattributes']).toMatch(
    /^\*\.png binary\n.*\*\*\/\.codex-plugin\/plugin\.json linguist-generated\n/s,
  );
  expect(contents['.prettierignore']).toContain('plugport/\n');
  expect(contents['.github/workflows/plugport.yml']).toContain('build: true');
  expect(readJson(directory, 'package.json').exports).toMatchObject({
    '.': './lib.js',
    './server': './plugport/opencode/index.mjs',
  });
  expect((await build(directory)).diagnostics.map(({ code }) => code)).not.toContain('package-entry-missing');
});

it('moves the default hooks file, so that no host needs a copy', async () => {
  const directory = createTemporaryDirectory({ ...PLUGIN, ...GUARD, 'tests/run.sh': 'jq . hooks/hooks.json' });
  expect(await init(directory, { to: ['codebuddy', 'zcode'] })).toMatchObject({
    files: { moved: [{ from: 'hooks/hooks.json', to: 'hooks/claude-hooks.json' }] },
    diagnostics: [{ code: 'moved-file-mentioned', file: 'tests/run.sh' }],
  });
  expect((await readPlugins(directory)).plugins[0].hooks).toHaveLength(1);
  const { targets } = await build(directory);
  expect(targets.map(({ plugins }) => plugins[0].selfContained)).toEqual([false, false, false]);
});

it.each([
  ['no target would load it', {}, ['codex']],
  ['its hooks only start a session', { 'hooks/hooks.json': createHooks('SessionStart') }],
  ['a script reads it', { 'hooks/guard.sh': 'jq . "$(dirname "$0")/hooks.json"' }],
  ['it names modules', { 'hooks/hooks.json': { ...createHooks('PreToolUse'), modules: [] } }],
  ['a host that is not a target has a manifest', { '.codex-plugin/plugin.json': { name: 'tides' } }],
  ['Gemini CLI has a manifest', { 'gemini-extension.json': { name: 'tides', version: '1' } }, ['codebuddy', 'gemini']],
  [
    'another manifest names it',
    { '.codex-plugin/plugin.json': { name: 'tides', hooks: ['./hooks/hooks.json', './more.json'] } },
    ['codebuddy', 'codex'],
  ],
  [
    'the marketplace entry is the definition',
    { '.claude-plugin/marketplace.json': { name: 'm', plugins: [{ name: 'tides', source: './', strict: false }] } },
  ],
  ['the repository is already configured', { 'plugport.config.json': { targets: ['codex'] } }],
])('does not move the default hooks file if %s', async (_, files, to = ['codebuddy']) => {
  const directory = createTemporaryDirectory({ ...PLUGIN, ...GUARD, ...files });
  expect(await init(directory, { to })).toMatchObject({ ok: true, files: { moved: [] } });
});

it('moves no file with `moveDefaults: false`, and every default file with `true`', async () => {
  const directory = createTemporaryDirectory({ ...PLUGIN, ...GUARD, '.mcp.json': { mcpServers: {} } });
  const { files, movable } = await init(directory, { to: ['codebuddy'], moveDefaults: false });
  expect([files.moved, movable]).toEqual([[], ['hooks/hooks.json', '.mcp.json']]);
  expect((await init(directory, { moveDefaults: true })).files.moved.map(({ from }) => from)).toEqual(movable);
  expect(readJson(directory, '.claude-plugin/plugin.json')).toMatchObject({
    hooks: './hooks/claude-hooks.json',
    mcpServers: './claude-mcp.json',
  });
});

it('writes nothing if a hand-written manifest is not valid', async () => {
  const directory = createTemporaryDirectory({ ...PLUGIN, ...GUARD, '.codex-plugin/plugin.json': '{ "name": ' });
  const before = readFiles(directory);
  expect(await init(directory)).toMatchObject({ ok: false, diagnostics: [{ file: '.codex-plugin/plugin.json' }] });
  expect(readFiles(directory)).toEqual(before);
});
