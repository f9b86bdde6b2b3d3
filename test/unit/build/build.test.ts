// Ownership, drift, interruption and configuration of a build.
import fs from 'node:fs';
import path from 'node:path';
import * as fc from 'fast-check';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { build, convert, readPlugins, serializeIr, validate, watchBuild } from '../../../src/index.ts';
import { createTemporaryDirectory, readFiles, writeFiles } from '../../support/files.ts';
import { assertProperty } from '../../support/properties.ts';
import { buildPlugin, createSkill, GUARD, listErrorCodes, PLUGIN, readJson } from './support.ts';

const CONFIG = { targets: ['codebuddy', 'codex', 'opencode'] };
const NO_CHANGES = { added: [], changed: [], removed: [] };

afterEach(() => vi.restoreAllMocks());

it('leaves the source as every other command reads it', async () => {
  const directory = createTemporaryDirectory({ ...PLUGIN, ...GUARD, 'plugport.config.json': CONFIG });
  const readSource = async () => [await serializeIr(await readPlugins(directory)), await validate(directory)];
  const before = await readSource();
  await build(directory);
  expect(await readSource()).toEqual(before);
  expect((await validate(path.join(directory, 'plugport/codebuddy'))).plugins).toMatchObject([{ format: 'codebuddy' }]);
});

it('does not let a receipt hide a hook', async () => {
  const receipt = {
    receiptVersion: 1,
    owner: 'plugport-build-codex',
    format: 'codex',
    files: { 'hooks/hooks.json': '' },
  };
  const directory = createTemporaryDirectory({
    ...PLUGIN,
    ...GUARD,
    'plugport/.plugport/plugport-build-codex.json': receipt,
  });
  expect((await readPlugins(directory)).plugins[0].hooks).toHaveLength(1);
});

describe('ownership', () => {
  it('writes nothing over a hand-written or an edited manifest', async () => {
    const { directory, result, contents } = await buildPlugin(
      { '.codex-plugin/plugin.json': { name: 'mine' } },
      CONFIG,
    );
    expect(result.diagnostics).toContainEqual(
      expect.objectContaining({ code: 'output-conflict', file: '.codex-plugin/plugin.json' }),
    );
    expect(Object.keys(contents)).toHaveLength(Object.keys(PLUGIN).length + 2);
    await build(directory, { force: true });
    writeFiles(directory, { '.codex-plugin/plugin.json': { name: 'edited' } });
    expect(listErrorCodes(await build(directory))).toEqual(['output-conflict']);
    expect(readJson(directory, '.codex-plugin/plugin.json').name).toBe('edited');
  });

  it('gives up its package.json once the maintainer has changed it', async () => {
    const { directory } = await buildPlugin({}, CONFIG);
    const edited = { ...readJson(directory, 'package.json'), devDependencies: { prettier: '3' } };
    writeFiles(directory, { 'package.json': edited });
    for (const check of [true, false, true])
      expect(await build(directory, { check })).toMatchObject({ ok: true, files: NO_CHANGES });
    expect(readJson(directory, 'package.json')).toEqual(edited);
  });

  it('keeps other targets under --to, and removes one that the configuration no longer lists', async () => {
    const { directory } = await buildPlugin(GUARD, CONFIG);
    expect((await build(directory, { to: ['codex'] })).files).toEqual(NO_CHANGES);
    writeFiles(directory, { 'plugport.config.json': { targets: [] } });
    await build(directory);
    expect(
      Object.keys(readFiles(directory))
        .filter((file) => !(file in { ...PLUGIN, ...GUARD }))
        .sort(),
    ).toEqual([
      '.claude-plugin/marketplace.json',
      'plugport.config.json',
      'plugport/.plugport/plugport-build-claude.json',
    ]);
  });

  it('keeps the previous build while the source cannot be read', async () => {
    const { directory, contents } = await buildPlugin(GUARD, CONFIG);
    writeFiles(directory, { 'hooks/hooks.json': '{' });
    expect(await build(directory)).toMatchObject({ ok: false, written: false });
    expect(readFiles(directory)).toEqual({ ...contents, 'hooks/hooks.json': '{' });
  });

  it('is repaired by the next run after a failure at any write', async () => {
    const source = { ...PLUGIN, 'commands/plain.md': 'Do it.\n', 'plugport.config.json': { targets: ['codex'] } };
    const reference = createTemporaryDirectory(source);
    await build(reference);
    let fatalStep = 0;
    for (let hasFailed = true; hasFailed; fatalStep++) {
      const directory = createTemporaryDirectory(source);
      let step = 0;
      for (const call of ['writeFileSync', 'renameSync', 'rmSync', 'rmdirSync', 'mkdirSync']) {
        const real = fs[call];
        vi.spyOn(fs, call).mockImplementation((...args) => {
          if (String(args[0]).includes('lock-') || step++ < fatalStep) return real(...args);
          throw new Error('killed');
        });
      }
      hasFailed = await build(directory).then(
        () => false,
        () => true,
      );
      vi.restoreAllMocks();
      expect(listErrorCodes(await build(directory))).toEqual([]);
      expect(readFiles(directory)).toEqual(readFiles(reference));
    }
    expect(fatalStep).toBeGreaterThan(20);
  });
});

describe('--check', () => {
  it('passes after edits that change no generated file, a formatter run and a CRLF checkout', async () => {
    const { directory, contents } = await buildPlugin(GUARD, CONFIG);
    writeFiles(directory, {
      'README.md': '# More\n',
      'docs/new.md': 'new',
      'skills/charts/SKILL.md': contents['skills/charts/SKILL.md'].replaceAll('\n', '\r\n'),
    });
    for (const [file, text] of Object.entries(contents))
      if (file.endsWith('.json')) writeFiles(directory, { [file]: JSON.stringify(JSON.parse(text), null, '\t') });
    expect(await build(directory, { check: true })).toMatchObject({ ok: true, files: NO_CHANGES });
  });

  it('names the source file that changed, and writes nothing', async () => {
    const { directory } = await buildPlugin({}, { targets: ['codebuddy', 'codex'] });
    writeFiles(directory, { '.claude-plugin/plugin.json': { name: 'tides', version: '2.0.0' } });
    const before = readFiles(directory);
    const { diagnostics } = await build(directory, { check: true });
    expect(diagnostics.filter(({ severity }) => severity === 'error')).toMatchObject([
      {
        code: 'build-drift',
        file: '.claude-plugin/plugin.json',
        args: { files: ['.codebuddy-plugin/plugin.json', '.codex-plugin/plugin.json'] },
      },
    ]);
    expect(readFiles(directory)).toEqual(before);
  });
});

it('rebuilds when a file changes', async () => {
  const directory = createTemporaryDirectory({ ...PLUGIN, 'plugport.config.json': { targets: ['codex'] } });
  const controller = new AbortController();
  const added = [];
  for await (const { files } of watchBuild(directory, { signal: controller.signal })) {
    if (added.push(files.added) === 1) writeFiles(directory, { 'commands/plain.md': 'Do it.\n' });
    else controller.abort();
  }
  expect(added[1]).toEqual(['plugport/codex/skills/plain/SKILL.md']);
});

describe('configuration', () => {
  it('overrides the fields of a component for one host', async () => {
    const skills = { charts: { description: 'Only: here' } };
    const { directory, contents } = await buildPlugin(
      {},
      { ...CONFIG, overrides: { codex: { skills }, opencode: { skills } } },
    );
    expect(contents['plugport/codex/skills/charts/SKILL.md']).toContain('description: "Only: here"');
    expect(readJson(directory, 'plugport/opencode/plugport/tides/plugport.json').skills[0].description).toBe(
      'Only: here',
    );
    expect(readJson(directory, '.codebuddy-plugin/plugin.json')).not.toHaveProperty('skills');
  });

  it.each([
    [{}, 'targets-missing', 'No target'],
    [{ target: ['codex'] }, 'config-invalid', 'the key `target`'],
    [{ targets: ['codx'] }, 'config-invalid', '`targets[0]`'],
    [{ ...CONFIG, overrides: { codx: {} } }, 'config-invalid', 'codx'],
    [{ ...CONFIG, overrides: { codex: { skills: { chart: {} } } } }, 'config-invalid', 'it has `charts`'],
    [{ ...CONFIG, exclude: ['hooks/*.sh'] }, 'excluded-file-needed', '`hooks/guard.sh`'],
    [{ ...CONFIG, exclude: ['skills'] }, 'excluded-file-needed', '`skills/charts/SKILL.md`'],
  ])('rejects %j', async (config, code, text) => {
    const { result } = await buildPlugin(GUARD, config);
    expect(result.written).toBe(false);
    expect(result.diagnostics).toContainEqual(
      expect.objectContaining({ code, message: expect.stringContaining(text) }),
    );
  });

  it('applies `exclude` and --exclude to convert', async () => {
    const files = {
      'notes/a.md': 'a',
      'b.png': 'b',
      'skills/help/SKILL.md': createSkill('help', 'See [it](data.txt).'),
      'skills/help/data.txt': 'd',
    };
    const source = createTemporaryDirectory({
      ...PLUGIN,
      ...files,
      'plugport.config.json': { exclude: ['./notes/**'] },
    });
    const out = createTemporaryDirectory();
    await convert(source, { to: 'codebuddy', out, exclude: ['*.png'] });
    expect(Object.keys(files).filter((file) => file in readFiles(out))).toEqual([
      'skills/help/SKILL.md',
      'skills/help/data.txt',
    ]);
    expect(listErrorCodes(await convert(source, { to: 'codebuddy', out, exclude: ['*.txt'] }))).toEqual([
      'excluded-file-needed',
    ]);
  });

  it('returns a result for any configuration, and never changes the source', async () => {
    const value = fc.jsonValue({ maxDepth: 2 });
    const createRecord = (keys: string[], member: fc.Arbitrary<unknown>) =>
      fc.oneof({ weight: 9, arbitrary: fc.dictionary(fc.constantFrom(...keys), member, { maxKeys: 2 }) }, value);
    const fields = createRecord(['name', 'description', 'model', 'skills', 'hooks', 'plugins', '__proto__'], value);
    const hostOverrides = fc.record(
      {
        manifest: fields,
        marketplace: fields,
        skills: createRecord(['charts', 'constructor'], fields),
        selfContained: fc.boolean(),
      },
      { requiredKeys: [] },
    );
    const exclude = fc.array(fc.oneof(fc.constantFrom('[', '\\', '!', '**', '/', '../x', '*.md', 'a{'), fc.string()), {
      maxLength: 2,
    });
    const config = fc.record({ overrides: createRecord(CONFIG.targets, hostOverrides), exclude }, { requiredKeys: [] });
    const directory = createTemporaryDirectory(PLUGIN);
    const original = readFiles(directory);
    const property = fc.asyncProperty(config, async (keys) => {
      writeFiles(directory, { 'plugport.config.json': { ...CONFIG, ...keys } });
      const { written } = await build(directory);
      if (written) expect((await build(directory, { check: true })).files).toEqual(NO_CHANGES);
      expect(readFiles(directory)).toMatchObject(original);
    });
    await assertProperty(property, 30);
  });
});
