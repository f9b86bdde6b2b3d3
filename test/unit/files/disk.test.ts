import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { createDiskTree } from '../../../src/files/disk.ts';
import { createTemporaryDirectory } from '../../support/files.ts';

it('follows symlinks inside the source, and skips other symlinks and special files', () => {
  const root = path.join(
    createTemporaryDirectory({ secret: 's', 'p/lib/a': 'a', 'p/x/keep': '', 'p/y/keep': '', 'p/.git/config': 'c' }),
    'p',
  );
  const links = {
    inside: 'lib',
    outside: '../secret',
    dangling: 'none',
    self: 'self',
    up: '.',
    'x/y': '../y',
    'y/x': '../x',
    git: '.git/config',
  };
  for (const [link, target] of Object.entries(links)) fs.symlinkSync(target, path.join(root, link));
  execFileSync('mkfifo', [path.join(root, 'pipe')]);
  const skipped = [];
  expect(createDiskTree(root).walkFiles('', { skipped })).toEqual([
    '.git/config',
    'inside/a',
    'lib/a',
    'x/keep',
    'x/y/keep',
    'y/keep',
    'y/x/keep',
  ]);
  expect(skipped.map(({ file }) => file)).toEqual([
    'dangling',
    'git',
    'outside',
    'pipe',
    'self',
    'up',
    'x/y/x',
    'y/x/y',
  ]);
  expect(new Set(skipped.map(({ code }) => code))).toEqual(new Set(['entry-skipped']));
});

it('rejects files that exceed a limit, are not text, or are unreadable', () => {
  const root = createTemporaryDirectory({
    huge: '',
    gone: '',
    utf16: Buffer.from('\ufeffa', 'utf16le'),
    [`${'d/'.repeat(70)}f`]: '',
  });
  fs.truncateSync(path.join(root, 'huge'), 2 ** 30);
  const tree = createDiskTree(root);
  expect(() => tree.readText('huge')).toThrow('256 MiB');
  expect(() => tree.walkFiles('')).toThrow('64 nested directories');
  expect(() => tree.readText('utf16')).toThrow('not UTF-8');
  fs.rmSync(path.join(root, 'gone'));
  expect(() => tree.readText('gone')).toThrow('cannot be read: no such file');
});
