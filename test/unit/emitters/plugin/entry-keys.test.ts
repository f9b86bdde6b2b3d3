// The keys of a marketplace entry that the IR does not model.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { convert } from '../../../../src/convert/convert.ts';
import { readPlugins } from '../../../../src/convert/read-source.ts';
import { HOSTS } from '../../../../src/formats/registry.ts';
import type { Format } from '../../../../src/ir/types.ts';
import { createTemporaryDirectory } from '../../../support/files.ts';
import { createDescribedMarkdown, createHooksConfig } from '../../validate/defect.ts';

const REMOTE = { name: 'remote', source: { source: 'url', url: 'https://example.com/remote.git' } };
const getMarketplacePath = (format: Format) => HOSTS[format].dialect.layout!.marketplaceFiles[0]!;

function createMarketplace(from: Format, localKeys: object, otherEntries: object[] = [], manifest = {}) {
  const plugins = [{ name: 'p', source: './p', ...localKeys }, ...otherEntries];
  return createTemporaryDirectory({
    [getMarketplacePath(from)]: { name: 'm', owner: { name: 'A' }, plugins },
    [`p/${HOSTS[from].dialect.layout!.manifest}`]: { name: 'p', ...manifest },
    'p/skills/a/SKILL.md': createDescribedMarkdown('name: a'),
  });
}

async function convertMarketplace(source: string, to: Format) {
  const out = createTemporaryDirectory();
  const { diagnostics } = await convert(source, { to, out });
  const { plugins } = JSON.parse(fs.readFileSync(path.join(out, getMarketplacePath(to)), 'utf8'));
  return { entries: plugins as { name: string }[], codes: diagnostics.map(({ code }) => code) };
}

test.each([
  [{ homepage: 'https://example.com' }, 'field-left-out'],
  [{ skills: ['./a'] }, 'field-unsupported'],
  [{ future: true }, 'field-effect-unknown'],
])("a remote entry's %j is reported as %s", async (keys, code) => {
  const { entries, codes } = await convertMarketplace(
    createMarketplace('claude', {}, [{ ...REMOTE, ...keys }]),
    'codex',
  );
  expect(entries.map(({ name }) => name)).toEqual(['p', 'remote']);
  expect(codes.filter((one) => one.startsWith('field-'))).toEqual([code]);
});

test.each([
  ['claude', 'codex', { defaultEnabled: false }],
  ['claude', 'codex', createHooksConfig({})],
  ['codex', 'claude', { policy: { installation: 'NOT_AVAILABLE' } }],
] as const)('a remote entry of %s is not listed for %s without its %j', async (from, to, keys) => {
  const source = createMarketplace(from, {}, [{ ...REMOTE, ...keys }]);
  const { entries, codes } = await convertMarketplace(source, to);
  expect(entries.map(({ name }) => name)).toEqual(['p']);
  expect(codes).toContain('entry-left-out');
  expect((await convertMarketplace(source, from)).entries[1]).toMatchObject(keys);
});

test('a remote entry stays disabled by default in CodeBuddy', async () => {
  const source = createMarketplace('claude', {}, [{ ...REMOTE, defaultEnabled: false }]);
  expect((await convertMarketplace(source, 'codebuddy')).entries[1]).toMatchObject({ defaultEnabled: false });
});

test.each([
  ['claude', { defaultEnabled: false }],
  ['codex', { policy: { installation: 'NOT_AVAILABLE' } }],
] as const)("in %s, a local entry's %j disables its plugin regardless of the manifest", async (from, keys) => {
  const { plugins } = await readPlugins(createMarketplace(from, keys, [], { defaultEnabled: true }));
  expect(plugins[0]?.manifest.defaultEnabled).toBe(false);
});
