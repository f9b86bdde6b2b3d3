import fs from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { runPlugport } from '../../support/cli.ts';
import { REPO, createTemporaryDirectory } from '../../support/files.ts';

const listFiles = (directory) =>
  fs
    .readdirSync(directory, { recursive: true, withFileTypes: true })
    .flatMap((entry) => (entry.isFile() ? path.join(entry.parentPath, entry.name) : []));

it('caches compiled code outside the installation, and ignores a corrupt cache', () => {
  const env = { XDG_CACHE_HOME: createTemporaryDirectory() };
  const runValidate = () => runPlugport(['validate', `${REPO}/fixtures/plugins/claude`], { env });
  const installedFiles = listFiles(`${REPO}/dist/cli`);
  const expected = runValidate();
  expect(listFiles(`${REPO}/dist/cli`)).toEqual(installedFiles);

  const cacheFiles = listFiles(env.XDG_CACHE_HOME);
  expect(cacheFiles).not.toEqual([]);
  for (const file of cacheFiles) fs.writeFileSync(file, fs.readFileSync(file).fill(7, 200));
  expect(runValidate()).toEqual(expected);
});

it('a long report is written to a pipe without truncation', () => {
  const files = Object.fromEntries(Array.from({ length: 2000 }, (_, index) => [`commands/c${index}.md`, 'Do it.']));
  const { stdout } = runPlugport([
    'validate',
    createTemporaryDirectory({ '.claude-plugin/plugin.json': { name: 'p' }, ...files }),
    '--json',
  ]);
  expect(JSON.parse(stdout).diagnostics).toHaveLength(2000);
});
