import fs from 'node:fs';
import path from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { checkPathPortability } from '../../../src/files/portable-paths.ts';
import { writeOutput } from '../../../src/files/writer.ts';
import { createTextFile } from '../../../src/ir/plan.ts';
import { createTemporaryDirectory, readFiles, writeFiles } from '../../support/files.ts';

const createOwner = (name, files) => ({
  name,
  format: 'opencode',
  files: Object.entries(files).map(([file, text]) => ({ ...createTextFile(file, text), shared: file === 'bridge' })),
});
const writeOwners = (out, owners, options?) => writeOutput(out, [{ root: '', owners }], options);
const readOutputFiles = (out) =>
  Object.fromEntries(Object.entries(readFiles(out)).filter(([file]) => !file.startsWith('.plugport')));

afterEach(() => vi.restoreAllMocks());

describe('the writer', () => {
  it('updates and prunes only its own plugin, and is idempotent', async () => {
    const out = createTemporaryDirectory({ mine: 'user' });
    await writeOwners(out, [createOwner('a', { 'a/1': '1', 'a/old/2': '2' }), createOwner('b', { b: 'b' })]);
    await writeOwners(out, [createOwner('a', { 'a/1': 'new', 'a/old': 'now a file' })]);
    expect(readOutputFiles(out)).toEqual({ mine: 'user', 'a/1': 'new', 'a/old': 'now a file', b: 'b' });
    expect(await writeOwners(out, [createOwner('b', { b: 'b' })])).toEqual({ files: [], receipts: [], conflicts: [] });
  });

  it('keeps a shared file until its last owner is removed', async () => {
    const out = createTemporaryDirectory();
    await writeOwners(out, [createOwner('a', { bridge: 'v1' })]);
    await writeOwners(out, [createOwner('b', { bridge: 'v2' })]);
    await writeOwners(out, [createOwner('b', {})]);
    expect(readOutputFiles(out)).toEqual({ bridge: 'v2' });
    await writeOwners(out, [createOwner('a', {})]);
    expect(fs.readdirSync(out)).toEqual([]);
  });

  it.each([
    ['a file of the user', { theirs: 'user' }, { kept: '1', theirs: 'ours' }],
    ['an edited file', { kept: 'edited' }, { kept: '2' }],
    ['an edited file that is no longer needed', { kept: 'edited' }, { other: '1' }],
  ])('does not overwrite %s, unless forced', async (_, edits, next) => {
    const out = createTemporaryDirectory();
    await writeOwners(out, [createOwner('a', { kept: '1' })]);
    const before = readFiles(writeFiles(out, edits));
    expect((await writeOwners(out, [createOwner('a', next)])).conflicts).toMatchObject([{ code: 'output-conflict' }]);
    expect(readFiles(out)).toEqual(before);
    await writeOwners(out, [createOwner('a', next)], { force: true });
    expect(readOutputFiles(out)).toEqual(next);
  });

  it("never replaces a user's directory, or writes through a symlink that points outside the output", async () => {
    const [out, elsewhere] = [createTemporaryDirectory({ 'x/mine': 'user', f: 'user' }), createTemporaryDirectory()];
    fs.symlinkSync(elsewhere, path.join(out, 'link'));
    expect(
      (await writeOwners(out, [createOwner('a', { x: '1', 'f/g': '1' })], { force: true })).conflicts,
    ).toHaveLength(2);
    expect((await writeOwners(out, [createOwner('a', { 'link/a': '1' })])).conflicts).toHaveLength(1);
    expect([readOutputFiles(out), readFiles(elsewhere)]).toEqual([{ 'x/mine': 'user', f: 'user' }, {}]);
  });

  it.each([
    ['{', 'not valid JSON'],
    [{ receiptVersion: 2 }, 'later release'],
    [{ receiptVersion: 1, owner: 'a', format: 'neo', files: { '../x': '' } }, 'outside the output'],
  ])('rejects the receipt %j', (receipt, reason) =>
    expect(
      writeOwners(createTemporaryDirectory({ '.plugport/a.json': receipt }), [createOwner('a', {})]),
    ).rejects.toThrow(reason),
  );

  it('serializes concurrent runs', async () => {
    const out = path.join(createTemporaryDirectory(), 'new');
    await Promise.all(
      ['a', 'b', 'c'].map((name) => writeOwners(out, [createOwner(name, { [name]: name, bridge: 'v1' })])),
    );
    expect(readOutputFiles(out)).toEqual({ a: 'a', b: 'b', c: 'c', bridge: 'v1' });
  });

  it('detects non-portable paths', () => {
    const paths = ['ok/a', 'ok/b', 'OK/c', 'ok/A', 'a:b', 'aux.md', 'dot./x', '../x', 'ok/a/b'];
    const diagnostic = checkPathPortability(
      paths.map((file) => createTextFile(file, '')),
      '',
    );
    expect(diagnostic.map(({ file }) => file)).toEqual(paths.slice(2));
  });
});

describe('a run that crashes at any step', () => {
  const [first, second, third] = [
    { 'd/same': 's', 'd/changed': '1', 'gone/x': '1', bridge: 'v1' },
    { 'd/same': 's', 'd/changed': '2', 'new/y': '2', bridge: 'v2' },
    { 'd/same': 's', 'd/changed': '3', bridge: 'v3' },
  ];

  /** Makes every file system change from `fatalStep` on fail, as after a kill or on a full disk. */
  function failFromStep(fatalStep) {
    let step = 0;
    for (const call of ['writeFileSync', 'renameSync', 'rmSync', 'rmdirSync', 'mkdirSync']) {
      const real = fs[call];
      vi.spyOn(fs, call).mockImplementation((...args) => {
        if (String(args[0]).includes('lock-') || step++ < fatalStep) return real(...args);
        if (call === 'writeFileSync' && step === fatalStep + 1) real(args[0], '');
        throw new Error('died');
      });
    }
  }

  it("preserves the user's files, and is repaired by the next run, even if the source changed", async () => {
    let died = true;
    let step = 0;
    for (; died; step++) {
      const out = createTemporaryDirectory({ 'd/mine': 'user' });
      await writeOwners(out, [createOwner('a', first), createOwner('b', { bridge: 'v1' })]);
      failFromStep(step);
      died = await writeOwners(out, [createOwner('a', second)]).then(
        () => false,
        () => true,
      );
      vi.restoreAllMocks();
      expect(['1', '2']).toContain(readOutputFiles(out)['d/changed']);
      expect((await writeOwners(out, [createOwner('a', third)])).conflicts).toEqual([]);
      expect(readOutputFiles(out)).toEqual({ ...third, 'd/mine': 'user' });
      await writeOwners(out, [createOwner('a', {}), createOwner('b', {})]);
      expect(readFiles(out)).toEqual({ 'd/mine': 'user' });
    }
    expect(step).toBeGreaterThan(15);
  });
});
