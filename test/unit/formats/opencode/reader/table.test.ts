import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseTable, printTable } from '../../../../../src/formats/opencode/table-frontmatter.ts';
import { readTestProject } from './support.ts';

const awkward = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.string({
    unit: fc.constantFrom('|', '\\', '\n', '\r', ' ', '<br>', '"', '{', '[', '1', 'true', '検', 'Mode', '-'),
  }),
);

test('any fields and any body round-trip through printing and parsing', async () => {
  const fields = fc.dictionary(
    fc.oneof(fc.constantFrom('description', 'mode', 'permission'), awkward),
    fc.oneof(awkward, fc.jsonValue({ maxDepth: 2 }), fc.dictionary(awkward, awkward, { maxKeys: 3 })),
    { maxKeys: 5 },
  );
  await fc.assert(
    fc.property(fields, awkward, (written, text) => {
      const [plain, body] = [JSON.parse(JSON.stringify(written)), text.replaceAll('\r', '')];
      const table = parseTable(Buffer.from(printTable(plain, body)).toString());
      expect([table?.fields, table?.body]).toEqual([plain, body]);
    }),
    { seed: 3, numRuns: 1500 },
  );
});

test('ordinary values stay readable', () => {
  expect(printTable({ description: '审查 a|b\nnext', subtask: true, tools: { bash: false } }, 'Go.')).toBe(
    '| description | subtask | tools |\n|---|---|---|\n| 审查 a\\|b<br>next | true | {"bash":false} |\n\nGo.',
  );
});

test.each([
  ['a byte order mark and CRLF', '\uFEFF| description | mode |\r\n|---|---|\r\n| A b | all |\r\n\r\nBody'],
  ['capitals, alignment and a blank first line', '\n| Description | Mode |\n| :-- | --: |\n| A b | all\nBody'],
  ['dashes around it', '---\n| description | mode |\n|---|---|\n| A b | all |\n---\nBody'],
  ['an empty cell', '| description | model | mode |\n|---|---|---|\n| A b | | all |\n\nBody'],
])('reads a table with %s', (_name, text) => {
  expect(parseTable(text)).toEqual(
    expect.objectContaining({ fields: { description: 'A b', mode: 'all' }, body: 'Body' }),
  );
});

test('an unescaped pipe stays in the description and shifts no restriction column', () => {
  const table = parseTable('| description | tools |\n|---|---|\n| a | b or c | {"bash":false} |\n\nBody');
  expect(table?.fields).toEqual({ description: 'a | b or c', tools: { bash: false } });
  expect([table?.cells.get('tools'), table?.bodyLine]).toEqual([{ text: '{"bash":false}', line: 3, column: 16 }, 5]);
});

test.each(['| city | size |\n|---|---|\n| Oslo | 1 |\n', '| name | mode |\n|---|---|\n| a | b |\n| c | d |\n'])(
  'a content table is not frontmatter',
  (text) => expect(parseTable(text)).toBeUndefined(),
);

const readTableAgent = (names: string, values: string) =>
  readTestProject({ '.opencode/agent/a.md': `| ${names} |\n|-|-|\n| ${values} |\n\nGo.` });

test.each([
  ['bold names', '**Mode** | **Tools**', 'bash: false'],
  ['names as code', '`mode` | `tools`', 'bash: false'],
  ['a value as code', 'mode | tools', '`bash: false`'],
  ['no space after the colon', 'mode | tools', 'read:true,bash:false'],
  ['a no-break space', 'mode | tools', 'read:\u00a0true,\u00a0bash:\u00a0false'],
])('a restriction is preserved in a table with %s', async (_what, names, tools) => {
  const { plugin } = await readTableAgent(names, `all | ${tools}`);
  expect(plugin.agents[0].tools.denied).toContainEqual({ tool: { type: 'builtin', id: 'shell' } });
});

test('an extra cell, which may be a restriction, is not dropped silently', async () => {
  expect((await readTableAgent('mode | tools', 'all | edit: false | bash: false')).refused).toBe(true);
});
