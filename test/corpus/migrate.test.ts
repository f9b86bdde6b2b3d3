import fs from 'node:fs';
import path from 'node:path';
import { beforeEach, expect, it, vi } from 'vitest';
import { migrate } from '../../src/migrate/migrate.ts';
import { readPlugins } from '../../src/convert/read-source.ts';
import { validate } from '../../src/validate/validate.ts';
import { getCorpus, listRepositories } from '../support/corpus.ts';
import { createTemporaryDirectory, readFiles } from '../support/files.ts';

// `migrate` reads the user's settings.
beforeEach(() => void vi.stubEnv('HOME', createTemporaryDirectory()));

const listErrors = async (directory: string) =>
  (await validate(directory)).diagnostics.filter(({ severity }) => severity === 'error');

/** One repository has its configuration directory in a package. */
function findProject(repository: string) {
  const top = path.join(getCorpus(), repository);
  const nested = path.join(top, 'packages/core/opencode');
  return fs.existsSync(nested) ? nested : top;
}

const CASES = listRepositories('standalone', 'opencode').flatMap((repository) =>
  (['its own host', 'claude'] as const).map((target) => [repository, target] as const),
);

it.each(CASES)('%s migrates to %s with no new error', { timeout: 60_000 }, async (repository, target) => {
  const [project, out] = [findProject(repository), createTemporaryDirectory()];
  const result = await migrate(project, { name: 'team', to: target === 'its own host' ? undefined : target, out });
  expect(result.diagnostics.filter(({ severity }) => severity === 'error')).toEqual([]);
  expect(result.plugins).toMatchObject([{ written: true }]);
  const known = (await listErrors(project)).map(({ code }) => code);
  expect((await listErrors(out)).filter(({ code }) => !known.includes(code))).toEqual([]);
});

it.each(listRepositories('standalone'))('%s loses no file to --remove-original', async (repository) => {
  const project = createTemporaryDirectory();
  fs.cpSync(findProject(repository), project, { recursive: true });
  const [before, out] = [readFiles(project), createTemporaryDirectory()];
  const { removal } = await migrate(project, { name: 'team', out, removeOriginal: true });
  expect(removal !== undefined).toBe((await listErrors(out)).length === 0);
  const backup = removal?.backup ? readFiles(path.join(project, removal.backup, 'files')) : {};
  expect({ ...readFiles(project), ...backup }).toMatchObject(before);
});

it.each(listRepositories('claude', 'codebuddy', 'codex', 'zcode', 'opencode', 'standalone'))(
  'the credential detector has no false positive in %s',
  async (repository) => {
    const { diagnostics } = await readPlugins(findProject(repository));
    expect(diagnostics.filter(({ code }) => /^(?:credential|secret)-/.test(code))).toEqual([]);
  },
);
