import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { readMarkdown } from '../../../src/syntax/frontmatter/markdown.ts';
import { parseJson } from '../../../src/syntax/json.ts';
import { createLocationTracker, createOffsetFinder } from '../../../src/syntax/location-tracker.ts';
import { createPlugin } from '../../support/port.ts';
import { assertProperty, createTextArbitrary } from '../../support/properties.ts';

function sliceRange(text: string, range) {
  const findOffset = createOffsetFinder(text);
  return text.slice(findOffset(range), findOffset({ line: range.endLine, column: range.endColumn }));
}

test('offsets in any order convert to locations and back', () =>
  assertProperty(
    fc.property(createTextArbitrary(['a', '😀', '\n', '\r\n', '\r']), fc.array(fc.nat()), (text, numbers) => {
      const getLocation = createLocationTracker(text, { file: 'a', line: 1, column: 1 });
      for (const offset of numbers.map((number) => number % (text.length + 1))) {
        expect(createOffsetFinder(text)(getLocation(offset))).toBe(offset);
      }
    }),
  ));

test('the range of each JSON key and value covers its text', () =>
  assertProperty(
    fc.property(fc.jsonValue({ maxDepth: 3 }), fc.constantFrom('\n', '\r\n', ''), (value, lineEnding) => {
      const text = JSON.stringify(value, null, 2).replaceAll('\n', lineEnding);
      const checkNode = (node) => {
        expect(JSON.stringify(JSON.parse(sliceRange(text, node.place)))).toBe(JSON.stringify(node.value));
        node.members?.forEach((member, key) => expect(sliceRange(text, member.keyLocation)).toBe(JSON.stringify(key)));
        for (const child of node.members?.values() ?? node.items ?? []) checkNode(child);
      };
      checkNode(parseJson(text, 'a.json'));
    }),
    200,
  ));

const FIELDS = { name: 'two words', quoted: '"a"', flow: '[a, b]', block: '|\n  a\n  bc', list: '\n  - a\n  - bc' };

test.each([
  ['plain YAML', FIELDS],
  ['full YAML', { ...FIELDS, count: '12' }],
  ['invalid YAML', { ...FIELDS, description: 'Use when: x' }],
])('the range of each key and value in %s frontmatter covers its text', (_name, fields) => {
  const lines = Object.entries(fields).map(([key, value]) => `${key}:${value.startsWith('\n') ? '' : ' '}${value}\n`);
  const text = `---\n${lines.join('')}---\n`;
  const members = [...readMarkdown(text, 'a.md', []).frontmatter.members!.values()];
  expect(members.map(({ keyLocation, place }) => [sliceRange(text, keyLocation), sliceRange(text, place)])).toEqual(
    Object.entries(fields).map(([key, value]) => [key, value.trim()]),
  );
});

test('the range of a placeholder covers its text, and the IR does not store the end', async () => {
  const placeholders = ['$ARGUMENTS', '${CLAUDE_PLUGIN_ROOT}', '!`ls`', '@src/a.ts', '```!\ngit status\n```'];
  const text = `---\ndescription: a\n---\n${placeholders.join(' and\n')}\n`;
  const plugin = await createPlugin('claude', { 'commands/a.md': text });
  const segments = plugin.commands[0]!.prompt.filter((segment) => segment.type !== 'text');
  expect(segments.map(({ place }) => sliceRange(text, place))).toEqual(placeholders);
  expect(JSON.stringify(plugin)).not.toMatch(/endLine|endColumn/);
});
