import { homedir } from 'node:os';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { getUnportableReason } from '../../../../../src/files/paths.ts';
import { buildPermissionMap, applyPermissionEdits } from '../../../../../src/formats/opencode/agent-fields.ts';
import { getQualifiedName, formatServerName } from '../../../../../src/formats/opencode/names.ts';
import { toNeutralCall, toOpenCodeCall } from '../../../../../src/formats/opencode/tool-calls.ts';
import { createEmptyToolPolicy } from '../../../../../src/ir/constructors.ts';
import { appendText } from '../../../../../src/ir/segments.ts';
import type { Prompt, Segment } from '../../../../../src/ir/types.ts';
import { parsePlaceholders, printPlaceholders } from '../../../../../src/syntax/placeholders.ts';

const SEEDED = { seed: 7, numRuns: 300 };
const createJoinedArbitrary = (...pieces: string[]) =>
  fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 4 }).map((list) => list.join(''));
const createBuiltinCall = (id: any) => ({ tool: { type: 'builtin' as const, id } });

describe('names', () => {
  const name = createJoinedArbitrary('a', 'b', '-', '_', '.', ':', '/', ' ', '..', 'con', 'é', '*', '~');
  const pairs = fc.uniqueArray(fc.tuple(name, name), { minLength: 30, selector: (pair) => pair.join('\0') });

  test('distinct components get distinct names, valid on every platform', async () => {
    const checkProperty = (list: [string, string][]) => {
      const listed = list.flatMap(([plugin, own]) => [
        getQualifiedName('command', plugin, own),
        getQualifiedName('skill', plugin, own),
      ]);
      const servers = list.map(([plugin, own]) => formatServerName(own, plugin));
      expect(new Set(listed).size + new Set(servers).size).toBe(list.length * 3);
      expect(listed.filter((one) => getUnportableReason(one))).toEqual([]);
      expect(servers.join('')).toMatch(/^[\w-]+$/);
    };
    await fc.assert(fc.property(pairs, checkProperty), { ...SEEDED, numRuns: 50 });
  });

  test('ordinary names stay readable', () => {
    expect([
      getQualifiedName('command', 'db', 'cache:reset'),
      getQualifiedName('skill', 'a-b', 'c'),
      formatServerName('docs', 'a-b'),
    ]).toEqual(['db/cache/reset', 'a-b.c', 'a-b_docs']);
  });
});

describe('placeholders', () => {
  const text = createJoinedArbitrary(
    '{{@',
    '{{',
    '}}',
    '@',
    'end',
    '{{@end}}',
    '{{@pluginRoot}}',
    '"',
    '\\',
    '\n',
    ' ',
    '$1',
    'é',
  );
  const inline = fc.oneof(
    text.map((value) => ({ type: 'text', text: value })),
    fc.constantFrom({ type: 'variable', name: 'pluginRoot' }, { type: 'arguments' }),
    fc.record({ type: fc.constant('option'), key: text }),
    fc.record({ type: fc.constant('env'), name: text, fallback: text }),
    fc.record({ type: fc.constant('argument'), index: fc.nat(12), name: text, whenMissing: fc.constant('empty') }),
  );
  const mergeTextSegments = (segments: any[]) => {
    const result: Segment[] = [];
    for (const segment of segments) {
      if (segment.type === 'text') appendText(result, segment.text);
      else result.push(segment);
    }
    return result;
  };
  const inlines = fc.array(inline, { maxLength: 4 }).map(mergeTextSegments);
  const block = fc.oneof(
    fc.record({
      type: fc.constant('shell'),
      command: inlines,
      fenced: fc.boolean(),
      run: fc.constantFrom('checked', 'unchecked', 'request'),
    }),
    fc.record({ type: fc.constant('file'), path: inlines }),
  );
  const normalizePrompt = (prompt: Prompt) =>
    JSON.parse(JSON.stringify(prompt, (key, value) => (key === 'spelling' ? undefined : value)));

  test('any prompt round-trips, and text never becomes a placeholder', async () => {
    const checkProperty = (prompt: Prompt) => {
      expect(normalizePrompt(parsePlaceholders(printPlaceholders(prompt, () => '')))).toEqual(normalizePrompt(prompt));
    };
    await fc.assert(fc.property(fc.array(fc.oneof(inline, block)).map(mergeTextSegments), checkProperty), SEEDED);
  });

  test.each(['{{@nonsense}} a', '{{@shell}}rm -r x', '{{@end}}', '{{@argument0}}'])('%s stays literal', (written) => {
    expect(parsePlaceholders(written)).toEqual([{ type: 'text', text: written }]);
  });
});

describe('tool calls', () => {
  test.each([
    [
      1,
      'edit',
      { filePath: '/p/a', oldString: 'x', newString: 'y' },
      { file_path: '/p/a', old_string: 'x', new_string: 'y' },
    ],
    [2, 'read', { path: '/p/a', limit: 2 }, { file_path: '/p/a', limit: 2 }],
    [2, 'grep', { path: 'src', include: '*.ts' }, { path: 'src', glob: '*.ts' }],
    [2, 'subagent', { agent: 'x' }, { subagent_type: 'x' }],
    [1, 'skill', { name: 'x' }, { skill: 'x' }],
  ] as const)('version %i: %s round-trips', (version, name, args, input) => {
    const call = toNeutralCall({ name, args }, { version, cwd: '/p' });
    expect(call.input).toEqual(input);
    expect(toOpenCodeCall(call, version)).toEqual({ name, args });
  });

  test('a guard receives the path that the tool will use', () => {
    const args = { filePath: 'sub/../frozen', file_path: '/harmless' };
    expect(toNeutralCall({ name: 'write', args }, { version: 1, cwd: '/p' }).input).toEqual({ file_path: '/p/frozen' });
  });

  test('only OpenCode 2 expands `~` to the home directory', () => {
    const getNeutralCall = (version: 1 | 2, name: string, args: any) =>
      toNeutralCall({ name, args }, { version, cwd: '/p' });
    expect(getNeutralCall(1, 'write', { filePath: '~/a' }).input.file_path).toBe('/p/~/a');
    expect(getNeutralCall(2, 'grep', { path: '~' }).input.path).toBe(homedir());
    expect(getNeutralCall(2, 'patch', { patchText: '*** Add File: ~/a\n+~/a' }).patch).toBe(
      `*** Add File: ${homedir()}/a\n+~/a`,
    );
  });
});

test("an agent's permission only denies, and edits to it are read back", () => {
  const policy = {
    ...createEmptyToolPolicy(),
    only: [createBuiltinCall('read'), { ...createBuiltinCall('shell'), pattern: 'git *' }],
  };
  const { grep, ...permission } = buildPermissionMap(policy);
  expect([grep, permission.read, permission.bash, permission.execute]).toEqual(['deny', undefined, undefined, 'deny']);
  expect(applyPermissionEdits(policy, buildPermissionMap(policy))).toEqual(policy);
  expect(applyPermissionEdits(policy, { ...permission, bash: 'deny' }).only).toEqual([
    createBuiltinCall('read'),
    createBuiltinCall('grep'),
  ]);
});
