import { execFileSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { expect, it } from 'vitest';
import { runPlugport } from '../../support/cli.ts';
import { createTemporaryDirectory } from '../../support/files.ts';

const runValidate = (...args: string[]) =>
  JSON.parse(
    runPlugport(['validate', ...args, '--json'], {
      cwd: createTemporaryDirectory(),
      env: { PLUGPORT_HOME: createTemporaryDirectory() },
    }).stdout,
  );

it('validates a git repository by its URL, and fixes nothing in the cache', () => {
  const repository = createTemporaryDirectory({
    '.claude-plugin/plugin.json': { name: 'far', commands: 'a.md' },
    'a.md': 'Hi',
  });
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
  for (const args of [['init'], ['add', '.'], [...identity, 'commit', '-m', 'Add']]) {
    execFileSync('git', args, { cwd: repository, stdio: 'ignore' });
  }
  const result = runValidate(pathToFileURL(repository).href, '--fix');
  expect(result).toMatchObject({ ok: false, plugins: [{ name: 'far' }], fixed: [] });
  expect(result.diagnostics.map(({ code }) => code)).toContain('path-undotted');
});

it('treats `owner/repo` as a mistyped path', () => {
  expect(runValidate('plugns/mine').diagnostics).toMatchObject([{ code: 'source-missing' }]);
});
