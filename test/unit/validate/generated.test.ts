import fs from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import * as z from 'zod';
import { renderRulesPage } from '../../../scripts/docs/rules.ts';
import { renderSchemaFiles } from '../../../scripts/docs/schemas.ts';
import { DIAGNOSTIC_REGISTRY, CODE_AREAS } from '../../../src/diagnostics/codes/registry.ts';
import { REPO } from '../../support/files.ts';
import { createHooksConfig } from './defect.ts';

it('lists every code of the sources in the diagnostic registry, once', () => {
  const sources = fs
    .readdirSync(path.join(REPO, 'src'), { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.ts'));
  const defined = sources.flatMap((file) => {
    const text = fs.readFileSync(path.join(REPO, 'src', file), 'utf8');
    return [...text.matchAll(/= defineCode\('([^']+)'/g)].map(([, code]) => code!);
  });
  expect([...DIAGNOSTIC_REGISTRY.keys()].sort()).toEqual(defined.sort());
  expect(CODE_AREAS.flatMap(({ codes }) => codes)).toHaveLength(DIAGNOSTIC_REGISTRY.size);
});

// `vitest run --project unit test/unit/validate/generated.test.ts --update` writes these files.
it.each(Object.entries({ 'docs/rules.md': renderRulesPage(), ...renderSchemaFiles() }))(
  'has an up-to-date %s',
  async (file, text) => {
    await expect(text).toMatchFileSnapshot(path.join(REPO, file));
  },
);

it.each([
  ['config', { rules: { 'link-dead': 'off' }, ignore: ['a'] }, { rules: { 'link-dead': 'loud' } }],
  ['claude-plugin', { name: 'p', commands: ['./a'], icon: 'x' }, { name: 'p', commands: ['a'] }],
  ['claude-hooks', createHooksConfig({ timeout: 5 }), createHooksConfig({ command: undefined })],
  ['codex-hooks', createHooksConfig({}), createHooksConfig({ type: 'http', url: 'https://example.com' })],
  ['neo-hooks', { PreToolUse: [{ type: 'skill', skill: 'a' }] }, createHooksConfig({}).hooks],
])('the %s schema accepts valid input and rejects invalid input', (name, good, bad) => {
  const schema = z.fromJSONSchema(JSON.parse(renderSchemaFiles()[`schemas/${name}.schema.json`]!));
  expect([good, bad].map((value) => schema.safeParse(value).success)).toEqual([true, false]);
});
