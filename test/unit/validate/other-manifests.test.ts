// A directory with manifests for several hosts.
import { describe, expect, test } from 'vitest';
import { convert } from '../../../src/convert/convert.ts';
import { validate } from '../../../src/validate/validate.ts';
import { MANIFEST_SCHEMA } from '../../../src/formats/agent-plugins/dialect.ts';
import { createTemporaryDirectory, createTree, type Files } from '../../support/files.ts';
import { validateTree } from '../../support/validate.ts';
import { createDescribedMarkdown, createHooksConfig } from './defect.ts';

const CODEX = '.codex-plugin/plugin.json';
const manifest = { name: 'p', version: '1.0.0' };
const plugin = { '.claude-plugin/plugin.json': manifest, 'skills/a/SKILL.md': createDescribedMarkdown('name: a') };
const createMarketplace = (source: string) => ({
  '.claude-plugin/marketplace.json': { name: 'm', owner: { name: 'A' }, plugins: [{ name: 'p', source }] },
});

async function listDiagnostics(files: Files, options = {}) {
  const findings = await validateTree(createTree(files), options);
  return findings.filter(({ severity }) => severity !== 'info').map(({ code, file }) => `${code} ${file}`);
}

describe.each([
  ['alone', '', {}],
  ['beside a marketplace manifest', '', createMarketplace('./')],
  ['listed in a marketplace', 'p/', createMarketplace('./p')],
])('a plugin %s', (_title, prefix, marketplace) => {
  test.each<[string, Files, ...string[]]>([
    ['a valid second manifest', { [CODEX]: manifest }],
    ['invalid JSON', { [CODEX]: '{"name": ' }, `json-invalid ${CODEX}`],
    ['a missing name', { [CODEX]: { version: '1.0.0' } }, `field-missing ${CODEX}`],
    ['a missing path', { [CODEX]: { ...manifest, skills: './gone' } }, `path-missing ${CODEX}`],
    ['another version', { [CODEX]: { ...manifest, version: '1.1.0' } }, `manifest-mismatch ${CODEX}`],
    [
      'a defect in a hooks file that only the second manifest names',
      {
        [CODEX]: { ...manifest, hooks: './x.json' },
        'x.json': createHooksConfig({ command: 'sh "${PLUGIN_ROOT}/gone.sh"' }),
      },
      'hook-script-missing x.json',
    ],
    [
      'an invalid name for Agent Plugins',
      { 'plugin.json': { $schema: MANIFEST_SCHEMA, name: 'P P' } },
      'name-invalid plugin.json',
    ],
    ['an invalid fallback manifest', { '.cursor-plugin/plugin.json': '{' }, 'json-invalid .cursor-plugin/plugin.json'],
    ["another product's plugin.json", { 'plugin.json': { id: 'panel', version: '9.0.0' } }],
  ])('with %s', async (_defect, files, ...expected) => {
    const own = Object.entries({ ...plugin, ...files }).map(([file, content]) => [prefix + file, content]);
    expect(await listDiagnostics({ ...marketplace, ...Object.fromEntries(own) })).toEqual(
      expected.map((finding) => finding.replace(' ', ` ${prefix}`)),
    );
  });
});

test.each([
  ['{', 'json-invalid'],
  [{ name: 'm', plugins: [{ name: 'p', source: './gone' }] }, 'path-missing'],
])('a second marketplace manifest %j gives %s', async (content, code) => {
  const file = '.agents/plugins/marketplace.json';
  expect(await listDiagnostics({ ...plugin, ...createMarketplace('./'), [file]: content })).toEqual([
    `${code} ${file}`,
  ]);
});

test('source manifests that are copied into a port are not checked', async () => {
  const out = createTemporaryDirectory();
  await convert(createTemporaryDirectory({ ...plugin, [CODEX]: { ...manifest, version: '2.0.0' } }), {
    to: 'zcode',
    out,
  });
  expect((await validate(out, { strict: true })).ok).toBe(true);
});

test('--from checks only the manifest of that host', async () => {
  expect(await listDiagnostics({ ...plugin, [CODEX]: '{' }, { from: 'claude' })).toEqual([]);
});
