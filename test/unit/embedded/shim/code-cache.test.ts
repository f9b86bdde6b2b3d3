import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { createTemporaryDirectory } from '../../../support/files.ts';
import { installPort } from './install-port.ts';

function installGuard() {
  const { fire, root, cwd } = installPort('claude', 'codex', [
    { command: 'grep -q shred && echo no >&2 && exit 2; true' },
  ]);
  const home = createTemporaryDirectory();
  const runGuard = async (command, env = {}) => {
    const payload = { tool_name: 'Bash', tool_input: { command } };
    const [{ stdout, stderr }] = await fire('PreToolUse', payload, { PLUGPORT_HOME: home, ...env });
    return stdout + stderr;
  };
  const listCacheFiles = () => fs.globSync(`${home}/cache/shim/*`);
  return { root, cwd, runGuard, listCacheFiles };
}

test('the cache is outside the port, and is written again only for a new kind of call', async () => {
  const { root, runGuard, listCacheFiles } = installGuard();
  const portFiles = fs.readdirSync(root, { recursive: true });
  const getInodes = () => listCacheFiles().map((file) => fs.statSync(file).ino);

  await runGuard('ls');
  const inodes = getInodes();
  await runGuard('pwd');
  expect([inodes.length, getInodes()]).toEqual([1, inodes]);
  expect(await runGuard('shred a')).toContain('"deny"');
  expect(getInodes()).not.toEqual(inodes);
  expect(fs.readdirSync(root, { recursive: true })).toEqual(portFiles);
});

test.each([
  ['overwritten', (bytes) => bytes.fill(7, 2000, 50_000)],
  ['truncated', (bytes) => bytes.subarray(0, 50_001)],
  ['empty', () => ''],
])('a guard blocks if the cache is %s, and repairs it', async (_, corrupt) => {
  const { runGuard, listCacheFiles } = installGuard();
  const expected = await runGuard('shred a');
  const [file] = listCacheFiles();
  const corruptBytes = Buffer.from(corrupt(fs.readFileSync(file)));
  fs.writeFileSync(file, corruptBytes);

  expect(await runGuard('shred a')).toBe(expected);
  expect(fs.readFileSync(file).equals(corruptBytes)).toBe(false);
});

test.each([{ PLUGPORT_HOME: '/dev/null' }, { PLUGPORT_HOME: 'relative' }, { NODE_DISABLE_COMPILE_CACHE: '1' }])(
  'with %j, a guard blocks without a cache',
  async (env) => {
    const { cwd, runGuard, listCacheFiles } = installGuard();
    expect(await runGuard('shred a', env)).toContain('"deny"');
    expect([listCacheFiles(), fs.existsSync(path.join(cwd, 'relative'))]).toEqual([[], false]);
  },
);
