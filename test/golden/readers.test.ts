// The sample of each format, read into the IR.
import path from 'node:path';
import { expect, test } from 'vitest';
import { readPlugins } from '../../src/index.ts';
import { FORMATS } from '../../src/ir/format.ts';
import { REPO } from '../support/files.ts';
import { formatGoldenJson } from './golden-text.ts';

const SOURCES = {
  ...Object.fromEntries(FORMATS.map((format) => [format, `plugins/${format}`])),
  marketplace: 'cases/two-plugins-same-names/input',
  'codebuddy-project': 'cases/migrate-standalone-config/input',
  'opencode-project': 'opencode-project',
};

test.each(Object.entries(SOURCES))('%s', async (name, directory) => {
  const result = await readPlugins(path.join(REPO, 'fixtures', directory));
  expect(result.plugins).not.toEqual([]);
  await expect(formatGoldenJson(result)).toMatchFileSnapshot(`expected/readers/${name}.json`);
});
