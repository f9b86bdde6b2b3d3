import { expect, test } from 'vitest';
import { readSource } from '../../../src/convert/read-source.ts';
import type { Format } from '../../../src/ir/types.ts';
import { preparePlugin } from '../../../src/testing/prepare-plugin.ts';
import { createTemporaryDirectory, readFiles, type Files } from '../../support/files.ts';

async function listInstalledFiles(files: Files, format: Format) {
  const { plugins } = await readSource(createTemporaryDirectory(files), { from: format });
  const { installation } = await preparePlugin([plugins[0]!], format, createTemporaryDirectory(), {});
  return Object.keys(readFiles(installation.plugins[0].directory)).sort();
}

test("the source host gets an OpenCode project's settings, and the files beside `.opencode` that it uses", async () => {
  const files = {
    'opencode.json': { mcp: { db: { type: 'local', command: ['node', '.opencode/db.mjs'] } } },
    '.opencode/db.mjs':
      "import { readFileSync } from 'node:fs';\nreadFileSync(new URL('../data/rows.txt', import.meta.url));",
    'data/rows.txt': 'row',
    'src/app.js': '',
  };
  expect(await listInstalledFiles(files, 'opencode')).toEqual(['.opencode/db.mjs', 'data/rows.txt', 'opencode.json']);
});

test('Codex does not get a root manifest that would hide the one that was read', async () => {
  const files = {
    'plugin.json': { $schema: 'https://agent-plugins.org/schemas/1.0.0/plugin.schema.json', name: 'kit' },
    '.codex-plugin/plugin.json': { name: 'kit' },
    'skills/s/SKILL.md': '---\nname: s\ndescription: d\n---\nText\n',
  };
  expect(await listInstalledFiles(files, 'codex')).toEqual(['.codex-plugin/plugin.json', 'skills/s/SKILL.md']);
});
