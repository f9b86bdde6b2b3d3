import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { convert } from '../../../src/convert/convert.ts';
import { readPlugins, readPluginsLazily, serializeIr } from '../../../src/convert/read-source.ts';
import { ContentSpool } from '../../../src/files/content-spool.ts';
import { CHUNK_BYTES, computeContentDigest, readContentChunks } from '../../../src/files/content.ts';
import { computeDigest } from '../../../src/files/digest.ts';
import { createDiskTree } from '../../../src/files/disk.ts';
import { parseIr, serializeIrChunks } from '../../../src/formats/readers/ir-file.ts';
import { createTemporaryDirectory } from '../../support/files.ts';

const ASSET = Buffer.concat([Buffer.of(0), randomBytes(3 * CHUNK_BYTES + 1)]);

function createPlugin() {
  const source = createTemporaryDirectory({ '.claude-plugin/plugin.json': { name: 'large' }, 'commands/a.md': 'A' });
  fs.writeFileSync(path.join(source, 'model.bin'), ASSET);
  return source;
}

/** Returns a function that lists the length of each read from now on. */
function recordReads() {
  const [readSync, readFileSync] = [vi.spyOn(fs, 'readSync'), vi.spyOn(fs, 'readFileSync')];
  return () => [...readSync.mock.results, ...readFileSync.mock.results].map(({ value }) => value?.length ?? value);
}
afterEach(() => vi.restoreAllMocks());

test.each(['codebuddy', 'opencode'] as const)('a port to %s copies and checks a large asset in chunks', async (to) => {
  const [source, out] = [createPlugin(), createTemporaryDirectory()];
  fs.mkdirSync(path.join(source, 'hooks'));
  const hooks = { Stop: [{ hooks: [{ type: 'command', command: 'true' }] }] };
  fs.writeFileSync(path.join(source, 'hooks/hooks.json'), JSON.stringify({ hooks }));
  const listReads = recordReads();
  expect(await convert(source, { to, out })).toMatchObject({ ok: true });
  expect(await convert(source, { to, out, check: true })).toMatchObject({ ok: true });
  expect(Math.max(...listReads())).toBe(CHUNK_BYTES);
  const [copy] = fs.globSync(['model.bin', '.opencode/**/model.bin'], { cwd: out });
  expect(fs.readFileSync(path.join(out, copy)).equals(ASSET)).toBe(true);
});

test('an IR file is written in chunks, and has the same text as one that is serialized at once', async () => {
  const source = createPlugin();
  const listReads = recordReads();
  const { diagnostics: _diagnostics, ...ir } = await readPluginsLazily(source, {});
  const text = [...serializeIrChunks(ir)].join('');
  expect(Math.max(...listReads())).toBe(CHUNK_BYTES);
  expect(text === `${JSON.stringify(JSON.parse(text), null, 2)}\n`).toBe(true);
  expect(text === (await serializeIr(parseIr(text, 'ir.json')))).toBe(true);
  const { content } = parseIr(text, 'ir.json').plugins[0].files.find((file) => file.path === 'model.bin')!;
  expect(ASSET.equals(content.bytes)).toBe(true);
});

test('the result of readPlugins outlives its source', async () => {
  const source = createPlugin();
  const { plugins } = await readPlugins(source);
  fs.rmSync(source, { recursive: true });
  expect(ASSET.equals(plugins[0].files.find((file) => file.path === 'model.bin')!.content.bytes)).toBe(true);
});

test('a plugin over the size limit is refused before its files are loaded', async () => {
  const source = createPlugin();
  for (const name of ['a', 'b', 'c', 'd']) {
    fs.writeFileSync(path.join(source, `${name}.bin`), '');
    fs.truncateSync(path.join(source, `${name}.bin`), 250 * 1024 * 1024);
  }
  const listReads = recordReads();
  expect((await readPlugins(source)).diagnostics).toMatchObject([{ code: 'limit-exceeded' }]);
  expect(Math.max(...listReads())).toBe(CHUNK_BYTES);
});

test('an unloaded file is read again, and is refused if it has changed', () => {
  const source = createTemporaryDirectory({ a: 'first', b: 'second' });
  const tree = createDiskTree(source);
  tree.limitCache(4);
  expect(['a', 'b', 'a', 'b'].map((file) => tree.readText(file))).toEqual(['first', 'second', 'first', 'second']);
  fs.writeFileSync(path.join(source, 'a'), 'changed');
  expect(() => tree.readText('a')).toThrow('it changed while it was read');
});

test('a spool keeps contents past its limit in an unlinked file, and stores a shared content once', () => {
  const temporaryDirectory = createTemporaryDirectory();
  vi.spyOn(os, 'tmpdir').mockReturnValue(temporaryDirectory);
  const contents = [Buffer.from('abcd'), ASSET, Buffer.of(), Buffer.from('e')].map((bytes) => ({ bytes, mode: 0o755 }));
  const spool = new ContentSpool(4);
  const stored = contents.map((content) => spool.storeFile({ path: 'a', content }).content);
  expect(spool.storeFile({ path: 'b', content: contents[1] })).toSatisfy(
    (file) => file.path === 'b' && file.content === stored[1],
  );
  expect(fs.readdirSync(temporaryDirectory)).toEqual([]);
  for (const [index, { bytes }] of contents.entries()) {
    expect(Buffer.concat([...readContentChunks(stored[index])]).equals(bytes)).toBe(true);
    expect([stored[index].mode, computeContentDigest(stored[index])]).toEqual([0o755, computeDigest(bytes)]);
  }
  spool.close();
  expect(stored[0].bytes).toEqual(contents[0].bytes);
  expect(() => stored[3].bytes).toThrow('The spool is closed');
});

test('a port whose generated files exceed the memory of the spool is written whole, or not at all', async () => {
  const bodies = Array.from({ length: 7 }, (_, index) => `${String(index).repeat(1_900_000)}\n`);
  const commands = bodies.map((body, index) => [`commands/c${index}.md`, `---\ndescription: A\n---\n${body}`]);
  const manifest = { '.claude-plugin/plugin.json': { name: 'large' } };
  const source = createTemporaryDirectory({ ...manifest, ...Object.fromEntries(commands) });
  const out = createTemporaryDirectory({ '.opencode/commands/large/c6.md': 'Mine' });
  const unlinkSync = vi.spyOn(fs, 'unlinkSync');
  expect(await convert(source, { to: 'opencode', out })).toMatchObject({ ok: false });
  expect(unlinkSync).toHaveBeenCalledWith(expect.stringMatching(/plugport-[\da-f-]{36}$/));
  expect(fs.globSync('.opencode/**/*.*', { cwd: out })).toHaveLength(1);
  expect(await convert(source, { to: 'opencode', out, force: true })).toMatchObject({ ok: true });
  for (const [index, body] of bodies.entries())
    expect(fs.readFileSync(path.join(out, `.opencode/commands/large/c${index}.md`), 'utf8').endsWith(body)).toBe(true);
});
