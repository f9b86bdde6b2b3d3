import fs from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { runWithLock } from '../../../src/files/lock.ts';
import { readTree } from '../../../src/sources/read-tree.ts';
import { runPlugport } from '../../support/cli.ts';
import { createTemporaryDirectory, createTree } from '../../support/files.ts';

const MANIFEST = '.claude-plugin/plugin.json';
const TOKEN = 'a1b2c3d4e5f6g7h8i9j0';
const createManyEntries = (value: object) =>
  Object.fromEntries(Array.from({ length: 1001 }, (_, index) => [`k${index}`, value]));
const readTestPlugin = async (files) =>
  (await readTree(createTree({ [MANIFEST]: { name: 'p' }, ...files }), {})).plugins[0];

it.each([
  ['arguments', { 'commands/a.md': '$1 '.repeat(60_000) }],
  ['shell blocks', { 'commands/a.md': '!`a` '.repeat(60_000) }],
  ['header lines', { 'commands/a.md': `---\na: b${'\n'.repeat(100_000)}!\n---\n` }],
  ['characters in a name', { 'agents/a.md': `---\nname: ${'a:'.repeat(1000)}a\n---\n` }],
  ['named arguments', { 'commands/a.md': `---\narguments: ${'a '.repeat(1001)}\n---\n` }],
  ['servers', { '.mcp.json': createManyEntries({ command: 'a' }) }],
  ['options', { [MANIFEST]: { name: 'p', userConfig: createManyEntries({ type: 'string' }) } }],
])('too many %s are rejected', async (_what, files) => {
  expect(await readTestPlugin(files)).toMatchObject({ refused: true, diagnostics: [{ code: 'limit-exceeded' }] });
});

it.each(['```!\n', '---'])('a long sequence of spaces after %j is parsed', async (start) => {
  expect((await readTestPlugin({ 'commands/a.md': `${start}${' '.repeat(2_000_000)}.` })).plugin.commands).toHaveLength(
    1,
  );
});

it('a stale lock with the same process ID does not block', async () => {
  const lock = `lock-${process.pid}-old`;
  const directory = createTemporaryDirectory({ [lock]: '' });
  fs.utimesSync(path.join(directory, lock), 1, 1);
  expect(await runWithLock(directory, () => 'ran')).toBe('ran');
});

it('a failed write reports the output path', async () => {
  const out = createTemporaryDirectory();
  await expect(runWithLock(path.join(out, 'state'), () => fs.writeSync(1_000_000, 'x'))).rejects.toMatchObject({
    path: out,
  });
});

it('a URL that is treated as a path has its token redacted', () => {
  const { stdout, stderr } = runPlugport(['migrate', `https://me:${TOKEN}@h.test/r.git`, '--name', 'team']);
  expect(stdout + stderr).toContain('https://***@h.test');
  expect(stdout + stderr).not.toContain(TOKEN);
});

it("inspect redacts a literal credential in a plugin's commands", () => {
  const source = createTemporaryDirectory({
    [MANIFEST]: { name: 'p' },
    '.mcp.json': { s: { command: 'a', args: ['--token', TOKEN] } },
  });
  expect(runPlugport(['inspect', source, '--keep-credential', 'all']).stdout).toContain('mcp s: a --token ***');
});
