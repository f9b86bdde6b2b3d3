import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { build, init } from '../../src/index.ts';
import { getCorpus } from '../support/corpus.ts';
import { createTemporaryDirectory, readFiles } from '../support/files.ts';

const TARGETS = ['codebuddy', 'zcode', 'opencode', 'codex', 'copilot', 'cursor'] as const;

function copyRepository(name: string) {
  const directory = createTemporaryDirectory();
  fs.cpSync(path.join(getCorpus(), 'claude', name), directory, { recursive: true });
  return directory;
}

/** Lists the generated files that have the body of a source skill, or that are a copy of a skill's other files. */
function listUnchangedCopies(directory: string) {
  const contents = readFiles(directory);
  const getBody = (file: string) => contents[file].replace(/^---\n[^]*?\n---\n/, '').trim();
  const sourceFiles = Object.keys(contents).filter((file) => /^plugins\/[^/]+\/skills\//.test(file));
  const sourceBodies = new Set(sourceFiles.map(getBody));
  expect(sourceBodies.size).toBeGreaterThan(100);
  return Object.keys(contents)
    .filter((file) => /plugport\/.*\/(?:skills\/|SKILL\.md$)/.test(file) && sourceBodies.has(getBody(file)))
    .sort();
}

test('superpowers needs at most 80 files for six hosts, with default settings', async () => {
  const directory = copyRepository('obra--superpowers');
  for (const name of ['.agents', '.codex-plugin', '.cursor-plugin', '.opencode'])
    fs.rmSync(path.join(directory, name), { recursive: true });
  const fileCount = Object.keys(readFiles(directory)).length;
  const { ok, diagnostics } = await build(directory, { to: TARGETS });
  expect(ok).toBe(true);
  expect(Object.keys(readFiles(directory)).length - fileCount).toBeLessThanOrEqual(80);
  expect(diagnostics.filter(({ code, file }) => code === 'loaded-unported' && file.endsWith('SKILL.md'))).toEqual([]);
  expect((await build(directory, { check: true })).ok).toBe(true);
});

test('wshobson/agents builds without a copy of any unchanged skill, with default settings', async () => {
  const directory = copyRepository('wshobson--agents');
  const { files } = await init(directory);
  expect(files.moved.map(({ from }) => from)).toEqual([
    'plugins/protect-mcp/hooks/hooks.json',
    'plugins/review-agent-governance/hooks/hooks.json',
  ]);
  const { ok, diagnostics } = await build(directory);
  expect(ok).toBe(true);
  expect(listUnchangedCopies(directory)).toEqual([]);
  expect(diagnostics.filter(({ code, file }) => code === 'loaded-unported' && file.endsWith('.json'))).toEqual([]);
});
