import fs from 'node:fs';
import path from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readPlugins } from '../../../src/convert/read-source.ts';
import { validate } from '../../../src/validate/validate.ts';
import * as reading from '../../../src/diagnostics/codes/reading.ts';
import * as validation from '../../../src/diagnostics/codes/validation.ts';
import type { Diagnostic } from '../../../src/diagnostics/diagnostic.ts';
import { getCaseInput, createTemporaryDirectory, createTree } from '../../support/files.ts';
import { validateTree } from '../../support/validate.ts';
import { CLAUDE_DEFECTS, createPlugin, TOKEN } from './claude-defects.ts';
import { createDescribedMarkdown, formatExpectedLine } from './defect.ts';
import { HOST_DEFECTS } from './host-defects.ts';

const SUITES = Object.entries({ claude: CLAUDE_DEFECTS, ...HOST_DEFECTS });
const ALL = SUITES.flatMap(([, defects]) => defects);
const formatDiagnostic = ({ severity, code, file, line, column }: Diagnostic) =>
  `${severity} ${code} ${file}:${line}:${column}`;

describe.each(SUITES)('%s', (_host, defects) => {
  for (const [title, files, ...findings] of defects) {
    it(title, async () => {
      const diagnostic = await validateTree(createTree(files));
      expect(diagnostic.map(formatDiagnostic).sort()).toEqual(
        findings.map((finding) => formatExpectedLine(finding, files)).sort(),
      );
      expect(JSON.stringify(diagnostic)).not.toContain(TOKEN);
    });
  }
});

/** Codes that need more than a directory of files. */
const OTHERWISE: Record<string, [raise: () => Promise<Diagnostic[]>, position: string]> = {
  'manifest-missing': [
    () => validateTree(createTree({ 'commands/a.md': createDescribedMarkdown() }), { from: 'codebuddy' }),
    '1:1',
  ],
  'config-invalid': [
    async () =>
      (
        await validate(
          createTemporaryDirectory(createPlugin({ 'plugport.config.json': '{"rules": {"link-ded": "off"}}' })),
        )
      ).diagnostics,
    '1:12',
  ],
  'ir-invalid': [
    async () => (await readPlugins(path.join(createTemporaryDirectory({ 'ir.json': {} }), 'ir.json'))).diagnostics,
    '1:1',
  ],
  'entry-not-fetched': [async () => (await readPlugins(createRemoteMarketplace())).diagnostics, '1:27'],
  'plugin-unknown': [async () => (await readPlugins(createRemoteMarketplace(), { plugins: ['z'] })).diagnostics, '1:1'],
};

function createRemoteMarketplace() {
  const marketplaceManifest =
    '{"name": "m", "plugins": [{"name": "q", "source": {"source": "github", "repo": "a/b"}}]}';
  return createTemporaryDirectory({ '.claude-plugin/marketplace.json': marketplaceManifest });
}

it.each(Object.entries(OTHERWISE))('reports %s', async (code, [raise, position]) => {
  expect((await raise()).map((diagnostic) => `${diagnostic.code} ${diagnostic.line}:${diagnostic.column}`)).toEqual([
    `${code} ${position}`,
  ]);
});

it('has a fixture for every reader and validator code', () => {
  const raised = ALL.flatMap(([, , ...findings]) => findings.map((finding) => finding.split(' ')[1]));
  const codes = [...Object.values(reading), ...Object.values(validation)].map(({ code }) => code);
  expect(codes.filter((code) => !raised.includes(code) && !(code in OTHERWISE))).toEqual([]);
});

it.each([
  ['unknown event', 'Did you mean `PostToolUse`?'],
  ['unknown tool', 'Did you mean `Grep`?'],
  ['unknown key', 'Did you mean `commands`?'],
  ['own server by its outside name', 'Did you mean `mcp__plugin_p_s__get`?'],
  ['time-out in milliseconds', 'Did you mean 30?'],
])('suggests a correction: %s', async (title, hint) => {
  const [, files] = CLAUDE_DEFECTS.find(([name]) => name === title)!;
  expect(await validateTree(createTree(files))).toMatchObject([{ hint }]);
});

it('reports the fixture of hooks that never run', async () => {
  const input = getCaseInput('validate-dead-hooks');
  const outcomes: Record<string, unknown> = {};
  for (const name of fs.readdirSync(input)) {
    const { ok, diagnostics } = await validate(path.join(input, name));
    outcomes[name] = [ok, ...diagnostics.map(({ code, line }) => `${code}:${line}`)];
  }
  expect(outcomes).toEqual({
    'listed-twice': [true, 'path-redundant:8', 'timeout-unit:9'],
    misplaced: [true, 'file-misplaced:1'],
    'missing-script': [false, 'hook-script-missing:8'],
    'no-wrapper': [false, 'hooks-wrapper:1'],
    sound: [true],
  });
});

it('returns diagnostics, and never throws, when any value of a fixture is replaced', async () => {
  const replaceValue = (value: unknown, steps: number[], other: unknown): unknown => {
    const keys = typeof value === 'object' && value !== null ? Object.keys(value) : [];
    const key = keys[steps[0]! % keys.length];
    if (key === undefined) return other;
    return Object.assign(structuredClone(value) as object, {
      [key]: replaceValue((value as any)[key], steps.slice(1), other),
    });
  };
  const invalidValue = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom('constructor', '__proto__', '../..', '${', '('),
  );
  const steps = fc.array(fc.nat(20), { minLength: 2, maxLength: 8 });
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...ALL), steps, invalidValue, async ([, files], path, other) => {
      const changed = Object.entries(replaceValue(files, path, other) as object).map(([file, value]) => [
        file,
        value ?? '',
      ]);
      for (const diagnostic of await validateTree(createTree(Object.fromEntries(changed))))
        expect(diagnostic.line).toBeGreaterThan(0);
    }),
    { seed: 4, numRuns: 2000 },
  );
});

it.each([
  ['$0.01', 0],
  ['$10K', 0],
  ['$1.50', 1],
  ['$0.', 1],
])('CodeBuddy misinterprets %s %i times', async (text, times) => {
  const files = {
    '.codebuddy-plugin/plugin.json': { name: 'p' },
    'commands/a.md': `${createDescribedMarkdown()}\nIt costs ${text}`,
  };
  const diagnostic = await validateTree(createTree(files));
  expect(diagnostic.filter(({ code }) => code === 'argument-misread')).toHaveLength(times);
});

it('a ZCode command whose directory is its prefix can be referenced', async () => {
  const files = {
    '.zcode-plugin/plugin.json': { name: 'p' },
    'commands/p/a.md': `${createDescribedMarkdown()}\nRun /p:a or /p:zzz.`,
  };
  const diagnostic = await validateTree(createTree(files));
  expect(diagnostic.filter(({ code }) => code === 'reference-dead')).toMatchObject([
    { message: expect.stringContaining('p:zzz') },
  ]);
});
